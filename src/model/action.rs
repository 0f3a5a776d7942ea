//! The things that a call would do. Analysis produces them and a policy judges them.

use std::fmt;
use std::rc::Rc;

use super::{Added, Change, Discard, Effect, GitOutput, Query, Text, path};
use crate::text::glob;

/// A range of bytes in the call's command. Code that is not written there has the span of what brought it in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Action {
    pub kind: ActionKind,
    pub span: Span,
    /// The index of the `Run` or `Tool` action that does this, which always comes earlier.
    pub owner: Option<usize>,
    pub via: Via,
    /// Set if the call does not do this directly. Such an action can restrict the call, and never helps to allow it.
    pub inside: Option<Inside>,
    /// For a write, each thing that it may put in the file. It has at least one.
    pub added: Vec<Added>,
    /// Set if the call has checked out a branch by then: its name, if that is known.
    pub checked_out: Option<Option<Rc<str>>>,
}

impl Action {
    /// An action of the call as a whole, which no command or word of it accounts for.
    pub fn new(kind: ActionKind) -> Self {
        let (span, owner, inside, added, checked_out) = Default::default();
        Self { kind, span, owner, via: Via::Aside, inside, added, checked_out }
    }
}

/// Where an action was found, if not in what the call itself runs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Inside {
    /// In the script file of this name.
    Script(Rc<str>),
    /// In something that may not happen at all, described for a person: "a branch that is not taken".
    Guess(Rc<str>),
}

