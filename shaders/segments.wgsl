// What the skeletons on segments share. Requires: offset(row).

// The kinds of tile.
const IS_SHORT = 1u;
const HAS_EMPTY_ROWS = 2u;

// The first row from `first` that ends after `item`, or `last` if none before it does.
fn search_rows(item: u32, first: u32, last: u32) -> u32 {
    var low = first;
    var high = last;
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
