//! What the header forbids must not compile. Each line that is refused names its error.
use perfhist::{Context, Event, Evlist, Format, Frame, Label, Result, Ring, Sample};
use std::thread;

fn a_sample_outlives_what_it_borrows(evlist: &mut Evlist, event: Event) -> Result<()> {
    let name = || String::from("name");
    let frames = [Frame::named(&name())]; // E0716
    let with_file = [Frame::at(1).source(&name(), 1)]; // E0716
    let with_dso = [Frame::at(1).dso(&name())]; // E0716
    let labels = [Label::text("key", &name())]; // E0716
    let with_key = [Label::number(&name(), 1)]; // E0716
    let named = Context::new(1, 1).labels(&labels).comm(&name()); // E0716
    let labelled = Context::new(1, 1).labels(&with_key.to_vec()); // E0716
    let samples = [
        Sample::frames(&[frames, with_file, with_dso].concat()).context(&named), // E0716
        Sample::frame_ids(&Vec::new()).context(&labelled),                       // E0716
        Sample::addresses(&Vec::new()),                                          // E0716
        Sample::call_sites(&Vec::new()),                                         // E0716
        Sample::here(&mut [0; 8]),                                               // E0716
        Sample::frames(&[]).context(&Context::new(1, 1)),                        // E0716
    ];
    evlist.add_all(event, &samples)
}

fn a_name_outlives_its_snapshot(evlist: &mut Evlist, event: Event) -> Result<String> {
    let (hists, streams) = (evlist.hists(event, &Default::default())?, evlist.streams(1, &Default::default())?);
    let key = hists.entries().next().unwrap().key(0).text;
    let function = streams.of(event)?.next().unwrap().frames().next().unwrap().function;
    drop(hists); // E0505
    drop(streams); // E0505
    Ok(format!("{key} {function}"))
}

fn a_name_is_kept_while_its_evlist_changes(one: &mut Evlist, two: &mut Evlist, event: Event) -> Result<String> {
    let (unit, warning) = (one.event_info(event)?.unit, two.warnings().next().unwrap().text);
    one.reset()?; // E0499
    two.reset()?; // E0502
    Ok(format!("{unit} {warning}"))
}

fn a_shared_evlist_is_written(evlist: &Evlist, event: Event, ring: &Ring) {
    let _ = evlist.add(event, &Sample::frames(&[])); // E0596
    let _ = evlist.hists(event, &Default::default()); // E0596
    let _ = evlist.streams(1, &Default::default()); // E0596
    let _ = evlist.write(Vec::new(), Format::Text, &Default::default()); // E0596
    let _ = ring.drain(&mut *evlist, event); // E0596
}

fn an_evlist_is_merged_into_itself(mut evlist: Evlist) -> Result<()> {
    evlist.merge(&evlist) // E0502
}

fn two_threads_write_one_evlist(mut evlist: Evlist) {
    thread::scope(|scope| {
        scope.spawn(|| evlist.decay());
        scope.spawn(|| evlist.decay()); // E0499
    });
}

fn main() {}
