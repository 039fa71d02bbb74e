//! What the notations of schemas and of patterns share: words, quoted names, and lists.

use std::fmt::{self, Display, Formatter};

use crate::{Error, Result};

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// A name, in quotes unless it is one word.
pub(crate) struct Name<'a>(pub &'a str);

impl Display for Name<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let is_word = !self.0.is_empty() && self.0.chars().all(is_in_word);
        if is_word { f.write_str(self.0) } else { write!(f, "{:?}", self.0) }
    }
}

/// Writes each of `items`, with commas between them, inside a pair of `brackets`.
pub(crate) fn enclose<T>(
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

pub(crate) enum Literal {
    Text(String),
    Bool(bool),
    Int(i128),
    Float(f64),
}

#[derive(Clone, Copy)]
pub(crate) struct Parser<'a> {
    text: &'a str,
    rest: &'a str,
    /// Makes the error for a problem.
    error: fn(String) -> Error,
}

impl<'a> Parser<'a> {
    /// What `read` makes of the whole of `text`.
    pub fn whole<T>(
        text: &'a str,
        error: fn(String) -> Error,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let mut parser = Self { text, rest: text.trim_start_matches('\u{feff}'), error };
        let whole = read(&mut parser)?;
        if parser.rest.trim().is_empty() { Ok(whole) } else { parser.expected("the end") }
    }

    pub fn expected<T>(&self, what: &str) -> Result<T> {
        let rest = self.rest.trim_start();
        let place = self.text[..self.text.len() - rest.len()].chars().count() + 1;
        let found = match rest.chars().take(16).collect::<String>() {
            start if start.is_empty() => "the end".into(),
            start => format!("{start:?}"),
        };
        let problem = format!("expected {what} at character {place}, found {found}");
        Err((self.error)(problem))
    }

    /// Takes `symbol` if it comes next.
    pub fn takes(&mut self, symbol: char) -> bool {
        self.rest.trim_start().strip_prefix(symbol).map(|rest| self.rest = rest).is_some()
    }

    pub fn symbol(&mut self, symbol: char) -> Result<()> {
        if self.takes(symbol) { Ok(()) } else { self.expected(&format!("`{symbol}`")) }
    }

    /// Takes the next word, which must have a `meaning`.
    pub fn word<T>(&mut self, what: &str, meaning: impl FnOnce(&'a str) -> Option<T>) -> Result<T> {
        self.token(what, is_in_word, meaning)
    }

    /// The same for the characters that are `inside` a token.
    fn token<T>(
        &mut self,
        what: &str,
        inside: fn(char) -> bool,
        meaning: impl FnOnce(&'a str) -> Option<T>,
    ) -> Result<T> {
        let text = self.rest.trim_start();
        let rest = text.trim_start_matches(inside);
        let meaning = meaning(&text[..text.len() - rest.len()]);
        meaning.inspect(|_| self.rest = rest).map_or_else(|| self.expected(what), Ok)
    }

    pub fn name(&mut self) -> Result<String> {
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

    pub fn literal(&mut self) -> Result<Literal> {
        if { *self }.takes('"') {
            return self.name().map(Literal::Text);
        }
        let number = |token: &str| {
            let flag = token.to_lowercase().parse().map(Literal::Bool).ok();
            flag.or(token.parse().map(Literal::Int).ok()).or(token.parse().map(Literal::Float).ok())
        };
        let is_inside = |own: char| own.is_alphanumeric() || "+-.".contains(own);
        self.token("a number, a bool, or text in quotes", is_inside, number)
    }

    /// Items with commas between them, and perhaps after them, up to `close`.
    pub fn until<T>(
        &mut self,
        close: char,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.takes(close) {
            items.push(item(self)?);
            if !self.takes(',') && !self.rest.trim_start().starts_with(close) {
                return self.expected(&format!("`,` or `{close}`"));
            }
        }
        Ok(items)
    }

    pub fn in_brackets<T>(&mut self, inside: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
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
