//! Which allow rules are fit to propose for a call that no rule decides.
//!
//! Routine work gets a rule for its subcommand or folder. Anything else gets its exact words, or no rule at all.

use std::collections::BTreeSet;

use crate::Guard;
use crate::authoring::GeneratedRule;
use crate::authoring::arbitrary_code::runs_arbitrary_code;
use crate::authoring::narrowest::{self, tool_runs_code};
use crate::format::{Behaviour, Role};
use crate::model::{Access, ActionKind, BaseDirs, Call, Disk, Effect, PathUse, Run, Span, Verdict, Via, path, tool};
use crate::policy::{Basis, Evaluation, Finding};
use crate::programs::{self, Arg, Catalog, Invocation, environment};
use crate::text::lists;

/// A subcommand that can have no other effect is allowed whatever its arguments.
const ROUTINE: [Effect; 3] = [Effect::ProjectCode, Effect::GitLocal, Effect::Query];
/// A command with one of these is allowed word for word. One with any other is never proposed.
const BOUNDED: [Effect; 4] = [Effect::GitRewrite, Effect::Network, Effect::Install, Effect::RemoteChange];
/// A longer command is unlikely to come again, and nobody would review it.
const LONGEST_PATTERN: usize = 120;

/// General rules that allow a call and others like it. `None` if only its exact words are fit for a rule.
pub fn similar_rules(
    guard: &Guard,
    call: &Call,
    evaluation: &Evaluation,
    disk: &dyn Disk,
) -> Option<Vec<GeneratedRule>> {
    let rules = Proposer::new(guard, &BTreeSet::new()).rules(call, evaluation)?;
    let rules: Vec<_> = rules.into_iter().map(|rule| GeneratedRule { agents: call.agents.clone(), ..rule }).collect();
    let widened = GeneratedRule::added(guard, &rules)?;
    (rules.iter().any(|rule| !rule.exact) && widened.engine().judge(call, disk).verdict == Verdict::Allow)
        .then_some(rules)
}

pub struct Proposer<'a> {
    catalog: Catalog,
    dirs: &'a BaseDirs,
    /// Rules that turned out to cover something that they must not.
    rejected: &'a BTreeSet<GeneratedRule>,
}

impl<'a> Proposer<'a> {
    pub fn new(Guard { policy, dirs }: &'a Guard, rejected: &'a BTreeSet<GeneratedRule>) -> Self {
        Self { catalog: Catalog::new(&policy.trusted.specs), dirs, rejected }
    }

    /// The rules that together should allow the call. `None` if a rule stops it, or some part is not fit for one.
    pub fn rules(&self, call: &Call, evaluation: &Evaluation) -> Option<BTreeSet<GeneratedRule>> {
        let findings = &evaluation.findings;
        let open = || findings.iter().enumerate().filter(|(_, finding)| finding.verdict != Verdict::Allow);
        if !open().all(|(_, finding)| matches!(finding.basis, Basis::Unmatched(_))) {
            return None;
        }
        let commands: BTreeSet<_> = open()
            .filter_map(|(index, finding)| match finding.action.kind {
                ActionKind::Run(_) => Some(index),
                ActionKind::Effect { .. } => finding.action.owner,
                ActionKind::Tool { .. } | ActionKind::Path(_) | ActionKind::Host(_) | ActionKind::Unknown(..) => None,
            })
            .collect();
        let mut rules = BTreeSet::new();
        for (index, finding) in open() {
            // The outermost command that needs a rule speaks for those that it wraps.
            let named = with_owners(findings, index).filter(|index| commands.contains(index)).last();
            let rule = match (&finding.action.kind, named) {
                (ActionKind::Unknown(..) | ActionKind::Host(None), _) => None,
                (ActionKind::Path(file), None) => self.file(file),
                (ActionKind::Path(file), Some(_)) if finding.action.via != Via::Itself => self.file(file),
                (_, Some(command)) => self.command(findings, command),
                (ActionKind::Host(Some(host)), None) => {
                    Some(GeneratedRule::new("host", host)).filter(|_| !host.contains('*'))
                }
                (ActionKind::Tool { name, .. }, None) => tool(name, call),
                (ActionKind::Run(_) | ActionKind::Effect { .. }, None) => None,
            };
            rules.insert(rule.filter(|rule| self.is_fit(rule))?);
        }
        Some(rules)
    }

    fn is_fit(&self, rule: &GeneratedRule) -> bool {
        rule.pattern.len() <= LONGEST_PATTERN && !self.rejected.contains(rule) && !rule.holds_secret()
    }

