// Both halves of a radix pass with no subgroups and no barriers: each thread takes a stretch of
// items in order, with a counter of its own for each digit.
//
// The first half counts into a table laid out by digit and then by thread. The second starts from
// the exclusive scan of that table, so that a counter is the next item's place.
//
// Requires: input4(i, n), digit(element), RADIX; and from a half, first_count(index),
// place(counter, element) and last_count(index, counter).

var<workgroup> counters: array<u32, THREADS * RADIX>;

@compute @workgroup_size(THREADS)
fn main(group: Group, @builtin(local_invocation_index) thread: u32) {
    let n = begin(thread);
    let stretch = group_index(group) * THREADS + thread;
    let stretches = params.setting;
    if stretch >= stretches {
        return;
    }
    for (var d = 0u; d < RADIX; d++) {
        counters[d * THREADS + thread] = first_count(d * stretches + stretch);
    }
    let length = 4u * ((params.capacity + 4u * stretches - 1u) / (4u * stretches));
    let stop = min(n, (stretch + 1u) * length);
    for (var i = stretch * length; i < stop; i += 4u) {
        let quad = input4(i, n);
        for (var k = 0u; k < 4u; k++) { // unrolled
            if i + k < stop {
                let counter = digit(quad[k]) * THREADS + thread;
                let count = counters[counter];
                counters[counter] = count + 1u;
                place(count, quad[k]);
            }
        }
    }
    for (var d = 0u; d < RADIX; d++) {
        last_count(d * stretches + stretch, counters[d * THREADS + thread]);
    }
    end();
}
