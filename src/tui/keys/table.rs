//! Every key, under the job that it serves.

use super::KeyNeed::{Draft, Hook, Rule, Script, TwoFiles};
use super::KeyPlace::{Browsing, Editor, Everywhere, Picker, Session};
use super::{Binding, bind, help};
use crate::report::UserJob;
use crate::tui::actions::{
    activity, copy, display, drafts, edit, export, fixes, hooks, marks, navigate, quit, reports,
    rules, scripts, sessions, status, story, suggestions,
};
use crate::tui::layout::Pane;
use crate::tui::state::Direction::{Backward, Forward};

/// In the order of the manual and the `?` list.
pub const KEY_GROUPS: &[(UserJob, &[Binding])] = &[
    (UserJob::Read, READ),
    (UserJob::Write, WRITE),
    (UserJob::Judge, JUDGE),
    (UserJob::Export, EXPORT),
    (UserJob::Check, CHECK),
    (UserJob::Other, OTHER),
];

const READ: &[Binding] = &[
    bind("Enter", Picker, "open the session", sessions::open_picked).essential(),
    bind(
        "i",
        Browsing,
        "activity: what your hooks really did, and what they cost",
        activity::open,
    )
    .essential(),
    bind(
        "o",
        Session,
        "read the row in full, and what led to it",
        story::read_in_full,
    )
    .essential(),
    bind("p", Session, "pick a session", sessions::pick).essential(),
    bind(
        "A",
        Picker,
        "list every project's sessions",
        sessions::of_every_project,
    )
    .essential(),
    bind("d", Picker, "open the demo", sessions::open_demo).essential(),
    bind("j Down", Browsing, "step to the next row", |app| {
        navigate::step(app, 1)
    }),
    bind("k Up", Browsing, "step to the previous row", |app| {
        navigate::step(app, -1)
    }),
    bind("PgDn Space", Browsing, "page down", |app| {
        navigate::page(app, 1)
    }),
    bind("PgUp", Browsing, "page up", |app| navigate::page(app, -1)),
    bind("g Home", Browsing, "go to the first row", |app| {
        navigate::step(app, isize::MIN)
    }),
    bind(
        "G End",
        Browsing,
        "go to the last row, and follow a running session",
        |app| navigate::step(app, isize::MAX),
    ),
    bind(
        "J",
        Session,
        "jump to the call behind a firing or after a block, and back",
        story::jump,
    ),
    bind(
        ".",
        Session,
        "hide or show the model's text",
        story::toggle_model_text,
    ),
    bind(
        ",",
        Session,
        "hide or show the runs of hooks",
        story::toggle_hook_runs,
    ),
    bind(
        "Enter",
        Session,
        "open another rule that fires on this row, or else read the row",
        rules::open_firing,
    ),
    bind(
        "/",
        Browsing,
        "filter by words or a \"phrase\"; start with ! to invert",
        navigate::filter,
    ),
    bind(
        "Ctrl-F",
        Session,
        "search, without hiding rows",
        navigate::search,
    ),
    bind(
        "#",
        Session,
        "go to a call by its number",
        navigate::search_for_call,
    ),
    bind(
        ";",
        Session,
        "next match of the search",
        navigate::next_match,
    ),
    bind(
        "A",
        Session,
        "all sessions at once, or back to one",
        sessions::toggle_all,
    ),
    bind(
        "v",
        Session,
        "view the payload that a hook gets",
        display::payload,
    ),
    bind(
        "y",
        Session,
        "copy the row's command, file or text",
        copy::row,
    ),
    bind(
        "K",
        Browsing,
        "the lines that could not be read",
        reports::skipped_lines,
    ),
];

const WRITE: &[Binding] = &[
    bind(
        "c",
        Session,
        "create a rule from this row",
        drafts::from_row,
    )
    .essential(),
    bind(
        "t",
        Session,
        "create a rule from a template",
        drafts::from_template,
    )
    .essential(),
    bind("e", Session, "edit the rule", |app| {
        navigate::focus(app, Pane::Editor)
    })
    .needs(Rule)
    .essential(),
    bind(
        "I",
        Browsing,
        "ready rules: what would have fired in these sessions",
        suggestions::open,
    ),
    bind(
        "E",
        Session,
        "edit the rule in $EDITOR",
        edit::in_external_editor,
    )
    .needs(Rule),
    bind(
        "Ctrl-S",
        Everywhere,
        "save the draft; nothing is installed",
        edit::save,
    )
    .needs(Rule),
    bind("Ctrl-Z", Editor, "undo", edit::undo).needs(Rule),
    bind("Ctrl-Y", Editor, "redo", edit::redo).needs(Rule),
    bind("Ctrl-K", Editor, "delete the line", edit::delete_line).needs(Rule),
    bind(
        "Ctrl-O",
        Everywhere,
        "switch between a rule and its script",
        edit::other_file,
    )
    .needs(TwoFiles),
    bind("u", Session, "undo an edit, a mark or a fix", edit::undo).needs(Rule),
    bind("U", Session, "redo", edit::redo).needs(Rule),
    bind(
        "r",
        Session,
        "list the rules, with their totals",
        rules::list,
    )
    .needs(Rule),
    bind("l Right", Session, "next rule", |app| {
        rules::cycle(app, Forward)
    })
    .needs(Rule),
    bind("h Left", Session, "previous rule", |app| {
        rules::cycle(app, Backward)
    })
    .needs(Rule),
    bind(
        "a",
        Session,
        "adopt an installed hook as a draft, for tests and export",
        hooks::adopt,
    )
    .needs(Hook),
    bind("F6", Session, "rename the draft", drafts::rename).needs(Draft),
    bind("Del", Session, "delete the draft", drafts::delete).needs(Draft),
    bind("Y", Session, "copy the rule", copy::rule).needs(Rule),
];

