//! Harm that lies in the shape of a whole program, and in no single call.

use super::lexer::Token;
use crate::languages::Step;
use crate::model::path;
use crate::text::lists;

/// Whether the code does nothing but fork in a loop, like `fork while fork`.
pub(super) fn is_fork_bomb(tokens: &[Token]) -> bool {
    let (mut forks, mut loops) = (false, false);
    let mut groups = vec![tokens];
    while let Some(group) = groups.pop() {
        for token in group {
            match token {
                Token::Name("fork" | "pcntl_fork") => forks = true,
                Token::Name("while" | "loop" | "iter") => loops = true,
                Token::Name(name) if lists::FORK_BOMB_FILLERS.has(name) => {}
                Token::Operator(_) | Token::Text(_) | Token::Other => {}
                Token::Group(_, inner) => groups.push(inner),
                Token::Name(_) | Token::Command(_) => return false,
            }
        }
    }
    forks && loops
}

/// Whether a step starts a shell that takes its commands from its input. Beside a socket, that is a reverse shell.
pub(super) fn starts_open_shell(step: &Step) -> bool {
    let words: Vec<_> = match step {
        Step::Shell(code) => code.split_whitespace().take(2).collect(),
        Step::Argv(words) => words.iter().take(2).map(String::as_str).collect(),
        _ => return false,
    };
    let is_shell = |word| lists::INTERPRETERS.value_of(path::base_name(word)) == Some("shell");
    matches!(words.as_slice(), [shell] | [shell, "-i"] if is_shell(shell))
}
