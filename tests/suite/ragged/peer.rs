//! The operations that the `ragged-buffer` crate has too, against it.

use ragged_buffer::ragged_buffer::{BinOpAdd, BinOpMul, BinOpSub, RaggedBuffer};
use sprag::{Device, Element, Ragged};

use super::model::{Rows, for_cases};
use crate::support::{Outcome, assert_array, assert_same, random};

tests![growing_and_selecting, arithmetic, concatenating, packing];

fn buffer(rows: &Rows<i32>, features: usize) -> RaggedBuffer<i32> {
    let subarrays = rows
        .iter()
        .scan(0, |end, row| Some(std::mem::replace(end, *end + row.len())..*end))
        .collect();
    RaggedBuffer { data: rows.concat().concat(), subarrays, features }
}

#[track_caller]
fn assert_agrees<T: Element + Into<i64>, U: Copy + Into<i64>>(
    ours: &Ragged<T>,
    theirs: ragged_buffer::ragged_buffer::Result<RaggedBuffer<U>>,
) {
    let (ours, theirs) = (ours.read_host().wait().unwrap(), theirs.unwrap());
    let ranges: Vec<_> = ours
        .offsets()
        .flat_map(|offsets| offsets.windows(2))
        .map(|ends| ends[0] as usize..ends[1] as usize)
        .collect();
    assert_eq!((ours.feature_count(), ranges), (theirs.features, theirs.subarrays));
    let scalars: Vec<i64> = ours.scalars().iter().map(|&scalar| scalar.into()).collect();
    assert_same(&scalars, &theirs.data.into_iter().map(U::into).collect::<Vec<_>>());
}

fn growing_and_selecting(device: &Device) -> Outcome {
    for_cases(device, |case| {
        let (more, more_ragged) = case.another(device, &[3, 1], case.features)?;
        let (mut ours, mut theirs) = (case.ragged.clone(), buffer(&case.rows, case.features));
        ours.push_empty()?;
        theirs.push_empty();
        ours.extend(&more_ragged)?;
        theirs.extend(&buffer(&more, case.features)).unwrap();
        let sizes = [
            ours.row_count().wait()?,
            ours.row_len(1).wait()?,
            ours.item_count().wait()?,
            ours.scalar_count().wait()?,
        ];
        assert_eq!(sizes, [theirs.size0(), theirs.size1(1).unwrap(), theirs.items(), theirs.len()]);

        let list = random(2, 50, |rng| rng.usize(..theirs.size0()));
        assert_agrees(&ours.select_rows(&list)?, theirs.swizzle_usize(&list));
        assert_agrees(&ours.select_rows(2)?, Ok(theirs.get(2)));
        assert_agrees(&ours.row_indices(), theirs.indices(0));
        assert_agrees(&ours.local_indices(), theirs.indices(1));
        assert_agrees(&ours.flat_indices(), theirs.flat_indices());
        Ok(())
    })
}

fn arithmetic(device: &Device) -> Outcome {
    for_cases(device, |case| {
        let (same, same_ragged) = case.another(device, &case.lengths(), case.features)?;
        let (ones, ones_ragged) = case.another(device, &vec![1; case.rows.len()], case.features)?;
        let [theirs, same, ones] =
            [&case.rows, &same, &ones].map(|rows| buffer(rows, case.features));
        let ours = (&case.ragged * 3 + same_ragged) - ones_ragged.flatten().per_row();
        assert_agrees(
            &ours,
            theirs
                .op_scalar::<BinOpMul>(3)
                .binop::<BinOpAdd>(&same)
                .and_then(|sum| sum.binop::<BinOpSub>(&ones)),
        );

        // With one item a row on the left, that crate's difference has the wrong sign.
        if theirs.subarrays != ones.subarrays {
            assert_agrees(
                &-(ones_ragged.flatten().per_row() - &case.ragged),
                ones.binop::<BinOpSub>(&theirs),
            );
        }
        Ok(())
    })
}

fn concatenating(device: &Device) -> Outcome {
    for_cases(device, |case| {
        let lengths: Vec<usize> =
            case.lengths().into_iter().map(|len| [len, 1, 0][case.rng.usize(..3)]).collect();
        let (other, other_ragged) = case.another(device, &lengths, case.features)?;
        let (ours, theirs) = (
            [&case.ragged, &other_ragged],
            [&buffer(&case.rows, case.features), &buffer(&other, case.features)],
        );
        assert_agrees(&Ragged::concat_rows(ours)?, RaggedBuffer::cat(&theirs, 0));
        assert_agrees(&Ragged::concat_items(ours)?, RaggedBuffer::cat(&theirs, 1));
        assert_agrees(&Ragged::concat_features(ours)?, RaggedBuffer::cat(&theirs, 2));
        Ok(())
    })
}

fn packing(device: &Device) -> Outcome {
    for seed in 0..20 {
        let lengths = random(seed, 100, |rng| rng.usize(..2 + seed as usize));
        let rows: Rows<i32> = lengths.iter().map(|&len| vec![vec![0]; len]).collect();
        let ours = Ragged::from_items(device, 1, &rows)?.padpack().wait()?;
        let (items, rows, slots, shape) = buffer(&rows, 1).padpack().expect("the lengths differ");
        assert_eq!(ours.shape, <[usize; 2]>::from(shape));
        assert_array(
            &ours.slot_items,
            &items.into_iter().map(|item| item as u32).collect::<Vec<_>>(),
        );
        assert_array(
            &ours.slot_rows,
            &rows.into_iter().map(|row| (!row.is_nan()).then_some(row as u32)).collect::<Vec<_>>(),
        );
        assert_array(
            &ours.item_slots,
            &slots.into_iter().map(|slot| slot as u32).collect::<Vec<_>>(),
        );
    }
    Ok(())
}
