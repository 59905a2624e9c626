//! The process that Claude Code starts: its stdin, stdout, stderr and exit code.

use std::env;
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::OnceLock;

use anyhow::{Context, Result, ensure};

use super::clients::{self, Response};
use super::heard;
use super::hook::Enforcer;
use super::installed::{double_registration, unregistered_locks};
use crate::base::{files, json, words};
use crate::places::Places;
use crate::protocol::payload::{Client, Payload};
use crate::protocol::{Answer, EventKind, own_notice};
use crate::settings::codex;
use crate::settings::live_command::Caller;

const MAX_PAYLOAD_BYTES: u64 = 256 << 20;
/// Room for a usual payload, so that it is read at once.
const USUAL_PAYLOAD_BYTES: usize = 8192;
const MAX_COMPLAINT_LENGTH: usize = 1000;

/// Who reads the reply, once the payload has told. A panic's message needs it too.
static CLIENT: OnceLock<Client> = OnceLock::new();

/// Runs `dryhook hook`. Its own failures exit 1, never 2, which would block the call.
pub fn main(caller: Caller) -> ExitCode {
    std::panic::set_hook(Box::new(|panic| {
        complain(&panic.to_string());
        std::process::exit(1);
    }));

    match serve(caller) {
        Ok(code) => code,
        Err(error) => {
            complain(&format!("{error:#}"));
            ExitCode::from(1)
        }
    }
}

/// The registered command hides the exit code, and with it stderr, so the reply says it too.
fn complain(message: &str) {
    let message = own_notice::failure(&words::brief(message, MAX_COMPLAINT_LENGTH));
    // There is nowhere else to say that these are closed.
    let _ = writeln!(io::stderr(), "{message}");

    let client = CLIENT.get().copied().unwrap_or(Client::ClaudeCode);
    let answer = Answer {
        notices: vec![message],
        ..Answer::default()
    };
    // A notice has the same form on every event.
    let reply = clients::stdout_for(client, answer, EventKind::SessionStart);
    let _ = write!(io::stdout(), "{reply}");
}

fn serve(caller: Caller) -> Result<ExitCode> {
    let bytes = read_stdin()?;
    let text = json::text(&bytes);
    let text = files::without_bom(&text);
    let payload = Payload::parse(text).context("stdin is not a hook event")?;

    let client = match caller {
        Caller::Settings => payload.client(),
        Caller::CodexProject | Caller::CodexUser => Client::Codex,
    };
    CLIENT.get_or_init(|| client);
    let places = match client {
        Client::Codex => places_in_codex()?,
        Client::ClaudeCode | Client::Copilot => Places::of_project(project_folder(&payload)?)?,
    };
    let session = payload.session_id().to_owned();
    let mut enforcer = Enforcer::load(caller, &places);
    let Some(response) = clients::response_to(client, payload, text, &mut enforcer)? else {
        return Ok(ExitCode::SUCCESS);
    };

    let Response { kind, mut answer } = response;
    let mut troubles = enforcer.into_troubles();
    // While another scope works, one that does not is worth a message in each session, not call.
    if kind == EventKind::SessionStart && caller == Caller::Settings {
        let mut unregistered = unregistered_locks(&places);
        unregistered.retain(|trouble| !troubles.contains(trouble));
        troubles.append(&mut unregistered);
        answer.notices.extend(double_registration(&places));
    }
    if kind == EventKind::SessionStart {
        heard::delete_old(&places);
    }
    if !troubles.is_empty() {
        // Next to JSON, Claude Code shows no error, so there the trouble goes into the JSON.
        let troubles = troubles.join("; ");
        if kind == EventKind::WorktreeCreate {
            // Whatever stands on stdout would be taken for the worktree's path.
            writeln!(io::stderr(), "{}", own_notice::failure(&troubles))?;
            return Ok(ExitCode::from(1));
        }
        ensure!(!answer.to_output(kind).stdout.is_empty(), troubles);
        answer.notices.push(format!("dryhook: {troubles}"));
    }

    heard::mark(&session, &places);
    let mut stdout = io::stdout();
    stdout.write_all(clients::stdout_for(client, answer, kind).as_bytes())?;
    stdout.flush()?;
    Ok(ExitCode::SUCCESS)
}

fn read_stdin() -> Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(USUAL_PAYLOAD_BYTES);
    let mut limited = io::stdin().take(MAX_PAYLOAD_BYTES + 1);
    limited.read_to_end(&mut bytes)?;
    ensure!(
        bytes.len() as u64 <= MAX_PAYLOAD_BYTES,
        "the event is larger than {} MiB",
        MAX_PAYLOAD_BYTES >> 20
    );
    Ok(bytes)
}

/// Codex names no project. It starts a hook in the session's folder, while the payload has that of
/// the call, which can lie anywhere.
fn places_in_codex() -> Result<Places> {
    let mut places = Places::of_project(env::current_dir()?)?;
    let nearest = places.nearest_project(&places.project).map(PathBuf::from);
    if let Some(project) = codex::project_of_session(&places).or(nearest) {
        places.project = project;
    }
    Ok(places)
}

/// Claude Code names the project. A person who pipes a payload in may not.
fn project_folder(payload: &Payload) -> io::Result<PathBuf> {
    match (env::var_os("CLAUDE_PROJECT_DIR"), payload.cwd()) {
        (Some(folder), _) if !folder.is_empty() => Ok(folder.into()),
        (_, Some(cwd)) => Ok(cwd.into()),
        _ => env::current_dir(),
    }
}
