//! The way to a field.

use std::fmt::{self, Write};

/// The names that lead to a field, through any lists and nulls on the way.
///
/// From text, it is those names with `/` between them, where a `\` makes the next character part of
/// a name. From an array, each is a name as it stands.
///
/// ```
/// use sprag::nested::Path;
/// assert_eq!(Path::from("Jet/pt"), Path::from(["Jet", "pt"]));
/// assert_eq!(Path::from(["m/s"]).to_string(), r"m\/s");
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Path(Vec<String>);

impl Path {
    /// No names: the rows themselves.
    pub const ROOT: Self = Self(Vec::new());

    /// Its names, from the outermost.
    pub fn names(&self) -> &[String] {
        &self.0
    }

    /// This path, and then `name`.
    #[must_use]
    pub fn child(&self, name: impl Into<String>) -> Self {
        Self(self.0.iter().cloned().chain([name.into()]).collect())
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (place, name) in self.0.iter().enumerate() {
            f.write_str(if place > 0 { "/" } else { "" })?;
            for character in name.chars() {
                f.write_str(if matches!(character, '/' | '#' | '\\') { "\\" } else { "" })?;
                f.write_char(character)?;
            }
        }
        Ok(())
    }
}

impl From<&str> for Path {
    fn from(text: &str) -> Self {
        let (mut names, mut name, mut characters) = (Vec::new(), String::new(), text.chars());
        while let Some(character) = characters.next() {
            match character {
                '/' => names.push(std::mem::take(&mut name)),
                '\\' => name.push(characters.next().unwrap_or(character)),
                _ => name.push(character),
            }
        }
        names.push(name);
        Self(names)
    }
}

impl From<&String> for Path {
    fn from(text: &String) -> Self {
        text.as_str().into()
    }
}

impl<S: AsRef<str>> From<&[S]> for Path {
    fn from(names: &[S]) -> Self {
        Self(names.iter().map(|name| name.as_ref().into()).collect())
    }
}

impl<S: AsRef<str>, const N: usize> From<[S; N]> for Path {
    fn from(names: [S; N]) -> Self {
        names[..].into()
    }
}

impl From<&Self> for Path {
    fn from(path: &Self) -> Self {
        path.clone()
    }
}
