//! Each operation on whole batches, for random schemas, against the same on plain rows.

use fastrand::Rng;
use sprag::nested::{Batch, Datum, Kind, Schema};
use sprag::{Device, Result};

use super::model::{self, parse, read, upload};
use super::plain::{self, Site, items, sites, visit};
use crate::support::Outcome;

tests!(every_operation_agrees_with_plain_rows);

/// What a GPU is always given, since it has time for only a few random schemas.
const RICH: &str =
    "{n: ?i64, s: ?{t: text, l: [?{x: f64, w: ?[u8]}]}, u: union{a: [bool; 2], e: ?enum(p, q)}}";

struct Case<'a> {
    device: &'a Device,
    rng: Rng,
    batch: Batch,
    rows: Vec<Datum>,
}

type Step = fn(&mut Case) -> Result<()>;

const STEPS: [(&str, Step); 11] = [
    ("nest", |case| case.nest()),
    ("field", |case| case.field()),
    ("sort", |case| case.sort()),
    ("concat_at", |case| case.concat_at()),
    ("filter", |case| case.filter()),
    ("concat", |case| case.concat()),
    ("with_field", |case| case.with_field()),
    ("fill_nulls", |case| case.fill_nulls()),
    ("take", |case| case.take()),
    ("drop_nulls", |case| case.drop_nulls()),
    ("slice", |case| case.slice()),
];

/// One body, so that each device compiles the kernels once. Each step is given the last one's result.
fn every_operation_agrees_with_plain_rows(device: &Device) -> Outcome {
    let is_cpu = device.name() == Device::cpu().name();
    let seeds = if is_cpu {
        600
    } else if crate::tests_all_tunings() {
        20
    } else {
        1
    };
    for seed in 0..seeds {
        let mut rng = Rng::with_seed(seed);
        let schema = if seed % 10 == 0 { parse(RICH) } else { model::record(&mut rng, 3) };
        let len = if seed % 10 == 0 { 40 } else { rng.usize(..12) };
        let rows = model::rows(&mut rng, &schema, len);
        let mut case = Case { device, batch: upload(device, &schema, &rows)?, rng, rows };
        let mut steps = STEPS;
        if seed > 0 {
            case.rng.shuffle(&mut steps);
        }
        for (name, step) in steps {
            let context = format!("{name}, with seed {seed}, of {}", case.batch.schema());
            let found = step(&mut case).and_then(|()| case.batch.read_host().wait());
            let found = found.map_err(|error| format!("{context}: {error}"))?;
            assert_eq!(found.rows().collect::<Vec<_>>(), case.rows, "{context}");
        }
    }
    Ok(())
}

/// The lists and arrays of `shape`, down to `depth`, around `item`.
fn around(shape: &Schema, depth: usize, item: &Schema) -> Result<Schema> {
    let kind = match shape.required().kind() {
        _ if depth == 0 => return Ok(item.clone()),
        Kind::Array(own, len) => Kind::Array(around(own, depth - 1, item)?, *len),
        Kind::List(own) => Kind::List(around(own, depth - 1, item)?),
        _ => Kind::List(item.clone()),
    };
    Ok(Schema::new(kind)?.optional())
}

