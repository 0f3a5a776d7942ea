//! Whether a path action matches a rule: widely to restrict it, and narrowly to allow or except it.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use super::anchors::{Anchors, Globs, Links};
use super::path_pattern::{Anchored, Relation};
use super::{Candidate, Match};
use crate::analysis::{Entry, Placeholder, SearchRoot, Stakes, Tree, Walk};
use crate::format::{Matcher, Paths, Rule};
use crate::model::{Access, Action, ActionKind, FileKind, PathUse, Search, Verdict, path};
use crate::text::glob::{self, Case};
use crate::text::lists;

/// One path action, with what has been learnt about its tree.
pub(super) struct PathMatcher<'a> {
    pub path: &'a PathUse,
    /// The path as resolved and as written, and for a glob its plainest match.
    forms: Vec<String>,
    /// Those that lie in a Windows user's folder, as the same places in the home folder.
    home_forms: Vec<String>,
    anchors: Anchors<'a>,
    /// All that the call does.
    actions: &'a [Action],
    search: Option<Rc<Search>>,
    tree: OnceCell<Rc<Tree>>,
    search_root: OnceCell<SearchRoot>,
    /// The files of `lenient` rules of which a search may print a line, each after the id of its rule.
    pub printed: RefCell<Vec<(String, String)>>,
    /// It is denied already, so that neither a walk of its tree nor a milder preset rule is worth the time.
    pub denied: Cell<bool>,
}

/// One of a rule's lists of patterns, with what takes matches away from it.
#[derive(Clone, Copy)]
struct Scope<'a> {
    rule: &'a Rule,
    except: Globs<'a>,
    /// Files that count only if they hold a secret.
    if_secret: Globs<'a>,
    /// The list is `if_secret` itself, so that a file which is not there does not count.
    needs_file: bool,
}

/// The plainest name that a glob matches: `.env` for `.env*`.
fn sample(glob: &str) -> String {
    glob.replace('*', "")
}

/// The usual name of a place that macOS also has under `/System/Volumes/Data` or `/private`. The first is a firmlink,
/// which resolving does not see through.
fn usual_macos_path(file: &str) -> Option<String> {
    let strip = |file: &'_ str, folder: &str| {
        let (start, rest) = file.split_at_checked(folder.len())?;
        (start.eq_ignore_ascii_case(folder) && (rest.is_empty() || rest.starts_with('/')))
            .then(|| path::join("/", rest))
    };
    let on_data = strip(file, "/System/Volumes/Data");
    strip(on_data.as_deref().unwrap_or(file), "/private").or(on_data)
}

/// Whether some name could match both globs. Two globs with wildcards are told apart only by their ends.
fn overlap(filter: &str, name: &str) -> bool {
    if !glob::is_wild(name) || !glob::is_wild(filter) {
        return glob::matches(filter, name, Case::Any) || glob::matches(name, filter, Case::Any);
    }
    let ends = |glob: &str| {
        let mut fixed = glob.split(['*', '?', '[', ']']).map(glob::fold);
        (fixed.next().unwrap_or_default(), fixed.next_back().unwrap_or_default())
    };
    let ((head, tail), (other_head, other_tail)) = (ends(filter), ends(name));
    let is_source = filter.strip_prefix("*.").is_some_and(|ending| lists::SOURCE_ENDINGS.has(ending));
    let is_secret = lists::NEVER_SOURCE.words().any(|start| name.starts_with(start));
    (head.starts_with(&other_head) || other_head.starts_with(&head))
        && (tail.ends_with(&other_tail) || other_tail.ends_with(&tail))
        && !(is_source && is_secret && other_tail.is_empty())
}

