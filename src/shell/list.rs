//! Programs, lists and pipelines, and recovery from errors. Chains of any length are read without recursion.

use super::keyword::Keyword;
use super::parser::{Parser, push};
use super::tree::{Command, Connector, Descriptor, Item, List, Part, Pipeline, Redirect, Target, Word};

impl Parser<'_> {
    /// Reads to the end of the text. After an error it starts again on the next line.
    pub fn program(&mut self) -> List {
        let mut list = Vec::new();
        loop {
            self.extend_list(&mut list);
            if self.peek().is_some() {
                self.expected("a command");
            }
            if self.broken && self.as_bash3 {
                list.truncate(list.iter().rposition(|item| item.ends_line).map_or(0, |last| last + 1));
                break;
            }
            if !self.broken || self.is_full() {
                break;
            }
            self.broken = false;
            self.skip_raw_line();
        }
        self.read_heredocs();
        list
    }

    /// Reads commands up to whatever cannot start one, which is the caller's to check.
    pub fn list(&mut self) -> List {
        let mut list = Vec::new();
        self.extend_list(&mut list);
        list
    }

    /// A list that may not be empty.
    pub fn body(&mut self) -> List {
        let list = self.list();
        if list.is_empty() {
            self.expected("a command");
        }
        list
    }

    fn extend_list(&mut self, list: &mut List) {
        let mut fragile_semicolon = None;
        while !matches!(self.skip_lines(), None | Some(b')' | b';')) && self.keyword() != Some(Keyword::Closer) {
            if let Some(start) = fragile_semicolon {
                // Bash runs a substitution from a printed copy. Early 5.2 leaves this `;` out, joining two commands.
                self.ambiguous(start, "`;` after a heredoc in a substitution: use a new line");
            }
            let mut item = self.item();
            let separated = match self.skip_blanks() {
                Some(b'\n') => true,
                Some(b';') if !self.at(";;") && !self.at(";&") => {
                    fragile_semicolon = (self.in_substitution && self.after_heredoc).then_some(self.position);
                    self.eat(";")
                }
                Some(b'&') => {
                    self.check_zsh_disown();
                    item.background = true;
                    self.eat("&")
                }
                _ => false,
            };
            item.ends_line = self.skip_blanks() == Some(b'\n');
            push(list, item);
            if !separated {
                break;
            }
        }
    }

    fn item(&mut self) -> Item {
        let mut item = Item { first: self.pipeline(), rest: Vec::new(), background: false, ends_line: false };
        loop {
            self.skip_blanks();
            let connector = if self.eat("&&") {
                Connector::And
            } else if self.eat("||") {
                Connector::Or
            } else {
                return item;
            };
            self.skip_lines();
            push(&mut item.rest, (connector, self.pipeline()));
        }
    }

    fn pipeline(&mut self) -> Pipeline {
        let mut pipeline = Pipeline { negated: false, commands: Vec::new() };
        let (start, mut prefixed) = (self.position, false);
        loop {
            if self.eat_keyword("!") {
                pipeline.negated = !pipeline.negated;
                if self.at("(") {
                    self.differs_in_zsh(self.position, "zsh reads `!(...)` as a pattern");
                }
            } else if self.eat_keyword("time") {
                self.only_in_bash(start);
                self.eat_keyword("-p");
                self.eat_keyword("--");
            } else {
                break;
            }
            prefixed = true;
        }
        if prefixed && matches!(self.skip_blanks(), None | Some(b'\n' | b';' | b')')) {
            return pipeline;
        }
        while let Some(mut command) = self.command() {
            self.check_zsh_inputs(&command, !pipeline.commands.is_empty());
            self.check_posix_command(start, &command);
            self.grow();
            self.skip_blanks();
            let piped = !self.at("||") && self.eat("|");
            if piped && self.eat("&") {
                self.only_in_bash(start);
                self.rejected_by_bash3(start);
                self.join_error_output(&mut command);
            }
            push(&mut pipeline.commands, command);
            if !piped {
                break;
            }
            self.skip_lines();
        }
        pipeline
    }

    /// Adds the `2>&1` that the `|&` just read stands for.
    fn join_error_output(&self, command: &mut Command) {
        let span = self.span_from(self.position.saturating_sub(2));
        let target = Target::CopyOutput(Word { parts: vec![Part::Bare("1".to_owned())], span });
        command.redirects.push(Redirect { descriptor: Descriptor::Number(2), target, span });
    }

    pub fn command(&mut self) -> Option<Command> {
        self.skip_blanks();
        match self.keyword() {
            Some(Keyword::Compound(_)) => self.compound(),
            Some(Keyword::Function) => self.function(),
            Some(Keyword::Coproc) => self.nested(Self::coproc),
            Some(Keyword::Bang | Keyword::Closer) => {
                self.expected("a command");
                None
            }
            None if self.at("(") => self.compound(),
            None => self.simple(),
        }
    }
}
