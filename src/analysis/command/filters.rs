//! Which entries of a tree a recursive command takes, going by its filters.

use std::rc::Rc;

use crate::format::{FilterSyntax, Role};
use crate::model::{Flag, Search, Text, Via};
use crate::programs::{Invocation, Value};
use crate::text::lists;

/// Leaves out what a line of a `.gitignore` would. One that is tied to a folder counts only if the search starts `there`.
pub fn leave_out(search: &mut Search, line: &str, there: bool) {
    let floating = line.strip_prefix("**/");
    let pattern = floating.unwrap_or(line);
    let tied = floating.is_none() && pattern.trim_end_matches('/').contains('/');
    let folder = pattern.strip_suffix("/**").or_else(|| pattern.strip_suffix('/'));
    let name = folder.unwrap_or(pattern).trim_start_matches('/');
    if name.is_empty() || name.contains(['/', '{']) || (tied && !there) {
        return;
    }
    let glob = [if tied { "/" } else { "" }, name].concat();
    search.exclude.extend(folder.is_none().then(|| glob.clone()));
    search.prune.push(glob);
}

/// The `--exclude` patterns of tar and rsync, which cover folders too, where no other flag changes their sense.
fn archive_excludes(parsed: &Invocation) -> impl Iterator<Item = &str> {
    let applies = move |value: &&Value| match parsed.traits.filter_syntax {
        Some(FilterSyntax::Tar) => {
            !parsed.has_any(&["--anchored", "--no-wildcards", "--remove-files"])
                && parsed.operands.iter().all(|operand| value.arg.span.start < operand.span.start)
        }
        Some(FilterSyntax::Rsync) => {
            !parsed.has_any(&["--include", "--include-from", "--exclude-from", "--filter", "--delete"])
        }
        _ => false,
    };
    let excludes = parsed.values.iter().filter(|value| matches!(&value.via, Via::Flag(name) if name == "--exclude"));
    let patterns = excludes.filter(applies).filter_map(|value| value.arg.known());
    // To GNU tar, `name/` matches nothing.
    patterns.filter(|pattern| parsed.traits.filter_syntax != Some(FilterSyntax::Tar) || !pattern.contains('/'))
}

/// Narrows a search by one filter. A filter that cannot be modelled leaves it wider. `there` is as for [`leave_out`].
pub fn add_filter(search: &mut Search, role: Role, glob: &Text, there: bool) {
    let text = glob.known().unwrap_or("*");
    if let Some(negated) = text.strip_prefix('!').filter(|_| role == Role::Include) {
        leave_out(search, negated, there);
    } else if role == Role::Include {
        let name = text.rsplit('/').next().filter(|name| !name.is_empty()).unwrap_or("*");
        match name.split_once('{').and_then(|(head, rest)| Some((head, rest.split_once('}')?))) {
            Some((head, (choices, tail))) if !choices.contains('{') && !tail.contains('{') => {
                search.include.extend(choices.split(',').map(|choice| [head, choice, tail].concat()));
                search.include.push(name.into());
            }
            _ => search.include.push(if name.contains(['{', '}', ',']) { "*" } else { name }.into()),
        }
    } else if glob.known().is_some() && !text.contains(['/', '{']) {
        if role == Role::Prune { &mut search.prune } else { &mut search.exclude }.push(text.into());
    }
}

/// The names that ripgrep's `--type` flags select, if each is a type whose endings are known.
fn type_globs(parsed: &Invocation) -> Option<Vec<String>> {
    let name = &parsed.flag("--type")?.name;
    let endings = |flag: &Flag| {
        let wanted = flag.value.as_ref()?.known()?;
        lists::RIPGREP_TYPES.value_of(wanted)
    };
    let lists: Option<Vec<_>> = parsed.flags.iter().filter(|flag| flag.name == *name).map(endings).collect();
    Some(lists?.iter().flat_map(|list| list.split(',')).map(|ending| format!("*.{ending}")).collect())
}

pub fn ignore_files(parsed: &Invocation) -> Vec<String> {
    parsed.behaviour.ignore_files.iter().flat_map(|names| names.split_whitespace()).map(Into::into).collect()
}

/// The tree that the command's path operands stand for, if they do.
pub fn recursive_search(parsed: &Invocation) -> Option<Rc<Search>> {
    parsed.behaviour.recursive.filter(|recursive| *recursive)?;
    let mut search = Search {
        skips_hidden: parsed.behaviour.skips_hidden.unwrap_or(false),
        follows_links: parsed.behaviour.follows_links.unwrap_or(false),
        ignore_files: ignore_files(parsed),
        ..Search::default()
    };
    let filters = || parsed.with_roles(&[Role::Include, Role::Exclude, Role::Prune]);
    let here = parsed.with_role(Role::Read).all(|value| value.arg.text.is("."));
    for Value { role, arg, .. } in filters() {
        // To grep, `!` is a letter like any other.
        let literal = parsed.traits.filter_syntax == Some(FilterSyntax::Grep) && arg.text.prefix().starts_with('!');
        add_filter(&mut search, *role, &if literal { Text::any() } else { arg.text.clone() }, here);
    }
    // Of the filters that match a name, the last counts.
    search.excludes_win = filters()
        .filter(|value| value.role != Role::Prune)
        .is_sorted_by_key(|value| value.role == Role::Exclude || value.arg.text.prefix().starts_with('!'))
        && !parsed.has_any(&["--iglob"]);
    archive_excludes(parsed).for_each(|pattern| leave_out(&mut search, pattern, false));
    // To GNU grep, a file that no filter matches is left out only if the first filter is an `--include`.
    let first = filters().find(|value| value.role != Role::Prune);
    if search.include.iter().any(|glob| glob == "*") || first.is_some_and(|value| value.role == Role::Exclude) {
        if !search.include.is_empty() {
            search.ignore_files.clear();
            search.exclude.clear();
            search.prune.retain(|glob| parsed.with_role(Role::Prune).any(|value| value.arg.text.is(glob)));
        }
        search.include.clear();
    }
    if parsed.traits.filter_syntax == Some(FilterSyntax::Ripgrep)
        && first.is_none()
        && !parsed.has_any(&["--type-add", "--ignore-file"])
    {
        search.include = type_globs(parsed).unwrap_or_default();
    }
    Some(search.into())
}
