//! An application's buffers and encoders. wgpu's default error handler panics, so no test here
//! passes if an error reaches it.

#[path = "../../examples/particles/simulation.rs"]
mod simulation;

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};
use sprag::wgpu::util::DeviceExt;
use sprag::wgpu::{self, BufferUsages as Usage};
use sprag::{Device, Error, Param, Placement, Ragged, Slot, Sum};

use crate::support::{Outcome, assert_array, assert_error_here, counted, out_of_range, random};

tests![
    ranges,
    fields,
    rows,
    many_buffers,
    bad_buffers,
    lending,
    indirect_arguments,
    encoded_in_order,
    late_and_dropped_encoders,
    work_before_the_submit,
    callbacks,
    particles,
];

/// The application's side of a device.
struct App<'a>(&'a wgpu::Device, &'a wgpu::Queue);

impl<'a> App<'a> {
    fn of(device: &'a Device) -> Self {
        let (gpu, queue) = device.wgpu().expect("these tests run on a GPU");
        Self(gpu, queue)
    }

    fn buffer<T: Pod>(&self, values: &[T], usage: Usage) -> wgpu::Buffer {
        let contents = bytemuck::cast_slice(values);
        self.0.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents,
            usage,
        })
    }

    fn storage<T: Pod>(&self, values: &[T]) -> wgpu::Buffer {
        self.buffer(values, Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST)
    }

    fn encoder(&self) -> wgpu::CommandEncoder {
        self.0.create_command_encoder(&Default::default())
    }

    /// Reads a buffer with no help from sprag.
    fn read<T: Pod>(&self, slice: wgpu::BufferSlice<'_>) -> Vec<T> {
        let staging =
            self.buffer(&vec![0u8; slice.size() as usize], Usage::MAP_READ | Usage::COPY_DST);
        let (mut encoder, (sender, mapped)) = (self.encoder(), std::sync::mpsc::channel());
        encoder.copy_buffer_to_buffer(slice.buffer(), slice.offset(), &staging, 0, slice.size());
        encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Read, .., move |result| {
            _ = sender.send(result)
        });
        self.1.submit([encoder.finish()]);
        self.0.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        mapped.recv().unwrap().unwrap();
        bytemuck::cast_slice(&staging.get_mapped_range(..).unwrap()).to_vec()
    }
}

fn ranges(device: &Device) -> Outcome {
    let app = App::of(device);
    // Some end inside a quad of the buffer, and some in one that the buffer has only part of.
    for (size, start, len) in
        [(1, 0, 1), (1003, 0, 1003), (1004, 4, 998), (1004, 3, 1001), (8, 8, 0)]
    {
        let mut plain = random(1, size, |rng| rng.u32(..999));
        let buffer = app.storage(&plain);
        let slot =
            Slot::<u32>::wrap(device, &buffer, Placement::items(len).offset(4 * start as u64))?;
        let own = &mut plain[start..start + len];
        assert_eq!(slot.array().sum()?.read().wait()?, own.iter().sum::<u32>());
        slot.write(&(slot.array() * 2))?;
        slot.write(&slot.array().reverse())?;
        own.iter_mut().for_each(|v| *v *= 2);
        own.reverse();
        assert_eq!(app.read::<u32>(buffer.slice(..)), plain);
    }

    // The application's own writes keep their order with sprag's reads.
    let buffer = app.storage(&[1u32]);
    let slot = Slot::<u32>::wrap(device, &buffer, Placement::items(1))?;
    let first = slot.array().sum()?;
    app.1.write_buffer(&buffer, 0, &7u32.to_ne_bytes());
    assert_eq!((slot.read().wait()?, first.read().wait()?), (vec![7], 1));
    Ok(())
}

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
struct Body {
    position: [f32; 3],
    padding: u32,
    velocity: [f32; 3],
    kind: u8,
    spare: u8,
    age: i16,
}

