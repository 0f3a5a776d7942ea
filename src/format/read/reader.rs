//! Typed access to TOML tables, which records each problem with its place and carries on.

use std::borrow::Cow;
use std::ops::Range;
use std::slice;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::patterns;
use crate::format::keys::{self, Field, Key};
use crate::format::{Diagnostic, Name, Origin, did_you_mean, document, rule};
use crate::model::Verdict;

/// How many bytes a file's `{a,b}` patterns, flag sets and lists of names may grow to.
const MAX_EXPANSION: usize = 16 << 20;

pub type Item<'a> = Spanned<DeValue<'a>>;
type Convert<'a, T> = fn(&'a DeValue<'a>) -> Option<T>;

/// A table, and the place of its header, which for the top level is empty.
pub struct Section<'a> {
    /// In order of name.
    pub entries: Vec<Entry<'a>>,
    pub span: Range<usize>,
}

/// A key with its place, and its value.
#[derive(Clone)]
pub struct Entry<'a> {
    pub name: &'a str,
    span: Range<usize>,
    pub value: &'a Item<'a>,
}

/// A [`Diagnostic`] without its place in the file.
#[derive(Debug)]
pub struct UnlocatedError {
    pub message: String,
    pub help: Option<String>,
}

/// What a string of the file means, or why it means nothing.
pub type Parsed<T> = Result<T, UnlocatedError>;

#[derive(Default)]
pub struct Reader<'a> {
    pub file: &'a str,
    pub problems: Vec<Diagnostic>,
    /// The ids that rules have been given so far.
    pub ids: Vec<Name>,
    /// The ids that their `overrides` have named.
    pub overridden: Vec<Name>,
    newlines: Vec<usize>,
    crlf: bool,
    pub expanded: usize,
    /// How many lines of the file come before the text that is read.
    pub lines_before: usize,
}

impl<'a> Section<'a> {
    pub fn new(table: &'a DeTable<'a>, span: Range<usize>) -> Self {
        let entries = table.iter().map(|(key, value)| Entry { name: key.get_ref(), span: key.span(), value });
        Self { entries: entries.collect(), span }
    }

    fn entry(&self, key: &str) -> Option<&Entry<'a>> {
        self.entries.iter().find(|entry| entry.name == key)
    }

    pub fn get(&self, key: &str) -> Option<&'a Item<'a>> {
        self.entry(key).map(|entry| entry.value)
    }

    pub fn has(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    /// The span of `key`, or else of the header.
    pub fn span_of(&self, key: &str) -> Range<usize> {
        self.entry(key).map_or(self.span.clone(), |entry| entry.span.clone())
    }

    /// For a table whose keys the user makes up: each in order of name, with a section that holds it alone.
    pub fn by_name(&self) -> Vec<(&'a str, Self)> {
        let alone = |entry: &Entry<'a>| Self { entries: vec![entry.clone()], span: self.span.clone() };
        self.entries.iter().map(|entry| (entry.name, alone(entry))).collect()
    }
}

/// Roughly the bytes that a value takes in its file. The span of a table under a header covers only that header.
pub fn size_of_value(value: &Item) -> usize {
    match value.get_ref() {
        DeValue::Array(items) => items.iter().map(size_of_value).sum(),
        DeValue::Table(table) => table.values().map(size_of_value).sum(),
        _ => value.span().len(),
    }
}

impl UnlocatedError {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), help: None }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }
}

/// The value that `word` names among `options`.
pub fn choice<'a, T>(word: &str, what: &str, options: impl Iterator<Item = (&'a str, T)> + Clone) -> Parsed<T> {
    options.clone().find(|(name, _)| *name == word).map(|(_, value)| value).ok_or_else(|| {
        let names: Vec<_> = options.map(|(name, _)| name).collect();
        UnlocatedError::new(format!("unknown {what} `{word}`")).help(nearest_or_all(word, &names))
    })
}

fn nearest_or_all(word: &str, names: &[&str]) -> String {
    did_you_mean(word, names.iter().copied()).unwrap_or_else(|| format!("use one of: {}", names.join(", ")))
}