impl Case<'_> {
    fn site(&mut self, is_wanted: impl Fn(&Site) -> bool) -> Option<Site> {
        self.rng
            .choice(sites(self.batch.schema()).into_iter().filter(is_wanted).collect::<Vec<_>>())
    }

    fn list(&mut self) -> Option<Site> {
        self.site(|site| matches!(site.schema.required().kind(), Kind::List(_) | Kind::Map(..)))
    }

    /// A batch with a value of `schema` for each value at `site`, and its rows.
    fn beside(
        &mut self,
        site: &Site,
        schema: &Schema,
        mut value: impl FnMut(&mut Rng, &Datum) -> Datum,
    ) -> Result<(Batch, Vec<Datum>)> {
        let schema = around(self.batch.field(&site.names[..])?.schema(), site.depth, schema)?;
        let row = |row| {
            plain::map(&plain::project(row, &site.names), site.depth, &mut |own| {
                value(&mut self.rng, own)
            })
        };
        let rows: Vec<_> = self.rows.iter().map(row).collect();
        Ok((upload(self.device, &schema, &rows)?, rows))
    }

    fn change(
        &mut self,
        site: &Site,
        guides: &[Datum],
        mut change: impl FnMut(&mut Datum, &Datum),
    ) {
        for (row, guide) in self.rows.iter_mut().zip(guides) {
            visit(row, guide, (&site.names, site.depth), &mut change);
        }
    }

    /// Rearranges one list's items and then the rows, each by a list of `schema` that `choose` gives.
    fn rearrange(
        &mut self,
        schema: &Schema,
        choose: impl Fn(&mut Rng, usize) -> Vec<Datum>,
        on_device: impl Fn(&Batch, &[String], &Batch) -> Result<Batch>,
        on_host: impl Fn(&[Datum], &[Datum]) -> Vec<Datum>,
    ) -> Result<()> {
        if let Some(site) = self.list() {
            let list = Schema::new(Kind::List(schema.clone()))?;
            let (operand, guides) =
                self.beside(&site, &list, |rng, own| choose(rng, items(own).len()).into())?;
            self.batch = on_device(&self.batch, &site.names, &operand)?;
            self.change(&site, &guides, |list, guide| {
                if let Datum::List(own) = list {
                    *own = on_host(own, items(guide));
                }
            });
        }
        let guides = choose(&mut self.rng, self.rows.len());
        self.batch = on_device(&self.batch, &[], &upload(self.device, schema, &guides)?)?;
        self.rows = on_host(&self.rows, &guides);
        Ok(())
    }

    fn filter(&mut self) -> Result<()> {
        self.rearrange(
            &parse("?bool"),
            |rng, len| {
                (0..len).map(|_| (rng.u8(..8) > 0).then(|| rng.u8(..8) > 0).into()).collect()
            },
            |batch, names, mask| batch.filter_at(names, mask),
            |own, mask| {
                (0..own.len()).filter(|&k| mask[k] == true.into()).map(|k| own[k].clone()).collect()
            },
        )
    }

    fn take(&mut self) -> Result<()> {
        let at = |own: &[Datum], index: &Datum| match index {
            Datum::Int(index) => own[*index as usize].clone(),
            _ => unreachable!(),
        };
        self.rearrange(
            &parse("u32"),
            |rng, len| {
                (0..rng.usize(len / 2..=2 * len)).map(|_| rng.u32(..len as u32).into()).collect()
            },
            |batch, names, indices| batch.take_at(names, indices).wait(),
            |own, indices| indices.iter().map(|index| at(own, index)).collect(),
        )
    }

    fn sort(&mut self) -> Result<()> {
        let has_list = |site: &Site| {
            matches!(
                site.schema.required().kind(),
                Kind::List(_) | Kind::Map(..) | Kind::Array(..) | Kind::Opaque(..)
            )
        };
        let mut keys = parse("{t: ?text, f: f64}");
        if self.rows.len() != 40 {
            keys = std::iter::repeat_with(|| model::schema(&mut self.rng, 2))
                .find(|own| !sites(own).iter().any(has_list))
                .unwrap();
        }
        let is_descending = self.rng.bool();
        self.rearrange(
            &keys,
            |rng, len| model::rows(rng, &keys, len),
            |batch, names, keys| {
                batch.sort_at(names, if is_descending { keys.descending()? } else { keys.clone() })
            },
            |own, guides| {
                let mut order: Vec<_> = (0..own.len()).collect();
                order
                    .sort_by(|&a, &b| plain::compare(&guides[a], &guides[b], &keys, is_descending));
                order.into_iter().map(|k| own[k].clone()).collect()
            },
        )
    }

    fn nest(&mut self) -> Result<()> {
        let (schema, mut leaves) = (self.batch.schema().clone(), self.batch.flatten());
        assert!(
            leaves
                .iter()
                .map(|(key, ty)| (key.into(), ty))
                .eq(schema.signature().iter().map(|leaf| (leaf.key(), leaf.ty)))
        );
        assert_eq!(read(&Batch::nest(&schema, &leaves).wait()?)?, self.rows);
        // The same again, from arrays that it cannot know to be sound.
        for leaf in schema.signature().iter().filter(|_| self.rng.bool()) {
            let key = leaf.key();
            match leaf.ty {
                sprag::Type::Bool => leaves.insert(&key, &leaves.get::<bool>(&key)?)?,
                sprag::Type::U8 => leaves.insert(&key, &leaves.get::<u8>(&key)?)?,
                sprag::Type::U32 => leaves
                    .insert(&key, &self.device.array(&leaves.get::<u32>(&key)?.read().wait()?)?)?,
                _ => {}
            }
        }
        self.batch = Batch::nest(&schema, &leaves).wait()?;
        assert_eq!(*self.batch.schema(), schema);
        Ok(())
    }

    fn field(&mut self) -> Result<()> {
        let site = self.site(|_| true).unwrap();
        let field = self.batch.field(&site.names[..])?;
        let expected: Vec<_> =
            self.rows.iter().map(|row| plain::project(row, &site.names)).collect();
        assert_eq!(read(&field)?, expected, "{site:?}");
        let is_valid = |row| plain::map(row, site.depth, &mut |own| (*own != Datum::Null).into());
        assert_eq!(
            read(&field.is_valid(site.depth)?)?,
            expected.iter().map(is_valid).collect::<Vec<_>>()
        );
        Ok(())
    }

    fn with_field(&mut self) -> Result<()> {
        let site =
            self.site(|site| matches!(site.schema.required().kind(), Kind::Struct(_))).unwrap();
        let schema = model::schema(&mut self.rng, 1);
        let (values, guides) = self.beside(&site, &schema, |rng, _| model::datum(rng, &schema))?;
        let path = |name: &str| sprag::nested::Path::from(&site.names[..]).child(name);
        self.batch =
            self.batch.with_field(path("new"), &values)?.with_field(path("gone"), &values)?;
        self.batch = self.batch.without_field(path("gone"))?.rename_field(path("new"), "n/w")?;
        self.change(&site, &guides, |parent, value| {
            if let Datum::Struct(fields) = parent {
                fields.push(("n/w".into(), value.clone()));
            }
        });
        Ok(())
    }

    fn concat(&mut self) -> Result<()> {
        let more = model::rows(&mut self.rng, self.batch.schema(), 3);
        let other = upload(self.device, self.batch.schema(), &more)?;
        self.batch = Batch::concat([&other, &self.batch, &other])?;
        self.rows = [&more[..], &self.rows, &more].concat();
        Ok(())
    }

    fn concat_at(&mut self) -> Result<()> {
        let Some(site) = self.list() else { return Ok(()) };
        let (other, guides) =
            self.beside(&site, &site.schema, |rng, _| model::datum(rng, &site.schema))?;
        self.batch = self.batch.concat_at(&site.names[..], site.depth + 1, other)?;
        self.change(&site, &guides, |list, more| {
            if let Datum::List(own) = list {
                own.extend_from_slice(items(more));
            }
        });
        Ok(())
    }

    fn fill_nulls(&mut self) -> Result<()> {
        let is_optional = |site: &Site| site.schema != *site.schema.required();
        let Some(site) = self.site(|site| site.is_field && is_optional(site)) else {
            return Ok(());
        };
        let value = model::datum(&mut self.rng, site.schema.required());
        if value != Datum::Null {
            self.batch = self.batch.fill_nulls(&site.names[..], value.clone())?;
            assert!(
                !sites(self.batch.schema())
                    .iter()
                    .any(|own| own.is_field && own.names == site.names && is_optional(own))
            );
            self.change(&site, &self.rows.clone(), |own, _| {
                if *own == Datum::Null {
                    *own = value.clone();
                }
            });
        }
        Ok(())
    }

    fn drop_nulls(&mut self) -> Result<()> {
        let all = sites(self.batch.schema());
        let has_array = |names: &[String]| {
            all.iter().any(|own| {
                names.starts_with(&own.names)
                    && matches!(own.schema.required().kind(), Kind::Array(..))
            })
        };
        let Some(site) = self.site(|site| site.is_field && !has_array(&site.names)) else {
            return Ok(());
        };
        self.batch = self.batch.drop_nulls(&site.names[..])?;
        let mut rows = Datum::List(std::mem::take(&mut self.rows));
        drop_nulls(&mut rows, &site.names, site.depth + 1);
        self.rows = items(&rows).to_vec();
        Ok(())
    }

    fn slice(&mut self) -> Result<()> {
        let start = self.rows.len() / 8;
        self.batch = self.batch.slice(start..)?;
        if self.rng.bool() {
            self.batch = self.batch.shrink_to_fit().wait()?;
        }
        self.rows.drain(..start);
        Ok(())
    }
}

/// Returns whether the field, which is `depth` lists down, is null with no list left to drop it from.
fn drop_nulls(datum: &mut Datum, names: &[String], depth: usize) -> bool {
    match (datum, names) {
        (Datum::List(items), _) => {
            items.retain_mut(|item| !drop_nulls(item, names, depth.saturating_sub(1)));
            false
        }
        (Datum::Struct(fields), [name, rest @ ..]) => {
            drop_nulls(&mut fields.iter_mut().find(|(own, _)| own == name).unwrap().1, rest, depth)
        }
        (Datum::Variant(own, value), [name, rest @ ..]) if own == name => {
            drop_nulls(value, rest, depth)
        }
        (Datum::Null, _) | (Datum::Variant(..), [_, ..]) => depth == 0,
        _ => false,
    }
}
