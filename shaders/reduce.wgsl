// Reduces each tile to one element. The host repeats this on those until one tile is left.
//
// Requires: input4(i, n), output(tile, total); COMMUTES.

fn run_total(i: u32, n: u32) -> Element {
    var total = identity();
    for (var q = 0u; q < QUADS; q++) { // unrolled
        total = combine(total, quad_total(input4(i + 4u * q, n)));
    }
    return total;
}

@compute @workgroup_size(THREADS)
fn main(group: Group, member: Member) {
    let thread = join(member);
    let n = begin(thread);
    let tile = group_index(group);
    if tile >= params.groups {
        return;
    }

    // Where order does not matter, lanes meet once rather than in every round.
    var total = identity();
    for (var round = 0u; round < ROUNDS; round++) {
        if tile * TILE + round * team_size() * RUN >= n {
            break;
        }
        var part = run_total(tile * TILE + run_start(round), n);
        if !COMMUTES {
            part = team_total(part);
        }
        total = combine(total, part);
    }
    if COMMUTES {
        total = team_total(total);
    }

    let totals = combine_teams(total);
    if thread == 0u {
        output(tile, totals.tile);
    }
    end();
}
