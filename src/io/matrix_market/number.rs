//! How a token becomes an index, a count or a value.
//!
//! Integers are read exactly and floats are rounded once, straight to the type asked for. A token
//! is either used whole or refused, and no finite number becomes an infinity.
//!
//! The path that an entry takes is forced inline, here and in its callers. Otherwise the cursor
//! and a large `Result` go through memory for every token.

use std::any::type_name;

use super::cursor::Cursor;
use super::error::{Problem, excerpt};

/// A type that a Matrix Market file's values can be read as: `f32`, `f64`, `i32`, `i64`, `u32` or
/// `u64`. The trait is sealed.
///
/// The float types read `real`, `integer` and `pattern` files, rounding to the nearest value. The
/// integer types read `integer` and `pattern` files exactly. A number beyond the type's range is
/// an error.
pub trait Value: sealed::Number {}

mod sealed {
    pub trait Number: Copy + Default + From<u8> + PartialEq + Send + Sync {
        const HOLDS_REALS: bool;

        /// The number that `text` starts with, and its length in bytes. `None` if there is no
        /// number, or if it is out of range.
        fn parse_prefix(text: &[u8]) -> Option<(Self, usize)>;

        /// `-self`, and whether that overflowed.
        fn skew_mirror(self) -> (Self, bool);
    }
}

macro_rules! float_values {
    ($($type:ty),*) => {$(
        impl Value for $type {}

        impl sealed::Number for $type {
            const HOLDS_REALS: bool = true;

            #[inline(always)]
            fn parse_prefix(text: &[u8]) -> Option<(Self, usize)> {
                let (value, length) = fast_float2::parse_partial::<Self, _>(text).ok()?;
                let overflowed =
                    value.is_infinite() && text[..length].iter().any(u8::is_ascii_digit);
                (!overflowed).then_some((value, length))
            }

            #[inline(always)]
            fn skew_mirror(self) -> (Self, bool) {
                (-self, false)
            }
        }
    )*};
}

macro_rules! integer_values {
    ($($type:ty),*) => {$(
        impl Value for $type {}

        impl sealed::Number for $type {
            const HOLDS_REALS: bool = false;

            #[inline(always)]
            fn parse_prefix(text: &[u8]) -> Option<(Self, usize)> {
                let (value, length) = match text {
                    [b'-', digits @ ..] => {
                        digits_prefix(digits).map(|(n, length)| (-i128::from(n), length + 1))?
                    }
                    _ => unsigned_prefix(text).map(|(n, length)| (i128::from(n), length))?,
                };
                Some((value.try_into().ok()?, length))
            }

            #[inline(always)]
            fn skew_mirror(self) -> (Self, bool) {
                self.overflowing_neg()
            }
        }
    )*};
}

float_values!(f32, f64);
integer_values!(i32, i64, u32, u64);

/// Takes a row or column index in `1..=extent`, and returns it counted from 0.
#[inline(always)]
pub(super) fn take_index(
    cursor: &mut Cursor,
    what: &'static str,
    extent: u32,
) -> Result<u32, Problem> {
    let text = cursor.skip_blanks();
    match cursor.take_parsed(unsigned_prefix(text)) {
        Some(index) if (1..=u64::from(extent)).contains(&index) => Ok(index as u32 - 1),
        Some(index) => Err(Problem::IndexOutOfRange { what, index, extent }),
        None => {
            let expected = "an integer from 1 to the matrix's size";
            Err(Problem::bad_number(cursor.take_token(), what, expected))
        }
    }
}

/// Takes a count in `0..=limit`.
pub(super) fn take_count(
    cursor: &mut Cursor,
    what: &'static str,
    limit: u32,
) -> Result<u32, Problem> {
    let token = cursor.take_token();
    if !is_integer(token) || token.starts_with(b"-") {
        return Err(Problem::bad_number(token, what, "an integer of 0 or more"));
    }
    parse_whole(token).filter(|&count| count <= limit).ok_or_else(|| Problem::TooLarge {
        what,
        found: excerpt(token),
        limit,
    })
}