impl<'a> Reader<'a> {
    pub fn new(file: &'a str, source: &str) -> Self {
        let newlines = source.match_indices('\n').map(|(at, _)| at).collect();
        Self { file, newlines, crlf: source.contains('\r'), ..Self::default() }
    }

    pub fn origin(&self, bytes: Range<usize>) -> Origin {
        let line = 1 + self.lines_before + self.newlines.partition_point(|&at| at < bytes.start);
        Origin { file: self.file.into(), line, bytes }
    }

    pub fn report(&mut self, bytes: Range<usize>, message: impl Into<String>, help: impl Into<String>) {
        self.problems.push(self.origin(bytes).problem(message, Some(help.into())));
    }

    pub fn checked<T>(&mut self, bytes: Range<usize>, result: Parsed<T>) -> Option<T> {
        result.map_err(|error| self.problems.push(self.origin(bytes).problem(error.message, error.help))).ok()
    }

    /// What `read` gives, or nothing if it meets a problem.
    pub fn whole<T: Default>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> T {
        let before = self.problems.len();
        let value = read(self);
        value.filter(|_| self.problems.len() == before).unwrap_or_default()
    }

    /// Counts `size` more bytes of expansion, and says whether there was room.
    pub fn expand(&mut self, bytes: Range<usize>, size: usize) -> bool {
        let had_room = self.has_room();
        self.expanded = self.expanded.saturating_add(size);
        if had_room && !self.has_room() {
            let message = "the patterns and flags of this file are too large once expanded";
            self.report(bytes, message, "use wildcards in place of long lists of alternatives");
        }
        self.has_room()
    }

    pub fn has_room(&self) -> bool {
        self.expanded <= MAX_EXPANSION
    }

    /// Reads each of `fields` from `section` into `target`.
    pub(in crate::format) fn fill<T>(&mut self, target: &mut T, section: &Section, fields: &[Field<T>]) {
        for field in fields {
            (field.read)(target, self, section, field.key.name);
        }
    }

