//! Four threads account for the bytes that they handle, through one ring. Prints a report in the format argv[1].
//!
//!   RUSTFLAGS=$(pkg-config --libs-only-L perfhist) cargo run text
use perfhist::{Error, Profile, Ring, Stack};
use std::io::Write;

#[inline(never)]
fn checksum(bytes: &[u8]) -> u64 {
    bytes.iter().map(|&byte| u64::from(byte)).sum()
}

fn main() -> Result<(), Error> {
    let ring = Ring::new()?;
    let mut profile = Profile::new("handled", "bytes")?;
    profile.read_mappings()?;
    let decode = profile.intern(&["decode", "serve"])?;
    let function: fn(&[u8]) -> u64 = checksum;
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                for _ in 0..100 {
                    ring.push(Stack::Interned(decode), 300);
                    ring.push(Stack::Addresses(&[function as usize as u64]), function(&[1; 100]) as i64);
                }
            });
        }
    });
    profile.drain(&ring)?;
    let report = profile.write(&std::env::args().nth(1).unwrap_or_else(|| "text".into()))?;
    std::io::stdout().write_all(&report).map_err(|error| Error(error.to_string()))
}
