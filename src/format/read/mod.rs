//! Reading a policy file: its top level, agents and tests. Every problem is collected, none ends the reading.

mod flags;
mod needles;
mod paths;
mod patterns;
mod reader;
mod recover;
mod rules;
mod specs;

pub use patterns::MODES;

use std::collections::{BTreeMap, BTreeSet};
use std::mem::MaybeUninit;
use std::ops::Range;

use serde_json::json;
use toml_spanner::{Arena, Item, Value};

use self::reader::{Reader, Section, UnlocatedError, choice};
use super::{AgentTable, Diagnostic, Document, Log, Name, Test, keys};
use crate::model::Verdict;

/// How deeply a test's `input` may nest, which is as deeply as a payload's may.
const MAX_DEPTH: usize = 128;

impl Document {
    /// Reads `text`, which came from `file`. If there is any problem, the document holds only what could be read.
    pub fn read(file: &str, text: &str) -> (Self, Vec<Diagnostic>) {
        let mut reader = Reader::new(file, text);
        let arena = Arena::new();
        let parsed = toml_spanner::parse_recoverable(text, &arena);
        let document = if parsed.errors().is_empty() {
            reader.document(&Section { entries: parsed.table().entries(), span: 0..0 })
        } else {
            reader.syntax_errors(text, parsed.errors());
            Self::recover(file, text)
        };
        reader.problems.sort_by_key(|problem| problem.origin.bytes.start);
        (document, reader.problems)
    }

    /// The settings, rules and agents that can still be read in a text that is not valid TOML.
    fn recover(file: &str, text: &str) -> Self {
        let is_valid = |text: &str| toml_spanner::parse_recoverable(text, &Arena::new()).errors().is_empty();
        let mut expanded = 0;
        let read = |piece: recover::Piece| {
            let (mut reader, arena) = (Reader::new(file, &piece.text), Arena::new());
            (reader.lines_before, reader.expanded) = (piece.lines_before, expanded);
            let parsed = toml_spanner::parse_recoverable(&piece.text, &arena);
            let document = reader.document(&Section { entries: parsed.table().entries(), span: 0..0 });
            expanded = reader.expanded;
            document
        };
        let join = |mut all: Self, mut more: Self| {
            all.rules.append(&mut more.rules);
            all.agents.append(&mut more.agents);
            if let Some(mut names) = more.extends {
                all.extends.get_or_insert_default().append(&mut names);
            }
            Self { unmatched: all.unmatched.max(more.unmatched), on_ask: all.on_ask.max(more.on_ask), ..all }
        };
        recover::pieces(text, is_valid).into_iter().map(read).reduce(join).unwrap_or_default()
    }
}

