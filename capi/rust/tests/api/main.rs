//! The safe API, used as a host would. One program, as each would link the whole library.
#![forbid(unsafe_code)]

mod adding;
mod snapshots;
mod threads;
mod writing;

use perfhist::{
    Event, Evlist, EvlistOptions, Format, Frame, Hists, HistsOptions, Sample, View, WriteOptions,
};

fn evlist_with(options: &EvlistOptions) -> (Evlist, Event) {
    let mut evlist = Evlist::new(options).unwrap();
    let event = evlist.add_event("cpu", "nanoseconds").unwrap();
    (evlist, event)
}

fn empty() -> (Evlist, Event) {
    evlist_with(&Default::default())
}

/// The frames of "root;leaf".
fn stack(path: &str) -> Vec<Frame<'_>> {
    path.rsplit(';').map(Frame::named).collect()
}

/// Ten samples, whose periods sum to 1000.
fn small() -> (Evlist, Event) {
    let (mut evlist, event) = empty();
    for (path, count, period) in [("main;parse;read", 2, 500), ("main;draw", 7, 375), ("main;parse", 1, 125)]
    {
        evlist.add(event, &Sample::frames(&stack(path)).weight(count, period)).unwrap();
    }
    (evlist, event)
}

fn hists(evlist: &mut Evlist, event: Event, sort: &str, view: View) -> Hists {
    evlist.hists(event, &HistsOptions { sort: Some(sort), view, ..Default::default() }).unwrap()
}

/// Each entry's keys and period, such as "worker/parse=3".
fn rows(evlist: &mut Evlist, event: Event, sort: &str) -> Vec<String> {
    let row = |entry: perfhist::Entry| {
        let keys: Vec<_> = entry.keys().map(|key| key.text.to_string()).collect();
        format!("{}={}", keys.join("/"), entry.period)
    };
    hists(evlist, event, sort, View::default()).entries().map(row).collect()
}

fn text(evlist: &mut Evlist, format: Format, options: &WriteOptions) -> String {
    let mut bytes = Vec::new();
    evlist.write(&mut bytes, format, options).unwrap();
    String::from_utf8(bytes).unwrap()
}
