//! The hottest whole paths.
//!
//! The getters here are sound because a snapshot never changes, and its texts live as long as it does.
use crate::error::{check, get};
use crate::handle::Handle;
use crate::number::ratio;
use crate::{sys, Event, Evlist, Name, Result, View};
use std::ptr::null;

/// The hottest paths of each event. It outlives its evlist, and any threads may share it.
#[derive(Debug)]
pub struct Streams(Handle<sys::ph_evlist_streams>);

/// One whole path, whichever threads ran it.
#[derive(Clone, Copy, Debug)]
pub struct Stream<'a> {
    /// The number of its samples. Decay makes fractions.
    pub count: f64,
    /// The sum of their periods.
    pub period: f64,
    /// The share of that period, where 1 is all.
    pub share: f64,
    streams: &'a Streams,
    event: Event,
    index: u32,
    nr_frames: u32,
}

/// A frame of a stream. Only what the view's [`FrameKey`](crate::FrameKey) compares is filled in.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Location<'a> {
    /// Empty if the address has no name.
    pub function: Name<'a>,
    /// The source file's base name.
    pub file: Name<'a>,
    /// The line in it, or 0.
    pub line: u32,
    /// The object, by the name that perf shows.
    pub dso: Name<'a>,
    /// An offset in the object, or with no object a run-time address.
    pub address: u64,
    /// It was inlined into the frame that calls it.
    pub inlined: bool,
}

impl Evlist {
    /// Finds the `most` hottest paths of each event.
    pub fn streams(&mut self, most: u32, view: &View) -> Result<Streams> {
        // SAFETY: The evlist is borrowed for writing, and the snapshot keeps nothing of the view.
        let handle = view.with_raw(|view| unsafe {
            Handle::new(
                |out| sys::ph_evlist__create_streams(self.as_raw(), most, view, out),
                sys::ph_evlist_streams__delete,
            )
        });
        handle.map(Streams)
    }
}

impl Streams {
    fn raw_of(&self, event: Event) -> Result<*const sys::ph_evsel_streams> {
        let mut raw = null();
        check(unsafe { sys::ph_evlist_streams__entry(self.0.raw(), event.0, &mut raw) }).map(|()| raw)
    }

    /// An event's streams, hottest first. It fails for an event that was added after the snapshot.
    pub fn of(&self, event: Event) -> Result<impl ExactSizeIterator<Item = Stream<'_>>> {
        let all = self.raw_of(event)?;
        let info: sys::ph_evsel_streams_info = get(|out| unsafe { sys::ph_evsel_streams__info(all, out) });
        Ok((0..unsafe { sys::ph_evsel_streams__nr_streams(all) }).map(move |index| {
            let sys::ph_stream { count, period, share, nr_frames, .. } =
                get(|out| unsafe { sys::ph_evsel_streams__stream(all, index, out) });
            let (count, period) = (ratio(count, info.scale), ratio(period, info.scale));
            Stream { count, period, share, streams: self, event, index, nr_frames }
        }))
    }
}

impl<'a> Stream<'a> {
    /// Its frames, leaf first.
    pub fn frames(&self) -> impl ExactSizeIterator<Item = Location<'a>> + DoubleEndedIterator {
        let (all, stream) = (self.streams.raw_of(self.event).expect("a stream has its event"), self.index);
        (0..self.nr_frames).map(move |index| unsafe {
            let raw: sys::ph_frame = get(|out| sys::ph_evsel_streams__frame(all, stream, index, out));
            Location {
                function: Name::new(raw.function),
                file: Name::new(raw.file),
                line: raw.line,
                dso: Name::new(raw.dso),
                address: raw.address,
                inlined: raw.flags & sys::PH_FRAME_INLINED != 0,
            }
        })
    }
}
