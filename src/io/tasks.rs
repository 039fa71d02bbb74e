//! Parallel work behind `dyn`. A program may read a dozen types from each format, and rayon's own
//! generics would be compiled again for every one.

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
