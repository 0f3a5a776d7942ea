//! A checked rule.

use serde::{Deserialize, Serialize};

use super::{Origin, Paths};
use crate::model::{Effect, Verdict};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rule {
    /// As given, or the file's name and the line.
    pub id: String,
    /// Never `Pass`.
    pub verdict: Verdict,
    pub matcher: Matcher,
    /// Of the same kind as `matcher`, except that an `effect` rule's exceptions are commands.
    pub except: Option<Matcher>,
    pub exact: bool,
    pub within: Paths,
    /// Further paths of a `read` rule. A file among them, or also in `matcher`, matches only if it holds a secret.
    pub if_secret: Paths,
    /// For an allow, exactly the variables that the call sets for the command.
    pub env: Option<Vec<String>>,
    /// For an allow, the folder that the command runs in. As written: absolute, under `~`, or relative to the project.
    pub cwd: Option<String>,
    /// Only actions on a whole tree match.
    pub recursive: bool,
    /// `*` wildcards, as are `agents` and `modes`.
    pub branches: Vec<String>,
    /// Each field of the tool's input must match one of its patterns.
    pub input: Vec<(String, Vec<Pattern>)>,
    pub agents: Vec<String>,
    pub modes: Vec<String>,
    pub overrides: Vec<String>,
    pub reason: Option<String>,
    pub examples: Vec<Example>,
    pub not_examples: Vec<Example>,
    pub origin: Origin,
    /// It comes with callvet, and is not a user's own.
    pub preset: bool,
}

/// Any one entry may match.
///
/// A path pattern has had its `{a,b}` alternatives multiplied out. It starts with `/`, `**`, `~`, `{project}`,
/// `{tmp}`, `{callvet}` or `{policy}` as a whole part: a relative one has been given `{project}/`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Matcher {
    /// Each is a command's words, of which there is at least one.
    Command(Vec<Vec<String>>),
    Regex(Vec<Pattern>),
    Read(Paths),
    Write(Paths),
    Delete(Paths),
    /// In lower case, with `*` wildcards.
    Host(Vec<String>),
    Tool(Vec<String>),
    Effect(Vec<Effect>),
}

/// A regular expression whose syntax has been checked. It is compiled only when it can matter.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pattern {
    pub source: String,
    /// Lists of lower-case literals. A match in ASCII text contains one from each list.
    pub needles: Vec<Vec<String>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Example {
    pub command: String,
    pub origin: Origin,
}
