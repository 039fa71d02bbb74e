//! Operators and other functions on untyped elements, in the library's own traced kernels.

use super::{Word, choose};
use crate::backend::{Builder, Closure, Monoid};
use crate::error::SourceLine;
use crate::ir::{Place, Value};
use crate::trace::{Handle, Handles, Scope, trace, with};
use crate::{Result, for_range, lit};

impl Closure {
    /// Its results for these arguments.
    pub fn call_on(&self, args: &[&[Handle]]) -> Vec<Handle> {
        with(&args.concat(), |trace, args| Ok(trace.builder.inline(self, Place::Here, args))).rest()
    }
}

/// A [`Var`](crate::Var) of any type.
struct Variable(Vec<Handle>);

fn each(scalars: &[Handle], op: fn(&mut Builder, Value) -> Value) -> Vec<Handle> {
    with(scalars, |trace, own| Ok(own.iter().map(|&value| op(&mut trace.builder, value)).collect()))
        .rest()
}

impl Variable {
    fn new(element: &[Handle]) -> Self {
        Self(each(element, Builder::var))
    }

    fn get(&self) -> Vec<Handle> {
        each(&self.0, Builder::get)
    }

    fn set(&self, element: &[Handle]) {
        with(&[&self.0, element].concat(), |trace, values| {
            let (variables, scalars) = values.split_at(values.len() / 2);
            variables
                .iter()
                .zip(scalars)
                .for_each(|(&own, &scalar)| trace.builder.set(own, scalar));
            Ok(Vec::new())
        });
    }
}

impl Monoid {
    /// The identity.
    pub fn start(&self) -> Vec<Handle> {
        self.identity.call_on(&[])
    }

    pub fn join(&self, left: &[Handle], right: &[Handle]) -> Vec<Handle> {
        self.combine.call_on(&[left, right])
    }

    /// `count` totals at once, in a loop. `terms` gives each one's term for an index.
    pub fn fold(
        &self,
        [start, end]: [Word; 2],
        count: usize,
        terms: impl Fn(Word) -> Vec<Vec<Handle>>,
    ) -> Vec<Vec<Handle>> {
        let totals: Vec<_> = (0..count).map(|_| Variable::new(&self.start())).collect();
        for_range(start, end, |index| {
            for (total, term) in totals.iter().zip(terms(index)) {
                total.set(&self.join(&total.get(), &term));
            }
        });
        totals.iter().map(Variable::get).collect()
    }

    /// `count` copies of an element combined, by squaring.
    pub fn power(&self, element: &[Handle], count: Word) -> Vec<Handle> {
        let (total, square) = (Variable::new(&self.start()), Variable::new(element));
        for_range(lit(0), lit(u32::BITS) - count.leading_zeros(), |bit| {
            let (so_far, own) = (total.get(), square.get());
            let is_set = (count >> bit & lit(1)).eq(lit(1));
            total.set(&choose(is_set, &self.join(&so_far, &own), &so_far));
            square.set(&self.join(&own, &own));
        });
        total.get()
    }

    /// What a reduction is to make of each group's index and total.
    pub fn finish(
        &self,
        at: SourceLine,
        finish: impl FnOnce(Word, Vec<Handle>) -> Vec<Handle>,
    ) -> Result<Option<Closure>> {
        let inputs = |b: &mut Builder| [vec![b.index()], b.args(&self.types())].concat();
        let body = |inputs: &mut Handles| {
            finish(inputs.word(), self.types().iter().map(|_| inputs.take()).collect())
        };
        trace(at, Scope::Operator, inputs, body).map(Some)
    }
}
