use std::process::ExitCode;

fn main() -> ExitCode {
    let mut args = std::env::args_os().skip(1);
    // The live hook runs before every tool call, so it skips the argument parser, whose errors would also exit 2.
    match args.next() {
        Some(first) if first == "hook" && args.len() == 0 => dryhook::live::main(),
        _ => dryhook::cli::main(),
    }
}
