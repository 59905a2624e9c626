//! What is wrong with a rule file, and where.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use crate::base::{files, words};

/// An error or a warning about a stretch of a file.
#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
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

    pub fn help(self, help: impl Into<String>) -> Self {
        Self {
            help: Some(help.into()),
            ..self
        }
    }

    /// A name that is not one of the known ones.
    pub fn unknown<'a>(
        span: &Range<usize>,
        what: &str,
        typed: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let known: Vec<&str> = known.into_iter().collect();
        let help = match words::closest(typed, known.iter().copied()) {
            Some(name) => format!("did you mean `{name}`?"),
            None => format!("use one of: {}", known[..known.len().min(24)].join(", ")),
        };
        Self::new(
            span,
            format!("unknown {what} `{}`", words::brief(typed, 60)),
        )
        .help(help)
    }

    /// The message with its fix.
    pub fn sentence(&self) -> String {
        self.help.as_ref().map_or(self.message.clone(), |help| {
            format!("{}; {help}", self.message)
        })
    }

    /// On one line, after `file:line:column`.
    pub fn located(&self, file: &str, text: &str) -> String {
        let (line, column) = files::position(text, self.span.start);
        format!("{file}:{line}:{column}: {}", self.sentence())
    }

    /// With the offending line and a caret.
    pub fn render(&self, file: &str, text: &str) -> String {
        let span =
            text.floor_char_boundary(self.span.start)..text.floor_char_boundary(self.span.end);
        let snippet = Snippet::source(text)
            .path(file)
            .annotation(AnnotationKind::Primary.span(span));
        let help = self.help.iter().map(|help| Level::HELP.message(help));
        let report = [Level::ERROR
            .no_name()
            .primary_title(&self.message)
            .element(snippet)
            .elements(help)];
        Renderer::plain().render(&report)
    }
}
