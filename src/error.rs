//! The one error type of the crate.

use std::panic::Location;
use std::path::PathBuf;

use crate::io::Problem;
use crate::ir::{Type, ValueType};

/// A place in the user's source code.
pub type SourceLine = &'static Location<'static>;

/// The result of anything in sprag that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Everything that can go wrong.
///
/// What the host can see is reported by the call that runs the work. What only a kernel can see,
/// such as an index out of range, is reported when the result, or anything computed from it, is
/// read. Neither harms the device or other arrays.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A kernel used an array at an index past its end.
    #[error("{at}: index {index} is out of range for length {len}{}", for_item(*.item))]
    IndexOutOfRange {
        /// The offending index.
        index: usize,
        /// The length that it was checked against.
        len: usize,
        /// The lowest item whose kernel did so. Operators run for no item in particular.
        item: Option<usize>,
        /// The access.
        at: SourceLine,
    },

    /// A kernel took a window that ends past its array, or starts past its own end.
    #[error("{at}: a window's bound {bound} is past {limit}{}", for_item(*.item))]
    RangeOutOfBounds {
        /// The offending start or end.
        bound: usize,
        /// The most that it may be.
        limit: usize,
        /// The lowest item whose kernel did so.
        item: Option<usize>,
        /// The window.
        at: SourceLine,
    },

    /// A [`while_loop`](crate::while_loop) did not end.
    #[error("{at}: this loop was still going after {turns} turns{}", for_item(*.item))]
    EndlessLoop {
        /// The most turns that it may take.
        turns: usize,
        /// The lowest item whose loop did so.
        item: Option<usize>,
        /// The loop.
        at: SourceLine,
    },

    /// Two things that must be equally long are not.
    #[error("{at}: expected a length of {expected}, found {found}")]
    LengthMismatch {
        /// The length that the operation needs.
        expected: usize,
        /// The length that it was given.
        found: usize,
        /// The operation.
        at: SourceLine,
    },

    /// Two ragged arrays that must have the same rows do not.
    #[error("{at}: expected {expected} items in row {row}, found {found}")]
    RowMismatch {
        /// The first row that differs.
        row: usize,
        /// Its length in the first array.
        expected: usize,
        /// Its length in the second.
        found: usize,
        /// The operation.
        at: SourceLine,
    },

    /// A ragged array's items do not have as many features as an operation needs.
    #[error("{at}: expected a feature count of {expected}, found {found}")]
    FeatureMismatch {
        /// The count that the operation needs.
        expected: usize,
        /// The count that it was given.
        found: usize,
        /// The operation.
        at: SourceLine,
    },

    /// A result, or one row of it, has more items than it was given room for.
    #[error(
        "{at}: there is room for {capacity} items, and {} at least {needed}",
        .row.map_or("the result has".into(), |row| format!("row {row} has"))
    )]
    CapacityExceeded {
        /// How many items there are, or 2^32 - 1 if there are more.
        needed: usize,
        /// How many there is room for.
        capacity: usize,
        /// The first row that is too long, if each has room of its own.
        row: Option<usize>,
        /// The operation.
        at: SourceLine,
    },

    /// Indices that must never fall do.
    #[error("{at}: expected ascending indices, found {found} after {previous}, at item {item}")]
    NotSorted {
        /// The first that is below the one before it.
        item: usize,
        /// Its value.
        found: usize,
        /// The value before it.
        previous: usize,
        /// The operation.
        at: SourceLine,
    },

    /// A sparse tensor does not have the shape that an operation needs.
    #[error("{at}: expected the shape {expected:?}, found {found:?}")]
    ShapeMismatch {
        /// The shape that the operation needs.
        expected: Vec<usize>,
        /// The shape that it was given.
        found: Vec<usize>,
        /// The operation.
        at: SourceLine,
    },

    /// A position or a coordinate is too large for the width that its format gives it.
    #[error("{at}: the format's width holds indices up to {greatest}, and one is {index}")]
    WidthExceeded {
        /// The first that does not fit.
        index: usize,
        /// The greatest that does.
        greatest: usize,
        /// The operation.
        at: SourceLine,
    },

    /// A level that must be unique is not.
    #[error("{at}: entry {item} of a unique level has the coordinates of an earlier one")]
    DuplicateEntry {
        /// The first entry that repeats another.
        item: usize,
        /// The operation.
        at: SourceLine,
    },

    /// A [`Schema`](crate::Schema) breaks a rule, or text is not one.
    #[error("invalid schema: {problem}")]
    InvalidSchema {
        /// What was found and what was expected.
        problem: String,
    },

    /// A batch lacks a field, or a row or some [`Leaves`](crate::nested::Leaves) lack one that their schema has.
    #[error("{at}: there is no field or leaf {path:?}")]
    MissingField {
        /// Its path, or the key of the leaf.
        path: String,
        /// The operation.
        at: SourceLine,
    },

    /// A row or some [`Leaves`](crate::nested::Leaves) have a field that their schema has no place for.
    #[error("{at}: the schema has no place for {path:?}")]
    ExtraField {
        /// Its path, or the key of the leaf.
        path: String,
        /// The operation.
        at: SourceLine,
    },

    /// A field of a batch, or what was given for it, does not have the type or the values that it must.
    #[error("{at}: expected {expected}{}, found {found}", for_field(.path))]
    FieldMismatch {
        /// Its path, or the key of the leaf. It is empty for the rows themselves.
        path: String,
        /// What the operation needs.
        expected: String,
        /// What it was given.
        found: String,
        /// The operation.
        at: SourceLine,
    },

    /// An optional field was taken as a type with no `Option`, and has a null.
    #[error("{at}: item {item} is null; take it as an `Option`, or fill or drop the nulls first")]
    UnexpectedNull {
        /// The first that a kernel met.
        item: usize,
        /// The call that took the field.
        at: SourceLine,
    },

    /// A [`Value`](crate::dynamic::Value), or an expression on one, is not of the type that it must be.
    #[error("{at}: expected {expected}, found {found}")]
    TypeMismatch {
        /// What the operation needs.
        expected: String,
        /// What it was given.
        found: String,
        /// The operation.
        at: SourceLine,
    },

    /// No type holds the values of both operands.
    #[error("{at}: no type holds both {left} and {right}; cast one of them")]
    NoCommonType {
        /// The type of one.
        left: ValueType,
        /// That of the other.
        right: ValueType,
        /// The operation.
        at: SourceLine,
    },

    /// A plain number is beyond the range of the type that it must take.
    #[error("{at}: {number} does not fit in {ty}")]
    NumberOutOfRange {
        /// The number.
        number: String,
        /// The type.
        ty: ValueType,
        /// The operation.
        at: SourceLine,
    },

    /// Text is not a [`Pattern`](crate::dynamic::Pattern).
    #[error("invalid pattern: {problem}")]
    InvalidPattern {
        /// What was found and what was expected.
        problem: String,
    },

    /// A [`Registry`](crate::dynamic::Registry) has no operation of this name.
    #[error("{at}: there is no operation {name:?}")]
    UnknownOperation {
        /// The name.
        name: String,
        /// The call.
        at: SourceLine,
    },

    /// None of an operation's patterns matches the arguments.
    #[error("{at}: no pattern of {name:?} matches {arguments}; tried {}", .tried.join(", "))]
    NoMatch {
        /// The operation's name.
        name: String,
        /// The type of each argument.
        arguments: String,
        /// The patterns, in order.
        tried: Vec<String>,
        /// The call.
        at: SourceLine,
    },

    /// A [`Solver`](crate::Solver) did not reach its tolerance: it took all of its iterations, or
    /// rounding kept it from getting any nearer.
    #[error("{at}: the relative residual is still {residual:.2e} after {iterations} iterations")]
    NotConverged {
        /// How many it took.
        iterations: u32,
        /// The norm of the residual over that of the right-hand side.
        residual: f64,
        /// The operation.
        at: SourceLine,
    },

    /// A [`Solver`](crate::Solver) had to divide by zero, or met a number that is not finite.
    #[error(
        "{at}: the solver broke down after {iterations} iterations, at a relative residual of \
         {residual:.2e}: the matrix is singular, not finite, badly scaled, or not one that the \
         method suits"
    )]
    Breakdown {
        /// How many it completed.
        iterations: u32,
        /// The norm of the residual over that of the right-hand side.
        residual: f64,
        /// The operation.
        at: SourceLine,
    },

    /// An argument is outside what the operation accepts.
    #[error("{at}: {problem}")]
    InvalidArgument {
        /// What was found and what was expected.
        problem: String,
        /// The operation.
        at: SourceLine,
    },

    /// An [`Expr`](crate::Expr) was used outside the closure or branch that made it.
    #[error("{at}: an `Expr` was used outside the closure or branch that made it")]
    EscapedExpr {
        /// The call that was given the closure.
        at: SourceLine,
    },

    /// A statement of a kernel is where it cannot be, such as a write in the closure of a `map`.
    #[error("{at}: {rule}")]
    Misplaced {
        /// Where it may be.
        rule: &'static str,
        /// The statement.
        at: SourceLine,
    },

    /// A hand-written WGSL function is invalid, or does not have the types of its Rust twin.
    #[error("{at}: {problem}")]
    InvalidWgsl {
        /// The diagnostic.
        problem: String,
        /// The call that was given the source.
        at: SourceLine,
    },

    /// An operation was given arrays from two devices.
    #[error("{at}: these arrays are on different devices")]
    WrongDevice {
        /// The operation.
        at: SourceLine,
    },

    /// A kernel uses a type that the device cannot compute with.
    #[error(
        "{at}: this device cannot compute with {ty}: 64-bit integers need the wgpu feature \
         SHADER_INT64, and f64 needs SHADER_F64 as well"
    )]
    UnsupportedType {
        /// The type.
        ty: Type,
        /// The operation.
        at: SourceLine,
    },

    /// The work is larger than sprag or the device allows.
    #[error("{needed} is past the limit of {allowed} ({limit})")]
    Limit {
        /// What is limited: a field of [`wgpu::Limits`], or a limit of sprag's own.
        limit: &'static str,
        /// What the work needs.
        needed: u64,
        /// The most that is allowed.
        allowed: u64,
    },

    /// An allocation failed.
    #[error("out of memory allocating {bytes} bytes")]
    OutOfMemory {
        /// Its size.
        bytes: u64,
    },

    /// On the checked backend, the GPU and the CPU gave different answers.
    #[error("{at}: {primitive} gave {gpu} on the GPU and {cpu} on the CPU at index {index}")]
    Mismatch {
        /// The primitive that was running.
        primitive: &'static str,
        /// The first index of the result that differs.
        index: usize,
        /// What the GPU gave.
        gpu: String,
        /// What the CPU gave.
        cpu: String,
        /// The operation.
        at: SourceLine,
    },

    /// An array was read while [recording](crate::Device::record) or [warming up](crate::Device::warm_up).
    #[error("nothing is computed while recording a plan or warming up, so nothing can be read")]
    NotRun,

    /// An array's contents are gone: it was taken from a [`Slot`](crate::Slot) that has been written
    /// since, or before the plan or the loop that uses it began, or it was computed inside a plan.
    #[error(
        "{at}: this array comes from a slot that has been written since, or from the other side of \
         a plan or its loop; take it from a slot again"
    )]
    StaleArray {
        /// The operation.
        at: SourceLine,
    },

    /// A thread of rayon's needed a slot or a plan that another was using on the CPU backend. It
    /// cannot wait, since the other may be waiting for it.
    #[error(
        "{at}: another thread is using this slot or plan, and a rayon thread cannot wait for it"
    )]
    Busy {
        /// The operation.
        at: SourceLine,
    },

    /// sprag was called from a wgpu callback that ran inside one of its own submissions.
    #[error("sprag cannot be called from a wgpu callback: send a message from there instead")]
    InCallback,

    /// An application's buffer was not created for this use.
    #[error("{at}: the buffer lacks the usage {missing:?}")]
    MissingUsage {
        /// What it needs and does not have.
        missing: wgpu::BufferUsages,
        /// The operation.
        at: SourceLine,
    },

    /// An application's buffer ends before the items that it should hold.
    #[error("{at}: expected a buffer of at least {needed} bytes, found one of {found}")]
    BufferTooSmall {
        /// Where the last item would end.
        needed: u64,
        /// The buffer's size.
        found: u64,
        /// The operation.
        at: SourceLine,
    },

    /// `SPRAG_BACKEND` names no backend.
    #[error("SPRAG_BACKEND is {name:?}, expected cpu, gpu or checked")]
    UnknownBackend {
        /// The variable's value.
        name: String,
    },

    /// No GPU could be opened.
    #[error("no usable GPU adapter: {reason}")]
    NoAdapter {
        /// What wgpu reported.
        reason: String,
    },

    /// The GPU or its driver failed.
    #[error("the GPU failed: {reason}")]
    Device {
        /// What wgpu reported.
        reason: String,
    },

    /// A kernel was refused by a validator or by the driver.
    #[error("a kernel did not compile: {reason}")]
    Compile {
        /// The diagnostic.
        reason: String,
    },

    /// A file could not be opened.
    #[error("{}: {reason}", .path.display())]
    Open {
        /// The file.
        path: PathBuf,
        /// The kind of failure.
        kind: std::io::ErrorKind,
        /// What the system reported.
        reason: String,
    },

    /// A file is malformed, or holds a value that does not fit the type asked for.
    #[error(
        "{}: {}{problem}",
        .path.display(),
        .line.map_or_else(String::new, |line| format!("line {line}: "))
    )]
    Read {
        /// The file.
        path: PathBuf,
        /// The line of a text file, counted from 1 after decompression. For a file that stops too
        /// soon, this is where it stops.
        line: Option<u64>,
        /// What is wrong there.
        problem: Box<Problem>,
    },

    /// A file could not be written, or its format cannot hold the data. Any old file is unchanged.
    #[error("cannot write {}: {problem}", .path.display())]
    Write {
        /// The file.
        path: PathBuf,
        /// Why not.
        problem: Box<Problem>,
    },
}

