use crate::{empty, rows, stack};
use perfhist::{Code, Context, Label, Ring, Sample};
use std::thread;

#[test]
fn all_types_may_be_sent_and_shared() {
    use perfhist::*;
    fn both<T: Send + Sync>() {}
    both::<(Evlist, Ring, Hists, Streams, Error, Sample, Frame, Context, Label, Entry, Stream, Name)>();
}

#[test]
fn a_ring_takes_pushes_and_drains_from_many_threads() {
    let ring = Ring::new(1 << 23).unwrap(); // All the samples fit.
    let drained = thread::scope(|scope| {
        let work = || {
            let (mut evlist, event) = empty();
            for number in 0..10_000 {
                ring.push(&Sample::addresses(&[1, 2]).weight(1, 3)).unwrap();
                if number % 100 == 99 {
                    ring.drain(&mut evlist, event).unwrap();
                }
            }
            evlist
        };
        [(); 4].map(|()| scope.spawn(work)).map(|worker| worker.join().unwrap())
    });
    let (mut sum, event) = empty();
    ring.drain(&mut sum, event).unwrap();
    drained.iter().for_each(|evlist| sum.merge(evlist).unwrap());
    let info = sum.event_info(event).unwrap();
    assert_eq!((info.count, info.period), (40_000.0, 120_000.0));
}

#[test]
fn a_ring_takes_names_by_their_ids_and_counts_what_it_refuses() {
    let (mut evlist, event) = empty();
    let (ring, frames) = (Ring::new(4096).unwrap(), stack("parse"));
    let ids = [evlist.intern_frame(&frames[0]).unwrap()];
    let who = evlist.intern_context(&Context::new(1, 1).labels(&[Label::text("route", "/home")])).unwrap();
    assert_eq!(ring.push(&Sample::frames(&frames)), Err(Code::Unsupported));
    let sample = Sample::frame_ids(&ids).context_id(who);
    let taken = (0..100).filter(|_| ring.push(&sample).is_ok()).count() as u64;
    assert_eq!((taken, ring.push(&sample)), (4096 / (72 + 8), Err(Code::Limit)));
    ring.drain(&mut evlist, event).unwrap();
    assert_eq!(rows(&mut evlist, event, "label:route,symbol"), [format!("/home/parse={taken}")]);
    assert_eq!(evlist.info().lost_samples, 102 - taken);
}
