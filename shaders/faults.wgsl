// Records the fault of the lowest item in this command's status record, without a lock.
//
// A record is a count, the lowest item inverted (zero for no fault), a ticket counter, and the
// bytes of the fault, each under a ticket. A thread takes a ticket, and then writes only if its
// item is still the lowest. Whoever lowers the item later takes a later ticket, and overwrites
// every byte.
//
// Requires: `status`, the buffer of all records; own_record(); RECORD_WORDS, MAY_BE_CUT, LOOPS_CUT.

var<private> fault_rank: u32;
var<private> fault: vec3<u32>;

fn raise(site: u32, item: u32, found: u32, limit: u32) {
    if ~item > fault_rank {
        fault_rank = ~item;
        fault = vec3(site, found, limit);
    }
}

// Whether this thread knows of a fault of this item or a lower one.
fn has_faulted(item: u32) -> bool {
    return fault_rank >= ~item;
}

// Once a thread has used up the turns that Mesa 22 allows it, every loop ends after one more.
fn were_loops_cut() -> bool {
    var turns = 0u;
    for (var left = 15u | params.zero; left != 0u; left >>= 1u) {
        turns++;
    }
    return turns != 4u;
}

fn end() {
    if MAY_BE_CUT && were_loops_cut() {
        // This explains any other fault, and so outranks it.
        fault_rank = ~0u;
        fault = vec3(LOOPS_CUT, 0u, 65535u);
    }
    if fault_rank == 0u {
        return;
    }
    let record = own_record();
    if atomicMax(&status[record + 1u], fault_rank) >= fault_rank {
        return;
    }
    let ticket = atomicAdd(&status[record + 2u], 1u) + 1u;
    // Using the ticket orders this read after its taking.
    if atomicMax(&status[record + 1u], min(ticket, 1u)) != fault_rank {
        return;
    }
    for (var k = 0u; k < 12u; k++) { // unrolled
        let byte = (fault[k / 4u] >> (8u * (k % 4u))) & 0xffu;
        atomicMax(&status[record + 3u + k], (ticket << 8u) | byte);
    }
}

// Passes on the fault of an input, unless there has been one already.
fn inherit(source: u32) {
    if atomicLoad(&status[own_record() + 1u]) != 0u {
        return;
    }
    for (var k = 1u; k < RECORD_WORDS; k++) {
        atomicStore(&status[own_record() + k], atomicLoad(&status[source + k]));
    }
}
