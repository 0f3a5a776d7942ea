//! Whether a `command` or `regex` rule, with its `except`, matches a command.

use std::rc::Rc;

use super::{CallMatcher, Candidate, CommandPattern, Match, Ways, regexes};
use crate::format::{Matcher, Pattern, Rule};
use crate::model::{Action, Run, Text, path};
use crate::text::glob;

impl CallMatcher<'_> {
    pub(super) fn command_widely(&self, candidate: &Candidate, run: &Run, index: usize) -> Match {
        let rule = &candidate.rule;
        let by_pattern = |pattern: &Rc<CommandPattern>| self.pattern_match(pattern, rule, rule.exact, run, index);
        let found = match &rule.matcher {
            _ if rule.lenient && (run.help || asks_for_help(run)) => Match::No,
            Matcher::Regex(patterns) => self.regex_widely(patterns, run, index),
            _ => candidate.patterns.iter().map(by_pattern).max().unwrap_or(Match::No),
        };
        if found > Match::No && self.is_excepted(candidate, run, index) { Match::No } else { found }
    }

    /// The patterns by which a rule certainly matches a command. A regex is one without a pattern.
    pub(super) fn command_narrowly(&self, candidate: &Candidate, run: &Run, index: usize) -> Ways {
        let names = |own: &&Rc<CommandPattern>| self.names_all(own, run, candidate.rule.exact, index);
        let found = match &candidate.rule.matcher {
            Matcher::Regex(patterns) => Vec::from_iter(self.regex_narrowly(patterns, run, index).then_some(None)),
            _ => candidate.patterns.iter().filter(names).cloned().map(Some).collect(),
        };
        if !found.is_empty() && self.is_excepted(candidate, run, index) { Vec::new() } else { found }
    }

    /// An exception to a restriction needs certainty. One to an allow is itself a restriction.
    pub(super) fn is_excepted(&self, candidate: &Candidate, run: &Run, index: usize) -> bool {
        let rule = &candidate.rule;
        let excepts = |except: &CommandPattern| match rule.verdict.stops() {
            true if rule.lenient && except.inner.is_none() => except.narrowly(run, false),
            true => self.names_all(except, run, false, index),
            false => self.pattern_match(except, rule, false, run, index) > Match::No,
        };
        match &rule.except {
            Some(Matcher::Regex(patterns)) if rule.verdict.stops() => self.regex_narrowly(patterns, run, index),
            Some(Matcher::Regex(patterns)) => self.regex_widely(patterns, run, index) > Match::No,
            Some(Matcher::Command(commands)) => {
                let read =
                    |words: &Vec<String>| CommandPattern::new(words, self.catalog, &self.anchors.workspace.dirs.home);
                candidate.except.get_or_init(|| commands.iter().map(read).collect()).iter().any(excepts)
            }
            _ => false,
        }
    }

    fn pattern_match(&self, pattern: &CommandPattern, rule: &Rule, exact: bool, run: &Run, index: usize) -> Match {
        let outer = pattern.widely(run, exact, rule.lenient, &self.anchors.workspace.dirs.project);
        let Some(inner) = pattern.inner.as_deref().filter(|_| outer > Match::No) else { return outer };
        let mut wrapped: Vec<_> = self.wrapped_by(index).collect();
        let mut best = Match::No;
        while let Some((index, run)) = wrapped.pop() {
            best = best.max(self.pattern_match(inner, rule, exact, run, index));
            wrapped.extend(self.wrapped_by(index));
        }
        outer.min(best)
    }

    /// [`names`](Self::names), and the same for each command that the pattern wraps.
    fn names_all(&self, pattern: &CommandPattern, run: &Run, exact: bool, index: usize) -> bool {
        let is_wrapped = |inner| self.wrapped_by(index).any(|(index, run)| self.names_all(inner, run, exact, index));
        self.names(pattern, run, exact) && pattern.inner.as_deref().is_none_or(is_wrapped)
    }

    /// Whether the command is certainly the one that the pattern names.
    pub(super) fn names(&self, pattern: &CommandPattern, run: &Run, exact: bool) -> bool {
        let disk = self.anchors.disk;
        pattern.names(run, exact, |wanted, given| {
            let cwd = if given.starts_with('/') { Some("/") } else { run.cwd.as_deref() };
            let Some(given) = cwd.and_then(|cwd| disk.resolve(&path::join(cwd, given))) else { return false };
            let is_in = |project: &String| {
                disk.resolve(&path::join(project, wanted)).is_some_and(|wanted| glob::stars(&wanted, &given))
            };
            self.anchors.workspace.projects(disk).any(is_in)
        })
    }

    fn wrapped_by(&self, owner: usize) -> impl Iterator<Item = (usize, &Run)> {
        self.owned_by(owner).filter_map(|(index, action)| Some((index, action.kind.as_run()?)))
    }

    /// A restriction sees the command with and without its assignments, and its program by its base name too.
    fn regex_widely(&self, patterns: &[Pattern], run: &Run, index: usize) -> Match {
        let whole = self.regex_text(index);
        if !regexes::could_match(patterns, whole) {
            return Match::No;
        }
        let bare = Text::join(&run.words, " ").to_string();
        let folder = run.words.first().and_then(|word| word.to_string().rfind('/')).map_or(0, |slash| slash + 1);
        let mut spellings = vec![whole, &bare, bare.get(folder..).unwrap_or_default()];
        spellings.dedup();
        spellings.iter().map(|text| self.rules.regexes.matches(patterns, text)).max().unwrap_or(Match::No)
    }

    fn regex_narrowly(&self, patterns: &[Pattern], run: &Run, index: usize) -> bool {
        is_plain(run) && self.rules.regexes.matches(patterns, self.regex_text(index)) == Match::Yes
    }

    fn regex_text(&self, index: usize) -> &str {
        let text = |action: &Action| action.kind.as_run().map(Run::line).unwrap_or_default();
        self.regex_texts.get_or_init(|| self.actions.iter().map(text).collect()).get(index).map_or("", String::as_str)
    }
}

/// `bfg --version`: nothing vouches for a program without a spec, but a lenient rule has no cause to stop this.
fn asks_for_help(run: &Run) -> bool {
    matches!(run.words.as_slice(), [_, flag] if matches!(flag.known(), Some("--help" | "--version" | "-V")))
}

/// Nothing about the command hides from a regex. With a space in it, `'make /../x'` would read as make.
fn is_plain(run: &Run) -> bool {
    let mut leading = run.assignments.iter().chain(run.words.first());
    !run.open && run.environment_change.is_none() && !leading.any(|word| word.to_string().contains(char::is_whitespace))
}
