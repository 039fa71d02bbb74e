//! Functions that a kernel calls. A plain Rust function needs nothing here: it is traced in line.

use std::cell::RefCell;
use std::fmt;
use std::marker::PhantomData;
use std::panic::Location;
use std::sync::Arc;

use super::columns::Lanes;
use super::tracer::{Scope, trace, with};
use super::{Element, IntoExpr, Part, Traced};
use crate::backend::{Builder, Closure, gpu};
use crate::error::SourceLine;
use crate::ir::{Foreign, Type};
use crate::{Error, Result};

/// Makes `function` one function of each kernel that calls it, instead of a copy for each call.
///
/// It is traced once for each set of arrays that it is passed, which keeps a large function from
/// slowing down tracing and shader translation. Pass several arguments as a tuple. It may read
/// arrays and loop, but not write, nor use an [`Expr`](crate::Expr) that is not an argument.
///
/// ```
/// use sprag::{Expr, Window};
/// # let device = sprag::Device::auto()?;
/// fn polynomial((coefficients, x): (Window<f32>, Expr<f32>)) -> Expr<f32> {
///     coefficients.fold(0.0f32, |total, coefficient| total * x + coefficient)
/// }
/// let table = device.array(&[1.0f32, 0.0, 2.0, 3.0, 1.0])?;
/// let polynomial = sprag::subroutine(polynomial);
/// let y = device.array(&[2.0f32])?.map(|x| {
///     polynomial((table.window(0, 3), x)) / polynomial((table.window(3, 5), x - 1.0))
/// });
/// assert_eq!(y.read().wait()?, [1.5]);
/// # Ok::<(), sprag::Error>(())
/// ```
///
/// It borrows the arrays that it is passed for as long as it is in use:
///
/// ```compile_fail,E0597
/// # let device = sprag::Device::cpu();
/// let first = sprag::subroutine(|table: &sprag::Array<u32>| table.at(0));
/// for k in [1u32, 2] {
///     let table = device.fill(1, k);
///     let _ = device.tabulate(1, |_| first(&table));
/// }
/// ```
#[track_caller]
pub fn subroutine<A: Traced, T: Element, R: IntoExpr<T>>(
    function: impl Fn(A) -> R,
) -> impl Fn(A) -> T::Expr {
    let at = Location::caller();
    let traced = RefCell::new(Vec::<(Vec<usize>, Result<Closure>)>::new());
    move |mut args: A| {
        let (handles, mut arrays, mut types) = (args.handles(), Vec::new(), None);
        args.visit(&mut |part| {
            if let Part::Array(address) = part {
                arrays.push(address);
            }
        });
        with(&handles, |trace, values| {
            types = Some(values.iter().map(|&v| trace.builder.type_of(v)).collect::<Vec<_>>());
            Ok(Vec::new())
        });
        let known = traced.borrow().iter().find(|(key, _)| *key == arrays).map(|(_, f)| f.clone());
        let callee = known.or_else(|| {
            let callee = trace_callee(at, &types?, args, |args| function(args).into_expr());
            traced.borrow_mut().push((arrays, callee.clone()));
            Some(callee)
        });
        T::join(&mut with(&handles, |trace, values| {
            let args = [&[trace.item()], values].concat();
            Ok(trace.builder.call(&callee.unwrap_or(Err(Error::EscapedExpr { at }))?, &args))
        }))
    }
}

/// Traces `function` on arguments with the structure and the arrays of `args`.
fn trace_callee<A: Traced, R: Traced>(
    at: SourceLine,
    types: &[Type],
    mut args: A,
    function: impl FnOnce(A) -> R,
) -> Result<Closure> {
    let inputs = |b: &mut Builder| b.args(&[&[Type::U32], types].concat()).split_off(1);
    trace(at, Scope::Subroutine, inputs, |inputs| {
        args.visit(&mut |part| {
            if let Part::Scalar(handle) = part {
                *handle = inputs.take();
            }
        });
        function(args).handles()
    })
}

/// A function written by hand in WGSL, from an `A` to an `R`, with a twin in Rust for the CPU.
///
/// ```
/// # let device = sprag::Device::auto()?;
/// let source = "fn blend(ends: vec2<f32>, t: f32) -> f32 { return mix(ends.x, ends.y, t); }";
/// let blend = sprag::WgslFunction::new(source, |([a, b], t): ([f32; 2], f32)| a + (b - a) * t)?;
/// let y = device.array(&[0.0f32, 0.25])?.map(|t| blend.call(([2.0, 10.0], t)));
/// assert_eq!(y.read().wait()?, [2.0, 4.0]);
/// # Ok::<(), sprag::Error>(())
/// ```
#[derive(Clone)]
pub struct WgslFunction<A, R> {
    foreign: Arc<Foreign>,
    signature: PhantomData<fn(A) -> R>,
}

impl<A: Element, R: Element> WgslFunction<A, R> {
    /// The last function in `source`, which may also declare other functions, constants and types.
    ///
    /// The scalars in its parameters, in order, must be those of `A`, and those in its result those
    /// of `R`. Its names cannot clash with any others. The checked backend compares it with `twin`.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidWgsl`] if the source is invalid, has other types, or declares a variable.
    #[track_caller]
    pub fn new(source: &str, twin: impl Fn(A) -> R + Send + Sync + 'static) -> Result<Self> {
        let (at, args, results) = (Location::caller(), A::types(), R::types());
        let (name, wgsl) = gpu::import(source, &args, &results)
            .map_err(|problem| Error::InvalidWgsl { problem, at })?;
        let twin = Box::new(move |args: &[u64], results: &mut Vec<u64>| {
            twin(A::take(&mut Lanes(args.iter().copied()))).put(results);
        });
        let foreign =
            Foreign { name, has_loops: wgsl.contains("loop {"), wgsl, args, results, twin };
        Ok(Self { foreign: Arc::new(foreign), signature: PhantomData })
    }

    /// Calls it, inside a closure.
    pub fn call(&self, args: impl IntoExpr<A>) -> R::Expr {
        R::join(&mut with(&A::split(args.into_expr()), |trace, args| {
            Ok(trace.builder.call_foreign(&self.foreign, args))
        }))
    }
}

impl<A, R> fmt::Debug for WgslFunction<A, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "WgslFunction<{}>", std::any::type_name::<fn(A) -> R>())
    }
}
