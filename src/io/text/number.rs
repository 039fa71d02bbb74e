//! How a token becomes an index, a count or a value.
//!
//! Integers are read exactly and floats are rounded once, straight to the type asked for. A token
//! is either used whole or refused, and no finite number becomes an infinity.
//!
//! The path that an entry takes is forced inline, here and in its callers. Otherwise the cursor
//! and a large `Result` go through memory for every token.

use super::cursor::Cursor;
use crate::io::part::Part;
use crate::io::problem::{Problem, excerpt};

/// Takes an index in `1..=extent`, and returns it counted from 0.
#[inline(always)]
pub fn take_index(cursor: &mut Cursor, what: &'static str, extent: u32) -> Result<u32, Problem> {
    let text = cursor.skip_blanks();
    match cursor.take_parsed(unsigned_prefix(text)) {
        Some(index) if (1..=u64::from(extent)).contains(&index) => Ok(index as u32 - 1),
        Some(index) => Err(Problem::IndexOutOfRange { what, index, extent }),
        None => {
            let expected = "an integer from 1 to the dimension's size";
            Err(Problem::bad_number(cursor.take_token(), what, expected))
        }
    }
}

/// Takes a count in `0..=limit`.
#[inline(always)]
pub fn take_count(cursor: &mut Cursor, what: &'static str, limit: u32) -> Result<u32, Problem> {
    let text = cursor.skip_blanks();
    let parsed = unsigned_prefix(text).filter(|&(count, _)| count <= limit.into());
    match cursor.take_parsed(parsed) {
        Some(count) => Ok(count as u32),
        None => Err(bad_count(cursor.take_token(), what, limit)),
    }
}

#[cold]
fn bad_count(token: &[u8], what: &'static str, limit: u32) -> Problem {
    if is_integer(token) && !token.starts_with(b"-") {
        return Problem::TooLarge { what, found: excerpt(token), limit };
    }
    Problem::bad_number(token, what, "an integer of 0 or more")
}

/// Takes a value that is written as an integer.
#[inline(always)]
pub fn take_integer<T: Part>(cursor: &mut Cursor) -> Result<T, Problem> {
    let text = cursor.skip_blanks();
    // A float type's own parser would let `1.5` through.
    let parsed =
        T::parse_prefix(text).filter(|&(_, length)| !T::IS_FLOAT || is_integer(&text[..length]));
    cursor.take_parsed(parsed).ok_or_else(|| match cursor.take_token() {
        token if is_integer(token) => out_of_range::<T>(token),
        token => Problem::bad_number(token, "value", "an integer"),
    })
}

/// Takes a float, which is the `what` of its line.
#[inline(always)]
pub fn take_real<T: Part>(cursor: &mut Cursor, what: &'static str) -> Result<T, Problem> {
    let text = cursor.skip_blanks();
    match cursor.take_parsed(T::parse_prefix(text)) {
        Some(value) => Ok(value),
        None => parse_unusual_real(cursor.take_token(), what),
    }
}

/// Reads a real with Fortran's `D` exponent, or says why `token` cannot be read.
#[cold]
fn parse_unusual_real<T: Part>(token: &[u8], what: &'static str) -> Result<T, Problem> {
    let respell = |&byte| match byte {
        b'D' | b'd' => b'e',
        other => other,
    };
    let respelled: Vec<u8> = token.iter().map(respell).collect();
    parse_whole(&respelled).ok_or_else(|| match fast_float2::parse::<f64, _>(&respelled) {
        Ok(_) => out_of_range::<T>(token),
        Err(_) => Problem::bad_number(token, what, "a number"),
    })
}

fn out_of_range<T: Part>(token: &[u8]) -> Problem {
    Problem::ValueOutOfRange { found: excerpt(token), target: T::TYPE }
}

fn parse_whole<T: Part>(token: &[u8]) -> Option<T> {
    let (value, length) = T::parse_prefix(token)?;
    (length == token.len()).then_some(value)
}

#[inline(always)]
fn is_integer(token: &[u8]) -> bool {
    let ([b'+' | b'-', digits @ ..] | digits) = token;
    !digits.is_empty() && digits.iter().all(u8::is_ascii_digit)
}

/// The integer that `text` starts with, and its length in bytes.
#[inline(always)]
pub fn integer_prefix(text: &[u8]) -> Option<(i128, usize)> {
    match text {
        [b'-', digits @ ..] => {
            digits_prefix(digits).map(|(n, length)| (-i128::from(n), length + 1))
        }
        _ => unsigned_prefix(text).map(|(n, length)| (n.into(), length)),
    }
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
