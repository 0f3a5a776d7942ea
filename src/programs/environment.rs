//! What a variable's name says about the programs that inherit it.

use crate::model::{External, Hole, path};
use crate::text::glob::listed;

/// It changes how output looks, or how much of it there is, and nothing else.
pub fn is_inert(name: &str, value: Option<&str>) -> bool {
    const ALWAYS: &str = "LC_* LANG LANGUAGE TZ TERM COLUMNS LINES NO_COLOR FORCE_COLOR CLICOLOR CLICOLOR_FORCE \
        COLORTERM LS_COLORS GREP_COLORS JQ_COLORS TIME_STYLE CI DEBUG VERBOSE IFS NODE_ENV RUST_LOG RUST_BACKTRACE \
        PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE PYTHONIOENCODING CARGO_TERM_COLOR GH_FORCE_TTY GH_REPO \
        GIT_AUTHOR_* GIT_COMMITTER_* GIT_TERMINAL_PROMPT GIT_OPTIONAL_LOCKS GIT_MERGE_AUTOEDIT";
    listed(ALWAYS, name) || (listed("*PAGER *EDITOR", name) && matches!(value, Some("" | "cat" | "true" | ":")))
}

/// It can make a program run other code, or work on something other than its arguments say.
pub fn redirects_programs(name: &str) -> bool {
    const NAMES: &str = "*PATH *HOME *_OPTIONS *OPTS *OPT *FLAGS *CONFIG* *_WRAPPER *_RUNNER *_LINKER *_COMMAND *_CMD \
        *_PROGRAM *_EXECUTABLE *PAGER *EDITOR *ASKPASS *PROXY *SHELL *PRELOAD *PLUGINS *STARTUP *TOOLCHAIN *_REGISTRY \
        *INDEX_URL *_ARGS XDG_* LESS* PERL* RUBY* PYTHON* *TARGET_DIR RUSTC RUSTDOC RUSTFMT CARGO CC CXX LD AR MAKE* VISUAL BROWSER \
        DOCKER_* GH_HOST GOROOT GOENV BUNDLE_GEMFILE SSLKEYLOGFILE POSIXLY_CORRECT TMPDIR";
    matters_unexported(name) || listed(NAMES, &name.to_ascii_uppercase())
}

/// It would redirect programs, but with this value only points a toolchain into the project or tunes it.
pub fn only_tunes_toolchain(name: &str, value: Option<&str>) -> bool {
    let all =
        |patterns: &str| value.is_some_and(|value| value.split_ascii_whitespace().all(|word| listed(patterns, word)));
    let is_inside = |folder: &str| !folder.starts_with(['/', '~']) && !folder.contains("..");
    is_inert(name, value)
        || match name {
            "PYTHONPATH" | "NODE_PATH" | "MYPYPATH" => value.is_some_and(|value| value.split(':').all(is_inside)),
            "RUSTFLAGS" | "RUSTDOCFLAGS" => all("-D* -W* -A* --cfg* warnings docsrs"),
            "NODE_OPTIONS" => {
                all("--max-old-space-size=* --experimental-vm-modules --no-warnings --enable-source-maps")
            }
            // `cargo clean` empties it.
            "CARGO_TARGET_DIR" => all("target* /tmp/* */target*") && !value.is_some_and(|value| value.contains("..")),
            "PYTEST_ADDOPTS" => all("-q -v -vv -x -s --tb=* --color=* --maxfail=* -p no:*"),
            "GOFLAGS" => all("-mod=* -count=* -tags=* -race -v"),
            _ => false,
        }
}

/// Setting it matters even without `export`: the shell itself reads it, or it is usually exported already.
pub fn matters_unexported(name: &str) -> bool {
    const NAMES: &str = "PATH HOME PWD OLDPWD TMPDIR SHELL CDPATH FPATH ENV ZDOTDIR LD_* DYLD_* GIT_* BASH_* BASHOPTS \
        SHELLOPTS GLOBIGNORE EXECIGNORE PS4 PROMPT_COMMAND POSIXLY_CORRECT *PAGER EDITOR VISUAL LESSOPEN MANPATH \
        XDG_* NODE_OPTIONS PYTHONPATH KUBECONFIG DOCKER_HOST RIPGREP_CONFIG_PATH NULLCMD READNULLCMD ARGV0 STTY TMPPREFIX \
        path cdpath fpath manpath module_path argv commands functions aliases galiases saliases options dirstack \
        nameddirs mapfile";
    listed(NAMES, name)
}

/// Some program runs its value as a command.
pub fn holds_command(name: &str) -> bool {
    listed("*PAGER *EDITOR VISUAL BROWSER *ASKPASS GIT_*_COMMAND GIT_SSH GIT_EXTERNAL_DIFF RSYNC_RSH *_WRAPPER", name)
}

/// Clients connect to the host that it names.
pub fn names_host(name: &str) -> bool {
    listed("HTTP_PROXY HTTPS_PROXY ALL_PROXY PGHOST* MYSQL_HOST GH_HOST DOCKER_HOST", &name.to_ascii_uppercase())
}

/// Package managers download from it, where it is a URL.
pub fn names_registry(name: &str) -> bool {
    listed("*INDEX_URL *_INDEX *_REGISTRY GOPROXY", &name.to_ascii_uppercase())
}

/// The shell sets it, and it is always a number.
pub fn is_numeric(name: &str) -> bool {
    listed(
        "? $ # RANDOM SRANDOM SECONDS EPOCHSECONDS LINENO UID EUID PPID BASHPID SHLVL OPTIND HISTCMD PIPESTATUS",
        name,
    )
}

/// Its inherited value is no secret.
pub fn is_public(name: &str) -> bool {
    const NAMES: &str = "PATH SHELL USER LOGNAME HOSTNAME TERM LANG LC_* TZ TMPDIR OLDPWD OSTYPE EDITOR COLUMNS CI \
        NODE_ENV VIRTUAL_ENV GOPATH JAVA_HOME CARGO_HOME BASH_VERSION ZSH_VERSION CLAUDE_PROJECT_DIR pipestatus";
    listed(NAMES, name)
}

/// Whether a command's first word names the program that its base name suggests.
pub fn is_system_program(word: &str) -> bool {
    const FOLDERS: [&str; 6] = ["/bin", "/usr/bin", "/sbin", "/usr/sbin", "/usr/local/bin", "/opt/homebrew/bin"];
    !word.contains('/') || path::parent(word).is_some_and(|folder| FOLDERS.contains(&folder))
}

/// Whether a hole is a value from outside the call, other than a public variable.
pub fn may_be_secret(hole: &Hole) -> bool {
    match hole {
        Hole::Inherited(External::Variable(name)) => !is_public(name),
        Hole::Inherited(_) => true,
        Hole::Token | Hole::Any | Hole::Found { .. } => false,
    }
}
