//! The `dryhook` binary: either the live hook or the command line.

use std::process::ExitCode;

fn main() -> ExitCode {
    // The live hook runs before every tool call, so it does not wait for the argument parser.
    if is_plain_hook_call() {
        dryhook::live::main()
    } else {
        dryhook::cli::main()
    }
}

/// Whether the command line is `dryhook hook` and nothing more.
fn is_plain_hook_call() -> bool {
    let mut args = std::env::args_os().skip(1);
    args.next().is_some_and(|first| first == "hook") && args.next().is_none()
}
