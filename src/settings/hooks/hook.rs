//! One hook that a settings file installs.

use std::path::PathBuf;

use super::handler::HandlerType;
use crate::base::{files, path, words};
use crate::places::Places;
use crate::protocol::{EventKind, Handler, Matcher};
use crate::rule::Rule;
use crate::script::named;
use crate::settings::live_command;

/// How much of its command names a hook that has no script.
const NAME_LENGTH: usize = 24;

/// One handler in a settings file, with the event and the matcher that it stands under.
#[derive(Clone, Debug)]
pub struct InstalledHook {
    pub file: PathBuf,
    /// The line of its `command`, or of the handler if it has none.
    pub line: usize,
    pub kind: EventKind,
    pub matcher: Matcher,
    /// The line of the matcher, or of the group if it has none.
    pub matcher_line: usize,
    pub handler_type: HandlerType,
    pub handler: Handler,
    /// Its `statusMessage`, which transcripts record in place of its command.
    pub status_message: Option<String>,
}

impl InstalledHook {
    /// Whether it is dryhook's live hook.
    pub fn is_own(&self) -> bool {
        live_command::is_own(&self.handler.command)
    }

    /// Whether a run that is recorded under this name may be one of its own.
    pub fn is_recorded_as(&self, name: &str) -> bool {
        self.status_message.as_deref() == Some(name) || self.handler.line() == name
    }

    /// Why it cannot be replayed, if it cannot.
    pub fn obstacle(&self) -> Option<String> {
        if self.handler_type != HandlerType::Command {
            let name = self.handler_type.name();
            Some(format!(
                "only commands can be replayed, and its type is {name}"
            ))
        } else if !self.kind.is_replayed() {
            Some(format!("transcripts do not record {}", self.kind))
        } else {
            None
        }
    }

    /// Its name and its place, such as `guard.sh@settings:9`.
    pub fn id(&self, places: &Places) -> String {
        let file = files::stem(&self.file);
        format!("{}@{file}:{}", self.name(places), self.line)
    }

    /// The rule that stands for it in a replay.
    pub fn rule(&self, places: &Places) -> Rule {
        Rule::of_handler(
            &self.id(places),
            self.kind,
            self.matcher.clone(),
            self.handler.clone(),
        )
    }

    /// Whether Claude Code takes it for the same command as an earlier hook. The matchers may
    /// differ.
    pub(super) fn repeats(&self, earlier: &Self) -> bool {
        self.handler_type == HandlerType::Command
            && self.kind == earlier.kind
            && self.handler.command == earlier.handler.command
            && self.handler.args == earlier.handler.args
            && self.filter_text() == earlier.filter_text()
            && self.handler.plugin_root == earlier.handler.plugin_root
    }

    fn filter_text(&self) -> Option<&str> {
        Some(&self.handler.filter.as_ref()?.0)
    }

    /// The name of its first script, or else the start of its command, or else its type.
    fn name(&self, places: &Places) -> String {
        let name = match named::scripts(&self.handler, places).first() {
            Some(script) => path::name(&script.path.to_string_lossy()).to_owned(),
            None => words::brief(&self.handler.line(), NAME_LENGTH),
        };
        if name.is_empty() {
            self.handler_type.name().into()
        } else {
            name
        }
    }
}
