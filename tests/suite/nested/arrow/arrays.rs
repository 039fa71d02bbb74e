//! Arrays that arrow-rs made, to a batch and back.

use std::path::Path;
use std::sync::Arc;

use sprag::io::arrow::arrow_array::builder::{
    Int32Builder, MapBuilder, MapFieldNames, StringBuilder,
};
use sprag::io::arrow::arrow_array::types::{Int8Type, Int32Type, IntervalMonthDayNano};
use sprag::io::arrow::arrow_array::*;
use sprag::io::arrow::arrow_buffer::{NullBuffer, OffsetBuffer};
use sprag::io::arrow::arrow_schema::{self, DataType, Field, FieldRef, UnionFields};
use sprag::nested::{Batch, HostBatch, Schema};
use sprag::{Device, Error};

use super::{host_of, single};
use crate::support::{Outcome, assert_array};

super::list_trials!(
    a_sliced_list_has_only_its_own_items,
    values_behind_a_null_are_left_out,
    every_slice_of_every_spelling_comes_back_equal,
    views_may_overlap_and_be_out_of_order,
    what_has_no_schema_is_refused,
);

fn item(data_type: DataType) -> FieldRef {
    Field::new("element", data_type, false).into()
}

fn ints(values: impl IntoIterator<Item = i32>) -> ArrayRef {
    Arc::new(Int32Array::from_iter_values(values))
}

fn valid<const N: usize>(flags: [u8; N]) -> Option<NullBuffer> {
    Some(flags.iter().map(|&flag| flag == 1).collect())
}

fn a_sliced_list_has_only_its_own_items(_: &Path) -> Outcome {
    let offsets = OffsetBuffer::from_lengths([0, 0, 2, 1, 1]);
    let lists = ListArray::new(item(DataType::Int32), offsets, ints([4, 6, 9, 1]), None);
    let host = HostBatch::from_arrow(&single(Arc::new(lists.slice(2, 2))))?;
    assert_eq!(host, host_of("[i32]", [vec![4, 6], vec![9]]));
    Ok(())
}

fn values_behind_a_null_are_left_out(_: &Path) -> Outcome {
    let (offsets, items) = (OffsetBuffer::from_lengths([2, 3, 1]), ints([3, 4, 100, 200, 300, 8]));
    let lists = ListArray::new(item(DataType::Int32), offsets, items, valid([1, 0, 1]));
    let record = single(Arc::new(lists));
    let batch = Batch::from_arrow(&Device::cpu(), &record)?;
    assert_eq!(batch.read_arrow().wait()?, record);

    let lists = batch.field("x")?;
    let ragged = lists.ragged::<i32>()?;
    assert_array(&ragged.flatten(), &[3, 4, 8]);
    assert_array(&ragged.sum_rows()?, &[7, 0, 8]);
    assert_array(&lists.is_valid(0)?.array::<bool>()?, &[true, false, true]);
    Ok(())
}