    fn command(&self, findings: &[Finding], index: usize) -> Option<GeneratedRule> {
        let ActionKind::Run(run) = &findings.get(index)?.action.kind else { return None };
        let (mut routine, mut runs_code) = (true, false);
        let own = (index..findings.len()).filter(|at| with_owners(findings, *at).any(|above| above == index));
        for action in own.filter_map(|at| findings.get(at)).map(|finding| &finding.action) {
            match &action.kind {
                _ if action.inside.is_some() => {}
                ActionKind::Run(run) if self.is_fed_code(run) => return None,
                ActionKind::Run(run) => routine &= run.unexplained.is_none(),
                ActionKind::Effect { place: Some(place), .. } if path::beneath(place, &self.dirs.project).is_none() => {
                    return None;
                }
                ActionKind::Effect { effect, .. } if ROUTINE.contains(effect) => {
                    runs_code |= *effect == Effect::ProjectCode
                }
                ActionKind::Effect { effect, .. } if BOUNDED.contains(&effect.broad()) => routine = false,
                ActionKind::Effect { .. } | ActionKind::Path(PathUse { access: Access::Delete, .. }) => return None,
                ActionKind::Path(file @ PathUse { access: Access::Write | Access::Move, .. })
                    if action.via != Via::Aside =>
                {
                    self.project_or_temp(file.resolved.as_deref()?)?;
                }
                ActionKind::Path(_) | ActionKind::Host(_) | ActionKind::Tool { .. } | ActionKind::Unknown(..) => {}
            }
        }
        let words: Vec<_> = run.words.iter().map(|word| Arg::new(word.clone(), Span::default())).collect();
        let general = if routine { self.subcommand(&words) } else { self.guessed_subcommand(run) };
        general.filter(|rule| self.is_fit(rule)).or_else(|| {
            let exact = narrowest::command(run, self.dirs, &self.catalog).ok()?;
            // The same words do something else in another folder, or as a bare `git push` on another branch.
            let pushes_blind = run.command == ["git", "push"] && exact.branches.is_empty();
            let within = runs_code.then(|| "{project}/**".into()).into_iter().collect();
            (!pushes_blind).then_some(GeneratedRule { within, ..exact })
        })
    }

    /// Whether the same words could run other code another time: from stdin, or from a file outside the project.
    fn is_fed_code(&self, run: &Run) -> bool {
        let Some(program) = run.words.first().and_then(|word| word.known()) else { return true };
        if !environment::is_system_program(program) {
            let file = path::normalize(&path::join(run.cwd.as_deref().unwrap_or("/"), program));
            return path::beneath(&file, &self.dirs.project).is_none();
        }
        let words: Vec<_> = run.words.iter().skip(1).map(|word| Arg::new(word.clone(), Span::default())).collect();
        let found = programs::read(&self.catalog, path::base_name(program), &words);
        match found.spec {
            Some(_) => {
                found.rest.is_none() && !found.help && found.behaviour.stdin.is_some_and(|role| role != Role::Text)
            }
            // With no spec to go by, a program that is told nothing may be an interpreter.
            None => words.iter().all(|word| word.text.prefix().starts_with('-')),
        }
    }

    /// `tracker issue show` for `tracker issue show 12`, if the program has no spec and the words look harmless.
    fn guessed_subcommand(&self, run: &Run) -> Option<GeneratedRule> {
        let (program, arguments) = run.words.split_first()?;
        let program = path::base_name(program.known().filter(|it| environment::is_system_program(it))?);
        let is_name = |word: &&str| {
            word.starts_with(char::is_lowercase) && word.chars().all(|it| it.is_ascii_lowercase() || it == '-')
        };
        let mut names: Vec<_> = arguments.iter().map_while(|word| word.known().filter(is_name)).collect();
        // What follows a verb like `show` is its object, and no further subcommand.
        names.truncate(names.iter().position(|name| lists::READ_ONLY_VERBS.has(name)).map_or(usize::MAX, |at| at + 1));
        let is_harmless = |name: &&str| {
            !lists::RISKY_SUBCOMMANDS.has_word_of(name)
                && runs_arbitrary_code(&[(*name).into()], false, &self.catalog).is_none()
        };
        let has_spec = self.catalog.child("", program).is_some();
        let is_fit = !has_spec && !program.contains('*') && !names.is_empty() && names.iter().all(is_harmless);
        let pattern = shell_words::join([program].into_iter().chain(names));
        is_fit.then(|| GeneratedRule { guessed: true, ..GeneratedRule::new("command", pattern) })
    }

