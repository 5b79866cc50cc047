//! A profile that is being collected.
//!
//! The calls here are sound for the same reasons. The handle is live, a call that writes it has `&mut self`,
//! and the library copies what it keeps of its arguments.
use crate::error::{check, get, output};
use crate::handle::Handle;
use crate::number::{flag, ratio};
use crate::text::Texts;
use crate::{sys, Context, ContextId, Frame, FrameId, Name, Result, Sample, StackId};
use std::ops::Range;
use std::path::Path;
use std::ptr::{null, null_mut};

/// A part of a sample. Dropping one that no view needs makes adding faster and rows fewer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[repr(u32)]
pub enum Dimension {
    /// The thread's name.
    Comm = sys::PH_DIM_COMM,
    /// The ids of the process and the thread.
    Thread = sys::PH_DIM_THREAD,
    /// The CPU.
    Cpu = sys::PH_DIM_CPU,
    /// The labels.
    Labels = sys::PH_DIM_LABELS,
    /// Every frame but the leaf.
    Callchain = sys::PH_DIM_CALLCHAIN,
}

/// What an evlist keeps, and where it finds names.
#[derive(Clone, Debug, Default)]
pub struct EvlistOptions<'a> {
    /// What not to keep.
    pub drop: &'a [Dimension],
    /// Keep time, in buckets of this many nanoseconds, for the sort key "time".
    pub time_quantum: u64,
    /// Log each sample's time, for [`Filter::Window`](crate::Filter::Window) and the page's timeline.
    pub time_log: bool,
    /// A cap on the memory for samples, or 0. Past it, a new stack counts for `[overflow]`.
    pub max_bytes: u64,
    /// How many threads a call may use, its caller's included; 0 means 1.
    pub max_threads: u32,
    /// A folder to find binaries in, in place of `/`.
    pub symfs: Option<&'a Path>,
}

/// Code that is mapped into a process, as in `/proc/PID/maps`.
#[derive(Clone, Debug)]
pub struct Mapping<'a> {
    /// The process, as in its samples' contexts.
    pub pid: i32,
    /// Where the code is.
    pub addresses: Range<u64>,
    /// The offset in the file of the first address.
    pub file_offset: u64,
    /// The file. It is identified and held when the mapping is added, so add that while the process runs.
    pub path: &'a Path,
    /// In hex. A file with another id is never used for names.
    pub build_id: Option<&'a str>,
}

/// An event, by its number. Events are numbered as they are added, by the host or by reading and merging, so
/// evlists that add theirs in one order can share these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Event(pub(crate) u32);

/// An event's name and totals.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct EventInfo<'a> {
    /// Such as "cycles".
    pub name: Name<'a>,
    /// Of the period, such as "nanoseconds".
    pub unit: Name<'a>,
    /// The number of samples. Decay makes fractions.
    pub count: f64,
    /// The sum of their periods.
    pub period: f64,
}

/// What an evlist holds, and what it has missed.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct EvlistInfo {
    /// The memory for samples. Symbol tables are not counted.
    pub bytes: u64,
    /// As recordings, rings and the host have reported.
    pub lost_samples: u64,
    /// Those that have counted for `[overflow]`.
    pub overflowed_samples: u64,
}

/// Something that a user should see, such as that a binary was rebuilt.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Warning<'a> {
    /// One of `sys::PH_WARNING_*`.
    pub code: u32,
    /// A sentence.
    pub text: Name<'a>,
    /// Of the object that it is about, or empty.
    pub path: Name<'a>,
}

/// A profile: the samples of its events, and the mappings that name their addresses.
///
/// It keeps the names that it looks up, so a snapshot or a report needs `&mut self` too.
#[derive(Debug)]
pub struct Evlist {
    handle: Handle<sys::ph_evlist>,
    /// Those of the first events, so that adding a sample is one call.
    evsels: Vec<Evsel>,
}

#[derive(Debug)]
struct Evsel(*mut sys::ph_evsel);

// SAFETY: It is a part of its evlist, and is used only through `&mut Evlist`.
unsafe impl Send for Evsel {}
unsafe impl Sync for Evsel {}