/// Five rows of each type that is not a default spelling, with other values behind its nulls.
pub fn spellings() -> RecordBatch {
    let long = "more than twelve bytes, 矢";
    let texts = || [Some("a"), None, Some(long), Some(""), Some("twelve bytes")];
    let bytes = || texts().map(|text| text.map(str::as_bytes)).to_vec();
    let (int, nulls) = (|| item(DataType::Int32), || valid([1, 0, 1, 1, 0]));
    let flags = Arc::new(BooleanArray::from(vec![Some(true), None, Some(false), None, Some(true)]));
    let variants = [("n", DataType::Int32, false), ("b", DataType::Boolean, true)];
    let variants = variants.map(|(name, ty, is_nullable)| Field::new(name, ty, is_nullable));
    let union = |offsets: Option<Vec<i32>>| {
        let fields = UnionFields::try_new([127, 3], variants.clone()).unwrap();
        let (codes, children) = (vec![3, 127, 127, 3, 3].into(), vec![ints(1..6), flags.clone()]);
        Arc::new(UnionArray::try_new(fields, codes, offsets.map(Into::into), children).unwrap())
    };
    let names = MapFieldNames { entry: "pair".into(), key: "k".into(), value: "v".into() };
    let mut map = MapBuilder::new(Some(names), StringBuilder::new(), Int32Builder::new());
    for row in 0..5 {
        map.keys().append_value(long);
        map.values().append_option((row != 2).then_some(row));
        map.append(row != 1).unwrap();
    }
    let (entry, offsets, entries, map_nulls, _) = map.finish().into_parts();
    let lengths = || OffsetBuffer::from_lengths([1, 2, 0, 3, 1]);
    let large = Arc::new(LargeListArray::new(int(), lengths(), ints(0..7), None));
    let (starts, sizes) = ([4, 0, 1, 0, 2], [2, 6, 3, 0, 1]);
    let wide = |values: [i32; 5]| values.into_iter().map(i64::from).collect();
    let keys = UInt8Array::new(vec![4, 200, 1, 0, 9].into(), nulls());
    let interval = |days| IntervalMonthDayNano::new(1, days, -3);

    let columns: [ArrayRef; _] = [
        Arc::new(LargeStringArray::from_iter(texts())),
        Arc::new(StringViewArray::from_iter(texts())),
        Arc::new(LargeBinaryArray::from(bytes())),
        Arc::new(BinaryViewArray::from(bytes())),
        Arc::new(FixedSizeBinaryArray::new(2, b"0123456789".into(), nulls())),
        Arc::new(FixedSizeBinaryArray::new(0, b"".into(), nulls())),
        Arc::new(Decimal128Array::new((-2..3).collect(), nulls())),
        Arc::new(Decimal32Array::from_iter_values(-2..3)),
        Arc::new(IntervalMonthDayNanoArray::from_iter_values((0..5).map(interval))),
        Arc::new(NullArray::new(5)),
        Arc::new(FixedSizeListArray::new(int(), 2, ints(0..10), nulls())),
        Arc::new(ListViewArray::new(
            int(),
            starts.to_vec().into(),
            sizes.to_vec().into(),
            ints(0..6),
            nulls(),
        )),
        Arc::new(LargeListViewArray::new(int(), wide(starts), wide(sizes), ints(0..6), None)),
        Arc::new(StructArray::new(
            vec![Field::new("l", large.data_type().clone(), false), variants[1].clone()].into(),
            vec![large, flags.clone()],
            nulls(),
        )),
        Arc::new(MapArray::new(entry, offsets, entries, map_nulls, true)),
        union(None),
        union(Some(vec![0, 2, 4, 1, 4])),
        Arc::new(DictionaryArray::new(keys, Arc::new(StringViewArray::from_iter(texts())))),
        Arc::new(DictionaryArray::new(Int64Array::from_iter_values(0..5), ints([7, 7, 8, 9, 7]))),
    ];
    let fields = columns.iter().enumerate().map(|(place, column)| {
        Field::new(place.to_string(), column.data_type().clone(), column.is_nullable())
            .with_dict_is_ordered(true)
            .with_metadata([("place", place.to_string())])
    });
    let schema = arrow_schema::Schema::new(Vec::from_iter(fields)).with_metadata([("by", "us")]);
    RecordBatch::try_new(schema.into(), columns.into()).unwrap()
}

/// Arrow's own equality leaves out whether a dictionary is ordered.
pub fn assert_equal(found: &RecordBatch, expected: &RecordBatch) {
    let ordered = |batch: &RecordBatch| {
        Vec::from_iter(batch.schema().flattened_fields().iter().map(|own| own.dict_is_ordered()))
    };
    assert_eq!((found.schema(), ordered(found)), (expected.schema(), ordered(expected)));
    assert_eq!(found.num_rows(), expected.num_rows());
    found.columns().iter().zip(expected.columns()).for_each(|(a, b)| assert_eq!(a, b));
}

