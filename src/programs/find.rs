//! The command line of GNU and BSD `find` and of `bfs`: where it starts, what it does, and to which entries.

mod primary;
mod selection;
#[cfg(test)]
mod tests;

use std::ops::Range;

use self::selection::Selection;
use crate::model::{Access, Search, Text};

const MAX_NESTING: usize = 32;

/// What a `find` command does. Every number is an index into its arguments.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Find {
    /// Where it starts. None means `.`.
    pub roots: Vec<usize>,
    pub steps: Vec<FindStep>,
    /// The entries on its standard output, if that holds nothing but paths.
    pub printed: Option<Search>,
    /// Why the rest may not be all that it does.
    pub unexplained: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FindStep {
    Delete(Search),
    /// `words` is the command without its terminator. With `in_folder` it runs beside each entry.
    Exec {
        words: Range<usize>,
        search: Search,
        in_folder: bool,
    },
    /// The word at this index names a file.
    Path(Access, usize),
}

/// Reads the arguments that follow the program's name. Each [`Search`] holds at least the entries that get that far.
pub fn parse(args: &[Text]) -> Find {
    let mut parser = Parser { args, ..Parser::default() };
    parser.options();
    while parser.word().is_some_and(could_be_root) {
        parser.root();
    }
    let mut whole = parser.list(&Selection::always(), 0);
    while parser.word().is_some() {
        parser.unparsed("find has a `)` without a `(`".into());
        parser.at += 1;
        whole = parser.list(&Selection::always(), 0);
    }
    parser.finish(whole)
}

fn could_be_root(word: &Text) -> bool {
    let start = word.prefix();
    !(matches!(start, "(" | ")" | "!" | ",") || start.starts_with('-'))
}

#[derive(Default)]
struct Parser<'a> {
    args: &'a [Text],
    at: usize,
    find: Find,
    follows_links: bool,
    /// Folder names that always reach a `-prune`.
    pruned: Vec<String>,
    /// `-depth` and `-delete` switch `-prune` off, and `-mindepth` lets shallow folders past it.
    ignores_prune: bool,
    /// An action stands in for the implied `-print`.
    has_action: bool,
    printed: Option<Selection>,
    prints_other_text: bool,
    prints_nul: bool,
    /// A word was not understood. It may be an operator, so no test can be relied on.
    lost: bool,
}

