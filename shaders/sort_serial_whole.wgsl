// Both sweeps of `sort_serial.wgsl` and the scan between them, for as many items as one workgroup takes.
//
// Requires: output(place, element).

var<private> is_placing: bool;
// The total of each thread's share of the counters.
var<workgroup> shares: array<u32, THREADS>;

fn place(counter: u32, element: Element) {
    if is_placing {
        output(counter, element);
    }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(local_invocation_index) thread: u32) {
    let n = begin(thread);
    for (var d = 0u; d < RADIX; d++) {
        counters[d * THREADS + thread] = 0u;
    }
    sweep(thread, thread, THREADS, n);
    workgroupBarrier();

    var total = 0u;
    for (var k = thread * RADIX; k < (thread + 1u) * RADIX; k++) {
        total += counters[k];
    }
    shares[thread] = total;
    workgroupBarrier();
    var start = 0u;
    for (var other = 0u; other < thread; other++) {
        start += shares[other];
    }
    for (var k = thread * RADIX; k < (thread + 1u) * RADIX; k++) {
        let count = counters[k];
        counters[k] = start;
        start += count;
    }
    workgroupBarrier();

    is_placing = true;
    sweep(thread, thread, THREADS, n);
    end();
}
