// Combines the totals of a workgroup's teams, in order. Call it once, from every thread.

struct Totals {
    // Of the teams before this thread's.
    before: Element,
    tile: Element,
}

var<workgroup> team_totals: array<Element, MAX_TEAMS>;

fn combine_teams(team_total: Element) -> Totals {
    if MAX_TEAMS == 1u {
        return Totals(identity(), team_total);
    }
    if lane == 0u {
        team_totals[team] = team_total;
    }
    workgroupBarrier();
    var totals = Totals(identity(), team_totals[0]);
    for (var other = 1u; other < team_count(); other++) {
        totals.before = choose(other == team, totals.tile, totals.before);
        totals.tile = combine(totals.tile, team_totals[other]);
    }
    return totals;
}