fn fields(device: &Device) -> Outcome {
    let app = App::of(device);
    let mut plain = random(2, 3001, |rng| {
        let [position, velocity] = [(); 2].map(|()| [(); 3].map(|()| rng.u8(..).into()));
        Body {
            position,
            padding: rng.u32(..),
            velocity,
            kind: rng.u8(..),
            spare: rng.u8(..),
            age: rng.i16(..99),
        }
    });
    let buffer = app.storage(&plain);
    let field = |offset| Placement::items(3001).field::<Body>(offset);
    let position = Slot::<[f32; 3]>::wrap(device, &buffer, field(offset_of!(Body, position)))?;
    let velocity = Slot::<[f32; 3]>::wrap(device, &buffer, field(offset_of!(Body, velocity)))?;
    // The second scalar is aligned, and so skips the spare byte.
    let tags = Slot::<(u8, i16)>::wrap(device, &buffer, field(offset_of!(Body, kind)))?;

    let before = device.counters();
    position.write(
        &position.array().zip(&velocity.array()).map(|(p, v)| [0, 1, 2].map(|k| p[k] + v[k])),
    )?;
    tags.write(&tags.array().map(|(kind, age)| (!kind, age + 1)))?;
    assert!(device.validation().is_some() || (device.counters() - before).dispatches == 2);
    for body in &mut plain {
        body.position = [0, 1, 2].map(|k| body.position[k] + body.velocity[k]);
        (body.kind, body.age) = (!body.kind, body.age + 1);
    }
    assert_eq!(app.read::<Body>(buffer.slice(..)), plain);

    let padded = Slot::<[f32; 3]>::wrap(device, &buffer, Placement::items(6002).stride(16))?;
    assert_array(
        &padded.array().take(3),
        &[plain[0].position, plain[0].velocity, plain[1].position],
    );
    Ok(())
}

fn rows(device: &Device) -> Outcome {
    let buffer = App::of(device).buffer(&[1u32, 3, 3, 4, 90, 5, 6, 7], Usage::STORAGE);
    let [offsets, values] = [0, 16]
        .map(|at| Slot::<u32>::wrap(device, &buffer, Placement::items(4).offset(at)).unwrap());
    let rows = Ragged::from_offset_array(&values.array(), &offsets.array())?;
    assert_array(&rows.reduce_rows(Sum)?, &[11, 0, 7]);
    assert_eq!(values.read().wait()?, [90, 5, 6, 7]);
    Ok(())
}

/// Past the device's bindings buffers are copied together, which needs their consent.
fn many_buffers(device: &Device) -> Outcome {
    let app = App::of(device);
    let total = |usage| {
        let wrap =
            |k| Slot::<u32>::wrap(device, &app.buffer(&[k, 10 * k], usage), Placement::items(2));
        let slots = (1..=30u32).map(wrap).collect::<Result<Vec<_>, _>>()?;
        let arrays: Vec<_> = slots.iter().map(Slot::array).collect();
        slots[0].write(
            &device.tabulate(2, |i| arrays.iter().fold(sprag::lit(0), |sum, x| sum + x.at(i))),
        )?;
        slots[0].read().wait()
    };
    assert_eq!(total(Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST)?, [465, 4650]);
    assert!(total(Usage::STORAGE).unwrap_err().to_string().contains("COPY_SRC and COPY_DST"));
    Ok(())
}

fn bad_buffers(device: &Device) -> Outcome {
    let app = App::of(device);
    let (buffer, items) = (app.storage(&[0u32; 4]), Placement::items);
    let wrap = |placement| Slot::<u32>::wrap(device, &buffer, placement);
    assert!(matches!(
        wrap(items(4).offset(4)),
        Err(Error::BufferTooSmall { needed: 20, found: 16, .. })
    ));
    assert!(matches!(wrap(items(usize::MAX).stride(1 << 60)), Err(Error::BufferTooSmall { .. })));
    for misplaced in [items(1).offset(2), items(2).stride(6), items(2).stride(0)] {
        assert!(wrap(misplaced).unwrap_err().to_string().contains("expected multiples of 4"));
    }
    let vertices = app.buffer(&[0u32], Usage::VERTEX);
    assert_error_here(
        Slot::<u32>::wrap(device, &vertices, items(1)),
        "lacks the usage BufferUsages(STORAGE)",
    );
    assert_error_here(Slot::<u32>::wrap(&Device::cpu(), &buffer, items(1)), "CPU backend");
    assert_error_here(Device::cpu().fill(1, 0u32).lend(), "CPU backend");
    assert_error_here(Device::cpu().record(|| Ok(()))?.encode(&mut app.encoder()), "CPU backend");

    // Neither a destroyed buffer nor a plan that uses one harms anything else.
    let (slot, other) = (wrap(items(4))?, device.array(&[1u32, 2])?.cumsum()?);
    let descriptor = wgpu::BufferDescriptor {
        label: None,
        size: 4,
        usage: Usage::STORAGE,
        mapped_at_creation: true,
    };
    let still_mapped = Slot::<u32>::wrap(device, &app.0.create_buffer(&descriptor), items(1))?;
    assert!(matches!(still_mapped.write(&device.zeros(1)), Err(Error::Device { .. })));
    let plan = device.record(|| slot.write(&(slot.array() + 1)))?;
    buffer.destroy();
    assert!(matches!(slot.write(&device.zeros(4)), Err(Error::Device { .. })));
    assert!(matches!(slot.read().wait(), Err(Error::Device { .. })));
    assert!(matches!(plan.run(), Err(Error::Device { .. })));
    assert_array(&other, &[1, 3]);
    Ok(())
}

