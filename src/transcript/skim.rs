//! A quick way through the lines that make up most of a transcript: results, thinking, progress and attachments.
//!
//! Inside a JSON string every quote is escaped, so `"cwd":` can only be a key, and a byte search can find it without
//! walking the megabytes in between. That holds only for lines laid out as the client writes them. For any other line
//! the answer is `None`, and `record` parses it in full.

use std::borrow::Cow;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use serde::Deserialize;
use serde_json::Deserializer;

use super::record::{Block, Content, Message, Record, Text};
use crate::base::json;

/// The client ends a line with a few short fields. They are looked for in this many bytes.
const TAIL_BYTES: usize = 700;
/// The starts of the commonest record types that make no event.
const BOOKKEEPING: [&str; 6] = [
    "file-history-",
    "last-prompt",
    "permission-mode",
    "mode\"",
    "queue-operation",
    "api-request",
];

#[expect(
    clippy::large_enum_variant,
    reason = "it lives for one line, and a box would cost an allocation for each"
)]
pub enum Skimmed<'a> {
    /// Nothing in it makes an event.
    Nothing,
    Record(Record<'a>),
}

macro_rules! find {
    ($needle:literal, $haystack:expr) => {{
        static FINDER: LazyLock<Finder> = LazyLock::new(|| Finder::new($needle));
        let haystack: &[u8] = $haystack;
        FINDER
            .find(haystack)
            .map(|at| haystack.split_at(at + $needle.len()))
    }};
}

/// The string that follows the needle, which ends in its opening quote.
macro_rules! string {
    ($needle:literal, $haystack:expr) => {{
        let haystack: &[u8] = $haystack;
        find!($needle, haystack).and_then(|(before, _)| text(&haystack[before.len() - 1..]))
    }};
}

fn text(quoted: &[u8]) -> Option<Text<'_>> {
    let inside = &quoted[1..];
    match memchr::memchr2(b'"', b'\\', inside).filter(|end| inside[*end] == b'"') {
        Some(end) => str::from_utf8(&inside[..end])
            .ok()
            .map(|text| Text(Cow::Borrowed(text))),
        None => Text::deserialize(&mut Deserializer::from_slice(quoted)).ok(),
    }
}

/// `in_agent_file`: a sidechain record needs no field to say whose it is.
pub fn skim(line: &[u8], in_agent_file: bool) -> Option<Skimmed<'_>> {
    if let Some(kind) = line.strip_prefix(b"{\"type\":\"") {
        let is_bookkeeping = BOOKKEEPING
            .iter()
            .any(|name| kind.starts_with(name.as_bytes()));
        let is_alone = || {
            kind.ends_with(b"}")
                && find!(b"}{", kind).is_none()
                && find!(b"} ", kind).is_none()
                && find!(b"\"parentUuid\"", kind).is_none()
        };
        return (is_bookkeeping && is_alone()).then_some(Skimmed::Nothing);
    }
    let rest = line
        .strip_prefix(b"{\"parentUuid\":")
        .filter(|rest| rest.ends_with(b"}"))?;
    let (head, body) = rest.split_at(memchr::memchr(b'{', rest)?);
    if (!in_agent_file && find!(b"\"isSidechain\":false", head).is_none())
        || find!(b"\"parentUuid\"", body).is_some()
    {
        return None;
    }
    if head.ends_with(b",\"attachment\":") {
        find!(b"queued_command", body)
            .is_none()
            .then_some(Skimmed::Nothing)
    } else if head.ends_with(b",\"data\":") {
        find!(b"agent_progress", body)
            .is_none()
            .then_some(Skimmed::Nothing)
    } else if !head.ends_with(b",\"message\":") {
        None
    } else if let Some(blocks) = body.strip_prefix(b"{\"role\":\"user\",\"content\":[") {
        result(head, blocks)
    } else {
        assistant(head, body)
    }
}

/// The fields around a message. `after` starts at its `uuid`.
fn envelope<'a>(
    kind: &'static str,
    head: &'a [u8],
    after: &'a [u8],
    message: Message<'a>,
) -> Option<Skimmed<'a>> {
    // Older clients put the folder first. Newer ones put it last, behind a result that may have keys of any name.
    let place = match find!(b"\"cwd\":", head) {
        Some(_) => head,
        None => {
            let (_, last) = find!(
                b",\"userType\":",
                &after[after.len().saturating_sub(TAIL_BYTES)..]
            )?;
            memchr::memchr(b'{', last).is_none().then_some(last)?
        }
    };
    let near = &after[..memchr::memchr2(b'{', b'[', after).unwrap_or(after.len())];
    Some(Skimmed::Record(Record {
        kind: Some(Text(kind.into())),
        uuid: Some(string!(b"\"uuid\":\"", near)?),
        timestamp: Some(string!(b"\"timestamp\":\"", near)?),
        cwd: Some(string!(b"\"cwd\":\"", place)?),
        git_branch: string!(b"\"gitBranch\":\"", place),
        message: Some(message),
        ..Record::default()
    }))
}

/// One successful result, which is read only when a rule asks for it.
fn result<'a>(head: &'a [u8], blocks: &'a [u8]) -> Option<Skimmed<'a>> {
    let id = blocks
        .strip_prefix(b"{\"tool_use_id\":")
        .filter(|_| head.ends_with(b"\"type\":\"user\",\"message\":"))?;
    let (message, _) = find!(b"}]},\"uuid\":", id)?;
    let (_, content) = find!(b"\",\"type\":\"tool_result\",\"content\":", message)?;
    let is_plain = find!(b"\"tool_use_id\"", message).is_none()
        && find!(b"\"is_error\"", message).is_none_or(|(_, value)| value.starts_with(b":false}]}"))
        && !super::text::starts_background_work(content);
    let block = Block {
        kind: Some(Text("tool_result".into())),
        tool_use_id: Some(text(id)?),
        ..Block::default()
    };
    let message_alone = Message {
        content: Content(vec![block]),
        ..Message::default()
    };
    envelope(
        "user",
        head,
        &id[message.len() - "\"uuid\":".len()..],
        is_plain.then_some(message_alone)?,
    )
}

fn assistant<'a>(head: &'a [u8], body: &'a [u8]) -> Option<Skimmed<'a>> {
    let (opening, blocks) =
        find!(b",\"content\":", body).filter(|(opening, _)| !opening[1..].contains(&b'{'))?;
    find!(b"\"role\":\"assistant\"", opening)?;
    if blocks.starts_with(b"[{\"type\":\"thinking\",") && find!(b",{", blocks).is_none() {
        return Some(Skimmed::Nothing);
    }
    let Cow::Borrowed(rest) = json::text(blocks) else {
        return None;
    };
    let mut contents = Deserializer::from_str(rest).into_iter::<Content>();
    let content = contents.next()?.ok()?;
    let rest = &blocks[contents.byte_offset()..];
    let (ending, after) = find!(b"\"type\":\"assistant\",\"uuid\":", rest)?;
    if find!(b"\"isApiErrorMessage\"", rest).is_some() {
        return None;
    }
    let (_, usage) = find!(b",\"usage\":", ending)?;
    let message = Message {
        id: Some(string!(b"\"id\":\"", opening)?),
        model: Some(string!(b"\"model\":\"", opening)?),
        stop_reason: string!(b",\"stop_reason\":\"", ending),
        usage: Deserialize::deserialize(&mut Deserializer::from_slice(usage)).ok()?,
        content,
    };
    envelope(
        "assistant",
        head,
        &rest[rest.len() - after.len() - "\"uuid\":".len()..],
        message,
    )
}
