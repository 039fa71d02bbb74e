// Moves each tile's items to their places by one digit, keeping the order of equal digits.
//
// Subgroups rank their items by ballot. The tile is then put in order in workgroup memory, so that
// neighbouring lanes store to neighbouring places.
//
// Requires: input(i), digit(element), output(place, element), table(index); RADIX, DIGIT_BITS.

// Each team's count of each digit, and later where those items start in the tile.
var<workgroup> counters: array<atomic<u32>, MAX_TEAMS * RADIX>;
var<workgroup> team_sums: array<u32, MAX_TEAMS>;
// For each digit, its place in the output less its place in the tile.
var<workgroup> shifts: array<u32, RADIX>;
var<workgroup> staged: array<Element, TILE>;

// How many items of this digit the team has met before this one.
fn rank(own: u32) -> u32 {
    var peers = vec4(0u);
    for (var w = 0u; w < BALLOT_WORDS; w++) { // unrolled
        peers[w] = bits_below(team_size(), 32u * w);
    }
    for (var bit = 0u; bit < DIGIT_BITS; bit++) { // unrolled
        let is_set = (own & (1u << bit)) != 0u;
        peers &= subgroupBallot(is_set) ^ vec4(select(0xffffffffu, 0u, is_set));
    }
    var below = 0u;
    var count = 0u;
    for (var w = 0u; w < BALLOT_WORDS; w++) { // unrolled
        below += countOneBits(peers[w] & bits_below(lane, 32u * w));
        count += countOneBits(peers[w]);
    }
    // The peers all read one count and write one count. With no branch, they stay in step.
    let earlier = atomicLoad(&counters[team * RADIX + own]);
    atomicStore(&counters[team * RADIX + own], earlier + count);
    return earlier + below;
}

// Turns the counts into starts. Each of the first threads looks after one digit.
fn lay_out(thread: u32, destination: u32) {
    let teams = THREADS / team_size();
    var count = 0u;
    for (var other = 0u; other < teams; other++) {
        count += atomicLoad(&counters[other * RADIX + thread % RADIX]);
    }
    var start = subgroupExclusiveAdd(count);
    if lane == team_size() - 1u {
        team_sums[team] = start + count;
    }
    workgroupBarrier();
    if thread < RADIX {
        for (var other = 0u; other < team; other++) {
            start += team_sums[other];
        }
        shifts[thread] = destination - start;
        for (var other = 0u; other < teams; other++) {
            start += atomicExchange(&counters[other * RADIX + thread], start);
        }
    }
}

@compute @workgroup_size(THREADS)
fn main(group: Group, member: Member) {
    let thread = join(member);
    let n = begin(thread);
    let tile = group_index(group);
    if tile * TILE >= n {
        return;
    }
    let live = min(n - tile * TILE, TILE);
    let first = team * team_size() * THREAD_ITEMS + lane;

    let destination = table(thread % RADIX * params.groups + tile);
    var items: array<Element, THREAD_ITEMS>;
    for (var k = 0u; k < THREAD_ITEMS; k++) { // unrolled
        items[k] = input(tile * TILE + min(first + k * team_size(), live - 1u));
    }
    for (var k = thread; k < MAX_TEAMS * RADIX; k += THREADS) {
        atomicStore(&counters[k], 0u);
    }
    workgroupBarrier();

    // Items past the count take the highest digit, and so come last.
    var ranks: array<u32, THREAD_ITEMS>;
    for (var k = 0u; k < THREAD_ITEMS; k++) { // unrolled
        let own = select(RADIX - 1u, digit(items[k]), first + k * team_size() < live);
        ranks[k] = rank(own) * RADIX + own;
    }
    workgroupBarrier();
    lay_out(thread, destination);
    workgroupBarrier();

    for (var k = 0u; k < THREAD_ITEMS; k++) { // unrolled
        let start = atomicLoad(&counters[team * RADIX + (ranks[k] & (RADIX - 1u))]);
        staged[start + (ranks[k] >> DIGIT_BITS)] = items[k];
    }
    workgroupBarrier();
    // Storing the last item again is cheaper than a branch for each.
    for (var k = 0u; k < THREAD_ITEMS; k++) { // unrolled
        let place = min(k * THREADS + thread, live - 1u);
        let item = staged[place];
        output(shifts[digit(item)] + place, item);
    }
    end();
}
