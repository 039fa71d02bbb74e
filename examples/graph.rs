//! Five graph algorithms as products over semirings. Each entry `(i, j)` of a Matrix Market file is
//! an edge from `i` to `j`, whose length is the entry's absolute value.
//!
//! With no file, it draws a graph at random on the device.

mod common;

use std::path::Path;

use common::{Outcome, Ticker};
use serde_json::{Value, json};
use sprag::io::{self, matrix_market};
use sprag::{
    Device, Float, Format, Max, Min, MinPlus, PlusTimes, Random, Result, Scalar, Slot, Sparse,
    Structural, Sum, Type, lit,
};

fn main() -> std::process::ExitCode {
    common::main("graph [FILE.mtx] [--f32] [--json]", |device, mut arguments| {
        let (json, f32) = (arguments.contains("--json"), arguments.contains("--f32"));
        let file = common::files(arguments, 1)?.pop();
        let run = if f32 || !device.supports(Type::F64) { run::<f32> } else { run::<f64> };
        common::print(&run(device, file.as_deref())?, json)
    })
}

fn run<T: Float + io::Value + Into<f64>>(device: &Device, file: Option<&Path>) -> Outcome<Value> {
    let outgoing = match file {
        Some(file) => matrix_market::read::<T>(device, file)?,
        None => random_graph(device, 20_000)?,
    };
    let (vertices, shape) = (outgoing.shape()[0], outgoing.shape());
    if shape != [vertices.max(1); 2] {
        return Err(format!("found the shape {shape:?}, expected a square with a vertex").into());
    }
    let edges = outgoing.values().len().wait()?;
    common::require_proportion(shape, edges)?;
    // No path is then too long for a float.
    if !outgoing.values().map(|length| length.abs()).sum()?.read().wait()?.into().is_finite() {
        return Err(
            format!("the lengths of the edges do not add up to a finite {}", T::TYPE).into()
        );
    }
    let outgoing = outgoing.map_stored(|length| length.abs())?.shrink_to_fit().wait()?;
    let incoming = outgoing.transpose().to_format(&Format::csr())?;
    let undirected = outgoing.union(&incoming, |_, _| 1u32)?;

    let (reached, total) = shortest_paths(&incoming)?;
    Ok(json!({
        "vertices": vertices,
        "type": T::TYPE.name(),
        "edges": edges,
        "sssp_reached": reached,
        "sssp_sum": common::number(total),
        "pagerank_top5": pagerank(&outgoing, &incoming)?,
        "bfs_level_counts": breadth_first(&outgoing)?,
        "components": components(&undirected)?,
        "triangles": triangles(&undirected)?,
    }))
}

/// Records `turn`, and replays it until it says that it is done, or for about `most` turns.
fn iterate(
    name: &str,
    device: &Device,
    most: usize,
    turn: impl Fn() -> Result<Scalar<bool>>,
) -> Result<()> {
    const TURNS: u32 = 16;
    let is_done = Slot::new(&device.zeros::<bool>(1))?;
    let plan = device.record(|| {
        let noting = || turn().and_then(|done| is_done.write(&done.to_array()).map(|()| done));
        device.repeat_until(TURNS, noting).map(drop)
    })?;
    let mut ticker = Ticker::start();
    for turn in (0..most).step_by(TURNS as usize) {
        ticker.tick(format_args!("{name}: turn {turn}"));
        plan.run()?;
        if is_done.read().wait()?[0] {
            break;
        }
    }
    Ok(())
}

/// The five best vertices and their scores. A vertex with no edges out shares its score among all.
fn pagerank<T: Float + Into<f64>>(
    outgoing: &Sparse<T>,
    incoming: &Sparse<T>,
) -> Result<Vec<(u32, f64)>> {
    let (device, len) = (outgoing.device(), outgoing.shape()[0]);
    let number = |value: f64| lit(T::from_f64(value));
    let (share, digits) =
        (T::from_f64(1.0 / len as f64), if T::TYPE == Type::F64 { 1e12 } else { 1e5 });
    let degrees = outgoing.matvec_with(Structural(Sum), &device.fill(len, T::ONE))?;
    let scores = Slot::new(&device.fill(len, share))?;
    iterate("PageRank", device, 300, || {
        let both = scores.array().zip(&degrees);
        let stranded =
            both.map(|(score, degree)| degree.eq(T::ZERO).select::<T>(score, T::ZERO)).sum()?;
        let sent = both.map(|(score, degree)| score / degree.max(T::ONE));
        let received = incoming.matvec_with(Structural(Sum), &sent)?;
        let next = received
            .map(|own| number(0.85) * (own + stranded.get() * share) + number(0.15) * share);
        let change = next.zip(&scores.array()).map(|(new, old)| (new - old).abs()).sum()?;
        scores.write(&next)?;
        change.map(|change| change.lt(number(0.01 / digits)))
    })?;
    // Scores that differ only by rounding are a tie, which the lower vertex wins.
    let peak = scores.array().reduce(Max)?;
    let (_, best) =
        scores.array().map(|score| (score / peak.get() * number(digits)).round()).top_k(5)?;
    let best = best.zip(&scores.array().gather(&best)).read().wait()?;
    Ok(best.into_iter().map(|(vertex, score)| (vertex, score.into())).collect())
}

