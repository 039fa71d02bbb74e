// Reduces the rows that finish in each tile of a merge path (see `partition_tiles.wgsl`).
//
// A tile's first row may have begun in earlier tiles, and its last items may belong to a row that
// finishes later. It hands those over as its head and its tail, for a scan over tiles to join.
//
// Requires: input(i, row), input4(i, n), output(row, total), head(tile, part), tail(tile, part);
// offset(row), row_ends(block), block_row(block), ending_row(slot), tile_row(tile), tile_item(tile),
// tile_kind(tile); SHORT_ROWS, IS_SHORT, HAS_EMPTY_ROWS.

struct Span {
    tile: u32,
    kind: u32,
    first_row: u32,
    end_row: u32,
    first_item: u32,
    end_item: u32,
}

const NO_ROW = 0xffffffffu;

// The first row to end in a team, which one lane holds until the teams before it are done.
var<private> held_row: u32 = NO_ROW;
var<private> held: Element;

// What each team has after its last row end, and whether it has one.
var<workgroup> team_tails: array<Element, MAX_TEAMS>;
var<workgroup> team_has_end: array<u32, MAX_TEAMS>;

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
        let is_tail = row == span.end_row;
        let stop = select(offset(min(row + 1u, span.end_row)), span.end_item, is_tail);
        var total = identity();
        for (var i = max(offset(row), span.first_item); i < stop; i++) {
            total = combine(total, input(i, row));
        }
        if is_tail {
            tail(span.tile, total);
        } else {
            finish_row(span, row, total);
        }
    }
}

fn finish_empty_rows(span: Span, thread: u32) {
    for (var row = span.first_row + thread; row < span.end_row; row += THREADS) {
        if offset(row) == offset(row + 1u) {
            finish_row(span, row, identity());
        }
    }
}

// The adjacent items that a thread takes in one round.
struct Run {
    // The first row to end in it or, if the tile has empty rows, the slot that holds that row.
    slot: u32,
    // A bit for each item that ends a row.
    ends: u32,
    // Those, and a bit for each item of the tile before.
    cuts: u32,
    quads: array<Quad, QUADS>,
}

fn load_run(span: Span, i: u32) -> Run {
    var run: Run;
    for (var q = 0u; q < QUADS; q++) { // unrolled
        run.quads[q] = input4(i + 4u * q, span.end_item);
    }
    let block = min(i, span.end_item) / 32u;
    let all_ends = row_ends(block);
    let ends = all_ends & ~bits_below(span.first_item, 32u * block);
    let first_slot = block_row(block) + countOneBits(all_ends ^ ends);
    let first_row = select(max(first_slot, span.first_row), first_slot, (span.kind & HAS_EMPTY_ROWS) != 0u);
    run.slot = first_row + countOneBits(ends & bits_below(i, 32u * block));
    run.ends = (ends >> (i % 32u)) & bits_below(min(span.end_item, i + RUN), i);
    run.cuts = run.ends | bits_below(span.first_item, i);
    return run;
}

// What a run has after its last row end.
fn rest_of(run: Run) -> Element {
    var rest = identity();
    for (var q = 0u; q < QUADS; q++) { // unrolled
        for (var k = 0u; k < 4u; k++) { // unrolled
            let is_cut = (run.cuts & (1u << (4u * q + k))) != 0u;
            rest = choose(is_cut, identity(), combine(rest, run.quads[q][k]));
        }
    }
    return rest;
}

fn row_in(slot: u32, has_empty_rows: bool) -> u32 {
    if has_empty_rows {
        return ending_row(slot);
    }
    return slot;
}

