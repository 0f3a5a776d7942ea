//! `callvet allow`: which call is meant, which rules would allow it, and which file takes them.

use std::path::Path;

use super::remember::{Addition, Destination, add_session_rules};
use crate::Guard;
use crate::authoring::suggest::similar_rules;
use crate::authoring::{GeneratedRule, Hint, Warning, warnings};
use crate::format::Log;
use crate::hook::{Hook, Response};
use crate::host::history::Entry;
use crate::host::{Event, Request, claude};
use crate::model::{Call, Context, Error, Verdict, path};
use crate::policy::{Evaluation, Finding};
use crate::state::log::recent::{self, RecentCall};
use crate::state::{self, Machine, PROJECT_POLICY, RealDisk, log, sessions};

const SELF_APPROVAL: &str = "guard.self-approval";

/// Where the rules count.
#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    Session,
    Project,
    Everywhere,
}

/// One set of rules that allows the call.
pub struct Choice {
    pub addition: Addition,
    pub warnings: Vec<Warning>,
}

/// The ways to allow a call.
pub struct Choices {
    /// For this very call, or why there are none.
    pub exact: Result<Choice, String>,
    /// For calls like it too, if its command or folder is fit for a general rule.
    pub similar: Option<Choice>,
    pub presets: Vec<&'static str>,
}

/// The recent calls of sessions in `project` or its subfolders, the latest first.
pub fn recent_calls(machine: &Machine, project: Option<&str>) -> Result<Vec<RecentCall>, Error> {
    let mut calls = recent::read(machine).context(format_args!("cannot read the recent calls in {}", machine.state))?;
    let is_in = |call: &RecentCall, project| {
        let real = Path::new(&call.entry.project).canonicalize().unwrap_or_else(|_| call.entry.project.clone().into());
        real.starts_with(project)
    };
    calls.retain(|call| project.is_none_or(|project| is_in(call, project)));
    Ok(calls)
}

/// The call with this id in any project, or else the latest in `project` that held the agent up.
pub fn find_call(machine: &Machine, project: &str, id: Option<&str>) -> Result<RecentCall, Error> {
    let calls = recent_calls(machine, id.is_none().then_some(project))?;
    let Some(id) = id else {
        // Where the host reports its prompts, a pass without one ran by the host's own rules.
        let reports = |call: &RecentCall| calls.iter().any(|other| other.prompted && other.session == call.session);
        let is_outside = |call: &Call| {
            let file = call.field("file_path").or(call.field("path"));
            file.is_some_and(|file| path::beneath(&path::join(project, file), project).is_none())
        };
        let may_prompt = |call: Call| is_outside(&call) || claude::usually_prompts(&call.tool, call.mode.as_deref());
        let held_up = |call: &&RecentCall| {
            call.prompted || call.entry.verdict.stops() || (!reports(call) && may_prompt(call.call()))
        };
        return calls.iter().find(held_up).or(calls.first()).cloned().ok_or_else(|| {
            let help = "run this in the project after a prompt; with `log = \"none\"` the hook keeps no calls";
            Error::with_help(format_args!("no call has prompted lately in {project}"), help)
        });
    };
    let help = "`callvet allow --list` shows the ids; for a waiting request use `callvet approve ID --remember`";
    let found = calls.into_iter().find(|call| call.id() == id);
    found.ok_or_else(|| Error::with_help(format_args!("there is no recent call {id}"), help))
}

/// A recent call, judged as the hook would judge it now.
pub struct Prompt<'a> {
    machine: &'a Machine,
    recent: &'a RecentCall,
    scope: Scope,
    guard: Guard,
    call: Call,
    evaluation: Evaluation,
}

impl<'a> Prompt<'a> {
    pub fn new(machine: &'a Machine, recent: &'a RecentCall, scope: Scope) -> Result<Self, Error> {
        // Code that the hook cannot see, like a test, could start this command for the agent.
        if claude::enclosing_session().is_some_and(|session| session == recent.session) {
            let help = "a person must run this, in another terminal";
            return Err(Error::with_help("a session cannot allow its own call", help));
        }
        if scope == Scope::Session && recent.session.is_empty() {
            return Err(Error::with_help("the host named no session for this call", "leave out --session"));
        }
        let guard = load(machine, recent, scope);
        if let Some(problem) = guard.policy.problems.first() {
            return Err(Error::with_help(format_args!("the policy does not load: {problem}"), "run `callvet check`"));
        }
        let mut call = recent.call();
        // A rule names the agent only if the policy treats it apart.
        call.agents.retain(|agent| guard.policy.bounds_agent(agent));
        let evaluation = guard.evaluate(&call);
        Ok(Self { machine, recent, scope, guard, call, evaluation })
    }

