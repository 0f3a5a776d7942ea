//! What a `$` starts, and the substitutions: `$(...)`, backticks and `<(...)`.

use std::mem;

use super::ansi_c;
use super::parser::{Parser, push};
use super::tree::{List, Part};
use super::word::{Context, Quoting, push_bare, push_quoted};

impl Parser<'_> {
    pub fn dollar(&mut self, context: Context, parts: &mut Vec<Part>) {
        let start = self.position;
        self.position += 1;
        let quotes_pair = !matches!(context.quoting, Quoting::Double | Quoting::Heredoc);
        let next = self.peek();
        if context.operand && context.is_quoted() && matches!(next, Some(b'"' | b'\\')) {
            // Bash strips these before it expands: `"${a:-"$"(x)}"` runs x.
            self.ambiguous(start, "`$` before a quote");
        }
        if next == Some(b'[') || (quotes_pair && matches!(next, Some(b'\'' | b'"'))) {
            self.only_in_bash(start);
        }
        let part = match next {
            Some(b'(') if self.at("((") => self.nested(|parser| Some(parser.arithmetic_expansion(start))),
            Some(b'(') => return self.checked_substitution(start, context, parts, Part::Command),
            Some(b'[') => Some(Part::Arithmetic(self.subscript())),
            Some(b'{') => self.nested(|parser| Some(parser.braced_parameter(start, context))),
            Some(b'\'') if quotes_pair => return self.ansi_c_quotes(start, context, parts),
            Some(b'"') if quotes_pair => {
                self.double_quotes(context, parts);
                return self.differs_in_zsh(start, "zsh keeps the `$` of `$\"...\"`");
            }
            _ => self.plain_parameter(start, context),
        };
        match part {
            Some(part) => push(parts, part),
            None if context.is_quoted() => push_quoted(parts, "$"),
            None => push_bare(parts, "$"),
        }
    }

    pub fn process_substitution(&mut self, context: Context, parts: &mut Vec<Part>) {
        let start = self.position;
        let output = self.eat_any(b"<>") == Some('>');
        let doubled = self.at("((");
        self.checked_substitution(start, context, parts, |list| Part::Process { output, list });
        if doubled {
            self.check_counted_substitution(start);
        }
    }

    /// Reads a substitution from its `(`, and compares its end with the one that bash 3.2 finds.
    fn checked_substitution(
        &mut self,
        start: usize,
        context: Context,
        parts: &mut Vec<Part>,
        part: impl FnOnce(List) -> Part,
    ) {
        self.peek();
        let inside = self.position + 1;
        let list = self.nested(|parser| {
            if parser.as_bash3 { parser.bash3_substitution(start, context) } else { parser.substitution(start) }
        });
        push(parts, part(list));
        if self.check_bash3_substitution(start, inside, context) {
            push(parts, Part::MayFail);
        }
    }

    /// Reads from `(` to `)`. Heredocs opened outside wait for a newline outside.
    pub fn substitution(&mut self, start: usize) -> List {
        self.advance(1);
        let outer_heredocs = mem::take(&mut self.heredocs);
        let was_inside = mem::replace(&mut self.in_substitution, true);
        let was_after_heredoc = mem::take(&mut self.after_heredoc);
        let list = self.list();
        self.after_heredoc = was_after_heredoc;
        self.in_substitution = was_inside;
        self.expect_closing_parenthesis();
        let unread = mem::replace(&mut self.heredocs, outer_heredocs);
        if !unread.is_empty() {
            self.ambiguous(start, "heredoc with its body outside the substitution");
            self.heredocs.extend(unread);
        }
        list
    }

    pub fn backticks(&mut self, context: Context, parts: &mut Vec<Part>) {
        let start = self.position;
        self.position += 1;
        let mut code = String::new();
        while let Some(byte) = self.peek().filter(|&byte| byte != b'`') {
            if byte != b'\\' {
                code.push_str(self.raw_run(|byte| matches!(byte, b'`' | b'\\')));
                continue;
            }
            self.position += 1;
            let escaped = self.raw_character();
            if !(matches!(escaped, "$" | "`" | "\\") || (escaped == "\"" && context.quoting == Quoting::Double)) {
                code.push('\\');
            }
            code.push_str(escaped);
            if context.operand && context.is_quoted() {
                // Which backslashes go depends on every layer of quotes around.
                self.ambiguous(start, "backslash in nested backticks");
            } else if escaped == "\"" && !matches!(context.quoting, Quoting::None | Quoting::Double) {
                self.differs_in_zsh(start, "zsh removes the backslash of `\\\"` here");
            }
        }
        if context.quoting == Quoting::Double {
            let written = self.slice(start, self.position);
            written.split('"').skip(1).step_by(2).for_each(|text| self.check_exposed_braces(start, text));
            if written.split_once("$(").is_some_and(|(_, inside)| inside.contains("<<")) {
                self.differs_in_zsh(start, "zsh may reject a heredoc that is nested in these backticks");
            }
        }
        let closed = self.eat("`");
        for part in self.deferred(&code, start + 1, |inner| vec![Part::Command(inner.program())]) {
            push(parts, part);
        }
        if !closed {
            self.fail(start, "unclosed backtick");
        }
    }

    fn ansi_c_quotes(&mut self, start: usize, context: Context, parts: &mut Vec<Part>) {
        self.position += 1;
        let rest = self.rest();
        let written = self.slice(self.position, self.position + ansi_c::length(rest));
        self.position += written.len();
        if self.raw_character().is_empty() {
            self.unclosed(start, "$'");
        }
        let decoded = ansi_c::decode(written);
        if decoded.zsh_differs || context.quoting == Quoting::Loose {
            self.differs_in_zsh(start, "zsh decodes this `$'...'` differently");
        }
        if decoded.has_code_point {
            self.differs_in_bash3(start, "bash 3.2, as on macOS, does not decode `\\u`");
        }
        // Within `${...}` bash may paste the text in unquoted, or in a heredoc not decode it at all.
        let is_live = |byte: &u8| b"$`\\'\"}(".contains(byte);
        if context.operand && (decoded.truncated || decoded.bytes.iter().any(is_live) || written.contains(['$', '`'])) {
            self.ambiguous(start, "`$'...'` inside an expansion");
        }
        match str::from_utf8(&decoded.bytes) {
            Ok(text) => push_quoted(parts, text),
            Err(_) => push(parts, Part::Bytes),
        }
    }
}
