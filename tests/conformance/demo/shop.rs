//! The made-up project in which the demo's sessions take place.

use anyhow::Result;
use serde_json::{Value, json};

use crate::isolation::BIN;
use crate::rig::Rig;

/// By path.
const FILES: &[(&str, &str)] = &[
    (
        "Makefile",
        "build:\n\tcd api && go build -o ../bin/shop .\n\ntest:\n\tcd api && go test ./...\n",
    ),
    (
        "api/main.go",
        "package main\n\nfunc main() {\n\tserve(\":8080\")\n}\n",
    ),
    (
        "api/cart/total.go",
        "package cart\n\nfunc Total(items []Item) (cents int) {\n\
         \tfor _, item := range items {\n\t\tcents += round(item.Price * item.Tax)\n\t}\n\
         \treturn cents\n}\n",
    ),
    (
        "api/cart/discount.go",
        "package cart\n\nfunc Discount(cents, percent int) int {\n\
         \treturn cents * percent / 100\n}\n",
    ),
    (
        "api/checkout.go",
        "package main\n\nfunc checkout(items []cart.Item) int {\n\treturn cart.Total(items)\n}\n",
    ),
    (
        "docs/release.md",
        "# Releases\n\nRun go build, then upload the binary.\nThe seed script needs python 3.12.\n",
    ),
    ("scripts/seed.py", "print(\"seeded 40 products\")\n"),
    (
        "web/package.json",
        "{\n  \"name\": \"shop-web\",\n  \"dependencies\": {}\n}\n",
    ),
    ("web/cart.js", "export const title = t(\"cart.title\");\n"),
    (
        "web/checkout.js",
        "export const button = t(\"checkout.pay\");\n",
    ),
    ("locales/en.json", "{\n  \"cart.title\": \"Your cart\"\n}\n"),
    (
        "locales/fr.json",
        "{\n  \"cart.title\": \"Votre panier\"\n}\n",
    ),
    ("locales/de.json", "{\n  \"cart.title\": \"Warenkorb\"\n}\n"),
];

/// The stand-ins for the shop's tools, each as one line of shell.
const PROGRAMS: &[(&str, &str)] = &[
    (
        "go",
        "case \"$*\" in *test*) printf 'ok  \\tshop/cart\\t0.21s\\nok  \\tshop\\t0.48s\\n';; esac",
    ),
    (
        "npm",
        "case \"$1\" in install) echo 'added 214 packages in 2m';; \
         *) if [ -d web/.cache ]; then echo '@example/pay is not in web/.cache'; exit 1; fi; \
         echo '18 tests passed';; esac",
    ),
    (
        "make",
        "case \"$1\" in test) sleep $((5 + $(git status --short | wc -l) / 2)).4;; \
         *) echo 'built bin/shop 1.4.0';; esac",
    ),
    ("python", "echo 'seeded 40 products'"),
    ("uv", "echo 'seeded 40 products'"),
];

/// A hook that the demo ships, and that is installed while the sessions are recorded.
struct RecordedHook {
    event: &'static str,
    matcher: &'static str,
    file: &'static str,
    script: &'static str,
}

/// The demo's other hooks are left out: they stand for ones that were added later.
const HOOKS: &[RecordedHook] = &[
    RecordedHook {
        event: "PreToolUse",
        matcher: "Bash",
        file: "no-rm-rf.sh",
        script: include_str!("../../../recordings/shop/hooks/no-rm-rf.sh"),
    },
    RecordedHook {
        event: "PostToolUse",
        matcher: "Edit|Write",
        file: "lint.sh",
        script: include_str!("../../../recordings/shop/hooks/lint.sh"),
    },
    RecordedHook {
        event: "Stop",
        matcher: "",
        file: "run-tests.sh",
        script: include_str!("../../../recordings/shop/hooks/run-tests.sh"),
    },
];

/// Commits the shop's files, and leaves the project on the branch `work`.
pub fn open(rig: &Rig, id_prefix: &'static str) -> Result<()> {
    rig.model.prefix_ids(id_prefix);
    for (path, text) in FILES {
        rig.file(path, text)?;
    }
    for (name, line) in PROGRAMS {
        rig.file(&format!("{BIN}/{name}"), &format!("#!/bin/sh\n{line}\n"))?;
    }
    install_hooks(rig)?;

    rig.shell("git add -A && git commit -qm 'Open the shop' && git switch -qc work")?;
    Ok(())
}

fn install_hooks(rig: &Rig) -> Result<()> {
    let mut events = Value::Null;
    for hook in HOOKS {
        let path = format!(".claude/hooks/{}", hook.file);
        rig.file(&path, hook.script)?;

        let command = format!("\"$CLAUDE_PROJECT_DIR\"/{path}");
        let handler = json!({ "type": "command", "command": command });
        events[hook.event] = json!([{ "matcher": hook.matcher, "hooks": [handler] }]);
    }

    let settings = json!({ "skipWebFetchPreflight": true, "hooks": events });
    rig.file(".claude/settings.json", &settings.to_string())
}
