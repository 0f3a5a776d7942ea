//! A regex in a policy: checked when the policy is read, and compiled only when it can match.

use regex_syntax::hir::literal::{ExtractKind, Extractor, Literal};
use regex_syntax::{Error, ParserBuilder};
use serde::{Deserialize, Serialize};

use super::Strings;

/// Parsing expands each `\w` or `\p{L}` to kilobytes, before any size limit of the regex crate applies.
const MAX_UNICODE_CLASSES: usize = 10_000;
/// Searching a text for more literals would cost as much as compiling the regex.
const MAX_LITERALS: usize = 64;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pattern {
    pub source: String,
    /// It names only ASCII characters. On ASCII text it then matches the same without Unicode, whose classes are slow
    /// to parse and compile.
    pub is_ascii: bool,
    /// A match contains one literal from each list.
    pub literals: Vec<Strings>,
    /// That holds only in ASCII text, since a class like `\d` may have been spelt out without its other members.
    pub literals_need_ascii: bool,
}

impl Pattern {
    /// The error says what is wrong with the regex.
    pub fn parse(source: &str) -> Result<Self, String> {
        let classes = source.split('\\').filter(|escape| escape.starts_with(['w', 'W', 'd', 'D', 'p', 'P']));
        if classes.count() > MAX_UNICODE_CLASSES {
            return Err("it is too large".into());
        }
        let escapes = [r"\p", r"\P", r"\u", r"\U", r"\x"];
        let is_ascii = source.is_ascii() && !escapes.iter().any(|escape| source.contains(escape));
        let tree =
            ParserBuilder::new().unicode(!is_ascii).utf8(false).build().parse(source).map_err(|error| match error {
                Error::Parse(error) => error.kind().to_string(),
                Error::Translate(error) => error.kind().to_string(),
                other => other.to_string(),
            })?;
        let literals = [ExtractKind::Prefix, ExtractKind::Suffix].into_iter().filter_map(|kind| {
            let found = Extractor::new().kind(kind).limit_total(MAX_LITERALS).extract(&tree);
            Some(found.literals()?.iter().map(whole_characters).collect())
        });
        let literals_need_ascii = is_ascii && may_have_small_unicode_class(source);
        Ok(Self { source: source.into(), is_ascii, literals: literals.collect(), literals_need_ascii })
    }
}

/// `\d`, `\s`, a letter under `(?i)`, or what a set leaves of a wider class. Others are too large to be spelt out.
fn may_have_small_unicode_class(source: &str) -> bool {
    let has_class = |letters: &[char]| source.split('\\').skip(1).any(|escape| escape.starts_with(letters));
    has_class(&['d', 's'])
        || (source.contains('[') && has_class(&['w', 'W', 'D', 'S']))
        || source.split("(?").skip(1).any(|group| !group.starts_with(':'))
}

/// The extractor may cut a literal in the middle of a character.
fn whole_characters(literal: &Literal) -> String {
    literal.as_bytes().utf8_chunks().map(|chunk| chunk.valid()).collect()
}
