//! Makes a plan smaller for as long as it still shows its disagreement.

use super::Plan;

/// Each way to take the part with some index out of a plan, coarsest first. It is false if there
/// is no such part.
const CUTS: [fn(&mut Plan, usize) -> bool; 5] =
    [cut_process, cut_exchange, cut_turn, cut_block, cut_rule];

/// A plan from which no single part can be taken. `disagrees` plays one.
pub fn shrink(mut plan: Plan, rule: &str, disagrees: impl Fn(&Plan) -> bool) -> Plan {
    // Other rules seldom matter, and trying them all at once saves most of the runs.
    let mut alone = plan.clone();
    alone.rules.retain(|other| other.id == rule);
    if disagrees(&alone) {
        plan = alone;
    }

    for cut in CUTS {
        let mut index = 0;
        loop {
            let mut smaller = plan.clone();
            if !cut(&mut smaller, index) {
                break;
            }
            if disagrees(&smaller) {
                plan = smaller;
            } else {
                index += 1;
            }
        }
    }

    let turns = serde_json::to_string(&plan.processes).unwrap_or_default();
    plan.subagents.retain(|agent| turns.contains(&agent.prompt));
    plan
}

fn cut_process(plan: &mut Plan, index: usize) -> bool {
    remove([&mut plan.processes], index)
}

fn cut_exchange(plan: &mut Plan, index: usize) -> bool {
    let processes = plan.processes.iter_mut();
    remove(processes.map(|process| &mut process.exchanges), index)
}

fn cut_turn(plan: &mut Plan, index: usize) -> bool {
    let main = plan.processes.iter_mut().flat_map(|one| &mut one.exchanges);
    let exchanges = main.chain(&mut plan.subagents);
    remove(exchanges.map(|exchange| &mut exchange.turns), index)
}

/// One of several parallel calls.
fn cut_block(plan: &mut Plan, index: usize) -> bool {
    let main = plan.processes.iter_mut().flat_map(|one| &mut one.exchanges);
    let exchanges = main.chain(&mut plan.subagents);
    let turns = exchanges.flat_map(|exchange| &mut exchange.turns);
    let parallel = turns.filter(|turn| turn.blocks.len() > 1);
    remove(parallel.map(|turn| &mut turn.blocks), index)
}

fn cut_rule(plan: &mut Plan, index: usize) -> bool {
    plan.rules.len() > 1 && remove([&mut plan.rules], index)
}

/// Removes an item, counting through the lists as if they were one.
fn remove<'a, T: 'a>(lists: impl IntoIterator<Item = &'a mut Vec<T>>, mut index: usize) -> bool {
    for list in lists {
        if index < list.len() {
            list.remove(index);
            return true;
        }
        index -= list.len();
    }
    false
}
