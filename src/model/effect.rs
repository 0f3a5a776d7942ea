//! What a command can do besides touching a path or a host. Specs declare effects and rules match them.

use serde::{Deserialize, Serialize};

macro_rules! effects {
    ($($variant:ident $name:literal $meaning:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub enum Effect {
            $(#[doc = $meaning] #[serde(rename = $name)] $variant,)*
        }

        impl Effect {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// A phrase that completes "this command ...".
            pub fn meaning(self) -> &'static str {
                match self { $(Self::$variant => $meaning,)* }
            }
        }
    };
}

effects! {
    ProjectCode "project-code" "runs a project's build, tests or tasks",
    ProjectScript "project-script" "runs one of the project's own scripts or programs",
    SensitiveTask "sensitive-task" "runs a task whose name speaks of deploying or destroying",
    Code "code" "runs code that cannot be fully seen",
    GitLocal "git-local" "changes the local repository and loses nothing",
    GitRewrite "git-rewrite" "changes the local repository in a way that may lose something",
    DiscardChanges "discard-changes" "overwrites uncommitted changes",
    SkipHooks "skip-hooks" "skips the repository's hooks",
    Query "query" "asks a service or daemon for information",
    Network "network" "uses the network",
    Fetch "fetch" "fetches from the repository's own remotes",
    RegistryQuery "registry-query" "asks a package registry for information",
    HttpGet "http-get" "gets a URL and sends nothing else",
    LocalGet "local-get" "gets a URL of a development server on this machine",
    Install "install" "installs or removes software",
    LockedInstall "locked-install" "installs what the project's lock file names",
    RemoteChange "remote-change" "changes something in a service or on another machine",
    TopicPush "topic-push" "pushes a topic branch to one of the repository's remotes",
    PullRequest "pull-request" "opens, edits or comments on a pull request or issue of the project",
    SystemChange "system-change" "changes this machine's processes or settings",
    Privilege "privilege" "runs as another user",
    Environment "environment" "prints the environment or a configuration that may hold secrets",
    Credentials "credentials" "prints a stored credential",
    SendEnvironment "send-environment" "sends the environment's variables to a host",
    SendToken "send-token" "sends an access token to a host that is not its issuer's",
    CommitToken "commit-token" "writes an access token to a file that git does not ignore",
    ApiDelete "api-delete" "deletes something through a service's API",
    BroadKill "broad-kill" "ends every process of a common name",
    DataLoss "data-loss" "drops or empties a database or table",
    RemoteWipe "remote-wipe" "wipes a disk, or a home or system tree, on another machine",
    ForkBomb "fork-bomb" "starts copies of itself without end",
    UnknownProgram "unknown-program" "runs a program or code that is not known until it runs",
    UnknownDelete "unknown-delete" "deletes a tree whose path is not known until it runs",
}

impl Effect {
    /// The effect of which this is a narrow kind, or else itself.
    pub fn broad(self) -> Self {
        match self {
            Self::Fetch | Self::RegistryQuery | Self::HttpGet | Self::LocalGet => Self::Network,
            Self::LockedInstall => Self::Install,
            Self::TopicPush | Self::PullRequest => Self::RemoteChange,
            Self::ProjectScript => Self::Code,
            other => other,
        }
    }

    /// Whether it is `wanted`, or a kind of it.
    pub fn is(self, wanted: Self) -> bool {
        self == wanted || self.broad() == wanted || (self, wanted) == (Self::LocalGet, Self::HttpGet)
    }
}
