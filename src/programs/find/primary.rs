//! The tests, settings and actions that GNU find, BSD find and bfs know.
//!
//! Each kind is read from its `name`, without the dash, and gives `None` for a name that is not of that kind.

use std::ops::Range;

use super::selection::{self, Selection};
use super::{FindStep, Parser};
use crate::model::{Access, Text};
use crate::text::lists;

impl Parser<'_> {
    pub(super) fn test(&mut self, name: &str) -> Option<Selection> {
        // `-newerXY` compares one of the entry's times with a date, or with one of another file's times.
        let reference = match name.strip_prefix("newer").map(str::as_bytes) {
            Some([b'a' | b'B' | b'c' | b'm', reference]) => Some(*reference),
            _ => None,
        };
        Some(match name {
            "name" | "iname" => self.known_value().map_or_else(Selection::narrowing, Selection::name),
            "path" | "ipath" | "wholename" | "iwholename" => {
                self.known_value().map_or_else(Selection::narrowing, Selection::path)
            }
            "regex" | "iregex" => self.known_value().map_or_else(Selection::narrowing, Selection::regex),
            "type" => self.known_value().map_or_else(Selection::either, Selection::kind),
            // The type of what a link points to says nothing about the entry itself.
            "xtype" if self.eat(&["l"]) => Selection::hollow(),
            "xtype" => self.value().map_or_else(Selection::always, |_| Selection::either()),
            "empty" => Selection::hollow(),
            "false" => Selection::always().negated(),
            // BSD's `-depth 2` is a test.
            "depth" | "d" if self.word().and_then(Text::known).is_some_and(|word| word.parse::<i32>().is_ok()) => {
                self.at += 1;
                Selection::either()
            }
            _ if lists::FIND_TESTS.has(name) => Selection::narrowing(),
            _ if lists::FIND_VALUE_TESTS.has(name) || reference == Some(b't') => {
                self.value();
                Selection::narrowing()
            }
            _ if lists::FIND_FILE_TESTS.has(name) || matches!(reference, Some(b'a' | b'B' | b'c' | b'm')) => {
                self.path(Access::List);
                Selection::narrowing()
            }
            _ => return None,
        })
    }

    /// What is always true, and leaves the implied `-print` in place.
    pub(super) fn setting(&mut self, name: &str, reached: &Selection) -> Option<Selection> {
        match name {
            "maxdepth" | "regextype" | "limit" => drop(self.value()),
            "follow" | "L" => self.follows_links = true,
            "depth" | "d" => self.ignores_prune = true,
            "mindepth" => self.ignores_prune |= !self.value().is_some_and(|(_, n)| n.is("0") || n.is("1")),
            "files0-from" => {
                self.path(Access::Read);
                self.cannot_explain("find takes its starting points from a file".into());
            }
            "prune" => selection::extend(&mut self.pruned, reached.certain_folders()),
            _ if lists::FIND_SWITCHES.has(name) => {}
            _ => return None,
        }
        Some(Selection::always())
    }

    pub(super) fn action(&mut self, name: &str, reached: &Selection) -> Option<Selection> {
        let mut result = Selection::always();
        match name {
            "print" | "print0" => self.print(reached, name == "print0"),
            "printf" if self.eat(&["%p\\n"]) => self.print(reached, false),
            "printf" if self.eat(&["%p\\0"]) => self.print(reached, true),
            "printf" => self.prints_other_text |= self.value().is_some(),
            "ls" | "printx" | "help" | "-help" | "version" | "-version" => self.prints_other_text = true,
            "fprint" | "fprint0" | "fls" => self.path(Access::Write),
            "fprintf" => {
                self.path(Access::Write);
                self.value();
            }
            "delete" | "rm" => {
                self.ignores_prune = true;
                self.find.steps.push(FindStep::Delete(reached.search()));
                result = Selection::either();
            }
            "exec" | "execdir" | "ok" | "okdir" => {
                let (words, in_folder) = (self.command(name.starts_with("exec")), name.ends_with("dir"));
                self.prints_other_text = true;
                self.find.steps.push(FindStep::Exec { words, search: reached.search(), in_folder });
                result = Selection::either();
            }
            _ => return None,
        }
        self.has_action = true;
        Some(result)
    }

    fn known_value(&mut self) -> Option<&str> {
        self.value()?.1.known()
    }

    fn path(&mut self, access: Access) {
        if let Some((index, _)) = self.value() {
            self.find.steps.push(FindStep::Path(access, index));
        }
    }

    fn print(&mut self, reached: &Selection, ends_in_nul: bool) {
        self.prints_nul |= ends_in_nul;
        self.printed = Some(self.printed.take().map_or_else(|| reached.clone(), |earlier| earlier.or(reached)));
    }

    /// The words up to `;`, or up to the `+` of `{} +` if the primary `batches` its entries.
    fn command(&mut self, batches: bool) -> Range<usize> {
        let start = self.at;
        let mut after_braces = false;
        while let Some(word) = self.word() {
            self.at += 1;
            if word.is(";") || (batches && after_braces && word.is("+")) {
                return start..self.at - 1;
            }
            if word.starts_open() || (word.is_open() && matches!(word.prefix(), ";" | "+" | "{" | "{}")) {
                self.cannot_explain(format!("`{word}` could end the command that find runs"));
            }
            after_braces = word.is("{}");
        }
        self.cannot_explain("the command that find runs has no `;` or `+` at its end".into());
        start..self.at
    }
}
