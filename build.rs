//! Makes the binary start faster on GNU/Linux, since the live hook starts before every tool call,
//! and gives it enough stack on Windows.

use std::env;

const MAIN_STACK_BYTES: usize = 16 << 20;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // `include_dir` does not tell cargo about the files that it builds in.
    for folder in ["src/rule/templates", "recordings", "themes"] {
        println!("cargo::rerun-if-changed={folder}");
    }
    let target = env::var("TARGET").unwrap_or_default();
    let features = env::var("CARGO_CFG_TARGET_FEATURE").unwrap_or_default();

    if target.ends_with("-linux-gnu") && !features.contains("crt-static") {
        // With the unwinder inside, there is one shared library less to load.
        println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
    }

    // The shell parser recurses. Windows gives the main thread 1 MiB, where the others give 8.
    if target.ends_with("-windows-msvc") {
        println!("cargo::rustc-link-arg-bins=/STACK:{MAIN_STACK_BYTES}");
    } else if target.contains("-windows-") {
        println!("cargo::rustc-link-arg-bins=-Wl,--stack,{MAIN_STACK_BYTES}");
    }
}
