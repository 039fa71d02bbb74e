//! Slots, parameters and plans, on every backend.

use sprag::{Array, Device, Error, Max, Param, Plan, Ragged, Slot, Sparse, Sum};

use crate::support::{Outcome, assert_array, assert_error_here, counted, out_of_range, random};

tests![
    aliasing,
    stale_arrays,
    slot_lengths,
    any_operations,
    replays_cost_nothing,
    temporaries_are_reused,
    loops,
    conjugate_gradients,
    faults,
    faults_pass_between_plans,
    misuse,
    several_threads,
    offsets_on_the_device,
    the_pool,
];

const _: () = {
    const fn is_shareable<T: Send + Sync>() {}
    is_shareable::<(
        Device,
        Plan,
        Slot<f32>,
        Param<f32>,
        Array<f32>,
        sprag::Lent,
        sprag::Pending<f32>,
    )>();
};

fn aliasing(device: &Device) -> Outcome {
    let mut plain = random(1, 70_001, |rng| (rng.u32(..99), rng.u32(..99)));
    let slot = Slot::new(&device.array(&plain)?)?;
    slot.write(&slot.array().reverse())?;
    let before = device.counters();
    slot.write(&slot.array().map(|(a, b)| (b + 1, a)))?;
    assert_eq!((device.counters() - before).dispatches, 1);
    plain = plain.iter().rev().map(|&(a, b)| (b + 1, a)).collect();
    assert_array(&slot.array(), &plain);

    // An array holds what the slot did before the kernel, wherever and whenever that reads it.
    let (old, out) = (slot.array(), slot.writer());
    device.for_each(0..70_000, |i| out.set(i + 1, old.at(i)))?;
    plain.copy_within(..70_000, 1);
    let old = slot.array();
    old.unzip()
        .0
        .scanner(Max)
        .for_each(|peaks| out.set(70_000 - peaks.index, (peaks.inclusive, peaks.item)))?;
    let peaks = plain.iter().scan(0, |peak, &(a, _)| (*peak = a.max(*peak), Some((*peak, a))).1);
    assert_array(&slot.array().reverse(), &peaks.collect::<Vec<_>>());
    Ok(())
}

fn stale_arrays(device: &Device) -> Outcome {
    let slot = Slot::new(&device.array(&[1u32, 2])?)?;
    let (view, lazy, kept, sum) =
        (slot.array(), slot.array() * 2, slot.array().collect()?, slot.array().sum()?);
    let mut changed = slot.array();
    changed.push(3)?;
    slot.write(&device.fill(2, 9))?;
    assert_error_here(view.read().wait(), "a slot that has been written since");
    assert_error_here(lazy.sum(), "a slot that has been written since");
    assert_error_here(slot.write(&lazy), "a slot that has been written since");
    assert_array(&kept, &[1, 2]);
    assert_array(&changed, &[1, 2, 3]);
    assert_eq!((sum.read().wait()?, slot.read().wait()?), (3, vec![9, 9]));
    Ok(())
}

fn slot_lengths(device: &Device) -> Outcome {
    let slot = Slot::new(&device.fill(4, 0u8))?;
    slot.write_start(&counted(device, &[1, 2, 3])?)?;
    assert_eq!((slot.len(), slot.read().wait()?), (4, vec![1, 2, 3, 0]));
    assert_error_here(slot.write(&device.fill(3, 1)), "expected a length of 4, found 3");
    assert_error_here(slot.write_start(&device.fill(5, 1)), "bound 5 is past 4");
    assert_error_here(Slot::new(&counted(device, &[1u8])?), "a length that the host knows");
    assert_eq!(slot.read().wait()?, [1, 2, 3, 0]);

    slot.write_start(&counted(device, &[7; 5])?)?;
    assert_error_here(slot.read().wait(), "bound 5 is past 4");
    slot.write(&counted(device, &[7; 3])?)?;
    assert_error_here(slot.read().wait(), "expected a length of 4, found 3");
    slot.write(&counted(device, &[7; 4])?)?;
    assert_eq!(slot.read().wait()?, [7; 4]);
    Ok(())
}

