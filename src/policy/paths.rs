//! Whether a path action matches a rule: widely to restrict it, and narrowly to allow or except it.

use std::cell::{Cell, OnceCell};

use super::Fit;
use super::anchors::{Anchors, Globs};
use super::patterns::{Anchored, Relation};
use super::rules::Candidate;
use crate::analysis::Walk;
use crate::format::{Matcher, Paths, Rule};
use crate::model::glob::{self, Case};
use crate::model::{Access, Kind, PathUse, Search, Verdict, path};

/// A filter on one of these endings takes source code, even though a name like `.env.go` is conceivable.
const SOURCE: &str = "rs go py pyi js jsx mjs cjs ts tsx mts cts java kt kts scala c h cc cpp hpp cs swift m rb php ex exs erl hs ml lua \
    dart vue svelte css scss html md mdx rst sql proto graphql zig";

/// One path action, with what has been learnt about its tree.
pub(super) struct Subject<'a> {
    pub path: &'a PathUse,
    /// The path as resolved and as written, and for a glob its plainest match.
    forms: Vec<String>,
    anchors: Anchors<'a>,
    walk: OnceCell<Walk>,
    /// It is denied already, so that neither a walk of its tree nor a milder preset rule is worth the time.
    pub settled: Cell<bool>,
}

/// The plainest name that a glob matches: `.env` for `.env*`.
fn sample(glob: &str) -> String {
    glob.replace('*', "")
}

/// Whether some name could match both globs. Two globs with wildcards are told apart only by their ends.
fn overlap(filter: &str, name: &str) -> bool {
    if !glob::is_wild(name) || !glob::is_wild(filter) {
        return glob::matches(filter, name, Case::Any) || glob::matches(name, filter, Case::Any);
    }
    let ends = |glob: &str| {
        let mut fixed = glob.split(['*', '?', '[', ']']).map(str::to_lowercase);
        (fixed.next().unwrap_or_default(), fixed.next_back().unwrap_or_default())
    };
    let ((head, tail), (other_head, other_tail)) = (ends(filter), ends(name));
    let source =
        filter.strip_prefix("*.").is_some_and(|ending| SOURCE.split_ascii_whitespace().any(|known| known == ending));
    (head.starts_with(&other_head) || other_head.starts_with(&head))
        && (tail.ends_with(&other_tail) || other_tail.ends_with(&tail))
        && !(source
            && [".env", "id_rsa", "id_ed25519"].iter().any(|start| name.starts_with(start))
            && other_tail.is_empty())
}

impl<'a> Subject<'a> {
    pub fn new(path: &'a PathUse, anchors: Anchors<'a>) -> Self {
        let PathUse { written, resolved, tree, .. } = path;
        let mut forms: Vec<_> =
            resolved.iter().filter(|resolved| *resolved != written).chain([written]).cloned().collect();
        let plainest = |form: &String| {
            let name = sample(path::base_name(form));
            let whole_folder = matches!(name.as_str(), "" | "." | "..");
            Some(path::normalize(&path::join(path::parent(form)?, &name))).filter(|_| tree.is_some() || !whole_folder)
        };
        forms.extend(forms.iter().filter(|_| path.glob).filter_map(plainest).collect::<Vec<_>>());
        Self { path, forms, anchors, walk: OnceCell::new(), settled: Cell::new(false) }
    }

    fn walk(&self, root: &str, search: &Search) -> &Walk {
        self.walk.get_or_init(|| self.anchors.probe.walk(root, search))
    }

    fn removes(&self) -> bool {
        matches!(self.path.access, Access::Delete | Access::Move)
    }

    fn concerns(&self, rule: &Rule, widely: bool) -> bool {
        let kind = match (&rule.matcher, self.path.access) {
            (Matcher::Read(_), Access::Read) | (Matcher::Write(_), Access::Write | Access::Move) => true,
            (Matcher::Delete(_), Access::Delete | Access::Move) => true,
            (Matcher::Read(_), Access::List) => !widely,
            (Matcher::Write(_), Access::Delete) => widely,
            _ => false,
        };
        kind && (!rule.recursive || (self.path.tree.is_some() && self.path.access != Access::Move))
    }

    /// Whether the rule matches for certain, as it must to allow.
    pub fn narrowly(&self, candidate @ Candidate { rule, .. }: &Candidate) -> bool {
        // An exception to an allow is a restriction, and matches as widely as one.
        let excepted = || {
            let nothing = Globs { list: Paths::NONE, linked: &OnceCell::new(), ..candidate.paths() };
            self.reaches(rule, candidate.excepted_paths(), nothing) > Fit::No
        };
        self.concerns(rule, false) && self.is_within(candidate.paths()) && (rule.except.is_none() || !excepted())
    }

