//! A quick way through the lines that make up most of a transcript: results, thinking, progress
//! and attachments.
//!
//! Inside a JSON string every quote is escaped, so `"cwd":` can only be a key, and a byte search
//! can find it without walking the megabytes in between. That holds only for lines laid out as the
//! client writes them. For any other line the answer is `None`, and `record` parses it in full.
//!
//! Such a line has a head of plain fields, then one object (the body), then more fields:
//!
//! ```text
//! {"parentUuid":…,"isSidechain":false,…,"message":{…},"uuid":…,"timestamp":…,"cwd":…}
//! ```

use std::borrow::Cow;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use serde::Deserialize;
use serde_json::Deserializer;

use super::ReadingDepth;
use super::record::{Block, Content, LooseText, Message, Record, Text};
use super::text::needs_whole_record;
use super::usage::Usage;
use crate::base::json;

/// The client ends a line with a few short fields. They are looked for in this many bytes.
const TAIL_BYTES: usize = 700;
/// The starts of the commonest record types that make no event.
const BOOKKEEPING: [&str; 5] = [
    "file-history-",
    "last-prompt",
    "mode\"",
    "queue-operation",
    "api-request",
];
const UUID_KEY: &str = "\"uuid\":";

#[expect(
    clippy::large_enum_variant,
    reason = "it lives for one line, and a box would cost an allocation for each"
)]
pub enum Skimmed<'a> {
    /// Nothing in it makes an event.
    Nothing,
    Record(Record<'a>),
}

/// Whose file a line is in.
#[derive(Clone, Copy, PartialEq)]
pub enum FileOwner {
    /// It may also hold the records of subagents, which only a full parse tells apart.
    MainAgent,
    Subagent,
}

/// Splits the haystack just after the needle. It is a macro so that each needle's searcher is
/// built once.
macro_rules! split_after {
    ($needle:literal, $haystack:expr) => {{
        static FINDER: LazyLock<Finder> = LazyLock::new(|| Finder::new($needle));
        let haystack: &[u8] = $haystack;
        let found = FINDER.find(haystack);
        found.map(|at| haystack.split_at(at + $needle.len()))
    }};
}

macro_rules! contains {
    ($needle:literal, $haystack:expr) => {
        split_after!($needle, $haystack).is_some()
    };
}

/// The string that follows the needle, which ends in its opening quote.
macro_rules! string_after {
    ($needle:literal, $haystack:expr) => {{
        let haystack: &[u8] = $haystack;
        split_after!($needle, haystack)
            .and_then(|(before, _)| leading_string(&haystack[before.len() - 1..]))
    }};
}

pub fn skim(line: &[u8], owner: FileOwner, depth: ReadingDepth) -> Option<Skimmed<'_>> {
    if let Some(from_type) = line.strip_prefix(b"{\"type\":\"") {
        return is_lone_bookkeeping(from_type).then_some(Skimmed::Nothing);
    }

    let fields = line.strip_prefix(b"{\"parentUuid\":")?;
    let (head, body) = fields.split_at(memchr::memchr(b'{', fields)?);
    let is_one_whole_record = body.ends_with(b"}") && !contains!(b"\"parentUuid\"", body);
    let is_owners = owner == FileOwner::Subagent || contains!(b"\"isSidechain\":false", head);
    if !is_one_whole_record || !is_owners {
        return None;
    }

    let is_about_hook = depth > ReadingDepth::Events
        && !head.ends_with(b",\"message\":")
        && contains!(b"\"hookEvent\"", body)
        && !contains!(b"\"command\":\"callback\"", body);
    if is_about_hook {
        None
    } else if head.ends_with(b",\"attachment\":") {
        let matters = contains!(b"queued_command", body) || contains!(b"updatedInput", body);
        (!matters).then_some(Skimmed::Nothing)
    } else if head.ends_with(b",\"data\":") {
        (!contains!(b"agent_progress", body)).then_some(Skimmed::Nothing)
    } else if !head.ends_with(b",\"message\":") {
        None
    } else if let Some(blocks) = body.strip_prefix(b"{\"role\":\"user\",\"content\":[") {
        result(head, blocks)
    } else {
        assistant(head, body, depth)
    }
}

/// A queued notification with a status is no bookkeeping: it tells when a task ended.
///
/// After a crash another record can follow on the same line, and that one must not be lost.
fn is_lone_bookkeeping(from_type: &[u8]) -> bool {
    let mut types = BOOKKEEPING.iter();
    let ends_task = from_type.starts_with(b"queue") && contains!(b"<status>", from_type);
    types.any(|name| from_type.starts_with(name.as_bytes()))
        && !ends_task
        && from_type.ends_with(b"}")
        && !contains!(b"}{", from_type)
        && !contains!(b"} ", from_type)
        && !contains!(b"\"parentUuid\"", from_type)
}