fn every_slice_of_every_spelling_comes_back_equal(_: &Path) -> Outcome {
    let whole = spellings();
    let rows = Vec::from_iter(HostBatch::from_arrow(&whole)?.rows());
    for (start, len) in (0..=5).flat_map(|start| (0..=5 - start).map(move |len| (start, len))) {
        let host = HostBatch::from_arrow(&whole.slice(start, len))?;
        assert_eq!(Vec::from_iter(host.rows()), rows[start..start + len]);
        assert_equal(&host.to_arrow()?, &whole.slice(start, len));

        // Rebuilding from rows leaves hidden slots blank, so the buffers agree only if both do.
        let buffers = |host: &HostBatch| {
            let record = host.to_arrow().unwrap().project(&[0, 4, 6, 10, 11, 14]).unwrap();
            Vec::from_iter(record.columns().iter().map(|own| format!("{:?}", parts(own))))
        };
        assert_eq!(buffers(&host), buffers(&HostBatch::from_rows(host.schema(), host.rows())?));
    }
    Ok(())
}

/// The bytes of each buffer in an array, but for validity.
fn parts(array: &ArrayRef) -> Vec<Vec<u8>> {
    let data = array.to_data();
    let children = data.child_data().iter().flat_map(|child| parts(&make_array(child.clone())));
    data.buffers().iter().map(|buffer| buffer.to_vec()).chain(children).collect()
}

fn views_may_overlap_and_be_out_of_order(_: &Path) -> Outcome {
    let (starts, sizes) = (vec![2, 0, 1].into(), vec![2, 3, 0].into());
    let views = ListViewArray::new(item(DataType::Int32), starts, sizes, ints(5..9), None);
    let host = HostBatch::from_arrow(&single(Arc::new(views)))?;
    assert_eq!(host, host_of("[i32]", [vec![7, 8], vec![5, 6, 7], vec![]]));
    Ok(())
}

fn what_has_no_schema_is_refused(_: &Path) -> Outcome {
    let invalid = |batch: RecordBatch, words: &str| match HostBatch::from_arrow(&batch) {
        Err(Error::InvalidSchema { problem }) => assert!(problem.contains(words), "{problem}"),
        other => panic!("expected an invalid schema, found {other:?}"),
    };
    invalid(RecordBatch::try_from_iter([("a", ints([1])), ("a", ints([2]))])?, "two fields");
    invalid(single(Arc::new(RunArray::<Int32Type>::from_iter(["a", "a"]))), "run-end");
    let fields = UnionFields::try_new([0], [Field::new("n", DataType::Int32, false)])?;
    let null = new_null_array(&DataType::Int32, 1);
    let union = UnionArray::try_new(fields, vec![0].into(), None, vec![null])?;
    invalid(single(Arc::new(union)), "`n` is not nullable");

    let nested = |levels| {
        let wrap = |own: ArrayRef, _| -> ArrayRef {
            Arc::new(FixedSizeListArray::new(item(own.data_type().clone()), 1, own, None))
        };
        HostBatch::from_arrow(&single((1..levels).fold(ints([1]), wrap)))
    };
    nested(Schema::DEEPEST)?;
    assert!(matches!(nested(Schema::DEEPEST + 1), Err(Error::Limit { .. })));
    let too_long = HostBatch::from_arrow(&single(Arc::new(NullArray::new(1 << 31))));
    assert!(matches!(too_long, Err(Error::Limit { .. })));

    let numbers = HostBatch::from_rows(&"i32".parse()?, [1])?;
    crate::support::assert_error_here(numbers.to_arrow(), "a struct");
    Ok(())
}

/// A column of these words, with `i8` keys.
pub fn words<'a>(words: impl IntoIterator<Item = Option<&'a str>>) -> RecordBatch {
    let column = Arc::new(DictionaryArray::<Int8Type>::from_iter(words));
    RecordBatch::try_from_iter_with_nullable([("x", column as ArrayRef, true)]).unwrap()
}
