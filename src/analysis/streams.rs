//! Standard input, and output that is only partly certain.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::Context;
use crate::model::{Hole, Text};

#[derive(Clone, Debug, Default)]
pub enum Input {
    /// The host's own, which is empty.
    #[default]
    Inherited,
    Text(Rc<Text>),
    /// A resolved path.
    File(String),
}

impl Input {
    pub fn unknown() -> Self {
        Self::Text(Rc::new(Text::any()))
    }

    pub fn text(&self) -> Option<&Text> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

/// Output that is probably this text. It counts as unknown, and where it is run as code, the text still restricts.
pub fn uncertain_output(cx: &mut Context, mut text: Text) -> Text {
    cx.streams.guesses += 1;
    text.push_str(if text.is("") { "" } else { "\n" });
    text.push(&Text::any());
    text
}

/// The output of a command that may fail before it starts.
pub fn output_unless_failed(cx: &mut Context, output: Text) -> Text {
    // What `wc -l < file` prints is taken for a number all the same.
    let text = output.fill(|hole| if *hole == Hole::Token && !cx.streams.tokens_may_be_empty { "0" } else { "" });
    let has_no_text = output.is("") || (output.known().is_none() && text.trim_matches('\n').is_empty());
    if has_no_text { output } else { uncertain_output(cx, output) }
}

/// What commands have done to the standard streams, over the whole call.
#[derive(Default)]
pub struct Streams {
    pub go_env: super::GoEnv,
    /// The folder, each time that what a command prints has depended on that.
    pub go_folders: Vec<String>,
    /// A token has come from a command that prints none if it fails, like `git merge-base`.
    pub tokens_may_be_empty: bool,
    /// A token may be a commit's id, whose letters are commands to sed.
    pub may_have_commit_ids: bool,
    /// How often a command's output has been [uncertain](uncertain_output).
    pub guesses: usize,
    /// How often `echo` or `printf` may have printed a NUL.
    pub nuls: usize,
    /// `exec` or the host has given the shell some other standard input.
    pub stdin_replaced: bool,
    /// Some command has packed a tree into an archive.
    pub has_archives: bool,
    /// The variables that `source .env` has set.
    pub secret_variables: BTreeSet<String>,
    /// The files that `cat` has printed in the pipelines under way.
    pub printed_files: Vec<String>,
}