    /// Reports the keys that `what` does not take, and says whether there were none.
    pub fn check_keys<'k>(
        &mut self,
        section: &Section,
        known: impl Iterator<Item = &'k Key> + Clone,
        what: &str,
    ) -> bool {
        let before = self.problems.len();
        let known = known.map(|key| key.name);
        for entry in section.entries.iter().filter(|entry| !known.clone().any(|name| name == entry.name)) {
            let word = entry.name;
            let is_top_level_key = keys::of(document::TOP_LEVEL).any(|key| key.name == word);
            let help = if is_top_level_key && did_you_mean(word, known.clone()).is_none() {
                "it belongs at the top of the file, above the first table".into()
            } else if section.span.is_empty() && rule::matcher_names().any(|name| name == word) {
                "it belongs in a rule, under a header like [[deny]]".into()
            } else {
                nearest_or_all(word, &Vec::from_iter(known.clone()))
            };
            self.report(entry.span.clone(), format!("unknown key `{word}` in {what}"), help);
        }
        self.problems.len() == before
    }

    /// What `convert` makes of the value of `key`. If nothing, it reports that the key takes what is `wanted`.
    fn typed<'v, T>(&mut self, value: &'v Item<'v>, key: &str, wanted: &str, convert: Convert<'v, T>) -> Option<T> {
        let converted = convert(value.get_ref());
        if converted.is_none() {
            let found = value.get_ref().type_str();
            let article = if found.starts_with(['a', 'i']) { "an" } else { "a" };
            self.report(value.span(), format!("`{key}` cannot hold {article} {found}"), format!("it takes {wanted}"));
        }
        converted
    }

    pub fn section<'v>(&mut self, value: &'v Item<'v>, key: &str, wanted: &str) -> Option<Section<'v>> {
        Some(Section::new(self.typed(value, key, wanted, DeValue::as_table)?, value.span()))
    }

    /// The tables of `[[key]]`.
    pub fn sections<'v>(&mut self, section: &Section<'v>, key: &str) -> Vec<Section<'v>> {
        let Some(value) = section.get(key) else { return Vec::new() };
        let wanted = ["tables, each under a header in double brackets: [[", key, "]]"].concat();
        let Some(items) = self.typed(value, key, &wanted, DeValue::as_array) else {
            // `[deny]` still says what to deny.
            return Vec::from_iter(value.get_ref().as_table().and_then(|_| self.section(value, key, &wanted)));
        };
        items.iter().filter_map(|item| self.section(item, key, &wanted)).collect()
    }

    pub fn switch(&mut self, section: &Section, key: &str) -> Option<bool> {
        self.typed(section.get(key)?, key, "true or false, without quotes", DeValue::as_bool)
    }

    pub fn count(&mut self, section: &Section, key: &str) -> Option<usize> {
        self.typed(section.get(key)?, key, "a count, like 2", |value| {
            value.as_integer().and_then(|number| usize::from_str_radix(number.as_str(), number.radix()).ok())
        })
    }

    fn text<'v>(&mut self, value: &'v Item<'v>, key: &str, wanted: &str) -> Option<Cow<'v, str>> {
        let text = self.typed(value, key, wanted, DeValue::as_str)?;
        // A multi-line string keeps the line endings that it was saved with.
        Some(if self.crlf { text.replace("\r\n", "\n").into() } else { text.into() })
    }

    /// The one string of `key`, parsed.
    pub fn one<T>(&mut self, section: &Section, key: &str, parse: impl Fn(&str) -> Parsed<T>) -> Option<T> {
        let value = section.get(key)?;
        let text = self.text(value, key, "one string")?;
        self.checked(value.span(), parse(&text))
    }

    /// What `take` makes of each string of `key`, which holds a list or one string.
    pub fn each<T>(
        &mut self,
        section: &Section,
        key: &str,
        mut take: impl FnMut(&mut Self, &str, Range<usize>) -> Parsed<T>,
    ) -> Option<Vec<T>> {
        let value = section.get(key)?;
        let items = value.get_ref().as_array().map_or(slice::from_ref(value), |items| &items[..]);
        let mut taken = Vec::with_capacity(items.len());
        for item in items {
            if let Some(text) = self.text(item, key, "a string or a list of strings") {
                let result = take(self, &text, item.span());
                taken.extend(self.checked(item.span(), result));
            }
        }
        Some(taken)
    }

    pub fn list<T>(&mut self, section: &Section, key: &str, parse: fn(&str) -> Parsed<T>) -> Option<Vec<T>> {
        self.each(section, key, |_, text, _| parse(text))
    }

    /// A list that would be a mistake if it were empty.
    pub fn filled_list<T>(&mut self, section: &Section, key: &str, parse: fn(&str) -> Parsed<T>) -> Option<Vec<T>> {
        self.check_filled(section, key);
        self.list(section, key, parse)
    }

    pub fn check_filled(&mut self, section: &Section, key: &str) {
        if let Some(value) = section.get(key).filter(|value| value.get_ref().as_array().is_some_and(|a| a.is_empty())) {
            self.report(value.span(), format!("`{key}` is empty"), "add an entry or remove the key");
        }
    }

    pub fn verdict(&mut self, section: &Section, key: &str, mildest: Verdict) -> Option<Verdict> {
        let named = document::verdicts_from(mildest).map(|verdict| (verdict.name(), verdict));
        self.one(section, key, |word| {
            let error = |error| UnlocatedError { message: format!("`{key}` cannot be `{word}`"), ..error };
            choice(word, "verdict", named.clone()).map_err(error)
        })
    }

    pub fn name(&mut self, section: &Section, key: &str) -> Option<Name> {
        let text = self.one(section, key, patterns::text)?;
        Some(Name { text, origin: self.origin(section.get(key)?.span()) })
    }

    pub fn names(&mut self, section: &Section, key: &str) -> Option<Vec<Name>> {
        self.each(section, key, |reader, text, at| Ok(Name { text: patterns::text(text)?, origin: reader.origin(at) }))
    }
}
