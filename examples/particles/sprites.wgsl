// Draws each sprite as a small soft dot, from blue where it is alone to gold in a crowd.

struct Corner {
    @builtin(position) position: vec4<f32>,
    @location(0) offset: vec2<f32>,
    @location(1) colour: vec3<f32>,
}

@vertex
fn place(@builtin(vertex_index) corner: u32, @location(0) sprite: vec3<f32>) -> Corner {
    let offset = vec2(f32(corner & 1u), f32(corner >> 1u)) * 2.0 - 1.0;
    let colour = mix(vec3(0.08, 0.2, 0.6), vec3(0.3, 0.16, 0.04), min(sprite.z / 24.0, 1.0));
    return Corner(vec4(sprite.xy + 0.005 * offset, 0.0, 1.0), offset, colour);
}

@fragment
fn shade(corner: Corner) -> @location(0) vec4<f32> {
    return vec4(corner.colour * max(1.0 - dot(corner.offset, corner.offset), 0.0), 0.0);
}
