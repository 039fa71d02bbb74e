//! Branches, loops, variables and local arrays.

use std::cell::Cell;

use sprag::{Device, Error, Expr, LocalArray, Ragged, Sum, Var, break_if, for_range, while_loop};

use crate::support::{Outcome, assert_array, assert_error_here, out_of_range, random, scan_plain};

tests![
    loops_in_every_primitive,
    breaks_and_nesting,
    local_arrays,
    long_loop,
    endless_loop,
    a_fault_ends_a_loop,
    float_loops_are_checked,
    misuse,
];

fn collatz(start: Expr<u32>) -> Expr<u32> {
    let (value, steps) = (Var::new(start), Var::new(0u32));
    while_loop(
        || value.get().gt(1),
        || {
            let v = value.get();
            (v % 2).eq(0).when(|| value.set(v / 2)).otherwise(|| value.set(3 * v + 1));
            steps.update(|steps| steps + 1);
        },
    );
    steps.get()
}

fn collatz_plain(start: u32) -> u32 {
    let next = |&v: &u32| (v > 1).then(|| if v % 2 == 0 { v / 2 } else { 3 * v + 1 });
    std::iter::successors(Some(start), next).count() as u32 - 1
}

fn loops_in_every_primitive(device: &Device) -> Outcome {
    let mut expected: Vec<u32> = (0..4999).map(collatz_plain).collect();
    let steps = device.tabulate(expected.len(), collatz);
    assert_array(&steps, &expected);
    assert_eq!(steps.sum()?.read().wait()?, expected.iter().sum::<u32>());
    assert_array(&steps.cumsum()?, &scan_plain(&expected, 0, |a, b| a + b));
    let rows = Ragged::from_lengths(&device.arange(0u32, 4999, 1), &[7, 0, 4992])?.map(collatz);
    let (first, rest) = expected.split_at(7);
    assert_array(&rows.reduce_rows(Sum)?, &[first.iter().sum(), 0, rest.iter().sum()]);

    let gcd = sprag::operator(0u32, |a, b| {
        let pair = Var::<(u32, u32)>::new((a, b));
        while_loop(|| pair.get().1.ne(0), || pair.update(|(a, b)| (b, a % b)));
        pair.get().0
    });
    assert_eq!((&steps * 6).reduce(gcd)?.read().wait()?, 6);
    expected.sort_unstable();
    assert_array(&steps.sort()?, &expected);
    Ok(())
}

fn breaks_and_nesting(device: &Device) -> Outcome {
    let found = device.tabulate(300, |n| {
        let total = Var::new(0u32);
        for_range(n % 5, n, |i| {
            let row = Var::new(0u32);
            for_range(0, 99, |j| {
                (j % 2).eq(1).when(|| break_if((i * j).gt(n)));
                row.update(|row| row + j);
            });
            total.update(|total| total * 3 + row.get());
            break_if(i.gt(20));
        });
        total.get()
    });
    let plain = |n: u32| {
        let row = |i: u32| (0..99).take_while(|j| j % 2 == 0 || i * j <= n).sum::<u32>();
        (n % 5..n.min(22)).fold(0u32, |total, i| total.wrapping_mul(3).wrapping_add(row(i)))
    };
    assert_array(&found, &(0..300).map(plain).collect::<Vec<_>>());
    Ok(())
}

fn local_arrays(device: &Device) -> Outcome {
    let mut groups = random(1, 2500, |rng| [(); 5].map(|()| (rng.i8(..), rng.u32(..))));
    let sorted = device.array(&groups)?.map(|group| {
        let items = LocalArray::<(i8, u32)>::new(group);
        for_range(1, 5, |end| {
            for_range(0, end, |back| {
                let (left, right) = (items.at(end - back - 1), items.at(end - back));
                break_if(left.0.le(right.0));
                items.set(end - back - 1, right);
                items.set(end - back, left);
            });
        });
        [0, 1, 2, 3, 4].map(|k| items.at(k))
    });
    groups.iter_mut().for_each(|group| group.sort_by_key(|item| item.0));
    assert_array(&sorted, &groups);

    // One that is declared in a loop starts from zero in each turn.
    let fresh = device.tabulate(3, |i| {
        let total = Var::new(0u32);
        for_range(0, 4, |_| {
            let counts = LocalArray::<u32>::zeros(3);
            counts.set(i, counts.at(i) + 1);
            total.update(|total| total + counts.at(i));
        });
        total.get()
    });
    assert_array(&fresh, &[4; 3]);

    let past = device.tabulate(9, |i| LocalArray::<f32>::zeros(4).at(i));
    assert_eq!(out_of_range(past.read().wait()), (4, 4, Some(4)));
    let huge = device.tabulate(1, |i| LocalArray::<f32>::zeros(usize::MAX).at(i));
    assert!(matches!(huge.read().wait(), Err(Error::Limit { allowed: 1024, .. })));
    Ok(())
}

