//! Users' regular expressions, compiled only when they can match.

use std::cell::RefCell;

use regex::bytes::{Regex, RegexBuilder};
use serde_json::Value;

use super::Match;
use crate::analysis::Map;
use crate::format::{Pattern, Rule, Strings};

/// By source, and by whether it was compiled for Unicode. `None` if it is too large to compile.
#[derive(Default)]
pub struct Regexes(RefCell<Map<(String, bool), Option<Regex>>>);

/// The patterns whose literals do not rule the text out.
fn candidates<'a>(patterns: &'a [Pattern], text: &str) -> impl Iterator<Item = &'a Pattern> {
    let has_one = move |literals: &Strings| literals.iter().any(|literal| text.contains(literal));
    let is_open = move |pattern: &Pattern| pattern.literals_need_ascii && !text.is_ascii();
    patterns.iter().filter(move |pattern| is_open(pattern) || pattern.literals.iter().all(has_one))
}

/// False only if no pattern matches any part of the text.
pub(super) fn could_match(patterns: &[Pattern], text: &str) -> bool {
    candidates(patterns, text).next().is_some()
}

impl Regexes {
    /// `Possible` for a pattern that is too large to compile.
    pub fn matches(&self, patterns: &[Pattern], text: &str) -> Match {
        let mut compiled = self.0.borrow_mut();
        let each = candidates(patterns, text).map(|Pattern { source, is_ascii, .. }| {
            let unicode = !(*is_ascii && text.is_ascii());
            let compile = || RegexBuilder::new(source).unicode(unicode).build().ok();
            let regex = compiled.entry((source.clone(), unicode)).or_insert_with(compile);
            regex.as_ref().map_or(Match::Possible, |regex| regex.is_match(text.as_bytes()).into())
        });
        each.max().unwrap_or(Match::No)
    }

    /// Whether the call's input meets a rule's `input`. A field that is not text is matched as JSON.
    pub fn input(&self, rule: &Rule, input: &Value) -> Match {
        let field = |(name, patterns): &(String, Vec<Pattern>)| match input.get(name) {
            None => Match::No,
            Some(Value::String(text)) => self.matches(patterns, text),
            // A restriction sees each string as the tool will, without JSON's escapes.
            Some(value) if rule.verdict.stops() => {
                self.matches(patterns, &value.to_string()).max(self.any_string(patterns, value))
            }
            Some(value) => self.matches(patterns, &value.to_string()),
        };
        rule.input.iter().map(field).min().unwrap_or(Match::Yes)
    }

    fn any_string(&self, patterns: &[Pattern], value: &Value) -> Match {
        let each = |value| self.any_string(patterns, value);
        match value {
            Value::String(text) => self.matches(patterns, text),
            Value::Array(values) => values.iter().map(each).max().unwrap_or(Match::No),
            Value::Object(fields) => fields.values().map(each).max().unwrap_or(Match::No),
            Value::Null | Value::Bool(_) | Value::Number(_) => Match::No,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matches(source: &str, text: &str) -> Match {
        Regexes::default().matches(&[Pattern::parse(source).unwrap()], text)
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
            (r"^a\db", "a٣b", "aéb"),
            (r"^a\sb", "a\u{a0}b", "aéb"),
            (r"^a[\w--[:alnum:]]b", "aéb", "a€b"),
            (r"^a[^\D]b", "a٣b", "aéb"),
            (r"^a[^b]c.d\we$", "aécédée", "abcédée"),
            ("^a(?si:k)b", "a\u{212a}b", "aéb"),
            (r"(?-u)\w", "e", "é"),
            (r"^\p{Greek}+\p{Lu}$", "αβC", "abC"),
            (r"^\pL\P{L}$", "a1", "ab"),
            (r"^\w{300}$", &"a".repeat(300), "a"),
            (&format!("(?i){}", "\u{212a}".repeat(40)), &"k".repeat(40), &"k".repeat(39)),
            (r"\brm\b", "é rm", "érm"),
            (r"\p{Nd}\P{White_Space}\p{gc!=digit}", "٣xx", "٣x٣"),
        ] {
            assert_eq!([matches(source, matched), matches(source, unmatched)], [Match::Yes, Match::No], "{source}");
        }
    }

    #[test]
    fn literals_rule_out_text_that_is_not_ascii() {
        let patterns = [Pattern::parse(r"^(?:npm|pnpm) \w+ .*--global\b").unwrap()];
        assert!(!could_match(&patterns, "echo ✓ --global "));
        assert!(could_match(&patterns, "npm i ✓ --global x"));
    }

    #[test]
    fn a_regex_too_large_to_compile_may_match() {
        assert_eq!(
            [matches(&r"\w".repeat(1000), "é"), matches("(a{1000}){1000}", &"a".repeat(100))],
            [Match::Possible; 2]
        );
    }
}