fn any_operations(device: &Device) -> Outcome {
    const LEN: usize = 20_001;
    let (input, output) =
        (Slot::new(&device.zeros::<u32>(LEN))?, Slot::new(&device.zeros::<u32>(6))?);
    let (limit, constant) = (Param::new((0u32, 1u8)), device.array(&[100u32, 200])?);
    let plan = device.record(|| {
        let kept = input.array().filter(|v| v.lt(limit.get().0))?;
        let mut tail = constant.clone();
        tail.extend(&kept.unique()?.top_k(1)?.0)?;
        let rows = Ragged::from_lengths(&input.array().cumsum()?, &[1, LEN as u32 - 1])?
            .reduce_rows(Max)?;
        let scaled =
            kept.count(|_| sprag::lit(true))?.to_array().map(|n| n * limit.get().1.cast::<u32>());
        output.write(&device.concat([&tail, &rows, &scaled])?)
    })?;
    for seed in 0..3 {
        let values = random(seed, LEN, |rng| rng.u32(..1000));
        input.write(&device.array(&values)?)?;
        limit.set((300 * seed as u32 + 5, seed as u8));
        plan.run()?;
        let kept = || values.iter().copied().filter(|&v| v < limit.value().0);
        let expected = [
            100,
            200,
            kept().max().unwrap(),
            values[0],
            values.iter().sum(),
            kept().count() as u32 * seed as u32,
        ];
        assert_eq!(output.read().wait()?, expected);
    }
    assert_array(&constant, &[100, 200]);
    Ok(plan.check().wait()?)
}

fn replays_cost_nothing(device: &Device) -> Outcome {
    let (slot, factor) = (Slot::new(&device.arange(0u32, 50_000, 1))?, Param::new(1u32));
    let plan = device.record(|| {
        slot.write(
            &(slot.array().sort_descending()? * &factor).gather(&device.arange(0, 50_000, 1)),
        )
    })?;
    let before = device.counters();
    for scale in [2, 3, 1] {
        factor.set(scale);
        plan.run()?;
    }
    let spent = device.counters() - before;
    assert!(spent.compiles == 0 && spent.dispatches >= 6, "{spent:?}");
    assert!(device.validation().is_some() || spent.waits == 0, "{spent:?}");
    assert!(
        device.validation().is_some() || device.wgpu().is_none() || spent.allocations == 0,
        "{spent:?}"
    );
    assert_array(&slot.array().take(2), &[6 * 49_999, 6 * 49_998]);

    let profiler = device.profiler()?;
    plan.run()?;
    let profile = profiler.finish().wait()?;
    assert!(profile.kernels.iter().any(|kernel| kernel.name.starts_with("sort")), "{profile}");
    Ok(())
}

fn temporaries_are_reused(device: &Device) -> Outcome {
    let slot = Slot::new(&device.zeros::<u32>(1 << 16))?;
    let plan = device.record(|| {
        slot.write(&(0..50).try_fold(slot.array(), |x, _| (x.reverse() + 1).collect())?)
    })?;
    assert!(device.memory().in_use < 4 << 18, "{:?}", device.memory());
    plan.run()?;
    plan.run()?;
    assert_array(&slot.array(), &[100; 1 << 16]);
    Ok(())
}

fn loops(device: &Device) -> Outcome {
    let (state, report) =
        (Slot::new(&device.zeros::<u32>(2))?, Slot::new(&device.zeros::<u32>(1))?);
    let goal = Param::new(0u32);
    let plan = device.record(|| {
        let steps = device.array(&[1u32, 0])?.map(|v| v).collect()?;
        let turns = device.repeat_until(9, || {
            device.repeat_until(5, || {
                state.write(&(state.array() + steps.reverse().collect()?))?;
                state.array().skip(1).all(|inner| (inner % 3).eq(0))
            })?;
            state.write(&(state.array() + &steps))?;
            state.array().take(1).any(|outer| outer.ge(goal.get()))
        })?;
        device.repeat_until(0, || {
            state.write(&device.zeros(2)).and_then(|()| steps.any(|v| v.eq(0)))
        })?;
        report.write(&turns.to_array())
    })?;
    for (target, turns, outer) in [(4, 4, 4), (0, 1, 5), (99, 9, 14)] {
        goal.set(target);
        plan.run()?;
        assert_eq!(
            (report.read().wait()?, state.read().wait()?),
            (vec![turns], vec![outer, 3 * outer])
        );
    }
    Ok(())
}

