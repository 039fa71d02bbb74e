//! Comparing, measuring and sorting strings.

use fastrand::Rng;
use sprag::nested::{Batch, Datum, Dictionary, HostBatch, Kind, Schema};
use sprag::{Device, Result};

use super::model::{self, parse, read, upload};
use crate::support::{Outcome, assert_error_here};

tests!(strings_agree_with_rust);

/// One body, so that each device compiles the kernels once.
fn strings_agree_with_rust(device: &Device) -> Outcome {
    let rng = &mut Rng::with_seed(1);
    let mut draw =
        |len| Vec::from_iter((0..len).map(|_| (rng.u8(..8) > 0).then(|| model::text(rng))));
    let (mut own, mut others) = (draw(300), draw(300));
    check(device, &own, &others, "abcdefg")?;

    // More bytes than Mesa 22 lets one thread loop over, which differ only at the end.
    let long = |end: &str| Some("é".repeat(40_000) + end);
    own.extend([long("b"), long("ab"), long(""), long("a"), long("abcdefg")]);
    others.extend([long("a"), long("ab"), long("\0"), Some("éa".into()), Some("éabc".into())]);
    check(device, &own, &others, "")?;

    // A few long ones among many short ones, with lengths that only the device knows too.
    own.truncate(300);
    own.extend((0..12).map(|len| Some("abcdefg".repeat(len / 2) + &"b".repeat(len % 2))));
    let few = upload(device, &parse("?text"), &own)?;
    own.sort();
    for few in [few.filter_by(few.is_valid(0)?.map::<bool, bool, _>(|_| true)?)?, few] {
        assert_eq!(
            read(&few.sort_by(&few)?)?,
            own.iter().cloned().map(Datum::from).collect::<Vec<_>>()
        );
    }

    // Enums, inside lists, where one dictionary has a null and a repeat.
    let entries = HostBatch::from_rows(&parse("?text"), [Some("b"), None, Some("ab"), Some("b")])?;
    let coded = Schema::new(Kind::List(Schema::new(Kind::Enum(Dictionary::new(entries)))?))?;
    let coded = upload(device, &coded, &[vec![Some("ab"), None], vec![], vec![Some("b")]])?;
    let plain = upload(device, &parse("[enum(x, b)]"), &[vec!["b", "x"], vec![], vec!["b"]])?;
    let expected = |rows: [Vec<Option<i32>>; 3]| rows.map(Datum::from);
    assert_eq!(
        read(&coded.text_cmp(&plain)?)?,
        expected([vec![Some(-1), None], vec![], vec![Some(0)]])
    );
    assert_eq!(read(&coded.byte_count()?)?, expected([vec![Some(2), None], vec![], vec![Some(1)]]));
    let decoded = coded.decode().wait()?;
    assert_eq!((decoded.schema(), read(&decoded)?), (&parse("[?text]"), read(&coded)?));
    let joined = Batch::concat([&plain, &coded])?;
    assert_eq!(joined.schema().to_string(), r#"[enum<?text>("x", "b", null, "ab")]"#);
    assert_eq!(read(&joined)?, [read(&plain)?, read(&coded)?].concat());
    assert_eq!(
        read(&coded.fill_nulls(sprag::nested::Path::ROOT, "new")?)?[0],
        vec!["ab", "new"].into()
    );

    assert_error_here(upload(device, &parse("[u8]"), &[vec![1]])?.text_eq("a"), "expected text");
    Ok(())
}

fn check(
    device: &Device,
    own: &[Option<String>],
    others: &[Option<String>],
    one: &str,
) -> Result<()> {
    let (a, b) = (upload(device, &parse("?text"), own)?, upload(device, &parse("?bytes"), others)?);
    let each = |found: Batch, rule: &dyn Fn(&str) -> Datum| {
        let expected: Vec<Datum> = own.iter().map(|own| own.as_deref().map(rule).into()).collect();
        read(&found).map(|found| assert_eq!(found, expected))
    };
    let pairs = |found: Batch, rule: fn(&str, &str) -> Datum| {
        let pair = |(a, b): (&Option<String>, &Option<String>)| {
            a.as_ref().zip(b.as_ref()).map(|(a, b)| rule(a, b))
        };
        let expected: Vec<Datum> = own.iter().zip(others).map(|both| pair(both).into()).collect();
        read(&found).map(|found| assert_eq!(found, expected))
    };
    each(a.byte_count()?, &|own| (own.len() as u32).into())?;
    each(a.char_count()?, &|own| (own.chars().count() as u32).into())?;
    each(a.text_eq(one)?, &|own| (own == one).into())?;
    each(a.contains("éab")?, &|own| own.contains("éab").into())?;
    each(a.contains(one)?, &|own| own.contains(one).into())?;
    pairs(a.text_eq(&b)?, |a, b| (a == b).into())?;
    pairs(a.starts_with(&b)?, |a, b| a.starts_with(b).into())?;
    pairs(a.text_cmp(&b)?, |a, b| (a.cmp(b) as i32).into())?;

    let mut sorted = own.to_vec();
    sorted.sort();
    assert_eq!(read(&a.sort_by(&a)?)?, sorted.into_iter().map(Datum::from).collect::<Vec<_>>());
    Ok(())
}
