//! Operations by name, each with a list of handlers.

use std::fmt;
use std::panic::Location;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::{Arguments, Handler, Value};
use crate::{Error, Pending, Result};

/// Operations by name. Each has a list of [`Handler`]s, and a call runs the first whose pattern
/// matches. A change to one registry shows in no other. It prints as a line for each pattern.
///
/// ```
/// use sprag::dynamic::{Handler, Registry};
/// # let device = sprag::Device::auto()?;
/// let mut registry = Registry::builtin();
/// registry.register("add", Handler::from_fn(["a", "b"], |a: String, b: String| a + &b)?);
/// assert_eq!(registry.call("add", ["sp", "rag"]).wait()?.to::<String>()?, "sprag");
///
/// let sum = registry.call("add", (device.array(&[1u8, 2])?, 0.5)).wait()?;
/// assert_eq!(sum.to::<sprag::Array<f32>>()?.read().wait()?, [1.5, 2.5]);
/// # Ok::<(), sprag::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Registry {
    operations: IndexMap<String, Vec<Handler>, FxBuildHasher>,
}

impl Registry {
    /// A registry with no operations.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a handler after any that the operation has.
    pub fn register(&mut self, name: impl Into<String>, handler: Handler) {
        self.operations.entry(name.into()).or_default().push(handler);
    }

    /// Adds a handler ahead of any that the operation has, so that it overrides them.
    pub fn register_first(&mut self, name: impl Into<String>, handler: Handler) {
        self.operations.entry(name.into()).or_default().insert(0, handler);
    }

    /// Each operation with its handlers, in the order that they were first registered.
    pub fn operations(&self) -> impl ExactSizeIterator<Item = (&str, &[Handler])> {
        self.operations.iter().map(|(name, handlers)| (&**name, &**handlers))
    }

    /// The handler that a call would run.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownOperation`], [`Error::NoMatch`], or any that the arguments carry.
    #[track_caller]
    pub fn dispatch(&self, name: &str, arguments: &Arguments) -> Result<&Handler> {
        let at = Location::caller();
        arguments.error().cloned().map_or(Ok(()), Err)?;
        let handlers = self
            .operations
            .get(name)
            .ok_or_else(|| Error::UnknownOperation { name: name.into(), at })?;
        handlers.iter().find(|own| own.pattern().matches(arguments)).ok_or_else(|| Error::NoMatch {
            name: name.into(),
            arguments: arguments.to_string(),
            tried: handlers.iter().map(|own| own.pattern().to_string()).collect(),
            at,
        })
    }

    /// Runs the handler that [`dispatch`](Self::dispatch) finds. The answer is ready at once, unless
    /// that needs a size from the device, as a product of sparse matrices does.
    #[track_caller]
    pub fn call(&self, name: &str, arguments: impl Into<Arguments>) -> Pending<Value> {
        let arguments = arguments.into();
        match self.dispatch(name, &arguments) {
            Ok(handler) => handler.run(self, &arguments, Location::caller()),
            Err(error) => Pending::ready(Err(error)),
        }
    }
}

impl fmt::Display for Registry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.operations().try_for_each(|(name, handlers)| {
            handlers.iter().try_for_each(|own| writeln!(f, "{name}{}", own.pattern()))
        })
    }
}