impl<'a> Parser<'a> {
    fn word(&self) -> Option<&'a Text> {
        self.args.get(self.at)
    }

    fn sees(&self, words: &[&str]) -> bool {
        self.word().and_then(Text::known).is_some_and(|word| words.contains(&word))
    }

    fn eat(&mut self, words: &[&str]) -> bool {
        let found = self.sees(words);
        self.at += usize::from(found);
        found
    }

    fn cannot_explain(&mut self, reason: String) {
        self.find.unexplained.get_or_insert(reason);
    }

    fn unparsed(&mut self, reason: String) {
        self.lost = true;
        self.cannot_explain(reason);
    }

    /// Takes the value of the primary before it.
    fn value(&mut self) -> Option<(usize, &'a Text)> {
        let Some(word) = self.word() else {
            self.cannot_explain("find's last option needs a value".into());
            return None;
        };
        self.at += 1;
        Some((self.at - 1, word))
    }

    fn root(&mut self) {
        let Some((index, word)) = self.value() else { return };
        self.find.roots.push(index);
        if word.starts_open() {
            self.cannot_explain(format!("`{word}` could be one of find's actions"));
        }
    }

    /// The options in front of the roots.
    fn options(&mut self) {
        while let Some(letters) = self.word().and_then(Text::known).and_then(|word| word.strip_prefix('-')) {
            let is_level = letters.strip_prefix(['O', 'j']).is_some_and(|level| level.parse::<u8>().is_ok());
            let is_cluster = !letters.is_empty() && letters.chars().all(|letter| "HLPEXdsx".contains(letter));
            if !(is_level || is_cluster || matches!(letters, "-" | "f" | "D" | "S")) {
                return;
            }
            self.at += 1;
            self.follows_links |= letters.contains('L');
            self.ignores_prune |= letters.contains('d');
            match letters {
                "f" => self.root(),
                "D" | "S" => drop(self.value()),
                _ => {}
            }
        }
    }

    /// `a , b`. Here and below, `reached` separates the entries that get this far from those that do not.
    fn list(&mut self, reached: &Selection, depth: usize) -> Selection {
        let mut result = self.alternatives(reached, depth);
        while self.eat(&[","]) {
            // The last one should decide, but GNU find's optimiser may put any of them last.
            result = result.blend(&self.alternatives(reached, depth));
        }
        result
    }

    fn alternatives(&mut self, reached: &Selection, depth: usize) -> Selection {
        let mut failed = self.conjunction(reached, depth).negated();
        while self.eat(&["-o", "-or"]) {
            let next = self.conjunction(&reached.and(&failed), depth);
            failed = failed.and(&next.negated());
        }
        failed.negated()
    }

    fn conjunction(&mut self, reached: &Selection, depth: usize) -> Selection {
        let mut passed = Selection::always();
        while self.word().is_some() && !self.sees(&["-o", "-or", ",", ")"]) {
            if !self.eat(&["-a", "-and"]) {
                let next = self.term(&reached.and(&passed), depth);
                passed = passed.and(&next);
            }
        }
        passed
    }

    fn term(&mut self, reached: &Selection, depth: usize) -> Selection {
        // bfs takes what `-exclude` matches out of the whole search, so the term itself is always true.
        let excluded = self.eat(&["-exclude"]);
        let mut negated = false;
        while self.eat(&["!", "-not"]) {
            negated = !negated;
        }
        let result = if depth < MAX_NESTING && self.eat(&["("]) {
            let inner = self.list(reached, depth + 1);
            if !self.eat(&[")"]) {
                self.unparsed("find has a `(` without a `)`".into());
            }
            inner
        } else {
            self.primary(reached)
        };
        match (excluded, negated) {
            (true, _) => Selection::always(),
            (false, true) => result.negated(),
            (false, false) => result,
        }
    }

    fn primary(&mut self, reached: &Selection) -> Selection {
        if self.word().is_some_and(|word| word.known().is_some() && could_be_root(word)) {
            // bfs takes roots anywhere. The others stop with an error.
            self.root();
            return Selection::always();
        }
        let Some((_, word)) = self.value() else { return Selection::always() };
        let name = word.known().and_then(|word| word.strip_prefix('-')).unwrap_or_default();
        self.test(name).or_else(|| self.setting(name, reached)).or_else(|| self.action(name, reached)).unwrap_or_else(
            || {
                self.unparsed(format!("`{word}` is not a known part of a find expression"));
                Selection::either()
            },
        )
    }

    /// Applies the settings that hold for the whole expression, wherever they stand in it.
    fn finish(mut self, whole: Selection) -> Find {
        let printed = if self.has_action { self.printed } else { Some(whole) };
        let search = |split: Selection| Search { ends_in_nul: self.prints_nul, ..split.search() };
        self.find.printed = printed.filter(|_| !self.prints_other_text && !self.lost).map(search);
        let searches = self.find.steps.iter_mut().filter_map(|step| match step {
            FindStep::Delete(search) | FindStep::Exec { search, .. } => Some(search),
            FindStep::Path(..) => None,
        });
        for search in searches.chain(&mut self.find.printed) {
            if self.lost {
                *search = Search { narrowed: search.narrowed || !search.include.is_empty(), ..Search::default() };
            } else if !self.ignores_prune {
                selection::extend(&mut search.prune, &self.pruned);
            }
            search.follows_links = self.follows_links;
        }
        self.find
    }
}
