//! Schemas, signatures, and batches on the host.

use std::collections::HashSet;

use fastrand::Rng;
use sprag::nested::{Datum, Field, HostBatch, Kind, Path, Role, Schema};
use sprag::{Device, Error, Type};

use super::model::{self, parse};
use crate::support::{Outcome, assert_error_here};

tests!(
    the_notation_reads_what_it_prints,
    invalid_schemas_are_refused,
    a_signature_has_a_fixed_order,
    keys_never_collide,
    rows_must_fit_their_schema,
    a_batch_prints_as_a_table,
);

fn the_notation_reads_what_it_prints(_: &Device) -> Outcome {
    for seed in 0..500 {
        let schema = model::record(&mut Rng::with_seed(seed), 3);
        let text = schema.to_string();
        assert!(text.contains("enum<bytes") || parse(&text) == schema, "{text}");
    }
    let clean = r#"{a: ?[f32; 2], "b c": map(text, union{x: date(ms), y: enum(p, "q/r")})}"#;
    let typed = "\u{feff}{\r\n a : ? [ F32 ;2 ],\r\n\r\n\t\"b c\": Map(TEXT, Union {x: date(MS), y: enum(p, \"q/r\",),}),\r\n}\r\n";
    assert_eq!(parse(typed).to_string(), clean);
    Ok(())
}

