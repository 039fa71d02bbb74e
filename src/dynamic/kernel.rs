//! From an untyped closure and its operands' types to a function in the IR.

use std::sync::LazyLock;

use num_complex::Complex;

use super::{AnyExpr, Data, ElementType, HostNumber, Value};
use crate::array::{Flat, choose, is_zero, zeros};
use crate::backend::{Closure, Extent};
use crate::error::SourceLine;
use crate::trace::{Handle, Handles, Scope, trace};
use crate::{Device, Element, Expr, Result, Traced, Type, ValueType, lit};

/// Where work on plain numbers alone is done.
static HOST: LazyLock<Device> = LazyLock::new(Device::cpu);

/// An item in a kernel, with the flag that it has if it can be null.
#[derive(Clone, Copy)]
pub(super) struct Item {
    pub is_some: Option<Expr<bool>>,
    pub value: AnyExpr,
}

impl Item {
    pub fn take(element: ElementType, scalars: &mut Handles) -> Self {
        let is_some = element.is_nullable.then(|| bool::join(scalars));
        let parts: Vec<_> = element.value.parts().iter().map(|_| scalars.take()).collect();
        Self { is_some, value: AnyExpr::new(element.value, parts) }
    }

    /// `value`, which is null wherever any of `items` is.
    pub fn unless_null(items: &[Self], value: AnyExpr) -> Self {
        Self { is_some: items.iter().filter_map(|item| item.is_some).reduce(|a, b| a & b), value }
    }

    /// Whether it has a value.
    pub fn is_valid(self) -> AnyExpr {
        self.is_some.map_or(true.into(), |flag| AnyExpr::new(Type::Bool, flag.handles()))
    }

    /// Its value, or else `default`.
    pub fn or(self, default: AnyExpr) -> AnyExpr {
        if self.is_some.is_some() {
            self.is_valid().select(self.value, default)
        } else {
            self.value
        }
    }

    pub fn element_type(self) -> ElementType {
        ElementType { value: self.value.value_type(), is_nullable: self.is_some.is_some() }
    }

    /// Its scalars, which for a null are zero.
    pub fn scalars(self, at: SourceLine) -> Vec<Handle> {
        let ty = self.value.value_type();
        let parts = AnyExpr::attempt(|| self.value.widened(ty, at)).parts();
        self.is_some.map_or(parts.clone(), |flag| {
            [flag.handles(), choose(flag, &parts, &zeros(&ty.parts()))].concat()
        })
    }
}

impl From<AnyExpr> for Item {
    fn from(value: AnyExpr) -> Self {
        Self { is_some: None, value }
    }
}

/// What is to be made of an item of each operand.
pub(super) type Body<'a> = &'a dyn Fn(&[Item]) -> Item;

pub(super) struct Kernel {
    /// From the scalars of an item of each array. It reads any other operands itself.
    pub function: Closure,
    pub result: ElementType,
}

impl Kernel {
    /// `arrays` are the places of the arrays among the `operands`, in the order of the arguments.
    pub fn trace(
        operands: &[Value],
        arrays: &[usize],
        at: SourceLine,
        body: Body<'_>,
    ) -> Result<Self> {
        let elements =
            arrays.iter().map(|&place| operands[place].element(at)).collect::<Result<Vec<_>>>()?;
        let types: Vec<Type> = elements.iter().flat_map(|own| own.scalars()).collect();
        let mut result = Type::Bool.into();
        let function = trace(
            at,
            Scope::Operator,
            |b| b.args(&types),
            |scalars| {
                let mut items: Vec<Item> = operands
                    .iter()
                    .map(|operand| match (operand.data(), operand.element_type()) {
                        (Data::Scalar(own), Some(element)) => {
                            Item::take(element, &mut own.get(lit(0)))
                        }
                        (&Data::Number(number), _) => AnyExpr::from(number).into(),
                        _ => AnyExpr::from(false).into(),
                    })
                    .collect();
                arrays
                    .iter()
                    .zip(elements)
                    .for_each(|(&place, own)| items[place] = Item::take(own, scalars));
                let item = body(&items);
                result = item.element_type();
                item.scalars(at)
            },
        )?;
        Ok(Self { function, result })
    }

    /// Its result for each of `items`, lazily.
    pub fn map(&self, items: &Flat, at: SourceLine) -> Result<Flat> {
        items.generate(at, |index| self.function.call_on(&[&items.get(index).rest()]))
    }

    /// Whether the host can tell that it gives zero for zeros.
    pub fn keeps_zero(&self, at: SourceLine) -> Result<bool> {
        if !self.function.columns.is_empty() {
            return Ok(false);
        }
        let of_zeros =
            |_| is_zero(&self.function.call_on(&[&zeros(&self.function.function.args)])).handles();
        let answer = Flat::blank(&HOST, &Extent::exactly(1)).generate(at, of_zeros)?;
        Ok(answer.typed::<bool>().read().wait()?[0])
    }
}

impl HostNumber {
    /// What `body` makes of plain `operands`, on the CPU backend.
    pub(super) fn compute(operands: &[Value], at: SourceLine, body: Body<'_>) -> Result<Self> {
        let result = std::cell::Cell::new(None);
        let kernel = Kernel::trace(operands, &[], at, &|own| {
            let value = body(own).value;
            result.set(value.plain());
            value.plain().map_or(value, |_| false.into()).into()
        })?;
        if let Some(number) = result.get() {
            return Ok(number);
        }
        let one = kernel.map(&Flat::blank(&HOST, &Extent::exactly(1)), at)?;
        let one = Data::Flat(one).of(kernel.result);
        let ty = kernel.result.value;
        let wide = match ty.part() {
            part if part.is_float() => ValueType::Complex(Type::F64),
            part => if part.is_signed_integer() { Type::I64 } else { Type::U64 }.into(),
        };
        let read = |bytes: &[&[u8]]| {
            Vec::from_iter(bytes.iter().map(|own| bytemuck::pod_read_unaligned::<u64>(own)))
        };
        let bits = one.cast_at(wide, at)?.items(at)?.read(at, read)?.wait()?;
        let float = |part: usize| f64::from_bits(bits[part]);
        Ok(match ty {
            ValueType::Complex(_) => Self::Complex(Complex::new(float(0), float(1))),
            ValueType::Scalar(Type::Bool) => Self::Bool(bits[0] != 0),
            ValueType::Scalar(ty) if ty.is_float() => Self::Float(float(0)),
            _ => Self::Int(wide.part().integer(bits[0])),
        })
    }
}
