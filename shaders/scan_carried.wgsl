// The reduce-then-scan schedule: earlier dispatches have left each tile the total before it.
// Elements are always grouped in the same way, so floats come out the same in every run.
//
// Requires: carry(tile).

fn claim_tile(group: Group, thread: u32) -> u32 {
    return group_index(group);
}

fn total_before(tile: u32, tile_total: Element, n: u32) -> Element {
    return carry(tile);
}
