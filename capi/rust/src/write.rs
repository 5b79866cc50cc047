//! Reports and profiles, for any writer.
use crate::error::check;
use crate::number::flag;
use crate::text::Texts;
use crate::{sys, Error, Evlist, Result, View};
use std::io::{self, Write};
use std::os::raw::{c_int, c_void};
use std::panic::{catch_unwind, resume_unwind, AssertUnwindSafe};
use std::time::{Duration, SystemTime, UNIX_EPOCH};
use std::{slice, thread};

/// What is written. The first three are profiles, which need no binaries to be read again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// pprof's, gzipped.
    Pprof,
    /// OpenTelemetry's.
    Otlp,
    /// Folded stacks of one event.
    Folded,
    /// The text of `perf report`.
    Text,
    /// The same report as data.
    Json,
    /// The page, which is one file.
    Html,
    /// What matters, on one screen.
    Summary,
}

impl Format {
    fn name(self) -> &'static str {
        match self {
            Self::Pprof => "pprof",
            Self::Otlp => "otlp",
            Self::Folded => "folded",
            Self::Text => "text",
            Self::Json => "json",
            Self::Html => "html",
            Self::Summary => "summary",
        }
    }
}

/// A format ignores the members that are not for it. The defaults are those of `perf report`.
#[derive(Clone, Debug, Default)]
pub struct WriteOptions<'a> {
    /// The name of the one event to write. Without it folded stacks have the one that the profile shows
    /// first, and other formats have all.
    pub event: Option<&'a str>,
    /// Only visible samples are written.
    pub view: View<'a>,
    /// What a report calls the profile.
    pub name: Option<&'a str>,
    /// As perf's `--sort`.
    pub sort: Option<&'a str>,
    /// As perf's `--call-graph`, such as "none".
    pub call_graph: Option<&'a str>,
    /// As perf's `--children` or `--no-children`.
    pub children: Option<bool>,
    /// Leave out entries under this percentage.
    pub percent_limit: f64,
    /// The most entries of a report; 0 for all.
    pub max_entries: u32,
    /// For pprof and OTLP: when the profile starts.
    pub start: Option<SystemTime>,
    /// For pprof and OTLP: how long it lasts. Zero takes that from the samples.
    pub duration: Duration,
}

/// A writer, and how its last call ended. Neither an error nor a panic may pass through C, so they wait here.
struct Sink<'a> {
    writer: &'a mut dyn Write,
    outcome: thread::Result<io::Result<()>>,
}

unsafe extern "C" fn write_piece(sink: *mut c_void, bytes: *const c_void, size: usize) -> c_int {
    // SAFETY: The library gives back the sink of the call under way, on that call's thread.
    let sink = unsafe { &mut *sink.cast::<Sink>() };
    if size != 0 && matches!(sink.outcome, Ok(Ok(()))) {
        // SAFETY: The bytes last for this call.
        let piece = unsafe { slice::from_raw_parts(bytes.cast(), size) };
        sink.outcome = catch_unwind(AssertUnwindSafe(|| sink.writer.write_all(piece)));
    }
    c_int::from(!matches!(sink.outcome, Ok(Ok(()))))
}

fn nanoseconds(duration: Duration) -> i64 {
    i64::try_from(duration.as_nanos()).unwrap_or(i64::MAX)
}

impl Evlist {
    /// Writes a report or a profile, and flushes the writer. The writer's first error stops that, and is the
    /// result's `source()`. Its panic goes on once the library has returned.
    pub fn write(&mut self, mut writer: impl Write, format: Format, options: &WriteOptions) -> Result<()> {
        let mut sink = Sink { writer: &mut writer, outcome: Ok(Ok(())) };
        let mut texts = Texts::default();
        let result = options.view.with_raw(|view| {
            let opts = sys::ph_write_opts {
                format: texts.add(format.name())?,
                event: texts.optional(options.event)?,
                view,
                flags: flag(options.children == Some(true), sys::PH_WRITE_CHILDREN)
                    | flag(options.children == Some(false), sys::PH_WRITE_NO_CHILDREN),
                name: texts.optional(options.name)?,
                sort: texts.optional(options.sort)?,
                call_graph: texts.optional(options.call_graph)?,
                percent_limit: options.percent_limit,
                max_entries: options.max_entries.into(),
                time: options
                    .start
                    .and_then(|start| start.duration_since(UNIX_EPOCH).ok())
                    .map_or(0, nanoseconds),
                duration: nanoseconds(options.duration),
                ..Default::default()
            };
            let sink: *mut Sink = &mut sink;
            // SAFETY: The evlist is borrowed for writing, so the writer cannot reach it.
            check(unsafe { sys::ph_evlist__write(self.as_raw(), Some(write_piece), sink.cast(), &opts) })
        });
        sink.outcome.unwrap_or_else(|panic| resume_unwind(panic)).map_err(Error::of_writer)?;
        result?;
        writer.flush().map_err(Error::of_writer)
    }
}
