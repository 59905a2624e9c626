//! Reads sessions on every core, and hands them over in order.

use std::ops::ControlFlow;
use std::sync::Arc;

use super::{Claims, Recording};
use crate::base::parallel;
use crate::base::places::Places;
use crate::transcript::{self, Source};

/// `work` runs in parallel, before it is known which steps are repeats. `sink` gets each recording with that
/// settled, and only as many are in memory at once as it keeps.
pub fn each<T: Send>(
    sources: &[Source],
    places: &Places,
    wrappers: &Arc<[String]>,
    work: impl Fn(&Recording) -> T + Sync,
    mut sink: impl FnMut(&Source, Recording, T) -> ControlFlow<()> + Send,
) {
    let (mut claims, mut done) = (Claims::default(), 0);
    let read = |source: &Source| {
        let recording = Recording::new(transcript::read(source, places), wrappers.clone());
        (work(&recording), recording)
    };
    parallel::in_order(sources, read, |(result, mut recording)| {
        claims.settle(&mut recording, done as u32);
        done += 1;
        sink(&sources[done - 1], recording, result)
    });
}
