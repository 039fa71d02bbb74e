//! The operations that a registry starts with. Each is a pattern, and a call into the untyped core.

mod elementwise;
mod products;
mod rearranging;
mod reductions;
mod statistics;

use super::{Call, Handler, Outcome, Registry, Value};
use crate::{Batch, Result};

impl Registry {
    /// A registry with the [built-in operations](crate::manual::dynamic#built-in-operations).
    pub fn builtin() -> Self {
        let mut registry = Self::new();
        for add in [elementwise::add, reductions::add, rearranging::add, products::add] {
            add(&mut registry);
        }
        registry
    }

    /// Adds a handler, whose type errors are for the line of the call.
    fn add<R: Outcome>(
        &mut self,
        name: &str,
        pattern: &str,
        run: impl Fn(&Call<'_>) -> Result<R> + Send + Sync + 'static,
    ) {
        let pattern = pattern.parse().expect("a built-in pattern is valid");
        self.register(
            name,
            Handler::new(pattern, move |call| run(call).map_err(|error| error.moved_to(call.at))),
        );
    }
}

impl Call<'_> {
    /// The argument `a`, which nearly every operation has.
    fn a(&self) -> Result<Value> {
        self.get("a")
    }

    /// The same as a batch, whose next error is for the line of the call.
    fn batch(&self) -> Result<Batch> {
        Ok(self.get::<Batch>("a")?.blaming(self.at))
    }

    fn b(&self) -> Result<Value> {
        self.get("b")
    }
}
