//! The loop for [`Op::Rank`](crate::ir::Op::Rank), which compares a vector of values at a time.

use super::loops::vectorised;

const WIDTH: usize = 8;

/// Each stretch is cut to fit `values`.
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
