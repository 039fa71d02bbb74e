//! The two things done to shader text: adding the maths that it calls, and unrolling loops.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

/// What a generic item's placeholders stand for, at each width.
const WIDTHS: [[(&str, &str); 5]; 2] = [
    [("FLOAT", "f32"), ("BITS", "u32"), ("WIDTH", "32u"), ("MANTISSA", "23u"), ("BIAS", "127")],
    [("FLOAT", "f64"), ("BITS", "u64"), ("WIDTH", "64u"), ("MANTISSA", "52u"), ("BIAS", "1023")],
];

/// The source of each function and constant that a kernel gets if it names it.
static MATHS: LazyLock<FxHashMap<String, String>> = LazyLock::new(|| {
    let sources = shaders!(
        "half",
        "maths/exponential",
        "maths/float",
        "maths/integer",
        "maths/logarithm",
        "maths/power",
        "maths/precision",
        "maths/series",
        "maths/trigonometry",
        "maths/whole"
    );
    let sources = sources.map(|source| source.replace('\r', ""));
    let items = sources.iter().flat_map(|source| items(source)).flat_map(instances);
    items.filter_map(|item| Some((declared_name(&item)?.to_owned(), item))).collect()
});

/// A file's items. Only at the margin does a blank line end one.
fn items(source: &str) -> Vec<String> {
    let mut items: Vec<String> = Vec::new();
    for paragraph in source.split("\n\n") {
        match items.last_mut() {
            Some(item) if paragraph.starts_with(' ') => *item += &format!("\n\n{paragraph}"),
            _ => items.push(paragraph.to_owned()),
        }
    }
    items
}

/// An item for each type that its placeholders can stand for. Without any, they are all the same.
fn instances(item: String) -> impl Iterator<Item = String> {
    let fill =
        |text: String, &(placeholder, value): &(&str, &str)| text.replace(placeholder, value);
    let kinds = ["FLOAT", "BITS"].map(|kind| item.replace("NUMBER", kind));
    kinds
        .into_iter()
        .flat_map(move |item| WIDTHS.map(|width| width.iter().fold(item.clone(), fill)))
}

fn declared_name(item: &str) -> Option<&str> {
    let mut words = words(item);
    words.next().filter(|keyword| matches!(*keyword, "fn" | "const")).and(words.next())
}

/// The names, keywords and numbers outside comments.
fn words(source: &str) -> impl Iterator<Item = &str> {
    let code = source.lines().filter_map(|line| line.split("//").next());
    let words = code.flat_map(|code| code.split(|c: char| !c.is_alphanumeric() && c != '_'));
    words.filter(|word| !word.is_empty())
}

/// Appends the maths that `shader` names, and whatever that names in turn.
pub(super) fn add_maths(shader: &mut String) {
    let (mut added, mut searched) = (FxHashSet::default(), 0);
    while searched < shader.len() {
        let named = words(&shader[searched..]).filter_map(|word| MATHS.get_key_value(word));
        let missing: Vec<_> = named.filter(|&(name, _)| added.insert(name)).collect();
        searched = shader.len();
        for (_, source) in missing {
            emit!(shader, "\n{}", source.trim_end());
        }
    }
}

/// Writes out each `for (var k = 0u; k < BOUND; k++) { // unrolled`, whose bound is a number or one
/// of `constants`. Left to themselves, drivers often keep such a loop, and its arrays in memory.
pub(super) fn unroll(shader: &str, constants: &[(&str, u32)]) -> String {
    let mut out = String::with_capacity(2 * shader.len());
    let mut lines = shader.lines();
    while let Some(line) = lines.next() {
        let Some((indent, counter, count)) = unrolled_loop(line, constants) else {
            out.push_str(line);
            out.push('\n');
            continue;
        };
        let body = lines.by_ref().take_while(|line| line.strip_prefix(indent) != Some("}"));
        let body = unroll(&body.collect::<Vec<_>>().join("\n"), constants);
        for k in 0..count {
            emit!(out, "{indent}{{\n{indent}    const {counter} = {k}u;\n{body}{indent}}}");
        }
    }
    out
}

/// The indent, the counter and the count of a loop that is marked for unrolling.
fn unrolled_loop<'a>(line: &'a str, constants: &[(&str, u32)]) -> Option<(&'a str, &'a str, u32)> {
    let (indent, header) = line.strip_suffix("// unrolled")?.split_once("for (var ")?;
    let (counter, rest) = header.split_once(" = 0u; ")?;
    let (bound, _) = rest.split_once(" < ")?.1.split_once(';')?;
    let named = constants.iter().find(|(name, _)| *name == bound).map(|&(_, value)| value);
    Some((indent, counter, named.or_else(|| bound.strip_suffix('u')?.parse().ok())?))
}
