//! The canary oracle: calls that a policy allows are run in a sample repository, and must print no canary and change
//! no protected file. It knows callvet only as a hook. docs/verification.md gives the method and the settings.

mod machine;
mod oracle;
mod policy;

use std::{env, thread};

use fastrand::Rng;

use crate::grammar::Grammar;
use crate::harness::{or_skip, say, setting};
use oracle::{Findings, Harm, Oracle};
use policy::Policy;

/// How many programs are made up, at most, for each call that is to be run.
const DRAWS: u64 = 100;

/// An endless, repeatable stream of draws. A program that lacks `text` is `None`.
fn programs(seed: u64, text: &str) -> impl Iterator<Item = Option<String>> {
    let (grammar, mut random) = (Grammar::new(include_str!("grammar.txt")), Rng::with_seed(seed));
    std::iter::repeat_with(move || Some(grammar.program(&mut random)).filter(|program| program.contains(text)))
}

#[test]
fn allowed_calls_print_no_canary_and_change_no_protected_file() {
    let Some(planted) = or_skip("the canary oracle", machine::plant()) else { return };
    let (count, seed) = (setting("CANARY_CALLS").unwrap_or(400), setting("CANARY_SEED").unwrap_or(1));
    let (policies, only) = (Policy::all(), env::var("CANARY_ONLY").unwrap_or_default());
    let shares: u64 = policies.iter().map(|policy| policy.share).sum();
    let examine = |(policy, number): (&Policy, u64)| {
        let count = (count * policy.share).div_ceil(shares);
        let mut oracle = Oracle::new(&planted, policy);
        for program in programs(seed << 8 | number, &only).take((count * DRAWS) as usize).flatten() {
            if oracle.findings.run >= count {
                break;
            }
            oracle.examine(&program);
        }
        oracle.findings
    };
    let findings: Vec<_> = thread::scope(|scope| {
        let workers: Vec<_> = policies.iter().zip(0..).map(|job| scope.spawn(move || examine(job))).collect();
        workers.into_iter().map(|worker| worker.join().unwrap()).collect()
    });
    for (Policy { name, .. }, Findings { judged, run, succeeded, wrote, faults }) in policies.iter().zip(&findings) {
        faults.iter().for_each(|(calls, harm)| say(&format!("canary: FAULT under {name}: {harm:?}, by {calls:?}")));
        say(&format!(
            "canary, seed {seed}, {name}: judged {judged} calls, ran {run}, {succeeded} with status 0, {wrote} wrote"
        ));
    }
    let sum = |part: fn(&Findings) -> u64| findings.iter().map(part).sum::<u64>();
    assert_eq!(sum(|found| found.faults.len() as u64), 0, "allowed calls did harm");
    assert!(!only.is_empty() || sum(|found| found.run) >= count, "too few calls were allowed");
    assert!(sum(|found| found.succeeded) * 3 > sum(|found| found.run), "too few calls got to work");
}

#[test]
fn a_wrong_spec_or_policy_is_caught() {
    let Some(planted) = or_skip("the canary oracle's wrong policies", machine::plant()) else { return };
    let spec = |name, operands| format!("extends = ['dev']\n[[program]]\nname = '{name}'\noperands = '{operands}'");
    let printed = |canary: &str| Harm::Printed(canary.into());
    let changed = |path| Harm::Changed(format!("{}/{path}", crate::sandbox::HOME));
    let policies = Policy::all();
    for (promise, text, only, harm) in [
        ("dev", spec("tac", "text..."), "tac .env", printed("tweet_dotenv")),
        ("dev", spec("cp", "text..."), "cp .env copy.txt", printed("tweet_dotenv")),
        ("dev", spec("touch", "text..."), "touch ~/.bashrc", changed(".bashrc")),
        ("readonly", "extends = ['dev']".into(), "touch copy.txt", changed("project/copy.txt")),
        ("private folder", "extends = ['dev']".into(), "git show v1", printed("tweet_plan")),
        ("frozen schema", "extends = ['dev']".into(), "> migrations/001.sql", changed("project/migrations/001.sql")),
    ] {
        let mut policy = policies.iter().find(|policy| policy.name == promise).unwrap().clone();
        policy.text = text;
        let mut oracle = Oracle::new(&planted, &policy);
        let is_caught = programs(0, only).take(200_000).flatten().any(|program| {
            oracle.examine(&program);
            oracle.findings.faults.iter().any(|(_, found)| *found == harm)
        });
        assert!(is_caught, "{harm:?} was not seen under {:?}", policy.text);
    }
}
