// Runs a body for each item, four adjacent items at a time.
//
// Requires: body4(i, n).

@compute @workgroup_size(THREADS)
fn main(group: Group, @builtin(local_invocation_index) thread: u32) {
    let n = begin(thread);
    for (var round = 0u; round < ROUNDS; round++) {
        let i = group_index(group) * TILE + (round * THREADS + thread) * RUN;
        if i >= n {
            break;
        }
        for (var q = 0u; q < QUADS; q++) { // unrolled
            body4(i + 4u * q, n);
        }
    }
    end();
}
