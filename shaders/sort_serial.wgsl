// A radix pass with no subgroups: each thread takes a stretch of items in order, with a counter of
// its own for each digit.
//
// A first sweep counts. Laid out by digit and then by stretch, the exclusive scan of those counts is
// where a second sweep starts from, so that a counter is the next item's place.
//
// Requires: input4(i, n), digit(element), RADIX; place(counter, element).

var<workgroup> counters: array<u32, THREADS * RADIX>;

fn sweep(thread: u32, stretch: u32, stretches: u32, n: u32) {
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
}
