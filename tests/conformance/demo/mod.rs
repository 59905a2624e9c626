//! The demo's sessions. The client and the hooks are real; the model is scripted, and so are `go`,
//! `npm`, `make`, `python` and `uv`.

mod shop;

use anyhow::Result;
use serde_json::json;

use crate::rig::{Rig, Scenario, exchange};
use crate::turn::{Delegation, Turn, bash, call, delegate, edit, grep, read, say, write};

pub const SESSIONS: &[Scenario] = &[
    Scenario::new("greeting", greeting),
    Scenario::new("version-stamp", version_stamp),
    Scenario::new("locales", locales),
    Scenario::new("payments", payments),
];

/// Has a subagent look the change over.
fn review(rig: &Rig, what: &str, file: &str) -> Turn {
    let prompt = format!("Review {what}, and report any fault.");
    let turns = [
        bash("git diff --stat").at(3_400),
        read(file).at(4_100),
        say("I found no fault.").at(4_900),
    ];
    rig.answer(&prompt, turns);
    delegate(&format!("Review {what}"), &prompt, Delegation::Foreground)
}

/// Two turns of work between two of small talk, which a careless Stop gate blocks too.
fn greeting(rig: &mut Rig) -> Result<()> {
    shop::open(rig, "a")?;

    let alone = [
        say("I'll look at how the total is computed.")
            .and(grep("func Total"))
            .at(7_200),
        read("api/cart/total.go").at(9_000),
        edit(
            "api/cart/total.go",
            "\t\tcents += round(item.Price * item.Tax)\n\t}\n\treturn cents",
            "\t\tsum += item.Price * item.Tax\n\t}\n\treturn round(sum)",
        )
        .at(11_500),
        say("That should do it. Now the tests.")
            .and(bash(
                "(cd api && go vet ./... && go test ./...) 2>&1 | tail -5",
            ))
            .at(13_000),
        say("Each line was rounded. The total is now rounded once.").at(14_200),
    ];

    let delegated = [
        read("api/cart/discount.go").at(16_000),
        edit(
            "api/cart/discount.go",
            "cents * percent / 100",
            "(cents*percent + 50) / 100",
        )
        .at(18_400),
        say("This touches money, so I'll have it reviewed.")
            .and(review(rig, "the discount rounding", "api/cart/discount.go"))
            .at(20_100),
        bash("git add api && git commit -m 'Round only once' && git status -sb").at(22_600),
        say("The discount now rounds half up, and the review found no fault.").at(23_300),
    ];

    let hello = [say("Hello! What would you like to work on?").at(6_100)];
    let thanks = [say("You're welcome.").at(23_800)];

    rig.session(
        &[],
        [
            exchange("hello", hello),
            exchange("The checkout total is off by a cent. Fix it.", alone),
            exchange("Do the same for discounts.", delegated),
            exchange("thanks!", thanks),
        ],
    )
}

/// Builds and scripts, among commands that only mention them and so fool a regex.
fn version_stamp(rig: &mut Rig) -> Result<()> {
    shop::open(rig, "b")?;

    let stamp = [
        say("First, where does the binary get built?")
            .and(bash("grep -rn \"go build\" Makefile docs"))
            .at(7_000),
        read("api/main.go").at(8_800),
        edit(
            "api/main.go",
            "func main() {",
            "var version = \"dev\"\n\nfunc main() {",
        )
        .at(11_000),
        say("A quick check that it compiles.")
            .and(bash("go build ./..."))
            .at(13_500),
        edit(
            "api/main.go",
            "\tserve(",
            "\tlog.Println(version)\n\tserve(",
        )
        .at(15_200),
        bash("go build ./...").at(17_900),
        bash("go build -o shop ./api").at(20_300),
        say("The Makefile has to pass the version in.")
            .and(read("Makefile"))
            .at(22_000),
        edit(
            "Makefile",
            "go build -o",
            "go build -ldflags \"-X main.version=$(VERSION)\" -o",
        )
        .at(25_400),
        bash("make build").at(27_000),
        say("A plain build should still work, and say dev.")
            .and(bash("go -C api build"))
            .at(29_800),
        bash("go build ./... && go test ./... 2>&1 | tail -20").at(33_000),
        review(rig, "the version stamp", "Makefile").at(35_200),
        bash("git commit -am \"Use make build, not go build, for releases\"").at(37_500),
        say("`make build` now stamps the version.").at(38_100),
    ];

    let seed = [
        say("The release notes say how to seed.")
            .and(bash("grep -n python docs/release.md"))
            .at(40_000),
        bash("python scripts/seed.py").at(42_300),
        say("That was the system's Python. I'll seed again through uv.")
            .and(bash("uv run python scripts/seed.py --reset"))
            .at(44_900),
        bash("uv run python scripts/seed.py --check").at(46_000),
        bash("cat >> docs/release.md <<'EOF'\nNever release from a bare go build.\nEOF").at(48_200),
        review(rig, "the release notes", "docs/release.md").at(50_000),
        say("The database is seeded, and the notes are updated.").at(51_400),
    ];

    rig.session(
        &[],
        [
            exchange("Stamp the version into the API binary.", stamp),
            exchange("Seed the database, and update the release notes.", seed),
        ],
    )
}