impl<'a> PathMatcher<'a> {
    pub fn new(path: &'a PathUse, anchors: Anchors<'a>, actions: &'a [Action]) -> Self {
        let (PathUse { resolved, tree, .. }, written) = (path, path.spelling());
        let mut forms: Vec<_> = resolved.iter().filter(|resolved| **resolved != written).cloned().collect();
        forms.push(written);
        forms.extend(forms.iter().filter_map(|form| usual_macos_path(form)).collect::<Vec<_>>());
        let plainest = |form: &String| {
            let name = sample(path::base_name(form));
            let whole_folder = matches!(name.as_str(), "" | "." | "..");
            Some(path::normalize(&path::join(path::parent(form)?, &name))).filter(|_| tree.is_some() || !whole_folder)
        };
        forms.extend(forms.iter().filter(|_| path.glob).filter_map(plainest).collect::<Vec<_>>());
        // `echo '!.env' >> .ignore; rg x` obeys other files than those on the disk now.
        let search = tree.clone().map(|search| {
            let is_ignore_file = |file: &str| {
                let name = path::base_name(file);
                matches!(name, ".git" | "exclude")
                    || search.ignore_files.iter().any(|known| glob::same_name(known, name))
            };
            match !search.ignore_files.is_empty() && may_change(actions, is_ignore_file) {
                true => Rc::new(Search { ignore_files: Vec::new(), skips_hidden: false, ..Search::clone(&search) }),
                false => search,
            }
        });
        let anchors = match (resolved.as_deref().filter(|_| !path.glob), tree) {
            (Some(_), None) => anchors.for_file(&forms),
            (Some(root), Some(search)) if forms.len() == 1 && !search.follows_links => anchors.for_tree(root),
            _ => anchors,
        };
        let (tree, search_root, printed, denied) = Default::default();
        let home_forms = forms.iter().filter_map(|form| anchors.as_in_home(form)).collect();
        Self { path, forms, home_forms, anchors, actions, search, tree, search_root, printed, denied }
    }

    fn walks(&self, root: &str, search: &Search, with_disposable: bool) -> impl Iterator<Item = &Walk> + Clone {
        self.tree.get_or_init(|| self.anchors.disk.tree(root, search)).parts(self.anchors.disk, with_disposable)
    }

    /// The folder that is deleted with all in it.
    fn deleted_tree(&self) -> Option<&str> {
        let is_whole = self.path.tree.as_ref().is_some_and(|search| !search.selects());
        self.path.resolved.as_deref().filter(|_| is_whole && self.path.access == Access::Delete)
    }

    fn concerns(&self, rule: &Rule, widely: bool) -> bool {
        let kind = match (&rule.matcher, self.path.access) {
            (Matcher::Read(_), Access::Read) | (Matcher::Write(_), Access::Write | Access::Move) => true,
            (Matcher::Delete(_), Access::Delete | Access::Move) => true,
            (Matcher::Read(_), Access::List) => !widely,
            (Matcher::Write(_), Access::Delete) => widely || !rule.deletes.is_empty(),
            _ => false,
        };
        let is_spared = self.path.masked && rule.lenient && rule.verdict == Verdict::Ask;
        kind && !is_spared
            && (!rule.replaces || self.path.replaces())
            && (!rule.recursive || (self.path.tree.is_some() && self.path.access != Access::Move))
    }

    /// Whether the rule matches for certain, as it must to allow.
    pub fn narrowly(&self, candidate @ Candidate { rule, .. }: &Candidate) -> bool {
        // An exception to an allow is a restriction, and matches as widely as one.
        let excepted = || {
            let nothing = Globs { list: Paths::NONE, linked: &Links::default(), ..candidate.paths() };
            let scope = Scope { rule, except: nothing, if_secret: nothing, needs_file: false };
            self.reaches(candidate.excepted_paths(), scope) > Match::No
        };
        self.concerns(rule, false) && self.is_within(candidate.paths()) && (rule.except.is_none() || !excepted())
    }

    /// Whether all that the action touches is known and matches.
    pub fn is_within(&self, patterns: Globs) -> bool {
        let Some(resolved) = &self.path.resolved else { return false };
        // `delete = "dist"` names the folder with its contents. `delete = "*"` may have meant only files.
        let names_it = |pattern: &Anchored| {
            pattern.name().is_some_and(|name| !glob::is_wild(name))
                && pattern.relate(resolved, Case::Exact) == Relation::Is
        };
        let is_named = || self.path.access == Access::Delete && self.anchors.any(patterns, names_it);
        (self.covers(patterns, resolved, self.path.tree.as_deref()) || is_named())
            && self.stays_within(patterns, resolved)
    }

    fn covers(&self, patterns: Globs, file: &str, tree: Option<&Search>) -> bool {
        let covers = |pattern: &Anchored| {
            // `dir/**` lets what is in dir be deleted, but not dir itself.
            let inside =
                || path::parent(file).is_some_and(|parent| pattern.relate(parent, Case::Exact) == Relation::Is);
            let takes_folder = self.path.access.removes() && pattern.is_open() && !tree.is_some_and(Search::selects);
            pattern.relate(file, Case::Exact) == Relation::Is
                && (tree.is_none() || pattern.is_open())
                && (!takes_folder || inside())
        };
        self.anchors.any(patterns, covers)
    }

