// Indexes segments by item. For each block of 32 items it writes:
//
// - a bit for each item that ends a row;
// - the row of the first item, or the number of rows if the block is past the last item;
// - the rows that end in it, in slots numbered from that row. No more rows end in a block than it
//   spans, so blocks never share a slot.
//
// Requires: offset(row), set_row_ends(block, bits), set_block_row(block, row),
// set_ending_row(slot, row).

// The first row from `first` that ends after `item`, or `rows` if none does.
fn search_rows(item: u32, first: u32, rows: u32) -> u32 {
    var low = first;
    var high = rows;
    while low < high {
        let middle = (low + high) / 2u;
        if offset(middle + 1u) <= item {
            low = middle + 1u;
        } else {
            high = middle;
        }
    }
    return low;
}

// Indexes a block, given its first row. Returns that of the next.
fn index_block(block: u32, first_row: u32, rows: u32) -> u32 {
    let first = 32u * block;
    var row = first_row;
    var bits = 0u;
    for (var slot = row; row < rows; slot++) {
        let row_end = offset(row + 1u);
        if row_end > first + 32u {
            break;
        }
        bits |= 1u << (row_end - 1u - first);
        set_ending_row(slot, row);
        row += 1u;
        if row < rows && offset(row + 1u) == row_end {
            row = search_rows(row_end, row, rows);
        }
    }
    set_block_row(block, first_row);
    set_row_ends(block, bits);
    return row;
}

// A thread takes several blocks, and searches only for the first.
@compute @workgroup_size(THREADS)
fn main(group: Group, @builtin(local_invocation_index) thread: u32) {
    let rows = begin(thread);
    let first = (group_index(group) * THREADS + thread) * QUADS;
    let blocks = min(first + QUADS, params.setting);
    var row = search_rows(32u * first, 0u, rows);
    for (var block = first; block < blocks; block++) {
        row = index_block(block, row, rows);
    }
}
