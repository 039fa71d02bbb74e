//! Other programs' records under a schema, and what does not fit one.

use std::path::Path;

use sprag::io::tfrecord::Encoding;
use sprag::nested::Datum;

use super::messages::{Feature, NO_KIND, example, floats, ints, sequence, strings};
use super::{fault, shown};
use crate::nested::model::parse;
use crate::support::Outcome;

bodies!(plain_examples, lists_without_lengths, feature_lists, misfits, times, inexact_times);

/// The rows that some messages have under a schema.
fn rows(schema: &str, payloads: &[Vec<u8>]) -> String {
    let batch = Encoding::paths(parse(schema)).decode_rows(payloads).unwrap();
    shown(&batch).split_once('>').unwrap().1.into()
}

fn plain_examples(_: &Path) -> Outcome {
    let required = [("name", strings(&["Ada"])), ("when", ints(&[1000]))];
    let with = |more: &[(&str, Feature)]| example(&[&required, more].concat());
    let payloads = [
        with(&[
            ("age", ints(&[36])),
            ("tags", strings(&["a", "b"])),
            ("image/width", ints(&[640])),
        ]),
        with(&[("unnamed", floats(&[1.0])), ("when", strings(&["2024-02-29T12:00:00.5"]))]),
        with(&[("age", NO_KIND), ("tags", NO_KIND), ("image/width", NO_KIND)]),
        with(&[("age", ints(&[])), ("tags", strings(&[""; 0]))]),
    ];
    let schema = "{age: ?i64, name: text, tags: ?[text], image: ?{width: u16}, when: datetime(ms)}";
    let expected = [
        r#"{age: 36, name: "Ada", tags: ["a", "b"], image: {width: 640}, when: 1970-01-01T00:00:01}"#,
        r#"{age: null, name: "Ada", tags: null, image: null, when: 2024-02-29T12:00:00.500}"#,
        r#"{age: null, name: "Ada", tags: null, image: null, when: 1970-01-01T00:00:01}"#,
        r#"{age: null, name: "Ada", tags: [], image: null, when: 1970-01-01T00:00:01}"#,
    ];
    assert_eq!(rows(schema, &payloads), format!("[{}]", expected.join(", ")));
    Ok(())
}

fn lists_without_lengths(_: &Path) -> Outcome {
    let four = || ("a", ints(&[1, 2, 3, 4]));
    assert_eq!(rows("{a: [u8]}", &[Vec::new()]), "[{a: []}]");
    assert_eq!(rows("{a: [?[u8; 2]]}", &[example(&[four()])]), "[{a: [[1, 2], [3, 4]]}]");
    let ragged = example(&[four(), ("a#rows1", ints(&[3, 0, 1]))]);
    assert_eq!(rows("{a: [[u8]]}", &[ragged]), "[{a: [[1, 2, 3], [], [4]]}]");
    let boxes = example(&[("box/x", floats(&[0.5, 1.5]))]);
    assert_eq!(
        rows("{box: [{label: ?text, x: f64}]}", &[boxes]),
        "[{box: [{label: null, x: 0.5}, {label: null, x: 1.5}]}]"
    );
    Ok(())
}

fn feature_lists(_: &Path) -> Outcome {
    let steps = |steps| sequence(&[], &[("a", steps)]);
    let payloads = [steps(vec![ints(&[1, 2]), NO_KIND, ints(&[])]), steps(vec![]), Vec::new()];
    assert_eq!(rows("{a: ?[?[u8]]}", &payloads), "[{a: [[1, 2], null, []]}, {a: []}, {a: null}]");
    let lists = [("a/n", vec![ints(&[1]), ints(&[2])]), ("a/s", vec![strings(&["x"])])];
    assert_eq!(
        rows("{a: [{n: u8, s: ?text}]}", &[sequence(&[], &lists)]),
        r#"[{a: [{n: 1, s: "x"}, {n: 2, s: null}]}]"#
    );
    Ok(())
}

