//! Random kernels, with control flow, give what a plain interpreter of the same program does.

use fastrand::Rng;
use sprag::{
    Array, Device, Expr, LocalArray, Var, Writer, break_if, for_range, lit, subroutine, while_loop,
};

use crate::support::{Outcome, assert_same, random};

tests![random_programs];

const VARS: usize = 4;
const LOCALS: u32 = 4;
const TABLE: u32 = 13;
const ITEMS: usize = 2100;

#[derive(Debug)]
enum Term {
    Var(usize),
    Number(u32),
    Literal(u32),
    Binary(usize, Box<[Term; 2]>),
    Local(Box<Term>),
    Table(Box<Term>),
    /// The item's own place in the array that the program writes.
    Own,
    Select(Box<[Term; 3]>),
    IfElse(Box<[Term; 3]>),
    Call(Box<[Term; 2]>),
}

#[derive(Debug)]
enum Statement {
    Set(usize, Term),
    SetLocal(Term, Term),
    SetOwn(Term),
    AddToTotal(Term),
    If(Term, Vec<Statement>, Vec<Statement>),
    /// Counts in a variable, up to a term's low bits.
    For(usize, Term, Vec<Statement>),
    /// Shifts a term's bits away, and runs the body each time.
    While(Term, Vec<Statement>),
    BreakIf(Term),
}

type Binary<T> = fn(T, T) -> T;

const BINARY: [(Binary<Expr<u32>>, Binary<u32>); 9] = [
    (|a, b| a + b, u32::wrapping_add),
    (|a, b| a - b, u32::wrapping_sub),
    (|a, b| a * (b | 1), |a, b| a.wrapping_mul(b | 1)),
    (|a, b| a ^ (b >> 7), |a, b| a ^ (b >> 7)),
    (|a, b| a / (b & 3), |a, b| a / (b & 3).max(1)),
    (|a, b| a.rotate_left(b), u32::rotate_left),
    (|a, b| a.cast::<i32>().max(b.cast::<i32>()).cast(), |a, b| (a as i32).max(b as i32) as u32),
    (
        |a, b| (a.cast::<i8>() * b.cast::<i8>()).cast::<u32>() ^ a,
        |a, b| (a as i8).wrapping_mul(b as i8) as u32 ^ a,
    ),
    (
        |a, b| ((a & 1023).cast::<f32>() * 0.25 + 3.0).cast::<u32>() + b,
        |a, b| ((a & 1023) / 4 + 3).wrapping_add(b),
    ),
];

fn term(rng: &mut Rng, depth: u32) -> Term {
    let kind = if depth == 0 { rng.u32(..6) } else { rng.u32(..16) };
    let mut inner = || term(rng, depth.saturating_sub(1));
    match kind {
        0..3 => Term::Var(rng.usize(..VARS)),
        3 => Term::Number(rng.u32(..)),
        4 => Term::Literal(rng.u32(..9)),
        5 => Term::Own,
        6 => Term::Local(inner().into()),
        7 => Term::Table(inner().into()),
        8 => Term::Select([inner(), inner(), inner()].into()),
        9 => Term::IfElse([inner(), inner(), inner()].into()),
        10 => Term::Call([inner(), inner()].into()),
        _ => {
            let operands = [inner(), inner()].into();
            Term::Binary(rng.usize(..BINARY.len()), operands)
        }
    }
}

fn block(rng: &mut Rng, len: usize, depth: u32, is_in_loop: bool) -> Vec<Statement> {
    let statement = |_| {
        let (var, value) = (rng.usize(..VARS), term(rng, 2));
        match rng.u32(..if depth == 0 { 7 } else { 12 }) {
            0 => Statement::SetLocal(term(rng, 1), value),
            1 => Statement::SetOwn(value),
            2 => Statement::AddToTotal(value),
            3 | 4 if is_in_loop => Statement::BreakIf(value),
            7 | 8 => Statement::If(
                value,
                block(rng, 2, depth - 1, is_in_loop),
                block(rng, 1, depth - 1, is_in_loop),
            ),
            9 | 10 => Statement::For(var, value, block(rng, 3, depth - 1, true)),
            11 => Statement::While(value, block(rng, 2, depth - 1, true)),
            _ => Statement::Set(var, value),
        }
    };
    (0..len).map(statement).collect()
}

/// One item of a program, in plain Rust.
struct Plain<'a> {
    vars: [u32; VARS],
    locals: [u32; LOCALS as usize],
    own: u32,
    total: &'a mut u32,
    table: &'a [u32],
}

impl Plain<'_> {
    fn holds(&self, term: &Term) -> bool {
        self.value(term).is_multiple_of(3)
    }

    fn value(&self, term: &Term) -> u32 {
        match term {
            Term::Var(k) => self.vars[*k],
            Term::Number(number) | Term::Literal(number) => *number,
            Term::Binary(k, terms) => BINARY[*k].1(self.value(&terms[0]), self.value(&terms[1])),
            Term::Local(index) => self.locals[(self.value(index) % LOCALS) as usize],
            Term::Table(index) => self.table[(self.value(index) % TABLE) as usize],
            Term::Own => self.own,
            Term::Select(terms) | Term::IfElse(terms) => {
                self.value(&terms[2 - usize::from(self.holds(&terms[0]))])
            }
            Term::Call(terms) => {
                let end = (self.value(&terms[0]) & 3) as usize;
                self.table[..end].iter().fold(self.value(&terms[1]), |a, b| (a >> 1) ^ b)
            }
        }
    }

    /// Returns `None` at a break.
    fn run(&mut self, block: &[Statement]) -> Option<()> {
        for statement in block {
            match statement {
                Statement::Set(k, term) => self.vars[*k] = self.value(term),
                Statement::SetLocal(index, term) => {
                    self.locals[(self.value(index) % LOCALS) as usize] = self.value(term)
                }
                Statement::SetOwn(term) => self.own = self.value(term),
                Statement::AddToTotal(term) => {
                    *self.total = self.total.wrapping_add(self.value(term))
                }
                Statement::If(term, yes, no) => {
                    self.run(if self.holds(term) { yes } else { no })?
                }
                Statement::For(k, end, body) => {
                    _ = (0..self.value(end) & 3).try_for_each(|turn| {
                        self.vars[*k] ^= turn;
                        self.run(body)
                    })
                }
                Statement::While(term, body) => {
                    let turns = (32 - self.value(term).leading_zeros()).div_ceil(11);
                    _ = (0..turns).try_for_each(|_| self.run(body));
                }
                Statement::BreakIf(term) => (!self.holds(term)).then_some(())?,
            }
        }
        Some(())
    }
}

