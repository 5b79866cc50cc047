//! Histograms, hot streams and reports from profile samples.
//!
//! A [`Sample`] goes into an [`Evlist`], directly or through a [`Ring`]. [`Hists`] and [`Streams`] are
//! snapshots, which outlive the evlist, and [`Evlist::write`] writes reports and profiles. The rest of the
//! library is in [`sys`].
//!
//! ```
//! use perfhist::{Evlist, Format, Frame, Sample};
//!
//! let mut evlist = Evlist::new(&Default::default())?;
//! let cpu = evlist.add_event("cpu", "nanoseconds")?;
//! evlist.add(cpu, &Sample::frames(&[Frame::named("parse"), Frame::named("main")]))?;
//!
//! let mut folded = Vec::new();
//! evlist.write(&mut folded, Format::Folded, &Default::default())?;
//! assert_eq!(folded, b"main;parse 1\n");
//! # Ok::<(), perfhist::Error>(())
//! ```
#![warn(missing_docs, unsafe_op_in_unsafe_fn)]

mod error;
mod evlist;
mod handle;
mod hists;
mod number;
mod ring;
mod sample;
mod streams;
#[rustfmt::skip]
pub mod sys;
mod text;
mod view;
mod write;

pub use error::{Code, Error, Result};
pub use evlist::{Dimension, Event, EventInfo, Evlist, EvlistInfo, EvlistOptions, Mapping, Warning};
pub use hists::{Entry, Hists, HistsOptions, Key, Totals};
pub use ring::Ring;
pub use sample::{Context, ContextId, Frame, FrameId, Label, Sample, StackId};
pub use streams::{Location, Stream, Streams};
pub use text::Name;
pub use view::{Filter, FrameKey, View};
pub use write::{Format, WriteOptions};
