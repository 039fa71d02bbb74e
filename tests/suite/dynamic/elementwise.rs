//! Each built-in elementwise operation, on each pairing of layouts, against `f64`s.

use sprag::dynamic::{Arguments, Layout, Registry, Value};
use sprag::{Array, Batch, Device, Error, Format, Ragged, Type};

use super::{flat, ragged, tensor};
use crate::support::{Outcome, is_close};

tests!(two_operands, one_operand);

fn flag(holds: bool) -> f64 {
    u8::from(holds).into()
}

type Binary = fn(f64, f64) -> f64;

/// For an `i16` and a `u8`.
const BINARY: [(&str, Binary); 21] = [
    ("add", |a, b| a + b),
    ("sub", |a, b| a - b),
    ("mul", |a, b| a * b),
    ("div", |a, b| if b == 0.0 { a } else { (a / b).trunc() }),
    ("rem", |a, b| if b == 0.0 { 0.0 } else { a % b }),
    ("pow", f64::powf),
    ("min", f64::min),
    ("max", f64::max),
    ("hypot", f64::hypot),
    ("atan2", f64::atan2),
    ("and", |a, b| (a as i32 & b as i32).into()),
    ("or", |a, b| (a as i32 | b as i32).into()),
    ("xor", |a, b| (a as i32 ^ b as i32).into()),
    ("shl", |a, b| a * b.exp2()),
    ("shr", |a, b| (a / b.exp2()).floor()),
    ("eq", |a, b| flag(a == b)),
    ("ne", |a, b| flag(a != b)),
    ("lt", |a, b| flag(a < b)),
    ("le", |a, b| flag(a <= b)),
    ("gt", |a, b| flag(a > b)),
    ("ge", |a, b| flag(a >= b)),
];

/// Six items in each layout, and what each layout stands for at each of six places.
fn layouts(
    device: &Device,
    items: [f64; 6],
    ty: Type,
) -> sprag::Result<Vec<(Value, [Option<f64>; 6])>> {
    let (all, rows) = (items.map(Some), [&items[..2], &[], &items[2..]]);
    let holed = [all[0], None, all[2], all[3], None, all[5]];
    let values = [
        (Value::new(device.array(&items[..1])?.sum()?)?, [all[0]; 6]),
        (Value::new(device.array(&items[..1])?.max()?)?, [all[0]; 6]),
        (flat(device, &items), all),
        (flat(device, &holed), holed),
        (tensor(device, &[2, 3], &items, &Format::csr()), all),
        (tensor(device, &[2, 3], &items, &Format::coo(2).column_major()), all),
        (tensor(device, &[2, 3], &items, &Format::dense(2)), all),
        (tensor(device, &[2, 3], &holed, &Format::csr()), holed),
        (ragged(device, &rows), all),
        (ragged(device, &[&holed[..2], &[], &holed[2..]]), holed),
        (Value::new(Batch::new(Ragged::from_rows(device, &rows)?)?)?, all),
    ];
    let typed = values.into_iter().map(|(value, own)| Ok((value.cast(ty)?, own)));
    typed.chain([Ok((Value::new(items[0] as i32)?, [all[0]; 6]))]).collect()
}

/// Requires the items of the result, or its only one, to be near those `expected`. Returns its type.
fn check(
    registry: &Registry,
    name: &str,
    arguments: Arguments,
    expected: [Option<f64>; 6],
) -> sprag::Result<String> {
    let result = registry.call(name, &arguments).wait()?;
    let found = match result.cast(Type::F64)? {
        own if own.layout() == Layout::Number => vec![Some(own.to()?)],
        own => registry.call("flatten", [own]).wait()?.to::<Array<Option<f64>>>()?.read().wait()?,
    };
    let is_near = |(a, b): (&Option<f64>, Option<f64>)| {
        a.zip(b).map_or(*a == b, |(a, b)| is_close(a, b, 1e-5))
    };
    let is_right = matches!(found.len(), 1 | 6) && found.iter().cycle().zip(expected).all(is_near);
    assert!(is_right, "{name}{arguments} is {found:?}, expected {expected:?}");
    Ok(result.to_string())
}

