//! The made-up project in which the demo's sessions take place.

use anyhow::Result;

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
         *) echo '18 tests passed';; esac",
    ),
    ("make", "echo 'built bin/shop 1.4.0'"),
    ("python", "echo 'seeded 40 products'"),
    ("uv", "echo 'seeded 40 products'"),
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

    rig.shell("git add -A && git commit -qm 'Open the shop' && git switch -qc work")?;
    Ok(())
}
