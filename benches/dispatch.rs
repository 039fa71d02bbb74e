//! Times what the dynamic layer adds: finding a handler, and a whole call beside the typed one.
//!
//! ```text
//! SPRAG_BACKEND=cpu cargo bench --bench dispatch
//! ```

#[allow(dead_code, reason = "the other benchmarks use the rest")]
mod common;

use std::hint::black_box;

use sprag::dynamic::{Arguments, Handler, Registry, Value};
use sprag::{Device, Ragged, Sparse};

use self::common::{Outcome, time, uniform};

fn main() -> Outcome<()> {
    let device = Device::auto()?;
    eprintln!("{}", device.name());
    println!(
        "{:44}{:>10.1} us",
        "Registry::builtin",
        1e6 * time(&device, &|| Ok(Registry::builtin()))?
    );
    dispatches(&device)?;
    [1000, 10_000_019].into_iter().try_for_each(|items| calls(&device, items))
}

fn dispatches(device: &Device) -> Outcome<()> {
    let mut registry = Registry::builtin();
    for _ in 0..50 {
        registry.register_first("sub", Handler::from_fn(["a", "b"], |_: Value, b: String| b)?);
    }
    let flat = Value::new(device.array(&[1f32, 2.0])?)?;
    let ragged = Value::new(Ragged::from_rows(device, &[[1u8], [2]])?)?;
    let sparse = Value::new(Sparse::<f32>::identity(device, 2)?)?;
    let cases: [(_, _, &dyn Fn() -> Arguments); 6] = [
        ("add", "flat, flat", &|| [&flat, &flat].into()),
        ("add", "ragged, a plain number", &|| (&ragged, 2.5).into()),
        ("matmul", "sparse, sparse", &|| [&sparse, &sparse].into()),
        ("sort", "flat, by name", &|| Arguments::from([&flat]).named("descending", true)),
        ("concat", "eight sparse", &|| [&sparse; 8].into()),
        ("sub", "behind 50 patterns", &|| [&flat, &flat].into()),
    ];
    println!("{:44}{:>13}{:>20}", "dispatch", "alone", "with its arguments");
    for (name, what, arguments) in cases {
        let made = arguments();
        let alone = time(device, &|| registry.dispatch(black_box(name), black_box(&made)))?;
        let whole = time(device, &|| registry.dispatch(black_box(name), &arguments()))?;
        println!(
            "{:44}{:>10.0} ns{:>17.0} ns",
            format!("  {name}({what})"),
            1e9 * alone,
            1e9 * whole
        );
    }
    Ok(())
}

fn calls(device: &Device, items: usize) -> Outcome<()> {
    let registry = Registry::builtin();
    let call = |name, arguments: Arguments| registry.call(name, arguments).wait();
    let x = device.tabulate(items, |i| uniform(i, 1)).collect()?;
    let n = x.map(|own| (own * 200.0).cast::<u8>()).collect()?;
    let rows =
        Ragged::from_sorted_row_ids(&x, &device.tabulate(items, |i| i / 37), items.div_ceil(37))?
            .shrink_to_fit()
            .wait()?;
    let matrix = Sparse::from_diagonal(&x)?;
    let (any_x, any_n, any_rows, any_matrix) =
        (Value::new(&x)?, Value::new(&n)?, Value::new(&rows)?, Value::new(&matrix)?);

    macro_rules! compare {
        ($($name:literal, $typed:expr, $dynamic:expr;)*) => {$(
            let (typed, dynamic) = (time(device, &|| $typed)?, time(device, &|| $dynamic)?);
            println!("  {:42}{:>10.1} us{:>17.1} us", $name, 1e6 * typed, 1e6 * dynamic);
        )*};
    }
    println!("{:44}{:>13}{:>20}", format!("{items} items"), "typed", "dynamic");
    compare! {
        "2.5 x + n, in two calls",
            x.zip(&n).map(|(x, n)| 2.5 * x + n.cast::<f32>()).collect(),
            call("add", (call("mul", (2.5, &any_x).into())?, &any_n).into())?.collect();
        "the same, in a closure",
            x.zip(&n).map(|(x, n)| 2.5 * x + n.cast::<f32>()).collect(),
            any_x.zip_with(&any_n, |x, n| 2.5 * x + n)?.collect();
        "sum", x.sum(), call("sum", [&any_x].into());
        "cumsum", x.cumsum(), call("cumsum", [&any_x].into());
        "sort", n.sort(), call("sort", [&any_n].into());
        "max_rows", rows.max_rows(), call("max_rows", [&any_rows].into())?.collect();
        "abs of a matrix", matrix.map_stored(|own| own.abs()), call("abs", [&any_matrix].into())?.collect();
        "matmul by a vector", matrix.matvec(&x), call("matmul", [&any_matrix, &any_x].into());
    }
    Ok(())
}
