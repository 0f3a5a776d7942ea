//! The decision: a pure function of the call, the policy and the disk.

use std::cell::RefCell;
use std::rc::Rc;

use super::rules::Rules;
use super::verdicts::Judge;
use super::{Basis, Evaluation, Finding, Layer, Policy};
use crate::analysis::{self, BudgetedDisk, Workspace};
use crate::git::Repositories;
use crate::model::{Action, ActionKind, BaseDirs, Call, Disk, Span, UnknownKind, Verdict, Via};
use crate::programs::Catalog;

/// How many pairs of agent and mode are kept ready.
const AUDIENCES: usize = 64;

pub fn judge(call: &Call, policy: &Policy, dirs: &BaseDirs, disk: &dyn Disk) -> Evaluation {
    Engine::new(policy, dirs).judge(call, disk)
}

/// Judges many calls, keeping the specs and rules that it has decoded, and where the project's worktrees are.
pub struct Engine<'a> {
    policy: &'a Policy,
    dirs: BaseDirs,
    audiences: RefCell<Vec<Rc<AgentLayers<'a>>>>,
}

/// The layers as they apply to calls by the same agents in the same mode.
struct AgentLayers<'a> {
    agents: Vec<String>,
    mode: Option<String>,
    trusted: LayerEngine<'a>,
    untrusted: Option<LayerEngine<'a>>,
    restricting: Vec<LayerEngine<'a>>,
    managed: Option<LayerEngine<'a>>,
}

/// Each layer has its own specs and roots, so that none can hide an action from another.
struct LayerEngine<'a> {
    catalog: Catalog,
    workspace: Workspace,
    /// One for each agent that binds the call, or one for none.
    rules: Vec<Rules<'a>>,
}

impl<'a> Engine<'a> {
    pub fn new(policy: &'a Policy, dirs: &BaseDirs) -> Self {
        let mut dirs = dirs.clone();
        dirs.policy_files.extend(policy.layers().flat_map(|layer| layer.files.iter().cloned()));
        Self { policy, dirs, audiences: RefCell::default() }
    }

    fn audience(&self, call: &Call) -> Rc<AgentLayers<'a>> {
        let mut audiences = self.audiences.borrow_mut();
        if let Some(known) = audiences.iter().find(|known| known.agents == call.agents && known.mode == call.mode) {
            return Rc::clone(known);
        }
        let court = |layer| LayerEngine::new(layer, call, &self.dirs);
        let audience = Rc::new(AgentLayers {
            agents: call.agents.clone(),
            mode: call.mode.clone(),
            trusted: court(&self.policy.trusted),
            untrusted: self.policy.untrusted.as_ref().map(court),
            restricting: self.policy.restricting.iter().map(|restricting| court(&restricting.layer)).collect(),
            managed: self.policy.managed.as_ref().map(court),
        });
        audiences.truncate(AUDIENCES);
        audiences.push(Rc::clone(&audience));
        audience
    }

    pub fn judge(&self, call: &Call, disk: &dyn Disk) -> Evaluation {
        let audience = self.audience(call);
        let by = |court: &LayerEngine| court.findings(call, disk);
        let on_ask = self.policy.trusted.on_ask.unwrap_or(Verdict::Ask);

        let mut findings = by(&audience.trusted);
        let mut trust_would_help = false;
        if let Some(mut project) = audience.untrusted.as_ref().map(by) {
            trust_would_help = strictest(&project) < strictest(&findings);
            replace(&mut project, Verdict::Defer, on_ask.min(Verdict::Defer));
            findings = stricter(findings, project);
        }
        for (mut stops, restricting) in audience.restricting.iter().map(by).zip(&self.policy.restricting) {
            if !restricting.trusted {
                replace(&mut stops, Verdict::Defer, on_ask.min(Verdict::Defer));
            }
            if strictest(&stops).stops() {
                trust_would_help &= strictest(&stops) < strictest(&findings);
                findings = stricter(findings, stops);
            }
        }
        if let Some(mut managed) = audience.managed.as_ref().map(by).filter(|managed| strictest(managed).stops()) {
            replace(&mut managed, Verdict::Ask, on_ask);
            trust_would_help &= strictest(&managed) < strictest(&findings);
            findings = stricter(findings, managed);
        }
        if let Some((problem, first)) = self.policy.problems.first().zip(findings.first_mut())
            && first.verdict <= Verdict::Ask
        {
            (first.verdict, first.basis) = (Verdict::Ask, Basis::Broken(problem.clone()));
        }
        Evaluation { verdict: strictest(&findings), findings, trust_would_help }
    }
}

impl<'a> LayerEngine<'a> {
    fn new(layer: &'a Layer, call: &Call, dirs: &BaseDirs) -> Self {
        let bound = layer.agents.iter().filter(|agent| call.agents.contains(&agent.name));
        let sources = || std::iter::once(layer).chain(bound.clone().filter_map(|agent| agent.extends.as_ref()));
        let agents = call.agents.iter().cloned().map(Some).chain(call.agents.is_empty().then_some(None));
        Self {
            catalog: Catalog::new(&sources().flat_map(|source| source.specs.iter().cloned()).collect::<Vec<_>>()),
            workspace: Workspace::new(
                dirs.clone(),
                sources().flat_map(|source| source.roots.iter().cloned()).collect(),
            ),
            rules: agents.map(|agent| Rules::new(layer, agent, call.mode.clone())).collect(),
        }
    }

    fn findings(&self, call: &Call, disk: &dyn Disk) -> Vec<Finding> {
        let mut probe = BudgetedDisk::new(disk);
        probe.git = Repositories::new(disk, Some(&self.workspace.dirs));
        let judge = |actions: Vec<Action>| {
            let copies = std::iter::repeat_n(actions, self.rules.len());
            let by = |(rules, actions)| Judge::new(call, rules, &self.workspace, &self.catalog, &probe).all(actions);
            self.rules.iter().zip(copies).map(by).reduce(stricter).unwrap_or_default()
        };
        let mut findings = judge(analysis::analyse(call, &self.workspace, &self.catalog, &probe));
        if probe.exhausted() {
            let kind = ActionKind::Unknown(UnknownKind::Limit, "the call needs too many look-ups on the disk".into());
            findings.extend(judge(vec![Action {
                kind,
                span: Span::default(),
                owner: None,
                via: Via::Aside,
                inside: None,
            }]));
        }
        findings
    }
}

fn strictest(findings: &[Finding]) -> Verdict {
    findings.iter().map(|finding| finding.verdict).max().unwrap_or(Verdict::Deny)
}

fn stricter(one: Vec<Finding>, other: Vec<Finding>) -> Vec<Finding> {
    if strictest(&other) > strictest(&one) { other } else { one }
}

fn replace(findings: &mut [Finding], from: Verdict, to: Verdict) {
    findings.iter_mut().filter(|finding| finding.verdict == from).for_each(|finding| finding.verdict = to);
}
