//! The parameters of a handler, and how arguments bind to them.

use std::fmt;
use std::str::FromStr;

use super::{Arguments, Data, HostNumber, Matcher, Value};
use crate::notation::{Literal, Name, Parser, enclose};
use crate::{Error, Result};

/// The parameters that a [`Handler`](super::Handler) takes. It prints in a
/// [notation](crate::manual::dynamic#patterns) that it also parses from.
///
/// ```
/// use sprag::dynamic::{Arguments, Pattern};
/// let pattern: Pattern = "(x: scalar<float>, *more: scalar, digits: number<u8> = 3)".parse()?;
/// assert!(pattern.matches(&Arguments::from((0.5, 7, true)).named("digits", 5)));
/// assert!(!pattern.matches(&Arguments::from([0.5]).named("digits", -1)));
/// # Ok::<(), sprag::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Pattern {
    parameters: Vec<Parameter>,
    /// How many of those can be given by position.
    positional: usize,
}

/// One parameter of a [`Pattern`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Parameter {
    /// What an argument can be given as, and a handler asks for.
    pub name: String,
    /// What it accepts.
    pub matcher: Matcher,
    /// Which arguments it takes.
    pub binding: Binding,
}

/// Which arguments a [`Parameter`] takes.
#[derive(Clone, Debug)]
pub enum Binding {
    /// One, by position or by name. After a `Rest`, it is only by name.
    Required,
    /// The same, or none. Then it has any default, which is text or a plain number.
    Optional(Option<Value>),
    /// All the remaining positional ones.
    Rest,
    /// All the named ones that no other parameter takes.
    NamedRest,
}

impl Parameter {
    fn is_single(&self) -> bool {
        matches!(self.binding, Binding::Required | Binding::Optional(_))
    }
}

impl Pattern {
    /// The pattern with these parameters, which must keep the rules.
    pub(super) fn new(parameters: Vec<Parameter>) -> Result<Self> {
        let mut names = rustc_hash::FxHashSet::default();
        let mut has_rest = false;
        for (place, Parameter { name, matcher, binding }) in parameters.iter().enumerate() {
            let problem = match binding {
                _ if !names.insert(name) => "is there twice".into(),
                Binding::Rest if std::mem::replace(&mut has_rest, true) => "is a second `*`".into(),
                Binding::NamedRest if place + 1 < parameters.len() => {
                    "has `**`, so it must be last".into()
                }
                Binding::Optional(Some(default)) if !matcher.matches(default) => {
                    format!("does not accept its default, {default}")
                }
                _ => continue,
            };
            return Err(Error::InvalidPattern {
                problem: format!("the parameter {name:?} {problem}"),
            });
        }
        Ok(Self {
            positional: parameters.iter().take_while(|own| own.is_single()).count(),
            parameters,
        })
    }

    /// Its parameters, in order.
    pub fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }

    /// Whether each argument goes to one parameter that accepts it, and none that is required is left out.
    pub fn matches(&self, arguments: &Arguments) -> bool {
        let (mut is_rest_taken, mut are_names_taken) = (false, false);
        let accepts =
            |(place, Parameter { name, matcher, binding }): (usize, &Parameter)| match binding {
                Binding::Rest => {
                    is_rest_taken = true;
                    self.rest(arguments).iter().all(|own| matcher.matches(own))
                }
                Binding::NamedRest => {
                    are_names_taken = true;
                    self.named_rest(arguments).all(|(_, own)| matcher.matches(own))
                }
                _ => match (self.by_position(place, arguments), arguments.get(name)) {
                    (Some(own), None) | (None, Some(own)) => matcher.matches(own),
                    (None, None) => matches!(binding, Binding::Optional(_)),
                    (Some(_), Some(_)) => false,
                },
            };
        arguments.error().is_none()
            && self.parameters.iter().enumerate().all(accepts)
            && (is_rest_taken || self.rest(arguments).is_empty())
            && (are_names_taken || self.named_rest(arguments).next().is_none())
    }

    fn by_position<'a>(&self, place: usize, arguments: &'a Arguments) -> Option<&'a Value> {
        arguments.positional().get(place).filter(|_| place < self.positional)
    }

    /// The argument or the default of the parameter at `place`.
    pub(super) fn argument<'a>(
        &'a self,
        place: usize,
        arguments: &'a Arguments,
    ) -> Option<&'a Value> {
        let Parameter { name, binding, .. } =
            self.parameters.get(place).filter(|own| own.is_single())?;
        let default =
            if let Binding::Optional(default) = binding { default.as_ref() } else { None };
        self.by_position(place, arguments).or_else(|| arguments.get(name)).or(default)
    }

    pub(super) fn rest<'a>(&self, arguments: &'a Arguments) -> &'a [Value] {
        arguments.positional().get(self.positional..).unwrap_or_default()
    }

    pub(super) fn named_rest<'a>(
        &'a self,
        arguments: &'a Arguments,
    ) -> impl Iterator<Item = (&'a str, &'a Value)> {
        let is_taken = |name| self.parameters.iter().any(|own| own.is_single() && own.name == name);
        arguments.names().filter(move |&(name, _)| !is_taken(name))
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        enclose(f, ["(", ")"], &self.parameters, |f, Parameter { name, matcher, binding }| {
            let name = Name(name);
            match binding {
                Binding::Required => write!(f, "{name}: {matcher}"),
                Binding::Optional(None) => write!(f, "{name}?: {matcher}"),
                Binding::Optional(Some(default)) => write!(f, "{name}: {matcher} = {default}"),
                Binding::Rest => write!(f, "*{name}: {matcher}"),
                Binding::NamedRest => write!(f, "**{name}: {matcher}"),
            }
        })
    }
}

impl Parser<'_> {
    fn parameter(&mut self) -> Result<Parameter> {
        let stars = [self.takes('*'), self.takes('*')];
        let name = self.name()?;
        let is_optional = !stars[0] && self.takes('?');
        self.symbol(':')?;
        let matcher = self.matcher()?;
        let binding = match stars {
            [true, true] => Binding::NamedRest,
            [true, false] => Binding::Rest,
            _ if self.takes('=') => Binding::Optional(Some(self.default()?.value())),
            _ if is_optional => Binding::Optional(None),
            _ => Binding::Required,
        };
        Ok(Parameter { name, matcher, binding })
    }

    fn default(&mut self) -> Result<Data> {
        Ok(match self.literal()? {
            Literal::Text(text) => Data::Text(text),
            Literal::Bool(flag) => Data::Number(HostNumber::Bool(flag)),
            Literal::Int(int) => Data::Number(HostNumber::Int(int)),
            Literal::Float(real) => Data::Number(HostNumber::Float(real)),
        })
    }
}

impl FromStr for Pattern {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Parser::whole(
            text,
            |problem| Error::InvalidPattern { problem },
            |parser| {
                parser.symbol('(')?;
                Self::new(parser.until(')', Parser::parameter)?)
            },
        )
    }
}