/// The same, as a kernel.
struct Traced<'a> {
    index: Expr<u32>,
    vars: [Var<u32>; VARS],
    locals: LocalArray<u32>,
    own: Writer<'a, u32>,
    total: Writer<'a, u32>,
    table: &'a Array<u32>,
    call: &'a dyn Fn([Expr<u32>; 2]) -> Expr<u32>,
}

impl Traced<'_> {
    fn holds(&self, term: &Term) -> Expr<bool> {
        (self.value(term) % lit(3)).eq(0)
    }

    fn value(&self, term: &Term) -> Expr<u32> {
        match term {
            Term::Var(k) => self.vars[*k].get(),
            Term::Number(number) => lit(0) + *number,
            Term::Literal(number) => lit(*number),
            Term::Binary(k, terms) => BINARY[*k].0(self.value(&terms[0]), self.value(&terms[1])),
            Term::Local(index) => self.locals.at(self.value(index) % LOCALS),
            Term::Table(index) => self.table.at(self.value(index) % TABLE),
            Term::Own => self.own.at(self.index),
            Term::Select(terms) => {
                self.holds(&terms[0]).select(self.value(&terms[1]), self.value(&terms[2]))
            }
            Term::IfElse(terms) => {
                self.holds(&terms[0]).if_else(|| self.value(&terms[1]), || self.value(&terms[2]))
            }
            Term::Call(terms) => (self.call)(terms.each_ref().map(|term| self.value(term))),
        }
    }

    fn run(&self, block: &[Statement]) {
        for statement in block {
            match statement {
                Statement::Set(k, term) => self.vars[*k].set(self.value(term)),
                Statement::SetLocal(index, term) => {
                    self.locals.set(self.value(index) % LOCALS, self.value(term))
                }
                Statement::SetOwn(term) => self.own.set(self.index, self.value(term)),
                Statement::AddToTotal(term) => _ = self.total.fetch_add(0, self.value(term)),
                Statement::If(term, yes, no) => {
                    self.holds(term).when(|| self.run(yes)).otherwise(|| self.run(no))
                }
                Statement::For(k, end, body) => for_range(0, self.value(end) & 3, |turn| {
                    self.vars[*k].update(|v| v ^ turn);
                    self.run(body);
                }),
                Statement::While(term, body) => {
                    let bits = Var::new(self.value(term));
                    while_loop(
                        || bits.get().ne(0),
                        || (bits.update(|bits| bits >> 11), self.run(body)).1,
                    );
                }
                Statement::BreakIf(term) => break_if(self.holds(term)),
            }
        }
    }
}

/// `SPRAG_PROGRAMS` asks for more of them.
fn random_programs(device: &Device) -> Outcome {
    let programs = std::env::var("SPRAG_PROGRAMS").map_or(Ok(12), |count| count.parse())?;
    let (table, inputs) = (
        random(1, TABLE as usize, |rng| rng.u32(..)),
        random(2, ITEMS, |rng| [(); VARS].map(|()| rng.u32(..))),
    );
    let (stored, starts) = (device.array(&table)?, device.array(&inputs)?);
    let call = subroutine(|[end, state]: [Expr<u32>; 2]| {
        stored.window(0, end & 3).fold(state, |a, b| (a >> 1) ^ b)
    });
    for seed in 0..programs {
        let program = block(&mut Rng::with_seed(seed), 7, seed as u32 % 4, false);
        let mut total = 0;
        let item = |(&vars, own)| {
            let mut plain =
                Plain { vars, locals: [0; LOCALS as usize], own, total: &mut total, table: &table };
            plain.run(&program);
            ((plain.vars, plain.locals), plain.own)
        };
        let expected: Vec<_> = inputs.iter().zip(0..).map(item).collect();

        let (mut owns, mut totals) = (device.arange(0, ITEMS as u32, 1), device.zeros(1));
        let mut ends = device.zeros::<([u32; VARS], [u32; LOCALS as usize])>(ITEMS);
        let writers = (owns.writer()?, totals.writer()?, ends.writer()?);
        starts.enumerate().for_each(|(index, vars)| {
            let ((own, total, end), locals) = (writers, LocalArray::zeros(LOCALS as usize));
            let traced = Traced {
                index,
                vars: vars.map(Var::new),
                locals,
                own,
                total,
                table: &stored,
                call: &call,
            };
            traced.run(&program);
            end.set(index, (traced.vars.map(Var::get), [0, 1, 2, 3].map(|k| locals.at(k))));
        })?;
        let found = ends.zip(&owns).read().wait()?;
        assert!(
            found.first() == expected.first() && totals.read().wait()? == [total],
            "seed {seed}: {program:#?}"
        );
        assert_same(&found, &expected);
    }
    Ok(())
}
