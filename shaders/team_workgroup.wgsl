// The whole workgroup as one team, for devices without subgroups. See `team_subgroup.wgsl`.

struct Member {
    @builtin(local_invocation_index) lane: u32,
}

const team = 0u;
var<private> lane: u32;
var<workgroup> passed: array<u32, THREADS>;

fn join(member: Member) -> u32 {
    lane = member.lane;
    return lane;
}

fn team_size() -> u32 {
    return THREADS;
}

fn word_of_lane(word: u32, source: u32) -> u32 {
    workgroupBarrier();
    passed[lane] = word;
    workgroupBarrier();
    return passed[source % THREADS];
}

fn word_from_below(word: u32, distance: u32) -> u32 {
    return word_of_lane(word, lane - distance);
}

// Leaves each lane's place with one more than the last flagged lane up to it.
fn share_flags(flag: bool) {
    var last = select(0u, lane + 1u, flag);
    for (var distance = 1u; distance < THREADS; distance *= 2u) {
        last = max(last, select(0u, word_from_below(last, distance), lane >= distance));
    }
    workgroupBarrier();
    passed[lane] = last;
    workgroupBarrier();
}

fn last_of_team(flag: bool) -> u32 {
    share_flags(flag);
    return workgroupUniformLoad(&passed[THREADS - 1u]);
}

fn last_flagged(flag: bool, limit: u32) -> u32 {
    share_flags(flag);
    return select(passed[max(limit, 1u) - 1u], 0u, limit == 0u);
}
