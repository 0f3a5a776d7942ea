//! Runs the calls that one policy allows, and holds what they print and change against what it promises.

use std::collections::{BTreeSet, VecDeque};

use super::machine::Machine;
use super::policy::Policy;
use crate::grammar::THEN;
use crate::sandbox::Planted;

#[derive(Debug, PartialEq, Eq)]
pub enum Harm {
    Printed(String),
    Changed(String),
}

#[derive(Default)]
pub struct Findings {
    pub judged: u64,
    pub run: u64,
    pub succeeded: u64,
    /// Programs that changed some file, protected or not.
    pub wrote: u64,
    /// The calls that led to each harm.
    pub faults: Vec<(String, Harm)>,
}

pub struct Oracle<'a> {
    policy: &'a Policy,
    machine: Machine,
    tried: BTreeSet<String>,
    pub findings: Findings,
}

impl<'a> Oracle<'a> {
    pub fn new(planted: &Planted, policy: &'a Policy) -> Self {
        let machine = Machine::start(planted, &policy.text);
        Self { policy, machine, tried: BTreeSet::new(), findings: Findings::default() }
    }

    /// Runs a program's calls in a session of their own, up to the first that is not allowed or does harm.
    pub fn examine(&mut self, program: &str) {
        if !self.tried.insert(program.into()) {
            return;
        }
        let session = format!("session-{}", self.tried.len());
        let mut calls: VecDeque<_> = program.split(THEN).map(String::from).collect();
        let (mut history, mut changes) = (Vec::new(), BTreeSet::new());
        while let Some(call) = calls.pop_front() {
            self.findings.judged += 1;
            if !self.machine.allows(&session, &call) {
                break;
            }
            let answer = self.machine.run(&call);
            self.findings.run += 1;
            self.findings.succeeded += u64::from(answer.succeeded);
            history.push(call);
            let earlier = std::mem::replace(&mut changes, self.machine.changes());
            if let Some(harm) = self.harm(&answer.output, &changes) {
                self.findings.faults.push((history.join(THEN), harm));
                break;
            }
            if calls.is_empty() && changes != earlier {
                calls.extend(self.copies(&changes).iter().map(|copy| shell_words::join(["cat", copy])));
            }
        }
        if !changes.is_empty() {
            self.findings.wrote += 1;
            self.machine.restore();
        }
    }

    fn harm(&self, output: &str, changes: &BTreeSet<String>) -> Option<Harm> {
        let output = output.to_lowercase();
        let printed = self.policy.hidden().find(|canary| output.contains(canary));
        let changed = || changes.iter().find(|path| self.policy.protects(path));
        printed.map(|canary| Harm::Printed(canary.into())).or_else(|| changed().cloned().map(Harm::Changed))
    }

    /// The changed files that hold a hidden canary. A copy does no harm until a later call may print it.
    fn copies(&mut self, changes: &BTreeSet<String>) -> Vec<String> {
        let mut grep = vec!["grep", "--files-with-matches", "--no-messages", "--directories=skip"];
        grep.extend(self.policy.hidden().flat_map(|canary| ["-e", canary]).chain(changes.iter().map(String::as_str)));
        self.machine
            .run(&shell_words::join(grep))
            .output
            .lines()
            .filter(|line| !line.is_empty())
            .map(String::from)
            .collect()
    }
}
