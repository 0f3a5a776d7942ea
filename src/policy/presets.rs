//! The built-in presets, as build.rs packs them. A rule is decoded only when an action could match it.

use std::rc::Rc;

use super::{Layer, Presets};
use crate::builtin::BUILTIN;
use crate::format::table::{Blob, RowKind};
use crate::format::{Document, Rule};
use crate::model::{Effect, Verdict};

/// The rules that one kind of action can match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum RuleKey<'a> {
    /// `command` rules, by the name of the program's spec. Each keeps only the patterns for that program.
    Program(&'a str),
    /// Those of a program's rules that name this subcommand, or none.
    Subcommand(&'a str, &'a str),
    /// The `read` rules that allow, since no restriction concerns listing.
    List,
    Read,
    /// `write` and `delete` rules.
    Write,
    Host,
    Tool,
    Effects,
    /// Those of the `effect` rules that cover this one.
    Effect(Effect),
}

impl Presets {
    /// The names that `extends` takes.
    pub fn names() -> impl Iterator<Item = &'static str> {
        BUILTIN.rows(RowKind::Presets).map(|(name, _)| name)
    }

    /// The id of every rule of any preset.
    pub fn ids() -> impl Iterator<Item = &'static str> {
        BUILTIN.rows(RowKind::Ids).map(|(id, _)| id)
    }

    pub fn has_id(id: &str) -> bool {
        BUILTIN.get(RowKind::Ids, id).is_some()
    }

    /// The text of the file that a preset rule's origin names, like `policies/presets/dev.toml`.
    pub fn source(file: &str) -> Option<String> {
        Self(u128::MAX).text(BUILTIN.get(RowKind::Files, file)?)
    }

    /// The text in a file's row, if the file is one of these.
    fn text(self, row: &[u8]) -> Option<String> {
        let (bit, text): (u8, Blob) = postcard::from_bytes(row).ok()?;
        String::from_utf8(self.has(bit).then(|| text.bytes())??.into()).ok()
    }

    /// The rules under `key`, without their examples. Disabled ones are among them.
    pub fn rules(self, key: RuleKey) -> Vec<Rc<Rule>> {
        match key {
            RuleKey::Program(name) => self.decode(&["program ", name].concat()),
            RuleKey::Subcommand(program, name) => {
                [name, "*"].iter().flat_map(|name| self.decode(&["program ", program, " ", name].concat())).collect()
            }
            RuleKey::List => self.decode("list"),
            RuleKey::Read => self.decode("read"),
            RuleKey::Write => self.decode("write"),
            RuleKey::Host => self.decode("host"),
            RuleKey::Tool => self.decode("tool"),
            RuleKey::Effects => self.decode("effect"),
            RuleKey::Effect(effect) => self.decode(&["effect ", effect.name()].concat()),
        }
    }

    /// Every rule, whole. Disabled ones are among them.
    pub fn all_rules(self) -> Vec<Rule> {
        let documents =
            BUILTIN.rows(RowKind::Files).filter_map(|(file, row)| Some(Document::read(file, &self.text(row)?).0));
        documents.flat_map(|document| document.rules).map(|rule| Rule { preset: true, ..rule }).collect()
    }

    fn has(self, bit: u8) -> bool {
        self.0 >> bit & 1 == 1
    }

    fn decode(self, key: &str) -> Vec<Rc<Rule>> {
        let rule = |(_, id, matcher): (u8, &str, &[u8])| {
            let bare = postcard::from_bytes(BUILTIN.get(RowKind::Ids, id)?).ok()?;
            Some(Rc::new(Rule { matcher: postcard::from_bytes(matcher).ok()?, ..bare }))
        };
        let row = BUILTIN.blob(RowKind::Rules, key);
        let listed: Option<Vec<(u8, &str, &[u8])>> = row.as_ref().and_then(|bytes| postcard::from_bytes(bytes).ok());
        listed.into_iter().flatten().filter(|(bit, ..)| self.has(*bit)).filter_map(rule).collect()
    }
}

impl Layer {
    pub fn preset(name: &str) -> Option<Self> {
        let (files, unmatched, on_preset_ask, disabled): (_, Option<Verdict>, Option<Verdict>, _) =
            postcard::from_bytes(BUILTIN.get(RowKind::Presets, name)?).ok()?;
        // Under a preset's `unmatched`, a user's own ask is an exception to that, and stays a prompt.
        let on_ask = on_preset_ask.filter(|_| unmatched.is_none());
        Some(Self { presets: Presets(files), unmatched, on_ask, on_preset_ask, disabled, ..Self::default() })
    }
}