    /// A rule for the subcommand and its task, through any wrappers, if its spec shows that to be routine.
    fn subcommand(&self, words: &[Arg]) -> Option<GeneratedRule> {
        let (program, arguments) = words.split_first()?;
        let program = path::base_name(program.known().filter(|word| environment::is_system_program(word))?);
        let found = programs::read(&self.catalog, program, arguments);
        let spec = found.spec.as_deref().filter(|spec| !spec.remote && !self.catalog.has_children(&spec.name))?;
        let mut name: Vec<_> =
            std::iter::once(program).chain(found.command.iter().skip(1).map(String::as_str)).collect();
        let is_routine =
            |behaviour: &Behaviour| behaviour.effect.iter().flatten().all(|effect| ROUTINE.contains(effect));
        let mut except = Vec::new();
        let inner_command = found.rest.as_ref().filter(|rest| programs::wraps(rest.role));
        // The rule names a wrapped command, which settles the cases on the first operand.
        let cases = spec.cases.iter().filter(|case| inner_command.is_none() || case.operand.is_empty());
        for case in cases.filter(|case| !is_routine(&case.behaviour)) {
            if case.flags.is_empty() && case.some_operand.is_empty() {
                return None;
            }
            except.extend(case.some_operand.iter().map(|word| shell_words::quote(word).into_owned()));
            except.extend(case.flags.iter().map(|(flag, value)| match value {
                Some(value) => shell_words::join([flag, value]),
                None => flag.clone(),
            }));
        }
        if !is_routine(&spec.behaviour) {
            return None;
        }
        if let Some(rest) = inner_command {
            name.extend((rest.role == Role::Module).then_some("-m"));
            let inner = self.subcommand(&rest.words).filter(|_| except.is_empty())?;
            let wrapped = |pattern: &String| format!("{} {pattern}", shell_words::join(&name));
            let except = inner.except.iter().map(wrapped).collect();
            return Some(GeneratedRule { pattern: wrapped(&inner.pattern), except, ..inner });
        }
        name.extend(task(&found)?);
        let words: Vec<_> = name.iter().map(|word| word.to_string()).collect();
        if runs_arbitrary_code(&words, false, &self.catalog).is_some() {
            return None;
        }
        let pattern = shell_words::join(name);
        let except = except.iter().map(|flag| format!("{pattern} {flag}")).collect();
        let within = stays_in_project(&found).then(|| "{project}/**".into()).into_iter().collect();
        Some(GeneratedRule { except, within, ..GeneratedRule::new("command", pattern) })
    }

    /// The project or temp folder that holds `file`, as a pattern names it, and the rest of its path.
    fn project_or_temp<'f>(&self, file: &'f str) -> Option<(&'static str, &'f str)> {
        let mut temps = BaseDirs::SYSTEM_TMP.into_iter().chain(self.dirs.tmpdir.as_deref());
        let in_project = path::beneath(file, &self.dirs.project).map(|rest| ("{project}", rest));
        in_project.or_else(|| Some(("{tmp}", temps.find_map(|temp| path::beneath(file, temp))?)))
    }

    /// Writes get their top folder in the project, unless that is hidden. Reads elsewhere get just their file.
    fn file(&self, file: &PathUse) -> Option<GeneratedRule> {
        let resolved = file.resolved.as_deref()?;
        let single = |key| {
            (!file.glob && file.tree.is_none())
                .then(|| GeneratedRule::new(key, GeneratedRule::literal_path(resolved, self.dirs)))
        };
        match file.access {
            Access::List | Access::Read => single("read"),
            Access::Move | Access::Delete => None,
            Access::Write => {
                let (root, rest) = self.project_or_temp(resolved)?;
                let folder = match rest.split_once('/').map(|(top, _)| top) {
                    _ if root == "{tmp}" => Some(root.to_owned()),
                    _ if rest.starts_with('.') => return None,
                    top => top.map(|top| GeneratedRule::literal_path(&path::join(&self.dirs.project, top), self.dirs)),
                };
                let wide = folder.map(|folder| GeneratedRule::new("write", folder + "/**"));
                wide.filter(|rule| self.is_fit(rule)).or_else(|| single("write"))
            }
        }
    }
}

/// The index of an action, then those of its owners.
fn with_owners(findings: &[Finding], index: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(index), |index| findings.get(*index)?.action.owner)
}

/// The one task that a task runner is given, or no word for another program. `None` if a rule could not say which.
fn task(found: &Invocation) -> Option<Option<&str>> {
    let mut roles = found.behaviour.operands.iter().flatten().map(|operand| operand.role);
    match (&found.rest, roles.any(|role| matches!(role, Role::Task | Role::PackageScript))) {
        (None, false) => Some(None),
        // In `make test deploy` more words are more tasks, so only a script's name, which takes arguments, will do.
        (Some(rest), true) => rest.words.first()?.known().filter(|name| !name.contains('*')).map(Some),
        (None, true) | (Some(_), false) => None,
    }
}

/// Whether the rule must be held to the project, since its command runs code or changes files wherever it is aimed.
fn stays_in_project(found: &Invocation) -> bool {
    let changes = |role| matches!(role, Role::Write | Role::Delete | Role::Move | Role::Dest | Role::Unpack);
    let cases =
        found.spec.iter().flat_map(|spec| spec.cases.iter().map(|case| &case.behaviour).chain([&spec.behaviour]));
    cases.into_iter().any(|behaviour| {
        behaviour.effect.iter().flatten().any(|effect| *effect == Effect::ProjectCode)
            || behaviour.operands.iter().flatten().any(|operand| changes(operand.role))
    })
}

fn tool(name: &str, call: &Call) -> Option<GeneratedRule> {
    let own = name.strip_prefix(tool::MCP_PREFIX).and_then(|rest| rest.rsplit_once("__")).map(|(_, own)| own);
    let verb = own.and_then(|own| own.split(|letter: char| !letter.is_ascii_lowercase()).next());
    let looks = name == tool::WEB_SEARCH || verb.is_some_and(|verb| lists::READ_ONLY_VERBS.has(verb));
    (looks && !name.contains('*') && !tool_runs_code(name, &call.input)).then(|| GeneratedRule::new("tool", name))
}
