//! The two ways into the TUI: no command, and `demo`.

use std::path::Path;

use anyhow::{Result, bail};
use clap::CommandFactory;

use crate::base::words;
use crate::cli::args::{Cli, DemoArgs, LookArgs, TuiArgs};
use crate::cli::ending::Ending;
use crate::places::Places;
use crate::tui::{self, Charset, TuiOptions};

pub fn open(args: TuiArgs) -> Result<Ending> {
    for path in args.sessions.paths.iter().chain(&args.rules.paths) {
        ensure_exists(path)?;
    }

    let charset = charset_of(&args.look);
    tui::open(TuiOptions {
        places: Places::here()?,
        search: args.sessions.search(),
        rules: args.rules.paths,
        theme: args.look.theme,
        charset,
        no_sandbox: args.no_sandbox,
        is_demo: false,
        is_throwaway: false,
    })?;
    Ok(Ending::Fine)
}

pub fn demo(args: &DemoArgs) -> Result<Ending> {
    let look = &args.look;
    tui::demo(
        look.theme.as_deref(),
        charset_of(look),
        args.keep.as_deref(),
    )?;
    Ok(Ending::Fine)
}

fn charset_of(look: &LookArgs) -> Charset {
    if look.ascii {
        Charset::Ascii
    } else {
        Charset::Unicode
    }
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
