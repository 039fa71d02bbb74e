//! Functions that kernels call: plain ones, subroutines and hand-written WGSL, and windows.

use sprag::{Array, Device, Error, Expr, Number, Sum, WgslFunction, Window, subroutine};

use crate::support::{Outcome, assert_array, assert_error_here, out_of_range, random};

tests![
    windows,
    subroutines_stay_one_function,
    subroutines_take_arrays,
    subroutines_report_faults,
    equal_calls_merge,
    wgsl_functions,
    wgsl_names_cannot_clash,
    wgsl_mistakes,
    a_wrong_twin_is_caught,
];

fn dot<T: Number>((a, b): (Window<T>, Window<T>)) -> Expr<T> {
    let total = sprag::Var::new(T::ZERO);
    sprag::for_range(0, a.len(), |k| total.update(|total| total + a.at(k) * b.at(k)));
    total.get()
}

fn windows(device: &Device) -> Outcome {
    let values = random(1, 3000, |rng| rng.i32(-99..99));
    let (x, taps) = (device.array(&values)?, device.array(&[1, -2, 3])?);
    let filtered = device.tabulate(2998, |i| dot((x.window(i, i + 3), taps.as_window())));
    assert_array(
        &filtered,
        &values.windows(3).map(|w| w[0] - 2 * w[1] + 3 * w[2]).collect::<Vec<_>>(),
    );
    let inner = device.tabulate(3, |i| x.window(10, 20).window(i, 2).reduce(Sum));
    assert_array(&inner, &[values[10] + values[11], values[11], 0]);

    let past_window = device.tabulate(5, |i| x.window(1, 4).at(i));
    assert_eq!(out_of_range(past_window.read().wait()), (3, 3, Some(3)));
    let past_array = device.tabulate(5, |i| taps.window(0, i).len());
    assert_error_here(past_array.read().wait(), "bound 4 is past 3, at item 4");
    let backwards = device.tabulate(5, |i| taps.window(i, 1).len());
    assert_error_here(backwards.read().wait(), "bound 2 is past 1, at item 2");
    Ok(())
}

fn subroutines_stay_one_function(device: &Device) -> Outcome {
    let traces = std::cell::Cell::new(0);
    let round = subroutine(|(a, b): (Expr<u32>, Expr<u32>)| {
        traces.set(traces.get() + 1);
        (0..100u32).fold((a, b), |(a, b), k| (b, (a ^ (b >> 3)) * 2_654_435_761 + k))
    });
    let twice = subroutine(|pair| round(round(pair)));
    let hashes = device.tabulate(1001, |i| (0..4).fold((i, i), |pair, _| twice(pair)).0);
    let step = |(a, b): (u32, u32), k: u32| {
        (b, (a ^ (b >> 3)).wrapping_mul(2_654_435_761).wrapping_add(k % 100))
    };
    let expected: Vec<u32> = (0..1001).map(|i| (0..800).fold((i, i), step).0).collect();
    assert_array(&hashes, &expected);
    assert_eq!(
        hashes.reverse().sum()?.read().wait()?,
        expected.into_iter().fold(0, u32::wrapping_add)
    );

    assert_eq!(traces.get(), 1);
    assert_eq!(hashes.ir()?.matches("xor").count(), 100);
    let mut shaders = device.kernels().into_iter().filter_map(|kernel| kernel.wgsl);
    assert!(shaders.all(|wgsl| wgsl.matches(" ^ v").count() <= 100));
    Ok(())
}

fn subroutines_take_arrays(device: &Device) -> Outcome {
    let (x, y) = (device.array(&[1.0f32, 2.0, 3.0])?, device.array(&[10.0f32, 20.0])?);
    let dot = subroutine(dot::<f32>);
    let last = subroutine(|array: &Array<f32>| array.at(array.len_expr() - 1));
    let found = device.tabulate(2, |i| {
        let (own, other) = (x.window(i, i + 2), y.as_window());
        (dot((own, own)), dot((own, other)), dot((other, other)), last(&x) + last(&y))
    });
    assert_array(&found, &[(5.0, 50.0, 500.0, 23.0), (13.0, 80.0, 500.0, 23.0)]);
    Ok(())
}

fn subroutines_report_faults(device: &Device) -> Outcome {
    let table = device.array(&[5u32, 6])?;
    let look_up = subroutine(|i: Expr<u32>| table.at(i));
    assert_array(&device.tabulate(3, |i| i.lt(2).if_else(|| look_up(i), || 0)), &[5, 6, 0]);
    assert_eq!(out_of_range(device.tabulate(9, |i| look_up(i / 2)).read().wait()), (2, 2, Some(4)));

    let captures = device.tabulate(3, |i| subroutine(|j: Expr<u32>| i + j)(i));
    assert_error_here(captures.read().wait(), "outside the closure");
    Ok(())
}

