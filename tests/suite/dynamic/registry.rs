//! A user's own operations, from outside the crate.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use sprag::dynamic::{Arguments, Call, Handler, Registry, Value};
use sprag::{Array, Device, Error, Pending, Ragged, Result};

use super::{flat, ragged, show};
use crate::support::{Outcome, assert_error_here};

tests!(
    a_user_adds_an_operation,
    a_user_overrides_a_built_in_one,
    a_handler_gets_each_kind_of_argument,
    a_failed_call_says_why,
);

fn clipped(rows: Ragged<f32>, most: usize, floor: Option<f32>) -> Result<Ragged<f32>> {
    Ok(rows.select_items(..most)?.map(|own| own.max(floor.unwrap_or(f32::MIN))))
}

fn total_len(arrays: Vec<Array<u8>>) -> Result<Pending<usize>> {
    Ok(Device::cpu().array(&vec![0u8; arrays.iter().map(Array::capacity).sum()])?.len())
}

fn a_user_adds_an_operation(device: &Device) -> Outcome {
    let mut registry = Registry::new();
    registry.register("clip", Handler::from_fn(["rows", "most", "floor"], clipped)?);
    registry.register("size", Handler::from_fn(["arrays"], total_len)?);
    registry.register("clip", Handler::from_fn([], || "nothing")?);
    assert_eq!(
        registry.to_string(),
        "clip(rows: ragged<f32>, most: number<u32>, floor?: number<f32>)\nclip()\nsize(*arrays: flat<u8>)\n"
    );
    assert!(
        registry.operations().map(|(name, own)| (name, own.len())).eq([("clip", 2), ("size", 1)])
    );

    let (rows, bytes) = (ragged(device, &[&[1f32, 2.0, 3.0], &[]]), flat(device, &[1u8, 2]));
    let call = |name, arguments: Arguments| show(&registry.call(name, arguments).wait()?);
    assert_eq!(call("clip", (&rows, 2).into())?, "ragged<f32> [[1.0, 2.0], []]");
    assert_eq!(
        call("clip", Arguments::from([&rows]).named("floor", 2).named("most", 1))?,
        "ragged<f32> [[2.0], []]"
    );
    assert_eq!(call("clip", Arguments::new())?, r#""nothing""#);
    assert_eq!(call("size", [&bytes; 3].into())?, "6");
    assert!(matches!(
        Handler::from_fn(["a", "a"], |a: u8, _: u8| a),
        Err(Error::InvalidPattern { .. })
    ));
    Ok(())
}

fn a_user_overrides_a_built_in_one(device: &Device) -> Outcome {
    let (builtin, runs) = (Registry::builtin(), Arc::new(AtomicU32::new(0)));
    let (mut own, counter) = (builtin.clone(), runs.clone());
    let saturating = move |a: Array<u8>, b: Array<u8>| {
        counter.fetch_add(1, Ordering::Relaxed);
        a.zip(&b).map(|(a, b)| a.saturating_add(b))
    };
    own.register_first("add", Handler::from_fn(["a", "b"], saturating)?);
    own.register("add", Handler::new("(a: any, b: any)".parse()?, |_| "the last resort"));

    let (bytes, words) = (flat(device, &[200u8]), flat(device, &[200u16]));
    let found = own.dispatch("add", &[&bytes, &bytes].into())?;
    assert_eq!(
        (&*found.pattern().to_string(), runs.load(Ordering::Relaxed)),
        ("(a: flat<u8>, b: flat<u8>)", 0)
    );
    assert_eq!(show(&own.call("add", [&bytes, &bytes]).wait()?)?, "flat<u8> [255]");
    assert_eq!(show(&own.call("add", [&bytes, &words]).wait()?)?, "flat<u16> [400]");
    assert_eq!(show(&own.call("add", (&bytes, "a")).wait()?)?, r#""the last resort""#);
    assert_eq!(show(&builtin.call("add", [&bytes, &bytes]).wait()?)?, "flat<u8> [144]");
    assert_eq!(runs.load(Ordering::Relaxed), 1);

    // One operation can be made of others, and threads can share a registry.
    let double = |call: &Call| Ok(call.registry().call("add", [&call.get::<Value>("a")?; 2]));
    own.register("double", Handler::new("(a: any)".parse()?, double));
    let doubled =
        std::thread::scope(|scope| scope.spawn(|| own.call("double", [&bytes]).wait()).join());
    assert_eq!(show(&doubled.unwrap()?)?, "flat<u8> [255]");
    Ok(())
}

fn a_handler_gets_each_kind_of_argument(_: &Device) -> Outcome {
    let describe = |call: &Call| {
        let singles =
            (call.get::<i8>("a")?, call.get::<f32>("b")?, call.get::<Option<String>>("c")?);
        let named = Vec::from_iter(call.named_rest());
        assert!(
            call.get::<i8>("z").is_err()
                && call.get::<i8>("d").is_err()
                && call.get::<Vec<i8>>("a").is_err()
        );
        Ok(format!("{singles:?} {:?} {named:?}", call.get::<Vec<u8>>("d")?))
    };
    let (mut registry, pattern) =
        (Registry::new(), "(a: number, b: number = 1.5, *d: number, c?: text, **e: any)");
    registry.register("f", Handler::new(pattern.parse()?, describe));
    let call = |arguments: Arguments| registry.call("f", arguments).wait()?.to::<String>();
    assert_eq!(call([1].into())?, "(1, 1.5, None) [] []");
    assert_eq!(call(Arguments::new().named("b", 3).named("a", 2))?, "(2, 3.0, None) [] []");
    let all = Arguments::from([1, 2, 3, 4]).named("y", 5).named("c", "x").named("d", true);
    assert_eq!(call(all)?, r#"(1, 2.0, Some("x")) [3, 4] [("y", Value(5)), ("d", Value(true))]"#);
    assert_error_here(registry.call("f", [200]).wait(), "200 does not fit in i8");
    Ok(())
}

fn a_failed_call_says_why(device: &Device) -> Outcome {
    let (registry, rows) = (Registry::builtin(), ragged(device, &[&[Some(1u8)]]));
    let error = registry.call("sort", Arguments::from([&rows]).named("by", "x")).wait();
    assert!(matches!(&error, Err(Error::NoMatch { tried, .. }) if tried.len() == 1));
    assert_error_here(
        error,
        r#"no pattern of "sort" matches (ragged<?u8>, by = "x"); tried (a: flat, descending: number<bool> = false)"#,
    );
    assert_error_here(registry.call("plus", [1, 2]).wait(), r#"there is no operation "plus""#);
    assert_error_here(
        registry.call("neg", Arguments::new().named("a", 1).named("a", 2)).wait(),
        "given twice",
    );
    assert_error_here(registry.call("neg", [device.array(&[1])?.slice(..2)]).wait(), "is past 1");
    assert_error_here(
        registry.call("neg", [&rows]).wait(),
        "expected a signed integer or a float, found u8",
    );
    assert_error_here(
        registry.call("cast", (&rows, "int")).wait(),
        r#"the name of a type, found "int""#,
    );
    let elsewhere = registry.call("add", [flat(device, &[1]), flat(&Device::cpu(), &[1])]).wait();
    assert!(matches!(elsewhere, Err(Error::WrongDevice { .. })));
    Ok(())
}