impl Evlist {
    /// Makes an evlist with no events.
    pub fn new(options: &EvlistOptions) -> Result<Self> {
        let mut texts = Texts::default();
        let opts = sys::ph_evlist_opts {
            drop: options.drop.iter().fold(0, |all, &dimension| all | dimension as u32),
            flags: flag(options.time_log, sys::PH_EVLIST_TIME_LOG),
            time_quantum: options.time_quantum,
            symfs: texts.optional(options.symfs)?,
            max_bytes: options.max_bytes,
            max_threads: options.max_threads,
            ..Default::default()
        };
        let handle = unsafe { Handle::new(|out| sys::ph_evlist__new(&opts, out), sys::ph_evlist__delete) }?;
        Ok(Self { handle, evsels: Vec::new() })
    }

    /// The handle, for the calls of [`sys`]. It stays this evlist's to delete.
    #[inline]
    pub fn as_raw(&mut self) -> *mut sys::ph_evlist {
        self.handle.raw()
    }

    /// An event's handle, for the calls of [`sys`]. It lives as long as the evlist.
    #[inline]
    pub fn raw_evsel(&mut self, event: Event) -> Result<*mut sys::ph_evsel> {
        match self.evsels.get(event.0 as usize) {
            Some(evsel) => Ok(evsel.0),
            None => self.fetch_evsels(event),
        }
    }

    #[cold]
    fn fetch_evsels(&mut self, last: Event) -> Result<*mut sys::ph_evsel> {
        let mut evsel = null_mut();
        for index in self.evsels.len() as u32..=last.0 {
            check(unsafe { sys::ph_evlist__evsel(self.as_raw(), index, &mut evsel) })?;
            self.evsels.push(Evsel(evsel));
        }
        Ok(evsel)
    }

    fn raw_info(&self) -> sys::ph_evlist_info {
        get(|out| unsafe { sys::ph_evlist__info(self.handle.raw(), out) })
    }

    /// Its memory and its losses.
    pub fn info(&self) -> EvlistInfo {
        let sys::ph_evlist_info { bytes, lost_samples, overflowed_samples, .. } = self.raw_info();
        EvlistInfo { bytes, lost_samples, overflowed_samples }
    }

