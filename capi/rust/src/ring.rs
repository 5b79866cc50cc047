//! A way in from other threads and signal handlers.
use crate::error::check;
use crate::handle::Handle;
use crate::{sys, Code, Event, Evlist, Result, Sample};
use std::sync::Mutex;

/// A buffer of a fixed size for samples on their way to an evlist. Any threads may share it.
#[derive(Debug)]
pub struct Ring {
    handle: Handle<sys::ph_ring>,
    /// The library lets only one thread drain at a time.
    draining: Mutex<()>,
}

impl Ring {
    /// The size is rounded up to a power of two, from 4 KiB to 1 GiB; 0 means 1 MiB. A sample takes about
    /// 72 bytes, and 8 for each frame.
    pub fn new(bytes: u64) -> Result<Self> {
        let opts = sys::ph_ring_opts { bytes, ..Default::default() };
        // SAFETY: These two are a pair.
        let handle = unsafe { Handle::new(|out| sys::ph_ring__new(&opts, out), sys::ph_ring__delete) }?;
        Ok(Self { handle, draining: Mutex::new(()) })
    }

    /// Copies a sample in. This is async-signal-safe, so its error is only a code: [`Code::Limit`] if there
    /// is no room, and [`Code::Unsupported`] for frames or labels that are not interned. A sample that is
    /// refused counts as lost.
    #[inline]
    pub fn push(&self, sample: &Sample) -> std::result::Result<(), Code> {
        // SAFETY: Any threads may push at once, and during a drain.
        Code::check(unsafe { sys::ph_ring__push(self.handle.raw(), &sample.0) })
    }

    /// Moves the samples to an event, and gives the evlist the count of lost ones. A sample that the evlist
    /// refuses is lost too, and its error is returned after the rest have been added.
    pub fn drain(&self, evlist: &mut Evlist, event: Event) -> Result<()> {
        let evsel = evlist.raw_evsel(event)?;
        let _only_drainer = self.draining.lock(); // A poisoned lock is held all the same.

        // SAFETY: No other thread drains this ring or uses that evlist.
        check(unsafe { sys::ph_ring__drain(self.handle.raw(), evsel) })
    }
}
