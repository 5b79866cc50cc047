//! Which samples and frames a snapshot or a report is made from.
use crate::number::flag;
use crate::text::Texts;
use crate::{sys, Result};
use std::ops::RangeInclusive;

/// A sample must pass a filter of each kind that is given. Those of one kind, or for labels of one key, are
/// alternatives. What fails is hidden, but stays in the total unless this says otherwise.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Filter<'a> {
    /// The thread has this name.
    Comm(&'a str),
    /// It is of this process.
    Pid(i32),
    /// It is of this thread.
    Tid(i32),
    /// It ran on this CPU. What fails is in no total.
    Cpu(i32),
    /// It has the label of this key, with this text.
    Label(&'a str, &'a str),
    /// It has the label of this key, with a number in the range.
    LabelRange(&'a str, RangeInclusive<i64>),
    /// This regular expression (ECMAScript) matches a function of the stack.
    Focus(&'a str),
    /// It matches none. All of these must pass.
    Ignore(&'a str),
    /// The object has this name or path. This tests the leaf for self, and each frame for children.
    Dso(&'a str),
    /// Likewise for the function's name.
    Symbol(&'a str),
    /// The time is in this range. It needs the time log. What fails is in no total.
    Window(RangeInclusive<u64>),
}

impl Filter<'_> {
    fn to_raw(&self, texts: &mut Texts) -> Result<sys::ph_filter> {
        let only = |id: &i32| (i64::from(*id), i64::from(*id));
        let time = |time: &u64| i64::try_from(*time).unwrap_or(i64::MAX);
        let (kind, key, text, (min, max)) = match self {
            Self::Comm(name) => (sys::PH_FILTER_COMM, None, Some(name), (0, 0)),
            Self::Pid(pid) => (sys::PH_FILTER_PID, None, None, only(pid)),
            Self::Tid(tid) => (sys::PH_FILTER_TID, None, None, only(tid)),
            Self::Cpu(cpu) => (sys::PH_FILTER_CPU, None, None, only(cpu)),
            Self::Label(key, text) => (sys::PH_FILTER_LABEL, Some(key), Some(text), (0, 0)),
            Self::LabelRange(key, range) => {
                (sys::PH_FILTER_LABEL, Some(key), None, range.clone().into_inner())
            }
            Self::Focus(pattern) => (sys::PH_FILTER_FOCUS, None, Some(pattern), (0, 0)),
            Self::Ignore(pattern) => (sys::PH_FILTER_IGNORE, None, Some(pattern), (0, 0)),
            Self::Dso(name) => (sys::PH_FILTER_DSO, None, Some(name), (0, 0)),
            Self::Symbol(name) => (sys::PH_FILTER_SYMBOL, None, Some(name), (0, 0)),
            Self::Window(range) => {
                (sys::PH_FILTER_WINDOW, None, None, (time(range.start()), time(range.end())))
            }
        };
        let (key, text) = (texts.optional(key)?, texts.optional(text)?);
        Ok(sys::ph_filter { kind, key, text, min, max, ..Default::default() })
    }
}

/// When two frames of a call tree or a stream are the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[repr(u32)]
pub enum FrameKey {
    /// The same function; with no symbol, the same address.
    #[default]
    Function = sys::PH_BY_FUNCTION,
    /// The same offset in the same object.
    Address = sys::PH_BY_ADDRESS,
    /// The same function, file name and line.
    Line = sys::PH_BY_SRCLINE,
}

/// Which samples and frames are shown. The default shows all.
#[derive(Clone, Debug, Default)]
pub struct View<'a> {
    /// What a sample must pass.
    pub filters: &'a [Filter<'a>],
    /// When two frames are the same.
    pub frame_key: FrameKey,
    /// Keep only this many innermost frames; 0 for all.
    pub max_stack: u32,
    /// A regular expression. Frames that match drop out, and their callers take their self.
    pub hide: Option<&'a str>,
    /// Shares are of the visible samples, not of all.
    pub relative: bool,
    /// Add the functions that were inlined at each address, from debug information.
    pub inlines: bool,
}

impl View<'_> {
    /// Lends the C struct to `call`.
    pub(crate) fn with_raw<T>(&self, call: impl FnOnce(&sys::ph_view_opts) -> Result<T>) -> Result<T> {
        let mut texts = Texts::default();
        let filters =
            self.filters.iter().map(|filter| filter.to_raw(&mut texts)).collect::<Result<Vec<_>>>()?;
        call(&sys::ph_view_opts {
            flags: flag(self.relative, sys::PH_VIEW_RELATIVE) | flag(self.inlines, sys::PH_VIEW_INLINES),
            frame_key: self.frame_key as u32,
            max_stack: self.max_stack,
            filters: filters.as_ptr(),
            nr_filters: filters.len(),
            hide: texts.optional(self.hide)?,
            ..Default::default()
        })
    }
}
