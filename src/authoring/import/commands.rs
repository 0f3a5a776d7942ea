//! `Bash(...)` as a `command` rule where that keeps the rule's direction, and else as a `regex`.
//!
//! A native rule compares text from the left. A `command` rule takes flags anywhere and any assignments, which suits a
//! deny. It would widen an allow: `git push` also names `git -C elsewhere push`, and `make` names `STAGE=live make`.

use super::table::{Table, wildcard_regex};
use super::translate::Translation;
use crate::host::claude::permissions::CommandPattern;
use crate::model::{Span, Verdict, path};
use crate::programs::{self, Arg, Catalog};
use crate::shell;
use crate::shell::tree::{Command, Form, Item, Part};
use crate::text::lists;

const NOT_IN_AUTO: &str = r#"mode = ["default", "acceptEdits", "dontAsk", "bypassPermissions"]"#;
const IN_PROJECT: &str = r#"within = "{project}/**""#;

pub fn translate(verdict: Verdict, pattern: &CommandPattern) -> Translation {
    let sample = pattern.sample();
    let words = match words(&sample) {
        Ok(words) => words,
        Err(reason) => return Translation::none(reason),
    };
    let is_quoted = words.join(" ") != sample;
    if is_quoted && pattern.pieces.len() > 1 {
        return Translation::none("its wildcard stands among quotes or extra spaces, which callvet does not compare");
    }
    let shape = Shape { verdict, pattern, words, sample };
    if verdict.stops() { shape.restriction() } else { shape.allow() }
}

/// The words of one simple command, with its assignments, if the shell would change nothing but quotes and `~`.
fn words(text: &str) -> Result<Vec<String>, &'static str> {
    let parsed = shell::parse(text);
    let commands = match parsed.list.as_slice() {
        _ if parsed.error.is_some() => return Err("it is not a whole command"),
        [Item { first, rest, background: false, .. }] if rest.is_empty() && !first.negated => first.commands.as_slice(),
        _ => &[],
    };
    let [Command { form: Form::Simple { assignments, words }, redirects, .. }] = commands else {
        return Err("it is not one simple command, and callvet judges each command of a list or pipeline alone");
    };
    if !redirects.is_empty() {
        return Err("it has a redirect, which takes a `read` or `write` rule");
    }
    let mut parts = assignments.iter().map(|assignment| &assignment.value).chain(words).flat_map(|word| &word.parts);
    if !parts.all(is_literal) || text.contains(" #") {
        return Err("callvet matches words after the shell has expanded their variables and wildcards");
    }
    shell_words::split(text).map_err(|_| "it is not a whole command")
}

fn is_literal(part: &Part) -> bool {
    match part {
        Part::Bare(text) => text == "[" || !text.contains(['*', '?', '[', '{', '$']),
        Part::Quoted(_) => true,
        Part::Double(parts) => parts.iter().all(is_literal),
        Part::Bytes
        | Part::Parameter(_)
        | Part::Command(_)
        | Part::Process { .. }
        | Part::Arithmetic(_)
        | Part::Array(_)
        | Part::MayFail
        | Part::Invalid(..) => false,
    }
}

struct Shape<'a> {
    verdict: Verdict,
    pattern: &'a CommandPattern,
    /// A command that the native rule matches, and its words.
    sample: String,
    words: Vec<String>,
}

impl Shape<'_> {
    fn is_wild(&self) -> bool {
        self.pattern.pieces.len() > 1
    }

    /// `None` if a `command` pattern cannot spell these words, in which a star has no escape.
    fn command(&self) -> Option<Table> {
        let is_spelt = !self.is_wild() && !self.words.iter().any(|word| word.contains('*'));
        let table = Table::new(self.verdict, "command", &self.sample);
        let table = if self.pattern.more { table } else { table.with("exact = true") };
        Some(table).filter(|table| is_spelt && table.matches(&self.sample))
    }

    fn regex(&self) -> Option<Table> {
        let joined = self.words.join(" ");
        let mut regex = match self.is_wild() {
            true => wildcard_regex(self.pattern.pieces.iter().map(String::as_str)),
            false => wildcard_regex([joined.as_str()]),
        };
        if self.pattern.more {
            regex.pop();
            regex.push_str("( |$)");
        }
        // Other assignments may come first, and a command follows them.
        let assigns = self.verdict.stops() && self.words.first().is_some_and(|word| word.contains('='));
        let regex = if assigns { regex.replacen('^', "(^| )", 1) } else { regex };
        let witness =
            if assigns && self.words.len() == 1 { format!("{} true", self.sample) } else { self.sample.clone() };
        Some(Table::new(self.verdict, "regex", regex)).filter(|table| table.matches(&witness))
    }

    fn why_no_regex(&self) -> &'static str {
        match self.sample.contains('~') {
            true => "callvet matches words after `~` is expanded",
            false => "callvet does not see this as a command that it can be sure of",
        }
    }

    fn restriction(&self) -> Translation {
        let command = self.command();
        let has_flags = self.words.iter().any(|word| word.starts_with(['-', '+']));
        // A later flag can take back an earlier one, which a `command` rule heeds and a native one does not.
        if command.is_some() && !(self.pattern.more && has_flags) {
            return Translation::whole(command);
        }
        let regex = self.regex();
        let (lacks_regex, floats) = (regex.is_none(), self.pattern.pieces.first().is_some_and(String::is_empty));
        Translation::whole(command.into_iter().chain(regex))
            .short_if(lacks_regex, self.why_no_regex())
            .short_if(floats, "it may also match text outside a command's words, like a heredoc")
    }

    fn allow(&self) -> Translation {
        let start = self.pattern.pieces.first().map_or("", String::as_str);
        if start.is_empty() {
            return Translation::none("it starts with a wildcard, so it names no program");
        }
        if self.words.iter().any(|word| word.is_empty() || word.contains(char::is_whitespace)) {
            return Translation::none("a `command` would take its flags in any order, and a `regex` lose its quotes");
        }
        if self.wraps() {
            return Translation::none("it starts another command, which callvet would have to allow everywhere");
        }
        let Some(table) = self.regex() else { return Translation::none(self.why_no_regex()) };
        // What the rule's text leaves open: `ls*` may be `ls` or `lsof`, and `npm *` may be `npm run`.
        let could_be = |name: &str| self.pattern.matches(&format!("{name} x"));
        let program = path::base_name(start.split(' ').next().unwrap_or(start));
        let table = match lists::CLAUDE_FILE_COMMANDS.has(program) || lists::CLAUDE_FILE_COMMANDS.words().any(could_be)
        {
            true => table.with(IN_PROJECT),
            false => table,
        };
        let takes_code = |name: &&str| could_be(name) || start.starts_with(&format!("{name} -"));
        let runs_code = lists::AUTO_MODE_RUNNERS.words().any(|name| takes_code(&name.replace('+', " ").as_str()));
        Translation::whole([if runs_code { table.with(NOT_IN_AUTO) } else { table }])
    }

    fn wraps(&self) -> bool {
        let Some((program, words)) = self.words.split_first() else { return false };
        let words: Vec<_> = words.iter().map(|word| Arg::new(word.as_str(), Span::default())).collect();
        let found = programs::read(&Catalog::default(), path::base_name(program), &words);
        found.rest.is_some_and(|rest| programs::wraps(rest.role))
    }
}
