//! The JSON of a transcript line: only the fields that matter, borrowed where they can be.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, IgnoredAny, SeqAccess, Visitor};
use serde_json::value::RawValue;

use crate::base::files;

/// A string that is copied only if it has escapes.
#[derive(Deserialize)]
pub struct Text<'a>(#[serde(borrow)] pub Cow<'a, str>);

/// The text, or an empty one.
pub fn or_empty<'a>(text: &'a Option<Text>) -> &'a str {
    text.as_ref().map_or("", |text| &text.0)
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Record<'a> {
    #[serde(rename = "type")]
    pub kind: Option<Text<'a>>,
    pub subtype: Option<Text<'a>>,
    pub uuid: Option<Text<'a>>,
    pub parent_uuid: Option<Text<'a>>,
    pub session_id: Option<Text<'a>>,
    pub agent_id: Option<Text<'a>>,
    pub timestamp: Option<Text<'a>>,
    pub cwd: Option<Text<'a>>,
    pub git_branch: Option<Text<'a>>,
    pub prompt_id: Option<Text<'a>>,
    pub turn_prompt_id: Option<Text<'a>>,
    pub permission_mode: Option<Text<'a>>,
    pub is_sidechain: Option<bool>,
    pub is_meta: Option<bool>,
    pub is_compact_summary: Option<bool>,
    pub is_api_error_message: Option<bool>,
    pub tool_denial_kind: Option<IgnoredAny>,
    pub message: Option<Message<'a>>,
    pub tool_use_result: Option<&'a RawValue>,
    pub content: Option<&'a RawValue>,
    pub attachment: Option<Attachment<'a>>,
    pub data: Option<Progress<'a>>,
    #[serde(rename = "parentToolUseID")]
    pub parent_tool_use_id: Option<Text<'a>>,
    pub compact_metadata: Option<Compaction<'a>>,
    pub hook_additional_context: Option<Vec<IgnoredAny>>,
    pub custom_title: Option<Text<'a>>,
    pub ai_title: Option<Text<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Message<'a> {
    pub id: Option<Text<'a>>,
    pub model: Option<Text<'a>>,
    pub stop_reason: Option<Text<'a>>,
    pub content: Content<'a>,
    pub usage: Option<Usage>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Usage {
    input_tokens: Tokens,
    cache_creation_input_tokens: Tokens,
    cache_read_input_tokens: Tokens,
    output_tokens: Tokens,
}

/// Proxies write these counts, so one can have any shape. That must not cost the record.
#[derive(Default, Deserialize)]
pub struct Tokens(serde_json::Value);

impl Tokens {
    pub fn count(&self) -> u32 {
        self.0
            .as_f64()
            .or_else(|| self.0.as_str()?.parse().ok())
            .unwrap_or_default() as u32
    }
}

impl Usage {
    pub fn depth(&self) -> u32 {
        let parts = [
            &self.input_tokens,
            &self.cache_creation_input_tokens,
            &self.cache_read_input_tokens,
        ];
        parts
            .into_iter()
            .chain([&self.output_tokens])
            .map(Tokens::count)
            .fold(0, u32::saturating_add)
    }
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Block<'a> {
    #[serde(rename = "type")]
    pub kind: Option<Text<'a>>,
    pub text: Option<Text<'a>>,
    pub id: Option<Text<'a>>,
    pub name: Option<Text<'a>>,
    pub input: Option<&'a RawValue>,
    pub tool_use_id: Option<Text<'a>>,
    pub content: Option<&'a RawValue>,
    pub is_error: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Attachment<'a> {
    #[serde(rename = "type")]
    pub kind: Option<Text<'a>>,
    pub prompt: Content<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Progress<'a> {
    #[serde(rename = "type")]
    pub kind: Option<Text<'a>>,
    pub agent_id: Option<Text<'a>>,
    pub message: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Compaction<'a> {
    pub trigger: Option<Text<'a>>,
    pub post_tokens: Tokens,
}

/// A list of blocks. A plain string is one text block.
#[derive(Default)]
pub struct Content<'a>(pub Vec<Block<'a>>);

impl<'a> Content<'a> {
    pub fn blocks(&self, kind: &str) -> impl Iterator<Item = &Block<'a>> {
        self.0
            .iter()
            .filter(move |block| or_empty(&block.kind) == kind)
    }

    pub fn text(&self) -> String {
        self.blocks("text")
            .map(|block| or_empty(&block.text))
            .collect::<Vec<_>>()
            .join("\n")
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Content<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Blocks;
        impl<'de> Visitor<'de> for Blocks {
            type Value = Content<'de>;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("text or a list of blocks")
            }

            fn visit_unit<E>(self) -> Result<Self::Value, E> {
                Ok(Content::default())
            }

            fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
                let (kind, text) = (
                    Some(Text("text".into())),
                    Some(Text(text.to_owned().into())),
                );
                Ok(Content(vec![Block {
                    kind,
                    text,
                    ..Block::default()
                }]))
            }

            fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<Self::Value, A::Error> {
                let mut blocks = Vec::with_capacity(1);
                while let Some(block) = seq.next_element()? {
                    blocks.push(block);
                }
                Ok(Content(blocks))
            }
        }
        deserializer.deserialize_any(Blocks)
    }
}

impl Record<'_> {
    /// Milliseconds since 1970.
    pub fn time(&self) -> Option<i64> {
        or_empty(&self.timestamp)
            .parse::<jiff::Timestamp>()
            .ok()
            .map(jiff::Timestamp::as_millisecond)
    }
}

/// Hands over each record of a line; there can be several. The error says why a part of the line was lost.
pub fn each<'a>(line: &'a str, mut visit: impl FnMut(&Record<'a>)) -> Result<(), String> {
    let mut rest = files::without_bom(line).trim_start();
    let mut lost = Ok(());
    while !rest.is_empty() {
        let mut records = serde_json::Deserializer::from_str(rest).into_iter::<Record>();
        let end = match records.next() {
            Some(Ok(record)) if rest.starts_with('{') => {
                visit(&record);
                records.byte_offset()
            }
            failed => foreign_record(rest).unwrap_or_else(|| {
                let cut_short = matches!(&failed, Some(Err(error)) if error.is_eof());
                lost = Err(if cut_short {
                    "the record is cut short"
                } else {
                    "not a JSON record"
                }
                .into());
                next_record(rest)
            }),
        };
        rest = rest[end..].trim_start();
    }
    lost
}

/// The length of a sound record of a type that is not read, whose fields may have any shape.
fn foreign_record(text: &str) -> Option<usize> {
    #[derive(Deserialize)]
    struct Typed {
        r#type: Option<serde_json::Value>,
    }
    let mut records = serde_json::Deserializer::from_str(text).into_iter::<Typed>();
    let kind = records
        .next()?
        .ok()
        .filter(|_| text.starts_with('{'))?
        .r#type
        .unwrap_or_default();
    (kind != "user" && kind != "assistant").then(|| records.byte_offset())
}

/// After a crash, the next record is appended to the torn one.
fn next_record(text: &str) -> usize {
    memchr::memmem::find(&text.as_bytes()[1..], b"{\"parentUuid\":").map_or(text.len(), |at| at + 1)
}
