//! The demo's line of advice, which says what to try next. In its texts, keys stand between
//! backticks. The rules and hooks that it speaks of are in `recordings/shop`.

use super::App;
use super::actions::activity;
use super::entry::RuleEntry;
use super::layout::Pane;
use super::overlay::Overlay;
use crate::report::{Line, Role};
use crate::rule::ConditionKey;
use crate::styled;
use crate::transcript::{HookRun, RunResult};

/// The title of the session that the demo opens on.
pub const FIRST_SESSION: &str = "hello";
/// The rule that the demo opens on. It wrongly blocks the stop after a mere greeting, until the
/// user sets its `skip_idle`.
const FAULTY_GATE: &str = "delegate-first";

const START_A_RULE: &str =
    "`c` starts a rule from any row, `t` from a template, and `I` from CLAUDE.md.";

pub fn line(app: &App) -> Line {
    let mut line = styled!(Accent => " Demo  ");
    for (index, piece) in advice(app).split('`').enumerate() {
        let is_key = index % 2 == 1;
        line.add(if is_key { Role::Match } else { Role::Plain }, piece);
    }
    line
}

fn advice(app: &App) -> &'static str {
    let screen = app.screen();
    let rules = app.rules();
    if let Some(overlay) = screen.overlay() {
        return advice_in_overlay(overlay);
    }
    if screen.picker().is_open() {
        return "These sessions were recorded with the real client and a scripted model. \
                `Enter` opens one.";
    }
    if screen.focus() == Pane::Editor {
        return advice_in_editor(rules.current());
    }
    if let Some(run) = selected_run(app) {
        return advice_on_run(run);
    }
    match rules.current() {
        Some(entry) if rules.is_installed(entry.id()) => {
            "It is installed in the demo's scratch project. \
             `→` shows the next rule, and `i` what the shop's hooks really did."
        }
        Some(entry) if entry.id() == FAULTY_GATE && has_left_greeting(app) => {
            "`o` reads a row in full, `i` sums up the hooks, and `p` picks a session. \
             `→` shows the next rule."
        }
        Some(entry) => advice_on_rule(entry),
        None => START_A_RULE,
    }
}

fn advice_in_overlay(overlay: &Overlay) -> &'static str {
    match overlay.as_menu() {
        Some(menu) if menu.title().starts_with(activity::TITLE) => {
            "One hook is slow, one fails, and the agent got round one. \
             Choose one: `s`, `e` or `b` goes there, `r` replays it."
        }
        _ => "The keys of this window are on the bottom line. `Esc` closes it.",
    }
}

/// Whether the selection is in another session than the one that shows the gate's fault.
fn has_left_greeting(app: &App) -> bool {
    let greeting = app.sessions().find_titled(FIRST_SESSION);
    let selected = app.selected_row();
    selected.is_some_and(|row| Some(row.at().recording) != greeting)
}

fn selected_run(app: &App) -> Option<&HookRun> {
    let row = app.selected_row()?;
    let session = app.sessions().loaded().get(row.at().recording)?;
    row.hook_run(&session.recording)
}

fn advice_on_run(run: &HookRun) -> &'static str {
    match run.result {
        Some(RunResult::Block) => {
            "A hook really blocked this call. `J` jumps to how the agent got round it, \
             and `o` reads a row in full."
        }
        Some(RunResult::Error) => {
            "This hook really failed, so nothing was linted, and the model was not told. \
             `i` sums up all hooks."
        }
        _ => {
            "This hook really ran: it tests any uncommitted work, while the user waits. \
             `i` adds up its time."
        }
    }
}

fn advice_in_editor(entry: Option<&RuleEntry>) -> &'static str {
    match entry.filter(|entry| entry.id() == FAULTY_GATE) {
        Some(gate) if skips_idle(gate) => {
            "The greeting passes now, and real work is still held. `Esc` leaves the editor."
        }
        Some(_) => "Change skip_idle to true, and watch the timeline.",
        None => "The verdicts follow your typing. `Esc` leaves the editor.",
    }
}

fn advice_on_rule(entry: &RuleEntry) -> &'static str {
    let subject = entry.subject();
    let has_regex = subject.is_some_and(|subject| subject.rule.uses(ConditionKey::Command));

    match entry.id() {
        FAULTY_GATE if skips_idle(entry) => {
            "The greeting passes now, and real work is still held: `n` shows it. \
             `x` exports the rule; `→` shows the next one."
        }
        FAULTY_GATE => {
            "This gate blocks a plain \"hello\". \
             `F` finds the fix, or `e` edits it. \
             `i` shows what the shop's hooks really did."
        }
        "install-timeout" => {
            "A rewrite: the outcome shows the input before and after. `→` shows the next rule."
        }
        "no-go-build" | "use-uv" if has_regex => {
            "A regex also fires on mentions: `s` finds them, `f` lists near misses, \
             `R` tries other spellings, `F` fixes it."
        }
        "no-go-build" | "use-uv" => {
            "`n` steps through the firings. Mark a wrong one with `w`, \
             and `F` finds the exception. `b` groups them."
        }
        "search-first" => {
            "This rule needs history: it blocks a fetch until there has been a search. \
             `→` shows the next rule."
        }
        "sync-locales" => {
            "Five edits, from 8k to 90k tokens deep. \
             `T` charts when the agent stopped updating the other locales."
        }
        _ if subject.is_some_and(|subject| subject.may_run) => {
            "`n` finds its firings, and `A` takes in all sessions. \
             Fix it with `e`: it replays on save. `D` is the doctor."
        }
        _ if entry.hook().is_some() => {
            "An existing hook. `!` replays it in the sandbox, and `D` says what is wrong with it."
        }
        _ => START_A_RULE,
    }
}

fn skips_idle(entry: &RuleEntry) -> bool {
    entry
        .subject()
        .is_some_and(|subject| subject.rule.skip_idle)
}
