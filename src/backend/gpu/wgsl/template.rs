//! The two things done to shader text: adding the maths that it calls, and unrolling loops.

use std::sync::LazyLock;

/// The functions that a kernel gets if it calls them, each after those that it calls, as `name(` and source.
static MATHS: LazyLock<Vec<(String, String)>> = LazyLock::new(|| {
    const FLOATS: [[&str; 4]; 2] = [["f32", "u32", "23u", "32u"], ["f64", "u64", "52u", "64u"]];
    let sources = shaders!("maths", "half").map(|source| source.replace('\r', ""));
    let mut functions = Vec::new();
    for paragraph in sources.iter().flat_map(|source| source.split("\n\n").skip(1)) {
        let forms = if paragraph.contains("FLOAT") { &FLOATS[..] } else { &FLOATS[..1] };
        for form in forms {
            let names = ["FLOAT", "BITS", "MANTISSA", "WIDTH"].into_iter().zip(form);
            let text =
                names.fold(paragraph.to_owned(), |text, (name, value)| text.replace(name, value));
            let signature = text.lines().find_map(|line| line.strip_prefix("fn "));
            let call = signature.and_then(|signature| signature.split_inclusive('(').next());
            functions.extend(call.map(str::to_owned).zip(Some(text.clone())));
        }
    }
    functions
});

pub(super) fn add_maths(shader: &mut String) {
    for (call, source) in MATHS.iter().rev() {
        if shader.contains(call) {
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
