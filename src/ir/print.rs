//! The IR as text, an instruction a line.

use std::fmt;

use super::{Callee, Function, Op, Value};

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "v{}", self.0)
    }
}

impl fmt::Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut depth = 0usize;
        for (k, inst) in self.insts.iter().enumerate() {
            depth = depth.saturating_sub(usize::from(inst.op == Op::End));
            write!(f, "{:1$}", "", 2 * depth)?;
            depth += usize::from(inst.op.nesting() > 0);
            if let Some(ty) = inst.ty {
                write!(f, "v{k}: {ty} = ")?;
            }
            let name = match (inst.op, inst.ty) {
                (Op::Const(bits), Some(ty)) => ty.show(bits),
                (Op::Apply(builtin), _) => format!("{builtin:?}").to_lowercase(),
                (Op::Load(column), _) => format!("load column{column}"),
                (Op::Rank(column), _) => format!("rank column{column}"),
                (Op::Search(column), _) => format!("search column{column}"),
                (Op::Store(column), _) => format!("store column{column}"),
                (Op::Atomic(column, update), _) => {
                    format!("{update:?} column{column}").to_lowercase()
                }
                (Op::Call(callee), _) => format!("v{k} = call function{callee}"),
                (op, _) => format!("{op:?}").to_lowercase(),
            };
            line(f, &name, &inst.operands)?;
        }
        line(f, "return", &self.results)?;
        self.callees.iter().enumerate().try_for_each(|(k, callee)| match callee {
            Callee::Traced { function, .. } => write!(f, "function{k} {{\n{function}}}\n"),
            Callee::Foreign(foreign) => writeln!(f, "function{k} = {}", foreign.name),
        })
    }
}

fn line(f: &mut fmt::Formatter<'_>, name: &str, operands: &[Value]) -> fmt::Result {
    f.write_str(name)?;
    operands.iter().try_for_each(|v| write!(f, " {v}"))?;
    writeln!(f)
}
