// What every kernel starts from: its parameters, and its place in the dispatch.
//
// Generated for every skeleton:
//   THREADS, QUADS, ROUNDS      the shape of a tile (see `Shape`)
//   begin(thread) -> u32        the count, or zero if an input has faulted; call it first
//   end()                       publishes this thread's fault, if it has one; call it last
//
// A `for` loop marked `unrolled` is written out before the shader is compiled.

// A thread's run is the adjacent items that it takes in one round.
const RUN = 4u * QUADS;
const TILE = THREADS * ROUNDS * RUN;

struct Params {
    // The workgroups wanted. A dispatch in two dimensions may have a few more.
    groups: u32,
    capacity: u32,
    // Hides infinities and NaNs from the compiler, which refuses them as constants.
    zero: u32,
    // For the skeleton's own use.
    setting: u32,
    words: array<vec4<u32>, PARAM_QUADS>,
}

@group(0) @binding(0) var<uniform> params: Params;

struct Group {
    @builtin(workgroup_id) id: vec3<u32>,
    @builtin(num_workgroups) grid: vec3<u32>,
}

fn group_index(group: Group) -> u32 {
    return group.id.y * group.grid.x + group.id.x;
}

// The quad of items at `i`, or the last quad below the count `n` if `i` is past it.
// A function on quads repeats an item in place of a missing one, and so needs no branch.
fn clamp_quad(i: u32, n: u32) -> u32 {
    return min(i, (n - 1u) & ~3u);
}

// A bit for each of the 32 places from `first` that is below `limit`.
fn bits_below(limit: u32, first: u32) -> u32 {
    let count = max(limit, first) - first;
    return select((1u << (count & 31u)) - 1u, 0xffffffffu, count >= 32u);
}
