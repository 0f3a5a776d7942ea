//! Which entries a find expression is true and false for. Every set may hold too much, but never too little.

use crate::model::Search;

/// Sets are copied at every operator, so they stay small. Forgetting a pattern only makes a set larger.
const MAX_PATTERNS: usize = 48;
const MAX_PATTERN_BYTES: usize = 255;

/// `None` holds nothing.
type Set = Option<Search>;

/// Folders are kept apart so that `-type d -name x -prune` is known to catch every folder `x`.
#[derive(Clone, Default)]
struct Entries {
    folders: Set,
    others: Set,
}

impl Entries {
    fn of(search: Search) -> Self {
        Self { folders: Some(search.clone()), others: Some(search) }
    }

    fn all() -> Self {
        Self::of(Search::default())
    }

    fn combine(&self, other: &Self, operation: fn(&Set, &Set) -> Set) -> Self {
        Self { folders: operation(&self.folders, &other.folders), others: operation(&self.others, &other.others) }
    }
}

/// The entries for which an expression may be true, and those for which it may be false.
#[derive(Clone)]
pub(super) struct Selection {
    yes: Entries,
    no: Entries,
}

impl Selection {
    pub(super) fn always() -> Self {
        Self { yes: Entries::all(), no: Entries::default() }
    }

    /// May go either way for every entry at once, like a command's status.
    pub(super) fn either() -> Self {
        Self { yes: Entries::all(), no: Entries::all() }
    }

    /// Selects some entries, like `-mtime`.
    pub(super) fn narrowing() -> Self {
        let some = Entries::of(Search { narrowed: true, ..Search::default() });
        Self { yes: some.clone(), no: some }
    }

    /// Selects entries that hold nothing, like `-empty`.
    pub(super) fn hollow() -> Self {
        Self { yes: Entries::of(Search { narrowed: true, hollow: true, ..Search::default() }), ..Self::narrowing() }
    }

    pub(super) fn kind(kinds: &str) -> Self {
        if kinds.split(',').all(|kind| matches!(kind, "l" | "p" | "s")) {
            return Self { yes: Entries { folders: None, ..Self::hollow().yes }, no: Entries::all() };
        }
        let all_if = |holds: bool| holds.then(Search::default);
        let folders = kinds.contains('d');
        Self {
            yes: Entries { folders: all_if(folders), others: all_if(kinds != "d") },
            no: Entries { folders: all_if(!folders), others: all_if(true) },
        }
    }

    pub(super) fn name(pattern: &str) -> Self {
        if pattern.contains('*') && matches!(pattern.trim_matches('*'), "" | "?") {
            return Self::always();
        }
        // What a negated or nested class matches depends on the letter case and on the C library.
        if pattern.len() > MAX_PATTERN_BYTES || ["[!", "[^", "[[", "[:"].iter().any(|class| pattern.contains(class)) {
            return Self::narrowing();
        }
        Self {
            yes: Entries::of(Search { include: vec![pattern.into()], ..Search::default() }),
            no: Entries::of(Search { exclude: vec![pattern.into()], ..Search::default() }),
        }
    }

    pub(super) fn regex(pattern: &str) -> Self {
        if matches!(pattern.trim_start_matches('^').trim_end_matches('$'), ".*" | ".+") {
            Self::either()
        } else {
            Self::narrowing()
        }
    }

    /// In `-path`, a wildcard matches slashes too.
    pub(super) fn path(pattern: &str) -> Self {
        if pattern.ends_with('*') && pattern.trim_start_matches("./").chars().all(|letter| "*/".contains(letter)) {
            return Self::either();
        }
        if pattern.len() > MAX_PATTERN_BYTES || pattern.contains(['[', '\\']) {
            return Self::narrowing();
        }
        let last = pattern.rsplit('/').next().unwrap_or_default();
        let name = match last.rsplit_once(['*', '?']) {
            Some((_, ending)) => format!("*{ending}"),
            None => last.into(),
        };
        let include = if matches!(name.as_str(), "" | "*" | "." | "..") { Vec::new() } else { vec![name] };
        Self {
            yes: Entries::of(Search { include, narrowed: true, ..Search::default() }),
            no: Entries::of(outside(pattern).unwrap_or(Search { narrowed: true, ..Search::default() })),
        }
    }

