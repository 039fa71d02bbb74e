//! Each rule of matching, and the notation.

use sprag::dynamic::{Arguments, Matcher, Pattern, Registry, Value};
use sprag::num_complex::Complex;
use sprag::{Device, Error, Format, Width};

use super::{flat, nested, ragged, tensor};
use crate::support::Outcome;

tests!(
    a_matcher_asks_for_layouts_elements_and_formats,
    arguments_bind_by_position_or_by_name,
    the_notation_reads_what_it_prints,
    invalid_patterns_are_refused,
);

fn a_matcher_asks_for_layouts_elements_and_formats(device: &Device) -> Outcome {
    let matrix = |format: Format| tensor(device, &[1, 1], &[1f64], &format);
    let values = [
        ("text", Value::new("a")?),
        ("true", Value::new(true)?),
        ("300", Value::new(300)?),
        ("0.5", Value::new(0.5)?),
        ("total", Value::new(device.array(&[1u8])?.sum()?)?),
        ("f32s", flat(device, &[1f32])),
        ("?i8s", flat(device, &[Some(1i8)])),
        ("bools", flat(device, &[true])),
        ("zs", flat(device, &[Complex::new(1f64, 0.0)])),
        ("rows", ragged(device, &[&[1u32]])),
        ("csr", matrix(Format::csr().with_widths(Width::U8, Width::U16))),
        ("csc", matrix(Format::csc())),
        ("coo", matrix(Format::coo(2))),
        ("dcsr", matrix(Format::dcsr())),
        ("dense", matrix(Format::dense(2))),
        ("csf", tensor(device, &[1, 1, 1], &[1i32], &Format::csf(3))),
        ("lists", nested(device, "?[?f32]", &[vec![1.0]])),
        ("names", nested(device, "text", &["a"])),
    ];
    for (text, expected) in [
        ("any", &*Vec::from_iter(values.iter().map(|own| own.0)).join(" ")),
        ("text | nested", "text lists names"),
        ("scalar", "true 300 0.5 total"),
        ("number", "true 300 0.5"),
        ("device_scalar", "total"),
        ("flat", "f32s ?i8s bools zs"),
        ("flat<any>", "f32s bools zs"),
        ("flat<?numeric>", "f32s ?i8s zs"),
        ("flat<?real>", "f32s ?i8s"),
        ("flat<i8> | ragged<?u32>", "rows"),
        ("flat<bool | Complex<f64>> | flat<Complex<f32>>", "bools zs"),
        ("any<complex>", "300 0.5 zs"),
        ("any<?integer>", "300 total ?i8s rows csf"),
        ("any<?signed>", "300 ?i8s csf"),
        ("any<unsigned>", "300 total rows"),
        ("flat<float> | nested<?float>", "f32s lists"),
        ("scalar<u8>", "total"),
        ("number<bool>", "true"),
        ("number<f32>", "300 0.5"),
        ("sparse", "csr csc coo dcsr dense csf"),
        ("sparse[csr]", "csr"),
        ("sparse[csc | dcsr]", "csc dcsr"),
        ("sparse<f64>[coo | dense]", "coo dense"),
        ("any[csf]", "csr csc csf"),
        ("sparse<i32>[csr] | sparse<f64>[coo]", "coo"),
    ] {
        let matcher: Matcher = text.parse()?;
        let found =
            Vec::from_iter(values.iter().filter(|own| matcher.matches(&own.1)).map(|own| own.0));
        assert_eq!((matcher.to_string(), found.join(" ")), (text.into(), expected.into()));
    }
    Ok(())
}

fn arguments_bind_by_position_or_by_name(_: &Device) -> Outcome {
    // Each call is its positional arguments, and then its named ones. A digit is a number.
    for (pattern, accepted, refused) in [
        ("()", "", "1, a=1"),
        (
            "(a: number, b: text)",
            "1 x, 1 b=x, b=x a=1",
            ", 1, x 1, 1 x x, 1 x c=1, 1 x a=1, x a=1, 1 b=1",
        ),
        ("(a: number = 3, b?: text)", ", 1, b=x, 1 x", "x, a=x, 1 1"),
        ("(a?: number, b: text)", "1 x, b=x", "x, 1"),
        ("(a: text, *more: number)", "x, x 1, x 1 2, a=x", ", 1, x 1 x, x more=1, 1 a=x"),
        ("(*all: number, by: text)", "by=x, 1 2 by=x", "1 2, 1 x"),
        (
            "(a: number, **rest: text)",
            "1, 1 p=x q=x, a=1 rest=x",
            "1 x, 1 p=x q=1, 1 a=x, 1 p=x p=x",
        ),
        ("(*all: any, **rest: any)", ", 1 x p=1 all=x", "p=1 p=1"),
    ] {
        let pattern: Pattern = pattern.parse()?;
        for (calls, expected) in [(accepted, true), (refused, false)] {
            for call in calls.split(',') {
                let value = |word: &str| {
                    word.parse::<i32>().map_or_else(|_| Value::new(word), Value::new).unwrap()
                };
                let add = |all: Arguments, word: &str| match word.split_once('=') {
                    Some((name, word)) => all.named(name.to_owned(), value(word)),
                    None => all.with(value(word)),
                };
                let arguments = call.split_whitespace().fold(Arguments::new(), add);
                assert_eq!(pattern.matches(&arguments), expected, "{pattern} and {arguments}");
            }
        }
    }
    Ok(())
}

fn the_notation_reads_what_it_prints(_: &Device) -> Outcome {
    let registry = Registry::builtin();
    let builtin = registry
        .operations()
        .flat_map(|(_, handlers)| handlers)
        .map(|own| own.pattern().to_string());
    let defaults = r#"(a: any = -1, b: any = 1e-9, c: any = -inf, d: any = 2.0, "e f": any = "\"\n", g: any = false, h?: any)"#;
    for text in builtin.chain([defaults, "(a: sparse, b: flat<float> | scalar)"].map(String::from))
    {
        assert_eq!(text.parse::<Pattern>()?.to_string(), text);
    }
    let typed =
        "\u{feff} (\r\n  a : Sparse < ? F32|complex<F64> > [CSR] ,\r\n\r\n\t* * b:ANY,\r\n)\r\n";
    assert_eq!(
        typed.parse::<Pattern>()?.to_string(),
        "(a: sparse<?f32 | Complex<f64>>[csr], **b: any)"
    );
    Ok(())
}

fn invalid_patterns_are_refused(_: &Device) -> Outcome {
    for (text, words) in [
        ("a: flat", "expected `(` at character 1"),
        ("(a flat)", "expected `:` at character 4"),
        ("(a: flats)", "expected a layout at character 5"),
        ("(a: flat<f31>)", "expected an element type at character 10"),
        ("(a: flat<Complex<f16>>)", "expected f32 or f64"),
        ("(a: sparse[ell])", "expected a format"),
        ("(a: flat |)", "expected a layout"),
        ("(a: flat", "expected `,` or `)` at character 9, found the end"),
        ("(a: any = maybe)", "a number, a bool, or text in quotes"),
        ("(*a: any = 1)", "expected `,` or `)`"),
        ("(a: any, a: any)", "\"a\" is there twice"),
        ("(*a: any, *b: any)", "\"b\" is a second `*`"),
        ("(**a: any, b: any)", "must be last"),
        ("(a: number<u8> = 256)", "does not accept its default, 256"),
    ] {
        let error = text.parse::<Pattern>().unwrap_err();
        assert!(
            matches!(error, Error::InvalidPattern { .. }) && error.to_string().contains(words),
            "{error}"
        );
    }
    Ok(())
}
