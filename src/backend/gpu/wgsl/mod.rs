//! Writes a kernel's WGSL from its [`Spec`] alone: constants, the element type, column accessors,
//! the status protocol, the functions, and last the skeleton that calls them.

/// Appends a formatted line to a `String`.
macro_rules! emit {
    ($out:expr, $($format:tt)*) => {{
        $out.push_str(&format!($($format)*));
        $out.push('\n');
    }};
}

mod atomic;
mod body;
mod columns;
mod element;
mod foreign;
mod function;
mod scalar;
mod status;
mod template;

pub(super) use atomic::native_atomic;
pub(crate) use foreign::import;

use self::body::Body;
use self::columns::Columns;
use super::layout::Spec;
use super::skeleton::{Returns, Role};
use crate::ir::Op;

pub(super) fn generate(spec: &Spec) -> String {
    let function_words = |k: usize| {
        let params = spec.functions[..k].iter().flat_map(|(_, function)| &function.params);
        params.map(|ty| ty.words()).sum::<usize>()
    };
    let column_words = function_words(spec.functions.len());
    let status_words = column_words + 2 * spec.columns.len();
    let mut elements = spec.functions.iter().filter(|(role, _)| role.returns == Returns::Element);
    let element = elements.next().map(|(_, function)| function.result_types()).unwrap_or_default();

    let mut constants = shape_constants(spec);
    constants.push(("PARAM_QUADS", (status_words + spec.status.inherited + 1).div_ceil(4) as u32));
    constants.push(("WORDS", super::fit::words(&element)));
    constants.extend(&spec.constants);

    let mut out = String::new();
    for (name, value) in &constants {
        emit!(out, "const {name} = {value}u;");
    }
    let commutes =
        spec.functions.iter().any(|(role, f)| *role == Role::COMBINE && f.as_builtins().is_some());
    emit!(out, "const COMMUTES = {commutes};");
    emit!(out, "const USES_ROW = {};\n", spec.functions.iter().any(|(_, f)| f.uses(Op::Row)));
    emit!(out, "{}", include_str!("../../../../shaders/prelude.wgsl"));

    element::define(&mut out, &element);
    let columns = Columns::new(spec, column_words);
    columns.define(&mut out);
    status::define(&mut out, spec, &columns, status_words);
    let has_identity = spec.functions.iter().any(|(role, _)| *role == Role::IDENTITY);
    let (mut first_column, mut foreigns) = (0, Vec::new());
    for (k, (role, function)) in spec.functions.iter().enumerate() {
        let words = function
            .params
            .iter()
            .scan(function_words(k), |next, ty| Some(std::mem::replace(next, *next + ty.words())));
        let columns = (first_column..).take(function.columns.len()).collect();
        let body = Body { name: role.name.into(), function, words: words.collect(), columns };
        body.define_callees(&mut out, &mut foreigns);
        function::Writer { role, body, element: &element, has_identity }.define(&mut out);
        first_column += function.columns.len();
    }

    if spec.skeleton.has_teams() {
        out.push_str(match spec.subgroups {
            Some(_) => include_str!("../../../../shaders/team_subgroup.wgsl"),
            None => include_str!("../../../../shaders/team_workgroup.wgsl"),
        });
    }
    for part in spec.skeleton.parts().1 {
        emit!(out, "\n{}", part.trim_end());
    }
    template::add_maths(&mut out);
    template::unroll(&out, &constants)
}

fn shape_constants(spec: &Spec) -> Vec<(&'static str, u32)> {
    let shape = spec.shape;
    let (least, most) = spec.subgroups.unwrap_or((shape.threads, shape.threads));
    vec![
        ("THREADS", shape.threads),
        ("QUADS", shape.quads),
        ("ROUNDS", shape.rounds),
        ("THREAD_QUADS", shape.quads * shape.rounds),
        ("THREAD_ITEMS", shape.thread_items()),
        ("MIN_TEAM_SIZE", least),
        ("MAX_TEAM_SIZE", most),
        ("MAX_TEAMS", shape.threads / least),
        ("TEAM_STEPS", most.ilog2()),
        ("BALLOT_WORDS", most.div_ceil(32)),
    ]
}

/// One word of the parameters.
fn word(k: usize) -> String {
    format!("params.words[{}][{}]", k / 4, k % 4)
}

/// The items, separated by commas.
fn list(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}
