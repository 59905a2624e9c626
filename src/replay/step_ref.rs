//! How a step is named among several recordings.

/// One step of one of the loaded recordings. The order is that of the timeline.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StepRef {
    pub recording: usize,
    pub step: u32,
}

impl StepRef {
    pub fn start_of(recording: usize) -> Self {
        Self { recording, step: 0 }
    }
}