fn equal_calls_merge(device: &Device) -> Outcome {
    let [f, g] = [1u32, 100].map(|k| subroutine(move |v: Expr<u32>| (v + k, v * 2 * k)));
    let (a, b) = device.array(&[5u32])?.map(&f).unzip();
    assert_array(&a.map(|v| g(v).0).zip(&b), &[(106, 10)]);
    Ok(())
}

fn wgsl_functions(device: &Device) -> Outcome {
    let source = "
        struct Found { digits: u32, turned: vec2<i32>, is_long: bool }
        fn examine(number: u32, by: array<vec2<i32>, 2>) -> Found {
            return Found(digits(number), by[0].yx - by[1], number >= BASE * BASE);
        }
        const BASE = 10u;
        fn digits(number: u32) -> u32 {
            var count = 1u;
            for (var rest = number; rest >= BASE; rest /= BASE) { count++; } // unrolled
            return count;
        }
        fn entry(number: u32, a: vec2<i32>, b: vec2<i32>) -> Found { return examine(number, array(a, b)); }";
    let plain = |(number, [a, b, c, d]): (u32, [i32; 4])| {
        (number.ilog10() + 1, [b - c, a - d], number >= 100)
    };
    let examine = WgslFunction::new(source, plain)?;
    let inputs = random(2, 3001, |rng| {
        (rng.u32(..5000) / 3 * rng.u32(..2), [(); 4].map(|()| rng.i32(-9..9)))
    });
    // The twin would panic on zero, so it must not run where the branch does not.
    let found = device.array(&inputs)?.map(|input| input.0.gt(0).then(|| examine.call(input)));
    assert_array(
        &found,
        &inputs.iter().map(|&input| (input.0 > 0).then(|| plain(input))).collect::<Vec<_>>(),
    );

    let source =
        "fn f(m: mat2x2<f32>, v: vec2<f32>) -> vec2<f32> { return m * v + modf(v).fract; }";
    let apply = WgslFunction::new(source, |([a, b, c, d], [x, y]): ([f32; 4], [f32; 2])| {
        [a * x + c * y + x.fract(), b * x + d * y + y.fract()]
    })?;
    assert_array(
        &device.tabulate(1, |_| apply.call(([1.0, 2.0, 3.0, 4.0], [10.0, 0.5]))),
        &[[11.5, 22.5]],
    );
    Ok(())
}

fn wgsl_names_cannot_clash(device: &Device) -> Outcome {
    let function = |k: u32| {
        let source = format!(
            "struct Element {{ c0: u32 }} const THREADS = {k}u; // */ \r\n
             fn main(params: Element) -> u32 {{ return params.c0 * THREADS; }}
             fn combine(a: u32, b: u32) -> u32 {{ return main(Element(a)) + b; }}"
        );
        WgslFunction::new(&source, move |(a, b): (u32, u32)| a * k + b)
    };
    let (twice, thrice) = (function(2)?, function(3)?);
    let x = device.tabulate(4, |i| twice.call((i, thrice.call((i, 1)))));
    let sums = x.scanner(Sum).map(|sums| twice.call((sums.inclusive, 0)))?;
    assert_array(&sums, &[2, 14, 36, 68]);
    Ok(())
}

fn wgsl_mistakes(_: &Device) -> Outcome {
    for (source, words) in [
        ("fn f(x: u32) -> u32 { return x +; }", "expected expression"),
        ("fn f(x: u32) -> u32 { return params.capacity; }", "params"),
        ("fn f(x: f32) -> u32 { return 1u; }", "`f` takes (f32), but its Rust twin takes (u32)"),
        ("fn f(x: u32) {}", "`f` returns (), but its Rust twin returns (u32)"),
        ("fn f(x: array<u32, 9999999>) -> u32 { return x[0]; }", "at most 255"),
        ("var<private> y: u32; fn f(x: u32) -> u32 { return y; }", "only functions"),
        ("fn f(x: u32) -> u32 { workgroupBarrier(); return x; }", "barrier"),
        ("", "no function"),
    ] {
        assert_error_here(WgslFunction::new(source, |x: u32| x), words);
    }
    Ok(())
}

fn a_wrong_twin_is_caught(device: &Device) -> Outcome {
    let source = "fn f(x: f32) -> vec2<f32> { return vec2(x, x * 0.5); }";
    let halve = WgslFunction::new(source, |x: f32| [x, x * 0.51])?;
    let result = device.array(&[0.0f32, 4.0])?.map(|x| halve.call(x)[1]).read().wait();
    match device.validation() {
        Some(_) => assert!(matches!(result, Err(Error::Mismatch { index: 1, .. })), "{result:?}"),
        None => {
            assert_eq!(result?, [0.0, if device.name().starts_with("CPU") { 2.04 } else { 2.0 }])
        }
    }
    Ok(())
}