const JUDGE: &[Binding] = &[
    bind(
        "!",
        Session,
        "run the script in the sandbox, or stop it",
        scripts::run_or_stop,
    )
    .needs(Script)
    .essential(),
    bind("n", Session, "next firing of this rule", |app| {
        navigate::firing(app, Forward)
    })
    .needs(Rule)
    .essential(),
    bind("m", Session, "mark this right, and move on", marks::right)
        .needs(Draft)
        .essential(),
    bind(
        "w",
        Session,
        "mark a firing wrong or a pass missed, and move on",
        marks::wrong_or_missed,
    )
    .needs(Draft)
    .essential(),
    bind(
        "F",
        Session,
        "propose fixes, each one replayed",
        fixes::propose,
    )
    .needs(Draft)
    .essential(),
    bind("N", Session, "previous firing", |app| {
        navigate::firing(app, Backward)
    })
    .needs(Rule),
    bind("s", Session, "next suspect", |app| {
        navigate::suspect(app, Forward)
    })
    .needs(Rule),
    bind("S", Session, "previous suspect", |app| {
        navigate::suspect(app, Backward)
    })
    .needs(Rule),
    bind(
        "]",
        Session,
        "next change: newly caught or released",
        |app| navigate::change(app, Forward),
    )
    .needs(Rule),
    bind("[", Session, "previous change", |app| {
        navigate::change(app, Backward)
    })
    .needs(Rule),
    bind(
        "f",
        Session,
        "show only firings, suspects, changes, near misses or marks",
        navigate::choose_shown_rows,
    ),
    bind("M", Session, "take the mark away", marks::remove).needs(Draft),
    bind(
        "b",
        Session,
        "group the firings by shape, and exempt a group",
        fixes::list_groups,
    )
    .needs(Draft),
    bind(
        "R",
        Session,
        "respell this command, and see what gets through",
        reports::spellings,
    )
    .needs(Rule),
    bind(
        "=",
        Session,
        "compare with what is installed, or with the last save",
        display::comparison,
    )
    .needs(Draft),
    bind(
        "T",
        Session,
        "drift: firings by context depth",
        reports::drift,
    )
    .needs(Rule),
    bind(
        "O",
        Session,
        "overlap: several rules at once, and the text they add",
        reports::overlap,
    )
    .needs(Rule),
];

const EXPORT: &[Binding] = &[
    bind("x", Session, "export to settings.json", export::export)
        .needs(Draft)
        .essential(),
    bind(
        "X",
        Session,
        "remove the rule from settings.json",
        export::remove,
    )
    .needs(Draft),
    bind(
        "z",
        Session,
        "switch the rule off or on, for you alone",
        export::switch,
    )
    .needs(Draft),
];

const CHECK: &[Binding] = &[
    bind(
        "V",
        Browsing,
        "status: what is installed, and whether it ran",
        status::open,
    ),
    bind(
        "D",
        Browsing,
        "doctor: what is wrong with the installed hooks",
        reports::doctor,
    )
    .essential(),
    bind("H", Session, "replay my installed hooks", hooks::list),
    bind(
        "L",
        Browsing,
        "the log of shadow rules",
        reports::shadow_log,
    ),
];

const OTHER: &[Binding] = &[
    bind("Esc", Everywhere, "go back one level", navigate::back),
    bind(
        "Tab",
        Everywhere,
        "next pane; in the editor, complete a word first",
        |app| navigate::cycle_focus(app, Forward),
    ),
    bind("Shift-Tab", Everywhere, "previous pane", |app| {
        navigate::cycle_focus(app, Backward)
    }),
    bind("1", Session, "focus the timeline", |app| {
        navigate::focus(app, Pane::Timeline)
    }),
    bind("2", Session, "focus the editor", |app| {
        navigate::focus(app, Pane::Editor)
    })
    .needs(Rule),
    bind("3", Session, "focus the detail, to scroll it", |app| {
        navigate::focus(app, Pane::Detail)
    }),
    bind("+", Session, "enlarge the pane", display::enlarge),
    bind("C", Browsing, "next theme", display::next_theme),
    bind(
        "P",
        Browsing,
        "privacy: mask secrets and home folders",
        display::privacy,
    ),
    bind(
        "F2",
        Everywhere,
        "hand the mouse to the terminal, to select text",
        display::mouse,
    ),
    bind("Ctrl-Z", Browsing, "suspend", quit::suspend),
    bind("?", Browsing, "list the keys", help::open),
    bind(
        "F1",
        Editor,
        "explain the rule's key under the cursor",
        help::open,
    ),
    bind("q", Browsing, "quit", quit::quit),
    bind("Ctrl-C", Everywhere, "quit", quit::quit),
];