fn invalid_schemas_are_refused(_: &Device) -> Outcome {
    let deep = "[".repeat(100_000);
    for (text, words) in [
        ("", "expected a type at character 1, found the end"),
        ("{a: f33}", "expected a type at character 5, found \"f33}\""),
        ("{a: u8; b: u8}", "expected `,` or `}` at character 7"),
        ("{a: u8, a: u8}", "two fields are named \"a\""),
        ("{\"a: u8}", "a name that ends in"),
        ("{\"\\é\": u8}", "one of Rust's escapes"),
        ("??u8", "expected a type at character 2"),
        ("union{}", "0 variants"),
        ("map(?text, u8)", "key is optional"),
        ("[u8; 4000000000]", "fewer than 2^31"),
        ("enum<u8>(1, 256)", "an entry of u8 at character 13"),
        ("time(h)", "s, ms, us or ns"),
        ("u8 u8", "expected the end"),
        (&deep, "levels in a schema"),
    ] {
        let message = text.parse::<Schema>().unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
    assert!(matches!(Schema::new(Kind::Optional(parse("?u8"))), Err(Error::InvalidSchema { .. })));
    // Shared parts would make a schema exponentially large.
    let doubled = |own: Schema| {
        Schema::new(Kind::Struct(["a", "b"].map(|name| Field::new(name, own.clone())).into()))
    };
    let grown = (0..30).try_fold(parse("u8"), |own, _| doubled(own));
    assert!(matches!(grown, Err(Error::Limit { limit: "nodes in a schema", .. })));
    Ok(())
}

fn a_signature_has_a_fixed_order(_: &Device) -> Outcome {
    let schema = parse(
        "{n: ?i64, s: ?{t: text, u: unit}, l: [?[f16; 2]], v: union{e: enum(x), m: map(id, date)}}",
    );
    let leaves = schema.signature();
    let found: Vec<_> = leaves.iter().map(|leaf| format!("{} {}", leaf.key(), leaf.ty)).collect();
    assert_eq!(
        found.join(", "),
        "n#mask bool, n i64, s#mask bool, s/t#rows u32, s/t u8, l#rows u32, l#mask1 bool, l f16, \
         v#tags u8, v/e u32, v/m#rows u32, v/m/key#rows u32, v/m/key u8, v/m/value i32"
    );
    assert!(leaves.iter().enumerate().all(|(place, leaf)| leaf.position == place));
    let leaf = &leaves[6];
    assert_eq!(
        (&leaf.path, leaf.depth, leaf.role, leaf.ty),
        (&"l".into(), 1, Role::Mask, Type::Bool)
    );
    Ok(())
}

fn keys_never_collide(_: &Device) -> Outcome {
    let awkward = parse(
        r#"{"a/b": u8, a: ?{b: u8, "": u8}, "a#mask": u8, "a\\": {b: u8}, "a/": u8, values: [u8], _1: u8}"#,
    );
    for schema in (0..500)
        .map(|seed| model::record(&mut Rng::with_seed(seed), 3))
        .chain([awkward, parse(r#"?[{"": ?[u8]}]"#)])
    {
        let leaves = schema.signature();
        assert_eq!(
            leaves.iter().map(|leaf| leaf.key()).collect::<HashSet<_>>().len(),
            leaves.len()
        );
        let mut paths = leaves.iter().map(|leaf| &leaf.path);
        assert!(paths.all(|path| *path == Path::ROOT || Path::from(&path.to_string()) == *path));
    }
    Ok(())
}

fn rows_must_fit_their_schema(_: &Device) -> Outcome {
    let schema = parse("{a: {n: u8, o: ?f32}}");
    let row = |fields: &[(&str, Datum)]| [Datum::record([("a", Datum::record(fields.to_vec()))])];
    let found = HostBatch::from_rows(&schema, row(&[("n", 7.into())]))?.row(0);
    assert_eq!(found, Some(row(&[("n", 7.into()), ("o", Datum::Null)])[0].clone()));
    assert_error_here(
        HostBatch::from_rows(&schema, row(&[("n", 256.into())])),
        r#"u8 for "a/n", found 256"#,
    );
    assert_error_here(HostBatch::from_rows(&schema, row(&[("n", 0.5.into())])), "found 0.5");
    assert_error_here(HostBatch::from_rows(&schema, row(&[])), r#"no field or leaf "a/n""#);
    let (n, huge, extra) = (("n", Datum::from(1)), ("o", 1e300.into()), ("x", 1.into()));
    assert_error_here(HostBatch::from_rows(&schema, row(&[n.clone(), huge])), "found 1e300");
    assert_error_here(
        HostBatch::from_rows(&schema, row(&[n.clone(), extra])),
        r#"no place for "a/x""#,
    );
    assert_error_here(HostBatch::from_rows(&schema, row(&[n.clone(), n])), r#"no place for "a/n""#);
    assert_error_here(HostBatch::from_rows(&parse("enum(a)"), ["b"]), r#"enum(a), found "b""#);
    assert_error_here(HostBatch::from_rows(&parse("[u8; 2]"), [vec![1]]), "found a list of 1");
    let endless = HostBatch::from_rows(&parse("?[[u8; 100000]; 100000]"), [Datum::Null]);
    assert!(matches!(endless, Err(Error::Limit { .. })));
    Ok(())
}

fn a_batch_prints_as_a_table(_: &Device) -> Outcome {
    let schema = parse(
        r#"{"名 前": ?text, at: datetime(ms, UTC), on: date, u: union{f: f32, m: map(id, time(s))}}"#,
    );
    let entry = Datum::record([("key", [0xffu8, b'k'][..].into()), ("value", 3661.into())]);
    let rows: [[Datum; 4]; 2] = [
        ["矢\n".into(), (-1).into(), 11_016.into(), Datum::variant("f", 0.1f32)],
        [Datum::Null, i64::MAX.into(), 0.into(), Datum::variant("m", vec![entry])],
    ];
    let rows = rows.map(|row| Datum::record(["名 前", "at", "on", "u"].into_iter().zip(row)));
    assert_eq!(
        HostBatch::from_rows(&schema, rows)?.to_string(),
        r#""名 前"  at                        on          u
?text    datetime(ms, UTC)         date        union{f: f32, m: map(id, time(s))}
-------  ------------------------  ----------  ----------------------------------
"矢\n"   1969-12-31T23:59:59.999Z  2000-02-29  f(0.1)
null     9223372036854775807       1970-01-01  m({b"\xffk": 01:01:01})
2 rows"#
    );
    let long = HostBatch::from_rows(&parse("[u32]"), (0..1000).map(|len| Vec::from_iter(0..len)))?;
    let (cut, whole) = (long.to_string(), format!("{long:#}"));
    assert!(
        cut.lines().count() == 24 && cut.lines().all(|line| line.chars().count() < 50),
        "{cut}"
    );
    assert!(whole.lines().count() == 1003 && whole.contains("997, 998]"));
    Ok(())
}