// Takes the first row that ends in a run out of it, and holds it.
fn hold_first_row(run: ptr<function, Run>, before: Element, has_empty_rows: bool) {
    let later_ends = (*run).ends & ((*run).ends - 1u);
    let first_row = ((*run).ends ^ ((*run).ends - 1u)) & ~((*run).cuts ^ (*run).ends);
    held = before;
    for (var q = 0u; q < QUADS; q++) { // unrolled
        for (var k = 0u; k < 4u; k++) { // unrolled
            held = choose((first_row & (1u << (4u * q + k))) != 0u, combine(held, (*run).quads[q][k]), held);
        }
    }
    held_row = row_in((*run).slot, has_empty_rows);
    (*run).slot += 1u;
    (*run).ends = later_ends;
}

// Finishes the rows that end in a run, the first of which began with `before`.
fn finish_run(run: Run, before: Element, has_empty_rows: bool) {
    var total = before;
    var slot = run.slot;
    for (var q = 0u; q < QUADS; q++) { // unrolled
        for (var k = 0u; k < 4u; k++) { // unrolled
            let bit = 1u << (4u * q + k);
            total = combine(total, run.quads[q][k]);
            if (run.ends & bit) != 0u {
                output(row_in(slot, has_empty_rows), total);
                slot += 1u;
            }
            total = choose((run.cuts & bit) != 0u, identity(), total);
        }
    }
}

// Threads share the items equally, whatever the rows.
fn reduce_any_rows(span: Span, thread: u32) {
    let base = span.first_item & ~(RUN - 1u);
    let has_empty_rows = (span.kind & HAS_EMPTY_ROWS) != 0u;
    var open = identity();
    var has_end = false;
    for (var round = 0u; round < ROUNDS; round++) {
        if base + (team * ROUNDS + round) * team_size() * RUN >= span.end_item {
            break;
        }
        var run = load_run(span, base + run_start(round));

        // A scan across the team, which starts afresh at each lane with a row end.
        let earlier_end = last_flagged(run.ends != 0u, lane);
        let restart = select(earlier_end, lane + 1u, run.ends != 0u);
        let rest = team_scan(rest_of(run), max(restart, 1u) - 1u);
        let scanned = combine(choose(restart == 0u, open, identity()), rest);
        let before = from_below(scanned, 1u, 0u, open);
        if run.ends != 0u && !has_end && earlier_end == 0u {
            hold_first_row(&run, before, has_empty_rows);
        }
        open = of_last_lane(scanned);
        has_end |= word_of_lane(restart, team_size() - 1u) != 0u;

        // Each case gets code of its own, with no test at each row.
        if run.ends != 0u && has_empty_rows {
            finish_run(run, before, true);
        } else if run.ends != 0u {
            finish_run(run, before, false);
        }
    }

    let before = before_team(open, has_end);
    if held_row != NO_ROW {
        finish_row(span, held_row, combine(before, held));
    }
    if thread == THREADS - 1u {
        tail(span.tile, combine(choose(has_end, identity(), before), open));
    }
}

// What the teams before this one have of its first row.
fn before_team(open: Element, has_end: bool) -> Element {
    var before = identity();
    if MAX_TEAMS > 1u {
        if lane == 0u {
            team_tails[team] = open;
            team_has_end[team] = u32(has_end);
        }
        workgroupBarrier();
        for (var other = 0u; other < team; other++) {
            before = combine(choose(team_has_end[other] != 0u, identity(), before), team_tails[other]);
        }
    }
    return before;
}

@compute @workgroup_size(THREADS)
fn main(group: Group, member: Member) {
    let thread = join(member);
    let rows = begin(thread);
    let tile = group_index(group);
    if tile >= params.groups {
        return;
    }
    let next = tile + 1u;
    let span = Span(tile, tile_kind(tile), tile_row(tile), tile_row(next), tile_item(tile), tile_item(next));
    if rows == 0u {
        if thread == 0u {
            tail(tile, identity());
        }
    } else if SHORT_ROWS > 0u && (span.kind & IS_SHORT) != 0u {
        reduce_short_rows(span, thread);
    } else {
        reduce_any_rows(span, thread);
        if (span.kind & HAS_EMPTY_ROWS) != 0u {
            finish_empty_rows(span, thread);
        }
    }
    end();
}
