//! The word lists of policies/lists/. Each holds `*` patterns between white space, and comment lines.

use crate::text::glob;

pub struct List(&'static str);

impl List {
    pub fn has(&self, word: &str) -> bool {
        self.0.lines().any(|line| !line.starts_with('#') && glob::listed(line, word))
    }

    /// Whether it has one of the [`words`] of a name.
    pub fn has_word_of(&self, name: &str) -> bool {
        words(name).iter().any(|word| self.has(word))
    }
}

macro_rules! lists {
    ($($name:ident $file:literal,)*) => {
        $(pub static $name: List = List(include_str!(concat!("../../../policies/lists/", $file, ".txt")));)*
    };
}

lists! {
    ACCOUNT_VARIABLES "account-variables",
    COMMAND_BUILTINS "command-builtins",
    DUMMY_VALUES "dummy-values",
    ENVIRONMENT_FLAGS "environment-flags",
    HOST_SETTINGS "host-settings",
    INPUT_FOLDERS "input-folders",
    LIVE_WORDS "live-words",
    NPM_TOOLS "npm-tools",
    OUTPUT_FOLDERS "output-folders",
    OUTPUT_SETTINGS "output-settings",
    PROGRAM_PROPERTIES "program-properties",
    RISKY_FLAG_WORDS "risky-flag-words",
    SENSITIVE_TASKS "sensitive-tasks",
    SOURCE_FILES "source-files",
}

/// The words of a name like `db:reset` or `uploadArchives`, in lower case.
pub fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for (before, letter) in std::iter::once(' ').chain(name.chars()).zip(name.chars()) {
        spaced.extend((before.is_ascii_lowercase() && letter.is_ascii_uppercase()).then_some(' '));
        spaced.push(if letter.is_ascii_alphanumeric() { letter.to_ascii_lowercase() } else { ' ' });
    }
    spaced.split_ascii_whitespace().map(Into::into).collect()
}
