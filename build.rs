//! Makes the binary start faster on GNU/Linux, since the live hook starts before every tool call.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let target = std::env::var("TARGET").unwrap_or_default();
    let is_static = std::env::var("CARGO_CFG_TARGET_FEATURE")
        .is_ok_and(|features| features.contains("crt-static"));
    if target.ends_with("-linux-gnu") && !is_static {
        // At a fixed address, the loader need not patch some 20,000 pointers that only the TUI uses.
        println!("cargo::rustc-link-arg-bins=-no-pie");
        // With the unwinder inside, there is one shared library less to load.
        println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
    }
}
