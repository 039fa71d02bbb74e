// Finds the rows of items from the index that `partition_items.wgsl` wrote.
//
// Requires: row_ends(block), block_row(block), ending_row(slot); USES_ROW.

struct Block {
    block: u32,
    ends: u32,
    first_row: u32,
    next_row: u32,
}

// The last block that this thread looked up. The quads of its run are usually all in that.
var<private> known = Block(0xffffffffu, 0u, 0u, 0u);

// The rows of the items that a function on quads runs for.
fn rows4(i: u32, n: u32) -> vec4<u32> {
    if !USES_ROW {
        return vec4(0u);
    }
    let items = min(clamp_quad(i, n) + vec4(0u, 1u, 2u, 3u), vec4(n - 1u));
    let block = items.x / 32u;
    if QUADS == 1u || block != known.block {
        known = Block(block, row_ends(block), block_row(block), block_row(block + 1u));
    }
    let ends = known.ends;
    let first = known.first_row;
    let last = known.next_row;
    let filled = first + countOneBits(ends);
    var rows = first + countOneBits(vec4(ends) & ((vec4(1u) << (items & vec4(31u))) - 1u));
    // Counting ends misses empty rows.
    if filled != last {
        for (var k = 0u; k < 4u; k++) { // unrolled
            rows[k] = select(ending_row(rows[k]), last, rows[k] == filled);
        }
    }
    return rows;
}
