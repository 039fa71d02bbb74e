//! A schema as text, and back.

use std::fmt::{self, Debug, Display, Formatter};
use std::str::FromStr;

use super::{DateUnit, Datum, Dictionary, Field, HostBatch, Kind, Schema, TimeUnit};
use crate::notation::{Literal, Name, Parser, enclose};
use crate::{Error, Result, Type};

const UNITS: [(&str, TimeUnit); 4] = [
    ("s", TimeUnit::Second),
    ("ms", TimeUnit::Millisecond),
    ("us", TimeUnit::Microsecond),
    ("ns", TimeUnit::Nanosecond),
];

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
            Kind::Opaque(name, len) => write!(f, "opaque({}, {len})", Name(name)),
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
        Parser::whole(text, |problem| Error::InvalidSchema { problem }, |parser| parser.schema(0))
    }
}

impl Parser<'_> {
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

    fn dictionary(&mut self, depth: usize) -> Result<Dictionary> {
        if !self.takes('<') {
            self.symbol('(')?;
            return Dictionary::of_names(self.until(')', Self::name)?);
        }
        let schema = self.schema(depth + 1)?;
        self.symbol('>').and_then(|()| self.symbol('('))?;
        let entries = self.until(')', |parser| {
            let before = *parser;
            let entry = match parser.word("", |word| (word == "null").then_some(Datum::Null)) {
                Ok(null) => null,
                Err(_) => match parser.literal()? {
                    Literal::Text(text) => Datum::Text(text),
                    Literal::Bool(flag) => Datum::Bool(flag),
                    Literal::Int(int) => Datum::Int(int),
                    Literal::Float(real) => Datum::Float(real),
                },
            };
            let fits = HostBatch::from_rows(&schema, [entry.clone()]).is_ok();
            if fits { Ok(entry) } else { before.expected(&format!("an entry of {schema}")) }
        })?;
        HostBatch::from_rows(&schema, entries).map(Dictionary::new)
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
        let before = *self;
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
            "opaque" => self.in_brackets(|parser| {
                let name = parser.name()?;
                parser.symbol(',')?;
                Ok(Kind::Opaque(name, parser.word("a length", |word| word.parse().ok())?))
            })?,
            "enum" => Kind::Enum(self.dictionary(depth)?),
            "union" => Kind::Union(self.symbol('{').and_then(|()| self.fields(depth))?),
            word if let Some(ty) = Type::ALL.into_iter().find(|ty| ty.name() == word) => {
                Kind::Scalar(ty)
            }
            _ => return before.expected("a type"),
        })
    }
}