fn lending(device: &Device) -> Outcome {
    let app = App::of(device);
    let lent = device.tabulate(999, |i| (i, i.cast::<u16>() * 2)).collect()?.skip(1).lend()?;
    let direct = device.array(&[1.5f32; 998])?.lend()?;
    for _ in 0..4 {
        device.fill(998, (0u32, 0u16)).collect()?.check().wait()?;
    }
    let slices: Vec<_> = lent.slices().collect();
    assert!(app.read::<u32>(slices[0]).into_iter().eq(1..999));
    assert!(app.read::<u16>(slices[1]).into_iter().eq((1..999).map(|i| 2 * i)));
    assert_eq!(app.read::<f32>(direct.slice()), [1.5; 998]);
    assert!(
        direct.slice().buffer().usage().contains(Usage::VERTEX | Usage::INDEX | Usage::STORAGE)
    );

    let mut array = device.array(&[1u32, 2])?;
    let (before, slot) = (array.lend()?, Slot::new(&array)?);
    let live = slot.array().lend()?;
    array.scatter(&device.fill(1, 0), &device.fill(1, 9))?;
    slot.write(&array)?;
    assert_eq!(
        (app.read::<u32>(before.slice()), app.read::<u32>(live.slice())),
        (vec![1, 2], vec![9, 2])
    );
    assert_eq!(out_of_range(array.gather(&array).check().wait()), (9, 2, Some(0)));
    Ok(())
}

fn indirect_arguments(device: &Device) -> Outcome {
    let (app, kept) = (App::of(device), counted(device, &[0u32; 130])?);
    let buffer = app.buffer(&[9u32; 12], Usage::STORAGE | Usage::INDIRECT | Usage::COPY_SRC);
    let all = device.concat([
        &kept.draw_args(6),
        &kept.draw_indexed_args(36),
        &kept.dispatch_args(64),
    ])?;
    Slot::wrap(device, &buffer, Placement::items(12))?.write(&all)?;
    assert_eq!(app.read::<u32>(buffer.slice(..)), [6, 130, 0, 0, 36, 130, 0, 0, 0, 3, 1, 1]);

    let most = app.0.limits().max_compute_workgroups_per_dimension as usize;
    if most < 1 << 30 {
        assert_error_here(device.zeros::<u32>(most + 1).dispatch_args(1).read().wait(), "is past");
    }
    Ok(())
}

fn encoded_in_order(device: &Device) -> Outcome {
    let app = App::of(device);
    let (buffer, history) = (app.storage(&[1u32]), app.storage(&[0u32; 3]));
    let (slot, factor) =
        (Slot::<u32>::wrap(device, &buffer, Placement::items(1))?, Param::new(0u32));
    let offset = device.array(&[1u32, 0])?.sum()?;
    let plan = device.record(|| slot.write(&(slot.array() * &factor + &offset)))?;
    let frame = || {
        app.1.write_buffer(&buffer, 0, &1u32.to_ne_bytes());
        let mut encoder = app.encoder();
        for (k, value) in (0..).zip([2, 3, 10]) {
            factor.set(value);
            plan.encode(&mut encoder)?;
            encoder.copy_buffer_to_buffer(&buffer, 0, &history, 4 * k, 4);
        }
        factor.set(0);
        app.1.submit([encoder.finish()]);
        assert_eq!(app.read::<u32>(history.slice(..)), [3, 10, 101]);
        Ok::<_, Error>(device.counters())
    };
    let first = frame()?;
    let spent = (0..9).try_fold(first, |_, _| frame())? - first;
    // Another test's thread may be about to run the callback that frees a frame's three blocks.
    assert!(spent.allocations <= 3, "{spent:?}");
    assert_eq!((spent.compiles, spent.waits, spent.submits, spent.dispatches), (0, 0, 0, 27));
    Ok(())
}

