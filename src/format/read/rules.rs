//! Reading the `[[deny]]`, `[[defer]]`, `[[ask]]` and `[[allow]]` tables.

use super::reader::{Reader, Section, UnlocatedError};
use super::{paths, patterns};
use crate::format::{Document, Example, Matcher, Paths, Pattern, Rule, keys};
use crate::model::Verdict;

/// The keys that mean something only beside certain matchers.
const PARTNERS: &[(&str, &[&str])] = &[
    ("exact", &["command"]),
    ("env", &["command", "regex"]),
    ("cwd", &["command", "regex"]),
    ("branch", &["command", "regex"]),
    ("within", &["command", "regex", "effect"]),
    ("if_secret", &["read"]),
    ("recursive", &["read", "write", "delete"]),
];

impl Reader<'_> {
    pub(super) fn rules(&mut self, top: &Section, document: &mut Document) {
        let mut sections = Vec::new();
        for verdict in [Verdict::Deny, Verdict::Defer, Verdict::Ask, Verdict::Allow] {
            sections.extend(self.sections(top, verdict.name()).into_iter().map(|section| (verdict, section)));
        }
        sections.sort_by_key(|(_, section)| section.span.start);
        document.rules.reserve_exact(sections.len());
        for (verdict, section) in sections {
            let rule = self.rule(&section, verdict, document);
            // Several matchers are an error, and each still restricts.
            let kinds = keys::MATCHERS.iter().filter(|kind| section.has(kind)).skip(1);
            let further = kinds.filter_map(|kind| {
                Some(Rule { matcher: self.matcher(&section, kind, kind)?, except: None, ..rule.clone()? })
            });
            let further: Vec<_> = further.collect();
            document.rules.extend(rule.into_iter().chain(further));
        }
    }

    fn rule(&mut self, rule: &Section, verdict: Verdict, document: &mut Document) -> Option<Rule> {
        let kind = self.matcher_key(rule);
        let origin = self.origin(rule.span.clone());
        let name = self.name(rule, "id");
        let id = name.as_ref().map_or_else(
            || format!("{}:{}", self.file.rsplit('/').next().unwrap_or_default(), origin.line),
            |name| name.text.clone(),
        );
        document.ids.extend(name);

        let overridden = self.names(rule, "overrides").unwrap_or_default();
        if let Some(name) = overridden.iter().find(|name| name.text == id) {
            let help = "give this rule an id of its own".to_owned();
            self.problems.push(name.origin.problem("a rule cannot override itself", Some(help)));
        }
        let overrides = overridden.iter().map(|name| name.text.clone()).collect();
        document.overridden.extend(overridden);

        self.check_filled(rule, "within");
        // A condition with an error is left out whole, so that a restriction matches no less than was meant.
        let within = self.whole(|this| this.paths(rule, "within"));
        self.check_filled(rule, "if_secret");
        let if_secret = self.paths(rule, "if_secret").unwrap_or_default();
        if verdict == Verdict::Allow && rule.has("if_secret") {
            let fault = UnlocatedError::new("`if_secret` means nothing in an allow");
            self.report(rule.span_of("if_secret"), fault.help("it goes with: deny, defer, ask"));
        }
        let (env, cwd) = (self.list(rule, "env", patterns::text), self.one(rule, "cwd", paths::folder));
        for key in ["env", "cwd"].into_iter().filter(|key| verdict.stops() && rule.has(key)) {
            let fault = UnlocatedError::new(format!("`{key}` goes only in an [[allow]]"));
            self.report(rule.span_of(key), fault.help("a `regex` matches assignments, and `within` matches paths"));
        }
        let exact = self.switch(rule, "exact").unwrap_or_default();
        let recursive = self.switch(rule, "recursive").unwrap_or_default();
        let branches = self.whole(|this| this.filled_list(rule, "branch", patterns::text));
        let input = self.input(rule);
        let agents = self.whole(|this| this.filled_list(rule, "agent", patterns::text));
        let modes = self.whole(|this| this.filled_list(rule, "mode", patterns::mode));
        let reason = self.one(rule, "reason", |reason| patterns::text(reason.trim()));
        let (examples, not_examples) = (self.examples(rule, "examples"), self.examples(rule, "not_examples"));

        let kind = kind?;
        self.check_filled(rule, kind);
        Some(Rule {
            id,
            verdict,
            matcher: self.matcher(rule, kind, kind)?,
            except: self.matcher(rule, "except", if kind == "effect" { "command" } else { kind }),
            exact,
            within,
            if_secret,
            env,
            cwd,
            recursive,
            branches,
            input,
            agents,
            modes,
            overrides,
            reason,
            examples,
            not_examples,
            origin,
            preset: false,
        })
    }

    /// Which matcher the rule has, once its keys are known to fit together.
    fn matcher_key(&mut self, rule: &Section) -> Option<&'static str> {
        let spelt_right = self.check_keys(rule, keys::RULE, "a rule");
        let mut given = keys::MATCHERS.iter().copied().filter(|key| rule.has(key));
        let Some(kind) = given.next() else {
            if spelt_right {
                let help = format!("add one of: {}", keys::MATCHERS.join(", "));
                self.report(rule.span.clone(), UnlocatedError::new("this rule has nothing to match").help(help));
            }
            return None;
        };
        for other in given {
            let fault =
                UnlocatedError::new(format!("a rule has one matcher, but this has both `{kind}` and `{other}`"));
            self.report(rule.span_of(other), fault.help("write a rule for each"));
        }
        for (key, partners) in PARTNERS.iter().filter(|(key, partners)| rule.has(key) && !partners.contains(&kind)) {
            let fault = UnlocatedError::new(format!("`{key}` means nothing beside `{kind}`"));
            self.report(rule.span_of(key), fault.help(format!("it goes with: {}", partners.join(", "))));
        }
        Some(kind)
    }

    /// The entries of `key`, in the syntax of the matcher `kind`.
    fn matcher(&mut self, rule: &Section, key: &str, kind: &str) -> Option<Matcher> {
        match kind {
            "command" => self.list(rule, key, patterns::command).map(Matcher::Command),
            "regex" => self.list(rule, key, patterns::regex).map(Matcher::Regex),
            "read" => self.paths(rule, key).map(Matcher::Read),
            "write" => self.paths(rule, key).map(Matcher::Write),
            "delete" => self.paths(rule, key).map(Matcher::Delete),
            "host" => self.list(rule, key, patterns::host).map(Matcher::Host),
            "tool" => self.list(rule, key, patterns::tool).map(Matcher::Tool),
            _ => self.list(rule, key, patterns::effect).map(Matcher::Effect),
        }
    }

    fn paths(&mut self, rule: &Section, key: &str) -> Option<Paths> {
        let mut all = Paths::default();
        self.each(rule, key, |reader, text, at| {
            if reader.expand(at, paths::most_bytes(text)) {
                paths::patterns(text)?.iter().for_each(|pattern| all.push(pattern));
            }
            Ok(())
        })?;
        Some(all)
    }

    fn input(&mut self, rule: &Section) -> Vec<(String, Vec<Pattern>)> {
        let wanted = "a regex for each field, like { sql = '(?i)drop' }";
        let Some(input) = rule.get("input").and_then(|value| self.section(value, "input", wanted)) else {
            return Vec::new();
        };
        if input.entries.is_empty() {
            self.report(input.span.clone(), UnlocatedError::new("`input` is empty").help(format!("it takes {wanted}")));
        }
        let fields = input.by_name().into_iter();
        fields
            .map(|(field, entry)| (field.into(), self.whole(|this| this.filled_list(&entry, field, patterns::regex))))
            .filter(|(_, patterns)| !patterns.is_empty())
            .collect()
    }

    fn examples(&mut self, rule: &Section, key: &str) -> Vec<Example> {
        let examples = self.names(rule, key).unwrap_or_default();
        examples.into_iter().map(|name| Example { command: name.text, origin: name.origin }).collect()
    }
}
