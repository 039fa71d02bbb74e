//! Batches that change on a device between import and export.

use std::path::Path;
use std::sync::Arc;

use sprag::Device;
use sprag::io::arrow;
use sprag::io::arrow::arrow_array::{Array, LargeStringArray, RecordBatch};
use sprag::io::arrow::arrow_schema::{DataType, Field, Schema};
use sprag::nested::{Batch, Datum, HostBatch};

use super::arrays::{assert_equal, spellings, words};
use crate::support::Outcome;

super::list_trials!(
    a_device_keeps_the_spellings,
    columns_can_become_fields,
    a_spelling_stays_only_where_it_fits,
    keys_widen_when_entries_outgrow_them,
);

fn a_device_keeps_the_spellings(folder: &Path) -> Outcome {
    let (device, path) = (Device::cpu(), folder.join("a.arrow"));
    arrow::write(&path, &Batch::from_arrow(&device, &spellings())?).wait()?;
    assert_equal(&arrow::read(&device, &path)?.read_arrow().wait()?, &spellings());
    Ok(())
}

/// arrow-rs refuses in a struct what it allows in a batch: a union with nulls that is not nullable.
fn columns_can_become_fields(folder: &Path) -> Outcome {
    let record = spellings().project(&[15])?;
    let field = record.schema().field(0).clone().with_nullable(false);
    let record = RecordBatch::try_new(Schema::new(vec![field]).into(), record.columns().into())?;
    let batch = Batch::from_arrow(&Device::cpu(), &record)?;
    assert_equal(&batch.read_arrow().wait()?, &record);

    let nested = Batch::record([("all", batch)])?.read_host().wait()?;
    arrow::write_host(folder.join("a.arrow"), &nested)?;
    assert_eq!(arrow::read_host(folder.join("a.arrow"))?, nested);
    Ok(())
}

fn a_spelling_stays_only_where_it_fits(_: &Path) -> Outcome {
    let column = Arc::new(LargeStringArray::from(vec![Some("{}"), None]));
    let json = [("ARROW:extension:name", "arrow.json"), ("unit", "none")];
    let field = Field::new("x", column.data_type().clone(), true).with_metadata(json);
    let schema = Schema::new(vec![field.clone()]).with_metadata([("by", "us")]);
    let record = RecordBatch::try_new(schema.clone().into(), vec![column])?;
    let filled = Batch::from_arrow(&Device::cpu(), &record)?.fill_nulls("x", "[]")?;
    let found = filled.rename_field("x", "y")?.read_arrow().wait()?.schema();
    assert_eq!(*found.field(0), field.with_name("y").with_nullable(false));
    assert_eq!(found.metadata, schema.metadata);

    // A map that has lost its values is a list.
    let batch = Batch::from_arrow(&Device::cpu(), &spellings().project(&[13, 14])?)?;
    let batch = batch.without_field("13/b")?.without_field("14/value")?;
    let found = batch.read_arrow().wait()?;
    let [DataType::Struct(fields), DataType::List(_)] = [0, 1].map(|k| found.column(k).data_type())
    else {
        panic!("expected a struct and a list, found {}", found.schema());
    };
    assert!(matches!(fields[0].data_type(), DataType::LargeList(_)));
    assert_eq!(HostBatch::from_arrow(&found)?, batch.read_host().wait()?);
    Ok(())
}

fn keys_widen_when_entries_outgrow_them(_: &Path) -> Outcome {
    let (device, names) = (Device::cpu(), Vec::from_iter((0..129).map(|k| k.to_string())));
    let part = |names: &[String]| {
        Batch::from_arrow(&device, &words(names.iter().map(|name| Some(name.as_str()))))
    };
    for (len, key) in [(128, DataType::Int8), (129, DataType::Int32)] {
        let both = Batch::concat([&part(&names[..100])?, &part(&names[100..len])?])?;
        let record = both.read_arrow().wait()?;
        let expected = DataType::Dictionary(key.into(), DataType::Utf8.into());
        assert_eq!(*record.column(0).data_type(), expected);
        let rows = names[..len].iter().map(|name| Datum::record([("x", name.as_str().into())]));
        assert!(HostBatch::from_arrow(&record)?.rows().eq(rows));
    }
    Ok(())
}
