//! What is kept of a query's values: a histogram, and a few totals.

use sprag::{Array, Pending, Result, Sum};

pub const BINS: usize = 100;

pub struct Summary {
    pub name: &'static str,
    /// The bins are of equal width, from zero up to this.
    pub end: f32,
    pub histogram: Vec<u32>,
    pub count: u32,
    pub sum: f32,
    pub underflow: u32,
    pub overflow: u32,
}

/// All the work is started before any of it is waited for.
pub fn summarise(queries: &[(&'static str, Array<f32>, f32)]) -> Result<Vec<Summary>> {
    let started: Vec<_> =
        queries.iter().map(|(_, values, end)| start(values, *end)).collect::<Result<_>>()?;
    let finish = |(&(name, _, end), (histogram, totals)): (_, Started)| {
        let (count, sum, underflow, overflow) = totals.wait()?;
        Ok(Summary { name, end, histogram: histogram.wait()?, count, sum, underflow, overflow })
    };
    queries.iter().zip(started).map(finish).collect()
}

type Started = (Pending<Vec<u32>>, Pending<(u32, f32, u32, u32)>);

fn start(values: &Array<f32>, end: f32) -> Result<Started> {
    let totals =
        values.map(|value| (1u32, value, value.lt(0.0).cast::<u32>(), value.ge(end).cast::<u32>()));
    // The last bin would also have its upper edge.
    let inside = values.map(|value| value.lt(end).select(value, -1.0));
    Ok((inside.histogram(BINS, 0.0..=end)?.read(), totals.reduce((Sum, Sum, Sum, Sum))?.read()))
}