/// A solver that never reads back, on the matrix of 4 on the diagonal and -1 beside it.
fn conjugate_gradients(device: &Device) -> Outcome {
    const LEN: u32 = 3000;
    let entries = device.tabulate(3 * LEN as usize, |k| {
        ((k / 3, (k / 3 + k % 3 + LEN - 1) % LEN), (k % 3).eq(1).select::<f32>(4.0, -1.0))
    });
    let ((rows, columns), values) = (entries.unzip().0.unzip(), entries.unzip().1);
    let a = Sparse::from_triplets([LEN as usize; 2], &rows, &columns, &values)?;
    let expected = random(2, LEN as usize, |rng| rng.f32());
    let b = a.matvec(&device.array(&expected)?)?;

    let [x, r, p] = [(); 3].map(|()| Slot::new(&b).unwrap());
    let turns = Slot::new(&device.zeros(1))?;
    let solve = device.record(|| {
        x.write(&device.zeros(LEN as usize))?;
        let taken = device.repeat_until(40, || {
            let (ap, old) = (a.matvec(&p.array())?, r.array().dot(&r.array())?);
            let curvature = p.array().dot(&ap)?;
            x.write(&(x.array() + p.array() * &old / &curvature))?;
            r.write(&(r.array() - ap * &old / &curvature))?;
            let new = r.array().dot(&r.array())?;
            p.write(&(r.array() + p.array() * &new / &old))?;
            new.map(|squares| squares.lt(1e-8))
        })?;
        turns.write(&taken.to_array())
    })?;
    solve.run()?;
    assert!((5..20).contains(&turns.read().wait()?[0]));
    assert!(
        x.read()
            .wait()?
            .iter()
            .zip(&expected)
            .all(|(found, expected)| (found - expected).abs() < 1e-4)
    );
    assert!((a.matvec(&x.array())? - &b).norm()?.read().wait()? < 1e-3);
    Ok(())
}

fn faults(device: &Device) -> Outcome {
    let (table, index) = (device.array(&[10u32, 20])?, Param::new(0u32));
    let total = Slot::new(&device.zeros::<u32>(1))?;
    let plan = device.record(|| {
        let found = device.tabulate(3, |i| table.at(i / 2 * index.get())).sum()?;
        total.write(&(total.array() + &found))
    })?;
    plan.run()?;
    let saved = total.array().collect()?;
    for value in [1, 7, 9, 0] {
        index.set(value);
        plan.run()?;
    }
    let spoilt = total.array().sum()?;
    assert_array(&saved, &[30]);
    assert_eq!(out_of_range(plan.check().wait()), (7, 2, Some(2)));

    plan.clear_faults()?;
    assert_eq!(out_of_range(spoilt.read().wait()), (7, 2, Some(2)));
    total.write(&device.fill(1, 5))?;
    plan.run()?;
    assert_eq!((plan.check().wait(), total.read().wait()), (Ok(()), Ok(vec![35])));
    Ok(())
}

fn faults_pass_between_plans(device: &Device) -> Outcome {
    let [a, b, c] = [(); 3].map(|()| Slot::new(&device.zeros::<u32>(1)).unwrap());
    let table = device.array(&[1u32, 0])?;
    let (first, second) =
        (device.record(|| b.write(&a.array()))?, device.record(|| c.write(&b.array()))?);
    let frame = |index: u32| {
        a.write(&table.gather(&device.fill(1, index)))?;
        first.run()?;
        second.run()?;
        c.read().wait()
    };
    assert_eq!(frame(0)?, [1]);
    let before = device.counters();
    (0..30).try_for_each(|k| frame(k % 2).map(|found| assert_eq!(found, [1 - k % 2])))?;
    assert_eq!((device.counters() - before).compiles, 0);
    assert_eq!(out_of_range(frame(5)), (5, 2, Some(0)));
    first.clear_faults()?;
    assert_eq!(out_of_range(second.check().wait()), (5, 2, Some(0)));
    Ok(())
}

fn misuse(device: &Device) -> Outcome {
    let (x, mut escaped) = (device.array(&[1u32, 2])?, None);
    let slot = Slot::new(&x)?;
    let plan = device.record(|| x.cumsum().map(|sums| escaped = Some(sums)))?;
    plan.run()?;
    assert_error_here(escaped.unwrap().read().wait(), "the other side of a plan");
    assert_eq!(device.record(|| x.sum()?.read().wait().map(drop)).unwrap_err(), Error::NotRun);
    assert_error_here(device.record(|| device.record(|| Ok(())).map(drop)), "inside another");
    assert_error_here(device.record(|| plan.run()), "while another is recorded");
    assert_error_here(device.record(|| Slot::new(&x).map(drop)), "outside a plan");
    assert_error_here(device.repeat_until(3, || x.any(|v| v.eq(0))), "must be inside `record`");
    let earlier = slot.array();
    assert_error_here(device.record(|| earlier.sum().map(drop)), "the other side of a plan");
    let carried = device.record(|| {
        let first = slot.array();
        device
            .repeat_until(5, || slot.write(&(&first + 1)).and_then(|()| x.any(|v| v.eq(0))))
            .map(drop)
    });
    assert!(matches!(carried, Err(Error::StaleArray { .. })));
    let read_elsewhere = device.record(|| {
        let sums = x.cumsum()?;
        std::thread::scope(|threads| threads.spawn(|| sums.read().wait()).join()).unwrap().map(drop)
    });
    assert!(matches!(read_elsewhere, Err(Error::StaleArray { .. })));
    let endless = device.record(|| device.repeat_until(u32::MAX, || x.any(|v| v.eq(0))).map(drop));
    assert!(matches!(endless, Err(Error::Limit { .. })));

    let panics = || {
        device.record(|| slot.write(&(&x + 1)).map(|()| std::panic::resume_unwind(Box::new(()))))
    };
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(panics)).is_err());
    assert_eq!((slot.read().wait()?, x.sum()?.read().wait()?), (vec![1, 2], 3));
    Ok(())
}

