//! The inside of `[[ ... ]]`. Its grammar decides where a regular expression starts, in which `(` and `|` are text.

use super::parser::Parser;
use super::tree::{Part, Word};
use super::word::{Syntax, bare_text};

const UNARY_LETTERS: &[u8] = b"abcdefghknoprstuvwxzGLNORS";
const BINARY_OPERATORS: [&str; 13] =
    ["=", "==", "!=", "=~", "-eq", "-ne", "-lt", "-le", "-gt", "-ge", "-nt", "-ot", "-ef"];

impl Parser<'_> {
    /// Reads from after `[[` to after `]]`.
    pub fn condition(&mut self) -> Vec<Word> {
        let mut words = Vec::new();
        let mut open = 0_usize;
        while self.skip_lines().is_some() {
            if self.operator("(", &mut words) {
                open += 1;
            } else if !(self.at_keyword("!") && self.operator("!", &mut words)) {
                self.term(&mut words);
                while self.skip_lines().is_some() && open > 0 && self.operator(")", &mut words) {
                    open -= 1;
                }
                if !self.operator("&&", &mut words) && !self.operator("||", &mut words) {
                    break;
                }
            }
        }
        if open > 0 {
            self.expected("`)`");
        }
        self.expect_keyword("]]");
        words
    }

    fn operator(&mut self, operator: &str, words: &mut Vec<Word>) -> bool {
        let start = self.position;
        let found = self.eat(operator);
        if found {
            self.grow();
            words.push(Word { parts: vec![Part::Bare(operator.to_owned())], span: self.span_from(start) });
        }
        found
    }

    fn term(&mut self, words: &mut Vec<Word>) {
        self.operand(Syntax::Pattern, words);
        let first = words.last().and_then(bare_text).unwrap_or_default();
        if matches!(first.as_bytes(), [b'-', letter] if UNARY_LETTERS.contains(letter)) {
            if matches!(first, "-v" | "-R") {
                self.rejected_by_bash3(self.position.saturating_sub(2));
            }
            return self.operand(Syntax::Pattern, words);
        }
        if let Some(operator) = BINARY_OPERATORS.into_iter().find(|operator| self.at_keyword(operator)) {
            self.operator(operator, words);
            self.operand(if operator == "=~" { Syntax::Regex } else { Syntax::Pattern }, words);
        } else if self.operator("<", words) || self.operator(">", words) {
            self.operand(Syntax::Pattern, words);
        }
    }

    fn operand(&mut self, syntax: Syntax, words: &mut Vec<Word>) {
        let opens_regex = matches!(self.skip_blanks(), Some(b'(' | b'|')) && syntax == Syntax::Regex;
        if opens_regex || (self.at_word() && !self.at_keyword("]]")) {
            words.push(self.word_in(syntax));
        } else {
            self.expected("an operand");
        }
    }
}
