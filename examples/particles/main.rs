//! An application that owns its wgpu device, its buffers and its frame. In each frame, a plan bins
//! the particles into a grid, finds their neighbours, moves them and culls them, and the
//! application's own render pass draws those that are left. The host never learns how many.

#[path = "../common/mod.rs"]
mod common;
mod renderer;
mod simulation;

use std::io::IsTerminal;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use sprag::{Device, Tolerance, wgpu};

use self::common::Outcome;
use self::renderer::Renderer;
use self::simulation::{Buffers, Simulation};

const PARTICLES: usize = 100_000;
/// The frames that it takes for everything that they need to exist.
const FIRST_FRAMES: u32 = 3;

fn main() -> ExitCode {
    common::start("particles [--frames N] [--png FILE] [--json]", |mut arguments| {
        let frames: u32 = arguments.opt_value_from_str("--frames")?.unwrap_or(40);
        let png: Option<PathBuf> = arguments.opt_value_from_str("--png")?;
        let is_json = arguments.contains("--json");
        common::files(arguments, 0)?;
        if frames <= FIRST_FRAMES {
            return Err(format!("found {frames} frames, expected more than {FIRST_FRAMES}").into());
        }
        run(frames, png, is_json)
    })
}

fn run(frames: u32, png: Option<PathBuf>, is_json: bool) -> Outcome {
    let (gpu, queue) = pollster::block_on(open())?;
    let mut device = Device::from_wgpu(gpu.clone(), queue.clone())?;
    if std::env::var("SPRAG_BACKEND").is_ok_and(|name| name == "checked") {
        device = device.to_checked(Tolerance::default())?;
    }
    eprintln!("device: {}", device.name());
    let (buffers, renderer) = (Buffers::new(&gpu, PARTICLES), Renderer::new(&gpu));
    let simulation = Simulation::new(&device, &buffers, PARTICLES)?;
    // Unlike one in an encoder, this replay is validated on a checked device.
    simulation.step.run()?;

    let (mut steady, mut previous) = ((Instant::now(), device.counters()), None);
    for frame in 0..frames {
        if frame == FIRST_FRAMES {
            steady = (Instant::now(), device.counters());
        }
        simulation.seconds.set(1.0 / 60.0);
        simulation.zoom.set(1.0 + 0.25 * frame as f32 / frames as f32);
        let mut encoder = gpu.create_command_encoder(&Default::default());
        simulation.step.encode(&mut encoder)?;
        renderer.draw(&mut encoder, &buffers);
        // As a window would, keep no more than two frames in flight.
        if let submission_index @ Some(_) = previous.replace(queue.submit([encoder.finish()])) {
            gpu.poll(wgpu::PollType::Wait { submission_index, timeout: None })?;
        }
        if std::io::stderr().is_terminal() {
            eprint!("frame {frame} of {frames}\r");
        }
    }
    let (ms, counters) = (
        1e3 * steady.0.elapsed().as_secs_f64() / f64::from(frames - FIRST_FRAMES),
        device.counters() - steady.1,
    );

    simulation.step.check().wait()?;
    let drawn = simulation.draw_args.read().wait()?[1];
    let neighbours = simulation.neighbours.array().sum()?.read().wait()?;
    let spread =
        simulation.position.array().map(|p| p.length()).mean()?.read().wait()?.unwrap_or(0.0);
    if let Some(path) = png {
        renderer.save(&gpu, &queue, &path)?;
    }
    let sprag::Counters { compiles, allocations, waits, .. } = counters;
    if is_json {
        let steady =
            serde_json::json!({ "compiles": compiles, "allocations": allocations, "waits": waits });
        let report = serde_json::json!({
            "particles": PARTICLES, "frames": frames, "drawn": drawn, "neighbours": neighbours,
            "mean_radius": spread, "ms_per_frame": ms, "steady": steady,
        });
        println!("{report}");
    } else {
        println!("{frames} frames of {PARTICLES} particles, at {ms:.1} ms each");
        println!(
            "the last drew {drawn}, and found {neighbours} neighbours, at a mean radius of {spread:.3}"
        );
        println!(
            "steady frames made {compiles} compiles, {allocations} allocations and {waits} waits"
        );
    }
    Ok(())
}

async fn open() -> Outcome<(wgpu::Device, wgpu::Queue)> {
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle().with_env());
    let options = wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::HighPerformance,
        ..Default::default()
    };
    let adapter = instance.request_adapter(&options).await?;
    let descriptor = wgpu::DeviceDescriptor {
        required_features: Device::useful_features(&adapter),
        required_limits: Device::useful_limits(&adapter, wgpu::Limits::default()),
        ..Default::default()
    };
    Ok(adapter.request_device(&descriptor).await?)
}
