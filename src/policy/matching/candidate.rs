//! A rule that could match some action, with what has been worked out about its patterns.

use std::cell::OnceCell;
use std::rc::Rc;

use super::CommandPattern;
use super::anchors::{Globs, LinkDepth, Links};
use crate::format::{Matcher, Paths, Rule};

/// A rule with those of its command patterns that are in question.
pub struct Candidate {
    pub rule: Rc<Rule>,
    pub patterns: Vec<Rc<CommandPattern>>,
    pub except: OnceCell<Vec<CommandPattern>>,
    /// Where links take the path patterns of its matcher, its `except`, its `if_secret`, its `if_exists` and its `within`.
    linked: [Links; 5],
}

impl Candidate {
    pub fn new(rule: Rc<Rule>, patterns: Vec<Rc<CommandPattern>>) -> Self {
        Self { rule, patterns, except: OnceCell::new(), linked: Default::default() }
    }

    pub fn paths(&self) -> Globs<'_> {
        let [linked, ..] = &self.linked;
        let depth = match (self.rule.lenient, &self.rule.matcher) {
            (false, _) => LinkDepth::Everywhere,
            (true, Matcher::Read(_)) => LinkDepth::Top,
            (true, _) => LinkDepth::Personal,
        };
        Globs { list: paths(&self.rule.matcher), linked, depth }
    }

    pub fn excepted_paths(&self) -> Globs<'_> {
        let [_, linked, ..] = &self.linked;
        Globs { list: self.rule.except.as_ref().map_or(Paths::NONE, paths), linked, depth: LinkDepth::Everywhere }
    }

    pub fn if_secret(&self) -> Globs<'_> {
        let [_, _, linked, ..] = &self.linked;
        Globs { list: &self.rule.if_secret, linked, ..self.paths() }
    }

    pub fn if_exists(&self) -> Globs<'_> {
        let [.., linked, _] = &self.linked;
        Globs { list: &self.rule.if_exists, linked, depth: LinkDepth::Everywhere }
    }

    pub fn within(&self) -> Globs<'_> {
        let [.., linked] = &self.linked;
        Globs { list: &self.rule.within, linked, depth: LinkDepth::Everywhere }
    }
}

fn paths(matcher: &Matcher) -> &Paths {
    match matcher {
        Matcher::Read(patterns) | Matcher::Write(patterns) | Matcher::Delete(patterns) => patterns,
        Matcher::Command(_) | Matcher::Regex(_) | Matcher::Host(_) | Matcher::Tool(_) | Matcher::Effect(_) => {
            Paths::NONE
        }
    }
}
