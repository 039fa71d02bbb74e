//! The flat signature: the buffers that a schema is stored in, in order.

use super::layout::Layout;
use super::{Path, Schema};
use crate::Type;

/// One buffer of a schema's [signature](Schema::signature).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Leaf {
    /// Its place in the signature.
    pub position: usize,
    /// The field that it belongs to.
    pub path: Path,
    /// How many of that field's own lists and arrays it is inside.
    pub depth: usize,
    /// What it holds.
    pub role: Role,
    /// The type of its scalars.
    pub ty: Type,
}

/// What a [`Leaf`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Whether each value of an optional is there.
    Mask,
    /// The offsets of a list, a map or a string: one more than there are of those.
    Rows,
    /// The place of each value's variant in a union.
    Tags,
    /// The values, or the bytes of strings.
    Values,
}

impl Leaf {
    /// Text that no other leaf of its schema has. For values it is the path. Otherwise that is
    /// followed by `#mask`, `#rows` or `#tags`, and by any depth.
    pub fn key(&self) -> String {
        let role = match self.role {
            Role::Values => return self.path.to_string(),
            Role::Mask => "mask",
            Role::Rows => "rows",
            Role::Tags => "tags",
        };
        // As text, the path to a field with no name is also that to the rows.
        let mark = if self.path.names() == [""] { "##" } else { "#" };
        match self.depth {
            0 => format!("{}{mark}{role}", self.path),
            depth => format!("{}{mark}{role}{depth}", self.path),
        }
    }
}

impl Schema {
    /// The buffers that it is stored in: depth first, and each node's own before its children's.
    ///
    /// ```
    /// let schema: sprag::Schema = "{n: u8, tags: ?[text]}".parse()?;
    /// let keys: Vec<_> = schema.signature().iter().map(|leaf| leaf.key()).collect();
    /// assert_eq!(keys, ["n", "tags#mask", "tags#rows", "tags#rows1", "tags"]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    pub fn signature(&self) -> Vec<Leaf> {
        let mut leaves = Vec::new();
        self.add_leaves(&Path::ROOT, 0, &mut leaves);
        leaves
    }

    fn add_leaves(&self, path: &Path, depth: usize, leaves: &mut Vec<Leaf>) {
        let layout = self.layout();
        let own = match layout {
            Layout::Values(ty) => Some((Role::Values, ty)),
            Layout::Nullable(..) => Some((Role::Mask, Type::Bool)),
            Layout::List(..) => Some((Role::Rows, Type::U32)),
            Layout::Union(ty, _) => Some((Role::Tags, ty)),
            Layout::Array(..) | Layout::Struct(_) => None,
        };
        let position = leaves.len();
        leaves.extend(own.map(|(role, ty)| Leaf { position, path: path.clone(), depth, role, ty }));
        match layout {
            Layout::Nullable(_, inner) => inner.add_leaves(path, depth, leaves),
            Layout::List(_, item) | Layout::Array(_, item) => {
                item.add_leaves(path, depth + 1, leaves)
            }
            _ => {
                for field in self.fields() {
                    field.schema.add_leaves(&path.child(&field.name), 0, leaves);
                }
            }
        }
    }
}
