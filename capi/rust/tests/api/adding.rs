use crate::{empty, evlist_with, hists, rows, small, stack};
use perfhist::{
    sys, Code, Context, Dimension, Evlist, EvlistOptions, Frame, HistsOptions, Label, Mapping, Sample,
};
use std::collections::BTreeMap;
use std::path::Path;

#[test]
fn a_text_ends_at_its_length_or_at_a_nul() {
    let (mut evlist, event) = empty();
    let all = String::from("workerparse");
    let labels = [Label::text(&all[..4], &all[6..9]), Label::text("none", &all[2..2])];
    let context = Context::new(1, 2).comm(&all[..6]).labels(&labels);
    let frames = [Frame::named(&all[6..]).source(&all[..3], 7).dso(&all[1..4])];
    evlist.add(event, &Sample::frames(&frames).context(&context).weight(1, 2)).unwrap();
    assert_eq!(
        rows(&mut evlist, event, "comm,symbol,srcline,dso,label:work,label:none"),
        ["worker/parse/wor:7/ork/par/=2"]
    );
    evlist.add(event, &Sample::frames(&[Frame::named("parse\0more").dso("ork").source("wor", 7)])).unwrap();
    assert_eq!(rows(&mut evlist, event, "symbol"), ["parse=3"]);
}

#[test]
fn a_name_that_is_not_utf8_comes_back_whole() {
    let (mut evlist, event) = empty();
    evlist.add(event, &Sample::frames(&[Frame::named(b"caf\xe9")])).unwrap();
    let hists = hists(&mut evlist, event, "symbol", Default::default());
    let name = hists.entries().next().unwrap().key(0).text;
    assert_eq!(name.as_bytes(), b"caf\xe9");
    assert_eq!(format!("{name:>5} {name:?}"), " caf\u{fffd} \"caf\\xe9\"");
}

#[test]
fn empty_slices_and_weights_of_zero_mean_what_they_say() {
    let (mut evlist, event) = empty();
    let context = Context::new(1, 1).labels(&[]);
    evlist.add_all(event, &[]).unwrap();
    let stackless = [Sample::frames(&[]), Sample::frame_ids(&[]), Sample::addresses(&[]).context(&context)];
    evlist.add_all(event, &stackless).unwrap();
    evlist.add_all(event, &[Sample::here(&mut []).weight(0, 10), Sample::frames(&[]).weight(2, 0)]).unwrap();
    let info = evlist.event_info(event).unwrap();
    assert_eq!((info.count, info.period), (5.0, 13.0));
    assert!(info.name == "cpu" && info.unit == "nanoseconds");
}

#[test]
fn every_form_of_a_stack_agrees_with_a_naive_sum() {
    let (mut evlist, event) = empty();
    let names = ["a", "b", "c", "d"];
    let ids = names.map(|name| evlist.intern_frame(&Frame::named(name)).unwrap());
    let mut state = 1_u64;
    let mut random = |below: u64| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        ((state >> 33) % below) as usize
    };
    let mut model = BTreeMap::new();
    for _ in 0..2000 {
        let path: Vec<_> = (0..=random(4)).map(|_| random(4)).collect();
        let frames: Vec<_> = path.iter().map(|&at| Frame::named(names[at])).collect();
        let frame_ids: Vec<_> = path.iter().map(|&at| ids[at]).collect();
        let stack_id = evlist.intern_stack(&Sample::frame_ids(&frame_ids)).unwrap();
        let sample =
            [Sample::frames(&frames), Sample::frame_ids(&frame_ids), Sample::stack_id(stack_id)][random(3)];
        let period = 1 + random(100) as i64;
        evlist.add(event, &sample.weight(1, period)).unwrap();
        evlist.release(stack_id).unwrap();
        *model.entry(path.iter().map(|&at| names[at]).collect::<String>()).or_insert(0.0) += period as f64;
    }
    let streams = evlist.streams(1000, &Default::default()).unwrap();
    let found = streams.of(event).unwrap();
    let found =
        found.map(|stream| (stream.frames().map(|at| at.function.to_string()).collect(), stream.period));
    assert_eq!(found.collect::<BTreeMap<String, f64>>(), model);
}

#[test]
fn a_released_or_foreign_id_and_an_unknown_event_are_errors() {
    let ((mut evlist, event), (mut other, _)) = (empty(), empty());
    let [released, foreign] =
        [&mut evlist, &mut other].map(|owner| owner.intern_frame(&Frame::named("f")).unwrap());
    evlist.release(released).unwrap();
    for id in [released, foreign] {
        assert_eq!(evlist.add(event, &Sample::frame_ids(&[id])).unwrap_err().code(), Code::Invalid);
    }
    let second = other.add_event("second", "").unwrap();
    assert_eq!(evlist.add(second, &Sample::frames(&[])).unwrap_err().code(), Code::Invalid);
    assert_eq!(
        evlist.streams(1, &Default::default()).unwrap().of(second).err().unwrap().code(),
        Code::Invalid
    );
}

#[inline(never)]
fn sample_itself(evlist: &mut Evlist, event: perfhist::Event) {
    evlist.add(event, &Sample::here(&mut [0; 64])).unwrap();
}

