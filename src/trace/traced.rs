//! What kernel code passes around, and how the tracer finds the scalars in it.

use super::tracer::Handle;
use super::{Expr, ScalarType};

/// A value in a kernel: an [`Expr`], a structure of them, or an array that the kernel reads.
pub trait Traced: Copy {
    /// Shows each part to `visitor`, in the order of the element's scalars.
    #[doc(hidden)]
    fn visit(&mut self, visitor: &mut Visitor<'_>);

    #[doc(hidden)]
    fn handles(mut self) -> Vec<Handle> {
        let mut handles = Vec::new();
        self.visit(&mut |part| {
            if let Part::Scalar(handle) = part {
                handles.push(*handle);
            }
        });
        handles
    }
}

/// Is shown each part of a traced value, and may replace its scalars.
pub type Visitor<'v> = dyn FnMut(Part<'_>) + 'v;

pub enum Part<'a> {
    Scalar(&'a mut Handle),
    /// The address of a borrowed array.
    Array(usize),
}

impl<T: ScalarType> Traced for Expr<T> {
    fn visit(&mut self, visitor: &mut Visitor<'_>) {
        visitor(Part::Scalar(&mut self.handle));
    }
}

impl<X: Traced, const N: usize> Traced for [X; N] {
    fn visit(&mut self, visitor: &mut Visitor<'_>) {
        self.iter_mut().for_each(|part| part.visit(visitor));
    }
}
