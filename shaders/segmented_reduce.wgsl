// Reduces the rows that finish in each tile of a merge path (see `partition_tiles.wgsl`).
//
// A tile's first row may have begun in earlier tiles, and its last items may belong to a row that
// finishes later. It hands those over as its head and its tail, for a scan over tiles to join.
//
// Requires: input(i, row), input4(i, n), output(row, total), head(tile, part), tail(tile, part);
// offset(row), row_ends(block), tile_row(tile), tile_item(tile), tile_is_short(tile); SHORT_ROWS.

struct Span {
    tile: u32,
    first_row: u32,
    end_row: u32,
    first_item: u32,
    end_item: u32,
}

const NO_END = 0xffffffffu;

// The total of each row, kept at its last item.
var<workgroup> totals: array<Element, TILE + TILE / 32u>;
// What each team has after its last row end, and where its first row end is.
var<workgroup> team_tails: array<Element, MAX_TEAMS>;
var<workgroup> team_first_ends: array<u32, MAX_TEAMS>;

// The padding keeps the runs of neighbouring lanes in different banks.
fn slot(place: u32) -> u32 {
    return place + place / 32u;
}

fn finish_row(span: Span, row: u32, total: Element) {
    if row == span.first_row && span.tile > 0u {
        head(span.tile, total);
    } else {
        output(row, total);
    }
}

// A thread takes a whole row. The one after the last is the tail.
fn reduce_short_rows(span: Span, thread: u32) {
    for (var row = span.first_row + thread; row <= span.end_row; row += THREADS) {
        var stop = span.end_item;
        if row < span.end_row {
            stop = offset(row + 1u);
        }
        var total = identity();
        for (var i = max(offset(row), span.first_item); i < stop; i++) {
            total = combine(total, input(i, row));
        }
        if row < span.end_row {
            finish_row(span, row, total);
        } else {
            tail(span.tile, total);
        }
    }
}

// Reduces one run, leaving what it has of each row that ends in it. Returns the rest.
fn reduce_run(span: Span, base: u32, place: u32, ends: u32) -> Element {
    let i = base + place;
    var quads: array<Quad, QUADS>;
    for (var q = 0u; q < QUADS; q++) { // unrolled
        quads[q] = input4(i + 4u * q, span.end_item);
    }
    var part = identity();
    for (var q = 0u; q < QUADS; q++) { // unrolled
        for (var k = 0u; k < 4u; k++) { // unrolled
            part = choose(i + 4u * q + k < span.first_item, part, combine(part, quads[q][k]));
            if (ends & (1u << (4u * q + k))) != 0u {
                totals[slot(place) + 4u * q + k] = part;
                part = identity();
            }
        }
    }
    return part;
}

// Adds what came before to the first row that ends in some stretch.
fn complete(place: u32, before: Element) {
    totals[slot(place)] = combine(before, totals[slot(place)]);
}

// Threads share the items equally, whatever the rows, and then the rows.
fn reduce_any_rows(span: Span, thread: u32) {
    let base = span.first_item & ~(RUN - 1u);
    var open = identity();
    var first_end = NO_END;
    for (var round = 0u; round < ROUNDS; round++) {
        if base + (team * ROUNDS + round) * team_size() * RUN >= span.end_item {
            break;
        }
        let place = run_start(round);
        let i = base + place;
        let live = bits_below(min(span.end_item, i + RUN), i) & ~bits_below(span.first_item, i);
        let ends = (row_ends(min(i, span.end_item) / 32u) >> (i % 32u)) & live;
        let part = reduce_run(span, base, place, ends);

        let restart = last_flagged(ends != 0u);
        var scanned = team_scan(part, max(restart, 1u) - 1u);
        scanned = combine(choose(restart == 0u, open, identity()), scanned);
        let before = from_below(scanned, 1u, 0u, open);
        open = of_last_lane(scanned);
        if ends != 0u {
            complete(place + firstTrailingBit(ends), before);
            first_end = min(first_end, place + firstTrailingBit(ends));
        }
    }

    if MAX_TEAMS > 1u {
        open = join_teams(open, ~team_max(~first_end));
    }
    if thread == THREADS - 1u {
        tail(span.tile, open);
    }
    workgroupBarrier();

    for (var row = span.first_row + thread; row < span.end_row; row += THREADS) {
        let stop = offset(row + 1u);
        var total = identity();
        if stop > offset(row) {
            total = totals[slot(stop - 1u - base)];
        }
        finish_row(span, row, total);
    }
}

// Completes this team's first row from the teams before it. Returns what is open after this team.
fn join_teams(open: Element, first_end: u32) -> Element {
    if lane == 0u {
        team_tails[team] = open;
        team_first_ends[team] = first_end;
    }
    workgroupBarrier();
    var before = identity();
    for (var other = 0u; other < team; other++) {
        before = choose(team_first_ends[other] == NO_END, before, identity());
        before = combine(before, team_tails[other]);
    }
    if first_end == NO_END {
        return combine(before, open);
    }
    if lane == 0u {
        complete(first_end, before);
    }
    return open;
}

@compute @workgroup_size(THREADS)
fn main(group: Group, member: Member) {
    let thread = join(member);
    let rows = begin(thread);
    let tile = group_index(group);
    if tile >= params.groups {
        return;
    }
    let span = Span(tile, tile_row(tile), tile_row(tile + 1u), tile_item(tile), tile_item(tile + 1u));
    if rows == 0u {
        if thread == 0u {
            tail(tile, identity());
        }
    } else if SHORT_ROWS > 0u && tile_is_short(tile) != 0u {
        reduce_short_rows(span, thread);
    } else {
        reduce_any_rows(span, thread);
    }
    end();
}
