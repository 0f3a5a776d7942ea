//! Users' regular expressions, compiled only when they can match.

use std::cell::RefCell;

use regex_automata::nfa::thompson::pikevm::{Cache, PikeVM};
use regex_automata::nfa::thompson::{Compiler, Config, WhichCaptures};
use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind};
use serde_json::Value;

use super::Match;
use crate::analysis::Map;
use crate::format::{Alphabet, Pattern, Rule};

pub(super) const UNICODE: Alphabet = include!(concat!(env!("OUT_DIR"), "/unicode.rs"));
const MAX_COMPILED_BYTES: usize = 10 << 20;

/// By source, and by whether it was compiled for ASCII text alone.
#[derive(Default)]
pub(super) struct Regexes(RefCell<Map<(String, bool), Option<Compiled>>>);

struct Compiled(PikeVM, Cache);

impl Compiled {
    fn new(source: &str, is_ascii: bool) -> Option<Self> {
        let tree =
            if is_ascii { Alphabet::ASCII.parse(source).map(|tree| for_ascii(&tree)) } else { UNICODE.parse(source) }
                .ok()?;
        let config = Config::new().nfa_size_limit(Some(MAX_COMPILED_BYTES)).which_captures(WhichCaptures::Implicit);
        let automaton = Compiler::new().configure(config).build_from_hir(&tree).ok()?;
        let machine = PikeVM::new_from_nfa(automaton).ok()?;
        let cache = machine.create_cache();
        Some(Self(machine, cache))
    }
}

/// Cuts each class down to ASCII, since even `.` is slow to compile for all of UTF-8.
fn for_ascii(tree: &Hir) -> Hir {
    match tree.kind() {
        HirKind::Empty | HirKind::Literal(_) | HirKind::Look(_) | HirKind::Class(Class::Bytes(_)) => tree.clone(),
        HirKind::Class(Class::Unicode(set)) => {
            let mut ascii = ClassUnicode::new([ClassUnicodeRange::new('\0', '\x7f')]);
            ascii.intersect(set);
            Hir::class(Class::Unicode(ascii))
        }
        HirKind::Repetition(repetition) => Hir::repetition(repetition.with(for_ascii(&repetition.sub))),
        HirKind::Capture(group) => for_ascii(&group.sub),
        HirKind::Concat(parts) => Hir::concat(parts.iter().map(for_ascii).collect()),
        HirKind::Alternation(branches) => Hir::alternation(branches.iter().map(for_ascii).collect()),
    }
}

/// The patterns whose needles do not rule the text out.
fn candidates<'a>(patterns: &'a [Pattern], text: &str) -> impl Iterator<Item = &'a Pattern> {
    let lower = text.is_ascii().then(|| text.to_ascii_lowercase());
    patterns.iter().filter(move |pattern| {
        let holds = |text: &String| pattern.needles.iter().all(|list| list.iter().any(|needle| text.contains(needle)));
        lower.as_ref().is_none_or(holds)
    })
}

/// False only if no pattern matches any part of the text.
pub(super) fn could_match(patterns: &[Pattern], text: &str) -> bool {
    candidates(patterns, text).next().is_some()
}

impl Regexes {
    /// `Maybe` for a pattern that is too large to compile.
    pub fn fit(&self, patterns: &[Pattern], text: &str) -> Match {
        let mut compiled = self.0.borrow_mut();
        let is_ascii = text.is_ascii();
        let fits = candidates(patterns, text).map(|Pattern { source, .. }| {
            let regex = compiled.entry((source.clone(), is_ascii)).or_insert_with(|| Compiled::new(source, is_ascii));
            regex.as_mut().map_or(Match::Possible, |Compiled(machine, cache)| machine.is_match(cache, text).into())
        });
        fits.max().unwrap_or(Match::No)
    }

    /// Whether the call's input meets a rule's `input`. A field that is not text is matched as JSON.
    pub fn input(&self, rule: &Rule, input: &Value) -> Match {
        let field = |(name, patterns): &(String, Vec<Pattern>)| match input.get(name) {
            None => Match::No,
            Some(Value::String(text)) => self.fit(patterns, text),
            // A restriction sees each string as the tool will, without JSON's escapes.
            Some(value) if rule.verdict.stops() => {
                self.fit(patterns, &value.to_string()).max(self.any_string(patterns, value))
            }
            Some(value) => self.fit(patterns, &value.to_string()),
        };
        rule.input.iter().map(field).min().unwrap_or(Match::Yes)
    }

    fn any_string(&self, patterns: &[Pattern], value: &Value) -> Match {
        let each = |value| self.any_string(patterns, value);
        match value {
            Value::String(text) => self.fit(patterns, text),
            Value::Array(values) => values.iter().map(each).max().unwrap_or(Match::No),
            Value::Object(fields) => fields.values().map(each).max().unwrap_or(Match::No),
            Value::Null | Value::Bool(_) | Value::Number(_) => Match::No,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fit(source: &str, text: &str) -> Match {
        Regexes::default().fit(&[Pattern { source: source.into(), needles: Vec::new() }], text)
    }

    #[test]
    fn classes_and_cases_cover_all_of_unicode() {
        for (source, matched, unmatched) in [
            ("(?i)пароль", "ПАРОЛЬ", "парол"),
            ("(?i)^ks$", "\u{212a}\u{17f}", "\u{212a}ß"),
            (r"(?i)\x{212a}", "k", "c"),
            ("(?i)^[α-ω]+$", "Σςϴ", "ΣS"),
            ("(?i)[^é]", "e", "Éé"),
            ("(?i)[[:^upper:]]", "é", "aA\u{17f}"),
            ("(?i)[a-z--B]", "C", "bB"),
            ("(?i:a)b|(?i)c|d", "D", "AB"),
            ("(?i)a(?-i)b", "Ab", "AB"),
            ("(?i-u)k", "K", "\u{212a}"),
            (r"^\w\d\s$", "é٣\u{a0}", "é²\u{a0}"),
            (r"^\w\d\s$", "_9\u{b}", "-9 "),
            (r"[\W&&\S]", "€", "é \u{3000}"),
            (r"(?-u)\w", "e", "é"),
            (r"\brm\b", "é rm", "érm"),
            (r"\p{Nd}\P{White_Space}\p{gc!=digit}", "٣xx", "٣x٣"),
        ] {
            assert_eq!([fit(source, matched), fit(source, unmatched)], [Match::Yes, Match::No], "{source}");
        }
    }

    #[test]
    fn a_regex_too_large_to_compile_may_match() {
        assert_eq!([fit(&r"\w".repeat(100_000), "é"), fit("(a{1000}){1000}", "a")], [Match::Possible; 2]);
    }
}