impl Inside {
    pub fn label(&self) -> &str {
        let (Self::Script(label) | Self::Guess(label)) = self;
        label
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ActionKind {
    /// Use of the call's tool. Every call has exactly one, first. If `understood`, the other actions say all it does.
    Tool {
        name: String,
        understood: bool,
    },
    Run(Box<Run>),
    Path(PathUse),
    /// A host name in lower case; `None` if it is not known.
    Host(Option<String>),
    /// `place` is the resolved folder or file that it applies to, where that is known.
    Effect {
        effect: Effect,
        place: Option<String>,
    },
    /// Something that cannot be seen, with the reason.
    Unknown(UnknownKind, String),
}

impl ActionKind {
    pub fn as_run(&self) -> Option<&Run> {
        if let Self::Run(run) = self { Some(run) } else { None }
    }

    /// Its use of a path, if that is of this kind.
    pub fn as_path(&self, access: Access) -> Option<&PathUse> {
        if let Self::Path(used) = self { Some(used).filter(|used| used.access == access) } else { None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnknownKind {
    /// Never allowed, but no cause for a prompt.
    Value,
    Syntax,
    Limit,
}

/// How an action's owner comes to do it, which decides whether a rule that names the owner covers it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Via {
    /// By its nature or on its operands.
    Itself,
    /// Because of this flag, given by its first name in the spec.
    Flag(String),
    /// The shell does it, or a script among the arguments: a redirect, or sed's `w`.
    Aside,
}

/// One simple command, at one wrapper depth.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Run {
    /// The words after expansion, the program first.
    pub words: Vec<Text>,
    /// The `NAME=value` words in front of it.
    pub assignments: Vec<Text>,
    /// The variables that the call may have changed for it, as `NAME=value`, or `NAME` if unset. Empty inside a script.
    pub variables: Vec<Text>,
    /// The program's base name and its subcommands, each by its first name in the spec.
    pub command: Vec<String>,
    pub flags: Vec<Flag>,
    pub operands: Vec<Text>,
    /// The folder that it runs in, if that is known.
    pub cwd: Option<String>,
    /// For git, the branches that it changes; `None` stands for one that is not known.
    pub branches: Vec<Option<String>>,
    /// For git, what it throws away.
    pub discard: Option<Discard>,
    /// Why the program may not be the one that its name suggests, like a changed `PATH`.
    pub environment_change: Option<String>,
    /// Why its spec does not say all that it does. `None` if its other actions are the whole story.
    pub unexplained: Option<String>,
    /// An unknown word among its arguments could be any flag or operand.
    pub open: bool,
    /// It only prints its help or version.
    pub help: bool,
    /// It, or an earlier command, was started with `&` and may outlast the call.
    pub in_background: bool,
    /// It also writes files that it names after the ones that it changes, like a backup.
    pub writes_beside: bool,
    /// Its effects change no local file.
    pub keeps_files: bool,
}

impl Run {
    /// Its assignments and words, with spaces between and no quotes.
    pub fn line(&self) -> String {
        Text::join(self.assignments.iter().chain(&self.words), " ").to_string()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flag {
    /// Its first name in the spec, or as written if the spec lacks it.
    pub name: String,
    pub value: Option<Text>,
    /// The spec declares it, so its name and value are certain.
    pub declared: bool,
    /// For an undeclared flag without `=`, the next word, which may be its value.
    pub next: Option<Text>,
    /// It may be an abbreviation of something else, or the value of an undeclared flag before it.
    pub doubtful: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    /// Sees names and metadata, not contents.
    List,
    Read,
    Write,
    /// Takes the path away to another place.
    Move,
    Delete,
}

impl Access {
    /// Whether the path is gone afterwards.
    pub fn removes(self) -> bool {
        matches!(self, Self::Delete | Self::Move)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::List => "list",
            Self::Read => "read",
            Self::Write => "write",
            Self::Move => "move",
            Self::Delete => "delete",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PathUse {
    pub access: Access,
    /// The path as written, made absolute where possible. It starts with a hole if its folder is not known.
    pub written: Text,
    /// The path with every link followed. `None` if it is not known.
    pub resolved: Option<String>,
    /// It stands for whatever this glob may come to match.
    pub glob: bool,
    /// Set if the action reaches what lies beneath the path.
    pub tree: Option<Rc<Search>>,
    /// A read that shows none of the file's values, like `wc -l` or `source .env`.
    pub masked: bool,
    pub change: Change,
}

impl PathUse {
    /// An action on a path that is known and leads through no link.
    pub fn known(access: Access, path: &str, tree: Option<Rc<Search>>) -> Self {
        let (glob, masked, change) = Default::default();
        Self { access, written: path.into(), resolved: Some(path.into()), glob, tree, masked, change }
    }

    /// Whether what is there now is gone afterwards.
    pub fn replaces(&self) -> bool {
        self.access == Access::Delete || (self.access == Access::Write && self.change.replaces)
    }

    /// Whether the first folder of the written path is known: not so in `$DIR/x` or `/$DIR/x`.
    pub fn is_rooted(&self) -> bool {
        self.written.known().is_some() || self.written.prefix().len() > 1
    }

    /// The written path as an absolute one, with its holes spelt as they are displayed.
    pub fn spelling(&self) -> String {
        self.written.known().map_or_else(|| path::join("/", &self.written.to_string()), String::from)
    }
}

/// Which entries beneath a folder a recursive action reaches. The default is all of them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Search {
    /// If not empty, only entries whose name matches one of these globs, in any letter case.
    pub include: Vec<String>,
    /// Files whose name matches one of these globs are left out.
    pub exclude: Vec<String>,
    /// Folders whose name matches one of these globs are not entered. Here and in `exclude`, `/name` is only at the top.
    pub prune: Vec<String>,
    /// `exclude` and `prune` leave out even what `include` names.
    pub excludes_win: bool,
    /// The names of the ignore files that it obeys, the strongest first. What `include` names is taken all the same.
    pub ignore_files: Vec<String>,
    /// Set if it shows only the lines that match.
    pub query: Option<Rc<Query>>,
    pub skips_hidden: bool,
    pub follows_links: bool,
    /// Tests that cannot be modelled, like find's `-mtime`, leave more out.
    pub narrowed: bool,
    /// It takes only links, sockets and empty entries, which hold nothing to lose.
    pub hollow: bool,
    /// The program's own settings may leave out any of them.
    pub elective: bool,
    /// The names travel as text, where one with a space or a leading dash becomes something else.
    pub names_split: bool,
    /// The names pass through `read`, which changes one with a line break, a backslash or a blank at its end.
    pub names_read: bool,
    /// A NUL ends each name. Whatever drops it makes one name of several: `..` of `.` and `./x`.
    pub ends_in_nul: bool,
    /// The names are relative to this working folder, and mean other files in any other.
    pub relative_to: Option<Rc<str>>,
    /// The files go to another machine.
    pub uploaded: bool,
    /// It takes the files that git prints, which need not be on the disk.
    pub git: Option<GitOutput>,
}

impl Search {
    /// Whether its names lead to what it found, for a command in this working folder.
    pub fn holds_in(&self, cwd: Option<&str>) -> bool {
        self.relative_to.as_deref().is_none_or(|folder| Some(folder) == cwd)
    }

    /// Whether it picks entries out of the tree, and does not take the tree as a whole.
    pub fn selects(&self) -> bool {
        self.narrowed || !self.include.is_empty()
    }

    pub fn includes(&self, name: &str) -> bool {
        self.include.iter().any(|glob| glob::matches(glob, name, glob::Case::Any))
    }

    /// Whether `exclude` or `prune` names this entry. `at_top`: it lies directly in the folder searched.
    pub fn leaves_out(&self, name: &str, is_folder: bool, at_top: bool) -> bool {
        let globs = if is_folder { &self.prune } else { &self.exclude };
        let mut globs = globs
            .iter()
            .filter_map(|glob| glob.strip_prefix('/').map_or(Some(glob.as_str()), |tied| at_top.then_some(tied)));
        globs.any(|glob| glob::matches(glob, name, glob::Case::Exact))
    }
}

/// Its words for a person, with quotes where one could be taken for several or for shell syntax.
impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_syntax = |letter: char| letter.is_whitespace() || ";&|<>()$`'\"\\".contains(letter);
        let spell = |word: &Text| match word.fill(|_| "x") {
            known if known.is_empty() || known.contains(is_syntax) => shell_words::quote(&word.to_string()).into(),
            _ => word.to_string(),
        };
        f.write_str(&self.words.iter().map(spell).collect::<Vec<_>>().join(" "))
    }
}

impl fmt::Display for ActionKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tool { name, .. } => write!(f, "use {name}"),
            Self::Run(run) => write!(f, "run {run}"),
            Self::Path(used @ PathUse { access, resolved, tree, .. }) => {
                write!(f, "{} ", access.name())?;
                let written = used.spelling();
                let written = written.strip_prefix('/').filter(|_| !used.is_rooted()).unwrap_or(&written);
                let path = resolved.as_deref().unwrap_or(written);
                match tree.as_deref() {
                    Some(search) if search.uploaded => {
                        write!(f, "and upload each file beneath {path} that is not excluded")
                    }
                    Some(search) if !search.include.is_empty() => {
                        write!(f, "{} beneath {path}", search.include.join(", "))
                    }
                    Some(search) if search.narrowed => write!(f, "files beneath {path}"),
                    Some(_) if *access != Access::Move => write!(f, "{path} and all beneath it"),
                    Some(_) | None => f.write_str(path),
                }
            }
            Self::Host(Some(host)) => write!(f, "reach {host}"),
            Self::Host(None) => f.write_str("reach a host that is not known"),
            Self::Effect { effect, .. } => f.write_str(effect.meaning()),
            Self::Unknown(_, why) => f.write_str(why),
        }
    }
}
