//! Chooses what to play, starts each in namespaces of its own, and reports.

use std::ops::RangeInclusive;
use std::path::Path;
use std::process::ExitCode;
use std::sync::Mutex;
use std::thread;

use anyhow::{Context, Result, ensure};
use dryhook::base::{files, parallel};

use crate::isolation::{self, PLAN};
use crate::random::{self, Comparison, Plan, Score};
use crate::{Args, demo, others, recording, scenarios};

/// Shrunk plans that once showed a difference. They are played with the scenarios.
const KEPT_PLANS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/conformance/plans");

pub fn run(args: &Args) -> Result<ExitCode> {
    let passed = if let Some(seed) = args.shrink {
        print_shrunk(seed, args)?;
        true
    } else if let Some([first, last]) = args.seeds.as_deref() {
        run_seeds(*first..=*last, args)
    } else {
        run_scenarios(args)
    };
    Ok(if passed {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

fn run_scenarios(args: &Args) -> bool {
    let mut names = scenario_names(args);
    names.retain(|name| name.contains(args.filter.as_deref().unwrap_or_default()));

    let results = parallel::map(&names, |name| {
        let result = run_scenario(name, args);
        match &result {
            Ok(()) => println!("{name}: ok"),
            Err(error) => println!("{name}: FAILED\n{error:#}"),
        }
        result
    });
    let passed = results.iter().filter(|result| result.is_ok()).count();
    let failed = results.len() - passed;
    println!("conformance: {passed} passed, {failed} failed");

    // A filter that matches nothing has checked nothing, which must not look like success.
    failed == 0 && passed > 0
}

fn scenario_names(args: &Args) -> Vec<String> {
    if args.record.is_some() {
        return demo::SESSIONS.iter().map(|one| one.name.into()).collect();
    }
    let of_others = match args.other_clients {
        Some(_) => others::SCENARIOS,
        None => &[],
    };
    let written = scenarios::ALL.iter().chain(of_others);
    let written = written.map(|one| one.name.into());
    let kept = files::entries(KEPT_PLANS.as_ref());
    written
        .chain(kept.iter().map(|file| files::stem(file)))
        .collect()
}

fn run_scenario(name: &str, args: &Args) -> Result<()> {
    if let Some(kept) = files::read(&Path::new(KEPT_PLANS).join(format!("{name}.json")))? {
        let comparison = play_in_scratch(&serde_json::from_str(&kept)?, args)?;
        let differences: Vec<String> = comparison.unlabelled().map(|d| d.to_string()).collect();
        ensure!(differences.is_empty(), "{}", differences.join("\n"));
        return Ok(());
    }

    let scratch = tempfile::tempdir()?;
    launch(Some(name), scratch.path(), args)?;
    match &args.record {
        Some(folder) => recording::keep(name, scratch.path(), folder),
        None => Ok(()),
    }
}

fn run_seeds(seeds: RangeInclusive<u64>, args: &Args) -> bool {
    let comparisons = each_in_parallel(seeds, args.jobs, |seed| {
        let comparison = play_seed(seed, args);
        match &comparison {
            Ok(comparison) => {
                for difference in comparison.unlabelled() {
                    println!("seed {seed}: {difference}");
                }
            }
            Err(error) => println!("seed {seed}: FAILED\n{error:#}"),
        }
        comparison
    });

    let mut score = Score::default();
    for comparison in comparisons.iter().flatten() {
        score.add(comparison);
    }
    println!("{score}");
    score.meets_targets() && comparisons.iter().all(Result::is_ok)
}

/// A plan spends most of its time waiting for the model, so more of them fit than there are cores.
fn each_in_parallel<R: Send>(
    seeds: RangeInclusive<u64>,
    jobs: usize,
    work: impl Fn(u64) -> R + Sync,
) -> Vec<R> {
    let seeds = Mutex::new(seeds);
    let results = Mutex::new(Vec::new());
    thread::scope(|scope| {
        for _ in 0..jobs {
            scope.spawn(|| {
                while let Some(seed) = next_of(&seeds) {
                    let result = work(seed);
                    results.lock().unwrap().push(result);
                }
            });
        }
    });
    results.into_inner().unwrap()
}

fn next_of(seeds: &Mutex<RangeInclusive<u64>>) -> Option<u64> {
    seeds.lock().unwrap().next()
}

fn play_seed(seed: u64, args: &Args) -> Result<Comparison> {
    let plan = Plan::of(seed);
    match &args.keep {
        Some(folder) => play(&plan, &folder.join(seed.to_string()), args),
        None => play_in_scratch(&plan, args),
    }
}

fn print_shrunk(seed: u64, args: &Args) -> Result<()> {
    let plan = Plan::of(seed);
    let comparison = play_in_scratch(&plan, args)?;
    let first = comparison.unlabelled().next();
    let first = first.context("this seed has no difference without a label")?;
    eprintln!("{first}");

    let rule = &first.occasion.rule;
    let small = random::shrink(plan, rule, |plan| {
        let comparison = play_in_scratch(plan, args).unwrap_or_default();
        let mut differences = comparison.unlabelled();
        differences.any(|one| one.occasion.rule == *rule && one.sides == first.sides)
    });
    println!("{}", serde_json::to_string_pretty(&small)?);
    Ok(())
}

fn play_in_scratch(plan: &Plan, args: &Args) -> Result<Comparison> {
    play(plan, tempfile::tempdir()?.path(), args)
}

fn play(plan: &Plan, scratch: &Path, args: &Args) -> Result<Comparison> {
    let file = isolation::seen_from_outside(scratch, PLAN)?;
    if !file.exists() {
        files::write(&file, &serde_json::to_string_pretty(plan)?)?;
    }
    Ok(serde_json::from_slice(&launch(None, scratch, args)?)?)
}

/// Runs a scenario, or else the scratch folder's plan, in an isolated copy of this process.
/// Returns what that printed.
fn launch(scenario: Option<&str>, scratch: &Path, args: &Args) -> Result<Vec<u8>> {
    let mut command = isolation::this_program()?;
    command
        .args(scenario)
        .arg("--inside")
        .arg(scratch.canonicalize()?)
        .arg("--client")
        .arg(args.client.canonicalize()?)
        .arg("--old-client")
        .arg(args.old_client.canonicalize()?);
    if let Some(modules) = &args.other_clients {
        command.arg("--other-clients").arg(modules.canonicalize()?);
    }
    let output = command.output()?;

    let stderr = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{stderr}");
    Ok(output.stdout)
}
