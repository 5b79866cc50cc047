use crate::{empty, evlist_with, hists, rows, small, stack};
use perfhist::{Context, EvlistOptions, Filter, Frame, FrameKey, HistsOptions, Label, Sample, View};

#[test]
fn figures_are_true_after_a_decay_and_outlive_the_evlist() {
    let (mut evlist, event) = small();
    evlist.decay().unwrap();
    assert_eq!(evlist.event_info(event).unwrap().count, 8.75);
    let options = HistsOptions { sort: Some("symbol"), children: true, ..Default::default() };
    let (hists, streams) =
        (evlist.hists(event, &options).unwrap(), evlist.streams(1, &options.view).unwrap());
    drop(evlist);

    let totals = hists.totals();
    assert_eq!(
        [totals.count, totals.period, totals.visible_count, totals.visible_period],
        [8.75, 875.0, 8.75, 875.0]
    );
    let names: Vec<_> = hists.entries().map(|entry| entry.key(0).text).collect();
    assert_eq!(names, ["main", "parse", "read", "draw"]);
    let parse = hists.entries().nth(1).unwrap();
    assert_eq!([parse.count, parse.period, parse.share], [0.875, 125.0 * 0.875, 0.125]);
    assert_eq!(
        [parse.children_count, parse.children_period, parse.children_share],
        [2.625, 625.0 * 0.875, 0.625]
    );
    let hottest: Vec<_> = streams.of(event).unwrap().map(|it| [it.count, it.period, it.share]).collect();
    assert_eq!(hottest, [[1.75, 437.5, 0.5]]);
}

#[test]
fn each_filter_passes_its_own_samples() {
    let (mut evlist, event) =
        evlist_with(&EvlistOptions { time_log: true, time_quantum: 20, ..Default::default() });
    // Sample n has the period 2^n, so a sum tells which have passed.
    for (n, name) in (0..).zip(["zero", "one", "two"]) {
        let labels = [Label::text("text", name), Label::number("number", n.into())];
        let context = Context::new(10 + n, 20 + n).cpu(n).comm(name).labels(&labels);
        let frames = [Frame::named(name).dso(&name[1..]), Frame::named("main")];
        evlist
            .add(event, &Sample::frames(&frames).context(&context).time(10 * n as u64).weight(1, 1 << n))
            .unwrap();
    }
    for (filters, visible) in [
        (&[Filter::Comm("one"), Filter::Comm("two")][..], 6),
        (&[Filter::Pid(11)], 2),
        (&[Filter::Tid(22)], 4),
        (&[Filter::Cpu(0)], 1),
        (&[Filter::Label("text", "two")], 4),
        (&[Filter::LabelRange("number", 0..=1)], 3),
        (&[Filter::Focus("e"), Filter::Ignore("^z")], 2),
        (&[Filter::Dso("wo")], 4),
        (&[Filter::Symbol("one")], 2),
        (&[Filter::Window(10..=u64::MAX)], 6),
    ] {
        let hists = hists(&mut evlist, event, "symbol", View { filters, ..Default::default() });
        assert_eq!(hists.totals().visible_period, f64::from(visible), "{filters:?}");
    }
    for (sort, numbers) in [("tid", &[22, 21, 20][..]), ("time", &[20, 0])] {
        let options = HistsOptions { sort: Some(sort), order: Some("period"), ..Default::default() };
        let hists = evlist.hists(event, &options).unwrap();
        assert_eq!(hists.entries().map(|entry| entry.key(0).number).collect::<Vec<_>>(), numbers);
    }
}

#[test]
fn a_view_hides_frames_and_chooses_what_shares_are_of() {
    let (mut evlist, event) = small();
    for (relative, share) in [(false, 0.625), (true, 1.0)] {
        let view =
            View { filters: &[Filter::Focus("parse")], hide: Some("read"), relative, ..Default::default() };
        let hists = hists(&mut evlist, event, "symbol", view);
        let found: Vec<_> =
            hists.entries().map(|entry| (entry.key(0).text.as_bytes(), entry.share)).collect();
        assert_eq!(found, [(&b"parse"[..], share)]);
    }
}

#[test]
fn streams_part_by_line_when_asked() {
    let (mut evlist, event) = empty();
    for line in [3, 4, 4] {
        let frames =
            [Frame::named("f").source("src/f.py", line).inlined(true), Frame::named("g"), Frame::named("h")];
        evlist.add(event, &Sample::frames(&frames)).unwrap();
    }
    assert_eq!(evlist.streams(9, &View::default()).unwrap().of(event).unwrap().len(), 1);
    let streams =
        evlist.streams(9, &View { frame_key: FrameKey::Line, max_stack: 2, ..Default::default() }).unwrap();
    let describe = |stream: perfhist::Stream| {
        let leaf = stream.frames().next().unwrap();
        format!("{} {}:{} {} {}", stream.count, leaf.file, leaf.line, leaf.inlined, stream.frames().len())
    };
    assert_eq!(
        streams.of(event).unwrap().map(describe).collect::<Vec<_>>(),
        ["2 f.py:4 true 2", "1 f.py:3 true 2"]
    );
}

#[test]
fn a_sample_with_no_stack_is_unknown() {
    let (mut evlist, event) = empty();
    evlist.add_all(event, &[Sample::frames(&stack("f")).weight(1, 2), Sample::frames(&[])]).unwrap();
    assert_eq!(rows(&mut evlist, event, "symbol"), ["f=2", "[unknown]=1"]);
    let hists = hists(&mut evlist, event, "symbol", View::default());
    assert_eq!(hists.entries().map(|entry| entry.key(0).unknown).collect::<Vec<_>>(), [false, true]);
}

#[test]
#[should_panic(expected = "there is no key 1")]
fn a_key_out_of_range_panics() {
    let (mut evlist, event) = small();
    hists(&mut evlist, event, "symbol", View::default()).entries().next().unwrap().key(1);
}
