// The first index from `start` up to `end` where a column's ascending values reach `value`, or `end`.
//
// Requires: load_COLUMN(i).

fn search_COLUMN(value: u32, start: u32, end: u32) -> u32 {
    var first = start;
    for (var count = max(start, end) - start; count > 0u; count >>= 1u) {
        let half = count >> 1u;
        first = select(first, first + count - half, load_COLUMN(first + half) < value);
    }
    return first;
}
