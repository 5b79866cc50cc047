//! A safe wrapper for a profile of one event. The types carry the C ABI's rules for threads: a `Profile` has one
//! writer, and a `Ring` any number.
mod ffi;

use std::ffi::{CStr, CString, NulError};
use std::mem::size_of;
use std::os::raw::{c_int, c_void};
use std::ptr::{null, null_mut};
use std::sync::{Mutex, PoisonError};

#[derive(Debug)]
pub struct Error(pub String);

impl From<NulError> for Error {
    fn from(error: NulError) -> Self {
        Error(error.to_string())
    }
}

fn check(code: c_int) -> Result<(), Error> {
    if code == 0 {
        return Ok(());
    }
    // SAFETY: the text ends in a NUL, and lasts until this thread's next failure.
    Err(Error(unsafe { CStr::from_ptr(ffi::ph_last_error()) }.to_string_lossy().into_owned()))
}

/// A stack that a profile has interned. Another profile refuses it.
#[derive(Clone, Copy)]
pub struct StackId(u64);

pub enum Stack<'a> {
    /// Run-time addresses, leaf first.
    Addresses(&'a [u64]),
    Interned(StackId),
}

fn sample(period: i64) -> ffi::Sample {
    ffi::Sample {
        sz: size_of::<ffi::Sample>(),
        count: 1,
        period,
        time: 0,
        addresses: null(),
        frames: null(),
        depth: 0,
        unused: [0; 5],
        stack_id: 0,
        context_id: 0,
        flags: ffi::SAMPLE_EXACT,
        reserved: 0,
    }
}

pub struct Profile {
    evlist: *mut ffi::Evlist,
    evsel: *mut ffi::Evsel,
}

// SAFETY: an evlist is tied to no thread, and every method takes `&mut self`.
unsafe impl Send for Profile {}

impl Profile {
    pub fn new(event: &str, unit: &str) -> Result<Self, Error> {
        let (name, unit) = (CString::new(event)?, CString::new(unit)?);
        let opts =
            ffi::EvselOpts { sz: size_of::<ffi::EvselOpts>(), name: name.as_ptr(), unit: unit.as_ptr() };
        let mut profile = Profile { evlist: null_mut(), evsel: null_mut() };
        // SAFETY: here and below, each pointer outlives its call, and the library copies what it keeps.
        check(unsafe { ffi::ph_evlist__new(null(), &mut profile.evlist) })?;
        check(unsafe { ffi::ph_evlist__add_evsel(profile.evlist, &opts, &mut profile.evsel) })?;
        Ok(profile)
    }

    /// Lets the addresses of this process get names. Call it again after loading a library.
    pub fn read_mappings(&mut self) -> Result<(), Error> {
        check(unsafe { ffi::ph_evlist__read_mappings(self.evlist, 0) })
    }

    /// `functions` are leaf first.
    pub fn intern(&mut self, functions: &[&str]) -> Result<StackId, Error> {
        let names = functions.iter().map(|name| CString::new(*name)).collect::<Result<Vec<_>, _>>()?;
        let frame = |name: &CString| ffi::Frame {
            sz: size_of::<ffi::Frame>(),
            function: name.as_ptr(),
            unused: [0; 6],
        };
        let frames: Vec<_> = names.iter().map(frame).collect();
        let stack = ffi::Sample { frames: frames.as_ptr(), depth: frames.len(), ..sample(1) };
        let mut id = 0;
        check(unsafe { ffi::ph_evlist__intern_stack(self.evlist, &stack, &mut id) })?;
        Ok(StackId(id))
    }

    pub fn drain(&mut self, ring: &Ring) -> Result<(), Error> {
        let _only_reader = ring.reader.lock().unwrap_or_else(PoisonError::into_inner);
        check(unsafe { ffi::ph_ring__drain(ring.handle, self.evsel) })
    }

    /// `format` is "text", "json", "html", "pprof" or "folded".
    pub fn write(&mut self, format: &str) -> Result<Vec<u8>, Error> {
        unsafe extern "C" fn append(all: *mut c_void, bytes: *const c_void, size: usize) -> c_int {
            (*all.cast::<Vec<u8>>()).extend_from_slice(std::slice::from_raw_parts(bytes.cast(), size));
            0
        }
        let format = CString::new(format)?;
        let opts = ffi::WriteOpts {
            sz: size_of::<ffi::WriteOpts>(),
            format: format.as_ptr(),
            event: null(),
            view: null(),
        };
        let mut all: Vec<u8> = Vec::new();
        check(unsafe {
            ffi::ph_evlist__write(self.evlist, append, (&mut all as *mut Vec<u8>).cast(), &opts)
        })?;
        Ok(all)
    }
}

impl Drop for Profile {
    fn drop(&mut self) {
        unsafe { ffi::ph_evlist__delete(self.evlist) }
    }
}

pub struct Ring {
    handle: *mut ffi::Ring,
    reader: Mutex<()>,
}

// SAFETY: any threads may push, and `reader` lets one drain at a time.
unsafe impl Send for Ring {}
unsafe impl Sync for Ring {}

impl Ring {
    pub fn new() -> Result<Self, Error> {
        let mut handle = null_mut();
        check(unsafe { ffi::ph_ring__new(null(), &mut handle) })?;
        Ok(Ring { handle, reader: Mutex::new(()) })
    }

    /// It is async-signal-safe. False means that the sample was counted as lost.
    pub fn push(&self, stack: Stack, period: i64) -> bool {
        let given = match stack {
            Stack::Addresses(all) => {
                ffi::Sample { addresses: all.as_ptr(), depth: all.len(), ..sample(period) }
            }
            Stack::Interned(id) => ffi::Sample { stack_id: id.0, ..sample(period) },
        };
        unsafe { ffi::ph_ring__push(self.handle, &given) == 0 }
    }
}

impl Drop for Ring {
    fn drop(&mut self) {
        unsafe { ffi::ph_ring__delete(self.handle) }
    }
}
