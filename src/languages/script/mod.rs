//! Inline Python, JavaScript, Ruby, Perl, PHP, Lua and R: the commands and paths that are written out in it.
//!
//! They share one lexer and one tolerant reader, which follows constants from top to bottom and ignores control
//! flow. What differs most, the names of library calls, is in tables. PHP is read by Perl's syntax, and Lua and R by
//! Python's, which is near enough for a call with literal arguments.

mod bindings;
mod calls;
mod lexer;
mod library;
mod patterns;
mod quotes;
mod reader;
mod requests;
mod value;

pub(super) use reader::steps;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Language {
    #[default]
    Python,
    JavaScript,
    Ruby,
    Perl,
}

impl Language {
    /// Ruby and Perl have backticks, heredocs, sigils and calls without parentheses.
    fn is_perlish(self) -> bool {
        matches!(self, Self::Ruby | Self::Perl)
    }
}

/// Bounds the recursion of both the lexer and the reader.
const MAX_NESTING: usize = 48;