impl Error {
    /// Fails with [`Error::Limit`] if `needed` is more than `allowed`.
    pub(crate) fn check_limit(limit: &'static str, needed: u64, allowed: u64) -> Result<()> {
        if needed <= allowed {
            return Ok(());
        }
        Err(Self::Limit { limit, needed, allowed })
    }

    /// Fails with [`Error::LengthMismatch`] unless the lengths are equal.
    pub(crate) fn check_length(expected: usize, found: usize, at: SourceLine) -> Result<()> {
        if expected == found {
            return Ok(());
        }
        Err(Self::LengthMismatch { expected, found, at })
    }

    /// Fails with [`Error::FeatureMismatch`] unless the counts are equal.
    pub(crate) fn check_features(expected: usize, found: usize, at: SourceLine) -> Result<()> {
        if expected == found {
            return Ok(());
        }
        Err(Self::FeatureMismatch { expected, found, at })
    }

    pub(crate) fn type_mismatch(
        expected: impl ToString,
        found: impl ToString,
        at: SourceLine,
    ) -> Self {
        Self::TypeMismatch { expected: expected.to_string(), found: found.to_string(), at }
    }

    /// Fails with [`Error::InvalidArgument`].
    pub(crate) fn invalid<T>(problem: impl Into<String>, at: SourceLine) -> Result<T> {
        Err(Self::InvalidArgument { problem: problem.into(), at })
    }
}

fn for_field(path: &str) -> String {
    if path.is_empty() { String::new() } else { format!(" for {path:?}") }
}

fn for_item(item: Option<usize>) -> String {
    item.map_or_else(String::new, |item| format!(", at item {item}"))
}
