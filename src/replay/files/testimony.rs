//! What the record of one call says about its file.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;

use super::FileText;
use super::patch::RecordedPatch;
use super::replace::{TextReplacement, replaced};
use crate::protocol::{Call, CallStatus, EventKind, ToolKind};

/// A Read shows at most this many lines, and older clients this many characters of each.
const READ_LIMIT: usize = 2000;
/// The names under which results have had the text before the call.
const ORIGINAL_FIELDS: [&str; 3] = ["originalFile", "originalFileContents", "original_file"];

/// A call's account of its file.
#[derive(Default)]
pub struct Testimony {
    /// The whole file as the call found it.
    pub found: FileText,
    /// The part that a Read showed.
    excerpt: Option<FileExcerpt>,
    /// The call says that something else had changed the file.
    reports_change: bool,
    pub patch: RecordedPatch,
    deed: FileDeed,
}

#[derive(Default)]
enum FileDeed {
    #[default]
    Nothing,
    Wrote(Arc<str>),
    Replaced(Vec<TextReplacement>),
    /// It changed the file in a way that is not recorded.
    Untold,
}

struct FileExcerpt {
    first_line: usize,
    text: String,
    lines_of_file: Option<usize>,
}

/// A file on both sides of a call.
pub struct FilePassage {
    pub before: FileText,
    pub after: FileText,
    /// The file was not as the earlier calls had left it.
    pub is_surprise: bool,
}

impl Testimony {
    /// Reads the call's result from its transcript.
    pub fn of(call: &Call) -> Self {
        let fetch = call.fetch_response.as_ref();
        let result = fetch.map_or(Value::Null, |fetch| fetch(call, EventKind::PostToolUse));
        if call.status != CallStatus::Ok {
            return Self::of_refusal(&call.response_text(EventKind::PostToolBatch));
        }

        match (call.tool_kind(), result.is_object()) {
            (ToolKind::ReadFile, true) => Self::of_read(&result),
            (kind, true) => Self::of_change(kind, &result, &call.input()),
            (kind, false) => {
                let shown = call.response_text(EventKind::PostToolBatch);
                Self::of_shown_text(kind, &shown, &call.input())
            }
        }
    }

    fn of_refusal(error: &str) -> Self {
        let error = error.trim_start_matches("<tool_use_error>");
        let mut testimony = Self::default();
        if error.starts_with("File does not exist") {
            testimony.found = FileText::Absent;
        }
        testimony.reports_change = error.starts_with("File has been modified since read")
            || error.starts_with("File has been unexpectedly modified");
        testimony
    }

    fn of_read(result: &Value) -> Self {
        let file = &result["file"];
        let (Some("text"), Some(text)) = (result["type"].as_str(), file["content"].as_str()) else {
            return Self::default();
        };
        Self::of_excerpt(FileExcerpt {
            first_line: file["startLine"].as_u64().unwrap_or(1).max(1) as usize,
            text: text.into(),
            lines_of_file: file["totalLines"].as_u64().map(|lines| lines as usize),
        })
    }

    fn of_excerpt(excerpt: FileExcerpt) -> Self {
        let mut testimony = Self::default();
        let mut lines = excerpt.text.lines();
        if lines.any(|line| line.len() >= READ_LIMIT && line.encode_utf16().count() >= READ_LIMIT) {
            return testimony;
        }

        let lines = excerpt.text.split('\n').count();
        if excerpt.first_line == 1 && excerpt.lines_of_file == Some(lines) {
            testimony.found = FileText::Text(excerpt.text.into());
        } else {
            testimony.excerpt = Some(excerpt);
        }
        testimony
    }

    fn of_change(kind: ToolKind, result: &Value, input: &Value) -> Self {
        // The user may have changed the call before allowing it, so the result comes first.
        let deed = match kind {
            ToolKind::WriteFile => wrote(result["content"].as_str().or(input["content"].as_str())),
            ToolKind::EditFile => replacements(result, input),
            _ => wrote(result["updated_file"].as_str()),
        };

        let original = ORIGINAL_FIELDS
            .iter()
            .find_map(|name| result[name].as_str());
        let found = match original {
            _ if result["type"] == "create" => FileText::Absent,
            // An edit that makes a file records it as empty, and so does a client that drops it.
            Some("") if deed.starts_from_nothing() => FileText::Absent,
            Some("") | None => FileText::Unknown,
            Some(text) => FileText::Text(text.into()),
        };
        Self {
            found,
            excerpt: None,
            reports_change: result["staleRecovered"] == true,
            patch: RecordedPatch::deserialize(&result["structuredPatch"]).unwrap_or_default(),
            deed,
        }
    }

    /// Of a subagent's call, a transcript may keep only the text that the model saw.
    fn of_shown_text(kind: ToolKind, shown: &str, input: &Value) -> Self {
        let deed = match kind {
            ToolKind::ReadFile => return Self::of_numbered_lines(shown, input),
            _ if shown.contains("user modified your proposed") => FileDeed::Untold,
            ToolKind::WriteFile => wrote(input["content"].as_str()),
            ToolKind::EditFile => replacements(&Value::Null, input),
            _ => FileDeed::Untold,
        };

        let mut testimony = Self::default();
        if shown.starts_with("File created successfully") || deed.starts_from_nothing() {
            testimony.found = FileText::Absent;
        }
        testimony.deed = deed;
        testimony
    }

