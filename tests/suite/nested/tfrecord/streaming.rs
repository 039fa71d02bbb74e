//! Files of many chunks, and batches that come one at a time.

use std::fs;
use std::path::Path;

use fastrand::Rng;
use sprag::Error;
use sprag::io::Problem;
use sprag::io::tfrecord::{self, Encoding};
use sprag::nested::HostBatch;

use super::fault;
use super::messages::{example, floats, framed, ints, sequence, strings};
use crate::nested::model;
use crate::support::Outcome;

bodies!(
    chunks_join_up,
    random_schemas_in_batches,
    whole_batches_come_before_an_error,
    a_file_that_changes,
    a_failed_stream_leaves_the_old_file,
    bad_arguments,
);

/// Columns begin and end at different records, over more chunks than one round has.
fn chunks_join_up(folder: &Path) -> Outcome {
    let payload = |row: i64| {
        let mut context = vec![("padding", strings(&[vec![row as u8; 40_000]]))];
        context.extend((row < 3).then(|| ("early", ints(&[row]))));
        context.extend((row % 20 == 19).then(|| ("rare", floats(&[row as f32]))));
        let lists = [("late", vec![strings(&[row.to_string()]); 2])];
        sequence(&context, if row > 50 { &lists } else { &[] })
    };
    let (payloads, path) = ((0..70).map(payload).collect::<Vec<_>>(), folder.join("a"));
    fs::write(&path, framed(&payloads))?;
    let expected = Encoding::features().decode_rows(&payloads)?;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    for encoding in [Encoding::features(), Encoding::paths(expected.schema().clone())] {
        assert!(pool.install(|| tfrecord::read_host(&path, &encoding))? == expected);
        for size in [1, 16, 70] {
            let reader = tfrecord::open(&path, &encoding, size)?;
            assert_eq!(reader.schema(), expected.schema());
            let batches = reader.collect::<Result<Vec<_>, _>>()?;
            assert!(batches.iter().all(|batch| batch.schema() == expected.schema()));
            assert!(batches.iter().map(HostBatch::len).eq(payloads.chunks(size).map(<[_]>::len)));
            assert!(batches.iter().flat_map(HostBatch::rows).eq(expected.rows()));
        }
        tfrecord::write_host(folder.join("b"), &expected, &encoding)?;
        assert!(tfrecord::read_host(folder.join("b"), &encoding)? == expected);
    }
    Ok(())
}

/// A large feature that the schema does not name ends a chunk early.
fn random_schemas_in_batches(folder: &Path) -> Outcome {
    let padding = example(&[("padding", strings(&[vec![0; 1 << 18]]))]);
    for seed in 0..20 {
        let mut rng = Rng::with_seed(seed);
        let schema = model::record(&mut rng, 3);
        let (batch, encoding) = (model::batch(&mut rng, &schema, 9), Encoding::paths(schema));
        let mut payloads: Vec<_> =
            (0..9).map(|row| encoding.encode_row(&batch, row).unwrap()).collect();
        payloads[1].extend(&padding);
        fs::write(folder.join("a"), framed(&payloads))?;
        let reader = tfrecord::open(folder.join("a"), &encoding, 4)?;
        tfrecord::write_batches(folder.join("b"), reader, &encoding)?;
        assert_eq!(tfrecord::read_host(folder.join("b"), &encoding)?, batch, "seed {seed}");
    }
    Ok(())
}

fn whole_batches_come_before_an_error(folder: &Path) -> Outcome {
    let (path, encoding) = (folder.join("a"), Encoding::paths(model::parse("{n: u8}")));
    let payloads: Vec<_> = (0..300).map(|n| example(&[("n", ints(&[n]))])).collect();
    for (file, bad) in [(framed(&payloads), 256), ([framed(&payloads[..20]), vec![0]].concat(), 20)]
    {
        fs::write(&path, file)?;
        let mut reader = tfrecord::open(&path, &encoding, 10)?;
        assert!(reader.by_ref().take(bad / 10).all(|batch| batch.unwrap().len() == 10));
        let (record, offset, _) = fault(reader.next().unwrap());
        assert_eq!((record, offset), (bad as u64, framed(&payloads[..bad]).len() as u64));
        assert!(reader.next().is_none());
    }
    Ok(())
}

fn a_file_that_changes(folder: &Path) -> Outcome {
    let (path, file) = (folder.join("a"), |key| framed(&vec![example(&[(key, ints(&[1]))]); 2]));
    fs::write(&path, file("a"))?;
    let reader = tfrecord::open(&path, &Encoding::features(), 1)?;
    fs::write(&path, file("b"))?;
    assert!(matches!(reader.collect::<Vec<_>>()[..], [Err(Error::Read { .. })]));
    Ok(())
}

fn a_failed_stream_leaves_the_old_file(folder: &Path) -> Outcome {
    let path = folder.join("a.gz");
    fs::write(&path, "old")?;
    let batch = |schema| Ok(model::batch(&mut Rng::with_seed(1), &model::parse(schema), 3));
    let write =
        |last| tfrecord::write_batches(&path, [batch("{a: u8}"), last], &Encoding::features());
    assert_eq!(write(Err(Error::NotRun)), Err(Error::NotRun));
    assert!(matches!(write(batch("{a: f32}")),
        Err(Error::Write { problem, .. }) if matches!(*problem, Problem::Unexpected { .. })));
    assert_eq!((fs::read(&path)?, fs::read_dir(folder)?.count()), (b"old".into(), 1));
    write(batch("{a: u8}"))?;
    assert_eq!(tfrecord::read_host(&path, &Encoding::features())?.len(), 6);
    Ok(())
}

fn bad_arguments(folder: &Path) -> Outcome {
    let open = |rows| tfrecord::open(folder.join("absent"), &Encoding::features(), rows);
    assert!(matches!(open(0), Err(Error::InvalidArgument { .. })));
    assert!(matches!(open(1), Err(Error::Open { .. })));
    Ok(())
}
