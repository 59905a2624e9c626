//! What differs between two replays of one recording.

use std::collections::BTreeMap;

use super::{Firing, Replay};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    Caught,
    Released,
    Changed,
}

impl Change {
    pub fn name(self) -> &'static str {
        match self {
            Self::Caught => "caught",
            Self::Released => "released",
            Self::Changed => "changed",
        }
    }
}

/// An event that is answered differently. Each side has its weightiest firing, with the index of the pass.
pub struct Difference<'a> {
    pub change: Change,
    pub before: Option<(usize, &'a Firing)>,
    pub after: Option<(usize, &'a Firing)>,
    /// The one of the two that is there, or else the later.
    pub firing: &'a Firing,
}

pub fn between<'a>(
    before: impl IntoIterator<Item = &'a Replay>,
    after: impl IntoIterator<Item = &'a Replay>,
) -> Vec<Difference<'a>> {
    let mut steps: BTreeMap<u32, [Vec<(usize, &Firing)>; 2]> = BTreeMap::new();
    let sides = [
        before.into_iter().collect::<Vec<_>>(),
        after.into_iter().collect(),
    ];
    for (side, passes) in sides.iter().enumerate() {
        for (index, pass) in passes.iter().enumerate() {
            pass.firings.iter().for_each(|firing| {
                steps.entry(firing.step).or_default()[side].push((index, firing))
            });
        }
    }
    let difference = |[before, after]: [Vec<(usize, &'a Firing)>; 2]| {
        let weightiest_new = |own: &[(usize, &'a Firing)], other: &[(usize, &Firing)]| {
            let is_new =
                |firing: &Firing| other.iter().all(|(_, other)| other.answer != firing.answer);
            own.iter()
                .map(|(index, firing)| (is_new(firing), firing.verdict, *index, *firing))
                .max_by_key(|(new, verdict, ..)| (*new, *verdict))
        };
        let (was, is) = (
            weightiest_new(&before, &after),
            weightiest_new(&after, &before),
        );
        let change = match (was, is) {
            (None, _) => Change::Caught,
            (_, None) => Change::Released,
            (Some((false, ..)), Some((false, ..))) => return None,
            _ => Change::Changed,
        };
        let [before, after] = [was, is].map(|side| side.map(|(.., index, firing)| (index, firing)));
        Some(Difference {
            change,
            before,
            after,
            firing: after.or(before)?.1,
        })
    };
    steps.into_values().filter_map(difference).collect()
}
