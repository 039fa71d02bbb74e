//! Formats as data. These need no device, so they run once.

use std::collections::HashSet;

use sprag::{Device, Family, Format, Level, Width};

use crate::support::{Outcome, assert_error_here};

tests![builders, families, impossible_formats, inference];

fn builders(_: &Device) -> Outcome {
    let printed = [
        (Format::coo(0), "()"),
        (Format::coo(1), "(d0: compressed)"),
        (Format::coo(3), "(d0: non-unique compressed, d1: non-unique singleton, d2: singleton)"),
        (Format::csf(3), "(d0: dense, d1: compressed, d2: compressed)"),
        (Format::dense(2).column_major(), "(d1: dense, d0: dense)"),
        (Format::dcsr(), "(d0: compressed, d1: compressed)"),
        (Format::csf(3).with_order(&[1, 2, 0])?, "(d1: dense, d2: compressed, d0: compressed)"),
        (
            Format::csr().non_canonical(),
            "(d0: unordered non-unique dense, d1: unordered non-unique compressed)",
        ),
        (
            Format::csc().with_widths(Width::U64, Width::U8),
            "(d1: dense, d0: compressed) with u64 positions and u8 coordinates",
        ),
    ];
    for (format, text) in &printed {
        assert_eq!(format.to_string(), *text);
        assert_eq!(format.is_canonical(), !text.contains("unordered"));
    }
    let twice = printed.iter().chain(&printed).map(|(format, _)| format.clone());
    assert_eq!(twice.collect::<HashSet<_>>().len(), printed.len());

    let pairs =
        Format::new([Level::dense(2), Level::compressed(0).non_unique(), Level::interleaved(1)])?;
    assert_eq!(pairs.part_names(), ["positions_1", "coordinates_1", "values"]);
    assert_eq!(
        Format::coo(2).part_names(),
        ["positions_0", "coordinates_0", "coordinates_1", "values"]
    );
    assert_eq!(Format::dense(0).part_names(), ["values"]);
    Ok(())
}

fn families(_: &Device) -> Outcome {
    let families = [Family::Dense, Family::Coo, Family::Csf];
    for rank in 2..5 {
        for (format, family) in
            [Format::dense, Format::coo, Format::csf].map(|f| f(rank)).into_iter().zip(families)
        {
            for variant in [format.clone(), format.clone().non_canonical(), format.column_major()] {
                assert_eq!(variant.family(), Some(family));
                assert_eq!(
                    families.map(|other| variant.is(other)),
                    families.map(|other| other == family)
                );
            }
        }
    }
    assert_eq!((Format::dcsr().family(), Format::csc().family()), (None, Some(Family::Csf)));
    assert!(families.into_iter().all(|family| Format::coo(0).is(family)));
    assert!(Format::csf(1).is(Family::Csf) && Format::csf(1).is(Family::Dense));
    Ok(())
}

fn impossible_formats(_: &Device) -> Outcome {
    let list = Level::compressed(0).non_unique();
    assert_error_here(Format::new([Level::dense(0), Level::compressed(0)]), "each of 0..2 once");
    assert_error_here(Format::new([Level::dense(1)]), "each of 0..1 once");
    assert_error_here(Format::csr().with_order(&[0]), "each of 0..2 once");
    assert_error_here(Format::new([Level::singleton(0)]), "a sparse level above");
    assert_error_here(Format::new([Level::dense(0).non_unique(), Level::singleton(1)]), "above");
    assert_error_here(Format::new([Level::compressed(0), Level::singleton(1)]), "non-unique");
    let mixed = [list, Level::singleton(1).non_unique(), Level::interleaved(2)];
    assert_error_here(Format::new(mixed), "interleaved");
    Ok(())
}

fn inference(_: &Device) -> Outcome {
    let [csr, csc, coo, dense] = [Format::csr(), Format::csc(), Format::coo(2), Format::dense(2)];
    let cube = Format::csf(3).with_order(&[1, 0, 2])?;
    let unions = [
        ([&csc, &csc], None, csc.clone()),
        ([&csr, &csc], None, csr.clone()),
        ([&coo, &coo], None, Format::dcsr()),
        ([&coo, &dense], None, dense.clone()),
        ([&csc, &cube], None, cube.clone()),
        ([&csr, &cube], None, Format::csf(3)),
        ([&csc, &csc], Some(3), cube.clone()),
        ([&dense, &csc], Some(1), Format::dense(1)),
        ([&csr, &csr], Some(0), Format::dense(0)),
    ];
    for (inputs, rank, expected) in unions {
        assert_eq!(Format::of_union(&inputs, rank), expected, "{inputs:?}");
    }
    let slabs = Format::new([Level::dense(0), Level::dense(1), Level::compressed(2)])?;
    let intersections = [
        ([&csr, &dense], None, csr.clone()),
        ([&csr, &coo], None, Format::dcsr()),
        ([&csr, &csr], Some(3), slabs),
        ([&coo, &coo], Some(1), Format::coo(1)),
    ];
    for (inputs, rank, expected) in intersections {
        assert_eq!(Format::of_intersection(&inputs, rank), expected, "{inputs:?}");
    }
    let [a, b] = [(Width::U8, Width::U64), (Width::U16, Width::U8)]
        .map(|(p, c)| csr.clone().with_widths(p, c));
    assert_eq!(Format::of_union(&[&a, &b], None), csr.with_widths(Width::U16, Width::U64));
    Ok(())
}
