//! Loops that move values between lanes, which no compiler vectorises. Each does as many whole
//! vectors as it can, which without AVX2 is none, and leaves the rest to its caller.

#[cfg(target_arch = "x86_64")]
pub(super) use x86::{compress, gather, prefix_sums};

#[cfg(not(target_arch = "x86_64"))]
pub(super) fn prefix_sums(_: u32, _: &[u32], _: &mut [u32]) -> usize {
    0
}

#[cfg(not(target_arch = "x86_64"))]
pub(super) fn compress(_: &[u32], _: &[u32], _: &mut [u32]) -> (usize, usize) {
    (0, 0)
}

#[cfg(not(target_arch = "x86_64"))]
pub(super) fn gather(_: &[u32], _: &[u32], _: &mut [u32]) -> usize {
    0
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::__m256i;

    use bytemuck::cast;
    use pulp::x86::V3;

    /// Writes the inclusive wrapping sums after `seed`, and returns how many.
    pub fn prefix_sums(seed: u32, values: &[u32], out: &mut [u32]) -> usize {
        let Some(simd @ V3 { avx2, .. }) = V3::try_new() else { return 0 };
        simd.vectorize(
            #[inline(always)]
            move || {
                let (mut carry, last): (__m256i, __m256i) = (cast([seed; 8]), cast([7; 8]));
                for (&values, out) in
                    values.as_chunks::<8>().0.iter().zip(out.as_chunks_mut::<8>().0)
                {
                    let sums: __m256i = cast(values);
                    let sums = avx2._mm256_add_epi32(sums, avx2._mm256_slli_si256::<4>(sums));
                    let sums = avx2._mm256_add_epi32(sums, avx2._mm256_slli_si256::<8>(sums));
                    let halves = avx2._mm256_shuffle_epi32::<0xff>(sums);
                    let sums = avx2._mm256_add_epi32(
                        sums,
                        avx2._mm256_permute2x128_si256::<8>(halves, halves),
                    );
                    *out = cast(avx2._mm256_add_epi32(carry, sums));
                    carry =
                        avx2._mm256_add_epi32(carry, avx2._mm256_permutevar8x32_epi32(sums, last));
                }
            },
        );
        values.len() / 8 * 8
    }

    /// Writes the value at each index, or the last for one past it, and returns how many.
    ///
    /// Indices often rise slowly, as the rows of items do. Then a vector of them is two loads.
    pub fn gather(values: &[u32], indices: &[u32], out: &mut [u32]) -> usize {
        let (Some(simd @ V3 { avx, avx2, .. }), Some(last)) =
            (V3::try_new(), values.len().checked_sub(1))
        else {
            return 0;
        };
        simd.vectorize(
            #[inline(always)]
            move || {
                let (beyond, limit) = (cast([!15u32; 8]), cast([last as u32; 8]));
                for (&indices, out) in
                    indices.as_chunks::<8>().0.iter().zip(out.as_chunks_mut::<8>().0)
                {
                    let offsets = avx2._mm256_sub_epi32(cast(indices), cast([indices[0]; 8]));
                    let window =
                        values.get(indices[0] as usize..).and_then(<[u32]>::first_chunk::<16>);
                    if let Some(&window) =
                        window.filter(|_| avx._mm256_testz_si256(offsets, beyond) != 0)
                    {
                        let [low, high]: [__m256i; 2] = cast(window);
                        *out = cast(avx._mm256_blendv_ps(
                            cast(avx2._mm256_permutevar8x32_epi32(low, offsets)),
                            cast(avx2._mm256_permutevar8x32_epi32(high, offsets)),
                            cast(avx2._mm256_slli_epi32::<28>(offsets)),
                        ));
                    } else {
                        let inside: [u32; 8] = cast(avx2._mm256_min_epu32(cast(indices), limit));
                        for (out, index) in out.iter_mut().zip(inside) {
                            // SAFETY: it is no more than the last.
                            *out = unsafe { *values.get_unchecked(index as usize) };
                        }
                    }
                }
            },
        );
        indices.len() / 8 * 8
    }

    /// For each set of lanes, their numbers in order.
    static CHOSEN: [[u32; 8]; 256] = {
        let (mut table, mut entry) = ([[0; 8]; 256], 0usize);
        while entry < 256 * 8 {
            let (set, lane) = (entry / 8, entry % 8);
            table[set][(set & ((1 << lane) - 1)).count_ones() as usize] = lane as u32;
            entry += 1;
        }
        table
    };

    /// Moves the values where `mask` holds to the front of `out`, which is as long. Returns how many
    /// it has looked at, and how many it has kept.
    pub fn compress(values: &[u32], mask: &[u32], out: &mut [u32]) -> (usize, usize) {
        let Some(simd @ V3 { avx, avx2, .. }) = V3::try_new() else { return (0, 0) };
        simd.vectorize(
            #[inline(always)]
            move || {
                let mut kept = 0;
                for (&values, &mask) in
                    values.as_chunks::<8>().0.iter().zip(mask.as_chunks::<8>().0)
                {
                    let set = avx._mm256_movemask_ps(cast(avx2._mm256_slli_epi32::<31>(cast(mask))))
                        as u8;
                    let chosen = avx2
                        ._mm256_permutevar8x32_epi32(cast(values), cast(CHOSEN[usize::from(set)]));
                    out[kept..kept + 8].copy_from_slice(&cast::<_, [u32; 8]>(chosen));
                    kept += set.count_ones() as usize;
                }
                (values.len() / 8 * 8, kept)
            },
        )
    }
}
