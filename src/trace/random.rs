//! Random numbers in kernels: Philox4x32-10, from "Parallel Random Numbers: As Easy as 1, 2, 3"
//! (Salmon, Moraes, Dror and Shaw, 2011).
//!
//! Philox makes a block of four words from a key and a counter, and keeps no state. Here the key is
//! the seed, and the counter is `[item, 4 * block + streams, first stream, second stream]`.

use std::f64::consts::TAU;

use super::{Element, Expr, Float, Integer, IntoExpr, lit};
use crate::ir::Type;

type Word = Expr<u32>;

/// Random numbers for one item of a kernel. They depend only on the seed, the item, the streams and
/// the order of the draws, and so are the same on every device. They are not for secrets.
///
/// ```
/// # let device = sprag::Device::auto()?;
/// let hits = device.tabulate(100_000, |i| {
///     let mut random = sprag::Random::new(7, i);
///     let (x, y) = (random.uniform::<f32>(), random.uniform::<f32>());
///     x.hypot(y).lt(1.0).cast::<u32>()
/// });
/// let pi = 4.0 * f64::from(hits.sum()?.read().wait()?) / 100_000.0;
/// assert!((pi - std::f64::consts::PI).abs() < 0.02);
/// # Ok::<(), sprag::Error>(())
/// ```
///
/// Draws are counted as the closure is traced, not as the kernel runs. For new numbers at each turn
/// of a loop in a kernel, [`split`](Self::split) by its counter.
#[derive(Clone, Debug)]
pub struct Random {
    key: [Word; 2],
    item: Word,
    /// At most two, which is what the counter has room for.
    streams: Vec<Word>,
    /// How many words have been drawn.
    drawn: u32,
}

impl Random {
    /// The numbers of `item`, which is usually its index. A new seed compiles no new kernel.
    pub fn new(seed: u64, item: impl IntoExpr<u32>) -> Self {
        let key = [seed as u32, (seed >> 32) as u32].capture();
        Self { key, item: item.into_expr(), streams: Vec::new(), drawn: 0 }
    }

    /// A generator that is independent of this one, and of those of other streams. What has been
    /// drawn from this one makes no difference. Two levels of splits cost nothing, and each further
    /// two cost a block.
    pub fn split(&self, stream: impl IntoExpr<u32>) -> Self {
        let (mut key, mut streams) = (self.key, self.streams.clone());
        if streams.len() == 2 {
            // No draw has this tag, since none has three streams.
            key = [0, 1].map(|k| self.block(3)[k]);
            streams.clear();
        }
        streams.push(stream.into_expr());
        Self { key, item: self.item, streams, drawn: 0 }
    }

    /// 32 random bits. Every fourth call computes a block, of about 100 instructions.
    pub fn bits(&mut self) -> Expr<u32> {
        let (block, word) = (self.drawn / 4, self.drawn % 4);
        self.drawn += 1;
        // Equal subexpressions merge, so the four words of a block share its work.
        self.block(4 * block + self.streams.len() as u32)[word as usize]
    }

    /// An integer from `low` to below `high`, or `low` if there is none.
    ///
    /// No draw is rejected, so the chances of two values differ by up to a part in 2^32.
    pub fn range<T: Integer>(&mut self, low: impl IntoExpr<T>, high: impl IntoExpr<T>) -> Expr<T> {
        let low = low.into_expr();
        let count = low.max(high).abs_diff(low);
        low + if T::TYPE.is_wide() {
            self.below::<u64>(count.cast()).cast::<T>()
        } else {
            self.below::<u32>(count.cast()).cast::<T>()
        }
    }

    /// A float from 0 to below 1: any multiple of 2^-11, 2^-24 or 2^-53, as its type allows.
    pub fn uniform<T: Float>(&mut self) -> Expr<T> {
        let digits = T::TYPE.mantissa_digits();
        let whole: Expr<T> = if T::TYPE.is_wide() {
            self.word::<u64>().wrapping_shr(lit(64 - digits)).cast()
        } else {
            self.bits().wrapping_shr(lit(32 - digits)).cast()
        };
        whole * lit(T::from_f64(1.0 / (1u64 << digits) as f64))
    }

    /// True with this probability, rounded up to a multiple of 2^-24.
    pub fn chance(&mut self, probability: impl IntoExpr<f32>) -> Expr<bool> {
        self.uniform::<f32>().lt(probability)
    }

    /// A normal deviate with mean 0 and variance 1, by Box and Muller's method. It reaches 5.7 from
    /// zero, or 8.5 for `f64`. Unlike the other draws, its last bits depend on the device.
    pub fn normal<T: Float>(&mut self) -> Expr<T> {
        if T::TYPE == Type::F16 {
            return self.normal::<f32>().cast();
        }
        let number = |value| lit(T::from_f64(value));
        let radius = (number(-2.0) * (number(1.0) - self.uniform::<T>()).ln()).sqrt();
        radius * (number(TAU) * self.uniform::<T>()).cos()
    }

    /// The Philox4x32-10 block for a counter and a key, for those who lay out their own.
    pub fn philox(counter: impl IntoExpr<[u32; 4]>, key: impl IntoExpr<[u32; 2]>) -> [Word; 4] {
        let multipliers = [0xd251_1f53, 0xcd9e_8d57].map(lit::<u32>);
        let key_steps = [0x9e37_79b9, 0xbb67_ae85].map(lit::<u32>);
        let (mut words, mut key) = (counter.into_expr(), key.into_expr());
        for _ in 0..10 {
            let [a, b, c, d] = words;
            words = [
                c.mul_high(multipliers[1]) ^ b ^ key[0],
                c * multipliers[1],
                a.mul_high(multipliers[0]) ^ d ^ key[1],
                a * multipliers[0],
            ];
            key = [key[0] + key_steps[0], key[1] + key_steps[1]];
        }
        words
    }

    fn block(&self, tag: u32) -> [Word; 4] {
        let stream = |k: usize| self.streams.get(k).copied().unwrap_or_else(|| lit(0));
        Self::philox([self.item, lit(tag), stream(0), stream(1)], self.key)
    }

    /// A random `u32` or `u64`. Its high bits are drawn first.
    fn word<U: Integer>(&mut self) -> Expr<U> {
        let first = self.bits().cast::<U>();
        if U::TYPE.is_wide() {
            first.wrapping_shl(lit(32)) | self.bits().cast::<U>()
        } else {
            first
        }
    }

    /// The whole part of `count` times a random fraction of two words.
    fn below<U: Integer>(&mut self, count: Expr<U>) -> Expr<U> {
        let (high, low) = (self.word::<U>(), self.word::<U>());
        let (_, carry) = (high * count).overflowing_add(low.mul_high(count));
        high.mul_high(count) + carry.cast::<U>()
    }
}
