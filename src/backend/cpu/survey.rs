//! The loops for [`Op::Rank`](crate::ir::Op::Rank) and [`Op::Search`](crate::ir::Op::Search), which
//! compare a vector of values at a time. Each stretch is cut to fit the values.

use std::array::{from_mut, from_ref};

use super::loops::vectorised;

const WIDTH: usize = 8;

pub(super) fn rank(values: &[u32], operands: [&[u32]; 3], out: &mut [u32]) {
    vectorised(
        #[inline(always)]
        || {
            let [(indices, _), (starts, _), (ends, _)] =
                operands.map(<[u32]>::as_chunks::<{ 2 * WIDTH }>);
            let (vectors, rest) = out.as_chunks_mut();
            for (k, out) in vectors.iter_mut().enumerate() {
                rank_together(values, [&indices[k], &starts[k], &ends[k]], out);
            }
            let done = 2 * WIDTH * vectors.len();
            for (k, out) in (done..).zip(rest) {
                rank_together(values, operands.map(|own| from_ref(&own[k])), from_mut(out));
            }
        },
    );
}

/// Neighbouring lanes have the same stretch, or adjacent ones, so they go through all of those as one.
#[inline(always)]
fn rank_together<const N: usize>(
    values: &[u32],
    [indices, starts, ends]: [&[u32; N]; 3],
    out: &mut [u32; N],
) {
    let own = indices.map(|index| values.get(index as usize).copied().unwrap_or(0));
    let (first, end) =
        (starts.iter().fold(u32::MAX, |a, &b| a.min(b)), ends.iter().fold(0, |a, &b| b.max(a)));
    let stretch = values.get(first as usize..values.len().min(end as usize)).unwrap_or_default();
    // Vector comparisons are signed. No index is negative.
    let signed = |value: u32| (value ^ 1 << 31) as i32;
    let (own, mut ranks) = (own.map(signed), [0; N]);
    for (&other, k) in stretch.iter().zip(first as i32..) {
        for lane in 0..N {
            let is_inside = (starts[lane] as i32 <= k) & (k < ends[lane] as i32);
            let is_tie = (signed(other) == own[lane]) & (k < indices[lane] as i32);
            ranks[lane] += u32::from(is_inside & ((signed(other) < own[lane]) | is_tie));
        }
    }
    *out = ranks;
}

pub(super) fn search(values: &[u32], [wanted, starts, ends]: [&[u32]; 3], out: &mut [u32]) {
    vectorised(
        #[inline(always)]
        || {
            for ((out, &wanted), (&start, &end)) in
                out.iter_mut().zip(wanted).zip(starts.iter().zip(ends))
            {
                let (stretch, len) =
                    (values.get(start as usize..).unwrap_or_default(), end.saturating_sub(start));
                *out = start.wrapping_add(match stretch.first_chunk::<WIDTH>() {
                    Some(window) if len as usize <= WIDTH => {
                        let is_below = |(&value, k)| u32::from((value < wanted) & (k < len));
                        window.iter().zip(0..).map(is_below).sum()
                    }
                    _ => stretch[..stretch.len().min(len as usize)]
                        .partition_point(|&value| value < wanted) as u32,
                });
            }
        },
    );
}
