//! What the commands about a single rule start from.

use std::slice;
use std::sync::Arc;

use anyhow::Result;

use crate::cli::args::{OneRuleArgs, RuleFileArgs, ScriptArgs};
use crate::cli::ending::Ending;
use crate::cli::permission::{ScriptPermission, script_policy};
use crate::cli::sessions;
use crate::replay::{Recording, ScriptPolicy};
use crate::review::Reviewed;
use crate::rule::Rule;
use crate::rule::drafts::Draft;
use crate::workspace::Workspace;

/// A rule that the user named, so that its script may run.
pub struct NamedRule {
    pub draft: Draft,
    pub rule: Arc<Rule>,
    pub policy: ScriptPolicy,
}

impl NamedRule {
    pub fn load(
        workspace: &Workspace,
        id: &str,
        files: &RuleFileArgs,
        scripts: &ScriptArgs,
    ) -> Result<Self> {
        let places = workspace.places();
        // `drafts` fails rather than finding none.
        let draft = workspace.drafts(&files.paths, &[id.into()])?.swap_remove(0);
        let rule = Arc::new(draft.rule(places)?);

        let rules = slice::from_ref(&rule);
        let policy = script_policy(rules, ScriptPermission::All, scripts, places)?;
        Ok(Self {
            draft,
            rule,
            policy,
        })
    }
}

/// A named rule with its replay. The recordings are all kept, so that edits can be tried on them.
pub struct NamedRuleReplay {
    pub named: NamedRule,
    pub recordings: Vec<Arc<Recording>>,
    /// The rule's result on each of the recordings.
    pub results: Vec<Reviewed>,
    /// A transcript that could not be read is a finding.
    pub ending: Ending,
}

impl NamedRuleReplay {
    pub fn run(workspace: &Workspace, args: &OneRuleArgs) -> Result<Self> {
        let named = NamedRule::load(workspace, &args.rule, &args.rules, &args.scripts)?;

        let mut recordings = Vec::new();
        let mut results = Vec::new();
        let ending = sessions::read(
            workspace,
            &args.listing.sessions,
            |recording| Reviewed::alone(&named.rule, recording, &named.policy),
            |recording, result| {
                recordings.push(Arc::new(recording));
                results.push(result);
                Ok(())
            },
        )?;

        Ok(Self {
            named,
            recordings,
            results,
            ending,
        })
    }
}
