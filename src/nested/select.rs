//! From a batch to typed arrays, and closures on a batch's own values.

use std::fmt;
use std::panic::Location;

use super::layout::Layout;
use super::node::{Node, both};
use super::wide::moved;
use super::{Batch, Path};
use crate::array::{Flat, choose, zeros};
use crate::backend::{FaultKind, Site};
use crate::error::SourceLine;
use crate::ragged::{Lists, Rows};
use crate::trace::Form;
use crate::{Array, Element, IntoExpr, Operator, Ragged, Result, lit};

/// The search for a scalar of each slot for each scalar of an element.
#[derive(Clone, Copy)]
struct Search<'a> {
    path: &'a Path,
    /// Where the element has a value, unless it always does.
    is_shown: Option<&'a Flat>,
    at: SourceLine,
}

impl Search<'_> {
    fn scalars(self, node: &Node, form: &Form) -> Result<Vec<Flat>> {
        let at = self.at;
        let field = |place: usize, form: &Form| {
            let path = &node.schema.path_to(place, self.path);
            Search { path, ..self }.scalars(&node.layout.children()[place], form)
        };
        let parts: Result<Vec<_>> = match (form, &node.layout) {
            (Form::Optional(form), _) => return self.optional(node, form),
            (_, Layout::Nullable(..)) => return self.required(node, form),
            (&Form::Scalar(ty), Layout::Values(values)) if values.types() == [ty] => {
                return Ok(vec![values.clone()]);
            }
            (Form::Struct(fields), Layout::Struct(_)) => fields
                .iter()
                .map(|(name, form)| field(node.schema.place_of(name, self.path, at)?, form))
                .collect(),
            (Form::Tuple(forms), Layout::Struct(children)) if forms.len() == children.len() => {
                forms.iter().enumerate().map(|(place, form)| field(place, form)).collect()
            }
            (Form::Array(form, len), Layout::Struct(children)) if *len == children.len() => {
                (0..*len).map(|place| field(place, form)).collect()
            }
            (Form::Array(form, len), &Layout::Array(own, ref item)) if *len == own as usize => {
                let nth =
                    |place| node.slots.generate_words(at, |slot| slot * lit(own) + lit(place));
                (0..own).map(|place| self.scalars(&item.pick(&nth(place)?, at)?, form)).collect()
            }
            _ => Err(node.mismatch(form, self.path, at)),
        };
        Ok(parts?.concat())
    }

    /// A flag, and scalars that are zero where it is not set.
    fn optional(self, node: &Node, form: &Form) -> Result<Vec<Flat>> {
        let (at, Some(mask)) = (self.at, node.validity(self.at)?) else {
            return Ok(
                [vec![node.slots.all_set(self.at)?], self.scalars(node.required(), form)?].concat()
            );
        };
        let is_shown = both(self.is_shown, Some(&mask), at)?;
        let search = Search { is_shown: is_shown.as_ref(), ..self };
        let scalars = search.scalars(node.required(), form)?;
        let zeroed = scalars.iter().map(|scalar| scalar.zeroed_unless(&mask, at));
        [Ok(mask.clone())].into_iter().chain(zeroed).collect()
    }

    /// Scalars that have a fault for any null.
    fn required(self, node: &Node, form: &Form) -> Result<Vec<Flat>> {
        let (at, mut scalars) = (self.at, self.scalars(node.required(), form)?);
        if let Some(mask) = node.mask() {
            scalars[0] = moved(&[&scalars[0]], at, |first| {
                first[0].generate(at, |slot| {
                    let is_shown = self.is_shown.map_or(lit(true), |own| own.flag(slot));
                    Site(FaultKind::Null, at).passes(
                        slot,
                        (is_shown & !mask.flag(slot)).cast(),
                        lit(1),
                    );
                    first[0].get(slot).rest()
                })
            })?;
        }
        Ok(scalars)
    }
}

impl Flat {
    /// The same scalars where `mask` is set, and zero elsewhere.
    pub(super) fn zeroed_unless(&self, mask: &Self, at: SourceLine) -> Result<Self> {
        moved(&[self], at, |own| {
            let (own, types) = (own[0], own[0].types());
            own.generate(at, |slot| choose(mask.flag(slot), &own.get(slot).rest(), &zeros(&types)))
        })
    }

