//! The two ways into the TUI: no command, and `demo`.

use std::path::Path;

use anyhow::{Result, bail};
use clap::CommandFactory;

use crate::base::words;
use crate::cli::args::{Cli, DemoArgs, TuiArgs};
use crate::cli::ending::Ending;
use crate::places::Places;
use crate::tui::{self, TuiOptions};

pub fn open(args: TuiArgs) -> Result<Ending> {
    for path in args.sessions.paths.iter().chain(&args.rules.paths) {
        ensure_exists(path)?;
    }

    tui::open(TuiOptions {
        places: Places::here()?,
        search: args.sessions.search(),
        rules: args.rules.paths,
        theme: args.look.theme,
        ascii: args.look.ascii,
        no_sandbox: args.no_sandbox,
        is_demo: false,
        is_throwaway: false,
    })?;
    Ok(Ending::Fine)
}

pub fn demo(args: &DemoArgs) -> Result<Ending> {
    let look = &args.look;
    tui::demo(look.theme.as_deref(), look.ascii, args.keep.as_deref())?;
    Ok(Ending::Fine)
}

fn ensure_exists(path: &Path) -> Result<()> {
    if path.exists() {
        return Ok(());
    }

    // A mistyped command is parsed as the path of a transcript.
    let cli = Cli::command();
    let commands = cli.get_subcommands().map(clap::Command::get_name);
    let hint = match words::closest(&path.to_string_lossy(), commands) {
        Some(command) => format!("; did you mean `dryhook {command}`?"),
        None => String::new(),
    };
    bail!("{} does not exist{hint}", path.display())
}
