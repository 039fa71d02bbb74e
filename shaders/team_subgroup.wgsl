// Teams as subgroups. A team is the threads that can exchange values directly.
//
// Nothing ties a lane to `local_invocation_index`, so all order comes from `team` and `lane`.

struct Member {
    @builtin(subgroup_id) team: u32,
    @builtin(subgroup_invocation_id) lane: u32,
    @builtin(subgroup_size) size: u32,
}

var<private> team: u32;
var<private> lane: u32;
var<private> actual_team_size: u32;

// Returns the thread's rank in its workgroup.
fn join(member: Member) -> u32 {
    team = select(member.team, 0u, MAX_TEAMS == 1u);
    lane = member.lane;
    actual_team_size = member.size;
    return team * team_size() + lane;
}

fn team_size() -> u32 {
    return select(actual_team_size, MAX_TEAM_SIZE, MIN_TEAM_SIZE == MAX_TEAM_SIZE);
}

fn word_of_lane(word: u32, source: u32) -> u32 {
    return subgroupShuffle(word, source);
}

// Unspecified in the first `distance` lanes.
fn word_from_below(word: u32, distance: u32) -> u32 {
    return subgroupShuffleUp(word, distance);
}

// One more than the last lane of the team whose flag is set, or zero if there is none.
fn last_of_team(flag: bool) -> u32 {
    return last_flagged(flag, team_size());
}

// The same among the lanes below `limit`.
fn last_flagged(flag: bool, limit: u32) -> u32 {
    let flags = subgroupBallot(flag);
    var last = 0u;
    for (var k = 0u; k < BALLOT_WORDS; k++) { // unrolled
        let seen = flags[k] & bits_below(limit, 32u * k);
        last = select(last, 32u * k + firstLeadingBit(seen) + 1u, seen != 0u);
    }
    return last;
}
