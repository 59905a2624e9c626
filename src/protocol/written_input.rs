//! A call's input as the model wrote it, which need not be in memory.

use std::borrow::Cow;

use serde_json::value::{self, RawValue};

use crate::base::json;

/// Gives the whole input; `None` if it is no longer to be had.
pub type FetchInput = Box<dyn Fn() -> Option<Box<RawValue>> + Send + Sync>;

pub enum WrittenInput {
    Held(Box<RawValue>),
    /// That of a tool which writes a file.
    Fetched(Box<FetchedInput>),
}

pub struct FetchedInput {
    /// The input with only the fields that name the file.
    pub paths: Box<RawValue>,
    pub fetch: FetchInput,
}

impl WrittenInput {
    /// What is said in place of an input that cannot be fetched.
    pub const LOST: &str = "the transcript has changed or gone since it was read";

    /// At least the fields that tell what the call runs, and which files it touches.
    pub fn main_fields(&self) -> &RawValue {
        match self {
            Self::Held(whole) => whole,
            Self::Fetched(input) => &input.paths,
        }
    }

    pub fn whole(&self) -> Cow<'_, RawValue> {
        match self {
            Self::Held(whole) => Cow::Borrowed(whole),
            Self::Fetched(input) => Cow::Owned((input.fetch)().unwrap_or_else(|| input.stand_in())),
        }
    }
}

impl FetchedInput {
    fn stand_in(&self) -> Box<RawValue> {
        let mut input = json::value(&self.paths);
        input["unavailable"] = WrittenInput::LOST.into();
        value::to_raw_value(&input).unwrap_or_default()
    }
}

impl From<Box<RawValue>> for WrittenInput {
    fn from(whole: Box<RawValue>) -> Self {
        Self::Held(whole)
    }
}