    pub(super) fn negated(self) -> Self {
        Self { yes: self.no, no: self.yes }
    }

    pub(super) fn and(&self, other: &Self) -> Self {
        Self { yes: self.yes.combine(&other.yes, intersection), no: self.no.combine(&other.no, union) }
    }

    pub(super) fn or(&self, other: &Self) -> Self {
        Self { yes: self.yes.combine(&other.yes, union), no: self.no.combine(&other.no, intersection) }
    }

    /// Has the value of one or the other.
    pub(super) fn blend(&self, other: &Self) -> Self {
        Self { yes: self.yes.combine(&other.yes, union), no: self.no.combine(&other.no, union) }
    }

    /// Patterns for folder names that it is never false for.
    pub(super) fn certain_folders(&self) -> &[String] {
        self.no.folders.as_ref().map_or(&[], |search| &search.exclude)
    }

    /// The entries for which it may be true.
    pub(super) fn search(&self) -> Search {
        union(&self.yes.folders, &self.yes.others).unwrap_or(Search { narrowed: true, ..Search::default() })
    }
}

/// The entries whose path does not match a pattern that floats on one name, like `*/vendor/*` or `*.min.js`.
fn outside(pattern: &str) -> Option<Search> {
    let rest = pattern.strip_prefix('*')?.trim_start_matches('*');
    let name = rest.strip_prefix('/').map_or_else(|| format!("*{rest}"), str::to_owned);
    match name.split_once('/') {
        Some((folder, "*" | "**")) => Some(Search { prune: vec![folder.into()], ..Search::default() }),
        Some(_) => None,
        None => {
            let prune = if name.ends_with('*') { vec![name.clone()] } else { Vec::new() };
            Some(Search { exclude: vec![name], prune, ..Search::default() })
        }
    }
}

/// Adds to patterns that take entries away.
pub(super) fn extend<'a>(patterns: &mut Vec<String>, more: impl IntoIterator<Item = &'a String>) {
    for pattern in more {
        if patterns.len() < MAX_PATTERNS && !patterns.contains(pattern) {
            patterns.push(pattern.clone());
        }
    }
}

fn intersection(left: &Set, right: &Set) -> Set {
    let (mut both, right) = (left.clone()?, right.as_ref()?);
    both.narrowed |= right.narrowed;
    both.hollow |= right.hollow;
    if both.include.is_empty() {
        both.include.clone_from(&right.include);
    } else {
        both.narrowed |= !right.include.is_empty() && right.include != both.include;
    }
    extend(&mut both.exclude, &right.exclude);
    extend(&mut both.prune, &right.prune);
    Some(both)
}

fn union(left: &Set, right: &Set) -> Set {
    let (Some(left), Some(right)) = (left, right) else { return left.as_ref().or(right.as_ref()).cloned() };
    if left == right {
        return Some(left.clone());
    }
    let is_broad = |search: &Search| search.include.is_empty() && !search.narrowed;
    let mut either = Search { hollow: left.hollow && right.hollow, ..Search::default() };
    if !left.include.is_empty() && !right.include.is_empty() && left.include.len() + right.include.len() <= MAX_PATTERNS
    {
        extend(&mut either.include, left.include.iter().chain(&right.include));
        either.narrowed = left.narrowed || right.narrowed;
    } else {
        either.narrowed = !is_broad(left) && !is_broad(right);
    }
    extend(&mut either.exclude, left.exclude.iter().filter(|name| lacks(right, name)));
    extend(&mut either.exclude, right.exclude.iter().filter(|name| lacks(left, name)));
    extend(&mut either.prune, left.prune.iter().filter(|name| right.prune.contains(name)));
    Some(either)
}

/// Whether no entry of `search` has a name that matches `pattern`.
fn lacks(search: &Search, pattern: &String) -> bool {
    let is_plain = |name: &str| name.is_ascii() && !name.contains(['*', '?', '[', '\\']);
    let is_other = |name: &String| is_plain(name) && !name.eq_ignore_ascii_case(pattern);
    search.exclude.contains(pattern)
        || (is_plain(pattern) && !search.include.is_empty() && search.include.iter().all(is_other))
}