    /// Whether all that the action touches is known and matches.
    pub fn is_within(&self, patterns: Globs) -> bool {
        let Some(resolved) = &self.path.resolved else { return false };
        self.covers(patterns, resolved, self.path.tree.as_deref()) && self.stays_within(patterns, resolved)
    }

    fn covers(&self, patterns: Globs, file: &str, tree: Option<&Search>) -> bool {
        let covers = |pattern: &Anchored| {
            // `dir/**` lets what is in dir be deleted, but not dir itself.
            let inside =
                || path::parent(file).is_some_and(|parent| pattern.relate(parent, Case::Exact) == Relation::Is);
            let takes_folder = self.removes() && pattern.is_open() && !tree.is_some_and(Search::selects);
            pattern.relate(file, Case::Exact) == Relation::Is
                && (tree.is_none() || pattern.is_open())
                && (!takes_folder || inside())
        };
        self.anchors.any(patterns, covers)
    }

    /// Whether no link or odd name in the tree leads the action out of `patterns`.
    fn stays_within(&self, patterns: Globs, root: &str) -> bool {
        let leads_on =
            |search: &&Search| (search.follows_links && self.path.access != Access::List) || search.names_split;
        let Some(search) = self.path.tree.as_deref().filter(leads_on) else { return true };
        let walk = self.walk(root, search);
        let stays = |(entry, kind): &(String, Kind)| {
            let name = path::beneath(entry, root).unwrap_or(entry);
            let odd = name.starts_with('-')
                || name.contains(|letter: char| letter.is_whitespace() || "'\"\\*?[".contains(letter));
            let linked = |target: String| match self.anchors.probe.kind(&target) {
                Some(Kind::Folder) => path::beneath(&target, root).is_some(),
                _ => self.covers(patterns, &target, None),
            };
            !(search.names_split && odd)
                && (*kind != Kind::Link
                    || !search.follows_links
                    || self.anchors.probe.resolve(entry).is_some_and(linked))
        };
        walk.complete && walk.found.iter().all(stays)
    }

    pub fn widely(&self, candidate @ Candidate { rule, .. }: &Candidate) -> Fit {
        if !self.concerns(rule, true) {
            return Fit::No;
        }
        let except = candidate.excepted_paths();
        let fit = self.reaches(rule, candidate.paths(), except);
        if fit > Fit::No && rule.except.is_some() && self.is_excepted(except) { Fit::No } else { fit }
    }

    fn is_excepted(&self, except: Globs) -> bool {
        let Some(resolved) = &self.path.resolved else { return false };
        self.covers(except, resolved, self.path.tree.as_deref())
            && (self.removes() || self.stays_within(except, resolved))
    }

    fn reaches(&self, rule: &Rule, patterns: Globs, except: Globs) -> Fit {
        let mut best = Fit::No;
        let is_one_file = self.path.tree.is_none() && self.path.resolved.is_some();
        self.anchors.any(patterns, |pattern| {
            for form in &self.forms {
                if !(is_one_file && pattern.ends_unlike(form)) {
                    best = best.max(self.fit(rule, pattern, form, except));
                }
            }
            best == Fit::Yes
        });
        best
    }

    fn fit(&self, rule: &Rule, pattern: &Anchored, form: &str, except: Globs) -> Fit {
        let tree = self.path.tree.as_deref();
        let relation = pattern.relate(form, Case::Any);
        let excepted = || self.covers(except, form, tree);
        let Some(root) = &self.path.resolved else {
            let rooted = !form.starts_with("/…") && !form.starts_with("/$");
            let reached = relation == Relation::Is
                || (matches!(relation, Relation::Above(_)) && tree.is_some_and(|tree| !tree.selects()));
            let sure =
                reached && (rooted || pattern.floats()) && (except.list.is_empty() || (rule.preset && !excepted()));
            return if sure { Fit::Yes } else { self.unknown(rule, pattern) };
        };
        let Some(search) = tree else { return (relation == Relation::Is && !excepted()).into() };
        match relation {
            Relation::Is if pattern.is_open() => (!excepted()).into(),
            _ if search.elective && (rule.preset || relation == Relation::Apart) => Fit::No,
            _ if search.elective => self.in_tree(rule, pattern, root, search, relation, except).min(Fit::Near),
            // A pattern that matches the top of the tree by name is excepted by name: `grep -r x .env.example`.
            Relation::Is if !search.selects() && !self.covers(except, form, None) => Fit::Yes,
            Relation::Above(rest) if self.path.access == Access::Read => could_take(search, rest, pattern).into(),
            // Unpacking into the project could write its settings, but rarely does.
            Relation::Above(_)
                if !search.selects() && rule.preset && self.path.access == Access::Write && self.is_project(root) =>
            {
                Fit::Near
            }
            Relation::Above(_) if !search.selects() => Fit::Yes,
            Relation::Is | Relation::Apart if !search.follows_links => Fit::No,
            // A preset's floating pattern guards a file by its name, and not each folder that holds one.
            _ if rule.preset && self.path.access != Access::Read && !search.selects() => Fit::No,
            _ => self.in_tree(rule, pattern, root, search, relation, except),
        }
    }

