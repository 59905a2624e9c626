//! The JSON of a transcript line: only the fields that matter, borrowed where they can be.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, IgnoredAny, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::usage::{Tokens, Usage};
use crate::base::files;

/// The model that is named in a message which the client wrote itself.
pub const SYNTHETIC_MODEL: &str = "<synthetic>";

/// A string that is copied only if it has escapes.
#[derive(Deserialize)]
pub struct Text<'a>(#[serde(borrow)] pub Cow<'a, str>);

/// A field that is a word in today's records, and whose shape must not cost the record.
#[derive(Deserialize)]
#[serde(untagged)]
pub enum LooseText<'a> {
    Text(#[serde(borrow)] Text<'a>),
    Other(IgnoredAny),
}

/// The text, or an empty one.
pub fn or_empty<'a>(text: &'a Option<Text>) -> &'a str {
    text.as_ref().map_or("", |text| &text.0)
}

/// One line of a transcript. Which fields it has depends on its type and on the client's version.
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
    /// `cli` in a terminal, and another word under an IDE, the desktop app or the SDK.
    pub entrypoint: Option<Text<'a>>,
    pub permission_mode: Option<Text<'a>>,
    pub prompt_source: Option<Text<'a>>,
    pub effort: Option<LooseText<'a>>,
    pub permission_decision: Option<&'a RawValue>,
    pub operation: Option<Text<'a>>,
    pub hook_label: Option<&'a RawValue>,
    pub hook_infos: Option<&'a RawValue>,
    pub hook_errors: Option<&'a RawValue>,
    #[serde(rename = "toolUseID")]
    pub tool_use_id: Option<Text<'a>>,
    pub is_sidechain: Option<bool>,
    pub is_meta: Option<bool>,
    pub is_compact_summary: Option<bool>,
    pub is_api_error_message: Option<bool>,
    pub tool_denial_kind: Option<IgnoredAny>,
    pub message: Option<Message<'a>>,
    pub tool_use_result: Option<&'a RawValue>,
    pub content: Option<&'a RawValue>,
    // These three are boxed because most records lack them, and a record is moved often.
    pub attachment: Option<Box<Attachment<'a>>>,
    pub data: Option<Box<Progress<'a>>>,
    pub compact_metadata: Option<Box<Compaction<'a>>>,
    #[serde(rename = "parentToolUseID")]
    pub parent_tool_use_id: Option<Text<'a>>,
    pub hook_additional_context: Option<Vec<IgnoredAny>>,
    pub custom_title: Option<Text<'a>>,
    pub ai_title: Option<Text<'a>>,
}

/// A message of the API, or one block of it: clients write a line for each.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Message<'a> {
    pub id: Option<Text<'a>>,
    pub model: Option<Text<'a>>,
    pub stop_reason: Option<Text<'a>>,
    pub content: Content<'a>,
    pub usage: Option<Usage>,
}

/// A part of a message: text, a call or a result.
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

/// Something that the client added to the conversation.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Attachment<'a> {
    #[serde(rename = "type")]
    pub kind: Option<Text<'a>>,
    pub prompt: Content<'a>,
    #[serde(rename = "toolUseID")]
    pub tool_use_id: Option<Text<'a>>,
    /// What a hook printed.
    pub stdout: Option<Text<'a>>,

    // Those of a hook's run. Other attachments use the same names for values of other shapes.
    pub hook_event: Option<&'a RawValue>,
    pub hook_name: Option<&'a RawValue>,
    pub command: Option<&'a RawValue>,
    pub duration_ms: Option<&'a RawValue>,
    pub exit_code: Option<&'a RawValue>,
    pub timed_out: Option<&'a RawValue>,
    pub content: Option<&'a RawValue>,
    pub message: Option<&'a RawValue>,
    pub stderr: Option<&'a RawValue>,
    pub blocking_error: Option<&'a RawValue>,
}

/// News of work under way, which can hold a subagent's record.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Progress<'a> {
    #[serde(rename = "type")]
    pub kind: Option<Text<'a>>,
    pub agent_id: Option<Text<'a>>,
    pub message: Option<&'a RawValue>,
    pub hook_event: Option<&'a RawValue>,
    pub command: Option<&'a RawValue>,
}

/// What is recorded at the border of a compaction.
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

    pub fn has(&self, kind: &str) -> bool {
        self.blocks(kind).next().is_some()
    }

    /// The words of all text blocks.
    pub fn text(&self) -> String {
        let texts = self.blocks("text").map(|block| or_empty(&block.text));
        texts.collect::<Vec<_>>().join("\n")
    }
}

