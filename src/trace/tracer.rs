//! The traces in progress on this thread. They form a stack, since a closure may run other work.
//!
//! Operators cannot return errors, so a trace keeps its first one and carries on with dead handles.

use std::cell::RefCell;
use std::marker::PhantomData;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::backend::{Builder, Closure, Extent, FaultKind, NO_ITEM, Site};
use crate::error::SourceLine;
use crate::ir::{Op, Type, Value};
use crate::{Error, Result};

/// A value of one trace. It cannot leave its thread.
#[derive(Clone, Copy, Debug)]
pub struct Handle {
    trace: u64,
    value: Value,
    thread: PhantomData<*const ()>,
}

impl Handle {
    /// Belongs to no trace, so that any use of it is an error.
    const DEAD: Self = Self { trace: 0, value: Value(0), thread: PhantomData };
}

/// What a closure is traced for.
#[derive(Clone)]
pub(crate) enum Scope {
    /// An operator, which runs for no item in particular.
    Operator,
    /// A function of each item below this length, which may run more than once.
    Pure(Extent),
    /// A function that runs once for each item below this length, and may write.
    Effects(Extent),
    /// A function that others call, with their item as its first argument.
    Subroutine,
}

pub(crate) struct Trace {
    pub builder: Builder,
    pub scope: Scope,
    id: u64,
    error: Option<Error>,
    at: SourceLine,
}

thread_local! {
    static TRACES: RefCell<Vec<Trace>> = const { RefCell::new(Vec::new()) };
}

/// Takes the innermost trace off the stack, even if its closure panics.
struct Pop;

impl Drop for Pop {
    fn drop(&mut self) {
        TRACES.with_borrow_mut(Vec::pop);
    }
}

impl Trace {
    /// The item to blame for a fault.
    pub fn item(&mut self) -> Value {
        match self.scope {
            Scope::Operator => self.builder.constant(Type::U32, NO_ITEM.into()),
            Scope::Pure(_) | Scope::Effects(_) => self.builder.index(),
            Scope::Subroutine => Value(0),
        }
    }

    /// Whether `index` is below `len`, which is checked. It is `None` where the host can tell.
    pub fn guard(&mut self, index: Value, len: &Extent, at: SourceLine) -> Option<Value> {
        let is_covered = match &self.scope {
            Scope::Pure(own) | Scope::Effects(own) => len.covers(own),
            _ => false,
        };
        if is_covered && self.builder.is_index(index) {
            return None;
        }
        let (item, len) = (self.item(), len.emit(&mut self.builder));
        Some(Site(FaultKind::Index, at).holds(&mut self.builder, item, index, len))
    }

    /// [`Site::check`] for this trace's item.
    pub fn check(&mut self, site: Site, found: Value, limit: Value) -> Value {
        let item = self.item();
        site.check(&mut self.builder, item, found, limit)
    }

    fn values(&self, handles: &[Handle]) -> Result<Vec<Value>> {
        let is_usable =
            |handle: &Handle| handle.trace == self.id && self.builder.is_visible(handle.value);
        let values = handles.iter().map(|handle| is_usable(handle).then_some(handle.value));
        values.collect::<Option<_>>().ok_or(Error::EscapedExpr { at: self.at })
    }

    fn handles(&self, values: Vec<Value>) -> Vec<Handle> {
        values
            .into_iter()
            .map(|value| Handle { trace: self.id, value, thread: PhantomData })
            .collect()
    }
}

/// Traces `body` on the values that `inputs` builds.
pub(crate) fn trace(
    at: SourceLine,
    scope: Scope,
    inputs: impl FnOnce(&mut Builder) -> Vec<Value>,
    body: impl FnOnce(&mut Handles) -> Vec<Handle>,
) -> Result<Closure> {
    static NEXT_ID: AtomicU64 = AtomicU64::new(1);
    let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
    let mut trace = Trace { builder: Builder::new(), id, scope, error: None, at };
    let inputs = inputs(&mut trace.builder);
    let inputs = trace.handles(inputs);

    TRACES.with_borrow_mut(|traces| traces.push(trace));
    let _pop = Pop;
    let results = body(&mut Handles(inputs.into_iter()));
    TRACES.with_borrow_mut(|traces| {
        let trace = traces.last_mut().expect("inner traces have ended");
        let results = trace.error.take().map_or_else(|| trace.values(&results), Err)?;
        Ok(std::mem::replace(&mut trace.builder, Builder::new()).finish(results))
    })
}

/// Handles to take one by one. After an error they are dead, so that there are always enough.
pub struct Handles(std::vec::IntoIter<Handle>);

impl From<Vec<Handle>> for Handles {
    fn from(handles: Vec<Handle>) -> Self {
        Self(handles.into_iter())
    }
}

impl Handles {
    pub(crate) fn take(&mut self) -> Handle {
        self.0.next().unwrap_or(Handle::DEAD)
    }

    /// All that are left.
    pub(crate) fn rest(self) -> Vec<Handle> {
        self.0.collect()
    }
}

/// Whether any closure is being traced on this thread.
pub(crate) fn is_tracing() -> bool {
    TRACES.with_borrow(|traces| !traces.is_empty())
}

/// Adds an instruction that has no value to the innermost trace.
pub(super) fn statement(op: Op, operands: &[Handle]) {
    with(operands, |trace, values| Ok(vec![trace.builder.push(op, None, values)]));
}

/// Adds to the innermost trace, and returns the results of `build`.
pub(crate) fn with(
    operands: &[Handle],
    build: impl FnOnce(&mut Trace, &[Value]) -> Result<Vec<Value>>,
) -> Handles {
    let handles = TRACES.with_borrow_mut(|traces| {
        let trace = traces.last_mut().filter(|trace| trace.error.is_none())?;
        let results = trace.values(operands).and_then(|values| build(trace, &values));
        results.map(|values| trace.handles(values)).map_err(|error| trace.error = Some(error)).ok()
    });
    Handles(handles.unwrap_or_default().into_iter())
}
