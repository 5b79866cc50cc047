//! Ownership of what the library makes.
use crate::error::{check, Result};
use std::os::raw::c_int;
use std::ptr::null_mut;

/// A live handle, which is deleted when this is dropped.
#[derive(Debug)]
pub(crate) struct Handle<T> {
    raw: *mut T,
    delete: unsafe extern "C" fn(*mut T),
}

// SAFETY: No handle is tied to a thread, and each allows many readers. Its owner takes `&mut self` for a call
// that writes it, unless the header lets threads make that call at once.
unsafe impl<T> Send for Handle<T> {}
unsafe impl<T> Sync for Handle<T> {}

impl<T> Handle<T> {
    /// If `create` succeeds, it must have stored a handle for `delete`.
    pub(crate) unsafe fn new(
        create: impl FnOnce(&mut *mut T) -> c_int,
        delete: unsafe extern "C" fn(*mut T),
    ) -> Result<Self> {
        let mut raw = null_mut();
        check(create(&mut raw)).map(|()| Self { raw, delete })
    }

    pub(crate) fn raw(&self) -> *mut T {
        self.raw
    }
}

impl<T> Drop for Handle<T> {
    fn drop(&mut self) {
        // SAFETY: Nothing that was borrowed from the handle outlives it.
        unsafe { (self.delete)(self.raw) }
    }
}
