// How many of a column's values from `start` up to `end` a stable sort puts before value `i`.
//
// Requires: load_COLUMN(i).

fn rank_COLUMN(i: u32, start: u32, end: u32) -> u32 {
    let own = load_COLUMN(i);
    var rank = 0u;
    for (var k = start; k < end; k++) {
        let other = load_COLUMN(k);
        rank += u32((other < own) | ((other == own) & (k < i)));
    }
    return rank;
}
