//! Reading the `[[deny]]`, `[[defer]]`, `[[ask]]` and `[[allow]]` tables.

use super::reader::{Parsed, Reader, Section};
use super::{paths, patterns};
use crate::format::keys::{self, Field};
use crate::format::rule::{self, MATCHERS, OPTIONS};
use crate::format::{Matcher, Paths, Pattern, Rule};
use crate::model::Verdict;

type MatcherField = &'static Field<Option<Matcher>>;

fn matchers_in(table: &Section) -> impl Iterator<Item = MatcherField> {
    MATCHERS.iter().filter(|field| table.has(field.key.name))
}

impl Reader<'_> {
    /// The rules under `key`, which is the name of a verdict. `lenient` is the default for them.
    pub fn rules(&mut self, top: &Section, key: &str, lenient: bool) -> Vec<Rule> {
        let Some(verdict) = Verdict::named(key) else { return Vec::new() };
        let mut rules = Vec::new();
        for table in self.sections(top, key) {
            self.check_rule_keys(&table, verdict);
            let mut rule = Rule { verdict, lenient, origin: self.origin(table.span.clone()), ..Rule::default() };
            self.fill(&mut rule, &table, OPTIONS);
            // Several matchers are an error, and each still restricts. `except` belongs to the first.
            let mut except = rule.except.take();
            for field in matchers_in(&table) {
                self.check_filled(&table, field.key.name);
                let matcher = self.matcher(&table, field.key.name, field);
                rules.extend(matcher.map(|matcher| Rule { matcher, except: except.take(), ..rule.clone() }));
            }
        }
        rules
    }

    /// Reports keys that are unknown, missing or do not go together.
    fn check_rule_keys(&mut self, table: &Section, verdict: Verdict) {
        let all_known = self.check_keys(table, rule::keys(), "a rule");
        let mut given = matchers_in(table).map(|field| field.key.name);
        let matcher = given.next();
        if matcher.is_none() && all_known {
            let help = format!("add one of: {}", Vec::from_iter(rule::matcher_names()).join(", "));
            self.report(table.span.clone(), "this rule has nothing to match", help);
        }
        for (first, other) in given.filter_map(|other| Some((matcher?, other))) {
            let message = format!("a rule has one matcher, but this has both `{first}` and `{other}`");
            self.report(table.span_of(other), message, "write a rule for each");
        }
        for key in keys::of(OPTIONS).filter(|key| table.has(key.name)) {
            for (used, permitted) in [(matcher, key.matchers), (Some(verdict.name()), key.verdicts)] {
                if let Some(used) = used.filter(|used| !permitted.is_empty() && !permitted.contains(used)) {
                    let message = format!("`{}` cannot be used with `{used}`", key.name);
                    self.report(table.span_of(key.name), message, format!("it goes with: {}", permitted.join(", ")));
                }
            }
        }
    }

    /// The entries of `key`, in the syntax of the matcher `field`.
    fn matcher(&mut self, table: &Section, key: &str, field: MatcherField) -> Option<Matcher> {
        let mut matcher = None;
        (field.read)(&mut matcher, self, table, key);
        matcher
    }

    pub fn except(&mut self, table: &Section, key: &str) -> Option<Matcher> {
        match matchers_in(table).next()? {
            field if field.key.name == "effect" => self.list(table, key, patterns::command).map(Matcher::Command),
            field => self.matcher(table, key, field),
        }
    }

    /// The id that is given, or else the file's name and the rule's line.
    pub fn id(&mut self, table: &Section, key: &str) -> String {
        let Some(name) = self.name(table, key) else {
            let file_name = self.file.rsplit('/').next().unwrap_or_default();
            return format!("{file_name}:{}", self.origin(table.span.clone()).line);
        };
        self.ids.push(name.clone());
        name.text
    }

    pub fn overrides(&mut self, table: &Section, key: &str, own_id: &str) -> Vec<String> {
        let names = self.names(table, key).unwrap_or_default();
        if let Some(name) = names.iter().find(|name| name.text == own_id) {
            let help = "give this rule an id of its own".to_owned();
            self.problems.push(name.origin.problem("a rule cannot override itself", Some(help)));
        }
        self.overridden.extend_from_slice(&names);
        names.into_iter().map(|name| name.text).collect()
    }

    /// A list that narrows a rule. It must have an entry, and is left out whole if one has an error.
    pub fn condition<T>(&mut self, table: &Section, key: &str, parse: fn(&str) -> Parsed<T>) -> Vec<T> {
        self.whole(|reader| reader.filled_list(table, key, parse))
    }

    /// The same for path patterns.
    pub fn path_condition(&mut self, table: &Section, key: &str) -> Paths {
        self.check_filled(table, key);
        self.whole(|reader| reader.paths(table, key))
    }

    pub fn paths(&mut self, rule: &Section, key: &str) -> Option<Paths> {
        let mut all = Paths::default();
        self.each(rule, key, |reader, text, at| {
            if reader.expand(at, paths::most_bytes(text)) {
                paths::patterns(text)?.iter().for_each(|pattern| all.push(pattern));
            }
            Ok(())
        })?;
        Some(all)
    }

    pub fn input(&mut self, rule: &Section, key: &str) -> Vec<(String, Vec<Pattern>)> {
        let wanted = "a regex for each field, like { sql = '(?i)drop' }";
        let Some(input) = rule.get(key).and_then(|value| self.section(value, key, wanted)) else {
            return Vec::new();
        };
        if input.entries.is_empty() {
            self.report(input.span.clone(), "`input` is empty", format!("it takes {wanted}"));
        }
        let fields = input.by_name().into_iter();
        fields
            .map(|(field, entry)| (field.into(), self.condition(&entry, field, patterns::regex)))
            .filter(|(_, patterns)| !patterns.is_empty())
            .collect()
    }
}
