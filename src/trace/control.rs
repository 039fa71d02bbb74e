//! Branches and loops. Their bodies are `Fn`, so that only a [`Var`] can carry a value out of one.

use std::panic::Location;

use super::tracer::{statement, with};
use super::{Element, Expr, IntoExpr, Var, lit};
use crate::Error;
use crate::backend::{FaultKind, Site};
use crate::ir::Op;

/// The most turns of a [`while_loop`].
const MOST_TURNS: u32 = 1 << 22;

impl Expr<bool> {
    /// Like [`select`](Self::select), but evaluates only the side that is taken, so that it can
    /// guard a read.
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// let table = device.array(&[10u32, 20])?;
    /// let found = device.array(&[1u32, 7])?.map(|i| i.lt(2).if_else(|| table.at(i), || 0));
    /// assert_eq!(found.read().wait()?, [20, 0]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    pub fn if_else<T: Element, A: IntoExpr<T>, B: IntoExpr<T>>(
        self,
        if_true: impl Fn() -> A,
        if_false: impl Fn() -> B,
    ) -> T::Expr {
        let result = Var::<T>::zeroed();
        self.when(|| result.set(if_true())).otherwise(|| result.set(if_false()));
        result.get()
    }

    /// Runs `body` only where this holds.
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// let halved = device.array(&[6u32, 7])?.map(|v| {
    ///     let next = sprag::Var::new(v);
    ///     (v % 2).eq(0).when(|| next.set(v / 2)).otherwise(|| next.set(3 * v + 1));
    ///     next.get()
    /// });
    /// assert_eq!(halved.read().wait()?, [3, 22]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    ///
    /// A Rust variable cannot be assigned in a body, since that would happen for every item:
    ///
    /// ```compile_fail,E0594
    /// # let x = sprag::Device::cpu().array(&[1u32]).unwrap();
    /// x.map(|mut v| {
    ///     v.gt(5).when(|| v = v * 10);
    ///     v
    /// });
    /// ```
    pub fn when(self, body: impl Fn()) -> Otherwise {
        statement(Op::If, &[self.handle]);
        body();
        statement(Op::End, &[]);
        Otherwise(self)
    }
}

/// The other side of a [`when`](Expr::when).
#[derive(Clone, Copy, Debug)]
pub struct Otherwise(Expr<bool>);

impl Otherwise {
    /// Runs `body` only where the condition did not hold.
    pub fn otherwise(self, body: impl Fn()) {
        (!self.0).when(body);
    }
}

/// Runs `body` for each number from `start` up to `end`. It is traced once, whatever the count.
///
/// ```
/// use sprag::{Var, for_range};
/// # let device = sprag::Device::auto()?;
/// let factorials = device.tabulate(5, |n| {
///     let product = Var::new(1u32);
///     for_range(1, n + 1, |k| product.update(|p| p * k));
///     product.get()
/// });
/// assert_eq!(factorials.read().wait()?, [1, 1, 2, 6, 24]);
/// # Ok::<(), sprag::Error>(())
/// ```
pub fn for_range(start: impl IntoExpr<u32>, end: impl IntoExpr<u32>, body: impl Fn(Expr<u32>)) {
    let (next, end) = (Var::new(start), end.into_expr());
    repeat(|| {
        let current = next.get();
        break_if(current.ge(end));
        next.set(current + lit(1));
        body(current);
    });
}

/// Runs `body` for as long as `condition` holds.
///
/// One that is still going after 2^22 turns is an [`Error::EndlessLoop`] with this line, when the
/// result is read. A [`for_range`] with a [`break_if`] can take more.
///
/// ```
/// use sprag::{Var, while_loop};
/// # let device = sprag::Device::auto()?;
/// let gcd = device.array(&[(12u32, 18u32), (7, 5)])?.map(|pair| {
///     let pair = Var::<(u32, u32)>::new(pair);
///     while_loop(|| pair.get().1.ne(0), || pair.update(|(a, b)| (b, a % b)));
///     pair.get().0
/// });
/// assert_eq!(gcd.read().wait()?, [6, 1]);
/// # Ok::<(), sprag::Error>(())
/// ```
#[track_caller]
pub fn while_loop(condition: impl Fn() -> Expr<bool>, body: impl Fn()) {
    let (site, turns) = (Site(FaultKind::Turns, Location::caller()), Var::new(lit(0u32)));
    repeat(|| {
        break_if(!condition());
        let taken = turns.get();
        with(&[taken.handle, lit(MOST_TURNS).handle], |trace, values| {
            Ok(vec![trace.check(site, values[0], values[1])])
        });
        turns.set(taken + lit(1));
        body();
    });
}

/// Leaves the innermost loop where `condition` holds. Outside one, it is an [`Error::Misplaced`].
#[track_caller]
pub fn break_if(condition: impl IntoExpr<bool>) {
    let at = Location::caller();
    with(&[condition.into_expr().handle], |trace, condition| {
        if !trace.builder.is_in_loop() {
            return Err(Error::Misplaced { rule: "`break_if` must be inside a loop", at });
        }
        trace.builder.break_if(condition[0]);
        Ok(Vec::new())
    });
}

fn repeat(body: impl Fn()) {
    let item = with(&[], |trace, _| Ok(vec![trace.item()])).take();
    statement(Op::Loop, &[item]);
    body();
    statement(Op::End, &[]);
}
