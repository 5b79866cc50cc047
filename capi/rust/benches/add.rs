//! Times adding stacks of interned frames, through the safe API and by the bare C call.
//!
//! Each line has a depth, a number of distinct stacks, and one round's nanoseconds for a sample: in safe Rust,
//! by the C call with a new struct, and by the C call with a struct that is kept.
use perfhist::{sys, Evlist, Frame, FrameId, Result, Sample};
use std::time::Instant;

const ROUNDS: usize = 41;
const SAMPLES: usize = 100_000;

fn time<T>(stacks: &[Vec<T>], mut add: impl FnMut(&[T])) -> f64 {
    let start = Instant::now();
    stacks.iter().cycle().take(SAMPLES).for_each(|stack| add(stack));
    start.elapsed().as_secs_f64() * 1e9 / SAMPLES as f64
}

fn compare(depth: usize, nr_stacks: usize) -> Result<()> {
    let mut evlist = Evlist::new(&Default::default())?;
    let event = evlist.add_event("samples", "")?;
    let names = (0..nr_stacks + depth).map(|number| format!("function{number}"));
    let frames = names.map(|name| evlist.intern_frame(&Frame::named(&name))).collect::<Result<Vec<_>>>()?;
    let stacks: Vec<Vec<FrameId>> = frames.windows(depth).take(nr_stacks).map(Vec::from).collect();
    let evsel = evlist.raw_evsel(event)?;
    // SAFETY: A `FrameId` is a `u64`, and nothing else uses the evlist meanwhile.
    let call = |raw: &sys::ph_sample| assert_eq!(unsafe { sys::ph_evsel__add_samples(evsel, raw, 1, 0) }, 0);
    let fill = |stack: &[FrameId]| sys::ph_sample {
        addresses: stack.as_ptr().cast(),
        depth: stack.len(),
        flags: sys::PH_SAMPLE_FRAME_IDS,
        ..Default::default()
    };
    let mut raw = fill(&stacks[0]);
    for _ in 0..ROUNDS {
        let safe = time(&stacks, |stack| evlist.add(event, &Sample::frame_ids(stack)).unwrap());
        let new = time(&stacks, |stack| call(&fill(stack)));
        let kept = time(&stacks, |stack| {
            raw.addresses = stack.as_ptr().cast();
            call(&raw);
        });
        println!("{depth} {nr_stacks} {safe} {new} {kept}");
    }
    assert_eq!(evlist.event_info(event)?.count, (3 * ROUNDS * SAMPLES) as f64);
    Ok(())
}

fn main() -> Result<()> {
    [(4, 10), (32, 1000), (128, 1000)]
        .into_iter()
        .try_for_each(|(depth, nr_stacks)| compare(depth, nr_stacks))
}
