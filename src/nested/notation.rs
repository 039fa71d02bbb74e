//! A schema as text, and back.

use std::fmt::{self, Debug, Display, Formatter};
use std::str::FromStr;

use super::{DateUnit, Datum, Dictionary, Field, Kind, Schema, TimeUnit};
use crate::{Error, Result, Type};

const UNITS: [(&str, TimeUnit); 4] = [
    ("s", TimeUnit::Second),
    ("ms", TimeUnit::Millisecond),
    ("us", TimeUnit::Microsecond),
    ("ns", TimeUnit::Nanosecond),
];

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// A name, in quotes unless it is one word.
pub(super) struct Name<'a>(pub &'a str);

impl Display for Name<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let is_word = !self.0.is_empty() && self.0.chars().all(is_in_word);
        if is_word { f.write_str(self.0) } else { write!(f, "{:?}", self.0) }
    }
}

/// Writes each of `items`, with commas between them, inside a pair of `brackets`.
pub(super) fn enclose<T>(
    f: &mut Formatter<'_>,
    brackets: [&str; 2],
    items: impl IntoIterator<Item = T>,
    mut write: impl FnMut(&mut Formatter<'_>, T) -> fmt::Result,
) -> fmt::Result {
    f.write_str(brackets[0])?;
    for (place, item) in items.into_iter().enumerate() {
        f.write_str(if place > 0 { ", " } else { "" })?;
        write(f, item)?;
    }
    f.write_str(brackets[1])
}

impl Display for TimeUnit {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(UNITS[*self as usize].0)
    }
}

impl Display for Schema {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let field =
            |f: &mut Formatter<'_>, own: &Field| write!(f, "{}: {}", Name(&own.name), own.schema);
        match self.kind() {
            Kind::Unit => f.write_str("unit"),
            Kind::Scalar(ty) => f.write_str(ty.name()),
            Kind::Text => f.write_str("text"),
            Kind::Bytes => f.write_str("bytes"),
            Kind::Id => f.write_str("id"),
            Kind::Enum(dictionary) => {
                let entries = dictionary.entries();
                let is_text = *entries.schema().kind() == Kind::Text;
                let open =
                    if is_text { "enum(".into() } else { format!("enum<{}>(", entries.schema()) };
                enclose(f, [&open, ")"], 0..entries.len(), |f, code| match entries.datum(code) {
                    Datum::Text(name) if is_text => write!(f, "{}", Name(&name)),
                    _ => write!(f, "{}", entries.cell(code)),
                })
            }
            Kind::Date(DateUnit::Day) => f.write_str("date"),
            Kind::Date(DateUnit::Millisecond) => f.write_str("date(ms)"),
            Kind::Time(unit) => write!(f, "time({unit})"),
            Kind::DateTime(unit, None) => write!(f, "datetime({unit})"),
            Kind::DateTime(unit, Some(zone)) => write!(f, "datetime({unit}, {})", Name(zone)),
            Kind::Duration(unit) => write!(f, "duration({unit})"),
            Kind::Struct(fields) => enclose(f, ["{", "}"], fields, field),
            Kind::Union(variants) => enclose(f, ["union{", "}"], variants, field),
            Kind::Optional(inner) => write!(f, "?{inner}"),
            Kind::List(item) => write!(f, "[{item}]"),
            Kind::Map(key, value) => write!(f, "map({key}, {value})"),
            Kind::Array(item, len) => write!(f, "[{item}; {len}]"),
        }
    }
}

impl Debug for Schema {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl FromStr for Schema {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut parser = Parser { text, rest: text.trim_start_matches('\u{feff}') };
        let schema = parser.schema(0)?;
        if parser.rest.trim().is_empty() { Ok(schema) } else { parser.expected("the end") }
    }
}

struct Parser<'a> {
    text: &'a str,
    rest: &'a str,
}

impl<'a> Parser<'a> {
    fn expected<T>(&self, what: &str) -> Result<T> {
        let rest = self.rest.trim_start();
        let place = self.text[..self.text.len() - rest.len()].chars().count() + 1;
        let found = match rest.chars().take(16).collect::<String>() {
            start if start.is_empty() => "the end".into(),
            start => format!("{start:?}"),
        };
        let problem = format!("expected {what} at character {place}, found {found}");
        Err(Error::InvalidSchema { problem })
    }

    /// Takes `symbol` if it comes next.
    fn takes(&mut self, symbol: char) -> bool {
        self.rest.trim_start().strip_prefix(symbol).map(|rest| self.rest = rest).is_some()
    }

    fn symbol(&mut self, symbol: char) -> Result<()> {
        if self.takes(symbol) { Ok(()) } else { self.expected(&format!("`{symbol}`")) }
    }

