//! Typed access to TOML tables, which records each problem with its place and carries on.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;
use std::slice;

use toml_spanner::{Item, Key, TableStyle};

use super::patterns;
use crate::format::{Diagnostic, Name, Origin, did_you_mean, keys};

/// How many bytes a file's `{a,b}` patterns, flag sets and lists of names may grow to.
const MAX_EXPANSION: usize = 16 << 20;

/// A table, and the place of its header.
pub struct Section<'a> {
    pub entries: &'a [(Key<'a>, Item<'a>)],
    pub span: Range<usize>,
}

/// A problem that does not know its place yet.
#[derive(Debug)]
pub struct UnlocatedError {
    pub message: String,
    pub help: Option<String>,
}

pub struct Reader<'a> {
    pub file: &'a str,
    pub problems: Vec<Diagnostic>,
    source: &'a str,
    newlines: Vec<usize>,
    crlf: bool,
    pub expanded: usize,
    /// How many lines of the file stand above `source`.
    pub lines_before: usize,
}

impl<'a> Section<'a> {
    fn entry(&self, key: &str) -> Option<&'a (Key<'a>, Item<'a>)> {
        self.entries.iter().find(|(own, _)| own.name == key)
    }

    pub fn get(&self, key: &str) -> Option<&'a Item<'a>> {
        self.entry(key).map(|(_, value)| value)
    }

    pub fn has(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    /// Where `key` stands, or else the header.
    pub fn span_of(&self, key: &str) -> Range<usize> {
        self.entry(key).map_or(self.span.clone(), |(key, _)| key.span.range())
    }

    /// For a table whose keys the user makes up: each in order of name, with a section that holds it alone.
    pub fn by_name(&self) -> Vec<(&'a str, Self)> {
        let alone = |entry: &'a (Key, Item)| Self { entries: slice::from_ref(entry), span: self.span.clone() };
        let named: BTreeMap<_, _> = self.entries.iter().map(|entry| (entry.0.name, alone(entry))).collect();
        named.into_iter().collect()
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
pub fn choice<'a, T>(
    word: &str,
    what: &str,
    options: impl Iterator<Item = (&'a str, T)> + Clone,
) -> Result<T, UnlocatedError> {
    options.clone().find(|(name, _)| *name == word).map(|(_, value)| value).ok_or_else(|| {
        let names: Vec<_> = options.map(|(name, _)| name).collect();
        UnlocatedError::new(format!("`{word}` is no {what}")).help(nearest_or_all(word, &names))
    })
}

fn nearest_or_all(word: &str, names: &[&str]) -> String {
    did_you_mean(word, names.iter().copied()).unwrap_or_else(|| format!("use one of: {}", names.join(", ")))
}

impl<'a> Reader<'a> {
    pub fn new(file: &'a str, source: &'a str) -> Self {
        let newlines = source.match_indices('\n').map(|(at, _)| at).collect();
        Self { file, problems: Vec::new(), source, newlines, crlf: source.contains('\r'), expanded: 0, lines_before: 0 }
    }

    pub fn origin(&self, bytes: Range<usize>) -> Origin {
        let line = 1 + self.lines_before + self.newlines.partition_point(|&at| at < bytes.start);
        Origin { file: self.file.into(), line, bytes }
    }

    pub fn report(&mut self, bytes: Range<usize>, fault: UnlocatedError) {
        self.problems.push(self.origin(bytes).problem(fault.message, fault.help));
    }

    pub fn checked<T>(&mut self, bytes: Range<usize>, result: Result<T, UnlocatedError>) -> Option<T> {
        result.map_err(|fault| self.report(bytes, fault)).ok()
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
            let fault = UnlocatedError::new("the patterns and flags of this file expand to too much");
            self.report(bytes, fault.help("use wildcards in place of long lists of alternatives"));
        }
        self.has_room()
    }

    pub fn has_room(&self) -> bool {
        self.expanded <= MAX_EXPANSION
    }

    /// Reports the keys that `what` does not take, and says whether there were none.
    pub fn check_keys(&mut self, section: &Section, known: &[&str], what: &str) -> bool {
        let before = self.problems.len();
        for (key, _) in section.entries.iter().filter(|(key, _)| !known.contains(&key.name)) {
            let word = key.name;
            let help = if keys::DOCUMENT.contains(&word) && did_you_mean(word, known.iter().copied()).is_none() {
                "it belongs at the top of the file, above the first table".into()
            } else if known == keys::DOCUMENT && keys::MATCHERS.contains(&word) {
                "it belongs in a rule, under a header like [[deny]]".into()
            } else {
                nearest_or_all(word, known)
            };
            self.report(key.span.range(), UnlocatedError::new(format!("unknown key `{word}` in {what}")).help(help));
        }
        self.problems.len() == before
    }

    fn mistyped(&mut self, value: &Item, key: &str, wanted: &str) {
        let found = value.type_str();
        let article = if found.starts_with(['a', 'i']) { "an" } else { "a" };
        let fault =
            UnlocatedError::new(format!("`{key}` cannot hold {article} {found}")).help(format!("it takes {wanted}"));
        self.report(value.span().range(), fault);
    }

    pub fn section<'v>(&mut self, value: &'v Item<'v>, key: &str, wanted: &str) -> Option<Section<'v>> {
        let Some(table) = value.as_table() else {
            self.mistyped(value, key, wanted);
            return None;
        };
        let span = match table.style() {
            TableStyle::Header => table.span().extract_header_span(self.source.as_bytes()),
            TableStyle::Implicit | TableStyle::Dotted | TableStyle::Inline => table.span(),
        };
        Some(Section { entries: table.entries(), span: span.range() })
    }

    /// The tables of `[[key]]`.
    pub fn sections<'v>(&mut self, section: &Section<'v>, key: &str) -> Vec<Section<'v>> {
        let Some(value) = section.get(key) else { return Vec::new() };
        let wanted = ["tables, each under a header in double brackets: [[", key, "]]"].concat();
        let Some(items) = value.as_array() else {
            self.mistyped(value, key, &wanted);
            // `[deny]` still says what to deny.
            return Vec::from_iter(value.as_table().and_then(|_| self.section(value, key, &wanted)));
        };
        items.iter().filter_map(|item| self.section(item, key, &wanted)).collect()
    }

    pub fn switch(&mut self, section: &Section, key: &str) -> Option<bool> {
        let value = section.get(key)?;
        let truth = value.as_bool();
        if truth.is_none() {
            self.mistyped(value, key, "true or false, without quotes");
        }
        truth
    }

    pub fn count(&mut self, section: &Section, key: &str) -> Option<usize> {
        let value = section.get(key)?;
        let count = value.as_u64().and_then(|number| usize::try_from(number).ok());
        if count.is_none() {
            self.mistyped(value, key, "a count, like 2");
        }
        count
    }

    fn text<'v>(&mut self, value: &'v Item, key: &str, wanted: &str) -> Option<Cow<'v, str>> {
        let Some(text) = value.as_str() else {
            self.mistyped(value, key, wanted);
            return None;
        };
        // A multi-line string keeps the line endings that it was saved with.
        Some(if self.crlf { text.replace("\r\n", "\n").into() } else { text.into() })
    }

    /// The one string of `key`, parsed.
    pub fn one<T>(
        &mut self,
        section: &Section,
        key: &str,
        parse: impl Fn(&str) -> Result<T, UnlocatedError>,
    ) -> Option<T> {
        let value = section.get(key)?;
        let text = self.text(value, key, "one string")?;
        self.checked(value.span().range(), parse(&text))
    }

    /// What `take` makes of each string of `key`, which holds a list or one string.
    pub fn each<T>(
        &mut self,
        section: &Section,
        key: &str,
        mut take: impl FnMut(&mut Self, &str, Range<usize>) -> Result<T, UnlocatedError>,
    ) -> Option<Vec<T>> {
        let value = section.get(key)?;
        let items = value.as_array().map_or(slice::from_ref(value), |items| items.as_slice());
        let mut taken = Vec::with_capacity(items.len());
        for item in items {
            if let Some(text) = self.text(item, key, "a string or a list of strings") {
                let result = take(self, &text, item.span().range());
                taken.extend(self.checked(item.span().range(), result));
            }
        }
        Some(taken)
    }

    pub fn list<T>(
        &mut self,
        section: &Section,
        key: &str,
        parse: fn(&str) -> Result<T, UnlocatedError>,
    ) -> Option<Vec<T>> {
        self.each(section, key, |_, text, _| parse(text))
    }

    /// A list that would be a mistake if it were empty.
    pub fn filled_list<T>(
        &mut self,
        section: &Section,
        key: &str,
        parse: fn(&str) -> Result<T, UnlocatedError>,
    ) -> Option<Vec<T>> {
        self.check_filled(section, key);
        self.list(section, key, parse)
    }

    pub fn check_filled(&mut self, section: &Section, key: &str) {
        if let Some(value) = section.get(key).filter(|value| value.as_array().is_some_and(|a| a.is_empty())) {
            self.report(
                value.span().range(),
                UnlocatedError::new(format!("`{key}` is empty")).help("give it an entry or take it out"),
            );
        }
    }

    pub fn name(&mut self, section: &Section, key: &str) -> Option<Name> {
        let text = self.one(section, key, patterns::text)?;
        Some(Name { text, origin: self.origin(section.get(key)?.span().range()) })
    }

    pub fn names(&mut self, section: &Section, key: &str) -> Option<Vec<Name>> {
        self.each(section, key, |reader, text, at| Ok(Name { text: patterns::text(text)?, origin: reader.origin(at) }))
    }
}
