//! `begin` and `end`: how a kernel learns its count, and passes faults on.
//!
//! A kernel with a faulted input sees a count of zero, so it never acts on meaningless values. So
//! does one in a plan's loop that has stopped.

use super::columns::Columns;
use super::word;
use crate::backend::fault::LOOPS_CUT;
use crate::backend::gpu::layout::Spec;
use crate::backend::gpu::records::RECORD_WORDS;
use crate::ir::Op;

pub(super) fn define(out: &mut String, spec: &Spec, columns: &Columns<'_>, first_word: usize) {
    let status = spec.status;
    let is_atomic = spec.writes(None);
    if status.is_bound {
        let (access, unit) =
            if is_atomic { ("read_write", "atomic<u32>") } else { ("read", "u32") };
        emit!(
            out,
            "@group(0) @binding({}) var<storage, {access}> status: array<{unit}>;",
            spec.storage().count()
        );
    }
    if status.is_owned {
        emit!(out, "const RECORD_WORDS = {RECORD_WORDS}u;");
        emit!(out, "const MAY_BE_CUT = {};\nconst LOOPS_CUT = {LOOPS_CUT}u;", status.may_be_cut);
        emit!(
            out,
            "fn own_record() -> u32 {{ return {}; }}\n",
            word(first_word + status.inherited)
        );
        emit!(out, "{}", include_str!("../../../../shaders/faults.wgsl"));
    } else {
        emit!(out, "fn has_faulted(item: u32) -> bool {{ return false; }}\nfn end() {{}}");
    }

    let read = |at: &str| {
        if is_atomic { format!("atomicLoad(&status[{at}])") } else { format!("status[{at}]") }
    };
    let counts = spec
        .columns
        .iter()
        .enumerate()
        .filter(|(_, column)| column.binding.is_none() && !column.written);
    let counts: Vec<usize> = counts.map(|(c, _)| c).collect();
    let sources = (first_word..first_word + status.inherited).map(word);
    let mut reads: Vec<String> = counts.iter().map(|&c| read(&columns.offset(c))).collect();
    reads.extend(sources.clone().map(|source| read(&format!("{source} + 1u"))));

    // Atomic loads bypass caches, and are not known to be uniform, so one thread makes them for all.
    let is_shared = is_atomic && !reads.is_empty();
    if is_shared {
        emit!(out, "var<workgroup> shared_status: array<u32, {}>;", reads.len());
    }
    emit!(out, "fn begin(thread: u32) -> u32 {{");
    if is_shared {
        emit!(out, "    if thread == 0u {{ shared_status = array({}); }}", reads.join(", "));
        emit!(out, "    let seen = workgroupUniformLoad(&shared_status);");
    } else if !reads.is_empty() {
        emit!(out, "    let seen = array({});", reads.join(", "));
    }
    if status.is_owned && spec.functions.iter().any(|(_, function)| function.uses(Op::Loop)) {
        // Once a loop has failed to end, workgroups that start later do not try theirs.
        emit!(out, "    fault_rank = atomicLoad(&status[own_record() + 1u]);");
    }
    for (k, c) in counts.iter().enumerate() {
        emit!(out, "    count{c} = seen[{k}];");
    }
    if spec.tables.contains(&"stopped") {
        emit!(out, "    if stopped(0u) != 0u {{ return 0u; }}");
    }
    for (k, source) in (counts.len()..).zip(sources) {
        let inherit = if status.is_owned {
            format!("if thread == 0u {{ inherit({source}); }} ")
        } else {
            String::new()
        };
        emit!(out, "    if seen[{k}] != 0u {{ {inherit}return 0u; }}");
    }
    if spec.is_counted {
        emit!(out, "    return min(load_{}(0u), params.capacity);\n}}\n", spec.columns.len() - 1);
    } else {
        emit!(out, "    return params.capacity;\n}}\n");
    }
}
