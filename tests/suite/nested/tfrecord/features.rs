//! Features as columns, with no schema.

use std::fs;
use std::path::Path;

use fastrand::Rng;
use prost::Message;
use sprag::Error;
use sprag::io::Problem;
use sprag::io::tfrecord::{self, Encoding};
use sprag::nested::{Datum, HostBatch};

use super::messages::*;
use super::{fault, shown};
use crate::nested::model;
use crate::support::Outcome;

bodies!(
    bytes_lists,
    nulls_and_empty_lists,
    random_files,
    a_list_with_the_name_of_a_feature,
    a_kind_that_changes,
    ever_new_keys,
    other_columns_are_written,
    columns_that_need_a_schema,
    suiting,
);

pub fn random_example(rng: &mut Rng) -> Example {
    let feature = |rng: &mut Rng, kind: usize| {
        let mut bits: Vec<_> = (0..rng.usize(..4)).map(|_| rng.i64(..) >> rng.u32(..64)).collect();
        bits.extend((rng.u8(..) == 0).then_some([-1; 20]).into_iter().flatten());
        match kind {
            _ if rng.u32(..6) == 0 => NO_KIND,
            0 => ints(&bits),
            1 => floats(&bits.iter().map(|&own| f32::from_bits(own as u32)).collect::<Vec<_>>()),
            _ => strings(&bits.iter().map(i64::to_string).collect::<Vec<_>>()),
        }
    };
    let (mut context, mut lists) = (Vec::new(), Vec::new());
    for (kind, (name, list)) in [("n", "ns"), ("a/x", "xs"), ("矢", "b")].into_iter().enumerate() {
        context.extend(rng.bool().then(|| (name, feature(rng, kind))));
        let steps = (0..rng.usize(..3)).map(|_| feature(rng, kind)).collect();
        lists.extend(rng.bool().then_some((list, steps)));
    }
    Example::new(&context, &lists)
}

#[track_caller]
pub fn assert_agrees(batch: &HostBatch, examples: &[Example]) {
    fn units_as_nulls(datum: Datum) -> Datum {
        match datum {
            Datum::Unit => Datum::Null,
            Datum::List(items) => Datum::List(items.into_iter().map(units_as_nulls).collect()),
            other => other,
        }
    }
    assert_eq!(batch.len(), examples.len());
    for (row, example) in batch.rows().zip(examples) {
        let context = example.context.iter().flat_map(|own| own.map.keys());
        let mut keys = context.chain(example.lists.iter().flat_map(|own| own.map.keys()));
        assert!(keys.all(|key| row.get(key).is_some()));
        let Datum::Struct(fields) = row else { panic!("a row is a struct") };
        for (name, value) in fields {
            assert_eq!(units_as_nulls(value), example.datum(&name), "{name}");
        }
    }
}

