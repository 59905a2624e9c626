//! What is wrong with a rule file, and where.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use crate::base::{files, words};

/// The most known names that are offered for an unknown one.
const MAX_NAMES_OFFERED: usize = 24;
/// The most that is quoted of an unknown name.
const MAX_QUOTED_WIDTH: usize = 60;

/// An error or a warning about a stretch of a file.
#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    /// In bytes.
    pub span: Range<usize>,
    pub message: String,
    /// The likely fix.
    pub help: Option<String>,
}

impl Problem {
    pub fn new(span: &Range<usize>, message: impl Into<String>) -> Self {
        Self {
            span: span.clone(),
            message: message.into(),
            help: None,
        }
    }

    /// The same problem with this fix, in place of any that it had.
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// A name that is not one of the known ones. `what` is its kind, such as "key" or "event".
    pub fn unknown<'a>(
        span: &Range<usize>,
        what: &str,
        typed: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let mut known: Vec<&str> = known.into_iter().collect();
        let help = match words::closest(typed, known.iter().copied()) {
            Some(name) => format!("did you mean `{name}`?"),
            None => {
                known.truncate(MAX_NAMES_OFFERED);
                format!("use one of: {}", known.join(", "))
            }
        };

        let quoted = words::brief(typed, MAX_QUOTED_WIDTH);
        Self::new(span, format!("unknown {what} `{quoted}`")).help(help)
    }

    /// The message with its fix.
    pub fn sentence(&self) -> String {
        match &self.help {
            Some(help) => format!("{}; {help}", self.message),
            None => self.message.clone(),
        }
    }

    /// On one line, after `file:line:column`.
    pub fn located(&self, file: &str, text: &str) -> String {
        let files::TextPosition { line, column } = files::position(text, self.span.start);
        format!("{file}:{line}:{column}: {}", self.sentence())
    }

    /// With the offending line and a caret.
    pub fn render(&self, file: &str, text: &str) -> String {
        // The renderer panics on a span that lies beyond the text or inside a character.
        let start = text.floor_char_boundary(self.span.start);
        let end = text.floor_char_boundary(self.span.end);
        let snippet = Snippet::source(text)
            .path(file)
            .annotation(AnnotationKind::Primary.span(start..end));

        let title = Level::ERROR.no_name().primary_title(&self.message);
        let mut report = title.element(snippet);
        if let Some(help) = &self.help {
            report = report.element(Level::HELP.message(help));
        }
        Renderer::plain().render(&[report])
    }
}
