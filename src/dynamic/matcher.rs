//! Which values a parameter accepts. Both sides are sets of bits, so a match is a few `&`s.

use std::fmt;
use std::str::FromStr;

use super::{Data, ElementType, HostNumber, Layout, Value};
use crate::notation::Parser;
use crate::{Error, Family, Format, Result, Type, ValueType};

/// A bit that every value has, and that only a matcher which asks for nothing has.
const ALWAYS: u32 = 1 << 31;
/// How far the bits of nullable types are above the others.
const NULLABLE: u32 = 14;

const LAYOUTS: [(&str, u32); 9] = {
    const fn only(layout: Layout) -> (&'static str, u32) {
        (layout.name(), 1 << layout as u32)
    }
    use Layout::*;
    let scalar = ("scalar", only(Number).1 | only(Scalar).1);
    [
        ("any", !0),
        scalar,
        only(Text),
        only(Number),
        only(Scalar),
        only(Flat),
        only(Sparse),
        only(Ragged),
        only(Nested),
    ]
};

type Class = (&'static str, fn(ValueType) -> bool);

const CLASSES: [Class; 8] = [
    ("any", |_| true),
    ("numeric", |ty| ty.part() != Type::Bool),
    ("real", |ty| ty.part() != Type::Bool && !ty.is_complex()),
    ("integer", |ty| ty.part().is_integer()),
    ("signed", |ty| ty.part().is_signed_integer()),
    ("unsigned", |ty| ty.part().is_integer() && !ty.part().is_signed_integer()),
    ("float", |ty| ty.part().is_float() && !ty.is_complex()),
    ("complex", ValueType::is_complex),
];

type Named = (&'static str, fn(usize) -> Format);

/// Each name, and its format for a rank. A matrix's have only the one.
pub(super) const FORMATS: [Named; 6] = [
    ("dense", Format::dense),
    ("csr", |_| Format::csr()),
    ("csc", |_| Format::csc()),
    ("dcsr", |_| Format::dcsr()),
    ("coo", Format::coo),
    ("csf", Format::csf),
];

fn types_where(test: impl Fn(ValueType) -> bool) -> u32 {
    ValueType::all().zip(0..).map(|(ty, bit)| u32::from(test(ty)) << bit).sum()
}

/// What one value is, or what one alternative accepts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Traits {
    layouts: u32,
    elements: u32,
    formats: u32,
}

impl Traits {
    pub fn of(data: &Data, element: Option<ElementType>) -> Self {
        let elements = match (data, element) {
            (Data::Number(HostNumber::Bool(_)), _) => types_where(|ty| ty.part() == Type::Bool),
            (Data::Number(number), _) => types_where(|ty| number.lanes(ty).is_some()),
            (_, Some(own)) => {
                types_where(|ty| ty == own.value) << (NULLABLE * u32::from(own.is_nullable))
            }
            _ => 0,
        };
        let formats =
            if let Data::Sparse(tensor) = data { format_bits(tensor.format()) } else { 0 };
        Self {
            layouts: 1 << data.layout() as u32,
            elements: elements | ALWAYS,
            formats: formats | ALWAYS,
        }
    }

    /// The first name that its format has.
    pub fn format_name(self) -> Option<&'static str> {
        FORMATS.get(self.formats.trailing_zeros() as usize).map(|&(name, _)| name)
    }

    fn overlaps(self, other: Self) -> bool {
        self.layouts & other.layouts != 0
            && self.elements & other.elements != 0
            && self.formats & other.formats != 0
    }
}

/// A bit for each of [`FORMATS`] that it is, whatever its widths, and ordered and unique or not.
fn format_bits(format: &Format) -> u32 {
    let (levels, is_csf) = (format.levels(), format.is(Family::Csf));
    let is_matrix = |outermost| levels.len() == 2 && levels[0].dimension == outermost;
    let is_compressed = levels.iter().all(|level| level.kind == crate::LevelKind::Compressed);
    let named = [
        format.is(Family::Dense),
        is_csf && is_matrix(0),
        is_csf && is_matrix(1),
        is_compressed && is_matrix(0),
        format.is(Family::Coo),
        is_csf,
    ];
    named.into_iter().zip(0..).map(|(is_named, bit)| u32::from(is_named) << bit).sum()
}