fn bytes_lists(_: &Path) -> Outcome {
    let unhex = |text: &str| -> Vec<u8> {
        (0..text.len() / 2)
            .map(|at| u8::from_str_radix(&text[2 * at..][..2], 16).unwrap())
            .collect()
    };
    let payloads =
        ["0a120a100a0174120b0a090a0261620a000a0163", "0a090a070a017412020a00"].map(unhex);
    let batch = Encoding::features().decode_rows(&payloads)?;
    assert_eq!(shown(&batch), r#"<{t: ?[bytes]}>[{t: [b"ab", b"", b"c"]}, {t: []}]"#);
    for (row, payload) in payloads.iter().enumerate() {
        assert_eq!(&Encoding::features().encode_row(&batch, row)?, payload);
    }
    let beyond = Encoding::features().encode_row(&batch, 2);
    assert!(matches!(beyond, Err(Error::IndexOutOfRange { index: 2, len: 2, .. })));
    Ok(())
}

fn nulls_and_empty_lists(_: &Path) -> Outcome {
    let encoding = Encoding::features();
    let batch = encoding.decode_rows([
        sequence(&[("z", NO_KIND), ("n", NO_KIND)], &[("u", vec![NO_KIND]), ("s", vec![])]),
        sequence(&[("n", ints(&[]))], &[("s", vec![NO_KIND, floats(&[]), floats(&[0.5])])]),
        Vec::new(),
    ])?;
    assert_eq!(
        shown(&batch),
        "<{n: ?[i64], s: ?[?[f32]], u: ?[unit], z: unit}>[{n: null, s: [], u: [()], z: ()}, \
         {n: [], s: [null, [], [0.5]], u: null, z: ()}, {n: null, s: null, u: null, z: ()}]"
    );
    let again = (0..3).map(|row| encoding.encode_row(&batch, row).unwrap());
    assert_eq!(encoding.decode_rows(again)?, batch);
    Ok(())
}

fn random_files(folder: &Path) -> Outcome {
    let (mut rng, path, encoding) = (Rng::with_seed(3), folder.join("a"), Encoding::default());
    let examples: Vec<_> = (0..300).map(|_| random_example(&mut rng)).collect();
    fs::write(&path, framed(&examples.iter().map(Message::encode_to_vec).collect::<Vec<_>>()))?;
    let batch = tfrecord::read_host(&path, &encoding)?;
    assert_agrees(&batch, &examples);

    let ours: Vec<_> = (0..300).map(|row| encoding.encode_row(&batch, row).unwrap()).collect();
    let decoded: Vec<_> = ours.iter().map(|own| Example::decode(&own[..]).unwrap()).collect();
    assert_agrees(&batch, &decoded);
    tfrecord::write_host(&path, &batch, &encoding)?;
    assert_eq!(fs::read(&path)?, framed(&ours));
    Ok(())
}

fn a_list_with_the_name_of_a_feature(_: &Path) -> Outcome {
    let lists = [("a", vec![ints(&[2])]), ("a#steps", vec![ints(&[3])])];
    let batch = Encoding::features().decode_rows([sequence(&[("a", floats(&[1.0]))], &lists)])?;
    assert!(shown(&batch).ends_with(r#"[{a: [1.0], "a#steps": [[3]], "a#steps#steps": [[2]]}]"#));
    Ok(())
}

/// Each record is large enough that some begin the work of another task.
fn a_kind_that_changes(folder: &Path) -> Outcome {
    let (path, padding) = (folder.join("a"), strings(&[vec![0; 100_000]]));
    let [usual, odd] =
        [ints(&[1]), floats(&[])].map(|k| example(&[("k", k), ("p", padding.clone())]));
    for record in 1..6 {
        let mut payloads = vec![usual.clone(); 7];
        payloads[record] = odd.clone();
        fs::write(&path, framed(&payloads))?;
        let problem = Problem::KindChanged { earlier: "int64_list", found: "float_list" }.into();
        let offset = (record * (usual.len() + 16)) as u64;
        let expected = (record as u64, offset, Problem::InFeature { key: "k".into(), problem });
        assert_eq!(fault(tfrecord::read_host(&path, &Encoding::features())), expected);
        assert_eq!(fault(tfrecord::open(&path, &Encoding::features(), 2)), expected);
    }
    Ok(())
}

fn ever_new_keys(folder: &Path) -> Outcome {
    let entry = |key: u32| field(1, &[&field(1, &[key.to_string().as_bytes()])]);
    let path = folder.join("a");
    fs::write(&path, framed(&(0..5000).map(|key| field(1, &[&entry(key)])).collect::<Vec<_>>()))?;
    let (record, _, problem) = fault(tfrecord::read_host(&path, &Encoding::features()));
    assert_eq!(problem, Problem::TooSparse { rows: record + 1, columns: record as usize + 1 });
    let named = tfrecord::read_host(&path, &Encoding::paths(model::parse("{7: ?i64}")))?;
    assert_eq!(named.len(), 5000);

    let wide = field(1, &[&(0..=1 << 16).map(entry).collect::<Vec<_>>().concat()]);
    let (.., problem) = fault(Encoding::features().decode_rows([wide]));
    assert!(matches!(problem, Problem::TooLarge { limit: 65536, .. }));
    Ok(())
}

fn other_columns_are_written(folder: &Path) -> Outcome {
    let schema = model::parse(
        "{a: bool, b: ?u32, c: text, d: [i8], e: [f16; 2], f: ?enum(x, y), g: [[text]], h: ?date, \
         i: [?[u16; 1]], j: id}",
    );
    let (batch, path) = (model::batch(&mut Rng::with_seed(4), &schema, 30), folder.join("a"));
    tfrecord::write_host(&path, &batch, &Encoding::features())?;
    assert_eq!(tfrecord::read_host(&path, &Encoding::paths(schema))?, batch);

    let row = Datum::record([("a", vec![Some(-3)].into()), ("b", 0.1.into())]);
    let batch = HostBatch::from_rows(&model::parse("{a: [?i8], b: f64}"), [row])?;
    let bytes = Encoding::features().narrowing().encode_row(&batch, 0)?;
    assert_eq!(bytes, example(&[("a", ints(&[-3])), ("b", floats(&[0.1]))]));
    Ok(())
}

fn columns_that_need_a_schema(folder: &Path) -> Outcome {
    let types = ["u64", "[f64]", "{a: u8}", "[[[u8]]]", "map(text, u8)", "union{a: u8}", "[?u8]"];
    for ty in types {
        let schema = model::parse(&format!("{{fine: u8, odd: {ty}}}"));
        let batch = model::batch(&mut Rng::with_seed(5), &schema, 20);
        let error =
            tfrecord::write_host(folder.join("a"), &batch, &Encoding::features()).unwrap_err();
        let message = error.to_string();
        assert!(matches!(error, Error::Write { .. }));
        assert!(message.contains("`odd`") && message.contains("Encoding::paths"), "{message}");
    }
    let nameless = HostBatch::empty(&model::parse("[u8]"));
    assert!(tfrecord::write_host(folder.join("a"), &nameless, &Encoding::features()).is_err());
    assert_eq!(fs::read_dir(folder)?.count(), 0);
    Ok(())
}

fn suiting(folder: &Path) -> Outcome {
    let cases = [
        ("{a: ?[i64], b: ?[?[bytes]], c: unit, d: ?[f32], e: ?[unit]}", true),
        ("{}", true),
        ("{b: ?[i64], a: ?[i64]}", false),
        ("{a: [i64]}", false),
        ("{a: ?[text]}", false),
        ("?[i64]", false),
    ];
    for (text, is_plain) in cases {
        let batch = model::batch(&mut Rng::with_seed(6), &model::parse(text), 20);
        let encoding = Encoding::suiting(batch.schema());
        assert_eq!(encoding.schema().is_none(), is_plain, "{text}");
        tfrecord::write_host(folder.join("a"), &batch, &encoding)?;
        assert_eq!(tfrecord::read_host(folder.join("a"), &encoding)?, batch);
    }
    Ok(())
}
