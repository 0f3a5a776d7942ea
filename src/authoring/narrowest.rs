//! The narrowest allow rules that let one call through, proved by judging the call again with them.

use serde_json::Value;

use super::GeneratedRule;
use super::arbitrary_code::runs_arbitrary_code;
use crate::analysis::BudgetedDisk;
use crate::guard::Guard;
use crate::model::{Access, ActionKind, BaseDirs, Call, Disk, Effect, PathUse, Run, Text, Verdict, path};
use crate::policy::{Basis, Evaluation, Finding, Policy};
use crate::programs::{Catalog, environment};
use crate::text::{lists, redact};

/// One rule can hide another that also asks, so the rules are found in rounds.
const ROUNDS: usize = 8;

/// The rules with which `policy` would allow `call`: none if it already does. An error says why there are no such rules.
///
/// They override the rules that ask or defer, never one that denies, and bind only the calling agent.
pub fn narrowest(call: &Call, policy: &Policy, dirs: &BaseDirs, disk: &dyn Disk) -> Result<Vec<GeneratedRule>, String> {
    let catalog = Catalog::new(&policy.trusted.specs);
    let mut generated: Vec<GeneratedRule> = Vec::new();
    for _ in 0..ROUNDS {
        let widened = GeneratedRule::added(policy, &generated).ok_or("its words cannot be written as a rule")?;
        let evaluation = Guard::new(widened, dirs.clone()).engine().judge(call, disk);
        if evaluation.verdict == Verdict::Allow {
            return Ok(generated);
        }
        let before = generated.clone();
        for finding in obstacles(&evaluation) {
            let mut generated_rule = rule_for(finding, &evaluation, call, dirs, &catalog, disk)?;
            generated_rule.agents.clone_from(&call.agents);
            let stopping = finding.matched.iter().filter(|rule| rule.verdict.stops());
            let ids: Vec<_> = stopping.map(|rule| rule.id.clone()).collect();
            let known = generated
                .iter()
                .position(|known| GeneratedRule { overrides: Vec::new(), ..known.clone() } == generated_rule);
            let mut generated_rule = known.map_or(generated_rule, |at| generated.remove(at));
            generated_rule.overrides.extend(ids);
            generated_rule.overrides.sort();
            generated_rule.overrides.dedup();
            generated.push(generated_rule);
        }
        generated.sort();
        if generated == before {
            break;
        }
    }
    Err("no allow rule of yours can cover all that it does".into())
}

/// The findings to deal with next. Commands come first, as naming one covers most of what it does.
fn obstacles(evaluation: &Evaluation) -> Vec<&Finding> {
    let all = || evaluation.findings.iter().filter(|finding| finding.verdict != Verdict::Allow);
    let has_command = |finding: &&Finding| !matches!(finding.action.kind, ActionKind::Path(_) | ActionKind::Host(_));
    let first: Vec<_> = all().filter(has_command).collect();
    if first.is_empty() { all().collect() } else { first }
}

fn rule_for(
    finding: &Finding,
    evaluation: &Evaluation,
    call: &Call,
    dirs: &BaseDirs,
    catalog: &Catalog,
    disk: &dyn Disk,
) -> Result<GeneratedRule, String> {
    match &finding.basis {
        Basis::Rule(rule) if rule.verdict == Verdict::Deny => return Err(format!("rule {} denies it", rule.id)),
        Basis::Boundary(agent) => return Err(format!("the tool is not among the `tools` of agent {agent}")),
        Basis::Broken(problem) => return Err(format!("the policy does not load: {problem}")),
        Basis::Possibly(_) | Basis::Unreadable => return Err(unknown()),
        Basis::Rule(_) | Basis::Harmless | Basis::Unmatched(_) => {}
    }
    if call.agents.iter().any(|agent| agent.contains('*')) {
        return Err(wildcard());
    }
    let owner = finding.action.owner.and_then(|owner| evaluation.findings.get(owner));
    let generated_rule = match (&finding.action.kind, owner.map(|owner| &owner.action.kind)) {
        (ActionKind::Effect { effect: Effect::UnknownProgram | Effect::UnknownDelete, .. }, _) => return Err(unknown()),
        (ActionKind::Effect { effect: Effect::Code, .. }, _) => {
            return Err("it runs code that cannot be seen, so a rule would allow arbitrary code".into());
        }
        (ActionKind::Run(run), _)
        | (ActionKind::Effect { .. } | ActionKind::Unknown(..), Some(ActionKind::Run(run))) => {
            let folder = run.cwd.as_deref().and_then(|cwd| BudgetedDisk::new(disk).resolve(cwd)).ok_or_else(unknown)?;
            // `{project}` would stand for every project in which the user's policy applies.
            let cwd = path::beneath(&folder, &dirs.home).map(|rest| path::join("~", rest));
            GeneratedRule { cwd: Some(cwd.unwrap_or(folder)), ..command(run, dirs, catalog)? }
        }
        (ActionKind::Path(path), _) => file(path, dirs)?,
        (ActionKind::Host(Some(host)), _) => GeneratedRule::new("host", literal(host)?),
        (ActionKind::Tool { name, understood }, _) => tool(name, *understood, &call.input)?,
        (ActionKind::Host(None) | ActionKind::Effect { .. } | ActionKind::Unknown(..), _) => return Err(unknown()),
    };
    if generated_rule.holds_secret() { Err(secret()) } else { Ok(generated_rule) }
}

