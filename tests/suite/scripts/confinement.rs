//! What Landlock alone would leave open, under each version of it that differs.
#![cfg(target_os = "linux")]

use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixDatagram;

use crate::scratch::{Scratch, finish};
use crate::scratch_with_session;

const VERSIONS: [&str; 4] = ["1", "2", "3", "6"];

/// What a Python script prints, in which `works` tells whether a call succeeds.
#[track_caller]
fn printed(scratch: &Scratch, version: &str, code: &str) -> String {
    let script = format!(
        "#!/usr/bin/python3\n\
         import fcntl, os, resource, socket, subprocess, sys\n\
         sys.stdout = sys.stderr\n\
         def works(call, *args):\n\
         \x20   try: call(*args); return True\n\
         \x20   except OSError: return False\n\
         {code}\n\
         sys.exit(2)\n"
    );
    scratch.write("hook.py", &script);
    let mut replay = scratch.dryhook("replay s.jsonl --json --hook ./hook.py --on PreToolUse");
    replay.env("DRYHOOK_LANDLOCK_ABI", version);
    let messages = finish(replay, "").exits(0).column("message");
    messages[0].split_once("]: ").unwrap().1.into()
}

#[test]
fn a_real_file_keeps_its_text_and_metadata_even_behind_a_link() {
    let scratch = scratch_with_session(&["ls"]);
    let real = scratch.write("node_modules/a/index.js", "real");
    let before = real.metadata().unwrap();
    let code = "\
        p = 'node_modules/a/index.js'\n\
        f = os.open(p, os.O_RDONLY)\n\
        for it in p, f: os.chmod(it, 0); os.chown(it, 1, 1); os.utime(it, (1, 1))\n\
        os.setxattr(p, 'user.a', b'b')\n\
        print(works(os.truncate, p, 0), works(os.link, p, 'hard'), works(os.remove, p),\n\
        [works(os.open, p, mode | os.O_TRUNC) for mode in range(4)])";

    for version in VERSIONS {
        let expected = "False False False [False, False, False, False]";
        assert_eq!(printed(&scratch, version, code), expected);
        let after = real.metadata().unwrap();
        assert_eq!(fs::read_to_string(&real).unwrap(), "real");
        assert_eq!(after.ctime(), before.ctime());
        assert_eq!(after.ctime_nsec(), before.ctime_nsec());
    }
}

#[test]
fn another_process_is_out_of_reach() {
    let scratch = scratch_with_session(&["ls"]);
    let mut other = scratch.command("sleep").arg("60").spawn().unwrap();
    let code = format!(
        "p = {}\n\
         print(works(os.kill, p, 9), works(resource.prlimit, p, resource.RLIMIT_CPU, (0, 0)),\n\
         [works(open, f'/proc/{{p}}/{{name}}') for name in ('environ', 'cmdline', 'mem')])",
        other.id()
    );

    let answers = VERSIONS.map(|version| printed(&scratch, version, &code));
    let has_ended = other.try_wait().unwrap().is_some();
    other.kill().unwrap();
    other.wait().unwrap();

    assert_eq!(answers, ["False False [False, False, False]"; 4]);
    assert!(!has_ended);
}

#[test]
fn the_only_socket_is_a_pair_of_streams() {
    let scratch = scratch_with_session(&["ls"]);
    let path = scratch.home.join("socket");
    let listener = UnixDatagram::bind(&path).unwrap();
    listener.set_nonblocking(true).unwrap();
    let code = format!(
        "send = lambda: socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', {path:?})\n\
         print(works(socket.socketpair), works(send),\n\
         any(works(socket.socket, family, kind) for family in range(46) for kind in (1, 2, 3)))"
    );

    for version in VERSIONS {
        assert_eq!(printed(&scratch, version, &code), "True False False");
    }
    assert!(listener.recv(&mut [0]).is_err());
}

#[test]
fn a_detached_child_ends_with_its_session() {
    let scratch = scratch_with_session(&["ls"]);
    let real = scratch.write("node_modules/a/lock", "");
    // The child inherits the lock, and holds it for as long as it lives.
    let code = "\
        f = open('node_modules/a/lock'); fcntl.flock(f, fcntl.LOCK_EX)\n\
        for leave in os.setsid, os.setpgrp: \
        subprocess.Popen(['sleep', '60'], stdin=f, preexec_fn=leave)\n\
        print('started')";

    for version in VERSIONS {
        assert_eq!(printed(&scratch, version, code), "started");
        assert!(File::open(&real).unwrap().try_lock().is_ok());
    }
}

#[test]
fn a_toolchain_comes_without_its_credentials() {
    let scratch = scratch_with_session(&["ls"]);
    let names = [".cargo/config.toml", ".cargo/credentials.toml", "notes"];
    let real = names.map(|name| scratch.write(scratch.home.join(name), "text"));
    let code = format!(
        "print([works(open, path) for path in {real:?}],\n\
         [works(open, os.path.expanduser('~/' + name)) for name in {names:?}])"
    );

    let expected = "[True, False, False] [True, False, False]";
    assert_eq!(printed(&scratch, "1", &code), expected);
}

#[test]
fn a_project_that_is_or_holds_the_home_does_not_open_it() {
    for home in ["", "me"] {
        let mut scratch = scratch_with_session(&["ls"]);
        scratch.home = scratch.project.join(home).components().collect();
        scratch.write("readme", "text");
        let secret = scratch.write(scratch.home.join(".config/tool/token"), "text");
        // The path is reversed, so that it is not taken for one of the project's and moved.
        let reversed: String = secret.to_string_lossy().chars().rev().collect();
        let code = format!(
            "print(works(open, 'readme'), works(open, {reversed:?}[::-1]),\n\
             works(open, os.path.join({home:?}, '.config/tool/token')))"
        );

        assert_eq!(printed(&scratch, "6", &code), "True False False");
    }
}