#[test]
fn its_own_stack_is_unwound_and_named() {
    let (mut evlist, event) = empty();
    evlist.read_mappings(0).unwrap();
    sample_itself(&mut evlist, event);
    let streams = evlist.streams(1, &Default::default()).unwrap();
    let stream = streams.of(event).unwrap().next().unwrap();
    let names: Vec<_> = stream.frames().take(2).map(|frame| frame.function).collect();
    assert_eq!(names, ["api::adding::sample_itself", "api::adding::its_own_stack_is_unwound_and_named"]);
}

#[test]
fn only_a_return_address_is_looked_up_one_byte_earlier() {
    let function: fn(&mut Evlist, perfhist::Event) = sample_itself;
    let addresses = [function as usize as u64; 2];
    for (sample, nr_inside) in [(Sample::call_sites(&addresses), 2), (Sample::addresses(&addresses), 1)] {
        let (mut evlist, event) = empty();
        evlist.read_mappings(0).unwrap();
        evlist.add(event, &sample).unwrap();
        let streams = evlist.streams(1, &Default::default()).unwrap();
        let frames = streams.of(event).unwrap().next().unwrap().frames();
        assert_eq!(frames.filter(|frame| frame.function == "api::adding::sample_itself").count(), nr_inside);
    }
}

#[test]
fn addresses_go_by_the_mappings_of_their_process() {
    let (mut evlist, event) = empty();
    let path = Path::new("/no/such/libgone.so");
    let mapping =
        Mapping { pid: 7, addresses: 0x1000..0x2000, file_offset: 0x500, path, build_id: Some("abcdef01") };
    evlist.add_mapping(&mapping).unwrap();
    let context = Context::new(7, 8);
    evlist.add(event, &Sample::call_sites(&[0x1010, 0x1000]).context(&context).weight(1, 4)).unwrap();
    evlist.add(event, &Sample::addresses(&[0x1020]).context(&context).weight(1, 3)).unwrap();
    evlist.add(event, &Sample::frames(&[Frame::at(0x1030)]).context(&context).weight(1, 2)).unwrap();
    evlist.remove_mappings(7).unwrap();
    evlist.add(event, &Sample::addresses(&[0x1010]).context(&context)).unwrap();
    assert_eq!(rows(&mut evlist, event, "dso"), ["libgone.so=9", "[unknown]=1"]);

    let streams = evlist.streams(3, &Default::default()).unwrap();
    let mapped = |stream: perfhist::Stream| -> Vec<_> {
        stream.frames().filter(|frame| frame.dso == "libgone.so").map(|frame| frame.address).collect()
    };
    let offsets: Vec<_> = streams.of(event).unwrap().map(mapped).collect();
    assert_eq!(offsets, [vec![0x510, 0x500], vec![0x520], vec![0x530]]);
    let missing = evlist.warnings().find(|warning| warning.code == sys::PH_WARNING_MISSING_FILE).unwrap();
    assert!(missing.path == "/no/such/libgone.so" && missing.text.to_string().contains("libgone.so"));
}

#[test]
fn what_the_options_drop_or_cap_is_told() {
    let options =
        EvlistOptions { drop: &[Dimension::Cpu, Dimension::Comm], max_bytes: 1 << 18, ..Default::default() };
    let (mut evlist, event) = evlist_with(&options);
    for number in 0..20_000 {
        evlist.add(event, &Sample::frames(&stack(&format!("main;f{number}")))).unwrap();
    }
    evlist.add_lost_samples(3).unwrap();
    let info = evlist.info();
    assert_eq!(info.bytes >> 18, 1); // It stops growing once it is past the cap.
    let named = rows(&mut evlist, event, "symbol").len() as u64 - 1;
    assert_eq!((named + info.overflowed_samples, info.lost_samples), (20_000, 3));
    for sort in ["cpu", "comm"] {
        let refused = evlist.hists(event, &HistsOptions { sort: Some(sort), ..Default::default() });
        assert_eq!(refused.unwrap_err().code(), Code::NotKept);
    }
}

#[test]
fn merging_adds_and_a_reset_empties() {
    let ((mut evlist, event), (mut other, _)) = (small(), small());
    let heap = other.add_event("heap", "bytes").unwrap();
    other.add(heap, &Sample::frames(&stack("grow")).weight(1, 64)).unwrap();
    evlist.merge(&other).unwrap();
    drop(other);
    assert_eq!(evlist.events().collect::<Vec<_>>(), [event, heap]);
    assert_eq!(rows(&mut evlist, heap, "symbol"), ["grow=64"]);
    assert_eq!(rows(&mut evlist, event, "symbol"), ["read=1000", "draw=750", "parse=250"]);
    evlist.reset().unwrap();
    assert!(rows(&mut evlist, event, "symbol").is_empty());
}

#[test]
fn an_error_has_its_code_and_its_detail() {
    let (mut evlist, _) = empty();
    let error = evlist.read("/no/such/profile").unwrap_err();
    assert_eq!(evlist.read("cut\0short").unwrap_err().code(), Code::Invalid);
    assert_eq!(evlist.read_bytes(&[0xff; 64]).unwrap_err().code(), Code::Format);
    assert_eq!(error.code(), Code::Io);
    assert!(error.detail().contains("/no/such/profile") && error.to_string() == error.detail());
    assert_ne!(Code::Io.to_string(), Code::Format.to_string());
}