fn two_operands(device: &Device) -> Outcome {
    let registry = Registry::builtin();
    let is_listed = |own: &Value| matches!(own.layout(), Layout::Ragged | Layout::Nested);
    let per_row = |own: &Value| registry.call("take", (own, device.array(&[0u32, 1, 2])?)).wait();
    for (a, lefts) in layouts(device, [3.0, 0.0, -5.0, 0.0, 7.0, 2.0], Type::I16)? {
        for (b, rights) in layouts(device, [2.0, 1.0, 0.0, 0.0, 3.0, 2.0], Type::U8)? {
            let has_rows = is_listed(&a) || is_listed(&b);
            let [(a, lefts), (b, rights)] =
                [(&a, lefts), (&b, rights)].map(|(own, items)| match own.layout() {
                    Layout::Flat if has_rows => {
                        (per_row(own).unwrap(), [0, 0, 2, 2, 2, 2].map(|row| items[row]))
                    }
                    _ => (own.clone(), items),
                });
            if has_rows && (a.shape().is_some() || b.shape().is_some()) {
                assert!(matches!(registry.call("add", [a, b]).wait(), Err(Error::NoMatch { .. })));
                continue;
            }
            for (name, plain) in BINARY {
                let expected =
                    std::array::from_fn(|k| lefts[k].zip(rights[k]).map(|(a, b)| plain(a, b)));
                let result = check(&registry, name, [&a, &b].into(), expected)?;
                // A sparse result is never made dense if it need not be.
                let is_sparse = |own: &Value| {
                    own.to_string().ends_with(">[csr]") && !own.to_string().contains('?')
                };
                let is_scaled = !format!("{a}{b}").contains('?')
                    && (matches!(name, "mul" | "div") && is_sparse(&a)
                        || name == "mul" && is_sparse(&b));
                assert!(
                    !(is_scaled || name == "add" && is_sparse(&a) && is_sparse(&b))
                        || !result.contains("dense")
                );
            }
            let filled = std::array::from_fn(|k| lefts[k].or(rights[k]));
            check(&registry, "fill_nulls", [&a, &b].into(), filled)?;
            let chosen = std::array::from_fn(|k| {
                rights[k].and_then(|b| if b > 1.0 { lefts[k] } else { Some(9.0) })
            });
            check(&registry, "select", (b.map(|own| own.gt(1))?, &a, 9).into(), chosen)?;
            let clamped =
                std::array::from_fn(|k| lefts[k].zip(rights[k]).map(|(a, b)| a.max(b).min(4.0)));
            check(&registry, "clamp", (&a, &b, 4).into(), clamped)?;
        }
    }
    Ok(())
}

fn one_operand(device: &Device) -> Outcome {
    macro_rules! as_in_std {
        ($($name:ident)*) => { [$((stringify!($name), f64::$name as fn(f64) -> f64)),*] };
    }
    let in_std = as_in_std!(
        abs floor ceil trunc round round_ties_even sqrt cbrt exp exp2 exp_m1 ln ln_1p log2 log10
        sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh
    );
    type Plain = fn(f64) -> f64;
    let others: [(_, Plain); 6] = [
        ("neg", |a| -a),
        ("re", |a| a),
        ("conj", |a| a),
        ("im", |_| 0.0),
        ("is_nan", |a| flag(a.is_nan())),
        ("is_finite", |a| flag(a.is_finite())),
    ];
    let registry = Registry::builtin();
    for (ty, items) in
        [(Type::F32, [2.0, 0.0, -0.5, 0.0, 2.5, 0.75]), (Type::I8, [2.0, 0.0, -1.0, 0.0, 9.0, 1.0])]
    {
        for (a, items) in layouts(device, items, ty)? {
            for (name, plain) in in_std.into_iter().chain(others) {
                check(&registry, name, [&a].into(), items.map(|own| own.map(plain)))?;
            }
            check(&registry, "is_valid", [&a].into(), items.map(|own| Some(flag(own.is_some()))))?;
            let flags = registry.call("cast", (&a, "bool")).wait()?;
            check(
                &registry,
                "not",
                [flags].into(),
                items.map(|own| own.map(|own| flag(own == 0.0))),
            )?;
            if a.layout() == Layout::Nested {
                continue;
            }
            let z =
                registry.call("with_im", (1, &a)).wait()?.map(|z| (z * z.conj()).abs() - z.im())?;
            check(&registry, "re", [z].into(), items.map(|own| own.map(|im| 1.0 + im * im - im)))?;
        }
    }
    Ok(())
}