    /// Whether no link or odd name in the tree leads the action out of `patterns`.
    fn stays_within(&self, patterns: Globs, root: &str) -> bool {
        let changes_names = |search: &Search| search.names_split || search.names_read;
        let leads_on =
            |search: &&Search| (search.follows_links && self.path.access != Access::List) || changes_names(search);
        let Some(search) = self.search.as_deref().filter(leads_on) else { return true };
        let is_odd = |entry: Entry| {
            let folder = path::beneath(entry.folder(), root).unwrap_or_default();
            let splits =
                |name: &str| name.contains(|letter: char| letter.is_whitespace() || "'\"\\*?[".contains(letter));
            let first = if folder.is_empty() { entry.name } else { folder };
            let is_changed = match search.names_split {
                true => first.starts_with('-') || splits(folder) || splits(entry.name),
                false => {
                    [folder, entry.name].iter().any(|name| name.contains(['\n', '\\']))
                        || entry.name.ends_with(char::is_whitespace)
                }
            };
            is_changed && !entry.is_ignored(search)
        };
        let stays = |target: &String| match self.anchors.disk.kind(target) {
            Some(FileKind::Folder) => path::beneath(target, root).is_some(),
            _ => self.covers(patterns, target, None),
        };
        self.walks(root, search, true).all(|walk| {
            walk.complete
                && !(changes_names(search) && walk.candidates("**").any(is_odd))
                && walk.links.iter().all(|(_, target)| target.as_ref().is_some_and(stays))
        })
    }

    pub fn widely(&self, candidate @ Candidate { rule, .. }: &Candidate) -> Match {
        if !self.concerns(rule, true) {
            return Match::No;
        }
        let (except, if_secret) = (candidate.excepted_paths(), candidate.if_secret());
        let scope = Scope { rule, except, if_secret, needs_file: false };
        let mut matched = match self.deleted_tree().filter(|_| !rule.states.is_empty()) {
            // The condition `state` goes through the tree's files, and matches each.
            Some(root) => {
                self.anchors.any(candidate.paths(), |own| own.relate(root, Case::Any) != Relation::Apart).into()
            }
            None => self.reaches(candidate.paths(), scope),
        };
        if !if_secret.list.is_empty() {
            matched = matched.max(self.reaches(if_secret, Scope { needs_file: true, ..scope }));
        }
        if matched > Match::No && rule.except.is_some() && self.is_excepted(except) { Match::No } else { matched }
    }

    /// Whether a file is one that only sometimes holds a secret, and holds none.
    fn is_clean(&self, scope: Scope, file: &str) -> bool {
        let is_listed = |pattern: &Anchored| pattern.relate(file, Case::Any) == Relation::Is;
        (scope.needs_file || self.anchors.any(scope.if_secret, is_listed))
            && self.anchors.holds_secret(file).map_or(scope.needs_file, |holds| !holds)
    }

    fn is_excepted(&self, except: Globs) -> bool {
        let Some(resolved) = &self.path.resolved else { return false };
        self.covers(except, resolved, self.path.tree.as_deref())
            && (self.path.access.removes() || self.stays_within(except, resolved))
    }

    fn reaches(&self, patterns: Globs, scope: Scope) -> Match {
        let mut best = Match::No;
        let is_one_file = self.path.tree.is_none() && self.path.resolved.is_some();
        // A search goes on to find every file that it would have to leave out.
        let wants_all = self.search.as_ref().is_some_and(|search| search.query.is_some());
        self.anchors.any(patterns, |pattern| {
            for form in &self.forms {
                if !(is_one_file && pattern.ends_unlike(form)) {
                    best = best.max(self.match_form(pattern, form, scope));
                }
            }
            let is_in_home = || scope.rule.lenient && pattern.root == self.anchors.workspace.dirs.home;
            for form in self.home_forms.iter().filter(|_| is_in_home()) {
                // What the file of that name in the real home folder holds says nothing about this one.
                let if_secret = Globs { list: Paths::NONE, linked: &Links::default(), ..scope.if_secret };
                best = best.max(self.match_form(pattern, form, Scope { if_secret, ..scope }));
            }
            best == Match::Yes && !wants_all
        });
        best
    }

