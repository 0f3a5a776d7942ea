//! Whether a whole rule, with its `except`, `within` and `branch`, matches a command, host, tool or effect.

use std::rc::Rc;

use super::Match;
use super::anchors::Anchors;
use super::commands::CommandPattern;
use super::paths::Subject;
use super::patterns::Relation;
use super::regexes;
use super::rules::{Candidate, is_tool};
use super::verdicts::Judge;
use crate::format::{Matcher, Pattern, Rule};
use crate::model::{Action, ActionKind, Effect, PathUse, Run, Text, path};
use crate::programs::canonical_host;
use crate::text::glob::{self, Case};

impl Judge<'_> {
    fn owned_by<'s>(&'s self, actions: &'s [Action], owner: usize) -> impl Iterator<Item = (usize, &'s Action)> {
        let owned = self.owned.get_or_init(|| {
            let mut owned = vec![Vec::new(); actions.len()];
            for (index, action) in actions.iter().enumerate() {
                action.owner.and_then(|owner| owned.get_mut(owner)).into_iter().for_each(|list| list.push(index));
            }
            owned
        });
        owned.get(owner).into_iter().flatten().filter_map(|&index| Some((index, actions.get(index)?)))
    }

    fn wrapped_by<'s>(&'s self, actions: &'s [Action], owner: usize) -> impl Iterator<Item = (usize, &'s Run)> {
        self.owned_by(actions, owner).filter_map(|(index, action)| {
            if let ActionKind::Run(run) = &action.kind { Some((index, &**run)) } else { None }
        })
    }

    fn spelt(&self, actions: &[Action], index: usize) -> &str {
        let spell = |action: &Action| match &action.kind {
            ActionKind::Run(run) => Text::join(run.assignments.iter().chain(&run.words), " ").to_string(),
            _ => String::new(),
        };
        self.spelt.get_or_init(|| actions.iter().map(spell).collect()).get(index).map_or("", String::as_str)
    }

    /// How a restricting rule fits a command. A preset does not prompt for what is only possible.
    pub(super) fn run_fit(&self, candidate: &Candidate, run: &Run, actions: &[Action], index: usize) -> Match {
        let rule = &candidate.rule;
        let mut fit = match &rule.matcher {
            _ if rule.preset && (run.help || asks_for_help(run)) => Match::No,
            Matcher::Regex(patterns) => self.regex_fit(patterns, run, self.spelt(actions, index)),
            _ => candidate
                .patterns
                .iter()
                .map(|pattern| self.pattern_fit(pattern, rule, run, actions, index))
                .max()
                .unwrap_or(Match::No),
        };
        if fit > Match::No {
            fit = fit.min(branch_fit(rule, run, false)).min(self.within_fit(candidate, actions, index));
        }
        if fit == Match::No || (rule.preset && fit < Match::Yes) || self.is_excepted(candidate, run, actions, index) {
            Match::No
        } else {
            fit
        }
    }

    fn pattern_fit(&self, pattern: &CommandPattern, rule: &Rule, run: &Run, actions: &[Action], index: usize) -> Match {
        let outer = pattern.widely(run, rule.exact, rule.preset, &self.anchors.workspace.dirs.project);
        let Some(inner) = pattern.inner.as_deref().filter(|_| outer > Match::No) else { return outer };
        let mut wrapped: Vec<_> = self.wrapped_by(actions, index).collect();
        let mut best = Match::No;
        while let Some((index, run)) = wrapped.pop() {
            best = best.max(self.pattern_fit(inner, rule, run, actions, index));
            wrapped.extend(self.wrapped_by(actions, index));
        }
        outer.min(best)
    }

    /// A restriction sees the command with and without its assignments, and its program by its base name too.
    fn regex_fit(&self, patterns: &[Pattern], run: &Run, whole: &str) -> Match {
        if !regexes::could_match(patterns, whole) {
            return Match::No;
        }
        let bare = Text::join(&run.words, " ").to_string();
        let folder = run.words.first().and_then(|word| word.to_string().rfind('/')).map_or(0, |slash| slash + 1);
        let mut spellings = vec![whole, &bare, bare.get(folder..).unwrap_or_default()];
        spellings.dedup();
        spellings.iter().map(|text| self.rules.regexes.fit(patterns, text)).max().unwrap_or(Match::No)
    }

    /// An exception to a restriction needs certainty. One to an allow is itself a restriction.
    fn is_excepted(&self, candidate: &Candidate, run: &Run, actions: &[Action], index: usize) -> bool {
        let rule = &candidate.rule;
        match &rule.except {
            Some(Matcher::Regex(patterns)) if rule.verdict.stops() => {
                is_plain(run) && self.rules.regexes.fit(patterns, self.spelt(actions, index)) == Match::Yes
            }
            Some(Matcher::Regex(patterns)) => self.regex_fit(patterns, run, self.spelt(actions, index)) > Match::No,
            Some(Matcher::Command(commands)) => {
                let read =
                    |words: &Vec<String>| CommandPattern::new(words, self.catalog, &self.anchors.workspace.dirs.home);
                candidate.except.get_or_init(|| commands.iter().map(read).collect()).iter().any(|except| {
                    match rule.verdict.stops() {
                        true if rule.preset && except.inner.is_none() => except.narrowly(run, false),
                        true => self.names_all(except, run, false, actions, index),
                        false => {
                            self.pattern_fit(except, &Rule { exact: false, ..Rule::clone(rule) }, run, actions, index)
                                > Match::No
                        }
                    }
                })
            }
            _ => false,
        }
    }

    /// The patterns by which a rule certainly matches a command. A regex is one without a pattern.
    pub(super) fn run_namings(
        &self,
        candidate: &Candidate,
        run: &Run,
        actions: &[Action],
        index: usize,
    ) -> Vec<Option<Rc<CommandPattern>>> {
        let rule = &candidate.rule;
        let mut namings = match &rule.matcher {
            Matcher::Regex(patterns) => Vec::from_iter(
                (is_plain(run) && self.rules.regexes.fit(patterns, self.spelt(actions, index)) == Match::Yes)
                    .then_some(None),
            ),
            _ => candidate
                .patterns
                .iter()
                .filter(|own| self.names_all(own, run, rule.exact, actions, index))
                .cloned()
                .map(Some)
                .collect(),
        };
        let holds = || {
            branch_fit(rule, run, true) == Match::Yes
                && self.within_fit(candidate, actions, index) == Match::Yes
                && self.has_env_and_cwd(rule, run)
        };
        if !namings.is_empty() && (!holds() || self.is_excepted(candidate, run, actions, index)) {
            namings.clear();
        }
        namings
    }

    fn has_env_and_cwd(&self, rule: &Rule, run: &Run) -> bool {
        let Anchors { workspace, disk, .. } = self.anchors;
        let is_env = |env: &Vec<String>| {
            env.iter().all(|wanted| run.variables.iter().any(|given| given.is(wanted)))
                && run.variables.iter().all(|given| env.iter().any(|wanted| given.is(wanted)))
        };
        let is_cwd = |cwd: &String| {
            let wanted =
                disk.resolve(&path::join(&workspace.dirs.project, &path::with_home(&workspace.dirs.home, cwd)));
            wanted.is_some() && wanted == run.cwd.as_deref().and_then(|given| disk.resolve(given))
        };
        rule.env.as_ref().is_none_or(is_env) && rule.cwd.as_ref().is_none_or(is_cwd)
    }

    fn names_all(&self, pattern: &CommandPattern, run: &Run, exact: bool, actions: &[Action], index: usize) -> bool {
        let mut wrapped = self.wrapped_by(actions, index);
        self.names(pattern, run, exact)
            && match &pattern.inner {
                Some(inner) => wrapped.any(|(index, run)| self.names_all(inner, run, exact, actions, index)),
                None => true,
            }
    }

    pub(super) fn names(&self, pattern: &CommandPattern, run: &Run, exact: bool) -> bool {
        pattern.names(run, exact, |wanted, given| {
            let given = if given.starts_with('/') {
                Some(given.into())
            } else {
                run.cwd.as_deref().map(|cwd| path::join(cwd, given))
            };
            let Some(given) = given.and_then(|given| self.anchors.disk.resolve(&given)) else { return false };
            let is_in = |project: &String| {
                self.anchors
                    .disk
                    .resolve(&path::join(project, wanted))
                    .is_some_and(|wanted| glob::stars(&wanted, &given))
            };
            self.anchors.workspace.projects(self.anchors.disk).iter().any(is_in)
        })
    }

    /// Whether the command, with those that it wraps, touches some path, and only paths inside `within`.
    fn within_fit(&self, candidate: &Candidate, actions: &[Action], index: usize) -> Match {
        if candidate.rule.within.is_empty() {
            return Match::Yes;
        }
        let mut owned: Vec<_> = self.owned_by(actions, index).collect();
        let mut fit = None;
        while let Some((index, action)) = owned.pop().filter(|_| fit != Some(Match::No)) {
            owned.extend(self.owned_by(actions, index));
            let this = match &action.kind {
                _ if action.inside.is_some() => continue,
                ActionKind::Path(path) => self.path_within(candidate, path),
                ActionKind::Effect { effect: Effect::ProjectCode, place } => {
                    self.place_within(candidate, place.as_deref())
                }
                _ => continue,
            };
            fit = Some(fit.unwrap_or(Match::Yes).min(this));
        }
        fit.unwrap_or(Match::No)
    }

    fn path_within(&self, candidate: &Candidate, path: &PathUse) -> Match {
        let inside = || Subject::new(path, self.anchors, &[]).is_within(candidate.within()).into();
        if path.resolved.is_some() { inside() } else { Match::Possible }
    }

    fn place_within(&self, candidate: &Candidate, place: Option<&str>) -> Match {
        let is_at = |place| self.anchors.any(candidate.within(), |own| own.relate(place, Case::Exact) == Relation::Is);
        place.map_or(Match::Possible, |place| is_at(place).into())
    }

    /// How a rule fits a host, a tool or an effect.
    pub(super) fn name_fit(&self, candidate: &Candidate, action: &Action, actions: &[Action]) -> Match {
        let rule = &candidate.rule;
        let names = |matcher: &Matcher, restricts: bool| match (matcher, &action.kind) {
            (Matcher::Host(_), ActionKind::Host(None)) => Match::Possible,
            (Matcher::Host(hosts), ActionKind::Host(Some(host))) => {
                let matches = |pattern: &String| glob::stars(canonical_host(pattern).as_ref().unwrap_or(pattern), host);
                hosts.iter().any(matches).into()
            }
            // Monitor runs commands as Bash does, so what restricts the one restricts the other.
            (Matcher::Tool(tools), ActionKind::Tool { name, .. }) => tools
                .iter()
                .any(|pattern| is_tool(pattern, name) || (restricts && name == "Monitor" && pattern == "Bash"))
                .into(),
            (Matcher::Effect(effects), ActionKind::Effect { effect, .. }) => effects.contains(effect).into(),
            _ => Match::No,
        };
        let mut fit = names(&rule.matcher, rule.verdict.stops());
        if fit == Match::No
            || rule.except.as_ref().is_some_and(|except| names(except, !rule.verdict.stops()) == Match::Yes)
        {
            return Match::No;
        }
        if let ActionKind::Effect { place, .. } = &action.kind {
            if !rule.within.is_empty() {
                fit = self.place_within(candidate, place.as_deref());
            }
            let owner = action.owner.and_then(|index| Some((index, &actions.get(index)?.kind)));
            if matches!(owner, Some((index, ActionKind::Run(run))) if self.is_excepted(candidate, run, actions, index))
            {
                return Match::No;
            }
        }
        if rule.preset && fit < Match::Yes { Match::No } else { fit }
    }
}

/// `bfg --version`: nothing vouches for a program without a spec, but a preset has no cause to stop this.
fn asks_for_help(run: &Run) -> bool {
    matches!(run.words.as_slice(), [_, flag] if matches!(flag.known(), Some("--help" | "--version" | "-V")))
}

/// Nothing about the command hides from a regex. With a space in it, `'make /../x'` would read as make.
fn is_plain(run: &Run) -> bool {
    let mut leading = run.assignments.iter().chain(run.words.first());
    !run.open && run.disguise.is_none() && !leading.any(|word| word.to_string().contains(char::is_whitespace))
}

/// To allow, `every` branch that the command changes must match. To restrict, any may.
fn branch_fit(rule: &Rule, run: &Run, every: bool) -> Match {
    if rule.branches.is_empty() {
        return Match::Yes;
    }
    let fit = |branch: &Option<String>| {
        branch
            .as_ref()
            .map_or(Match::Possible, |branch| rule.branches.iter().any(|pattern| glob::stars(pattern, branch)).into())
    };
    let fits = run.branches.iter().map(fit);
    if every { fits.min() } else { fits.max() }.unwrap_or(Match::No)
}
