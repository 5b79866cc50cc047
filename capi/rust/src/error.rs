//! Failures, with the library's code and detail.
use crate::{sys, Name};
use std::os::raw::c_int;
use std::{fmt, io};

/// The result of a call that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// What kind of failure it is. Codes are stable, and wording is not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[repr(i32)]
pub enum Code {
    /// An argument makes no sense.
    Invalid = sys::PH_ERR_INVALID,
    /// Out of memory. The handle stays usable.
    NoMemory = sys::PH_ERR_NOMEM,
    /// Well-formed, but not something this build can do.
    Unsupported = sys::PH_ERR_UNSUPPORTED,
    /// The system or a writer refused to open, read or write.
    Io = sys::PH_ERR_IO,
    /// The input is foreign or damaged.
    Format = sys::PH_ERR_FORMAT,
    /// The input ends early. What was whole is kept.
    Truncated = sys::PH_ERR_TRUNCATED,
    /// The input is past a documented limit.
    Limit = sys::PH_ERR_LIMIT,
    /// A total would pass 63 bits.
    Overflow = sys::PH_ERR_OVERFLOW,
    /// The evlist's options dropped, or the profile lacks, what was asked for.
    NotKept = sys::PH_ERR_NOT_KEPT,
    /// A fault of the library, or a code that this crate does not know.
    Internal = sys::PH_ERR_INTERNAL,
}

impl Code {
    /// It neither allocates nor locks, so a signal handler may call it.
    #[inline]
    pub(crate) fn check(status: c_int) -> std::result::Result<(), Code> {
        use Code::*;
        if status >= 0 {
            return Ok(());
        }
        let known = [Invalid, NoMemory, Unsupported, Io, Format, Truncated, Limit, Overflow, NotKept];
        Err(known.into_iter().find(|&code| code as c_int == status).unwrap_or(Internal))
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        // SAFETY: The text is static.
        fmt::Display::fmt(&unsafe { Name::new(sys::ph_strerror(*self as c_int)) }, f)
    }
}

impl std::error::Error for Code {}

/// A failure. If it was a writer's, `source()` is that writer's [`io::Error`].
#[derive(Debug)]
pub struct Error {
    code: Code,
    detail: String,
    source: Option<io::Error>,
}

impl Error {
    pub(crate) fn new(code: Code, detail: impl Into<String>) -> Self {
        Self { code, detail: detail.into(), source: None }
    }

    pub(crate) fn of_writer(source: io::Error) -> Self {
        Self { source: Some(source), ..Self::new(Code::Io, "the writer failed") }
    }

    #[cold]
    fn last(code: Code) -> Self {
        // SAFETY: The text lasts until this thread's next failure, and is copied before that.
        Self::new(code, unsafe { Name::new(sys::ph_last_error()) }.to_string())
    }

    /// What kind of failure it is.
    pub fn code(&self) -> Code {
        self.code
    }

    /// Which file, place and cause.
    pub fn detail(&self) -> &str {
        &self.detail
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&self.detail)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.source.as_ref().map(|source| source as _)
    }
}

/// Takes what a call has just returned on this thread.
#[inline]
pub(crate) fn check(status: c_int) -> Result<()> {
    Code::check(status).map_err(Error::last)
}

/// The out-parameter of a call.
pub(crate) fn output<T: Default>(call: impl FnOnce(&mut T) -> c_int) -> Result<T> {
    let mut result = T::default();
    check(call(&mut result)).map(|()| result)
}

/// The same for a getter, which cannot fail with a live handle and an index in range.
pub(crate) fn get<T: Default>(call: impl FnOnce(&mut T) -> c_int) -> T {
    output(call).expect("a getter of perfhist failed")
}