fn misfits(_: &Path) -> Outcome {
    let a = |feature| vec![("a", feature)];
    let beside = |key, values: &[i64]| vec![("a", ints(&[1])), (key, ints(values))];
    let cases = [
        ("u8", a(ints(&[256])), "`a`: value 256 does not fit in u8"),
        ("u32", a(ints(&[-1])), "`a`: value -1 does not fit in u32"),
        ("bool", a(ints(&[2])), "`a`: value 2 does not fit in bool"),
        ("date", a(ints(&[1 << 31])), "`a`: value 2147483648 does not fit in i32"),
        ("f16", a(floats(&[1e5])), "`a`: value 100000.0 does not fit in f16"),
        ("?i64", a(ints(&[1, 2])), "`a`: expected 1 value, found 2"),
        ("[i64; 3]", a(ints(&[1, 2])), "`a`: expected 3 values, found 2"),
        ("[[i64; 2]]", a(ints(&[1, 2, 3])), "`a`: expected 2 values, found 3"),
        ("f32", a(ints(&[1])), "`a`: expected float_list, found int64_list"),
        ("text", a(strings(&[b"\xc3"])), "`a`: expected UTF-8"),
        ("enum(x)", a(strings(&["y"])), "`a`: expected a name in the enum, found `y`"),
        ("i64", a(NO_KIND), "`a`: the schema needs it"),
        ("[[i64]]", a(ints(&[1])), "`a#rows1`: the schema needs it"),
        ("?i64", beside("a#mask", &[2]), "`a#mask`: expected from 0 to 1, found 2"),
        ("?i64", vec![("a#mask", floats(&[1.0]))], "`a#mask`: expected int64_list"),
        ("union{b: unit}", beside("a#tags", &[1]), "`a#tags`: expected from 0 to 0, found 1"),
        ("[i64]", beside("a#rows", &[-1]), "`a#rows`: expected from 0 to 2147483647, found -1"),
        ("[unit]", beside("a#rows", &[1 << 40]), "`a#rows`: expected from 0 to 2147483647"),
        ("[[unit]]", beside("a#rows1", &[1 << 30; 2]), "`a#rows1`: the number of values"),
        ("[?i64]", beside("a#rows", &[1 << 30]), "`a#mask1`: expected 1073741824 items"),
        ("[?unit]", beside("a#rows", &[1 << 30]), "`a#mask1`: the schema needs it"),
        ("?[unit]", vec![("a#mask", ints(&[0])), ("a#rows", ints(&[1]))], "`a#rows`: expected 0"),
    ];
    for (ty, features, expected) in cases {
        let encoding = Encoding::paths(parse(&format!("{{a: {ty}}}")));
        let message = fault(encoding.decode_rows([example(&features)])).2.to_string();
        assert!(message.starts_with(&format!("feature {expected}")), "{ty}: {message}");
    }
    Ok(())
}

fn time(ty: &str, text: &str) -> sprag::Result<Option<Datum>> {
    let payload = example(&[("", strings(&[text]))]);
    Ok(Encoding::paths(parse(ty)).decode_rows([payload])?.row(0))
}

fn times(_: &Path) -> Outcome {
    let cases = [
        ("date", "2024-02-29", 19782),
        ("date(ms)", "1969-12-31", -86_400_000),
        ("time(s)", "13:45", 49500),
        ("time(ms)", "00:00:01,250000000000000000000000000000000000000000", 1250),
        ("time(ns)", "23:59:59.999999999", 86_399_999_999_999),
        ("datetime(s)", "1970-01-02", 86400),
        ("datetime(ms)", "1969-12-31 23:59:59.999", -1),
        ("datetime(s, UTC)", "2001-09-09T01:46:40.0Z", 1_000_000_000),
        ("datetime(s, UTC)", "1970-01-01T05:30:00+05:30", 0),
        ("datetime(s, \"Europe/Paris\")", "1970-01-01T00:00-0130", 5400),
        ("datetime(s, UTC)", "1970-01-01T00:00:00-01", 3600),
        ("datetime(ns, UTC)", "2262-04-11T23:47:16.854775807Z", i64::MAX),
        ("duration(ms)", "-P1DT2H3M4.5S", -93_784_500),
        ("duration(s)", "P2W", 1_209_600),
        ("duration(s)", "PT0.5H", 1800),
    ];
    for (ty, text, count) in cases {
        assert_eq!(time(ty, text)?, Some(count.into()), "{text}");
    }
    Ok(())
}

fn inexact_times(_: &Path) -> Outcome {
    let cases: [(_, &[_]); 7] = [
        ("date", &["2023-02-29", "24-01-02", "2024-01-02T10:00", "", "矢矢"]),
        ("time(ms)", &["24:00:00", "23:59:60", "10:00:00.0001", "10:00.5", "10:00Z", "10:00:00."]),
        ("time(ns)", &["10:00:00.0000000001", "10:00:00.+1", "10:00:00.矢"]),
        ("datetime(s)", &["2024-01-02T10:00:00Z", "2024-01-02T10:00:00+01:00"]),
        ("datetime(s, UTC)", &["2024-01-02T10:00:00", "2024-01-02", "2024-01-02T10:00+25:00"]),
        ("datetime(ns, UTC)", &["2262-04-11T23:47:16.854775808Z", "2024-01-02T10:00+1"]),
        ("duration(s)", &["P1M", "P1Y", "P", "PT", "PT1S1M", "PT0.1S", "P18446744073709551615W"]),
    ];
    for (ty, texts) in cases {
        for text in texts {
            assert!(fault(time(ty, text)).2.to_string().contains("expected a"), "{text}");
        }
    }
    Ok(())
}