    /// Reading, snapshots and reports add these, each once.
    pub fn warnings(&self) -> impl ExactSizeIterator<Item = Warning<'_>> {
        (0..self.raw_info().nr_warnings).map(|index| unsafe {
            let raw: sys::ph_warning = get(|out| sys::ph_evlist__warning_info(self.handle.raw(), index, out));
            Warning { code: raw.code, text: Name::new(raw.text), path: Name::new(raw.path) }
        })
    }

    /// Adds an event. The unit is that of its periods, such as "nanoseconds" or "bytes".
    pub fn add_event(&mut self, name: &str, unit: &str) -> Result<Event> {
        let mut texts = Texts::default();
        let opts =
            sys::ph_evsel_opts { name: texts.add(name)?, unit: texts.add(unit)?, ..Default::default() };
        check(unsafe { sys::ph_evlist__add_evsel(self.as_raw(), &opts, &mut null_mut()) })?;
        Ok(Event(self.raw_info().nr_evsels - 1))
    }

    /// The events that it has now. The iterator does not borrow the evlist.
    pub fn events(&self) -> impl ExactSizeIterator<Item = Event> {
        (0..self.raw_info().nr_evsels).map(Event)
    }

    /// An event's name and totals.
    pub fn event_info(&mut self, event: Event) -> Result<EventInfo<'_>> {
        let evsel = self.raw_evsel(event)?;
        let raw: sys::ph_evsel_info = get(|out| unsafe { sys::ph_evsel__info(evsel, out) });
        let (name, unit) = unsafe { (Name::new(raw.name), Name::new(raw.unit)) };
        Ok(EventInfo { name, unit, count: ratio(raw.count, raw.scale), period: ratio(raw.period, raw.scale) })
    }

    /// Adds a sample. One that has come before allocates nothing.
    #[inline]
    pub fn add(&mut self, event: Event, sample: &Sample) -> Result<()> {
        self.add_all(event, std::slice::from_ref(sample))
    }

    /// Adds samples in order, and stops at the first that fails. This is faster than a call for each.
    #[inline]
    pub fn add_all(&mut self, event: Event, samples: &[Sample]) -> Result<()> {
        let evsel = self.raw_evsel(event)?;
        check(unsafe { sys::ph_evsel__add_samples(evsel, samples.as_ptr().cast(), samples.len(), 0) })
    }

    /// Counts samples that the host has lost, which reports then show.
    pub fn add_lost_samples(&mut self, count: u64) -> Result<()> {
        check(unsafe { sys::ph_evlist__add_lost_samples(self.as_raw(), count) })
    }

    /// Gives a frame an id. It needs a name, or else an object. The same frame gets the same id again.
    pub fn intern_frame(&mut self, frame: &Frame) -> Result<FrameId> {
        output(|out| unsafe { sys::ph_evlist__intern_frame(self.as_raw(), &frame.0, out) }).map(FrameId)
    }

    /// Likewise for the stack of a sample, whose context selects the mappings.
    pub fn intern_stack(&mut self, sample: &Sample) -> Result<StackId> {
        output(|out| unsafe { sys::ph_evlist__intern_stack(self.as_raw(), &sample.0, out) }).map(StackId)
    }

    /// Likewise for a context.
    pub fn intern_context(&mut self, context: &Context) -> Result<ContextId> {
        output(|out| unsafe { sys::ph_evlist__intern_context(self.as_raw(), &context.0, out) }).map(ContextId)
    }

    /// Undoes one interning of a frame, stack or context. Samples that were added with the id stay.
    pub fn release(&mut self, id: impl Into<u64>) -> Result<()> {
        check(unsafe { sys::ph_evlist__release(self.as_raw(), id.into()) })
    }

    /// Replaces whatever the mapping overlaps, for the samples that are added after it.
    pub fn add_mapping(&mut self, mapping: &Mapping) -> Result<()> {
        let mut texts = Texts::default();
        let raw = sys::ph_mapping {
            start: mapping.addresses.start,
            end: mapping.addresses.end,
            file_offset: mapping.file_offset,
            path: texts.add(mapping.path)?,
            build_id: texts.optional(mapping.build_id)?,
            pid: mapping.pid,
            ..Default::default()
        };
        check(unsafe { sys::ph_evlist__add_mapping(self.as_raw(), &raw) })
    }

    /// Adds the code that a running process has mapped; call it again when that changes. A `pid` of 0 is this
    /// process, for which once is enough.
    pub fn read_mappings(&mut self, pid: i32) -> Result<()> {
        check(unsafe { sys::ph_evlist__read_mappings(self.as_raw(), pid) })
    }

    /// For a process that has ended. Its samples stay.
    pub fn remove_mappings(&mut self, pid: i32) -> Result<()> {
        check(unsafe { sys::ph_evlist__remove_mappings(self.as_raw(), pid) })
    }

    /// Adds the samples of a profile, such as perf.data, pprof or folded stacks. The path "-" is standard
    /// input. After a failure, the samples that came before it are kept.
    pub fn read(&mut self, path: impl AsRef<Path>) -> Result<()> {
        let mut texts = Texts::default();
        check(unsafe { sys::ph_evlist__read(self.as_raw(), texts.add(path.as_ref())?, null()) })
    }

    /// The same for a profile in memory.
    pub fn read_bytes(&mut self, bytes: &[u8]) -> Result<()> {
        check(unsafe {
            sys::ph_evlist__read_bytes(self.as_raw(), bytes.as_ptr().cast(), bytes.len(), null())
        })
    }

    /// Multiplies every figure by 7/8, and drops what has become negligible.
    pub fn decay(&mut self) -> Result<()> {
        check(unsafe { sys::ph_evlist__decay(self.as_raw()) })
    }

    /// Drops the samples. Events, mappings, interned ids and the count of lost samples stay.
    pub fn reset(&mut self) -> Result<()> {
        check(unsafe { sys::ph_evlist__reset(self.as_raw()) })
    }

    /// Adds the samples of `from`, which must keep all that this one does. Events pair by their names.
    pub fn merge(&mut self, from: &Evlist) -> Result<()> {
        check(unsafe { sys::ph_evlist__merge(self.as_raw(), from.handle.raw()) })
    }
}