/// Requires the right answer, or from a driver that caps loops, an error that says so.
#[track_caller]
fn unless_capped<T: std::fmt::Debug>(
    device: &Device,
    result: sprag::Result<T>,
    check: impl FnOnce(sprag::Result<T>),
) {
    match result {
        Err(error @ Error::Limit { allowed: 65_535, .. }) if device.name().contains("llvmpipe") => {
            assert!(error.to_string().contains("Mesa driver caps"), "{error}");
        }
        other => check(other),
    }
}

fn long_loop(device: &Device) -> Outcome {
    let count_to = |limit: u32| {
        device.tabulate(1, move |_| {
            let state = Var::<(u32, u32)>::new((0, 1));
            for_range(0, limit, |_| state.update(|(count, hash)| (count + (hash & 1), hash * 3)));
            state.get().0
        })
    };
    for limit in [65_500, 65_530, 65_535, 65_536, 100_000] {
        unless_capped(device, count_to(limit).read().wait(), |count| {
            assert_eq!(count, Ok(vec![limit]))
        });
        unless_capped(device, count_to(limit).sum()?.read().wait(), |count| {
            assert_eq!(count, Ok(limit))
        });
    }
    assert_array(&count_to(60_000), &[60_000]);
    Ok(())
}

fn endless_loop(device: &Device) -> Outcome {
    let stuck = device.tabulate(3, |i| {
        while_loop(|| i.ge(1), || {});
        i
    });
    unless_capped(device, stuck.read().wait(), |result| {
        assert!(matches!(result, Err(Error::EndlessLoop { item: Some(1), .. })), "{result:?}");
    });
    Ok(())
}

/// The read that is at fault gives item zero, from which this list never ends.
fn a_fault_ends_a_loop(device: &Device) -> Outcome {
    let next = device.array(&[0u32, 2, 99, 77])?;
    let ends = device.array(&[1u32, 3, 3])?.map(|start| {
        let node = Var::new(start);
        for_range(0, u32::MAX, |_| {
            break_if(node.get().eq(99));
            node.set(next.at(node.get()));
        });
        node.get()
    });
    assert_eq!(out_of_range(ends.read().wait()), (77, 4, Some(1)));
    Ok(())
}

/// Rounding decides when some of these loops end, which the checked backend must not call wrong.
fn float_loops_are_checked(device: &Device) -> Outcome {
    let roots = device.linspace(1.0f32, 50.0, 3000).map(|x| {
        let (root, was_large) = (Var::new(x), Var::new(false));
        while_loop(
            || (root.get() * root.get() - x).abs().gt(x * 1e-6),
            || root.update(|root| 0.5 * (root + x / root)),
        );
        x.exp().ln().gt(x).when(|| was_large.set(true));
        (root.get() * root.get() / x, was_large.get())
    });
    assert!(roots.read().wait()?.iter().all(|(ratio, _)| (ratio - 1.0).abs() < 1e-5));
    Ok(())
}

fn misuse(device: &Device) -> Outcome {
    let x = device.array(&[1u32, 2])?;
    let stray = x.map(|v| (break_if(v.gt(1)), v).1);
    assert_error_here(stray.read().wait(), "`break_if` must be inside a loop");

    let (smuggled, var) = (Cell::new(None), Cell::new(None));
    let escaped =
        x.map(|v| (for_range(0, v, |k| smuggled.set(Some(k))), smuggled.get().unwrap()).1);
    assert_error_here(escaped.read().wait(), "outside the closure or branch");
    let escaped =
        x.map(|v| (v.gt(1).when(|| var.set(Some(Var::new(v)))), var.get().unwrap().get()).1);
    assert_error_here(escaped.read().wait(), "outside the closure or branch");
    Ok(())
}
