use crate::{rows, small, stack, text};
use perfhist::{Code, Evlist, Filter, Format, Sample, View, WriteOptions};
use std::error::Error;
use std::io::{self, BufWriter, Write};
use std::panic::{catch_unwind, panic_any, AssertUnwindSafe};

struct Writer<F>(F);

impl<F: FnMut(&[u8]) -> io::Result<usize>> Write for Writer<F> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn each_profile_can_be_read_again() {
    for format in [Format::Pprof, Format::Otlp, Format::Folded] {
        let mut bytes = Vec::new();
        // It takes a byte at a time.
        let writer = Writer(|piece: &[u8]| bytes.write(&piece[..1]));
        small().0.write(writer, format, &Default::default()).unwrap();
        let mut evlist = Evlist::new(&Default::default()).unwrap();
        evlist.read_bytes(&bytes).unwrap();
        let event = evlist.events().last().unwrap();
        assert_eq!(rows(&mut evlist, event, "symbol"), ["read=500", "draw=375", "parse=125"], "{format:?}");
    }
}

#[test]
fn each_report_names_the_hottest_function() {
    let options = WriteOptions { name: Some("nightly"), ..Default::default() };
    for (format, mark) in [
        (Format::Text, "50.00%"),
        (Format::Json, "\"read\""),
        (Format::Html, "nightly"),
        (Format::Summary, "read"),
    ] {
        assert!(text(&mut small().0, format, &options).contains(mark), "{format:?}");
    }
}

#[test]
fn a_report_says_that_its_profile_was_cut_short() {
    let says_so =
        |evlist: &mut Evlist| text(evlist, Format::Json, &Default::default()).contains("\"truncated\":true");
    let (mut whole, event) = small();
    let mut bytes = Vec::new();
    whole.write(&mut bytes, Format::Pprof, &Default::default()).unwrap();
    let mut cut = small().0;
    assert_eq!(cut.read_bytes(&bytes[..bytes.len() / 2]).unwrap_err().code(), Code::Truncated);
    assert!(says_so(&mut cut) && !says_so(&mut whole));
    whole.merge(&cut).unwrap();
    assert!(says_so(&mut whole));
    whole.reset().unwrap();
    whole.add(event, &Sample::frames(&stack("main"))).unwrap();
    assert!(!says_so(&mut whole));
}

#[test]
fn options_choose_the_entries() {
    let plain = WriteOptions {
        sort: Some("symbol"),
        call_graph: Some("none"),
        children: Some(false),
        ..Default::default()
    };
    let view = View { filters: &[Filter::Ignore("read")], ..Default::default() };
    for (options, expected) in [
        (WriteOptions { max_entries: 1, ..plain.clone() }, "50.00% [.] read"),
        (WriteOptions { max_entries: 1, children: Some(true), ..plain.clone() }, "100.00% 0.00% [.] main"),
        (WriteOptions { percent_limit: 20.0, view, event: Some("cpu"), ..plain.clone() }, "37.50% [.] draw"),
    ] {
        let report = text(&mut small().0, Format::Text, &options);
        let words = report.lines().filter(|line| !line.starts_with('#')).flat_map(str::split_whitespace);
        // As in perf, the columns of IPC have a dash.
        assert_eq!(words.filter(|&word| word != "-").collect::<Vec<_>>().join(" "), expected);
    }
    let unknown = WriteOptions { event: Some("gpu"), ..plain };
    assert!(small().0.write(io::sink(), Format::Text, &unknown).unwrap_err().detail().contains("gpu"));
}

#[test]
fn a_writer_gets_its_error_back_even_from_a_flush() {
    let (mut evlist, _) = small();
    let mut calls = 0;
    let mut broken = Writer(|_: &[u8]| {
        calls += 1;
        Err(io::ErrorKind::BrokenPipe.into())
    });
    let at_once = evlist.write(&mut broken, Format::Html, &Default::default()).unwrap_err();
    assert_eq!(calls, 1);
    let at_flush =
        evlist.write(BufWriter::new(&mut [0; 3][..]), Format::Folded, &Default::default()).unwrap_err();
    for (error, kind) in [(at_once, io::ErrorKind::BrokenPipe), (at_flush, io::ErrorKind::WriteZero)] {
        assert_eq!(error.code(), Code::Io);
        assert_eq!(error.source().unwrap().downcast_ref::<io::Error>().unwrap().kind(), kind);
    }
}

#[test]
fn a_writers_panic_reaches_the_caller_and_spares_the_evlist() {
    let (mut evlist, event) = small();
    let writer = Writer(|_: &[u8]| panic_any(42_u8));
    let panic = catch_unwind(AssertUnwindSafe(|| evlist.write(writer, Format::Html, &Default::default())));
    assert_eq!(panic.unwrap_err().downcast_ref(), Some(&42_u8));
    assert_eq!(rows(&mut evlist, event, "symbol"), ["read=500", "draw=375", "parse=125"]);
}
