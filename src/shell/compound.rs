//! Compound commands, function definitions and coprocesses.

use std::rc::Rc;

use super::cursor::{continues_name, is_delimiter};
use super::keyword::{Keyword, Opener};
use super::parser::{Parser, push};
use super::tree::{Arm, Command, Form, List, Word};
use super::word::bare_text;

impl Parser<'_> {
    fn at_compound(&mut self) -> bool {
        self.skip_blanks() == Some(b'(') || matches!(self.keyword(), Some(Keyword::Compound(_)))
    }

    /// A compound command with its redirects.
    pub fn compound(&mut self) -> Option<Command> {
        let start = self.position;
        let form = self.nested(Self::compound_form)?;
        let mut command = Command { form, redirects: Vec::new(), span: self.span_from(start) };
        while let Some(redirect) = self.redirect() {
            command.span.end = redirect.span.end;
            push(&mut command.redirects, redirect);
        }
        Some(command)
    }

    fn compound_form(&mut self) -> Option<Form> {
        if self.at("(") {
            return Some(self.arithmetic_command().map_or_else(|| self.subshell(), Form::Arithmetic));
        }
        let Some(Keyword::Compound(opener)) = self.keyword() else {
            self.expected("`{`");
            return None;
        };
        self.skip_keyword();
        Some(match opener {
            Opener::Brace => Form::Group(self.body_until("}")),
            Opener::If => self.if_clause(),
            Opener::While | Opener::Until => self.while_clause(opener == Opener::Until),
            Opener::For | Opener::Select => self.for_clause(opener == Opener::Select),
            Opener::Case => self.case_clause(),
            Opener::Test => Form::Test(self.condition()),
        })
    }

    fn subshell(&mut self) -> Form {
        self.advance(1);
        let list = self.body();
        self.expect_closing_parenthesis();
        Form::Subshell(list)
    }

    pub fn expect_closing_parenthesis(&mut self) {
        self.skip_blanks();
        if !self.eat(")") {
            self.expected("`)`");
        }
    }

    fn body_until(&mut self, closer: &str) -> List {
        let list = self.body();
        self.expect_keyword(closer);
        list
    }

    fn if_clause(&mut self) -> Form {
        let mut branches = Vec::new();
        loop {
            push(&mut branches, (self.body_until("then"), self.body()));
            if !self.eat_keyword("elif") {
                break;
            }
        }
        let otherwise = self.eat_keyword("else").then(|| self.body());
        self.expect_keyword("fi");
        Form::If { branches, otherwise }
    }

    fn while_clause(&mut self, until: bool) -> Form {
        Form::While { until, condition: self.body_until("do"), body: self.body_until("done") }
    }

    fn for_clause(&mut self, select: bool) -> Form {
        self.skip_blanks();
        if !select && self.at("((") {
            return Form::ArithmeticFor { header: self.arithmetic_header(), body: self.loop_body() };
        }
        let name = self.required_word();
        let name = self.plain_name(&name);
        self.skip_lines();
        let words = self.eat_keyword("in").then(|| self.words());
        Form::For { select, name, words, body: self.loop_body() }
    }

    fn words(&mut self) -> Vec<Word> {
        let mut words = Vec::new();
        while self.skip_blanks().is_some() && self.at_word() {
            words.push(self.word());
        }
        words
    }

    fn loop_body(&mut self) -> List {
        self.skip_blanks();
        self.eat(";");
        self.skip_lines();
        if self.eat_keyword("{") {
            return self.body_until("}");
        }
        self.expect_keyword("do");
        self.body_until("done")
    }

    fn case_clause(&mut self) -> Form {
        let subject = self.required_word();
        self.skip_lines();
        self.expect_keyword("in");
        let mut arms = Vec::new();
        while self.skip_lines().is_some() && !self.at_keyword("esac") {
            let patterns = self.patterns();
            let body = self.list();
            let falls_through = self.eat(";;&") || self.eat(";&");
            if falls_through {
                self.rejected_by_bash3(self.position.saturating_sub(2));
            }
            arms.push(Arm { patterns, body, falls_through });
            if !falls_through && !self.eat(";;") {
                break;
            }
        }
        self.expect_keyword("esac");
        Form::Case { subject, arms }
    }

    fn patterns(&mut self) -> Vec<Word> {
        self.eat("(");
        let start = self.position;
        if self.in_substitution && self.at_keyword("esac") {
            // Bash prints a substitution back without the `(` and parses that, where this word ends the `case`.
            self.ambiguous(start, "`esac` as a pattern");
        }
        let mut patterns = vec![self.required_word()];
        while self.skip_blanks() == Some(b'|') {
            self.advance(1);
            patterns.push(self.required_word());
        }
        self.expect_closing_parenthesis();
        patterns
    }

    /// Bash expands no name, and refuses a quoted one. It would take the `(b)` of `function a@(b)` for the body.
    fn plain_name(&mut self, word: &Word) -> String {
        let name = bare_text(word).filter(|name| !name.bytes().any(is_delimiter));
        if name.is_none() {
            self.report(word.span, "not a valid name", false);
        }
        name.unwrap_or_default().to_owned()
    }

    /// A definition that starts with the `function` keyword.
    pub fn function(&mut self) -> Option<Command> {
        let start = self.position;
        self.skip_keyword();
        self.only_in_bash(start);
        let name = self.required_word();
        self.skip_blanks();
        self.function_after_name(start, &name)
    }

    pub fn at_empty_parentheses(&self) -> bool {
        self.at("(") && self.ahead().skip(1).find(|byte| !matches!(byte, b' ' | b'\t')) == Some(b')')
    }

    pub fn function_after_name(&mut self, start: usize, name: &Word) -> Option<Command> {
        let name = self.plain_name(name);
        if self.at_empty_parentheses() {
            self.advance(1);
            self.expect_closing_parenthesis();
        }
        self.skip_lines();
        let body = Rc::new(self.compound()?);
        self.check_posix_command(start, &body);
        let mut span = self.span_from(start);
        span.end = body.span.end;
        Some(Command { form: Form::Function { name, body }, redirects: Vec::new(), span })
    }

    pub fn coproc(&mut self) -> Option<Command> {
        let start = self.position;
        self.skip_keyword();
        self.differs_in_zsh(start, "zsh's `coproc` takes no name and runs a whole pipeline");
        let name = if self.at_compound() { None } else { self.coproc_name() };
        let body = Box::new(self.command()?);
        if let Form::Simple { words, .. } = &body.form
            && (self.in_substitution || words.iter().take(2).any(|word| self.source_of(word).contains(['(', '['])))
        {
            // Bash reads the second word as if it began a command, and prints a substitution back with a name added.
            self.ambiguous(start, "`coproc`");
        }
        Some(Command { form: Form::Coproc { name, body }, redirects: Vec::new(), span: self.span_from(start) })
    }

    /// The first word is a name only if a compound command follows.
    fn coproc_name(&mut self) -> Option<String> {
        let start = self.position;
        let name = self.eat_while(continues_name);
        if !self.at_word() && self.at_compound() {
            return Some(name);
        }
        self.position = start;
        None
    }
}
