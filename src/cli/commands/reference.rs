//! `completions`, `man` and `schema`, which describe dryhook itself.

use std::io::{self, Write};

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use crate::base::json;
use crate::cli::args::Cli;
use crate::cli::ending::Ending;
use crate::rule::keys;

pub fn completions(shell: Shell) -> Result<Ending> {
    // The generator panics if it cannot write, as to a closed pipe, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "dryhook", &mut script);

    io::stdout().write_all(&script)?;
    Ok(Ending::Fine)
}

pub fn man() -> Result<Ending> {
    clap_mangen::Man::new(Cli::command()).render(&mut io::stdout())?;
    Ok(Ending::Fine)
}

pub fn schema() -> Result<Ending> {
    let text = json::pretty(&keys::schema()) + "\n";
    io::stdout().write_all(text.as_bytes())?;
    Ok(Ending::Fine)
}
