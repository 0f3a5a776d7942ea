//! Redirects and the descriptors in front of them.

use super::cursor::{continues_name, is_delimiter, starts_name};
use super::parser::Parser;
use super::tree::{Descriptor, Part, Redirect, Target, Word};
use super::word::has_quoted_code;

impl Parser<'_> {
    /// Skips blanks, and reads a redirect if one comes next.
    pub fn redirect(&mut self) -> Option<Redirect> {
        let first = self.skip_blanks()?;
        let start = self.position;
        let descriptor = match first {
            b'<' | b'>' => Some(Descriptor::Default),
            b'&' => self.eat("&").then_some(Descriptor::Both),
            b'0'..=b'9' => self.numbered_descriptor(),
            b'{' => self.named_descriptor(),
            _ => return None,
        };
        let has_operator = self.at(">") || (first != b'&' && self.at("<"));
        let Some(descriptor) =
            descriptor.filter(|_| has_operator && (first == b'&' || !self.at_process_substitution()))
        else {
            self.position = start;
            return None;
        };
        self.check_zsh_redirect(start, &descriptor);
        if first == b'&' && self.at(">>") {
            self.rejected_by_bash3(start);
        }
        let target = if first == b'&' { self.target_of_both() } else { self.target() };
        Some(Redirect { descriptor, target, span: self.span_from(start) })
    }

    /// Digits too many for a C `int` are an ordinary word.
    fn numbered_descriptor(&mut self) -> Option<Descriptor> {
        let number: i32 = self.eat_while(|byte| byte.is_ascii_digit()).parse().ok()?;
        Some(Descriptor::Number(number.unsigned_abs()))
    }

    fn named_descriptor(&mut self) -> Option<Descriptor> {
        self.advance(1);
        self.peek().filter(|&byte| starts_name(byte))?;
        let name = self.eat_while(continues_name);
        self.eat("}").then_some(Descriptor::Variable(name))
    }

    /// The tree has no place for the descriptor of `{a[1]}>file`, which would pass for a word.
    pub fn check_subscripted_descriptor(&mut self, start: usize) {
        if matches!(self.peek(), Some(b'<' | b'>')) {
            let text = self.slice(start, self.position).replace("\\\n", "");
            if text.starts_with('{') && text.ends_with("]}") {
                self.ambiguous(start, "descriptor with a subscript");
            }
        }
    }

    fn target_of_both(&mut self) -> Target {
        self.advance(1);
        if self.eat(">") { Target::Append(self.output_file()) } else { Target::Write(self.output_file()) }
    }

    fn target(&mut self) -> Target {
        if self.eat("<<<") {
            Target::HereString(self.required_word())
        } else if self.eat("<<") {
            Target::Heredoc(self.heredoc())
        } else if self.eat("<&") {
            Target::CopyInput(self.copied())
        } else if self.eat("<>") {
            Target::ReadWrite(self.output_file())
        } else if self.eat("<") {
            Target::Read(self.required_word())
        } else if self.eat(">>") {
            Target::Append(self.output_file())
        } else if self.eat(">&") {
            Target::CopyOutput(self.copied())
        } else {
            self.advance(1);
            self.eat("|");
            Target::Write(self.output_file())
        }
    }

    fn output_file(&mut self) -> Word {
        let start = self.position;
        let word = self.required_word();
        self.check_zsh_output(start, &word);
        word
    }

    fn copied(&mut self) -> Word {
        self.skip_blanks();
        let start = self.position;
        // The dash is a token of its own: `>&-ls` runs ls.
        if self.eat("-") {
            if self.peek().is_some_and(|byte| !is_delimiter(byte)) {
                self.differs_in_zsh(start, "zsh reads this as the name of a file");
            }
            return Word { parts: vec![Part::Bare("-".to_owned())], span: self.span_from(start) };
        }
        let word = self.output_file();
        if has_quoted_code(&word.parts) {
            // Bash expands a file's name twice here: `>&'$(x)'` runs x.
            self.ambiguous(start, "quoting after `>&`");
        }
        word
    }
}
