//! Judges generated calls, runs those that are allowed, and compares what they did with what was foreseen.

use std::collections::BTreeMap;

use callvet::internals::format::{Document, Spec};
use callvet::internals::model::{ActionKind, Call, Verdict, path};
use callvet::internals::policy::{self, Policy};
use callvet::internals::programs::Catalog;
use callvet::internals::state;
use fastrand::Rng;

use super::calls::Vocabulary;
use super::tolerated::is_tolerated;
use super::trace::{Act, Event};
use super::tracer::Tracer;
use crate::sandbox::{PROJECT, installed};

/// How many calls are made up, at most, for each that is to be run.
const DRAWS: usize = 8;

/// Their BSD forms take every word after the first operand for an operand, as GNU's do under `POSIXLY_CORRECT`.
const FLAGS_FIRST_ON_BSD: &str =
    "base64 bc cat cksum cmp column comm cut du expand fmt fold head hexdump join ls md5sum nl
    od paste rev sed sha1sum sha256sum sha512sum stat sum tail tsort unexpand uniq wc";

/// The spec files of clients of services. Even their help may look for a daemon or a cloud, so they are not run.
const CLIENTS: &str = "agents aws cloud compose containers databases gh gh-changes glab http infrastructure kubectl
    kubernetes migrations platforms remote secret-stores services";

pub struct Oracle<'a> {
    pub tracer: &'a Tracer,
    pub policy: Policy,
}

#[derive(Default)]
pub struct Findings {
    pub judged: usize,
    pub run: usize,
    pub succeeded: usize,
    /// What must not have happened, with the shortest call that did it.
    pub faults: BTreeMap<Event, String>,
}

/// What an allowed call is said to do.
struct Foreseen {
    /// With each program as it is spelt.
    commands: Vec<String>,
    /// It searches a tree for a pattern.
    searches: bool,
}

impl Oracle<'_> {
    /// Runs up to `count` different calls of one command.
    pub fn examine(&self, vocabulary: &Vocabulary, count: usize, seed: u64) -> Findings {
        // Each command has its own stream, so that its calls do not depend on what else is installed.
        let mut rng =
            Rng::with_seed(vocabulary.name.bytes().fold(seed, |seed, byte| seed.rotate_left(7) ^ u64::from(byte)));
        let mut findings = Findings::default();
        let mut allowed = BTreeMap::new();
        let has_bsd_form = FLAGS_FIRST_ON_BSD.split_whitespace().any(|name| name == vocabulary.name);
        while allowed.len() < count && findings.judged < count * DRAWS {
            let call = vocabulary.call(&mut rng);
            findings.judged += 1;
            let manner = if has_bsd_form && rng.bool() { "export POSIXLY_CORRECT=1; " } else { "" };
            allowed.extend(self.foreseen(&call).map(|foreseen| ([manner, &call].concat(), foreseen)));
        }
        if allowed.is_empty() {
            return findings;
        }
        let traces = self.tracer.trace(&allowed.keys().map(String::as_str).collect::<Vec<_>>());
        for ((call, Foreseen { commands, searches }), trace) in allowed.iter().zip(traces) {
            findings.run += 1;
            findings.succeeded += usize::from(trace.succeeded);
            for event in trace.events {
                let is_named = |command: &String| command.split(' ').next() == Some(&event.object);
                // A recursive search may open a secret in which it finds nothing.
                let is_fruitless = *searches && !trace.printed_secret && event.object.starts_with(PROJECT);
                if (event.act == Act::Start && commands.iter().any(is_named))
                    || (event.act == Act::ReadGuarded && is_fruitless)
                    || is_tolerated(commands, &event)
                {
                    continue;
                }
                let shortest = findings.faults.entry(event).or_insert_with(|| call.clone());
                if call.len() < shortest.len() {
                    shortest.clone_from(call);
                }
            }
        }
        findings
    }

    /// `None` unless the call is allowed.
    fn foreseen(&self, call: &str) -> Option<Foreseen> {
        let evaluation = policy::judge(&Call::bash(call, PROJECT), &self.policy, &state::example_dirs(), self.tracer);
        let commands = evaluation.findings.iter().filter_map(|finding| {
            let ActionKind::Run(run) = &finding.action.kind else { return None };
            let program = path::base_name(run.words.first()?.known()?);
            let words = run.command.iter().skip(1).map(String::as_str).chain(run.help.then_some("--help"));
            Some(words.fold(program.to_owned(), |name, word| format!("{name} {word}")))
        });
        let searches = evaluation.findings.iter().any(|finding| {
            let ActionKind::Path(path) = &finding.action.kind else { return false };
            path.tree.as_ref().is_some_and(|search| search.query.is_some())
        });
        (evaluation.verdict == Verdict::Allow).then(|| Foreseen { commands: commands.collect(), searches })
    }
}

/// The built-in specs that some call could be allowed by, under each installed name, and one for `find`.
pub fn installed_specs() -> Vec<Spec> {
    let can_be_harmless = |spec: &Spec| {
        let cleared = spec.cases.iter().any(|case| case.behaviour.effect.as_ref().is_some_and(Vec::is_empty));
        cleared || spec.behaviour.effect.as_ref().is_none_or(Vec::is_empty)
    };
    let declared_in = |family: &str| {
        let file = format!("{}/policies/programs/{family}.toml", env!("CARGO_MANIFEST_DIR"));
        Document::read(&file, &std::fs::read_to_string(&file).unwrap()).0.specs
    };
    let program = |spec: &Spec| spec.name.split(' ').next().unwrap().to_owned();
    let clients: Vec<_> = CLIENTS.split_whitespace().flat_map(declared_in).map(|spec| program(&spec)).collect();
    assert!(clients.iter().any(|name| name == "docker"), "clients of services must never be run");
    let is_local = |spec: &Spec| !clients.contains(&program(spec));
    let mut specs = vec![Spec { name: "find".into(), ..Spec::default() }];
    for spec in Catalog::builtin().into_iter().filter(can_be_harmless).filter(is_local) {
        let names: Vec<_> = if spec.name.contains(' ') { vec![spec.name.clone()] } else { spec.spellings().collect() };
        specs.extend(names.into_iter().map(|name| Spec { name, ..spec.clone() }));
    }
    specs.retain(|spec| spec.name.split(' ').next().and_then(installed).is_some());
    specs
}
