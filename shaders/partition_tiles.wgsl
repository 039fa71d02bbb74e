// Cuts segments into tiles of equal work by merge path: a step takes an item or finishes a row.
// It writes where each tile starts, and what kind of rows it has.
//
// Requires: offset(row), row_ends(block), set_tile_row(tile, row), set_tile_item(tile, item),
// set_tile_kind(tile, flags); SHORT_ROWS, and the flags IS_SHORT and HAS_EMPTY_ROWS.

// A tile starts reading at a whole run, which may be nearly one run early.
const STEPS = TILE - RUN;

// The rows finished, and the items taken, after `steps` steps.
fn cut(steps: u32, rows: u32) -> vec2<u32> {
    if rows == 0u {
        return vec2(0u);
    }
    var low = 0u;
    var high = rows;
    while low < high {
        let middle = (low + high) / 2u;
        if offset(middle + 1u) + middle < steps {
            low = middle + 1u;
        } else {
            high = middle;
        }
    }
    let item = min(steps - low, offset(rows));
    // A row is finished in the tile that takes its last item.
    if low < rows && offset(low + 1u) == item && offset(low) < item {
        low += 1u;
    }
    return vec2(low, item);
}

@compute @workgroup_size(THREADS)
fn main(group: Group, @builtin(local_invocation_index) thread: u32) {
    let rows = begin(thread);
    let tile = group_index(group) * THREADS + thread;
    if tile >= params.setting {
        return;
    }
    let start = cut(tile * STEPS, rows);
    let stop = cut((tile + 1u) * STEPS, rows);
    set_tile_row(tile, start.x);
    set_tile_item(tile, start.y);

    var fewest_ends = 32u;
    var all_ends = 0u;
    for (var first = start.y & ~31u; first < stop.y; first += 32u) {
        let own = bits_below(stop.y, first) & ~bits_below(start.y, first);
        let ends = countOneBits(row_ends(first / 32u) & own);
        fewest_ends = min(fewest_ends, select(32u, ends, own == 0xffffffffu));
        all_ends += ends;
    }
    let is_short = fewest_ends * SHORT_ROWS >= 32u;
    let has_empty_rows = all_ends < stop.x - start.x;
    set_tile_kind(tile, select(0u, IS_SHORT, is_short) | select(0u, HAS_EMPTY_ROWS, has_empty_rows));
}
