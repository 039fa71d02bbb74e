//! Makes a user's WGSL safe to splice into a kernel.
//!
//! The source is validated by itself, so it can refer to nothing of ours. What is spliced is naga's
//! own printing of it, with every global name replaced, so it can clash with nothing either.

use std::hash::BuildHasher;

use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{ArraySize, Handle, Module, ScalarKind, TypeInner};
use rustc_hash::FxBuildHasher;

use super::body::fields;
use super::list;
use crate::ir::Type;

/// The name and the WGSL of a [`Foreign`](crate::ir::Foreign) that calls the last function in
/// `source`, or what is wrong with that.
pub(crate) fn import(
    source: &str,
    args: &[Type],
    results: &[Type],
) -> Result<(String, String), String> {
    let name = format!("foreign_{:016x}_call", FxBuildHasher.hash_one(source));
    let wrapper = wrapper(&parse(source)?.0, &name, args, results)?;
    let (mut module, info) = parse(&format!("{source}\n{wrapper}"))?;
    rename(&mut module, &name);
    let wgsl =
        naga::back::wgsl::write_string(&module, &info, naga::back::wgsl::WriterFlags::empty());
    let wgsl = wgsl.map_err(|error| error.to_string())?;
    if wgsl.contains("Barrier(") {
        return Err("a WGSL function runs for one item, and cannot have a barrier".into());
    }
    Ok((name, wgsl))
}

fn parse(source: &str) -> Result<(Module, ModuleInfo), String> {
    let module = naga::front::wgsl::parse_str(source).map_err(|e| e.emit_to_string(source))?;
    if module.global_variables.len() + module.overrides.len() + module.entry_points.len() > 0 {
        return Err("the WGSL may declare only functions, constants and types".into());
    }
    let capabilities = Capabilities::FLOAT64
        | Capabilities::SHADER_INT64
        | Capabilities::SHADER_FLOAT16_IN_FLOAT32;
    let info = Validator::new(ValidationFlags::all(), capabilities).validate(&module);
    Ok((module, info.map_err(|error| error.emit_to_string(source))?))
}

/// A function of scalars that calls the one that `module`'s source ends with.
fn wrapper(module: &Module, name: &str, args: &[Type], results: &[Type]) -> Result<String, String> {
    let start =
        |&(handle, _): &(_, _)| module.functions.get_span(handle).to_range().map(|r| r.start);
    let (_, function) =
        module.functions.iter().max_by_key(start).ok_or("the WGSL has no function")?;
    let callee = function.name.as_deref().unwrap_or_default();

    let (mut taken, mut given) = (Scalars::new(module), Scalars::new(module));
    let arg = format!("{name}_a");
    let passed = function.arguments.iter().map(|argument| taken.walk(argument.ty, "", &arg));
    let passed = list(passed.collect::<Result<Vec<_>, _>>()?);
    if let Some(result) = &function.result {
        given.walk(result.ty, "result", "")?;
    }
    for (verb, found, expected) in [("takes", &taken, args), ("returns", &given, results)] {
        if found.types != expected {
            let [found, expected] =
                [&found.types[..], expected].map(|types| list(types.iter().map(Type::to_string)));
            return Err(format!(
                "`{callee}` {verb} ({found}), but its Rust twin {verb} ({expected})"
            ));
        }
    }
    Ok(format!(
        "struct {name}_results {{ {} }}\nfn {name}({}) -> {name}_results {{
            let result = {callee}({passed});\nreturn {name}_results({});\n}}",
        fields("r", results),
        fields(&arg, args),
        list(given.paths),
    ))
}

/// The scalars in some values, in order.
struct Scalars<'a> {
    module: &'a Module,
    types: Vec<Type>,
    /// The expression that picks each out of its value.
    paths: Vec<String>,
}

impl<'a> Scalars<'a> {
    /// WGSL allows no more parameters than this.
    const MOST: usize = 255;

    fn new(module: &'a Module) -> Self {
        Self { module, types: Vec::new(), paths: Vec::new() }
    }

    /// Adds those of the value at `path`. Returns the expression that makes it from numbered `parts`.
    fn walk(&mut self, ty: Handle<naga::Type>, path: &str, parts: &str) -> Result<String, String> {
        let ty = &self.module.types[ty];
        let (constructor, inside): (String, Result<Vec<String>, String>) = match ty.inner {
            TypeInner::Scalar(scalar) => return self.scalar(scalar, path.into(), parts),
            TypeInner::Vector { size, scalar } => {
                let each = |k| self.scalar(scalar, format!("{path}[{k}]"), parts);
                (format!("vec{}", size as u8), (0..size as u8).map(each).collect())
            }
            TypeInner::Matrix { columns, rows, scalar } => {
                let (columns, rows) = (columns as u8, rows as u8);
                let each =
                    |k| self.scalar(scalar, format!("{path}[{}][{}]", k / rows, k % rows), parts);
                (format!("mat{columns}x{rows}"), (0..columns * rows).map(each).collect())
            }
            TypeInner::Array { base, size: ArraySize::Constant(len), .. } => {
                let each = |k| self.walk(base, &format!("{path}[{k}]"), parts);
                ("array".into(), (0..len.get()).map(each).collect())
            }
            TypeInner::Struct { ref members, .. } => {
                let each = |member: &naga::StructMember| {
                    let name = member.name.as_deref().unwrap_or_default();
                    self.walk(member.ty, &format!("{path}.{name}"), parts)
                };
                (ty.name.clone().unwrap_or_default(), members.iter().map(each).collect())
            }
            _ => return Err("a WGSL function must take and return plain values".into()),
        };
        Ok(format!("{constructor}({})", list(inside?)))
    }

    fn scalar(
        &mut self,
        scalar: naga::Scalar,
        path: String,
        parts: &str,
    ) -> Result<String, String> {
        if self.types.len() == Self::MOST {
            return Err(format!(
                "a WGSL function may take or return at most {} scalars",
                Self::MOST
            ));
        }
        self.types.push(match (scalar.kind, scalar.width) {
            (ScalarKind::Uint, 8) => Type::U64,
            (ScalarKind::Uint, _) => Type::U32,
            (ScalarKind::Sint, 8) => Type::I64,
            (ScalarKind::Sint, _) => Type::I32,
            (ScalarKind::Float, 8) => Type::F64,
            (ScalarKind::Float, _) => Type::F32,
            _ => Type::Bool,
        });
        self.paths.push(path);
        Ok(format!("{parts}{}th", self.types.len() - 1))
    }
}

/// Numbers every name that the whole shader would see, but those of the wrapper called `prefix`.
fn rename(module: &mut Module, prefix: &str) {
    let mut count = 0;
    let mut replace = |name: &mut Option<String>| {
        // Those with two underscores are WGSL's own.
        if let Some(name) = name.as_mut().filter(|n| !n.starts_with(prefix) && !n.starts_with("__"))
        {
            count += 1;
            *name = format!("{prefix}_{count}");
        }
    };
    module.functions.iter_mut().for_each(|(_, function)| replace(&mut function.name));
    module.constants.iter_mut().for_each(|(_, constant)| replace(&mut constant.name));
    let types: Vec<_> = module.types.iter().map(|(handle, ty)| (handle, ty.clone())).collect();
    for (handle, mut ty) in types {
        replace(&mut ty.name);
        if ty != module.types[handle] {
            module.types.replace(handle, ty);
        }
    }
}
