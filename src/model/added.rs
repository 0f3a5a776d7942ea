//! The text that a write adds to a file, which a rule's `content` is matched against.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::Text;

/// One thing that a write may put in its file. The disk is consulted only when the text is needed.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Added {
    /// This text, with holes for what is not known.
    Text(Rc<Text>),
    /// The whole new contents. The lines that the file already has are not added.
    Contents(Rc<Text>),
    /// The same, taken from the file at this resolved path.
    CopyOf(String),
    /// This text, and the whole lines that the replacements, made in turn, leave changed.
    Edits(Rc<Text>, Rc<[Replacement]>),
}

/// Plain text that an edit puts in the place of other text.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Replacement {
    pub old: String,
    pub new: String,
    /// Wherever the old text stands, and not only the first time.
    pub everywhere: bool,
}

impl Added {
    pub fn text(text: impl Into<Text>) -> Self {
        Self::Text(Rc::new(text.into()))
    }

    pub fn nothing() -> Self {
        Self::text("")
    }

    pub fn unknown() -> Self {
        Self::text(Text::any())
    }

    /// What a program's output adds, with `>>` or with `>`.
    pub fn output(text: Text, append: bool) -> Self {
        if append { Self::text(text) } else { Self::Contents(Rc::new(text)) }
    }

    /// The lines of `new` that are left once each line of `old` has cancelled one like it.
    pub fn new_lines(old: &str, new: &str) -> String {
        let mut unused = BTreeMap::<&str, usize>::new();
        old.trim_start_matches('\u{feff}').lines().for_each(|line| *unused.entry(line).or_default() += 1);
        let is_new = |line: &&str| match unused.get_mut(*line).filter(|count| **count > 0) {
            Some(count) => {
                *count -= 1;
                false
            }
            None => true,
        };
        new.trim_start_matches('\u{feff}').lines().filter(is_new).collect::<Vec<_>>().join("\n")
    }
}
