//! What is derived on first use, and kept for the next.

use parking_lot::Mutex;

use crate::Result;

/// Threads that ask at once may each derive it. What a plan has derived does not outlast the plan.
pub(crate) struct Kept<T>(Mutex<Option<T>>);

impl<T> Default for Kept<T> {
    fn default() -> Self {
        Self(Mutex::new(None))
    }
}

impl<T: Clone> Kept<T> {
    pub fn new(value: T) -> Self {
        Self(Mutex::new(Some(value)))
    }

    /// What has been kept, unless that is of no use now.
    pub fn get(
        &self,
        is_useless: impl FnOnce(&T) -> bool,
        derive: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let kept = self.0.lock().clone().filter(|kept| !is_useless(kept));
        kept.map_or_else(|| derive().inspect(|new| *self.0.lock() = Some(new.clone())), Ok)
    }
}
