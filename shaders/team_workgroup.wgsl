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

fn running_max(word: u32) -> u32 {
    var most = word;
    for (var distance = 1u; distance < THREADS; distance *= 2u) {
        most = max(most, select(0u, word_from_below(most, distance), lane >= distance));
    }
    return most;
}

fn team_max(word: u32) -> u32 {
    let most = running_max(word);
    workgroupBarrier();
    passed[lane] = most;
    return workgroupUniformLoad(&passed[THREADS - 1u]);
}

fn last_flagged(flag: bool) -> u32 {
    return running_max(select(0u, lane + 1u, flag));
}