/// One successful result, whose content is read only when a rule asks for it.
fn result<'a>(head: &'a [u8], blocks: &'a [u8]) -> Option<Skimmed<'a>> {
    if !head.ends_with(b"\"type\":\"user\",\"message\":") {
        return None;
    }
    let from_id = blocks.strip_prefix(b"{\"tool_use_id\":")?;
    let (block, _) = split_after!(b"}]},\"uuid\":", from_id)?;
    let (_, content) = split_after!(b"\",\"type\":\"tool_result\",\"content\":", block)?;

    let is_only_result = !contains!(b"\"tool_use_id\"", block);
    let is_success = split_after!(b"\"is_error\"", block)
        .is_none_or(|(_, value)| value.starts_with(b":false}]}"));
    if !is_only_result || !is_success || needs_whole_record(content) {
        return None;
    }

    let message = Message {
        content: Content(vec![Block {
            kind: Some(Text("tool_result".into())),
            tool_use_id: Some(leading_string(from_id)?),
            ..Block::default()
        }]),
        ..Message::default()
    };
    let tail = &from_id[block.len() - UUID_KEY.len()..];
    let record = record("user", head, message, tail)?;
    Some(Skimmed::Record(record))
}

fn assistant<'a>(head: &'a [u8], body: &'a [u8], depth: ReadingDepth) -> Option<Skimmed<'a>> {
    let (opening, from_blocks) = split_after!(b",\"content\":", body)?;
    // With another object in the opening, this `content` might be that one's.
    if opening[1..].contains(&b'{') || !contains!(b"\"role\":\"assistant\"", opening) {
        return None;
    }
    if let Some(thinking) = from_blocks.strip_prefix(b"[{\"type\":\"thinking\",")
        && (depth < ReadingDepth::Story || thinking.starts_with(b"\"thinking\":\"\""))
        && !contains!(b",{", thinking)
    {
        return Some(Skimmed::Nothing);
    }

    // Text that had to be repaired is a copy, and a record borrows from its line.
    let Cow::Borrowed(text) = json::text(from_blocks) else {
        return None;
    };
    let mut contents = Deserializer::from_str(text).into_iter::<Content>();
    let content = contents.next()?.ok()?;

    let rest = &from_blocks[contents.byte_offset()..];
    let (ending, _) = split_after!(b"\"type\":\"assistant\",\"uuid\":", rest)?;
    if contains!(b"\"isApiErrorMessage\"", rest) {
        return None;
    }
    let (before_usage, _) = split_after!(b",\"usage\":", ending)?;
    let usage_start = contents.byte_offset() + before_usage.len();
    let usage_end = contents.byte_offset() + ending.len();
    let message = Message {
        id: Some(string_after!(b"\"id\":\"", opening)?),
        model: Some(string_after!(b"\"model\":\"", opening)?),
        stop_reason: string_after!(b",\"stop_reason\":\"", ending),
        usage: Some(Usage::from_start(&text[usage_start..usage_end])?),
        content,
    };
    let tail = &rest[ending.len() - UUID_KEY.len()..];
    Some(Skimmed::Record(Record {
        effort: string_after!(b",\"effort\":\"", tail).map(LooseText::Text),
        ..record("assistant", head, message, tail)?
    }))
}

/// The message with the fields around it. `tail` starts at the record's `uuid`.
fn record<'a>(
    kind: &'static str,
    head: &'a [u8],
    message: Message<'a>,
    tail: &'a [u8],
) -> Option<Record<'a>> {
    let place = fields_with_cwd(head, tail)?;
    // Beyond these comes a structured result, which may have keys of any name.
    let plain_fields = &tail[..memchr::memchr2(b'{', b'[', tail).unwrap_or(tail.len())];

    Some(Record {
        kind: Some(Text(kind.into())),
        uuid: Some(string_after!(b"\"uuid\":\"", plain_fields)?),
        timestamp: Some(string_after!(b"\"timestamp\":\"", plain_fields)?),
        cwd: Some(string_after!(b"\"cwd\":\"", place)?),
        git_branch: string_after!(b"\"gitBranch\":\"", place),
        message: Some(message),
        ..Record::default()
    })
}

/// Older clients put the folder and the branch first, and newer ones last.
fn fields_with_cwd<'a>(head: &'a [u8], tail: &'a [u8]) -> Option<&'a [u8]> {
    if contains!(b"\"cwd\":", head) {
        return Some(head);
    }
    let end = &tail[tail.len().saturating_sub(TAIL_BYTES)..];
    let (_, last_fields) = split_after!(b",\"userType\":", end)?;
    (!last_fields.contains(&b'{')).then_some(last_fields)
}

/// The JSON string that the bytes start with.
fn leading_string(quoted: &[u8]) -> Option<Text<'_>> {
    let inside = &quoted[1..];
    match memchr::memchr2(b'"', b'\\', inside) {
        Some(end) if inside[end] == b'"' => {
            let text = str::from_utf8(&inside[..end]).ok()?;
            Some(Text(Cow::Borrowed(text)))
        }
        _ => Text::deserialize(&mut Deserializer::from_slice(quoted)).ok(),
    }
}
