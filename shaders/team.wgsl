// Combining elements across a team, in order, and the layout of a tile that this allows.
//
// Each team owns a stretch of its tile. In each round its lanes take adjacent runs, so that short
// runs give coalesced accesses, and long ones give few exchanges.
//
// Requires: a team; identity(), combine(a, b); to_words(element), from_words(words).

// Where this thread's run starts in its tile.
fn run_start(round: u32) -> u32 {
    return ((team * ROUNDS + round) * team_size() + lane) * RUN;
}

fn team_count() -> u32 {
    return THREADS / team_size();
}

fn of_lane(value: Element, source: u32) -> Element {
    var words = to_words(value);
    for (var k = 0u; k < WORDS; k++) { // unrolled
        words[k] = word_of_lane(words[k], source);
    }
    return from_words(words);
}

fn of_last_lane(value: Element) -> Element {
    return of_lane(value, team_size() - 1u);
}

// The value from `distance` lanes below, or `otherwise` if that is below lane `first`.
fn from_below(value: Element, distance: u32, first: u32, otherwise: Element) -> Element {
    var words = to_words(value);
    for (var k = 0u; k < WORDS; k++) { // unrolled
        words[k] = word_from_below(words[k], distance);
    }
    return choose(lane >= first + distance, from_words(words), otherwise);
}

// Combines the values of the lanes from `first` up to this one.
fn team_scan(value: Element, first: u32) -> Element {
    var scanned = value;
    for (var step = 0u; step < TEAM_STEPS; step++) { // unrolled
        scanned = combine(from_below(scanned, 1u << step, first, identity()), scanned);
    }
    return scanned;
}

fn team_total(value: Element) -> Element {
    return of_last_lane(team_scan(value, 0u));
}

fn quad_total(quad: Quad) -> Element {
    return combine(combine(quad[0], quad[1]), combine(quad[2], quad[3]));
}
