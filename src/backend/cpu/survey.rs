//! The loops for [`Op::Rank`](crate::ir::Op::Rank) and [`Op::Search`](crate::ir::Op::Search), which
//! compare a vector of values at a time. Each stretch is cut to fit the values.

use super::loops::vectorised;

const WIDTH: usize = 8;

pub(super) fn rank(values: &[u32], [indices, starts, ends]: [&[u32]; 3], out: &mut [u32]) {
    vectorised(
        #[inline(always)]
        || {
            for ((out, &index), (&start, &end)) in
                out.iter_mut().zip(indices).zip(starts.iter().zip(ends))
            {
                let own = values.get(index as usize).copied().unwrap_or(0);
                let precedes = |other: u32, k: u32| {
                    u32::from((k < end) & ((other < own) | ((other == own) & (k < index))))
                };
                // Reading past the end saves a loop over what is left.
                let stretch = values.get(start as usize..).unwrap_or_default();
                let len = (end.saturating_sub(start) as usize).next_multiple_of(WIDTH);
                let stretch = &stretch[..len.min(stretch.len())];
                *out = stretch.iter().zip(start..).map(|(&other, k)| precedes(other, k)).sum();
            }
        },
    );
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