    fn match_form(&self, pattern: &Anchored, form: &str, scope: Scope) -> Match {
        let (Scope { rule, except, .. }, tree) = (scope, self.search.as_deref());
        let relation = pattern.relate(form, Case::Any);
        let excepted = || self.covers(except, form, tree);
        let Some(root) = &self.path.resolved else {
            let reached = relation == Relation::Is
                || (matches!(relation, Relation::Above(_)) && tree.is_some_and(|tree| !tree.selects()));
            let sure = reached
                && (self.path.is_rooted() || pattern.floats())
                && (except.list.is_empty() || (rule.lenient && !excepted()))
                && !(scope.needs_file && self.is_clean(scope, form));
            return if sure { Match::Yes } else { self.unknown(rule, pattern) };
        };
        let Some(search) = tree else {
            return (relation == Relation::Is && !excepted() && !self.is_clean(scope, form)).into();
        };
        match relation {
            Relation::Is if pattern.is_open() => (!excepted()).into(),
            _ if search.elective && (rule.lenient || relation == Relation::Apart) => Match::No,
            _ if search.elective => self.in_tree(pattern, root, search, relation, scope).min(Match::BlocksAllow),
            Relation::Is | Relation::Above(_) if scope.needs_file => {
                self.in_tree(pattern, root, search, relation, scope)
            }
            // A pattern that matches the top of the tree by name is excepted by name: `grep -r x .env.example`.
            Relation::Is if !search.selects() && !self.covers(except, form, None) => Match::Yes,
            Relation::Above(rest) if self.path.access == Access::Read => {
                self.may_read(pattern, root, search, rest).into()
            }
            // Unpacking into the project or temp could write the settings beneath it, but rarely does.
            Relation::Above(_)
                if !search.selects()
                    && rule.lenient
                    && self.path.access == Access::Write
                    && self.is_workplace(root) =>
            {
                Match::BlocksAllow
            }
            Relation::Above(_) if !search.selects() => Match::Yes,
            Relation::Is | Relation::Apart if !search.follows_links => Match::No,
            // A lenient restriction like `**/x` guards a file by its name, and not each folder that holds one.
            _ if rule.lenient && rule.verdict.stops() && self.path.access != Access::Read && !search.selects() => {
                Match::No
            }
            _ => self.in_tree(pattern, root, search, relation, scope),
        }
    }

    /// Whether a search of `root` may read the place that a pattern names further down, by the parts `rest`.
    fn may_read(&self, pattern: &Anchored, root: &str, search: &Search, rest: &str) -> bool {
        let (fixed, wild) = glob::split_fixed(pattern.rest);
        let place = path::normalize(&path::join(pattern.root, &glob::unescape(fixed)));
        if search.ignore_files.is_empty() || path::beneath(&place, root).is_none_or(str::is_empty) {
            return could_take(search, rest, pattern);
        }
        let disk = self.anchors.disk;
        let is_folder = !wild.is_empty() || disk.kind(&place) == Some(FileKind::Folder);
        let top = || self.search_root.get_or_init(|| SearchRoot::new(disk, root, search));
        // An ignore file can bring a hidden entry back, so only it can tell whether one is skipped.
        could_take(&Search { skips_hidden: false, ..search.clone() }, rest, pattern)
            && !top().never_reaches(disk, search, &place, is_folder)
            && (!path::parts(wild).any(|part| part.starts_with('.'))
                || could_take(search, wild, pattern)
                || self
                    .walks(root, search, true)
                    .flat_map(|walk| walk.candidates(pattern.rest))
                    .any(|entry| pattern.relate(&entry.path(), Case::Any) == Relation::Is && !entry.is_ignored(search)))
    }

    fn is_workplace(&self, folder: &str) -> bool {
        let Anchors { workspace, disk, .. } = self.anchors;
        let mut places = workspace.projects(disk).chain(workspace.spellings(Placeholder::Tmp, disk));
        places.any(|place| place == folder)
    }

    /// How an unknown path could complete a rule.
    fn unknown(&self, rule: &Rule, pattern: &Anchored) -> Match {
        let written = self.path.spelling();
        let name = path::base_name(&written);
        let named_otherwise = pattern.name().is_some_and(|wanted| !glob::matches(wanted, name, Case::Any));
        let cannot =
            named_otherwise && self.path.written.is_known_tail(name) && !name.contains('*') && self.path.tree.is_none();
        let prompts = self.path.access != Access::Read || rule.except.is_some();
        Match::possible_if(!rule.lenient && prompts && !cannot)
    }

