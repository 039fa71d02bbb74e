//! Between batches and typed arrays or leaves, and what is refused.

use fastrand::Rng;
use sprag::nested::{Batch, Datum, Leaves, Path};
use sprag::{Device, Error, HostVector, Ragged, Slot, Sum};

use super::model::{parse, read, upload};
use crate::support::{Outcome, assert_array, assert_error_here, counted, out_of_range};

tests!(
    typed_arrays_go_in_and_out,
    nulls_are_kept_skipped_or_refused,
    a_wide_record_fits_any_device,
    leaves_are_shared_and_checked,
    mistakes_name_their_field,
);

sprag::element! {
    #[derive(Clone, Copy, Debug, PartialEq)]
    struct Hit / HitExpr { at: HostVector<f32, 2>, r#type: Option<u8>, time: (i32, bool) }

    #[derive(Clone, Copy, Debug, PartialEq)]
    struct Kinded / KindedExpr { r#type: Option<u8> }
}

fn typed_arrays_go_in_and_out(device: &Device) -> Outcome {
    let hit = |k: u8| Hit {
        at: HostVector([k.into(), -1.0]),
        r#type: (k > 1).then_some(k),
        time: (k.into(), k == 2),
    };
    let rows = [vec![hit(1), hit(2)], vec![], vec![hit(3)]];
    let ids = [Some(u64::MAX), None, Some(1 << 40)];
    let batch = Batch::record([("hits", Ragged::from_rows(device, &rows)?)])?
        .with_field("id", device.array(&ids)?)?;
    assert_eq!(
        *batch.schema(),
        parse("{hits: [{at: [f32; 2], type: ?u8, time: {0: i32, 1: bool}}], id: ?u64}")
    );
    assert_eq!(batch.field("hits")?.ragged::<Hit>()?.read().wait()?, rows);
    assert_array(&batch.field("hits")?.lengths()?, &[2, 0, 1]);
    let kinds = [None, Some(2), Some(3)].map(|r#type| Kinded { r#type });
    assert_array(&batch.field("hits")?.items()?.array::<Kinded>()?, &kinds);

    // Even a device that cannot compute with 64 bits moves and reads them.
    let last = batch.slice(1..)?;
    assert_array(&last.field("id")?.array::<Option<u64>>()?, &ids[1..]);
    assert_array(
        &last.fill_nulls("id", 7)?.field("id")?.array::<Option<u64>>()?,
        &[Some(7), ids[2]],
    );

    let places = batch.field("hits/at")?.ragged::<f32>()?;
    assert_eq!(
        (places.feature_count()?, places.read().wait()?),
        (2, vec![vec![1.0, -1.0, 2.0, -1.0], vec![], vec![3.0, -1.0]])
    );
    assert_eq!(read(&Batch::new(&places)?)?, read(&batch.field("hits/at")?)?);

    let deep = Ragged::from_nested(device, &[vec![vec![1, 2], vec![]], vec![vec![3]]])?;
    let deep = Batch::new(deep.map_indexed(|value, at| value + at.row.cast::<i32>()))?;
    assert_eq!(read(&deep)?, [vec![vec![1, 2], vec![]], vec![vec![5]]].map(Datum::from));
    assert_eq!(deep.ragged::<i32>()?.merge_rows()?.read().wait()?, [vec![1, 2], vec![5]]);

    let shapes = [Datum::variant("r", 1.5), Datum::variant("name", "x"), Datum::variant("r", 2.5)];
    let shapes = upload(device, &parse("union{name: text, r: f32}"), &shapes)?;
    assert_array(&shapes.field("r")?.array::<Option<f32>>()?, &[Some(1.5), None, Some(2.5)]);
    assert_array(&shapes.tags()?.array::<u8>()?, &[1, 0, 1]);

    // What does not wait can be recorded.
    let (total, least) = (Slot::new(&device.array(&[0i32])?)?, sprag::Param::new(0));
    let plan = device.record(|| {
        let times = batch.field("hits/time/0")?.ragged::<i32>()?;
        let late = batch.filter_at("hits", times.map(|time| time.ge(least.get())))?;
        total.write(&late.field("hits/time/0")?.ragged::<i32>()?.flatten().sum()?.to_array())
    })?;
    for (bar, expected) in [(2, 5), (0, 6)] {
        least.set(bar);
        plan.run()?;
        assert_array(&total.array(), &[expected]);
    }
    Ok(())
}

fn nulls_are_kept_skipped_or_refused(device: &Device) -> Outcome {
    // A list that has values behind a null.
    let mut leaves = Leaves::new(device, 3)?;
    leaves.insert("#mask", &device.array(&[true, false, true])?)?;
    leaves.insert("#rows", &device.array(&[0u32, 2, 5, 6])?)?;
    leaves.insert("", &device.array(&[3, 4, 100, 200, 300, 8])?)?;
    let lists = Batch::nest(&parse("?[i32]"), &leaves).wait()?;
    assert_array(&lists.ragged::<i32>()?.flatten(), &[3, 4, 8]);
    assert_array(&lists.reduce_rows::<i32>(Sum)?.array()?, &[Some(7), None, Some(8)]);

    let lists = upload(device, &parse("?[?u32]"), &[Some(vec![Some(3), None, Some(2)]), None])?;
    let table = device.array(&[10u32, 20])?;
    let found = lists.map::<u32, u32, _>(|own| table.at(own - 2))?;
    assert_eq!(read(&found)?, [Some(vec![Some(20), None, Some(10)]), None].map(Datum::from));
    assert_array(&found.reduce_rows::<u32>(Sum)?.array()?, &[Some(30u32), None]);

    let strict = lists.ragged::<u32>()?.sum_rows()?.read().wait();
    assert!(matches!(strict, Err(Error::UnexpectedNull { item: 1, .. })), "{strict:?}");
    assert_eq!(
        lists.fill_nulls(Path::ROOT, 9)?.ragged::<u32>()?.read().wait()?,
        [vec![3, 9, 2], vec![]]
    );

    // Nothing behind a null array is looked at, and an array keeps its null items.
    let arrays = upload(device, &parse("?[u32; 2]"), &[Some(vec![2, 3]), None])?;
    assert_eq!(
        read(&arrays.map::<u32, u32, _>(|own| table.at(own - 2))?)?,
        [Some(vec![10, 20]), None].map(Datum::from)
    );
    let arrays = upload(device, &parse("?[?u32; 2]"), &[None, Some(vec![None, Some(3)])])?;
    assert_eq!(read(&arrays.drop_nulls(Path::ROOT)?)?, [vec![None, Some(3)].into()]);
    let words = upload(device, &parse("[?text]"), &[vec![Some("ab"), None, Some("c")]])?;
    assert_eq!(
        read(&words.reduce_rows::<u8>(sprag::Max)?)?,
        [vec![Some(b'b'), None, Some(b'c')].into()]
    );

    // A null is no fault where the struct around it is null too.
    let pair = |a: Option<i32>| Some(Datum::record([("a", a.into()), ("b", 1.into())]));
    let pairs = upload(device, &parse("?{a: ?i32, b: i32}"), &[pair(None), pair(Some(4)), None])?;
    assert_array(&pairs.slice(1..)?.array::<Option<(i32, i32)>>()?, &[Some((4, 1)), None]);
    assert!(matches!(
        pairs.array::<Option<(i32, i32)>>()?.read().wait(),
        Err(Error::UnexpectedNull { item: 0, .. })
    ));
    Ok(())
}

fn a_wide_record_fits_any_device(device: &Device) -> Outcome {
    let mut rng = Rng::with_seed(3);
    let rows: Vec<[Option<i32>; 12]> =
        (0..100).map(|_| [(); 12].map(|()| rng.bool().then(|| rng.i32(..) >> 20))).collect();
    let names = ('a'..='l').map(String::from);
    let schema =
        parse(&format!("{{{}}}", names.clone().map(|name| name + ": ?i32,").collect::<String>()));
    let records: Vec<_> =
        rows.iter().map(|row| Datum::record(names.clone().zip(row.map(Datum::from)))).collect();
    let batch = upload(device, &schema, &records)?;

    let first = batch.array::<[Option<i32>; 12]>()?.map(|row| row[0].unwrap_or(0));
    let ir = first.ir()?;
    assert_eq!(ir.matches("load").count(), 2, "a mask and its values:\n{ir}");

    let totals = |batch: &Batch| {
        let rows = batch.array::<[Option<i32>; 12]>();
        rows.map(|rows| {
            rows.map(|row| row.into_iter().fold(sprag::lit(0), |sum, own| sum + own.unwrap_or(0)))
        })
    };
    let kept = batch.filter_by(totals(&batch)?.map(|total| total.gt(0)))?;
    let expected = rows.iter().map(|row| row.iter().flatten().sum::<i32>().max(0)).sum::<i32>();
    assert_eq!(totals(&kept)?.sum()?.read().wait()?, expected);

    let mut sorted = rows.clone();
    sorted.sort();
    assert_array(
        &batch.sort_by(&batch)?.field("l")?.array()?,
        &Vec::from_iter(sorted.iter().map(|row| row[11])),
    );
    Ok(())
}

fn leaves_are_shared_and_checked(device: &Device) -> Outcome {
    let schema = parse(r#"{"a/b": ?[f32], a: {b: union{values: enum(x, y), _1: ?text}}}"#);
    let row = |b| Datum::record([("a/b", vec![1.5, 2.0].into()), ("a", Datum::record([("b", b)]))]);
    let rows = [row(Datum::variant("values", "y")), row(Datum::variant("_1", "é"))];
    let batch = upload(device, &schema, &rows)?;

    let (before, mut leaves) = (device.counters(), batch.flatten());
    let mask = leaves.get::<bool>(r"a\/b#mask")?;
    leaves.insert(r"a\/b", &leaves.get::<f32>(r"a\/b")?)?;
    let mut nested = Batch::nest(&schema, &leaves);
    assert!(nested.is_ready() && !mask.ir()?.contains("load"));
    assert_eq!(device.counters(), before, "nothing is allocated, run or waited for");
    assert_eq!(read(&nested.wait()?)?, rows);
    assert_array(&mask, &[true, true]);

    // The slices of a batch take no more room between them than it does.
    let slices = [batch.slice(..1)?, batch.slice(1..)?];
    let joined = Batch::concat(&slices)?;
    assert_eq!(format!("{:?}", joined.field(["a/b"])?.items()?), "Batch<f32>[4]");
    assert_eq!(read(&joined)?, rows);

    let with = |change: &dyn Fn(&mut Leaves) -> sprag::Result<()>| {
        let mut leaves = batch.flatten();
        let nested = change(&mut leaves).and_then(|()| Batch::nest(&schema, &leaves).wait());
        nested.and_then(|batch| read(&batch)).unwrap_err().to_string()
    };
    let words = |key: &'static str, own: &'static [u32]| {
        with(&|leaves| leaves.insert(key, &device.array(own)?))
    };
    let bytes = |key: &'static str, own: &'static [u8]| {
        with(&|leaves| leaves.insert(key, &device.array(own)?))
    };
    for (message, expected) in [
        (
            with(&|leaves| {
                assert!(leaves.remove("a/b/_1#mask"));
                Ok(())
            }),
            r#"no field or leaf "a/b/_1#mask""#,
        ),
        (words("a/b", &[0, 0]), r#"no place for "a/b""#),
        (words("a/b#tags", &[0, 0]), r#"expected u8 for "a/b#tags", found u32"#),
        (bytes("a/b#tags", &[0]), r#"expected 2 values for "a/b#tags", found 1"#),
        (bytes("a/b#tags", &[0, 2]), r#"expected values below 2 for "a/b#tags", found 2"#),
        (words("a/b/values", &[2, 9]), r#"expected values below 2 for "a/b/values", found 2"#),
        (words("a/b/_1#rows", &[0, 2]), r#"expected 3 offsets for "a/b/_1#rows", found 2"#),
        (words("a/b/_1#rows", &[0, 3, 2]), "offsets that never fall"),
        (words("a/b/_1#rows", &[1, 1, 2]), "offsets that start at 0"),
        (words("a/b/_1#rows", &[0, 0, 3]), r#"expected 3 values for "a/b/_1", found 2"#),
        (bytes("a/b/_1", &[0xff, 0]), r#"expected UTF-8 for "a/b/_1""#),
    ] {
        assert!(message.contains(expected), "{message}");
    }
    let narrower = parse(r#"{"a/b": ?[f32], a: {b: union{values: enum(x), _1: ?text}}}"#);
    assert_error_here(Batch::nest(&narrower, &batch.flatten()).wait(), "values below 1");
    Ok(())
}

fn mistakes_name_their_field(device: &Device) -> Outcome {
    let lists = Ragged::from_rows(device, &[vec![(1u32, 0.5f32), (2, 0.5)], vec![]])?;
    let batch = Batch::record([("l", &lists)])?;
    assert_error_here(batch.field("l/2"), r#"no field or leaf "l/2""#);
    assert_error_here(batch.field("l")?.field("0/x"), r#"no field or leaf "l/0/x""#);
    assert_error_here(batch.field("l/1")?.ragged::<f64>(), r#"expected f64 for "l/1", found f32"#);
    assert_error_here(batch.field("l")?.ragged::<Kinded>(), r#"no field or leaf "l/type""#);
    assert_error_here(batch.field("l/0")?.array::<u32>(), r#"expected u32 for "l/0", found [u32]"#);
    assert_error_here(batch.with_field("l/2", device.array(&[1, 2])?), "a value for each item");
    assert_error_here(
        batch.with_field("n", device.array(&[1])?),
        "expected a length of 2, found 1",
    );
    assert_error_here(batch.filter_at("l", &lists), "expected a mask of bool");
    assert_error_here(
        batch.filter_at("m", device.array(&[true, true])?),
        r#"no field or leaf "m""#,
    );
    assert_error_here(batch.fill_nulls("l/0", -1), r#"expected u32 for "l/0", found -1"#);
    assert_error_here(batch.sort_by(&batch), "a key with no list");
    assert_error_here(
        Batch::concat([&batch, &batch.with_field("l/1", lists.unzip().0)?]),
        r#"f32 for "l/1""#,
    );
    assert_error_here(
        Batch::concat([&batch, &batch.rename_field("l/0", "z")?]),
        r#"no field or leaf "l/0""#,
    );
    assert!(matches!(batch.rename_field("l/0", "1"), Err(Error::InvalidSchema { .. })));
    assert!(matches!(
        batch.take(Device::cpu().array(&[0u32])?).wait(),
        Err(Error::WrongDevice { .. })
    ));

    let [cents, mills] = [2, 3].map(|scale| {
        upload(
            device,
            &parse(&format!("opaque(\"Decimal32(9, {scale})\", 4)")),
            &[vec![1, 0, 0, 0]],
        )
    });
    assert_array(&cents.clone()?.array::<[u8; 4]>()?, &[[1, 0, 0, 0]]);
    assert_error_here(Batch::concat([&cents?, &mills?]), "found opaque(\"Decimal32(9, 3)");

    // What only the device can tell is an error when the result is read.
    let other = Ragged::from_rows(device, &[vec![true], vec![true]])?;
    assert_error_here(batch.filter_at("l", &other), "expected 2 items in row 0, found 1");
    let filtered = batch.filter_at("l", other.filter(|own| own)?);
    assert_error_here(filtered.and_then(|own| read(&own)), "expected 2 items in row 0, found 1");
    let added = batch.with_field("n", counted(device, &[1, 2, 3])?);
    assert_error_here(added.and_then(|own| read(&own)), "expected a length of 2, found 3");
    assert_eq!(out_of_range(batch.take(device.array(&[0u32, 2])?).wait()), (2, 2, Some(1)));
    // These have no values that could carry the fault.
    let units = upload(device, &parse("[unit]"), &[Datum::List(vec![Datum::Unit])])?;
    assert_eq!(out_of_range(units.items()?.take(device.array(&[9u32])?).wait()), (9, 1, Some(0)));
    let places = Ragged::from_rows(device, &[[0u32, 1]])?;
    assert_eq!(out_of_range(units.take(places).wait()), (1, 1, Some(1)));
    let places = Ragged::from_rows(device, &[vec![1u32], vec![0]])?;
    assert_eq!(out_of_range(batch.take_at("l", places).wait()), (0, 0, Some(1)));
    Ok(())
}