/// How many vertices are at each depth from vertex 0. A step costs only its frontier's edges.
fn breadth_first<T: Float>(outgoing: &Sparse<T>) -> Result<Vec<usize>> {
    let (device, len, steps) = (outgoing.device(), outgoing.shape()[0], outgoing.transpose());
    let is_unseen = Slot::new(&device.fill(len, true))?;
    let origin = device.zeros::<u32>(1);
    let mut frontier = Sparse::from_coordinates(&[len], &[&origin], &origin, &Format::coo(1))?;
    let (mut counts, mut ticker) = (Vec::new(), Ticker::start());
    while let count @ 1.. = frontier.values().len().wait()? {
        ticker.tick(format_args!("breadth-first search: depth {}", counts.len()));
        counts.push(count);
        frontier.coordinates()?[0].for_each(|vertex| is_unseen.writer().set(vertex, false))?;
        let step = steps.over(Structural(Max)).masked(&is_unseen.array());
        frontier = step.matvec_sparse(&frontier).wait()?;
    }
    Ok(counts)
}

/// How many vertices can be reached from vertex 0, and the sum of their distances, by Bellman-Ford.
fn shortest_paths<T: Float>(incoming: &Sparse<T>) -> Result<(u32, T)> {
    let (device, len) = (incoming.device(), incoming.shape()[0]);
    let known = Slot::new(&device.tabulate(len, |k| k.eq(0).select::<T>(T::ZERO, T::HIGHEST)))?;
    iterate("shortest paths", device, len, || {
        let both = incoming.matvec_with(MinPlus, &known.array())?.zip(&known.array());
        let is_settled = both.all(|(new, old)| new.ge(old))?;
        known.write(&both.map(|(new, old)| new.min(old)))?;
        Ok(is_settled)
    })?;
    let reached =
        known.array().map(|own| own.is_finite().select::<(u32, T)>((1, own), (0, T::ZERO)));
    reached.reduce((Sum, Sum))?.read().wait()
}

/// Each vertex takes the least label among its neighbours, and then that label's own.
fn components(undirected: &Sparse<u32>) -> Result<u32> {
    let (device, len) = (undirected.device(), undirected.shape()[0]);
    let labels = Slot::new(&device.tabulate(len, |vertex| vertex))?;
    iterate("components", device, len, || {
        let both = undirected.matvec_with(Structural(Min), &labels.array())?.zip(&labels.array());
        let is_settled = both.all(|(new, old)| new.ge(old))?;
        let least = both.map(|(new, old)| new.min(old)).collect()?;
        labels.write(&least.gather(&least))?;
        Ok(is_settled)
    })?;
    labels.array().enumerate().count(|(vertex, label)| vertex.eq(label))?.read().wait()
}

/// Counts the paths of two edges whose ends are also joined. Edges point to the vertex with more
/// neighbours, so no hub is in the middle of many paths.
fn triangles(undirected: &Sparse<u32>) -> Outcome<u32> {
    let degrees = undirected.reduce_as_dense(&[1], Sum)?;
    let rising = undirected.filter(|_, ends| {
        let (from, to) = (degrees.at(ends[0]), degrees.at(ends[1]));
        from.lt(to) | (from.eq(to) & ends[0].lt(ends[1]))
    })?;
    let closed = rising.over(PlusTimes).masked(&rising).matmul(&rising).wait()?;
    match closed
        .values()
        .reduce(sprag::operator(0u32, |a, b| a.saturating_add(b)))?
        .read()
        .wait()?
    {
        u32::MAX => Err("there are too many triangles to count in 32 bits".into()),
        count => Ok(count),
    }
}

/// Most edges go to a vertex nearby, and one in eight goes anywhere.
fn random_graph<T: Float>(device: &Device, len: u32) -> Result<Sparse<T>> {
    let draw = |seed: u64, below: u32| {
        device.tabulate(4 * len as usize, |k| Random::new(seed, k).range::<u32>(0, below))
    };
    let from = draw(1, len);
    let reach = draw(2, 8).zip(&draw(3, len)).map(|(kind, far)| kind.eq(0).select(far, far % 12));
    let lengths = draw(4, 9).map(|length| (length + 1).cast::<T>());
    Sparse::from_triplets([len as usize; 2], &from, &((&from + reach) % len), &lengths)
}