    /// `None` if the policy allows the call as things are now.
    pub fn choices(&self) -> Result<Option<Choices>, Error> {
        let Self { guard, call, evaluation, .. } = self;
        let Some(Hint { presets, rules, .. }) = Hint::find(guard, call, evaluation, &RealDisk) else { return Ok(None) };
        let exact = match rules {
            Ok(rules) if self.recent.entry.cut && rules.iter().any(|rule| !rule.input.is_empty()) => {
                Err("a rule would need its whole text, which was not kept".into())
            }
            Ok(rules) => Ok(self.choice(rules)?),
            Err(why) => Err(why),
        };
        let similar = similar_rules(guard, call, evaluation, &RealDisk).map(|rules| self.choice(rules)).transpose()?;
        let is_new = |similar: &Choice| {
            exact.as_ref().ok().is_none_or(|exact| exact.addition.shown.rules != similar.addition.shown.rules)
        };
        Ok(Some(Choices { similar: similar.filter(is_new), exact, presets }))
    }

    /// What the person should know if the call is not judged now as it was when it was made.
    pub fn caveat(&self) -> Option<String> {
        let Entry { verdict, rule, cut, .. } = &self.recent.entry;
        let matches = |id: &String| {
            let mut matched = self.evaluation.findings.iter().flat_map(|finding| &finding.matched);
            let mut deciding = self.evaluation.findings.iter().filter_map(Finding::rule);
            matched.any(|rule| rule.id == *id || rule.overrides.contains(id)) || deciding.any(|rule| rule.id == *id)
        };
        match rule.as_ref().filter(|id| verdict.stops() && !matches(id)) {
            Some(id) => Some(format!(
                "Rule {id} stopped the call, and does not match it now. If that rule goes by the state of files or by \
                 the text that is written, it will stop such a call again."
            )),
            None => cut.then(|| "Part of the call's text was not kept, and that part may still prompt.".into()),
        }
    }

    pub fn add(&self, choice: &Choice) -> Result<(), Error> {
        choice.addition.apply(self.machine, &self.call, || load(self.machine, self.recent, self.scope))
    }

    fn choice(&self, mut rules: Vec<GeneratedRule>) -> Result<Choice, Error> {
        let Self { machine, recent, guard, .. } = self;
        let destination = self.destination(&rules);
        if self.scope == Scope::Project && matches!(destination, Destination::Trusted(_)) {
            let from_home = path::beneath(&recent.entry.project, &machine.home).map(|rest| path::join("~", rest));
            let project = from_home.unwrap_or_else(|| recent.entry.project.clone());
            rules.iter_mut().for_each(|rule| rule.project = Some(project.clone()));
        }
        // The team's `callvet check --strict` would fail on a rule that nothing tests.
        if matches!(destination, Destination::Project(_)) {
            rules = rules.iter().map(|rule| rule.with_example(self.call.command())).collect();
        }
        let warnings = warnings(&rules, &self.evaluation, guard);
        Ok(Choice { addition: Addition::new(machine, guard, destination, rules)?, warnings })
    }

    /// A project with no policy is not given one, which its next commit would hand to everybody.
    fn destination(&self, rules: &[GeneratedRule]) -> Destination {
        let Self { machine, recent: RecentCall { session, entry: Entry { project, .. }, policy, .. }, .. } = self;
        // A project's policy cannot name a rule of the user's.
        let overrides_the_user = || {
            let own = state::load_user(machine, project).unwrap_or_default().rules;
            own.iter().any(|own| rules.iter().any(|rule| rule.overrides.contains(&own.id)))
        };
        let has_policy = policy.is_none() && Path::new(project).join(PROJECT_POLICY).is_file();
        match self.scope {
            Scope::Session => Destination::Session(session.clone()),
            Scope::Project if has_policy && !overrides_the_user() => Destination::Project(project.clone()),
            Scope::Project | Scope::Everywhere => {
                Destination::Trusted(policy.clone().unwrap_or_else(|| machine.user_policy()))
            }
        }
    }
}

/// A rule that outlasts the session must not depend on the session's own.
fn load(machine: &Machine, recent: &RecentCall, scope: Scope) -> Guard {
    let mut guard = Guard::load(machine, &recent.entry.project, recent.policy.as_deref());
    guard.dirs.searched = Some(sessions::searched(machine, &recent.session));
    if scope == Scope::Session {
        add_session_rules(&mut guard, machine, &recent.session);
    }
    guard
}

/// Keeps a call that may hold the agent up. A failure is no reason to disturb the call.
pub(in crate::hook) fn keep_call(hook: &Hook, request: &Request, Response { verdict, evaluation, .. }: &Response) {
    let Hook { machine, guard, policy_file, .. } = hook;
    let is_kept = match verdict {
        _ if request.event == Event::Prompt => true,
        Verdict::Allow => false,
        Verdict::Pass => {
            // A host never prompts for its own bookkeeping, like a to-do list.
            let acts = evaluation.findings.len() > 1 || claude::usually_prompts(&request.call.tool, None);
            request.call.mode.as_deref() != Some("bypassPermissions") && acts
        }
        // An agent that tries `callvet allow` itself must not displace the call that it is about.
        Verdict::Ask | Verdict::Defer | Verdict::Deny => evaluation.rule().is_none_or(|rule| rule.id != SELF_APPROVAL),
    };
    if is_kept && log::level(&guard.policy) != Log::None && !claude::needs_a_person(&request.call) {
        let _ = recent::record(machine, &guard.dirs.project, policy_file.as_deref(), request, evaluation);
    }
}
