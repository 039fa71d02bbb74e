//! Assembly and `matvec`, against a `BTreeMap`.

use std::collections::BTreeMap;

use sprag::{Device, Error, Format, Number, Sparse, Type};

use crate::support::{Outcome, assert_array, assert_same, random};

tests![
    random_matrices,
    empty_rows,
    duplicates,
    key_overflow,
    counted_triplets,
    doubles,
    bad_arguments
];

fn matrix<T: Number>(
    device: &Device,
    shape: [usize; 2],
    triplets: &[(u32, u32, T)],
) -> sprag::Result<Sparse<T>> {
    let (coordinates, values) =
        device.array(&triplets.iter().map(|&(i, j, v)| ((i, j), v)).collect::<Vec<_>>())?.unzip();
    let (rows, columns) = coordinates.unzip();
    Sparse::from_triplets(shape, &rows, &columns, &values)
}

fn entries<T: Number>(matrix: &Sparse<T>) -> Vec<(u32, u32, T)> {
    let csr = matrix.read_csr().wait().unwrap();
    assert_eq!((csr.positions.len(), csr.positions[0]), (csr.shape[0] + 1, 0));
    assert_eq!(csr.positions[csr.shape[0]] as usize, csr.values.len());
    let rows = (0..)
        .zip(csr.positions.windows(2))
        .flat_map(|(row, range)| (range[0]..range[1]).map(move |_| row));
    rows.zip(csr.columns)
        .zip(csr.values)
        .map(|((row, column), value)| (row, column, value))
        .collect()
}

fn random_matrices(device: &Device) -> Outcome {
    for (rows, columns, len) in
        [(1, 1, 9000), (7, 5, 20), (300, 200, 40_000), (50_000, 3, 1000), (3, 50_000, 30_000)]
    {
        // The first rows are much longer than the rest.
        let triplets = random(1, len, |rng| {
            (rng.u32(..rows) >> rng.u32(..8), rng.u32(..columns), rng.i32(-9..9))
        });
        let mut expected = BTreeMap::new();
        triplets.iter().for_each(|&(i, j, v)| *expected.entry((i, j)).or_insert(0) += v);
        let a = matrix(device, [rows as usize, columns as usize], &triplets)?;
        assert_same(
            &entries(&a),
            &expected.iter().map(|(&(i, j), &v)| (i, j, v)).collect::<Vec<_>>(),
        );

        let x = random(2, columns as usize, |rng| rng.i32(-99..99));
        let mut y = vec![0; rows as usize];
        triplets.iter().for_each(|&(i, j, v)| y[i as usize] += v * x[j as usize]);
        assert_array(&a.matvec(&device.array(&x)?)?, &y);
    }
    Ok(())
}

fn empty_rows(device: &Device) -> Outcome {
    let csr = matrix(device, [5, 3], &[(1, 2, 7), (1, 0, 4)])?.read_csr().wait()?;
    assert_eq!(
        (csr.positions, csr.columns, csr.values),
        (vec![0, 0, 2, 2, 2, 2], vec![0, 2], vec![4, 7])
    );
    let nothing = matrix::<i32>(device, [3, 6], &[])?;
    assert_eq!(nothing.read_csr().wait()?.positions, [0, 0, 0, 0]);
    assert_array(&nothing.matvec(&device.array(&[1; 6])?)?, &[0, 0, 0]);
    assert_array(&matrix::<i32>(device, [0, 0], &[])?.matvec(&device.array(&[])?)?, &[]);
    Ok(())
}

fn duplicates(device: &Device) -> Outcome {
    let a = matrix(device, [2, 2], &[(0, 1, 5i32), (0, 1, -3), (1, 0, 4), (1, 1, 2), (1, 1, -2)])?;
    assert_eq!((a.shape(), a.format()), (&[2, 2][..], &Format::csr()));
    assert_eq!(entries(&a), [(0, 1, 2), (1, 0, 4), (1, 1, 0)]);
    assert_eq!(a.values().map(|v| v.abs()).reduce(sprag::Max)?.read().wait()?, 4);
    Ok(())
}

fn key_overflow(device: &Device) -> Outcome {
    let a = matrix(
        device,
        [70_000, 65_536],
        &[(65_536, 9, 1), (0, 9, 2), (40_000, 1, 4), (65_536, 9, 8)],
    )?;
    assert_eq!(entries(&a), [(0, 9, 2), (40_000, 1, 4), (65_536, 9, 9)]);
    Ok(())
}

fn counted_triplets(device: &Device) -> Outcome {
    let even = device.tabulate(10, |i| i).filter(|i| (i % 2).eq(0))?;
    let a = Sparse::from_triplets([3, 9], &(&even / 4), &even, &(&even + 1))?;
    assert_eq!(entries(&a), [(0, 0, 1), (0, 2, 3), (1, 4, 5), (1, 6, 7), (2, 8, 9)]);
    Ok(())
}

fn doubles(device: &Device) -> Outcome {
    let a = matrix(device, [2, 2], &[(1, 1, 1.0), (0, 0, f64::INFINITY), (1, 1, 2f64.powi(-40))]);
    if device.supports(Type::F64) {
        assert_array(
            &a?.matvec(&device.array(&[1.0, 2.0])?)?,
            &[f64::INFINITY, 2.0 + 2f64.powi(-39)],
        );
    } else {
        assert!(matches!(a, Err(Error::UnsupportedType { ty: Type::F64, .. })), "{a:?}");
    }
    Ok(())
}

fn bad_arguments(device: &Device) -> Outcome {
    let a = matrix(device, [3, 2], &[(0, 0, 1), (1, 2, 1), (7, 0, 1)])?;
    let outside = a.matvec(&device.array(&[1, 1])?)?.read().wait();
    assert!(
        matches!(outside, Err(Error::IndexOutOfRange { index: 2, len: 2, item: Some(1), .. })),
        "{outside:?}"
    );
    assert_eq!(a.read().wait().err(), outside.err());
    assert!(matches!(
        a.matvec(&device.array(&[1, 1, 1])?),
        Err(Error::LengthMismatch { expected: 2, found: 3, .. })
    ));
    assert!(matches!(matrix::<i32>(device, [1 << 40, 1], &[]), Err(Error::Limit { .. })));
    Ok(())
}
