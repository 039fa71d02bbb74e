// Scans each tile, starting from the total of the tiles before it.
//
// Requires: input4(i, n), output4(i, n, exclusive, inclusive), grand_total(0, total); and from a
// schedule, claim_tile(group, thread) and total_before(tile, tile_total, n).

@compute @workgroup_size(THREADS)
fn main(group: Group, member: Member) {
    let thread = join(member);
    let n = begin(thread);
    let tile = claim_tile(group, thread);
    if tile * TILE >= n {
        if tile == 0u && thread == 0u {
            grand_total(0u, identity());
            end();
        }
        return;
    }

    // Every load is issued before anything waits for one.
    var quads: array<Quad, ROUNDS * QUADS>;
    for (var round = 0u; round < ROUNDS; round++) { // unrolled
        for (var q = 0u; q < QUADS; q++) { // unrolled
            quads[round * QUADS + q] = input4(tile * TILE + run_start(round) + 4u * q, n);
        }
    }

    // Scan each run in place, and find what the team has before it.
    var before_run: array<Element, ROUNDS>;
    var total = identity();
    for (var round = 0u; round < ROUNDS; round++) { // unrolled
        var run = identity();
        for (var q = 0u; q < QUADS; q++) { // unrolled
            quads[round * QUADS + q] = scan_quad(run, quads[round * QUADS + q]);
            run = quads[round * QUADS + q][3];
        }
        let scanned = combine(total, team_scan(run, 0u));
        before_run[round] = from_below(scanned, 1u, 0u, total);
        total = of_last_lane(scanned);
    }

    let totals = combine_teams(total);
    let before_tile = total_before(tile, totals.tile, n);
    let before_team = combine(before_tile, totals.before);
    for (var round = 0u; round < ROUNDS; round++) { // unrolled
        let before = combine(before_team, before_run[round]);
        var previous = before;
        for (var q = 0u; q < QUADS; q++) { // unrolled
            let inclusive = after(before, quads[round * QUADS + q]);
            let exclusive = Quad(previous, inclusive[0], inclusive[1], inclusive[2]);
            output4(tile * TILE + run_start(round) + 4u * q, n, exclusive, inclusive);
            previous = inclusive[3];
        }
    }
    if n - tile * TILE <= TILE && thread == 0u {
        grand_total(0u, combine(before_tile, totals.tile));
    }
    end();
}

fn scan_quad(before: Element, quad: Quad) -> Quad {
    let a = combine(before, quad[0]);
    let b = combine(a, quad[1]);
    let c = combine(b, quad[2]);
    return Quad(a, b, c, combine(c, quad[3]));
}

fn after(before: Element, quad: Quad) -> Quad {
    return Quad(
        combine(before, quad[0]),
        combine(before, quad[1]),
        combine(before, quad[2]),
        combine(before, quad[3]),
    );
}
