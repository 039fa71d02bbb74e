// Indexes segments by item. For each block of 32 items it writes a bit for each item that ends a
// row, and the row of the first item (or the number of rows, past the last item).
//
// Requires: offset(row), set_row_ends(block, bits), set_block_row(block, row).

@compute @workgroup_size(THREADS)
fn main(group: Group, @builtin(local_invocation_index) thread: u32) {
    let rows = begin(thread);
    let block = group_index(group) * THREADS + thread;
    if block >= params.setting {
        return;
    }
    let first = 32u * block;
    var row = search_rows(first, 0u, rows);
    set_block_row(block, row);

    var bits = 0u;
    while row < rows {
        let row_end = offset(row + 1u);
        if row_end > first + 32u {
            break;
        }
        bits |= 1u << (row_end - 1u - first);
        row += 1u;
        if row < rows && offset(row + 1u) == row_end {
            row = search_rows(row_end, row, rows);
        }
    }
    set_row_ends(block, bits);
}
