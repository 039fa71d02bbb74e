//! The eight ADL benchmark queries, on collision events from an Arrow file or on made-up ones.
//!
//! `queries.rs` is the part to read.

#[path = "../common/mod.rs"]
mod common;
mod generate;
mod physics;
mod plot;
mod queries;
mod summary;

use std::io::Write;
use std::path::PathBuf;

use serde_json::{Map, json};
use sprag::io::arrow;

use self::queries::Events;
use self::summary::{Summary, summarise};

const USAGE: &str =
    "events [FILE.arrow] [--events N] [--save FILE.arrow] [--plot FILE.svg|FILE.png] [--json]";

fn main() -> std::process::ExitCode {
    common::main(USAGE, |device, mut arguments| {
        let count = arguments.opt_value_from_str("--events")?.unwrap_or(100_000);
        let save: Option<PathBuf> = arguments.opt_value_from_str("--save")?;
        let plot: Option<PathBuf> = arguments.opt_value_from_str("--plot")?;
        let is_json = arguments.contains("--json");
        let batch = match common::files(arguments, 1)?.first() {
            Some(path) => arrow::read(device, path)?,
            None => generate::events(device, count)?,
        };
        let summaries = summarise(&Events::of(&batch)?.queries()?)?;
        if let Some(path) = save {
            arrow::write(path, &batch).wait()?;
        }
        if let Some(path) = plot {
            plot::save(&summaries, &path)?;
        }
        print(batch.len().wait()?, &summaries, is_json)
    })
}

fn print(events: usize, summaries: &[Summary], is_json: bool) -> common::Outcome {
    if is_json {
        let query = |own: &Summary| {
            let Summary { name, end, histogram, count, sum, underflow, overflow } = own;
            let totals = json!({
                "count": count, "sum": common::number(*sum), "histogram": histogram,
                "range": [0.0, end], "underflow": underflow, "overflow": overflow,
            });
            (name.to_string(), totals)
        };
        let queries: Map<_, _> = summaries.iter().map(query).collect();
        return common::print(&json!({ "events": events, "queries": queries }), true);
    }
    let mut out = std::io::stdout().lock();
    writeln!(out, "{events} events\n{:8}{:>10}{:>10}  histogram", "query", "count", "mean")?;
    for Summary { name, end, histogram, count, sum, .. } in summaries {
        let wide: Vec<u64> = histogram.chunks(2).map(|pair| u64::from(pair[0] + pair[1])).collect();
        let most = wide.iter().fold(1, |most, &own| most.max(own));
        let bar = |own: &u64| " ▁▂▃▄▅▆▇█".chars().nth((8 * own).div_ceil(most) as usize);
        let bars: String = wide.iter().filter_map(bar).collect();
        let mean = if *count > 0 { format!("{:.2}", sum / *count as f32) } else { "-".into() };
        writeln!(out, "{name:8}{count:>10}{mean:>10}  0 {bars} {end}")?;
    }
    Ok(())
}
