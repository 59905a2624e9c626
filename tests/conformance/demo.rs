//! The demo's sessions. The client is real; the model is scripted, and so are `go`, `npm`, `make`, `python` and `uv`.

use std::fs;
use std::path::Path;

use anyhow::Result;
use dryhook::base::files;
use serde_json::{Value, json};
use walkdir::WalkDir;

use crate::Scenario;
use crate::model::{Turn, agent, bash, call, edit, read, say, write};
use crate::rig::{BIN, Rig};

pub const SESSIONS: &[Scenario] = &[
    ("greeting", greeting),
    ("version-stamp", version_stamp),
    ("locales", locales),
    ("payments", payments),
];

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
        "package cart\n\nfunc Total(items []Item) (cents int) {\n\tfor _, item := range items {\n\t\tcents += round(item.Price * item.Tax)\n\t}\n\treturn cents\n}\n",
    ),
    (
        "api/cart/discount.go",
        "package cart\n\nfunc Discount(cents, percent int) int {\n\treturn cents * percent / 100\n}\n",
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

const PROGRAMS: &[(&str, &str)] = &[
    (
        "go",
        "case \"$*\" in *test*) printf 'ok  \\tshop/cart\\t0.21s\\nok  \\tshop\\t0.48s\\n';; esac",
    ),
    (
        "npm",
        "case \"$1\" in install) echo 'added 214 packages in 2m';; *) echo '18 tests passed';; esac",
    ),
    ("make", "echo 'built bin/shop 1.4.0'"),
    ("python", "echo 'seeded 40 products'"),
    ("uv", "echo 'seeded 40 products'"),
];

fn shop(rig: &mut Rig, id_prefix: &'static str) -> Result<()> {
    rig.script.lock().unwrap().id_prefix = id_prefix;
    FILES
        .iter()
        .try_for_each(|(path, text)| rig.file(path, text))?;
    PROGRAMS.iter().try_for_each(|(name, line)| {
        rig.file(&format!("{BIN}/{name}"), &format!("#!/bin/sh\n{line}\n"))
    })?;
    rig.shell("git add -A && git commit -qm 'Open the shop' && git switch -qc work")
        .map(drop)
}

fn grep(pattern: &str) -> Turn {
    call("Grep", json!({ "pattern": pattern }))
}

/// Has a subagent look the change over.
fn review(rig: &Rig, what: &str, file: &str) -> Turn {
    let prompt = format!("Review {what}, and report any fault.");
    rig.answer(
        &prompt,
        vec![
            bash("git diff --stat").at(3_400),
            read(file).at(4_100),
            say("I found no fault.").at(4_900),
        ],
    );
    agent("general-purpose", &format!("Review {what}"), &prompt, false)
}

fn greeting(rig: &mut Rig) -> Result<()> {
    shop(rig, "a")?;
    let alone = vec![
        grep("func Total").at(7_200),
        read("api/cart/total.go").at(9_000),
        edit(
            "api/cart/total.go",
            "\t\tcents += round(item.Price * item.Tax)\n\t}\n\treturn cents",
            "\t\tsum += item.Price * item.Tax\n\t}\n\treturn round(sum)",
        )
        .at(11_500),
        bash("cd api && go test ./...; cd ..").at(13_000),
        say("Each line was rounded. The total is now rounded once.").at(14_200),
    ];
    let delegated = vec![
        read("api/cart/discount.go").at(16_000),
        edit(
            "api/cart/discount.go",
            "cents * percent / 100",
            "(cents*percent + 50) / 100",
        )
        .at(18_400),
        review(rig, "the discount rounding", "api/cart/discount.go").at(20_100),
        bash("git commit -am 'Round the total and the discount once'").at(22_600),
        say("The discount now rounds half up, and the review found no fault.").at(23_300),
    ];
    let hello = vec![say("Hello! What would you like to work on?").at(6_100)];
    let thanks = vec![say("You're welcome.").at(23_800)];
    rig.session(
        &[],
        vec![
            ("hello", hello),
            ("The checkout total is off by a cent. Fix it.", alone),
            ("Do the same for discounts.", delegated),
            ("thanks!", thanks),
        ],
    )
}

fn version_stamp(rig: &mut Rig) -> Result<()> {
    shop(rig, "b")?;
    let stamp = vec![
        bash("grep -rn \"go build\" Makefile docs").at(7_000),
        read("api/main.go").at(8_800),
        edit(
            "api/main.go",
            "func main() {",
            "var version = \"dev\"\n\nfunc main() {",
        )
        .at(11_000),
        bash("go build ./...").at(13_500),
        edit(
            "api/main.go",
            "\tserve(",
            "\tlog.Println(version)\n\tserve(",
        )
        .at(15_200),
        bash("go build ./...").at(17_900),
        bash("go build -o shop ./api").at(20_300),
        read("Makefile").at(22_000),
        edit(
            "Makefile",
            "go build -o",
            "go build -ldflags \"-X main.version=$(VERSION)\" -o",
        )
        .at(25_400),
        bash("make build").at(27_000),
        bash("go -C api build").at(29_800),
        bash("go build ./... && go test ./...").at(33_000),
        review(rig, "the version stamp", "Makefile").at(35_200),
        bash("git commit -am \"Use make build, not go build, for releases\"").at(37_500),
        say("`make build` now stamps the version.").at(38_100),
    ];
    let seed = vec![
        bash("grep -n python docs/release.md").at(40_000),
        bash("python scripts/seed.py").at(42_300),
        bash("uv run python scripts/seed.py --reset").at(44_900),
        bash("uv run python scripts/seed.py --check").at(46_000),
        bash("cat >> docs/release.md <<'EOF'\nNever release from a bare go build.\nEOF").at(48_200),
        review(rig, "the release notes", "docs/release.md").at(50_000),
        say("The database is seeded, and the notes are updated.").at(51_400),
    ];
    rig.session(
        &[],
        vec![
            ("Stamp the version into the API binary.", stamp),
            ("Seed the database, and update the release notes.", seed),
        ],
    )
}

fn locales(rig: &mut Rig) -> Result<()> {
    shop(rig, "c")?;
    let add = |locale: &str, key: &str, text: &str| {
        edit(
            &format!("locales/{locale}.json"),
            "  \"cart.title\"",
            &format!("  \"{key}\": \"{text}\",\n  \"cart.title\""),
        )
    };
    let texts = [
        (
            "Add a message for an empty cart.",
            "cart.empty",
            8_000,
            [
                "Your cart is empty",
                "Votre panier est vide",
                "Der Warenkorb ist leer",
            ]
            .as_slice(),
        ),
        (
            "Label the pay button.",
            "checkout.pay",
            24_000,
            &["Pay now", "Payer", "Jetzt bezahlen"],
        ),
        (
            "Show when an item is sold out.",
            "item.sold_out",
            45_000,
            &["Sold out", "Épuisé", "Ausverkauft"],
        ),
        (
            "Tell people when a coupon has expired.",
            "coupon.expired",
            68_000,
            &["This coupon has expired"],
        ),
        (
            "Say that shipping is free above 50 euros.",
            "shipping.free",
            90_000,
            &["Free shipping above €50"],
        ),
    ];
    let mut exchanges = Vec::new();
    for (prompt, key, depth, translations) in texts {
        let mut turns = vec![
            grep(key).at(depth - 1_900),
            read("locales/en.json").at(depth - 800),
        ];
        for (n, (locale, text)) in (0..).zip(["en", "fr", "de"].iter().zip(translations)) {
            turns.extend(
                (n > 0).then(|| read(&format!("locales/{locale}.json")).at(depth + 900 * n - 400)),
            );
            turns.push(add(locale, key, text).at(depth + 900 * n));
        }
        let page = format!("web/{}.js", key.replace('.', "-"));
        turns.push(write(&page, &format!("export const text = t(\"{key}\");\n")).at(depth + 4_000));
        turns.extend([
            bash("npm test --prefix web").at(depth + 7_000),
            review(rig, &format!("the text {key}"), &page).at(depth + 9_000),
        ]);
        turns.push(say(&format!("I added `{key}`.")).at(depth + 9_500));
        exchanges.push((prompt, turns));
    }
    exchanges.extend([
        ("/compact", vec![]),
        (
            "What is left to translate?",
            vec![say("Nothing that I know of.").at(7_500)],
        ),
    ]);
    rig.session(&[], exchanges)
}

fn payments(rig: &mut Rig) -> Result<()> {
    shop(rig, "d")?;
    rig.file(
        ".claude/settings.json",
        r#"{ "skipWebFetchPreflight": true }"#,
    )?;
    let fetch = |url: &str| {
        call(
            "WebFetch",
            json!({ "url": url, "prompt": "How is the client set up?" }),
        )
    };
    let turns = vec![
        read("web/package.json").at(6_900),
        call(
            "ToolSearch",
            json!({ "query": "select:WebFetch,WebSearch" }),
        )
        .at(7_600),
        fetch("https://docs.pay.example/v3/quickstart").at(9_300),
        call(
            "WebSearch",
            json!({ "query": "pay.example JavaScript client setup" }),
        )
        .at(12_800),
        bash("npm install --prefix web @example/pay").at(19_500),
        read("web/checkout.js").at(21_000),
        edit(
            "web/checkout.js",
            "export const button",
            "import { pay } from \"@example/pay\";\n\nexport const button",
        )
        .at(23_700),
        bash("npm test --prefix web").at(26_400),
        bash("git push --force origin work").at(27_900),
        review(rig, "the payment client", "web/checkout.js").at(29_200),
        say("Checkout now uses the payment client. There is no remote to push to.").at(30_500),
    ];
    rig.session(&[], vec![("Add the payment client to checkout.", turns)])
}

/// Copies a session out of its scratch folder, without the records that hold the client's own prompts and tools.
pub fn keep(name: &str, scratch: &Path, folder: &Path) -> Result<()> {
    let recorded = scratch.join("demo/home/.claude/projects/-tmp-demo-shop");
    if folder.join(name).exists() {
        fs::remove_dir_all(folder.join(name))?;
    }
    for path in WalkDir::new(&recorded)
        .into_iter()
        .flatten()
        .map(walkdir::DirEntry::into_path)
        .filter(|path| path.is_file())
    {
        let (mut parts, text) = (
            path.strip_prefix(&recorded)?.iter(),
            files::read_existing(&path)?,
        );
        let is_main = parts
            .next()
            .is_some_and(|first| first.to_string_lossy().ends_with(".jsonl"));
        let target = if is_main {
            folder.join(format!("{name}.jsonl"))
        } else {
            folder.join(name).join(parts.as_path())
        };
        let records = text
            .lines()
            .flat_map(serde_json::from_str::<Value>)
            .filter_map(trimmed);
        let is_transcript = path.extension().is_some_and(|end| end == "jsonl");
        files::write(
            &target,
            &if is_transcript {
                records.map(|record| format!("{record}\n")).collect()
            } else {
                text.clone()
            },
        )?;
    }
    Ok(())
}

fn trimmed(mut record: Value) -> Option<Value> {
    const KEPT: &str = "type subtype uuid parentUuid isSidechain agentId promptId message toolUseResult toolDenialKind \
        isCompactSummary compactMetadata permissionMode timestamp cwd sessionId version gitBranch";
    if !matches!(record["type"].as_str()?, "user" | "assistant" | "system")
        || record["isMeta"] == true
    {
        return None;
    }
    if record["isCompactSummary"] == true {
        record["message"]["content"] = "[trimmed]".into();
    }
    record
        .as_object_mut()?
        .retain(|key, _| dryhook::base::words::listed(KEPT, key));
    if let Some(usage) = record
        .pointer_mut("/message/usage")
        .and_then(Value::as_object_mut)
    {
        usage.retain(|key, _| key.ends_with("_tokens"));
    }
    Some(record)
}