/// The values that a [`Parameter`](super::Parameter) accepts, such as `flat<float> | scalar`. It
/// prints in that [notation](crate::manual::dynamic#patterns), and parses from it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Matcher {
    alternatives: Vec<Traits>,
    text: String,
}

impl Matcher {
    /// Whether it accepts `value`.
    pub fn matches(&self, value: &Value) -> bool {
        let traits = value.traits();
        self.alternatives.iter().any(|own| own.overlaps(traits))
    }
}

/// Some bits, and the text that stands for them.
type Spelt<T = u32> = (T, String);

impl Parser<'_> {
    /// One or more of `each`, with bars between them.
    fn alternatives<T>(
        &mut self,
        each: fn(&mut Self) -> Result<Spelt<T>>,
    ) -> Result<Spelt<Vec<T>>> {
        let mut all = vec![each(self)?];
        while self.takes('|') {
            all.push(each(self)?);
        }
        let (all, texts): (_, Vec<_>) = all.into_iter().unzip();
        Ok((all, texts.join(" | ")))
    }

    /// The bits of any alternatives that come next in `brackets`, or else all bits.
    fn any_of(
        &mut self,
        [open, close]: [char; 2],
        each: fn(&mut Self) -> Result<Spelt>,
    ) -> Result<Spelt> {
        if !self.takes(open) {
            return Ok((!0, String::new()));
        }
        let (all, text) = self.alternatives(each)?;
        self.symbol(close)?;
        Ok((all.into_iter().fold(0, |all, own| all | own), format!("{open}{text}{close}")))
    }

    /// The entry of `table` that the next word names.
    fn named<T: Copy>(
        &mut self,
        what: &str,
        table: &[(&'static str, T)],
    ) -> Result<(usize, Spelt<T>)> {
        let place = self.word(what, |word| {
            table.iter().position(|(name, _)| name.eq_ignore_ascii_case(word))
        })?;
        Ok((place, (table[place].1, table[place].0.into())))
    }

    /// The name of one type, such as `u8` or `Complex<f32>`.
    pub(super) fn value_type(&mut self) -> Result<ValueType> {
        let scalar =
            |word: &str| Type::ALL.into_iter().find(|ty| ty.name().eq_ignore_ascii_case(word));
        if self.named("", &[("complex", ())]).is_err() {
            return self.word("an element type", scalar).map(ValueType::Scalar);
        }
        self.symbol('<')?;
        let part = self.word("f32 or f64", |word| {
            scalar(word).filter(|&ty| ty.is_float() && ty != Type::F16)
        })?;
        self.symbol('>').map(|()| ValueType::Complex(part))
    }

    fn element(&mut self) -> Result<Spelt> {
        let (is_nullable, mut ahead) = (self.takes('?'), *self);
        let (bits, text) = match ahead.named("", &CLASSES) {
            Ok((_, (test, name))) if !{ ahead }.takes('<') => {
                *self = ahead;
                (types_where(test), name)
            }
            _ => self.value_type().map(|own| (types_where(|ty| ty == own), own.to_string()))?,
        };
        Ok(if is_nullable { (bits | bits << NULLABLE, format!("?{text}")) } else { (bits, text) })
    }

    pub(super) fn matcher(&mut self) -> Result<Matcher> {
        let (alternatives, text) = self.alternatives(|parser| {
            let (_, (layouts, name)) = parser.named("a layout", &LAYOUTS)?;
            let (elements, of) = parser.any_of(['<', '>'], Self::element)?;
            let (formats, stored) = parser.any_of(['[', ']'], |parser| {
                parser.named("a format", &FORMATS).map(|(bit, (_, name))| (1 << bit, name))
            })?;
            Ok((Traits { layouts, elements, formats }, name + &of + &stored))
        })?;
        Ok(Matcher { alternatives, text })
    }
}

impl FromStr for Matcher {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Parser::whole(text, |problem| Error::InvalidPattern { problem }, Parser::matcher)
    }
}

impl fmt::Display for Matcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
