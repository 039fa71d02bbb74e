//! One step of the simulation, as a plan over the application's own buffers.

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};
use sprag::{Array, Device, Expr, HostVector, Param, Placement, Plan, Random, Result, Slot};
use sprag::{Sum, Var, Vector, for_range, wgpu};

/// The cells along each side of the grid, which covers the square from -1 to 1.
const SIDE: u32 = 256;
/// Particles nearer than this are neighbours. It is a cell's width, so they are in adjacent cells.
pub const RADIUS: f32 = 2.0 / SIDE as f32;

/// A particle as the application stores it.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Particle {
    pub position: [f32; 2],
    pub velocity: [f32; 2],
    /// How many neighbours it had when the last step began.
    pub neighbours: u32,
}

/// What the application draws for a particle: where it is on the screen, and how crowded.
pub type Sprite = [f32; 3];

/// The application's buffers.
pub struct Buffers {
    pub particles: wgpu::Buffer,
    pub sprites: wgpu::Buffer,
    pub draw_args: wgpu::Buffer,
}

impl Buffers {
    pub fn new(device: &wgpu::Device, count: usize) -> Self {
        use wgpu::BufferUsages as Usage;
        let buffer = |bytes: usize, usage| {
            let (size, usage) = (bytes as u64, usage | Usage::STORAGE);
            device.create_buffer(&wgpu::BufferDescriptor {
                label: None,
                size,
                usage,
                mapped_at_creation: false,
            })
        };
        Self {
            particles: buffer(count * size_of::<Particle>(), Usage::empty()),
            sprites: buffer(count * size_of::<Sprite>(), Usage::VERTEX),
            draw_args: buffer(size_of::<wgpu::util::DrawIndirectArgs>(), Usage::INDIRECT),
        }
    }
}

type Point = HostVector<f32, 2>;

pub struct Simulation {
    pub step: Plan,
    pub seconds: Param<f32>,
    pub zoom: Param<f32>,
    pub position: Slot<Point>,
    pub neighbours: Slot<u32>,
    pub draw_args: Slot<u32>,
}

impl Simulation {
    pub fn new(device: &Device, buffers: &Buffers, count: usize) -> Result<Self> {
        let field = |offset| Placement::items(count).field::<Particle>(offset);
        let position =
            Slot::<Point>::wrap(device, &buffers.particles, field(offset_of!(Particle, position)))?;
        let velocity =
            Slot::<Point>::wrap(device, &buffers.particles, field(offset_of!(Particle, velocity)))?;
        let neighbours =
            Slot::wrap(device, &buffers.particles, field(offset_of!(Particle, neighbours)))?;
        let sprites = Slot::<Sprite>::wrap(device, &buffers.sprites, Placement::items(count))?;
        let draw_args = Slot::wrap(device, &buffers.draw_args, Placement::items(4))?;
        position.write(&device.tabulate(count, galaxy))?;
        velocity.write(&position.array().map(|p| Vector::from([-p.y(), p.x()]) * turn_rate(p)))?;

        let (seconds, zoom) = (Param::new(0.0), Param::new(1.0));
        let step = device.record(|| {
            let (counts, pushes) = crowding(&position.array())?.unzip();
            neighbours.write(&counts)?;
            let forces = position
                .array()
                .zip(&pushes)
                .map(|(p, push)| push * 0.02 - p * turn_rate(p).powi(2));
            velocity.write(
                &velocity.array().zip(&forces).map(|(v, force)| v + force * seconds.get()),
            )?;
            position.write(
                &position.array().zip(&velocity.array()).map(|(p, v)| p + v * seconds.get()),
            )?;

            let on_screen = position.array().zip(&counts).filter_map(|(p, count)| {
                let p = p * zoom.get();
                p.abs().max_element().lt(1.0).then_some([p.x(), p.y(), count.cast::<f32>()])
            })?;
            sprites.write_start(&on_screen)?;
            draw_args.write(&on_screen.draw_args(4))
        })?;
        Ok(Self { step, seconds, zoom, position, neighbours, draw_args })
    }
}

/// For each point, how many neighbours it has, and how they push it.
fn crowding(points: &Array<Point>) -> Result<Array<(u32, Point)>> {
    let cell =
        |p: Vector<f32, 2>| p.to_array().map(|v| ((v + 1.0) / RADIUS).cast::<u32>().min(SIDE - 1));
    let number = |p| cell(p)[1] * SIDE + cell(p)[0];
    let sorted = points.sort_by_key(|p| number(p).cast::<u16>())?;
    let starts = points.map(number).bincount((SIDE * SIDE + 1) as usize)?.exclusive_scan(Sum)?;

    let crowding = points.map(|p| {
        let (count, push) = (Var::new(0u32), Var::new(HostVector([0.0f32; 2])));
        let [(left, right), (bottom, top)] = cell(p).map(|c| (c.max(1) - 1, (c + 2).min(SIDE)));
        // The three cells of a row are adjacent in the sorted points.
        for_range(bottom, top, |row| {
            sorted.window(starts.at(row * SIDE + left), starts.at(row * SIDE + right)).for_each(
                |other| {
                    let away = (p - other) / RADIUS;
                    let closeness = (1.0 - away.length_squared()).max(0.0);
                    count.update(|count| count + closeness.gt(0.0).cast::<u32>());
                    push.update(|push| push + away * closeness);
                },
            );
        });
        // A point is not its own neighbour.
        (count.get() - 1, push.get())
    });
    crowding.collect()
}

/// A random place in a disc with three spiral arms.
fn galaxy(particle: Expr<u32>) -> Vector<f32, 2> {
    let mut random = Random::new(1, particle);
    let radius = random.uniform::<f32>().powf(0.7) * 0.95;
    let arm = (particle % 3).cast::<f32>() * (std::f32::consts::TAU / 3.0);
    let (sin, cos) = (arm - 3.0 * radius + 0.3 * random.normal::<f32>()).sin_cos();
    Vector::from([cos, sin]) * radius
}

/// The radians in a second of a circular orbit through `p`.
fn turn_rate(p: Vector<f32, 2>) -> Expr<f32> {
    0.6 / (p.length() + 0.2)
}
