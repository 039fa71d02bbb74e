//! On the host.

pub fn trials() -> Vec<libtest_mimic::Trial> {
    Vec::new()
}
