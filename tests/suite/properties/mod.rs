//! Seeded random tests. `DRYHOOK_ROUNDS` multiplies their rounds, which turns them into a fuzzer.

mod globs;
mod live;
mod random;
mod reading;
mod settings;
mod shortcuts;

use std::ops::Range;
use std::{env, fs};

use dryhook::replay::Recording;
use dryhook::transcript::{self, ReadingDepth, SessionFiles};

use crate::scratch::Scratch;

/// One seed for each round. A failure names its seed, and the same seed fails again.
fn seeds(rounds: u64) -> Range<u64> {
    let factor = env::var("DRYHOOK_ROUNDS").map_or(1, |factor| factor.parse().unwrap());
    0..rounds * factor
}

pub fn read(scratch: &Scratch, transcript: &[u8]) -> Recording {
    read_to_depth(scratch, transcript, ReadingDepth::Story)
}

fn read_to_depth(scratch: &Scratch, transcript: &[u8], depth: ReadingDepth) -> Recording {
    let path = scratch.project.join("read.jsonl");
    fs::write(&path, transcript).unwrap();

    let files = SessionFiles {
        files: vec![path],
        bytes: 0,
    };
    let no_wrappers = [].into();
    Recording::new(
        transcript::read(&files, &scratch.places(), depth),
        no_wrappers,
    )
}
