//! Whether `git diff`, `git log -p` and their kin would print a file that a `read` rule guards.

use super::paths::Subject;
use super::patterns::{Anchored, Relation};
use super::rules::Candidate;
use super::verdicts::Judge;
use super::{Finding, Match};
use crate::format::Matcher;
use crate::git::{Depth, Pathspecs, Repository};
use crate::model::{Access, Action, ActionKind, GitOutput, GitSource, PathUse, path};
use crate::text::glob::{self, Case};

fn read(file: &str) -> PathUse {
    PathUse::known(Access::Read, file, None)
}

/// What the action reads, if only the repository can tell.
pub(super) fn git_output(action: &Action) -> Option<&GitOutput> {
    let ActionKind::Path(PathUse { tree: Some(search), .. }) = &action.kind else { return None };
    search.git.as_ref()
}

impl Judge<'_> {
    /// How one of `rules` fits, and the file that it guards if that is certain to be printed.
    fn printed_fit(&self, candidate: &Candidate, rules: &[Candidate], output: &GitOutput) -> (Match, Option<String>) {
        let rule = &candidate.rule;
        let restricts = rule.verdict.stops() && matches!(rule.matcher, Matcher::Read(_));
        let repository = restricts.then(|| self.anchors.disk.repository(&output.folder)).flatten();
        let in_reach = |own: &Repository| {
            self.is_in_reach(candidate, own, &own.pathspecs(output).unwrap_or(Pathspecs::EVERYTHING))
        };
        let Some(repository) = repository.filter(in_reach) else { return (Match::No, None) };
        let printed = repository.printed(output, if rule.preset { Depth::Recent } else { Depth::Full });
        let guarded = |files| self.first_guarded(candidate, rules, files, &repository.layout.top);
        // A search or an archive takes every file, and seldom shows a line of the one that a preset guards.
        let takes_all = output.certain.iter().any(|source| matches!(source, GitSource::Tracked | GitSource::Tree(_)));
        match guarded(&printed.certain) {
            Some(_) if rule.preset && takes_all => (Match::BlocksAllow, None),
            Some(file) => (Match::Yes, Some(file.into())),
            None if rule.preset => {
                (if guarded(&printed.possible).is_some() { Match::BlocksAllow } else { Match::No }, None)
            }
            None => (
                if !printed.complete || guarded(&printed.possible).is_some() { Match::Possible } else { Match::No },
                None,
            ),
        }
    }

    /// Makes a finding about git's output name the file that decided it.
    pub(super) fn name_printed_file(&self, mut finding: Finding) -> Finding {
        let file = git_output(&finding.action).zip(finding.rule()).and_then(|(output, rule)| {
            let rules = self.rules.candidates(&finding.action.kind, self.catalog, &self.anchors.workspace.dirs.home);
            self.printed_fit(rules.iter().find(|candidate| candidate.rule.origin == rule.origin)?, &rules, output).1
        });
        if let Some(file) = file {
            finding.action.kind = ActionKind::Path(read(&file));
        }
        finding
    }

    /// How one of `rules` fits git's output. `git grep` meets a preset's secret file only if it could print a line of it.
    pub(super) fn git_fit(
        &self,
        candidate: &Candidate,
        rules: &[Candidate],
        output: &GitOutput,
        subject: &Subject,
    ) -> Match {
        let fit = self.printed_fit(candidate, rules, output).0;
        let is_plain =
            fit == Match::BlocksAllow && output.certain == [GitSource::Tracked] && output.possible.is_empty();
        let query = subject.path.tree.as_ref().and_then(|search| search.query.as_deref()).filter(|_| is_plain);
        let Some((query, repository)) = query.zip(self.anchors.disk.repository(&output.folder)) else { return fit };
        let printed = repository.printed(output, Depth::Recent);
        let mut files = printed.certain.clone();
        let mut fit = if printed.complete { Match::No } else { fit };
        while let Some(file) = self.first_guarded(candidate, rules, &files, &repository.layout.top).map(String::from) {
            files.retain(|other| *other != file);
            if self.anchors.may_print(query, &file) {
                subject.printed.borrow_mut().push((candidate.rule.id.clone(), file));
                fit = Match::Yes;
            }
        }
        fit
    }

    fn any_pattern(&self, candidate: &Candidate, mut test: impl FnMut(&Anchored) -> bool) -> bool {
        [candidate.paths(), candidate.if_secret()].into_iter().any(|patterns| self.anchors.any(patterns, &mut test))
    }

    /// Whether the rule could match a file that the pathspecs take, in any commit.
    fn is_in_reach(&self, candidate: &Candidate, repository: &Repository, pathspecs: &Pathspecs) -> bool {
        pathspecs.roots().iter().any(|name| {
            let root = repository.absolute(name);
            let is_file = || {
                !name.is_empty()
                    && repository.tracked(name).is_some_and(|mut files| files.next().is_some_and(|file| file == *name))
            };
            self.any_pattern(candidate, |pattern| match pattern.relate(&root, Case::Any) {
                Relation::Apart => false,
                Relation::Is => true,
                Relation::Floats => !is_file(),
                Relation::Above(rest) => {
                    let fixed = path::normalize(&path::join(&root, &glob::unescape(glob::split_fixed(rest).0)));
                    let is_inside = path::beneath(&root, pattern.root).is_some();
                    !is_inside || !repository.relative(&fixed).is_some_and(|folder| pathspecs.excludes(folder))
                }
            })
        })
    }

    fn first_guarded<'f>(
        &self,
        candidate: &Candidate,
        rules: &[Candidate],
        files: &'f [String],
        top: &str,
    ) -> Option<&'f str> {
        let is_guarded = |file: &str| {
            let file = read(file);
            let subject = Subject::new(&file, self.anchors, &[]);
            let lifts =
                |other: &Candidate| other.rule.overrides.contains(&candidate.rule.id) && subject.narrowly(other);
            subject.widely(candidate) == Match::Yes && !rules.iter().any(lifts)
        };
        let mut first = None;
        // Pattern by pattern, since most lie outside the repository and the files may be many.
        let search = |pattern: &Anchored| {
            let matches =
                |file: &&String| !pattern.ends_unlike(file) && pattern.relate(file, Case::Any) == Relation::Is;
            if pattern.relate(top, Case::Any) != Relation::Apart {
                first = files.iter().filter(matches).find(|file| is_guarded(file));
            }
            first.is_some()
        };
        if !files.is_empty() {
            self.any_pattern(candidate, search);
        }
        first.map(String::as_str)
    }
}