    /// The scalars of equally long arrays, side by side.
    pub(super) fn side_by_side(parts: &[Self], at: SourceLine) -> Result<Self> {
        // No kernel could put them together, so each must be a column already.
        let must_be_stored = !parts.iter().all(Self::is_computable);
        let part = |own: &Self| if must_be_stored { own.collect(at) } else { Ok(own.clone()) };
        match parts.split_at(parts.len() / 2) {
            ([], [only]) => Ok(only.clone()),
            (left, right) => part(&Self::side_by_side(left, at)?)?
                .zip(&part(&Self::side_by_side(right, at)?)?, at),
        }
    }

    /// For each code of an enum, its value in `table`. A hidden one may be past the end.
    pub(super) fn looked_up<T: Element>(&self, mut table: Vec<T>, at: SourceLine) -> Result<Self> {
        let past = table.len() as u32;
        table.push(T::all_zeros());
        let places = self.generate_words(at, |slot| self.word(slot).min(past))?;
        self.device.array(&table)?.flat()?.gather(&places, at)
    }
}

impl Node {
    /// Each slot as a `T`.
    pub fn typed<T: Element>(&self, path: &Path, at: SourceLine) -> Result<Flat> {
        self.in_form(&T::form(), path, at)
    }

    pub fn in_form(&self, form: &Form, path: &Path, at: SourceLine) -> Result<Flat> {
        Flat::side_by_side(&Search { path, is_shown: None, at }.scalars(self, form)?, at)
    }

    /// Whether it is an array, and that is what `form` is.
    fn is_array_for(&self, form: &Form) -> bool {
        let is_array =
            matches!(self.required().layout, Layout::Array(..)) && form.depth_of_arrays() > 0;
        is_array && self.depth() == 0 && self.depth_of_arrays() <= form.depth_of_arrays()
    }

    fn depth_of_arrays(&self) -> usize {
        self.item().map_or(0, |item| item.depth_of_arrays() + 1)
    }

    /// How many lists and arrays are around the values that have this `form`.
    fn depth_of(&self, form: &Form) -> usize {
        self.item().filter(|_| !self.is_array_for(form)).map_or(0, |item| item.depth_of(form) + 1)
    }

    pub fn lists(&self, form: &Form, path: &Path, at: SourceLine) -> Result<Lists> {
        let (mut node, mut levels, mut features) = (self.clone(), Vec::<Rows>::new(), 1);
        while let Some(items) = node.items(at)?.filter(|_| !node.is_array_for(form)) {
            match node.required().layout {
                Layout::Array(len, _)
                    if !levels.is_empty()
                        && items.depth_of(form) == 0
                        && !items.schema.required().is_string() =>
                {
                    features = len
                }
                _ => levels.extend(node.rows(at)?),
            }
            node = items;
        }
        let Some(rows) = levels.pop() else {
            return Err(self.mismatch(format_args!("[{form}]"), path, at));
        };
        Ok(Lists { outer: levels, rows, features, scalars: node.in_form(form, path, at)? })
    }
}

impl Form {
    fn depth_of_arrays(&self) -> usize {
        match self {
            Self::Optional(inner) => inner.depth_of_arrays(),
            Self::Array(item, _) => item.depth_of_arrays() + 1,
            _ => 0,
        }
    }
}

impl fmt::Display for Form {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use crate::notation::enclose;
        match self {
            Self::Scalar(ty) => write!(f, "{ty}"),
            Self::Optional(inner) => write!(f, "?{inner}"),
            Self::Array(item, len) => write!(f, "[{item}; {len}]"),
            Self::Tuple(parts) => enclose(f, ["(", ")"], parts, |f, part| part.fmt(f)),
            Self::Struct(fields) => {
                enclose(f, ["{", "}"], fields, |f, (name, form)| write!(f, "{name}: {form}"))
            }
        }
    }
}

/// # As typed arrays
///
/// These copy nothing, and a kernel binds only the columns that it reads. `T` must have the shape
/// of the values, or it is an [`Error::FieldMismatch`](crate::Error::FieldMismatch):
///
/// | `T` | takes |
/// |---|---|
/// | a scalar | that very type; the count that a date or a time is stored as; an enum's `u32` code |
/// | a struct from [`element!`](crate::element) | the fields of those names, among any others |
/// | a tuple | all the fields of a struct, in order |
/// | an array or a vector | an array of that length, or all the fields of a struct |
/// | `Option<T>` | anything that `T` does, optional or not |
///
/// An optional can also be taken without the `Option`, and then a null is an
/// [`UnexpectedNull`](crate::Error::UnexpectedNull) when a result is read.
impl Batch {
    /// Each row as a `T`.
    #[track_caller]
    pub fn array<T: Element>(&self) -> Result<Array<T>> {
        self.node.typed::<T>(&self.path, Location::caller()).map(Flat::typed)
    }

