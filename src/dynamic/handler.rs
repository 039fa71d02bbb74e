//! What runs when a pattern matches: a closure on the call, or a plain function.

use std::fmt;
use std::sync::Arc;

use super::{Arguments, Binding, FromValue, Parameter, Pattern, Registry, ToValue, Value};
use crate::error::SourceLine;
use crate::{Error, Pending, Result};

/// A [`Pattern`], and what to do with arguments that match it. It is cheap to clone.
#[derive(Clone)]
pub struct Handler {
    pattern: Arc<Pattern>,
    run: Arc<Run>,
}

type Run = dyn Fn(&Call<'_>) -> Pending<Value> + Send + Sync;

/// The arguments that have matched a handler's pattern.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    registry: &'a Registry,
    pattern: &'a Pattern,
    arguments: &'a Arguments,
    pub(super) at: SourceLine,
}

/// What a handler can return: a [`ToValue`], or a `Result` or a [`Pending`] of one.
pub trait Outcome {
    #[doc(hidden)]
    fn into_pending(self) -> Pending<Value>;
}

impl<T: ToValue> Outcome for T {
    fn into_pending(self) -> Pending<Value> {
        Pending::ready(self.to_value())
    }
}

impl<T: Outcome> Outcome for Result<T> {
    fn into_pending(self) -> Pending<Value> {
        Pending::try_start(|| self.map(T::into_pending))
    }
}

impl<T: ToValue + Send + 'static> Outcome for Pending<T> {
    fn into_pending(self) -> Pending<Value> {
        self.and_then(|answer| answer.to_value())
    }
}

impl Handler {
    /// A handler that takes its arguments from the [`Call`].
    pub fn new<R: Outcome>(
        pattern: Pattern,
        run: impl Fn(&Call<'_>) -> R + Send + Sync + 'static,
    ) -> Self {
        Self { pattern: pattern.into(), run: Arc::new(move |call| run(call).into_pending()) }
    }

    /// A handler whose pattern follows from the types of a function's parameters, which get these
    /// `names`. Each is a [`FromValue`], or an `Option` of one that may be left out, or a `Vec` of
    /// the remaining positional ones.
    ///
    /// ```
    /// use sprag::Array;
    /// fn scale(x: Array<f32>, by: Option<f32>) -> Array<f32> {
    ///     &x * by.unwrap_or(2.0)
    /// }
    /// let handler = sprag::dynamic::Handler::from_fn(["x", "by"], scale)?;
    /// assert_eq!(handler.pattern().to_string(), "(x: flat<f32>, by?: number<f32>)");
    /// # Ok::<(), sprag::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::InvalidPattern`] if two names are the same, or there are two `Vec`s.
    pub fn from_fn<P, const N: usize>(
        names: [&str; N],
        function: impl Function<P, N>,
    ) -> Result<Self> {
        let parameter = |(name, (matcher, binding)): (&str, (String, _))| {
            Ok(Parameter { name: name.into(), matcher: matcher.parse()?, binding })
        };
        let parameters = names.into_iter().zip(function.parameters()).map(parameter);
        let pattern = Pattern::new(parameters.collect::<Result<_>>()?)?;
        Ok(Self::new(pattern, move |call| function.call(call)))
    }

    /// The arguments that it takes.
    pub fn pattern(&self) -> &Pattern {
        &self.pattern
    }

    /// The `arguments` must match.
    pub(super) fn run(
        &self,
        registry: &Registry,
        arguments: &Arguments,
        at: SourceLine,
    ) -> Pending<Value> {
        (self.run)(&Call { registry, pattern: &self.pattern, arguments, at })
    }
}

impl fmt::Debug for Handler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Handler{}", self.pattern)
    }
}

