// Counts the digits in each tile, for `sort_scatter.wgsl`. The counts are laid out by digit and
// then by tile, so that their exclusive scan is where each tile's items of each digit go.
//
// Requires: input4(i, n), digit(element), set_table(index, count); RADIX.

var<workgroup> counts: array<atomic<u32>, RADIX>;

@compute @workgroup_size(THREADS)
fn main(group: Group, @builtin(local_invocation_index) thread: u32) {
    let n = begin(thread);
    let tile = group_index(group);
    if tile >= params.groups {
        return;
    }
    if thread < RADIX {
        atomicStore(&counts[thread], 0u);
    }
    workgroupBarrier();
    if tile * TILE < n {
        var quads: array<Quad, THREAD_QUADS>;
        for (var q = 0u; q < THREAD_QUADS; q++) { // unrolled
            quads[q] = input4(tile * TILE + 4u * (q * THREADS + thread), n);
        }
        for (var q = 0u; q < THREAD_QUADS; q++) { // unrolled
            for (var k = 0u; k < 4u; k++) { // unrolled
                if tile * TILE + 4u * (q * THREADS + thread) + k < n {
                    atomicAdd(&counts[digit(quads[q][k])], 1u);
                }
            }
        }
    }
    workgroupBarrier();
    if thread < RADIX {
        set_table(thread * params.groups + tile, atomicLoad(&counts[thread]));
    }
    end();
}
