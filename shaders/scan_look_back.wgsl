// The single-pass schedule: each tile publishes its total, and looks back through those of the
// tiles before it, a team's width at a time, until it meets one that knows its whole prefix.
//
// It never relies on another workgroup's progress. When a tile stays missing, the team reduces
// that tile itself ("Decoupled Fallback", Smith, Levien and Owens, 2025).
//
// Atomics are relaxed, so a value is published in 16-bit pieces that each carry their state.
//
// No branch here depends on the lane: after one with an atomic in it, NVIDIA's lanes may not meet
// again before the next subgroup operation.
//
// Requires: `board`, zeroed: a ticket counter and then each tile's pieces; PATIENCE, TICKETS.

const MISSING = 0u;
const TOTAL = 1u;
const PREFIX = 2u;

struct Notice {
    state: u32,
    value: Element,
}

var<workgroup> claimed: u32;
var<workgroup> found: Element;

// Tiles go in the order that workgroups start, so that earlier ones are likely to be under way.
fn claim_tile(group: Group, thread: u32) -> u32 {
    if TICKETS == 0u {
        return group_index(group);
    }
    if thread == 0u {
        claimed = atomicAdd(&board[0], 1u);
    }
    return workgroupUniformLoad(&claimed);
}

fn piece(tile: u32, k: u32) -> u32 {
    return BOARD_START + tile * BOARD_STRIDE + k;
}

fn publish(tile: u32, notice: Notice) {
    let words = to_words(notice.value);
    let half = lane % 2u;
    for (var k = 0u; k < WORDS; k++) { // unrolled
        let bits = (words[k] >> (16u * half)) & 0xffffu;
        atomicStore(&board[piece(tile, 2u * k + half)], (notice.state << 16u) | bits);
    }
}

// A notice that is caught half written counts as missing.
fn peek(tile: u32) -> Notice {
    var words: Words;
    var states = vec2(PREFIX, MISSING);
    for (var k = 0u; k < WORDS; k++) { // unrolled
        let low = atomicLoad(&board[piece(tile, 2u * k)]);
        let high = atomicLoad(&board[piece(tile, 2u * k + 1u)]);
        words[k] = (high << 16u) | (low & 0xffffu);
        states = vec2(min(states.x, min(low, high) >> 16u), max(states.y, max(low, high) >> 16u));
    }
    let state = select(MISSING, states.x, states.x == states.y);
    return Notice(state, choose(state == MISSING, identity(), from_words(words)));
}

fn reduce_tile(tile: u32, n: u32) -> Element {
    var total = identity();
    for (var i = 0u; i < TILE; i += 4u * team_size()) {
        total = combine(total, team_total(quad_total(input4(tile * TILE + i + 4u * lane, n))));
    }
    return total;
}

fn look_back(tile: u32, n: u32) -> Element {
    // `total` covers the tiles from `reached` up to this one.
    var total = identity();
    var reached = tile;
    var waits = 0u;
    while reached > 0u {
        // Lanes that would look before the first tile all see that one.
        let notice = peek(max(reached + lane, team_size()) - team_size());
        // The nearest tile that has its prefix, or is missing, ends this step.
        let prefix = last_of_team(notice.state == PREFIX);
        let missing = last_of_team(notice.state == MISSING);
        total = combine(of_last_lane(team_scan(notice.value, max(max(prefix, missing), 1u) - 1u)), total);
        if prefix > missing {
            break;
        }
        let taken = min(team_size() - missing, reached);
        reached -= taken;
        waits = select(0u, waits + 1u, taken == 0u);
        if waits > PATIENCE {
            reached -= 1u;
            total = combine(reduce_tile(reached, n), total);
            waits = 0u;
        }
    }
    return total;
}

fn total_before(tile: u32, tile_total: Element, n: u32) -> Element {
    var before = identity();
    if team == 0u {
        publish(tile, Notice(select(TOTAL, PREFIX, tile == 0u), tile_total));
        before = look_back(tile, n);
        publish(tile, Notice(PREFIX, combine(before, tile_total)));
    }
    if MAX_TEAMS == 1u {
        return before;
    }
    if team == 0u && lane == 0u {
        found = before;
    }
    workgroupBarrier();
    return found;
}
