//! The `dryhook` binary: either the live hook or the command line.

use std::process::ExitCode;

use dryhook::settings::live_command::Caller;

fn main() -> ExitCode {
    // The live hook runs before every tool call, so it does not wait for the argument parser.
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    match Caller::of_arguments(&arguments) {
        Some(caller) => dryhook::live::main(caller),
        None => dryhook::cli::main(),
    }
}
