//! Parallel work behind `dyn`. A program may read a dozen types from each format, and rayon's own
//! generics would be compiled again for every one.

use std::io::{self, Write};

use rayon::prelude::*;

pub(super) type Task<'a> = Box<dyn FnOnce() + Send + 'a>;

pub(super) fn task<'a>(work: impl FnOnce() + Send + 'a) -> Task<'a> {
    Box::new(work)
}

/// Runs `tasks` on rayon's threads and `here` on this one, and waits for them all.
pub(super) fn run_beside(tasks: Vec<Task>, here: &mut dyn FnMut()) {
    rayon::in_place_scope(|scope| {
        for task in tasks {
            scope.spawn(|_| task());
        }
        here();
    });
}

pub(super) fn run(tasks: Vec<Task>) {
    run_beside(tasks, &mut || ());
}

/// Writes the bytes that `encode` makes of each of some runs, which it is given in parallel.
pub(super) fn write_in_order<E: From<io::Error> + Send>(
    file: &mut (dyn Write + Send),
    runs: usize,
    encode: &(dyn Fn(usize) -> Result<Vec<u8>, E> + Sync),
) -> Result<(), E> {
    let batch = 4 * rayon::current_num_threads();
    let mut ready: Vec<Result<Vec<u8>, E>> = Vec::new();
    // Each round writes one batch while it encodes the next, and the last has none to encode.
    for start in (0..runs + batch).step_by(batch) {
        let (written, next) = rayon::join(
            || ready.into_iter().try_for_each(|bytes| Ok::<_, E>(file.write_all(&bytes?)?)),
            || (start..runs).into_par_iter().take(batch).map(encode).collect(),
        );
        ready = written.map(|()| next)?;
    }
    Ok(())
}
