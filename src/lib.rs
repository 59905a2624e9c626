//! dryhook shows what a Claude Code hook would have done to recorded sessions, then installs it.
//!
//! ```text
//! transcript ──┐                       ┌─ rule ───┐
//!              ├─► Event ─► Facts ─────┤          ├─► Answer ─► Outcome ─► TUI, reports
//! live stdin ──┘                       └─ script ─┘      └─► live stdout
//! ```
//!
//! Each module uses only those above it in this list. `docs/architecture.md` says what each
//! owns and must never know, and has a glossary.
//!
//! The library is the inside of one program, and promises no stable interface.

pub mod base;

pub mod places;

pub mod shell;

pub mod protocol;

pub mod facts;
pub mod script;
pub mod transcript;

pub mod rule;

pub mod replay;
pub mod settings;

pub mod workspace;

pub mod live;
pub mod review;

pub mod activity;
pub mod author;

pub mod report;

pub mod tui;

pub mod cli;