// An untagged enum would buffer each message, and so could not borrow raw values.
impl<'de: 'a, 'a> Deserialize<'de> for Content<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ContentVisitor)
    }
}

struct ContentVisitor;

impl<'de> Visitor<'de> for ContentVisitor {
    type Value = Content<'de>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("text or a list of blocks")
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(Content::default())
    }

    fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
        Ok(Content(vec![Block {
            kind: Some(Text("text".into())),
            text: Some(Text(text.to_owned().into())),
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

impl<'a> Record<'a> {
    /// Milliseconds since 1970.
    pub fn time(&self) -> Option<i64> {
        let time: jiff::Timestamp = or_empty(&self.timestamp).parse().ok()?;
        Some(time.as_millisecond())
    }

    /// The `content` of a record that is no message.
    pub fn plain_content(&self) -> String {
        let json = self.content.map_or("", RawValue::get);
        serde_json::from_str(json).unwrap_or_default()
    }

    /// Whether its message has a block of this kind.
    pub fn has_block(&self, kind: &str) -> bool {
        let message = self.message.as_ref();
        message.is_some_and(|message| message.content.has(kind))
    }

    /// The subagent's record inside a progress record.
    pub fn nested(&self) -> Option<Record<'a>> {
        serde_json::from_str(self.data.as_ref()?.message?.get()).ok()
    }

    /// Whether it is the progress record that some clients write when a hook starts.
    pub fn is_start_of_hook(&self) -> bool {
        let data = self.data.as_ref();
        data.is_some_and(|data| or_empty(&data.kind) == "hook_progress")
    }

    /// Whether only Claude Code would have written it.
    pub fn proves_transcript(&self) -> bool {
        match or_empty(&self.kind) {
            "user" | "assistant" | "summary" | "file-history-snapshot" => true,
            _ => self.kind.is_some() && (self.uuid.is_some() || self.session_id.is_some()),
        }
    }
}

/// Hands over each record of a line; there can be several. The error says why a part of the line
/// was lost.
pub fn each<'a>(line: &'a str, mut visit: impl FnMut(&Record<'a>)) -> Result<(), String> {
    let mut rest = files::without_bom(line).trim_start();
    let mut result = Ok(());
    while !rest.is_empty() {
        let mut records = serde_json::Deserializer::from_str(rest).into_iter::<Record>();
        let length = match records.next() {
            // serde would also take a list for a struct.
            Some(Ok(record)) if rest.starts_with('{') => {
                visit(&record);
                records.byte_offset()
            }
            _ if let Some(length) = foreign_record(rest) => length,
            Some(Err(error)) if error.is_eof() => {
                result = Err("the record is cut short".into());
                next_record(rest)
            }
            _ => {
                result = Err("not a JSON record".into());
                next_record(rest)
            }
        };
        rest = rest[length..].trim_start();
    }
    result
}

#[derive(Deserialize)]
struct AnyRecord {
    #[serde(rename = "type")]
    kind: Option<serde_json::Value>,
}

/// The length of a sound record of a type that is not read, whose fields may have any shape.
fn foreign_record(text: &str) -> Option<usize> {
    if !text.starts_with('{') {
        return None;
    }
    let mut records = serde_json::Deserializer::from_str(text).into_iter::<AnyRecord>();
    let kind = records.next()?.ok()?.kind.unwrap_or_default();
    (kind != "user" && kind != "assistant").then(|| records.byte_offset())
}

/// Where the next record starts. After a crash, it is appended to the torn one.
fn next_record(text: &str) -> usize {
    let after_first_byte = &text.as_bytes()[1..];
    memchr::memmem::find(after_first_byte, b"{\"parentUuid\":").map_or(text.len(), |at| at + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_damaged_line_costs_only_its_damaged_records() {
        let good = r#"{"parentUuid":null,"type":"user"}"#;
        for (line, records, error) in [
            (format!("{good} {good}"), 2, None),
            (
                format!(r#"{{"type":"use{good}"#),
                1,
                Some("not a JSON record"),
            ),
            (
                r#"{"type":"user""#.into(),
                0,
                Some("the record is cut short"),
            ),
            (r#"{"type":"new","cwd":1}"#.into(), 0, None),
            ("[]".into(), 0, Some("not a JSON record")),
        ] {
            let mut count = 0;
            let result = each(&line, |_| count += 1);
            assert_eq!(count, records, "{line}");
            assert_eq!(result.err().as_deref(), error, "{line}");
        }
    }
}