    fn of_numbered_lines(shown: &str, input: &Value) -> Self {
        let numbered: Vec<_> = shown.split('\n').map_while(numbered_line).collect();
        let Some(&(first_line, _)) = numbered.first() else {
            return Self::default();
        };
        let lines: Vec<&str> = numbered.iter().map(|(_, line)| *line).collect();

        // Only the empty line after a final line break proves that nothing was cut off.
        let is_to_the_end =
            input["limit"].is_null() && lines.len() < READ_LIMIT && lines.last() == Some(&"");
        let is_cut = shown.lines().skip(lines.len()).any(tells_of_more);
        Self::of_excerpt(FileExcerpt {
            first_line,
            text: lines.join("\n"),
            lines_of_file: (is_to_the_end && !is_cut).then(|| first_line + lines.len() - 1),
        })
    }

    /// Whether the file is the same after the call.
    pub fn leaves_file_alone(&self) -> bool {
        matches!(self.deed, FileDeed::Nothing)
    }

    /// Whether it is an edit whose record lacks the text before it, but can confirm one.
    pub fn can_confirm_original(&self) -> bool {
        matches!(self.deed, FileDeed::Replaced(_))
            && self.found == FileText::Unknown
            && !self.patch.is_empty()
    }

    pub fn tells_length(&self) -> bool {
        let excerpt = self.excerpt.as_ref();
        excerpt.is_some_and(|excerpt| excerpt.lines_of_file.is_some())
    }

    /// The file around the call, given what it is believed to have been.
    pub fn passage(&self, believed: &FileText) -> FilePassage {
        let mut is_surprise = self.contradicts(believed);
        let mut before = if is_surprise || *believed == FileText::Unknown {
            self.found.clone()
        } else {
            self.reconciled(believed)
        };

        let after = match &self.deed {
            FileDeed::Nothing => before.clone(),
            FileDeed::Wrote(text) => FileText::Text(text.clone()),
            FileDeed::Untold => FileText::Unknown,
            FileDeed::Replaced(replacements) => {
                let text = before.text_or_empty();
                let after = text.and_then(|text| replaced(text, replacements, &self.patch));
                if after.is_none() && text.is_some() && self.found == FileText::Unknown {
                    is_surprise = true;
                    before = FileText::Unknown;
                }
                after.map_or(FileText::Unknown, |text| FileText::Text(text.into()))
            }
        };
        FilePassage {
            before,
            after,
            is_surprise,
        }
    }

    /// Records hide a file's line endings, which an earlier Write may have told. A Read also hides
    /// a byte order mark, which an edit shows.
    fn reconciled(&self, believed: &FileText) -> FileText {
        match (&self.found, believed) {
            (FileText::Text(found), FileText::Text(text))
                if found.starts_with('\u{feff}') && !text.starts_with('\u{feff}') =>
            {
                self.found.clone()
            }
            _ => believed.clone(),
        }
    }

    fn contradicts(&self, believed: &FileText) -> bool {
        match (believed, &self.found) {
            (FileText::Unknown, _) => self.reports_change,
            (FileText::Text(text), FileText::Text(found)) => as_shown(text) != as_shown(found),
            (_, FileText::Absent | FileText::Text(_)) => *believed != self.found,
            (FileText::Absent, FileText::Unknown) => {
                self.reports_change || self.excerpt.is_some() || !self.patch.is_empty()
            }
            (FileText::Text(text), FileText::Unknown) => {
                self.reports_change
                    || !self.patch.starts_from(text)
                    || self.excerpt.as_ref().is_some_and(|part| !part.is_of(text))
            }
        }
    }
}

impl FileDeed {
    fn starts_from_nothing(&self) -> bool {
        let Self::Replaced(replacements) = self else {
            return false;
        };
        let first = replacements.first();
        first.is_some_and(|first| first.old_string.is_empty())
    }
}

impl FileExcerpt {
    fn is_of(&self, file: &str) -> bool {
        let file = as_shown(file);
        let lines = file.split('\n');
        let mut from_first = lines.clone().skip(self.first_line.saturating_sub(1));
        self.lines_of_file.is_none_or(|all| all == lines.count())
            && (self.text.lines()).all(|line| from_first.next() == Some(line))
    }
}

fn wrote(text: Option<&str>) -> FileDeed {
    text.map_or(FileDeed::Untold, |text| FileDeed::Wrote(text.into()))
}

fn replacements(result: &Value, input: &Value) -> FileDeed {
    // A result respells the old text's quotes, which hides that the new text got them too.
    let source = if result["userModified"] == true || !has_same_new_text(result, input) {
        result
    } else {
        input
    };
    TextReplacement::all_in(source).map_or(FileDeed::Untold, FileDeed::Replaced)
}

fn has_same_new_text(result: &Value, input: &Value) -> bool {
    result["edits"].is_null()
        && (result["newString"].is_null() || result["newString"] == input["new_string"])
}

/// Older clients pad the number, and put an arrow in place of the tab.
fn numbered_line(line: &str) -> Option<(usize, &str)> {
    let (number, text) = line.split_once(['\t', '→'])?;
    Some((number.trim().parse().ok()?, text))
}

fn tells_of_more(remark: &str) -> bool {
    let remark = remark.to_lowercase();
    remark.contains("truncated") || remark.contains("partial")
}

/// The text as a Read shows it.
pub fn as_shown(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n")
}