pub(super) fn command(run: &Run, dirs: &BaseDirs, catalog: &Catalog) -> Result<GeneratedRule, String> {
    let word = |word: &Text| literal(word.known().ok_or_else(unknown)?);
    let mut words = run.words.iter().map(word).collect::<Result<Vec<_>, _>>()?;
    if let Some(program) = words.first_mut() {
        *program = program_pattern(program, run, dirs).ok_or_else(unknown)?;
    }
    if let Some(why) = runs_arbitrary_code(&words, true, catalog) {
        return Err(format!("{why}, so a rule would allow arbitrary code"));
    }
    let branches = run.branches.iter().map(|branch| literal(branch.as_deref()?).ok());
    let branches = branches.collect::<Option<_>>().unwrap_or_default();
    let env = run.variables.iter().map(|variable| variable.known().map(Into::into)).collect::<Option<_>>();
    Ok(GeneratedRule {
        exact: true,
        env: Some(env.ok_or_else(unknown)?),
        branches,
        ..GeneratedRule::new("command", shell_words::join(words))
    })
}

/// How a rule names the program that `run` starts by `word`. A relative path in a rule starts at the project.
fn program_pattern(word: &str, run: &Run, dirs: &BaseDirs) -> Option<String> {
    if environment::is_system_program(word) {
        return Some(path::base_name(word).into());
    }
    let file = path::normalize(&path::join(run.cwd.as_deref()?, word));
    Some(path::beneath(&file, &dirs.project).map_or_else(|| file.clone(), |inside| format!("./{inside}")))
}

fn file(path: &PathUse, dirs: &BaseDirs) -> Result<GeneratedRule, String> {
    let resolved = path.resolved.as_deref().filter(|_| !path.glob).ok_or_else(unknown)?;
    let key = match path.access {
        Access::List | Access::Read => "read",
        Access::Write => "write",
        Access::Move | Access::Delete => "delete",
    };
    let pattern = GeneratedRule::literal_path(resolved, dirs);
    Ok(GeneratedRule::new(key, if path.tree.is_some() { path::join(&pattern, "**") } else { pattern }))
}

/// Whether a rule for this tool would let through code that is not analysed.
pub(super) fn tool_runs_code(name: &str, input: &Value) -> bool {
    lists::CODE_TOOLS.has(name) || lists::CODE_FIELDS.words().any(|field| input.get(field).is_some())
}

/// The tool with the same text in each field. One that is `understood` is held back by its other actions anyway.
fn tool(name: &str, understood: bool, input: &Value) -> Result<GeneratedRule, String> {
    if !understood && tool_runs_code(name, input) {
        return Err(format!("{name} runs code, so a rule would allow arbitrary code"));
    }
    if redact::json(input) != *input {
        return Err(secret());
    }
    let regex = |(name, value): (&String, &Value)| {
        let text = value.as_str().map_or_else(|| value.to_string(), Into::into);
        (name.clone(), format!("^{}$", regex_syntax::escape(&text)))
    };
    let input = input.as_object().into_iter().flatten().map(regex).collect();
    Ok(GeneratedRule { input, ..GeneratedRule::new("tool", literal(name)?) })
}

fn literal(word: &str) -> Result<String, String> {
    if word.contains('*') { Err(wildcard()) } else { Ok(word.into()) }
}

fn wildcard() -> String {
    "it holds a `*`, which in a rule would match anything".into()
}

fn unknown() -> String {
    "some of what it does is not known until it runs".into()
}

fn secret() -> String {
    "it holds a secret, which a rule would have to store".into()
}