/// One thread records while the others work, and then all of them replay the plan.
fn several_threads(device: &Device) -> Outcome {
    let slot = Slot::new(&device.zeros::<u32>(40_000))?;
    let plan = device.record(|| {
        let other = std::thread::scope(|threads| {
            threads.spawn(|| device.fill(5, 2u32).sum()?.read().wait()).join()
        });
        assert_eq!(other.unwrap(), Ok(10));
        slot.write(&(slot.array().reverse().collect()? + 1))
    })?;
    std::thread::scope(|threads| {
        for _ in 0..4 {
            threads.spawn(|| {
                for _ in 0..5 {
                    plan.run().unwrap();
                    let seen = slot.read().wait().unwrap();
                    assert!(seen.iter().all(|&v| v == seen[0]));
                }
            });
        }
    });
    assert_array(&slot.array(), &[20; 40_000]);
    Ok(())
}

fn offsets_on_the_device(device: &Device) -> Outcome {
    let items = device.array(&[90u32, 80, 6, 1, 4, 9, 3, 70])?;
    let divide = |offsets: &[u32]| Ragged::from_offset_array(&items, &device.array(offsets)?);
    let rows = divide(&[2, 5, 5, 7])?;
    assert_eq!(
        (rows.row_count().wait()?, rows.read().wait()?),
        (3, vec![vec![6, 1, 4], vec![], vec![9, 3]])
    );
    let same = Ragged::from_rows(device, &[vec![10, 20, 30], vec![], vec![40, 50]])?;
    assert_array(&(&rows + &same + &rows).reduce_rows(Sum)?, &[82, 0, 114]);
    assert_eq!(divide(&[8])?.read().wait()?, Vec::<Vec<u32>>::new());

    assert_error_here(
        (&rows + &divide(&[0, 2, 3, 5])?).read().wait(),
        "expected 3 items in row 0, found 2",
    );
    assert!(matches!(
        divide(&[0, 3, 2])?.reduce_rows(Sum)?.read().wait(),
        Err(Error::RangeOutOfBounds { bound: 3, limit: 2, .. })
    ));
    assert!(matches!(
        divide(&[0, 9])?.read().wait(),
        Err(Error::RangeOutOfBounds { bound: 9, limit: 8, .. })
    ));
    assert!(matches!(divide(&[]), Err(Error::InvalidArgument { .. })));

    let (offsets, sums) = (Slot::new(&device.zeros(3))?, Slot::new(&device.zeros(2))?);
    let plan = device.record(|| {
        sums.write(&Ragged::from_offset_array(&items, &offsets.array())?.reduce_rows(Sum)?)
    })?;
    for (ends, expected) in [([0, 1, 8], [90, 173]), ([3, 5, 5], [5, 0])] {
        offsets.write(&device.array(&ends)?)?;
        plan.run()?;
        assert_eq!(sums.read().wait()?, expected);
    }
    Ok(())
}

fn the_pool(device: &Device) -> Outcome {
    let allocate = || device.zeros::<u32>(1 << 18).collect();
    let (kept, dropped) = (allocate()?, [allocate()?, allocate()?, allocate()?]);
    drop(dropped);
    let memory = device.memory();
    assert!(memory.in_use == 1 << 20 && memory.idle >= 3 << 20, "{memory:?}");
    device.trim();
    assert_eq!(device.memory().total(), 1 << 20);

    device.set_pool_cap(2 << 20);
    drop([allocate()?, allocate()?, allocate()?]);
    assert!((1 << 20..=2 << 20).contains(&device.memory().idle), "{:?}", device.memory());
    let mut sum = kept.sum()?.read();
    while !sum.is_ready() {}
    assert!(sum.is_ready());
    assert_eq!(sum.wait()?, 0);
    Ok(())
}
