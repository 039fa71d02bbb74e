// Copies 16 bytes at a time. Each thread takes a run of RUN vectors.
// The host puts the constants THREADS and RUN before this text.

@group(0) @binding(0) var<storage, read> source: array<vec4<u32>>;
@group(0) @binding(1) var<storage, read_write> destination: array<vec4<u32>>;

@compute @workgroup_size(THREADS)
fn copy(@builtin(global_invocation_id) thread: vec3<u32>) {
    let start = thread.x * RUN;
    for (var step = 0u; step < RUN; step++) {
        destination[start + step] = source[start + step];
    }
}