impl Reader<'_> {
    fn syntax_errors(&mut self, text: &str, errors: &[toml_spanner::Error]) {
        let lines: Vec<_> = text.lines().collect();
        // What follows a line's first error is only its echo.
        let mut reported = BTreeSet::new();
        for error in errors {
            let Range { start, end } = error.span().range();
            let origin = self.origin(text.floor_char_boundary(start)..text.ceil_char_boundary(end));
            if reported.insert(origin.line) {
                let message = error.message(text);
                let help = syntax_help(&message, lines.get(origin.line - 1).unwrap_or(&""));
                self.problems.push(origin.problem(format!("this is not valid TOML: {message}"), help));
            }
        }
    }

    fn document(&mut self, top: &Section) -> Document {
        self.check_keys(top, keys::DOCUMENT, "a policy");
        let mut document = Document {
            file: self.file.into(),
            extends: self.names(top, "extends"),
            unmatched: self.unmatched(top),
            on_ask: self.one(top, "on_ask", |word| verdict(word, &[Verdict::Defer, Verdict::Deny])),
            roots: self.list(top, "roots", paths::folder).unwrap_or_default(),
            disable: self.names(top, "disable").unwrap_or_default(),
            agents: self.agents(top),
            tests: self.sections(top, "test").iter().filter_map(|test| self.test(test)).collect(),
            specs: self.specs(top),
            log: self.one(top, "log", |word| choice(word, "log level", Log::NAMED.iter().copied())),
            notify: self.notify(top),
            brief: self.switch(top, "brief"),
            ..Document::default()
        };
        self.rules(top, &mut document);
        self.check_ids(&document.ids);
        document
    }

    fn unmatched(&mut self, section: &Section) -> Option<Verdict> {
        let verdicts = [Verdict::Pass, Verdict::Ask, Verdict::Defer, Verdict::Deny];
        self.one(section, "unmatched", |word| verdict(word, &verdicts))
    }

    fn notify(&mut self, top: &Section) -> Option<Vec<String>> {
        let value = top.get("notify")?;
        let words = self.filled_list(top, "notify", |word| Ok(word.to_owned()))?;
        let unsplit = value.as_str().is_some_and(|text| text.contains(char::is_whitespace));
        if unsplit || words.first().is_some_and(String::is_empty) {
            let fault = UnlocatedError::new("`notify` takes a program and its arguments, and starts no shell");
            self.report(
                value.span().range(),
                fault.help(r#"write a list, like ["notify-send", "An agent is waiting"]"#),
            );
        }
        Some(words)
    }

    fn check_ids(&mut self, ids: &[Name]) {
        let mut lines = BTreeMap::new();
        for id in ids {
            if let Some(line) = lines.insert(&id.text, id.origin.line) {
                let help = format!("the rule on line {line} has it too; give each its own");
                self.problems.push(id.origin.problem(format!("the id `{}` is used twice", id.text), Some(help)));
            }
        }
    }

    fn agents(&mut self, top: &Section) -> Vec<AgentTable> {
        const FORM: &str = "a table for each agent, like [agent.reviewer]";
        let Some(all) = top.get("agent").and_then(|value| self.section(value, "agent", FORM)) else {
            return Vec::new();
        };
        let mut agents = Vec::new();
        for (name, entry) in all.by_name() {
            let Some(agent) = entry.get(name).and_then(|value| self.section(value, "agent", FORM)) else { continue };
            self.check_keys(&agent, keys::AGENT, "an agent");
            agents.push(AgentTable {
                name: self.checked(entry.span_of(name), patterns::text(name)).unwrap_or_default(),
                extends: self.names(&agent, "extends"),
                unmatched: self.unmatched(&agent),
                tools: self.list(&agent, "tools", patterns::tool),
                origin: self.origin(agent.span),
            });
        }
        agents
    }

    fn test(&mut self, test: &Section) -> Option<Test> {
        let spelt_right = self.check_keys(test, keys::TEST, "a test");
        let command = self.one(test, "command", |command| Ok(("Bash".to_owned(), json!({ "command": command }))));
        let tool = self.one(test, "tool", patterns::tool);
        let input = test.get("input").filter(|value| self.section(value, "input", "a table of fields").is_some());
        let input = input.and_then(|value| self.checked(value.span().range(), to_json(value, MAX_DEPTH)));
        let expect = self.one(test, "expect", |word| verdict(word, &Verdict::ALL));
        let cwd = self.one(test, "cwd", paths::folder);
        let branch = self.one(test, "branch", patterns::text);
        let agent = self.one(test, "agent", patterns::text);
        let mode = self.one(test, "mode", patterns::mode);
        let rule = self.name(test, "rule");
        if test.has("command") && (test.has("tool") || test.has("input")) {
            let fault = UnlocatedError::new("a test has either `command`, or `tool` and `input`");
            self.report(test.span.clone(), fault.help("make it two tests"));
        } else if spelt_right && !test.has("command") && !test.has("tool") {
            let fault = UnlocatedError::new("this test has no call").help("add `command`, or `tool` and `input`");
            self.report(test.span.clone(), fault);
        }
        if spelt_right && !test.has("expect") {
            let fault =
                UnlocatedError::new("this test expects nothing").help(r#"add a verdict, like `expect = "deny"`"#);
            self.report(test.span.clone(), fault);
        }
        let (tool, input) = command.or_else(|| Some((tool?, input.unwrap_or_else(|| json!({})))))?;
        Some(Test {
            tool,
            input,
            cwd,
            branch,
            agent,
            mode,
            expect: expect?,
            rule,
            origin: self.origin(test.span.clone()),
        })
    }
}

fn syntax_help(message: &str, line: &str) -> Option<String> {
    if message.contains("escape") {
        return Some("a backslash needs no doubling in 'single quotes'".into());
    }
    // Text pasted from a web page or word processor looks right and is not.
    let lookalike = |letter: &char| (letter.is_whitespace() && !letter.is_ascii()) || "‘’“”\u{200b}".contains(*letter);
    let letter = line.chars().find(lookalike)?;
    Some(format!("this line has the character U+{:04X}: type plain spaces and quotes", u32::from(letter)))
}

fn verdict(word: &str, verdicts: &[Verdict]) -> Result<Verdict, UnlocatedError> {
    choice(word, "verdict for this key", verdicts.iter().map(|&verdict| (verdict.name(), verdict)))
}

fn to_json(value: &Item, room: usize) -> Result<serde_json::Value, UnlocatedError> {
    let room = room.checked_sub(1).ok_or_else(|| UnlocatedError::new("this input is nested too deeply"))?;
    Ok(match value.value() {
        Value::String(text) => (*text).into(),
        Value::Integer(number) => number.as_i64().into(),
        Value::Float(number) => (*number).into(),
        Value::Boolean(truth) => (*truth).into(),
        Value::DateTime(time) => time.format(&mut MaybeUninit::uninit()).into(),
        Value::Array(items) => items.iter().map(|item| to_json(item, room)).collect::<Result<_, _>>()?,
        Value::Table(table) => {
            let sorted: BTreeMap<_, _> = table.iter().map(|(key, value)| (key.name, value)).collect();
            sorted.into_iter().map(|(key, value)| Ok((key, to_json(value, room)?))).collect::<Result<_, _>>()?
        }
    })
}