    fn is_project(&self, folder: &str) -> bool {
        self.anchors.site.projects(self.anchors.probe).iter().any(|project| project == folder)
    }

    /// How an unknown path could complete a user's own rule.
    fn unknown(&self, rule: &Rule, pattern: &Anchored) -> Fit {
        let name = path::base_name(&self.path.written);
        let named_otherwise = pattern.name().is_some_and(|wanted| !glob::matches(wanted, name, Case::Any));
        let cannot = named_otherwise && !name.contains(['…', '$', '*']) && self.path.tree.is_none();
        let prompts = self.path.access != Access::Read || rule.except.is_some();
        if !rule.preset && prompts && !cannot { Fit::Maybe } else { Fit::No }
    }

    fn in_tree(
        &self,
        rule: &Rule,
        pattern: &Anchored,
        root: &str,
        search: &Search,
        relation: Relation,
        except: Globs,
    ) -> Fit {
        let is = |file: &str| pattern.relate(file, Case::Any) == Relation::Is && !self.covers(except, file, None);
        let holds = |folder: &str| matches!(pattern.relate(folder, Case::Any), Relation::Above(_));
        // `grep -r --include=.env` is aimed at the file, wherever it may be.
        let aimed =
            |name: &String| !matches!(sample(name).as_str(), "" | "." | "..") && is(&path::join(root, &sample(name)));
        if search.include.iter().any(aimed) {
            return Fit::Yes;
        }
        if self.settled.get() {
            return Fit::No;
        }
        let within_reach = !matches!(relation, Relation::Is | Relation::Apart);
        let walk = self.walk(root, search);
        let name = pattern.name();
        let guarded = |(entry, kind): &(String, Kind)| match kind {
            Kind::Link if search.follows_links && !self.removes() => {
                is(entry) || self.anchors.probe.resolve(entry).is_some_and(|target| is(&target) || holds(&target))
            }
            Kind::Folder if self.removes() && !search.include.is_empty() => within_reach && (is(entry) || holds(entry)),
            Kind::Folder if self.path.access == Access::Read => false,
            _ => {
                within_reach
                    && name.is_none_or(|name| glob::matches(name, path::base_name(entry), Case::Any))
                    && is(entry)
            }
        };
        if walk.found.iter().any(guarded) {
            let vague = search.hollow || (search.narrowed && rule.verdict > Verdict::Ask);
            return if rule.preset && (!self.removes() || vague) { Fit::Near } else { Fit::Yes };
        }
        match self.path.access {
            _ if walk.complete || !within_reach || !could_take(search, name.unwrap_or("**"), pattern) => Fit::No,
            Access::Write | Access::Move | Access::Delete if !rule.preset => Fit::Maybe,
            _ => Fit::Near,
        }
    }
}

/// Whether a search's filters let it take what `rest`, the end of `pattern`, names.
fn could_take(search: &Search, rest: &str, pattern: &Anchored) -> bool {
    let listed = |name: &str, is_folder, at_top| !glob::is_wild(name) && search.leaves_out(name, is_folder, at_top);
    let included = |name: &str| search.include.iter().any(|filter| overlap(filter, name));
    let hidden = search.skips_hidden && path::parts(rest).any(|part| part.starts_with('.') && !included(part));
    let pruned = rest.rsplit_once('/').is_some_and(|(folders, _)| {
        path::parts(folders).enumerate().any(|(depth, folder)| listed(folder, true, depth == 0) && !included(folder))
    });
    let named = pattern.name().is_none_or(|name| {
        included(name) || (search.include.is_empty() && !listed(name, false, rest == name && !pattern.floats()))
    });
    named && !hidden && !pruned
}