    /// Takes the next word, which must have a `meaning`.
    fn word<T>(&mut self, what: &str, meaning: impl FnOnce(&'a str) -> Option<T>) -> Result<T> {
        let text = self.rest.trim_start();
        let rest = text.trim_start_matches(is_in_word);
        let meaning = meaning(&text[..text.len() - rest.len()]);
        meaning.inspect(|_| self.rest = rest).map_or_else(|| self.expected(what), Ok)
    }

    fn name(&mut self) -> Result<String> {
        if !self.takes('"') {
            return self.word("a name", |word| (!word.is_empty()).then(|| word.into()));
        }
        let mut name = String::new();
        loop {
            let Some(stop) = self.rest.find(['"', '\\']) else {
                return self.expected("a name that ends in `\"`");
            };
            name += &self.rest[..stop];
            self.rest = &self.rest[stop..];
            if self.takes('"') {
                return Ok(name);
            }
            let Some((character, rest)) = unescape(&self.rest[1..]) else {
                return self.expected("one of Rust's escapes");
            };
            name.push(character);
            self.rest = rest;
        }
    }

    /// Items with commas between them, and perhaps after them, up to `close`.
    fn until<T>(&mut self, close: char, item: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.takes(close) {
            items.push(item(self)?);
            if !self.takes(',') && !self.rest.trim_start().starts_with(close) {
                return self.expected(&format!("`,` or `{close}`"));
            }
        }
        Ok(items)
    }

    fn fields(&mut self, depth: usize) -> Result<Vec<Field>> {
        self.until('}', |parser| {
            let name = parser.name()?;
            parser.symbol(':')?;
            Ok(Field::new(name, parser.schema(depth + 1)?))
        })
    }

    fn unit(&mut self) -> Result<TimeUnit> {
        self.word("s, ms, us or ns", |word| {
            UNITS.iter().find(|(name, _)| name.eq_ignore_ascii_case(word)).map(|&(_, unit)| unit)
        })
    }

    fn schema(&mut self, depth: usize) -> Result<Schema> {
        Error::check_limit("levels in a schema", depth as u64, Schema::DEEPEST as u64)?;
        let is_optional = self.takes('?');
        let schema = Schema::new(self.kind(depth)?)?;
        Ok(if is_optional { schema.optional() } else { schema })
    }

    fn kind(&mut self, depth: usize) -> Result<Kind> {
        if self.takes('{') {
            return self.fields(depth).map(Kind::Struct);
        }
        if self.takes('[') {
            let item = self.schema(depth + 1)?;
            let kind = match self.takes(';') {
                true => Kind::Array(item, self.word("a length", |word| word.parse().ok())?),
                false => Kind::List(item),
            };
            return self.symbol(']').map(|()| kind);
        }
        let before = self.rest;
        Ok(match &*self.word("a type", |word| Some(word.to_lowercase()))? {
            "unit" => Kind::Unit,
            "text" => Kind::Text,
            "bytes" => Kind::Bytes,
            "id" => Kind::Id,
            "date" if !self.takes('(') => Kind::Date(DateUnit::Day),
            "date" => {
                self.word("ms", |word| word.eq_ignore_ascii_case("ms").then_some(()))?;
                self.symbol(')').map(|()| Kind::Date(DateUnit::Millisecond))?
            }
            "time" => Kind::Time(self.in_brackets(Self::unit)?),
            "duration" => Kind::Duration(self.in_brackets(Self::unit)?),
            "datetime" => self.in_brackets(|parser| {
                Ok(Kind::DateTime(
                    parser.unit()?,
                    parser.takes(',').then(|| parser.name()).transpose()?,
                ))
            })?,
            "map" => self.in_brackets(|parser| {
                let key = parser.schema(depth + 1)?;
                parser.symbol(',')?;
                Ok(Kind::Map(key, parser.schema(depth + 1)?))
            })?,
            "enum" => {
                self.symbol('(')?;
                Kind::Enum(Dictionary::of_names(self.until(')', Self::name)?)?)
            }
            "union" => Kind::Union(self.symbol('{').and_then(|()| self.fields(depth))?),
            word if let Some(ty) = Type::ALL.into_iter().find(|ty| ty.name() == word) => {
                Kind::Scalar(ty)
            }
            _ => return Self { rest: before, ..*self }.expected("a type"),
        })
    }

    fn in_brackets<T>(&mut self, inside: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.symbol('(')?;
        let inside = inside(self)?;
        self.symbol(')').map(|()| inside)
    }
}

/// The character that follows a backslash at the start of `text`, and the rest.
fn unescape(text: &str) -> Option<(char, &str)> {
    if let Some((digits, rest)) = text.strip_prefix("u{").and_then(|text| text.split_once('}')) {
        return Some((char::from_u32(u32::from_str_radix(digits, 16).ok()?)?, rest));
    }
    let escapes = [('n', '\n'), ('r', '\r'), ('t', '\t'), ('0', '\0'), ('\\', '\\'), ('"', '"')];
    escapes.into_iter().find_map(|(letter, meant)| Some((meant, text.strip_prefix(letter)?)))
}
