//! What a command whose spec has a `pattern` searches for.

use std::rc::Rc;

use super::ParsedCommand;
use crate::format::PatternSyntax::{Basic, Extended, Fixed, FixedAnyCase, Perl, PerlAnyCase, Unknown};
use crate::format::Role;
use crate::model::{Dialect, Query};
use crate::programs::Arg;
use crate::text::lists;

pub fn search_query(cmd: &ParsedCommand) -> Option<Rc<Query>> {
    let parsed = &cmd.parsed;
    let syntax = parsed.behaviour.pattern?;
    let any_case = matches!(syntax, PerlAnyCase | FixedAnyCase) || parsed.has_any(&["--ignore-case", "--smart-case"]);
    // `egrep` and `fgrep` are other names of grep, so that a rule for one covers all.
    let is_named = |list: lists::List| cmd.line.words.first().and_then(Arg::known).is_some_and(|name| list.has(name));
    let dialect = match syntax {
        Basic if is_named(lists::EXTENDED_GREPS) => Some(Dialect::Extended),
        Basic if is_named(lists::FIXED_GREPS) => Some(Dialect::Fixed),
        Basic => Some(Dialect::Basic),
        Extended => Some(Dialect::Extended),
        Perl | PerlAnyCase => Some(Dialect::Perl),
        Fixed | FixedAnyCase => Some(Dialect::Fixed),
        Unknown => None,
    };
    let mut texts: Vec<_> = parsed.uses("--regexp").map(|flag| flag.value.as_ref()?.known()).collect();
    if texts.is_empty() {
        texts.push(parsed.operands.first().and_then(Arg::known));
    }
    let dialect = dialect.filter(|_| parsed.unexplained.is_none() && !parsed.open);
    let flag_for =
        |role| parsed.spec.as_ref()?.flags.taking(role)?.names.into_iter().find(|name| name.starts_with("--"));
    let exclusion = flag_for(Role::Exclude).map(|flag| flag + "='{}'");
    Some(Rc::new(Query {
        patterns: texts.into_iter().map(|text| Some((dialect?, text?.to_owned()))).collect(),
        any_case,
        whole_words: parsed.has_any(&["--word-regexp"]),
        whole_lines: parsed.has_any(&["--line-regexp"]),
        exclusion: exclusion.or_else(|| flag_for(Role::Include).map(|flag| flag + "='!{}'")),
    }))
}
