//! Accesses that may race. Their pointers must be valid, and aligned to their size.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64};

use bytemuck::{Pod, cast};

#[inline(always)]
pub unsafe fn load<S: Pod>(place: *mut S) -> S {
    // SAFETY: as the caller promises.
    unsafe {
        match size_of::<S>() {
            1 => cast(AtomicU8::from_ptr(place.cast()).load(Relaxed)),
            2 => cast(AtomicU16::from_ptr(place.cast()).load(Relaxed)),
            4 => cast(AtomicU32::from_ptr(place.cast()).load(Relaxed)),
            _ => cast(AtomicU64::from_ptr(place.cast()).load(Relaxed)),
        }
    }
}

/// Of 32 or 64 bits. A value that would not change is not written.
#[inline(always)]
pub unsafe fn update<S: Pod>(place: *mut S, change: impl Fn(S) -> S) -> S {
    macro_rules! update {
        ($atomic:ty) => {{
            let changed = |old| Some(cast(change(cast(old)))).filter(|&new| new != old);
            // SAFETY: as the caller promises.
            let place = unsafe { <$atomic>::from_ptr(place.cast()) };
            cast(place.fetch_update(Relaxed, Relaxed, changed).unwrap_or_else(|old| old))
        }};
    }
    if size_of::<S>() == 4 { update!(AtomicU32) } else { update!(AtomicU64) }
}

#[inline(always)]
pub unsafe fn store<S: Pod>(place: *mut S, value: S) {
    // SAFETY: as the caller promises.
    unsafe {
        match size_of::<S>() {
            1 => AtomicU8::from_ptr(place.cast()).store(cast(value), Relaxed),
            2 => AtomicU16::from_ptr(place.cast()).store(cast(value), Relaxed),
            4 => AtomicU32::from_ptr(place.cast()).store(cast(value), Relaxed),
            _ => AtomicU64::from_ptr(place.cast()).store(cast(value), Relaxed),
        }
    }
}
