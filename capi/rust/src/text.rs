//! Texts on their way to and from the library.
use crate::{Code, Error, Result};
use std::ffi::{CStr, CString, OsStr};
use std::fmt;
use std::os::raw::c_char;
use std::os::unix::ffi::OsStrExt;
use std::ptr::null;

/// A text of a profile. It may not be UTF-8; `Display` then shows U+FFFD for what is not.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name<'a>(&'a [u8]);

impl<'a> Name<'a> {
    /// `text` must end in a NUL, and stay as it is for `'a`.
    pub(crate) unsafe fn new(text: *const c_char) -> Self {
        Self(unsafe { CStr::from_ptr(text) }.to_bytes())
    }

    /// The bytes, as they were given.
    pub fn as_bytes(self) -> &'a [u8] {
        self.0
    }
}

impl PartialEq<&str> for Name<'_> {
    fn eq(&self, other: &&str) -> bool {
        self.0 == other.as_bytes()
    }
}

impl fmt::Display for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&String::from_utf8_lossy(self.0))
    }
}

impl fmt::Debug for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "\"{}\"", self.0.escape_ascii())
    }
}

/// A text of a sample and its size. A size of 0 makes the library look for a NUL, so an empty text gets one.
#[inline]
pub(crate) fn sized(text: &[u8]) -> (*const c_char, usize) {
    static NUL: c_char = 0;
    (if text.is_empty() { &NUL } else { text.as_ptr().cast() }, text.len())
}

/// The texts of a call's options, as copies that end in a NUL. They last until this is dropped.
#[derive(Default)]
pub(crate) struct Texts(Vec<CString>);

impl Texts {
    /// A NUL inside is an error, as a path or pattern that was cut there would be another.
    pub(crate) fn add(&mut self, text: impl AsRef<OsStr>) -> Result<*const c_char> {
        let text = text.as_ref();
        let copy = CString::new(text.as_bytes());
        self.0.push(copy.map_err(|_| Error::new(Code::Invalid, format!("{text:?} has a NUL in it")))?);
        Ok(self.0[self.0.len() - 1].as_ptr())
    }

    pub(crate) fn optional(&mut self, text: Option<impl AsRef<OsStr>>) -> Result<*const c_char> {
        text.map_or(Ok(null()), |text| self.add(text))
    }
}