    fn in_tree(&self, pattern: &Anchored, root: &str, search: &Search, relation: Relation, scope: Scope) -> Match {
        let (rule, reads) = (scope.rule, self.path.access == Access::Read);
        let is = |file: &str| {
            pattern.relate(file, Case::Any) == Relation::Is
                && !self.covers(scope.except, file, None)
                && !self.is_clean(scope, file)
        };
        let holds = |folder: &str| matches!(pattern.relate(folder, Case::Any), Relation::Above(_));
        // `grep -r --include=.env` is aimed at the file, wherever it may be.
        let aimed =
            |name: &String| !matches!(sample(name).as_str(), "" | "." | "..") && is(&path::join(root, &sample(name)));
        if search.include.iter().any(aimed) {
            return Match::Yes;
        }
        if self.denied.get() {
            return Match::No;
        }
        let within_reach = !matches!(relation, Relation::Is | Relation::Apart);
        // `**/x` does not look inside a disposable folder that goes as a whole.
        let goes_whole = self.path.access == Access::Delete && search.include.is_empty() && !search.follows_links;
        let skips_disposable = goes_whole && pattern.rest.starts_with("**/");
        if skips_disposable && Stakes::new(self.anchors.workspace, self.anchors.disk).is_in_disposable(root) {
            return Match::No;
        }
        let walks = self.walks(root, search, !(skips_disposable || (rule.lenient && reads)));
        let name = pattern.name();
        let takes_folders = self.path.access.removes() && !search.include.is_empty();
        let guarded = |entry: Entry| {
            let file = (entry.kind != FileKind::Folder || !reads).then(|| entry.path())?;
            let matches = is(&file) || (entry.kind == FileKind::Folder && takes_folders && holds(&file));
            // A search that does not follow links opens none.
            let opens = entry.kind != FileKind::Link || search.follows_links || search.query.is_none();
            (matches && opens && !entry.is_ignored(search)).then_some(file)
        };
        let tail = if takes_folders { "**".into() } else { pattern.tail() };
        let entries = walks.clone().filter(|_| within_reach).flat_map(|walk| walk.candidates(&tail));
        let targets = walks.clone().filter(|_| !self.path.access.removes()).flat_map(|walk| &walk.links);
        let targets = targets.filter_map(|(_, target)| target.as_ref());
        let is_folder = |target: &str| self.anchors.disk.kind(target) == Some(FileKind::Folder);
        let linked = || targets.clone().filter(|target| is(target) || holds(target));
        let mut found = entries.filter_map(guarded).chain(linked().filter(|target| !is_folder(target)).cloned());
        if let Some(query) = search.query.as_deref().filter(|_| rule.lenient && reads && !search.narrowed) {
            // `echo x >> .env; grep -r -B9 x .` searches other text than is there now.
            let is_written = |file: &str| written_files(self.actions).any(|written| written == file);
            let may_print = |file: &String| is_written(file) || self.anchors.may_print(query, file);
            let printed: Vec<_> = found.by_ref().filter(may_print).map(|file| (rule.id.clone(), file)).collect();
            if !printed.is_empty() {
                self.printed.borrow_mut().extend(printed);
                return Match::Yes;
            }
        }
        if found.next().is_some() || linked().any(|target| is_folder(target)) {
            let vague = search.hollow || (search.narrowed && rule.verdict > Verdict::Ask);
            let is_spared = rule.lenient && (!self.path.access.removes() || vague) && !search.uploaded;
            return if is_spared { Match::BlocksAllow } else { Match::Yes };
        }
        // A folder that a link brings in from elsewhere is not walked.
        let is_unseen = |target: &String| {
            path::beneath(target, root).is_none()
                && pattern.relate(target, Case::Any) == Relation::Floats
                && is_folder(target)
        };
        let is_unsettled = (within_reach && walks.clone().any(|walk| !walk.complete))
            || (!rule.lenient && targets.clone().any(is_unseen));
        match is_unsettled && could_take(search, name.unwrap_or("**"), pattern) {
            false => Match::No,
            true if rule.lenient => Match::BlocksAllow,
            true => Match::Possible,
        }
    }
}

/// The resolved files that these actions write.
pub(super) fn written_files(actions: &[Action]) -> impl Iterator<Item = &str> {
    actions.iter().filter_map(|action| action.kind.as_path(Access::Write)?.resolved.as_deref())
}

/// Whether the call itself writes, moves or removes a file that `is_meant`, or one that is not known.
fn may_change(actions: &[Action], is_meant: impl Fn(&str) -> bool) -> bool {
    actions.iter().any(|action| match &action.kind {
        ActionKind::Path(PathUse { access: Access::Write | Access::Move | Access::Delete, resolved, tree, .. }) => {
            resolved.as_deref().is_none_or(&is_meant)
                || tree.as_ref().is_some_and(|search| search.selects() && !search.elective)
        }
        _ => false,
    })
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
