// One sweep of `sort_serial.wgsl`, with no barriers, whose counters come from or go to a table.
//
// Requires: first_count(index), last_count(index, counter).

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
    sweep(thread, stretch, stretches, n);
    for (var d = 0u; d < RADIX; d++) {
        last_count(d * stretches + stretch, counters[d * THREADS + thread]);
    }
    end();
}
