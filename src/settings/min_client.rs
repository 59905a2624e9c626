//! Plans the project's `min_client`, which export raises to what the rules' events need.

use anyhow::{Result, bail};

use super::groups::NeededGroups;
use super::lock::Lock;
use super::plan::{ClientNeed, FileChange, Plan};
use crate::base::files;
use crate::places::Places;
use crate::protocol::Version;
use crate::rule::config::{self, Config};
use crate::rule::edit;

/// The key of `dryhook.toml` that names the oldest Claude Code in use.
const MIN_CLIENT: &str = "min_client";

/// Plans a `min_client` that is new enough for the lock's events, or the one that the user has
/// `given`. An old client drops the whole settings file over an event that it does not know.
pub fn require(
    plan: &mut Plan,
    lock: &mut Lock,
    given: Option<Version>,
    places: &Places,
) -> Result<()> {
    let configured = Config::load(places)?.min_client;
    let promised = given.or(configured);
    let needed = NeededGroups::of(&lock.rules)?
        .events()
        .filter_map(ClientNeed::of)
        .max();
    // `None` is less than any version, so with no promise every need raises it.
    plan.raises_client = needed.filter(|need| promised < Some(need.version));

    let version = match (given, plan.raises_client) {
        (Some(given), Some(ClientNeed { version, event })) => {
            bail!("these rules need {event}, which takes Claude Code {version}, not {given}")
        }
        (Some(given), None) => given,
        (None, Some(need)) => need.version,
        (None, None) => return Ok(()),
    };

    let change = FileChange::by_editing(Config::project_file(places), |text| {
        with_min_client(text.unwrap_or_default(), version).map(Some)
    })?;
    // A version that the user has named is their own setting, which outlasts the rules.
    if change.before.is_none() && given.is_none() {
        lock.created.push(config::FILE.into());
    }
    plan.add(change);
    Ok(())
}

fn with_min_client(config: &str, version: Version) -> Result<String> {
    let value = version.to_string().into();
    let edited = edit::set(&files::plain(config), MIN_CLIENT, &value)?;
    Ok(files::styled_like(&edited, config))
}

/// Plans the deletion of a `dryhook.toml` that export made, unless somebody has added to it.
pub fn remove_created_config(plan: &mut Plan, places: &Places) -> Result<()> {
    plan.edit(Config::project_file(places), |text| match text {
        Some(text) if !holds_only_min_client(text) => Ok(Some(text.into())),
        _ => Ok(None),
    })
}

fn holds_only_min_client(config: &str) -> bool {
    config.starts_with(MIN_CLIENT) && config.lines().count() == 1 && !config.contains('#')
}
