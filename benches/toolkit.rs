//! Times each flat operation, as a multiple of the time to copy the bytes that it must move.
//!
//! ```text
//! SPRAG_BACKEND=cpu cargo bench --bench toolkit -- [--items 10000019] [--profile] [NAME]...
//! ```
//!
//! The default number of items is odd, and no tuning was chosen on it.

mod common;

use sprag::half::f16;
use sprag::{Array, Device, Expr, Random, Result, Side, Sum, Var, descending, lit, while_loop};

use self::common::{Outcome, hash, time, uniform};

fn main() -> Outcome<()> {
    let mut arguments = pico_args::Arguments::from_env();
    arguments.contains("--bench");
    let is_profiled = arguments.contains("--profile");
    let n: usize = arguments.opt_value_from_str("--items")?.unwrap_or(10_000_019);
    let (wanted, device) = (arguments.finish(), Device::auto()?);
    eprintln!("{}, {n} items", device.name());

    let floats = |seed| device.tabulate(n, |i| uniform(i, seed)).collect();
    let words = |limit: usize| device.tabulate(n, |i| hash(i, 3) % limit as u32).collect();
    let (x, y, places, bins) = (floats(1)?, floats(2)?, words(n)?, words(256)?);
    let (bytes, halves) =
        (bins.map(Expr::cast::<u8>).collect()?, x.map(Expr::cast::<f16>).collect()?);
    let (runs, table) = (places.map(|v| v / 8).sort()?, x.take(100_000).sort()?);
    let changed = |change: &dyn Fn(&mut Array<f32>) -> Result<()>| change(&mut device.zeros(n));

    let copy = time(&device, &|| x.map(|v| v).collect())? / 8.0;
    // Each with the bytes that it must move for an item.
    macro_rules! cases {
        ($($name:literal, $bytes:literal, $work:expr;)*) => {
            [$(($name, $bytes, &(|| $work.map(drop)) as &dyn Fn() -> Result<()>)),*]
        };
    }
    let cases = cases! {
        "fill", 4, device.fill(n, 1.5f32).collect();
        "linspace", 4, device.linspace(0.0f32, 1.0, n).collect();
        "random", 4, device.tabulate(n, |i| Random::new(7, i).uniform::<f32>()).collect();
        "add_u8", 2, (&bytes + 1).collect();
        "scale_f16", 4, (&halves * f16::from_f32(3.0)).collect();
        "sin", 8, x.map(Expr::sin).collect();
        "ln", 8, x.map(Expr::ln).collect();
        "tanh", 8, x.map(Expr::tanh).collect();
        "powf", 12, x.zip(&y).map(|(x, y)| x.powf(y)).collect();
        "while_loop", 8, x.map(halvings).collect();
        "window", 8, device.tabulate(n - 5, |i| x.window(i, i + 5).reduce(Sum)).collect();
        "for_each", 12, changed(&|out| {
            let out = out.writer()?;
            device.for_each(0..n, |i| out.set(i, x.at(i) * y.at(i)))
        });
        "reverse", 8, x.reverse().collect();
        "diff", 8, x.diff().collect();
        "concat", 16, device.concat([&x, &y]);
        "repeat_each", 12, x.repeat_each(2).collect();
        "gather", 12, x.gather(&places).collect();
        "min", 4, x.min();
        "argmin", 4, x.argmin();
        "any", 4, x.any(|v| v.gt(2.0));
        "dot", 8, x.dot(&y);
        "mean", 4, x.mean();
        "variance", 4, x.variance();
        "norm", 4, x.norm();
        "cumsum", 8, x.cumsum();
        "reverse_scan", 8, bins.scanner(Sum).reverse().inclusive();
        "segmented_scan", 12, x.scanner(Sum).segmented(|_, at| bins.at(at.index).lt(8)).inclusive();
        "filter", 6, x.filter(|v| v.lt(0.5));
        "partition", 8, x.partition(|v| v.lt(0.5));
        "dedup", 5, runs.dedup();
        "run_length_encode", 5, runs.run_length_encode();
        "reduce_by_key", 9, runs.reduce_by_key(&x, Sum);
        "sort", 8, x.sort();
        "sort_u8", 2, bytes.sort();
        "sort_by_key", 10, bytes.zip(&x).sort_by_key(|(a, b)| (a, descending(b)));
        "top_k", 4, x.top_k(100);
        "searchsorted", 8, table.searchsorted(&x, Side::Left).collect();
        "bincount", 4, bins.bincount(256);
        "histogram", 4, x.histogram(1000, 0.0..=1.0);
        "scatter", 12, changed(&|out| out.scatter(&places, &x));
        "scatter_with", 12, changed(&|out| out.scatter_with(&places, &x, Sum));
    };
    for (name, bytes, work) in cases {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            let seconds = time(&device, work)?;
            println!(
                "{name:<18} {:>9.3} ms {:>7.1} copies",
                1e3 * seconds,
                seconds / (copy * f64::from(bytes))
            );
            if is_profiled {
                let profiler = device.profiler()?;
                work()?;
                println!("{}", profiler.finish().wait()?);
            }
        }
    }
    Ok(())
}

/// How many halvings take a number below 1/256: about seven, and it varies between neighbours.
fn halvings(x: Expr<f32>) -> Expr<u32> {
    let state = Var::<(f32, u32)>::new((x, lit(0)));
    while_loop(
        || state.get().0.gt(1.0 / 256.0),
        || state.update(|(x, count)| (x * 0.5, count + 1)),
    );
    state.get().1
}