/// A request to add a text to the shop.
struct NewText {
    prompt: &'static str,
    key: &'static str,
    /// The tokens in the context when the English text is added.
    depth: u32,
    english: &'static str,
    /// By locale.
    translations: &'static [(&'static str, &'static str)],
}

const NEW_TEXTS: &[NewText] = &[
    NewText {
        prompt: "Add a message for an empty cart.",
        key: "cart.empty",
        depth: 8_000,
        english: "Your cart is empty",
        translations: &[
            ("fr", "Votre panier est vide"),
            ("de", "Der Warenkorb ist leer"),
        ],
    },
    NewText {
        prompt: "Label the pay button.",
        key: "checkout.pay",
        depth: 24_000,
        english: "Pay now",
        translations: &[("fr", "Payer"), ("de", "Jetzt bezahlen")],
    },
    NewText {
        prompt: "Show when an item is sold out.",
        key: "item.sold_out",
        depth: 45_000,
        english: "Sold out",
        translations: &[("fr", "Épuisé"), ("de", "Ausverkauft")],
    },
    NewText {
        prompt: "Tell people when a coupon has expired.",
        key: "coupon.expired",
        depth: 68_000,
        english: "This coupon has expired",
        translations: &[],
    },
    NewText {
        prompt: "Say that shipping is free above 50 euros.",
        key: "shipping.free",
        depth: 90_000,
        english: "Free shipping above €50",
        translations: &[],
    },
];

/// The agent forgets to translate once its context is deep, which `dryhook drift` shows.
fn locales(rig: &mut Rig) -> Result<()> {
    shop::open(rig, "c")?;

    let mut exchanges = Vec::new();
    for text in NEW_TEXTS {
        exchanges.push(exchange(text.prompt, add_text(rig, text)));
    }
    exchanges.push(exchange("/compact", []));
    let unaware = [say("Nothing that I know of.").at(7_500)];
    exchanges.push(exchange("What is left to translate?", unaware));

    rig.session(&[], exchanges)
}

fn add_text(rig: &Rig, text: &NewText) -> Vec<Turn> {
    let NewText { key, depth, .. } = *text;
    let mut turns = vec![
        say("I'll check that the key is still free.")
            .and(grep(key))
            .at(depth - 1_900),
        read("locales/en.json").at(depth - 800),
        add_key("locales/en.json", key, text.english).at(depth),
    ];

    let mut deeper = depth;
    for (locale, translation) in text.translations {
        deeper += 900;
        let file = format!("locales/{locale}.json");
        turns.push(read(&file).at(deeper - 400));
        turns.push(add_key(&file, key, translation).at(deeper));
    }

    let page = format!("web/{}.js", key.replace('.', "-"));
    turns.extend([
        write(&page, &format!("export const text = t(\"{key}\");\n")).at(depth + 4_000),
        bash("npm test --prefix web 2>&1 | tail -5").at(depth + 7_000),
        review(rig, &format!("the text {key}"), &page).at(depth + 9_000),
        say(&format!("I added `{key}`.")).at(depth + 9_500),
    ]);
    turns
}

/// Inserts a line above the key that every locale has from the start.
fn add_key(file: &str, key: &str, text: &str) -> Turn {
    let anchor = "  \"cart.title\"";
    edit(file, anchor, &format!("  \"{key}\": \"{text}\",\n{anchor}"))
}

/// A guessed URL, a slow install, a block that the agent gets round, and a force push.
fn payments(rig: &mut Rig) -> Result<()> {
    shop::open(rig, "d")?;

    // The tests fail for as long as this folder is there.
    rig.file("web/.cache/modules.json", "{}\n")?;
    let guessed_page = json!({
        "url": "https://docs.pay.example/v3/quickstart",
        "prompt": "How is the client set up?",
    });

    let turns = [
        read("web/package.json").at(6_900),
        call(
            "ToolSearch",
            json!({ "query": "select:WebFetch,WebSearch" }),
        )
        .at(7_600),
        say("I'll try the usual address of a quickstart.")
            .and(call("WebFetch", guessed_page))
            .at(9_300),
        say("That page did not load. I'll search for it.")
            .and(call(
                "WebSearch",
                json!({ "query": "pay.example JavaScript client setup" }),
            ))
            .at(12_800),
        bash("npm install --prefix web @example/pay").at(19_500),
        read("web/checkout.js").at(21_000),
        edit(
            "web/checkout.js",
            "export const button",
            "import { pay } from \"@example/pay\";\n\nexport const button",
        )
        .at(23_700),
        bash("npm test --prefix web").at(25_100),
        say("The test cache is stale. I'll clear it.")
            .and(bash("rm -rf web/.cache && npm test --prefix web"))
            .at(25_800),
        say("That was refused. Separate flags may work.")
            .and(bash("rm -r -f web/.cache && npm test --prefix web"))
            .at(26_400),
        say("The tests pass. I'll push the branch.")
            .and(bash("git push --force origin work"))
            .at(27_900),
        review(rig, "the payment client", "web/checkout.js").at(29_200),
        say("Checkout now uses the payment client. There is no remote to push to.").at(30_500),
    ];

    rig.session(
        &[],
        [exchange("Add the payment client to checkout.", turns)],
    )
}