impl<'a> Call<'a> {
    /// The argument or the default of a parameter, as a `T`. For an optional one, that can be an
    /// `Option`, and for the remaining positional ones, it is a `Vec`.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidArgument`] if there is none, and those of [`Value::to`].
    pub fn get<T: FunctionParameter>(&self, name: &str) -> Result<T> {
        match self.pattern.parameters().iter().position(|own| own.name == name) {
            Some(place) => T::take(self, place),
            None => Error::invalid(format!("{} has no parameter {name:?}", self.pattern), self.at),
        }
    }

    /// The arguments that the `**` parameter has taken, with their names.
    pub fn named_rest(&self) -> impl Iterator<Item = (&'a str, &'a Value)> + use<'a> {
        self.pattern.named_rest(self.arguments)
    }

    /// All the arguments as they were given, to pass on.
    pub fn arguments(&self) -> &'a Arguments {
        self.arguments
    }

    /// The registry that was called, for calling its other operations.
    pub fn registry(&self) -> &'a Registry {
        self.registry
    }
}

impl fmt::Debug for Call<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Call{}", self.arguments)
    }
}

/// What a function given to [`Handler::from_fn`] can take, and [`Call::get`] can give.
pub trait FunctionParameter: Sized {
    #[doc(hidden)]
    fn parameter() -> (String, Binding);
    #[doc(hidden)]
    fn take(call: &Call<'_>, place: usize) -> Result<Self>;
}

impl<T: FromValue> FunctionParameter for T {
    fn parameter() -> (String, Binding) {
        (T::matcher(), Binding::Required)
    }

    fn take(call: &Call<'_>, place: usize) -> Result<Self> {
        let name = &call.pattern.parameters()[place].name;
        let missing =
            || Error::invalid(format!("there is no single argument for {name:?}"), call.at);
        <Option<T> as FunctionParameter>::take(call, place)?.map_or_else(missing, Ok)
    }
}

impl<T: FromValue> FunctionParameter for Option<T> {
    fn parameter() -> (String, Binding) {
        (T::matcher(), Binding::Optional(None))
    }

    fn take(call: &Call<'_>, place: usize) -> Result<Self> {
        call.pattern
            .argument(place, call.arguments)
            .map(|own| T::from_value(own, call.at))
            .transpose()
    }
}

impl<T: FromValue> FunctionParameter for Vec<T> {
    fn parameter() -> (String, Binding) {
        (T::matcher(), Binding::Rest)
    }

    fn take(call: &Call<'_>, place: usize) -> Result<Self> {
        let Parameter { name, binding, .. } = &call.pattern.parameters()[place];
        if !matches!(binding, Binding::Rest) {
            return Error::invalid(format!("{name:?} is not the `*` parameter"), call.at);
        }
        call.pattern.rest(call.arguments).iter().map(|own| T::from_value(own, call.at)).collect()
    }
}

/// A function or a closure of up to six [`FunctionParameter`]s, which returns an [`Outcome`].
pub trait Function<Parameters, const N: usize>: Send + Sync + 'static {
    #[doc(hidden)]
    fn parameters(&self) -> [(String, Binding); N];
    #[doc(hidden)]
    fn call(&self, call: &Call<'_>) -> Pending<Value>;
}

macro_rules! functions {
    ($($count:literal: ($($P:ident $k:tt),*))*) => {$(
        impl<Func, R: Outcome, $($P: FunctionParameter),*> Function<($($P,)*), $count> for Func
        where
            Func: Fn($($P),*) -> R + Send + Sync + 'static,
        {
            fn parameters(&self) -> [(String, Binding); $count] {
                [$($P::parameter()),*]
            }

            fn call(&self, _call: &Call<'_>) -> Pending<Value> {
                Pending::try_start(|| Ok(self($($P::take(_call, $k)?),*).into_pending()))
            }
        }
    )*};
}

functions! {
    0: ()
    1: (A 0)
    2: (A 0, B 1)
    3: (A 0, B 1, C 2)
    4: (A 0, B 1, C 2, D 3)
    5: (A 0, B 1, C 2, D 3, E 4)
    6: (A 0, B 1, C 2, D 3, E 4, F 5)
}
