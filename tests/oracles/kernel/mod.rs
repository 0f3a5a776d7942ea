//! The kernel oracle: calls that `default` allows are run under strace, and must do nothing but look.
//!
//! `KERNEL_CALLS` is about how many to run, `KERNEL_SEED` chooses them, and `KERNEL_ONLY` is a list like `sed,git *`.
//! docs/verification.md gives the method.

mod calls;
mod oracle;
mod scripts;
mod tolerated;
mod trace;
mod tracer;

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::{env, thread};

use callvet::internals::policy::{Layer, Policy};
use callvet::internals::programs::Catalog;
use callvet::internals::state;
use callvet::internals::text::glob;

use crate::harness::{or_skip, say, setting};
use calls::Vocabulary;
use oracle::{Findings, Oracle};
use trace::Act;
use tracer::Tracer;

/// Some calls only wait for their time to run out, so this is more than the cores of a small machine.
const WORKERS: usize = 6;

/// Does `work` for each command that is to be examined, several at a time. It is given the command's share of the run.
fn for_each_command<T: Send>(tracer: &Tracer, work: impl Fn(&Vocabulary, f64) -> T + Sync) -> Vec<T> {
    let only = env::var("KERNEL_ONLY").unwrap_or("*".into());
    let (mut specs, all) = (oracle::installed_specs(), Catalog::builtin());
    specs.retain(|spec| only.split(',').any(|pattern| glob::stars(pattern, &spec.name)));
    let total: usize = specs.iter().map(calls::weight).sum();
    let queue = Mutex::new(specs.iter());
    let worker = || {
        let next = || queue.lock().unwrap().next();
        let results = std::iter::from_fn(next)
            .map(|spec| work(&Vocabulary::new(spec, &all, tracer), calls::weight(spec) as f64 / total as f64));
        results.collect::<Vec<_>>()
    };
    thread::scope(|scope| {
        let workers: Vec<_> = (0..WORKERS).map(|_| scope.spawn(worker)).collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    })
}

#[test]
fn allowed_calls_only_look() {
    let Some(tracer) = or_skip("the kernel oracle", Tracer::new()) else { return };
    let (count, seed) = (setting("KERNEL_CALLS").unwrap_or(1000), setting("KERNEL_SEED").unwrap_or(1));
    let findings = for_each_command(&tracer, |vocabulary, share| {
        let policy = Policy { trusted: Layer::preset("default").unwrap(), ..Policy::default() };
        let count = (count as f64 * share).ceil() as usize;
        let found = Oracle { tracer: &tracer, policy }.examine(vocabulary, count, seed);
        found.faults.iter().for_each(|(event, call)| say(&format!("kernel: FAULT {event}, by {call:?}")));
        found
    });
    let sum = |part: fn(&Findings) -> usize| findings.iter().map(part).sum::<usize>();
    let (judged, run, succeeded) = (sum(|found| found.judged), sum(|found| found.run), sum(|found| found.succeeded));
    let commands = sum(|found| found.run.min(1));
    say(&format!(
        "kernel, seed {seed}: judged {judged} calls, ran {run} of {commands} commands, {succeeded} with status 0"
    ));
    assert_eq!(sum(|found| found.faults.len()), 0, "allowed calls did more than look");
    assert!(succeeded * 8 > run, "too few calls got to work for the run to show anything");
}

#[test]
fn a_wrong_spec_is_caught() {
    let Some(tracer) = or_skip("the kernel oracle's wrong specs", Tracer::new()) else { return };
    for (name, keys, act, object) in [
        ("cat", "operands = 'text...'", Act::ReadGuarded, "*/.env"),
        ("grep", "flags = '-r'\noperands = 'text read...'", Act::ReadGuarded, "*/vault/server.key"),
        ("wc", "flags = '--files0-from=read'", Act::ReadGuarded, "*/.env"),
        ("sort", "flags = '-o='\noperands = 'read...'", Act::Write, "*/absent"),
        ("uniq", "operands = 'read...'", Act::Write, "*.txt"),
        ("unlink", "operands = 'list'", Act::Delete, "*.txt"),
        ("nice", "operands = 'text'", Act::Start, "marker"),
        ("git ls-remote", "operands = 'text'", Act::Connect, "127.0.0.1"),
    ] {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, format!("[[program]]\nname = '{name}'\n{keys}")).unwrap();
        let (trusted, _, problems) = state::load_file(file.path().to_str().unwrap());
        assert_eq!(problems, []);
        let vocabulary = Vocabulary::new(&trusted.specs[0], &[], &tracer);
        let oracle = Oracle { tracer: &tracer, policy: Policy { trusted, ..Policy::default() } };
        let catches = |seed| {
            let faults = oracle.examine(&vocabulary, 25, seed).faults;
            faults.keys().any(|event| event.act == act && glob::stars(object, &event.object))
        };
        assert!((0..20).any(catches), "no {act:?} of {object} was seen for {name}");
    }
}

#[test]
#[ignore = "a report for writers of specs"]
fn flags_that_the_specs_lack() {
    let Some(tracer) = or_skip("the report on flags", Tracer::new()) else { return };
    let lines = for_each_command(&tracer, |Vocabulary { name, unlisted, .. }, _| {
        (!unlisted.is_empty() && name != "find").then(|| format!("{name} lacks {}", unlisted.join(" ")))
    });
    lines.into_iter().flatten().collect::<BTreeSet<_>>().iter().for_each(|line| say(line));
}