fn late_and_dropped_encoders(device: &Device) -> Outcome {
    let app = App::of(device);
    let (slot, index) = (Slot::new(&device.fill(5000, 1u32))?, Param::new(0u32));
    let record = || {
        let table = device.array(&[10u32, 100])?;
        device.record(|| {
            slot.write(
                &slot
                    .array()
                    .cumsum()?
                    .filter(|v| v.gt(0))?
                    .map(|v| v.min(1) * table.at(index.get())),
            )
        })
    };
    let (plan, mut late, mut faulty) = (record()?, app.encoder(), app.encoder());
    plan.encode(&mut app.encoder())?;
    index.set(1);
    plan.encode(&mut late)?;
    index.set(2);
    plan.encode(&mut faulty)?;
    index.set(0);
    plan.run()?;
    drop(plan);

    // None of this may take what those encoders still need.
    let others = (0..400).map(|_| device.fill(5000, 7u32).take(2).filter(|v| v.gt(0)));
    let (others, large) =
        (others.collect::<Result<Vec<_>, _>>()?, device.fill(5000, 7u32).collect()?);
    assert_array(&slot.array(), &[10; 5000]);
    app.1.submit([late.finish()]);
    assert_array(&slot.array(), &[100; 5000]);
    app.1.submit([faulty.finish()]);
    assert_eq!(out_of_range(slot.read().wait()), (2, 2, Some(0)));
    assert_array(&large, &[7; 5000]);
    assert_array(&others[0], &[7, 7]);
    Ok(())
}

fn work_before_the_submit(device: &Device) -> Outcome {
    let (app, table) = (App::of(device), device.array(&[2u32])?);
    let (slot, index) = (Slot::new(&device.fill(1, 1u32))?, Param::new(0u32));
    let plan = device.record(|| slot.write(&slot.array().map(|v| v * table.at(index.get()))))?;
    let frame = || {
        let mut encoder = app.encoder();
        plan.encode(&mut encoder)?;
        slot.write(&device.fill(1, 5))?;
        plan.clear_faults()?;
        app.1.submit([encoder.finish()]);
        slot.read().wait()
    };
    assert_eq!(frame()?, [10]);
    index.set(3);
    assert_eq!(out_of_range(frame()), (3, 1, Some(0)));
    assert_eq!(out_of_range(plan.check().wait()), (3, 1, Some(0)));
    Ok(())
}

/// Whichever thread and call runs the callback, it must not hang.
fn callbacks(device: &Device) -> Outcome {
    let (slot, (sender, results)) =
        (Slot::new(&device.zeros::<u32>(1))?, std::sync::mpsc::channel());
    let (own, target) = (device.clone(), Slot::new(&device.zeros::<u32>(1))?);
    _ = slot.array().lend()?;
    App::of(device).1.on_submitted_work_done(move || {
        _ = sender.send((own.counters(), target.write(&own.zeros(1))))
    });
    let (_, result) = loop {
        slot.write(&device.zeros(1))?;
        if let Ok(result) = results.try_recv() {
            break result;
        }
    };
    assert!(matches!(result, Ok(()) | Err(Error::InCallback)), "{result:?}");
    Ok(())
}

fn particles(device: &Device) -> Outcome {
    const COUNT: usize = 100_000;
    let buffers = simulation::Buffers::new(App::of(device).0, COUNT);
    let simulation = simulation::Simulation::new(device, &buffers, COUNT)?;
    simulation.seconds.set(0.05);
    simulation.zoom.set(2.0);
    simulation.step.run()?;
    let before = simulation.position.read().wait()?;
    simulation.step.run()?;

    let counts = simulation.neighbours.read().wait()?;
    for (p, &count) in before.iter().zip(&counts).step_by(331) {
        let within = |radius: f32| {
            before.iter().filter(|q| (p.0[0] - q.0[0]).hypot(p.0[1] - q.0[1]) < radius).count()
        };
        let (least, most) =
            (within(0.9999 * simulation::RADIUS), within(1.0001 * simulation::RADIUS));
        assert!(
            (least..=most).contains(&(count as usize + 1)),
            "{p:?} has {count} neighbours, not {}",
            least - 1
        );
    }
    let after = simulation.position.read().wait()?;
    let on_screen = after.iter().filter(|p| p.0.iter().all(|v| v.abs() < 0.5)).count();
    assert!(after != before && (1000..COUNT).contains(&on_screen));
    assert_eq!(simulation.draw_args.read().wait()?, [4, on_screen as u32, 0, 0]);
    Ok(())
}