    /// Each innermost item as a `T`, in the same offsets. A null list is an empty row.
    ///
    /// Lists of lists give a nested array, and strings are lists of `u8`. A list of arrays gives
    /// items of that many features, unless `T` is the array.
    ///
    /// ```
    /// # use sprag::nested::{Batch, Datum, HostBatch};
    /// sprag::element! {
    ///     #[derive(Clone, Copy, Debug)]
    ///     struct Jet / JetExpr { pt: f32, eta: f32 }
    /// }
    /// # let device = sprag::Device::auto()?;
    /// # let jet = Datum::record([("eta", 0.5.into()), ("mass", 2.into()), ("pt", 30.into())]);
    /// # let host = HostBatch::from_rows(&"[{eta: f32, mass: f32, pt: f32}]".parse()?, [vec![jet], vec![]])?;
    /// # let events = Batch::record([("Jet", Batch::from_host(&device, &host)?)])?;
    /// let jets = events.field("Jet")?.ragged::<Jet>()?;
    /// assert_eq!(jets.count_rows(|jet| jet.eta.abs().lt(1.0))?.read().wait()?, [1, 0]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn ragged<T: Element>(&self) -> Result<Ragged<T>> {
        self.node.lists(&T::form(), &self.path, Location::caller()).map(Lists::typed)
    }

    /// The number of items in each row of a list, a map or an array, or of bytes in a string.
    /// A null list has none.
    #[track_caller]
    pub fn lengths(&self) -> Result<Array<u32>> {
        let at = self.line();
        let rows =
            self.node.rows(at)?.ok_or_else(|| self.node.mismatch("a list", &self.path, at))?;
        rows.lengths(at).map(Flat::typed)
    }

    /// `function` of each innermost value, in the same lists. A null stays null. This is lazy.
    #[track_caller]
    pub fn map<T: Element, U: Element, R: IntoExpr<U>>(
        &self,
        function: impl Fn(T::Expr) -> R,
    ) -> Result<Self> {
        self.derive(|root, at| {
            let (form, mut cursor) = (T::form(), self.cursor(&[], None, at)?);
            (0..root.depth_of(&form)).try_for_each(|_| cursor.go_to_items())?;
            let keeps_nulls = cursor.node.is_optional() && !matches!(form, Form::Optional(_));
            if keeps_nulls {
                cursor.enter(0)?;
            }
            let is_shown = cursor.is_shown.as_ref();
            let scalars = Search { path: &self.path, is_shown, at }.scalars(&cursor.node, &form)?;
            let values = Flat::side_by_side(&scalars, at)?.typed::<T>();
            let results = match is_shown {
                None => values.map(function),
                Some(own) => {
                    values.zip(&own.clone().typed::<bool>()).map::<U, _>(|(value, is_shown)| {
                        is_shown.then(|| function(value)).unwrap_or_zero()
                    })
                }
            };
            cursor.finish(Node::of_array(&results, at)?)
        })
    }

    /// Combines the items of each innermost list, or the bytes of each string, in order. It skips null items, and a null list
    /// gives a null. That is one pass.
    ///
    /// ```
    /// # use sprag::{Batch, HostBatch, Sum};
    /// # let device = sprag::Device::auto()?;
    /// let rows = [Some(vec![Some(3), None, Some(4)]), None, Some(vec![])];
    /// let lists = Batch::from_host(&device, &HostBatch::from_rows(&"?[?i32]".parse()?, rows)?)?;
    /// let sums = lists.reduce_rows::<i32>(Sum)?.array::<Option<i32>>()?;
    /// assert_eq!(sums.read().wait()?, [Some(7), None, Some(0)]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn reduce_rows<T: Element>(&self, operator: impl Operator<T>) -> Result<Self> {
        self.derive(|root, at| {
            let innermost = std::iter::successors(Some(root), |node| node.item()).last();
            let has_strings = innermost.is_some_and(|node| node.schema.required().is_string());
            root.around(
                (root.depth_of(&T::form()) + usize::from(has_strings)).saturating_sub(1),
                at,
                |node| {
                    let items =
                        node.lists(&Option::<T>::form(), &self.path, at)?.typed::<Option<T>>();
                    let items = items.map::<T, _>(|item| item.unwrap_or(operator.identity()));
                    Node::of_array(&items.reduce_rows(operator)?, at)?
                        .fitted(&node.slots, at)?
                        .masked_like(node, at)
                },
            )
        })
    }
}