/// Takes a value of an `integer` file.
#[inline(always)]
pub(super) fn take_integer<T: Value>(cursor: &mut Cursor) -> Result<T, Problem> {
    let text = cursor.skip_blanks();
    // A float type's own parser would let `1.5` through.
    let parsed =
        T::parse_prefix(text).filter(|&(_, length)| !T::HOLDS_REALS || is_integer(&text[..length]));
    cursor.take_parsed(parsed).ok_or_else(|| match cursor.take_token() {
        token if is_integer(token) => out_of_range::<T>(token),
        token => Problem::bad_number(token, "value in an `integer` file", "an integer"),
    })
}

/// Takes a value of a `real` file.
#[inline(always)]
pub(super) fn take_real<T: Value>(cursor: &mut Cursor) -> Result<T, Problem> {
    let text = cursor.skip_blanks();
    match cursor.take_parsed(T::parse_prefix(text)) {
        Some(value) => Ok(value),
        None => parse_unusual_real(cursor.take_token()),
    }
}

/// Reads a real with Fortran's `D` exponent, or says why `token` cannot be read.
#[cold]
fn parse_unusual_real<T: Value>(token: &[u8]) -> Result<T, Problem> {
    let respell = |&byte| match byte {
        b'D' | b'd' => b'e',
        other => other,
    };
    let respelled: Vec<u8> = token.iter().map(respell).collect();
    parse_whole(&respelled).ok_or_else(|| match fast_float2::parse::<f64, _>(&respelled) {
        Ok(_) => out_of_range::<T>(token),
        Err(_) => Problem::bad_number(token, "value", "a number"),
    })
}

fn out_of_range<T>(token: &[u8]) -> Problem {
    Problem::ValueOutOfRange { found: excerpt(token), target: type_name::<T>() }
}

fn parse_whole<T: Value>(token: &[u8]) -> Option<T> {
    let (value, length) = T::parse_prefix(token)?;
    (length == token.len()).then_some(value)
}

#[inline(always)]
fn is_integer(token: &[u8]) -> bool {
    let ([b'+' | b'-', digits @ ..] | digits) = token;
    !digits.is_empty() && digits.iter().all(u8::is_ascii_digit)
}

#[inline(always)]
fn unsigned_prefix(text: &[u8]) -> Option<(u64, usize)> {
    match text {
        [b'+', digits @ ..] => digits_prefix(digits).map(|(n, length)| (n, length + 1)),
        _ => digits_prefix(text),
    }
}

#[inline(always)]
fn digits_prefix(text: &[u8]) -> Option<(u64, usize)> {
    let (mut number, mut length) = text.first_chunk().map_or((0, 0), digits_in_word);
    while let Some(digit @ b'0'..=b'9') = text.get(length) {
        number = number.checked_mul(10)?.checked_add(u64::from(digit - b'0'))?;
        length += 1;
    }
    (length > 0).then_some((number, length))
}

/// The value and the length of the digits that `bytes` starts with. All eight bytes are handled at
/// once, because a loop mispredicts its exit whenever indices differ in length.
#[inline(always)]
fn digits_in_word(bytes: &[u8; 8]) -> (u64, usize) {
    const EACH_BYTE: u64 = 0x0101_0101_0101_0101;
    let digits = u64::from_le_bytes(*bytes) ^ (EACH_BYTE * u64::from(b'0'));
    // Adding 118 sets the top bit of any byte above 9. Carries only spoil later bytes.
    let non_digits = (digits | digits.wrapping_add(EACH_BYTE * 118)) & (EACH_BYTE * 0x80);
    let length = non_digits.trailing_zeros() / 8;
    // Shifting drops the other bytes and pads with leading zeros. Neighbours then merge in turn.
    let ones = digits.unbounded_shl(64 - 8 * length);
    let twos = (ones * 10 + (ones >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (twos * 100 + (twos >> 16)) & 0x0000_ffff_0000_ffff;
    let eight = (fours * 10_000 + (fours >> 32)) & 0xffff_ffff;
    (eight, length as usize)
}
