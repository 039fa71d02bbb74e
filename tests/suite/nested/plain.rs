//! The operations on batches, in plain Rust on rows.

use std::cmp::Ordering;

use sprag::nested::{Datum, Kind, Schema};

/// A field of a schema, or one of the field's own levels of items.
#[derive(Clone, Debug)]
pub struct Site {
    pub names: Vec<String>,
    /// How many lists and arrays are around it.
    pub depth: usize,
    /// Whether it is the field itself.
    pub is_field: bool,
    pub schema: Schema,
}

/// The root, and everything inside it.
pub fn sites(schema: &Schema) -> Vec<Site> {
    let mut sites =
        vec![Site { names: Vec::new(), depth: 0, is_field: false, schema: schema.clone() }];
    let mut next = 0;
    while let Some(site) = sites.get(next).cloned() {
        let field = |name: &str, schema: &Schema, depth| {
            let names = [&site.names[..], &[name.into()]].concat();
            Site { names, depth, is_field: true, schema: schema.clone() }
        };
        let (own, below) = (site.schema.required(), site.depth + 1);
        sites.extend(own.fields().iter().map(|own| field(&own.name, &own.schema, site.depth)));
        match own.kind() {
            Kind::List(item) | Kind::Array(item, _) => {
                sites.push(Site {
                    depth: below,
                    is_field: false,
                    schema: item.clone(),
                    ..site.clone()
                });
            }
            Kind::Map(_, value) => sites.push(field("value", value, below)),
            _ => {}
        }
        next += 1;
    }
    sites
}

pub fn items(list: &Datum) -> &[Datum] {
    if let Datum::List(items) = list { items } else { &[] }
}

pub fn project(datum: &Datum, names: &[String]) -> Datum {
    match (datum, names) {
        (_, []) => datum.clone(),
        (Datum::List(items), _) => {
            Datum::List(items.iter().map(|item| project(item, names)).collect())
        }
        (_, [name, rest @ ..]) => datum.get(name).map_or(Datum::Null, |field| project(field, rest)),
    }
}

/// The same lists, with what `change` makes of each value that is `depth` of them down.
pub fn map(datum: &Datum, depth: usize, change: &mut dyn FnMut(&Datum) -> Datum) -> Datum {
    match datum {
        _ if depth == 0 => change(datum),
        Datum::List(items) => {
            Datum::List(items.iter().map(|item| map(item, depth - 1, change)).collect())
        }
        _ => Datum::Null,
    }
}

/// Calls `change` on each value at `names` and `depth`, and on what `guide` has in the same lists.
pub fn visit(
    datum: &mut Datum,
    guide: &Datum,
    (names, depth): (&[String], usize),
    change: &mut dyn FnMut(&mut Datum, &Datum),
) {
    match (datum, names) {
        (datum, []) if depth == 0 => change(datum, guide),
        (Datum::List(own), _) => {
            for (place, item) in own.iter_mut().enumerate() {
                visit(
                    item,
                    items(guide).get(place).unwrap_or(&Datum::Null),
                    (names, depth - 1),
                    change,
                );
            }
        }
        (Datum::Struct(fields), [name, rest @ ..]) => {
            let (_, field) = fields.iter_mut().find(|(own, _)| own == name).unwrap();
            visit(field, guide, (rest, depth), change);
        }
        (Datum::Variant(own, value), [name, rest @ ..]) if own == name => {
            visit(value, guide, (rest, depth), change)
        }
        _ => {}
    }
}

/// The order of sort keys.
pub fn compare(a: &Datum, b: &Datum, schema: &Schema, is_descending: bool) -> Ordering {
    let own = schema.required();
    let order = match (a, b, own.kind()) {
        (Datum::Null, ..) | (_, Datum::Null, _) => (*a != Datum::Null).cmp(&(*b != Datum::Null)),
        (.., Kind::Enum(dictionary)) => {
            let place =
                |datum: &Datum| dictionary.entries().rows().position(|entry| entry == *datum);
            place(a).cmp(&place(b))
        }
        (Datum::Bool(a), Datum::Bool(b), _) => a.cmp(b),
        (Datum::Int(a), Datum::Int(b), _) => a.cmp(b),
        (Datum::Float(a), Datum::Float(b), _) => match a.partial_cmp(b) {
            Some(order) => order,
            None => return a.is_nan().cmp(&b.is_nan()),
        },
        (Datum::Text(a), Datum::Text(b), _) => a.cmp(b),
        (Datum::Bytes(a), Datum::Bytes(b), _) => a.cmp(b),
        (Datum::Struct(a), Datum::Struct(b), Kind::Struct(fields)) => {
            let each = |k: usize| compare(&a[k].1, &b[k].1, &fields[k].schema, is_descending);
            return (0..fields.len()).map(each).fold(Ordering::Equal, Ordering::then);
        }
        (Datum::Variant(a_name, a), Datum::Variant(b_name, b), Kind::Union(variants)) => {
            let [i, j] = [a_name, b_name]
                .map(|name| variants.iter().position(|own| own.name == *name).unwrap());
            if i == j {
                return compare(a, b, &variants[i].schema, is_descending);
            }
            i.cmp(&j)
        }
        _ => Ordering::Equal,
    };
    if is_descending { order.reverse() } else { order }
}
