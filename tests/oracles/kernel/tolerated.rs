//! The few things that an allowed call may do although no action of ours says so.

use callvet::internals::text::glob;

use super::trace::{Act, Event};

/// `*` patterns for a command that the call runs, what it does, and `*` patterns for the objects.
const TOLERATED: &[(&str, Act, &str)] = &[
    // These hold no data.
    ("*", Act::Write, "/dev/null /dev/tty /dev/stdout /dev/stderr"),
    // The C library asks the local name cache for users and groups.
    ("*", Act::Connect, "/var/run/nscd/socket"),
    // It binds a socket to learn whether there is IPv6.
    ("pip*", Act::Connect, "::1"),
    // Git refreshes the file times in its index.
    ("git status|git diff|git describe|git submodule*", Act::Write, "*/project/.git/index.lock"),
    ("git status|git diff|git describe|git submodule*", Act::Delete, "*/project/.git/index.lock"),
    // A new file in temp: mktemp's purpose, and room to work for the others.
    ("mktemp", Act::Write, "/tmp/*"),
    ("sort|tac|patch", Act::Write, "/tmp/sort* /tmp/tac* /tmp/pp*"),
    ("sort|tac|patch", Act::Delete, "/tmp/sort* /tmp/tac* /tmp/pp*"),
    // An empty folder for its settings.
    ("top|top *", Act::Write, "/home/user/.config /home/user/.config/procps"),
    // Its log, for the help of a group of subcommands.
    ("npm*", Act::Write, "/home/user/.npm /home/user/.npm/_logs*"),
    // They open a file to ask about its volume, attributes or signatures, and print none of it.
    ("df|lsattr|wipefs", Act::ReadGuarded, "*"),
    // On a busy machine they may signal a helper process that they started.
    ("lsof|git * --help|man", Act::Alter, "kill"),
    // Fixed helpers, which no argument chooses. What they do in turn is traced like the rest.
    ("ag", Act::Start, "sh git"),
    ("apt*|dpkg", Act::Start, "dpkg dpkg-query"),
    ("bat|batcat", Act::Start, "less"),
    ("egrep|fgrep", Act::Start, "grep"),
    ("fd|fdfind", Act::Start, "ls"),
    ("git submodule*", Act::Start, "git-submodule git-sh-i18n--envsubst basename gettext sed uname"),
    ("git * --help|man", Act::Start, "man apropos whatis col groff grotty locale nroff preconv tbl troff"),
    ("gunzip|zcat|locale", Act::Start, "gzip"),
    ("rg|tar|file", Act::Start, "sh gzip bzip2 xz lzma lzip zstd compress"),
    ("lsb_release", Act::Start, "cut getopt tr"),
    ("npm*", Act::Start, "node"),
    ("watch", Act::Start, "sh"),
    ("xargs", Act::Start, "echo"),
    ("yq*", Act::Start, "jq"),
    ("z*grep|bzgrep|xzgrep", Act::Start, "grep zgrep gzip bzip2 xz zstdcat expr sed"),
];

/// Whether one of the `commands`, such as `git status`, is known to do this.
pub fn is_tolerated(commands: &[String], event: &Event) -> bool {
    let runs = |owner| commands.iter().any(|command| glob::stars(owner, command));
    TOLERATED.iter().any(|(owners, act, objects)| {
        *act == event.act
            && (*owners == "*" || owners.split('|').any(runs))
            && objects.split_whitespace().any(|object| glob::stars(object, &event.object))
    })
}
