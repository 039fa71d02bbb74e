// The outlet of a scan whose output function scatters. The prefixes pass through workgroup memory,
// so that neighbouring lanes take neighbouring items, whose stores are likely to be neighbours too.
//
// Requires: output(i, exclusive, inclusive).

// The inclusive prefixes start on a whole quad, just after what comes before the tile.
var<workgroup> prefixes: array<Element, 4u + TILE>;

fn emit(first: u32, place: u32, n: u32, before: Element, inclusive: Quad) {
    for (var k = 0u; k < 4u; k++) { // unrolled
        prefixes[4u + place + k] = inclusive[k];
    }
    if place == 0u {
        prefixes[3] = before;
    }
}

fn flush(first: u32, n: u32, thread: u32) {
    workgroupBarrier();
    // With no test for each item, the loads of one need not wait for the stores of another.
    if first + TILE <= n {
        for (var k = 0u; k < THREAD_ITEMS; k++) { // unrolled
            let place = k * THREADS + thread;
            output(first + place, prefixes[3u + place], prefixes[4u + place]);
        }
        return;
    }
    for (var place = thread; first + place < n; place += THREADS) {
        output(first + place, prefixes[3u + place], prefixes[4u + place]);
    }
}
