//! The command line of GNU and BSD `find` and of `bfs`: where it starts, what it does, and to which entries.

mod primary;
mod selection;
#[cfg(test)]
mod tests;

use std::ops::Range;

use self::primary::Primary;
use self::selection::Selection;
use crate::model::{Search, Text};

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
    Write(usize),
    Read(usize),
    List(usize),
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

    fn path(&mut self, step: fn(usize) -> FindStep) {
        if let Some((index, _)) = self.value() {
            self.find.steps.push(step(index));
        }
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
        let Some(primary) = word.known().and_then(Primary::named) else {
            self.unparsed(format!("`{word}` is not a known part of a find expression"));
            return Selection::either();
        };
        self.has_action |= primary.is_action();
        match primary {
            Primary::Name => return self.test(Selection::name),
            Primary::Path => return self.test(Selection::path),
            Primary::Regex => return self.test(Selection::regex),
            Primary::Type => {
                return self
                    .value()
                    .and_then(|(_, kinds)| kinds.known())
                    .map_or_else(Selection::either, Selection::kind);
            }
            Primary::LinkType if self.eat(&["l"]) => return Selection::hollow(),
            Primary::LinkType => return self.value().map_or_else(Selection::always, |_| Selection::either()),
            Primary::Empty => return Selection::hollow(),
            Primary::Test => return Selection::narrowing(),
            Primary::TestWithValue => return self.test(|_| Selection::narrowing()),
            Primary::TestWithFile => {
                self.path(FindStep::List);
                return Selection::narrowing();
            }
            Primary::False => return Selection::always().negated(),
            Primary::True => {}
            Primary::Setting => drop(self.value()),
            Primary::Follow => self.follows_links = true,
            // BSD's `-depth 2` is a test.
            Primary::Depth if self.word().and_then(Text::known).is_some_and(|word| word.parse::<i32>().is_ok()) => {
                self.at += 1;
                return Selection::either();
            }
            Primary::Depth => self.ignores_prune = true,
            Primary::MinDepth => self.ignores_prune |= !self.value().is_some_and(|(_, n)| n.is("0") || n.is("1")),
            Primary::RootsFromFile => {
                self.path(FindStep::Read);
                self.cannot_explain("find takes its starting points from a file".into());
            }
            Primary::Prune => selection::extend(&mut self.pruned, reached.certain_folders()),
            Primary::Print => self.print(reached),
            Primary::Printf if self.eat(&["%p\\n", "%p\\0"]) => self.print(reached),
            Primary::Printf => self.prints_other_text |= self.value().is_some(),
            Primary::Report => self.prints_other_text = true,
            Primary::PrintToFile => self.path(FindStep::Write),
            Primary::PrintfToFile => {
                self.path(FindStep::Write);
                self.value();
            }
            Primary::Delete => {
                self.ignores_prune = true;
                self.find.steps.push(FindStep::Delete(reached.search()));
                return Selection::either();
            }
            Primary::Exec { in_folder, batches } => {
                let words = self.command(batches);
                self.prints_other_text = true;
                self.find.steps.push(FindStep::Exec { words, search: reached.search(), in_folder });
                return Selection::either();
            }
        }
        Selection::always()
    }

    fn test(&mut self, split: fn(&str) -> Selection) -> Selection {
        self.value().and_then(|(_, value)| value.known()).map_or_else(Selection::narrowing, split)
    }

    fn print(&mut self, reached: &Selection) {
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

    /// Applies the settings that hold for the whole expression, wherever they stand in it.
    fn finish(mut self, whole: Selection) -> Find {
        let printed = if self.has_action { self.printed } else { Some(whole) };
        self.find.printed = printed.filter(|_| !self.prints_other_text && !self.lost).map(|split| split.search());
        let searches = self.find.steps.iter_mut().filter_map(|step| match step {
            FindStep::Delete(search) | FindStep::Exec { search, .. } => Some(search),
            FindStep::Write(_) | FindStep::Read(_) | FindStep::List(_) => None,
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
