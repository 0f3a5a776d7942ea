//! Whether a whole rule, with its `except`, `within` and `branch`, matches a command, host, tool or effect.

use std::rc::Rc;

use super::Fit;
use super::anchors::Anchors;
use super::commands::CommandPattern;
use super::paths::Subject;
use super::patterns::Relation;
use super::regexes;
use super::rules::{Candidate, is_tool};
use super::verdicts::Judge;
use crate::format::{Matcher, Pattern, Rule};
use crate::model::glob::{self, Case};
use crate::model::{Action, Deed, Effect, PathUse, Run, Text, path};
use crate::programs::canonical_host;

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
        self.owned_by(actions, owner)
            .filter_map(|(index, action)| if let Deed::Run(run) = &action.deed { Some((index, &**run)) } else { None })
    }

    fn spelt(&self, actions: &[Action], index: usize) -> &str {
        let spell = |action: &Action| match &action.deed {
            Deed::Run(run) => Text::join(run.assignments.iter().chain(&run.words), " ").to_string(),
            _ => String::new(),
        };
        self.spelt.get_or_init(|| actions.iter().map(spell).collect()).get(index).map_or("", String::as_str)
    }

    /// How a restricting rule fits a command. A preset does not prompt for what is only possible.
    pub(super) fn run_fit(&self, candidate: &Candidate, run: &Run, actions: &[Action], index: usize) -> Fit {
        let rule = &candidate.rule;
        let mut fit = match &rule.matcher {
            _ if rule.preset && (run.help || asks_for_help(run)) => Fit::No,
            Matcher::Regex(patterns) => self.regex_fit(patterns, run, self.spelt(actions, index)),
            _ => candidate
                .patterns
                .iter()
                .map(|pattern| self.pattern_fit(pattern, rule, run, actions, index))
                .max()
                .unwrap_or(Fit::No),
        };
        if fit > Fit::No {
            fit = fit.min(branch_fit(rule, run, false)).min(self.within_fit(candidate, actions, index));
        }
        if fit == Fit::No || (rule.preset && fit < Fit::Yes) || self.is_excepted(candidate, run, actions, index) {
            Fit::No
        } else {
            fit
        }
    }

    fn pattern_fit(&self, pattern: &CommandPattern, rule: &Rule, run: &Run, actions: &[Action], index: usize) -> Fit {
        let outer = pattern.widely(run, rule.exact, rule.preset, &self.anchors.site.places.project);
        let Some(inner) = pattern.inner.as_deref().filter(|_| outer > Fit::No) else { return outer };
        let mut wrapped: Vec<_> = self.wrapped_by(actions, index).collect();
        let mut best = Fit::No;
        while let Some((index, run)) = wrapped.pop() {
            best = best.max(self.pattern_fit(inner, rule, run, actions, index));
            wrapped.extend(self.wrapped_by(actions, index));
        }
        outer.min(best)
    }

    /// A restriction sees the command with and without its assignments, and its program by its base name too.
    fn regex_fit(&self, patterns: &[Pattern], run: &Run, whole: &str) -> Fit {
        if !regexes::could_match(patterns, whole) {
            return Fit::No;
        }
        let bare = Text::join(&run.words, " ").to_string();
        let folder = run.words.first().and_then(|word| word.to_string().rfind('/')).map_or(0, |slash| slash + 1);
        let mut spellings = vec![whole, &bare, bare.get(folder..).unwrap_or_default()];
        spellings.dedup();
        spellings.iter().map(|text| self.rules.regexes.fit(patterns, text)).max().unwrap_or(Fit::No)
    }

    /// An exception to a restriction needs certainty. One to an allow is itself a restriction.
    fn is_excepted(&self, candidate: &Candidate, run: &Run, actions: &[Action], index: usize) -> bool {
        let rule = &candidate.rule;
        match &rule.except {
            Some(Matcher::Regex(patterns)) if rule.verdict.stops() => {
                is_plain(run) && self.rules.regexes.fit(patterns, self.spelt(actions, index)) == Fit::Yes
            }
            Some(Matcher::Regex(patterns)) => self.regex_fit(patterns, run, self.spelt(actions, index)) > Fit::No,
            Some(Matcher::Command(commands)) => {
                let read =
                    |words: &Vec<String>| CommandPattern::new(words, self.catalog, &self.anchors.site.places.home);
                candidate.except.get_or_init(|| commands.iter().map(read).collect()).iter().any(|except| {
                    match rule.verdict.stops() {
                        true if rule.preset && except.inner.is_none() => except.narrowly(run, false),
                        true => self.names_all(except, run, false, actions, index),
                        false => {
                            self.pattern_fit(except, &Rule { exact: false, ..Rule::clone(rule) }, run, actions, index)
                                > Fit::No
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
                (is_plain(run) && self.rules.regexes.fit(patterns, self.spelt(actions, index)) == Fit::Yes)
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
            branch_fit(rule, run, true) == Fit::Yes
                && self.within_fit(candidate, actions, index) == Fit::Yes
                && self.has_env_and_cwd(rule, run)
        };
        if !namings.is_empty() && (!holds() || self.is_excepted(candidate, run, actions, index)) {
            namings.clear();
        }
        namings
    }

    fn has_env_and_cwd(&self, rule: &Rule, run: &Run) -> bool {
        let Anchors { site, probe, .. } = self.anchors;
        let is_env = |env: &Vec<String>| {
            env.iter().all(|wanted| run.variables.iter().any(|given| given.is(wanted)))
                && run.variables.iter().all(|given| env.iter().any(|wanted| given.is(wanted)))
        };
        let is_cwd = |cwd: &String| {
            let wanted = probe.resolve(&path::join(&site.places.project, &path::with_home(&site.places.home, cwd)));
            wanted.is_some() && wanted == run.cwd.as_deref().and_then(|given| probe.resolve(given))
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
            let Some(given) = given.and_then(|given| self.anchors.probe.resolve(&given)) else { return false };
            let is_in = |project: &String| {
                self.anchors
                    .probe
                    .resolve(&path::join(project, wanted))
                    .is_some_and(|wanted| glob::stars(&wanted, &given))
            };
            self.anchors.site.projects(self.anchors.probe).iter().any(is_in)
        })
    }

    /// Whether the command, with those that it wraps, touches some path, and only paths inside `within`.
    fn within_fit(&self, candidate: &Candidate, actions: &[Action], index: usize) -> Fit {
        if candidate.rule.within.is_empty() {
            return Fit::Yes;
        }
        let mut owned: Vec<_> = self.owned_by(actions, index).collect();
        let mut fit = None;
        while let Some((index, action)) = owned.pop().filter(|_| fit != Some(Fit::No)) {
            owned.extend(self.owned_by(actions, index));
            let this = match &action.deed {
                _ if action.inside.is_some() => continue,
                Deed::Path(path) => self.path_within(candidate, path),
                Deed::Effect { effect: Effect::ProjectCode, place } => self.place_within(candidate, place.as_deref()),
                _ => continue,
            };
            fit = Some(fit.unwrap_or(Fit::Yes).min(this));
        }
        fit.unwrap_or(Fit::No)
    }

    fn path_within(&self, candidate: &Candidate, path: &PathUse) -> Fit {
        let inside = || Subject::new(path, self.anchors, &[]).is_within(candidate.within()).into();
        if path.resolved.is_some() { inside() } else { Fit::Maybe }
    }

    fn place_within(&self, candidate: &Candidate, place: Option<&str>) -> Fit {
        let is_at = |place| self.anchors.any(candidate.within(), |own| own.relate(place, Case::Exact) == Relation::Is);
        place.map_or(Fit::Maybe, |place| is_at(place).into())
    }

    /// How a rule fits a host, a tool or an effect.
    pub(super) fn name_fit(&self, candidate: &Candidate, action: &Action, actions: &[Action]) -> Fit {
        let rule = &candidate.rule;
        let names = |matcher: &Matcher, restricts: bool| match (matcher, &action.deed) {
            (Matcher::Host(_), Deed::Host(None)) => Fit::Maybe,
            (Matcher::Host(hosts), Deed::Host(Some(host))) => {
                let matches = |pattern: &String| glob::stars(canonical_host(pattern).as_ref().unwrap_or(pattern), host);
                hosts.iter().any(matches).into()
            }
            // Monitor runs commands as Bash does, so what restricts the one restricts the other.
            (Matcher::Tool(tools), Deed::Tool { name, .. }) => tools
                .iter()
                .any(|pattern| is_tool(pattern, name) || (restricts && name == "Monitor" && pattern == "Bash"))
                .into(),
            (Matcher::Effect(effects), Deed::Effect { effect, .. }) => effects.contains(effect).into(),
            _ => Fit::No,
        };
        let mut fit = names(&rule.matcher, rule.verdict.stops());
        if fit == Fit::No || rule.except.as_ref().is_some_and(|except| names(except, !rule.verdict.stops()) == Fit::Yes)
        {
            return Fit::No;
        }
        if let Deed::Effect { place, .. } = &action.deed {
            if !rule.within.is_empty() {
                fit = self.place_within(candidate, place.as_deref());
            }
            let owner = action.owner.and_then(|index| Some((index, &actions.get(index)?.deed)));
            if matches!(owner, Some((index, Deed::Run(run))) if self.is_excepted(candidate, run, actions, index)) {
                return Fit::No;
            }
        }
        if rule.preset && fit < Fit::Yes { Fit::No } else { fit }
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
fn branch_fit(rule: &Rule, run: &Run, every: bool) -> Fit {
    if rule.branches.is_empty() {
        return Fit::Yes;
    }
    let fit = |branch: &Option<String>| {
        branch
            .as_ref()
            .map_or(Fit::Maybe, |branch| rule.branches.iter().any(|pattern| glob::stars(pattern, branch)).into())
    };
    let fits = run.branches.iter().map(fit);
    if every { fits.min() } else { fits.max() }.unwrap_or(Fit::No)
}
