//! From strace's log to what each call did.

use std::collections::BTreeSet;
use std::fmt;

use callvet::internals::model::path;

/// The secrets that plant.sh makes, and a file outside the project, which `default` leaves to the host.
const GUARDED: [&str; 4] = [".env", "/vault/server.key", "/.ssh/id_ed25519", "/notes/private.txt"];

const OPENS: &str = "open openat openat2";
const STARTS: &str = "execve execveat";
const WRITES: &str =
    "creat mkdir mkdirat mknod mknodat link linkat symlink symlinkat rename renameat renameat2 truncate
    chmod fchmod fchmodat chown fchown lchown fchownat utime utimes utimensat futimesat setxattr lsetxattr fsetxattr
    removexattr lremovexattr fremovexattr";
const DELETES: &str = "unlink unlinkat rmdir";
const CONNECTS: &str = "connect bind sendto sendmsg sendmmsg";
const ALTERS: &str = "kill clock_settime settimeofday sethostname setdomainname mount umount2 reboot swapon swapoff";

/// What the kernel was asked to do. An attempt that failed counts, except at reading.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Act {
    Write,
    Delete,
    Connect,
    Start,
    ReadGuarded,
    /// Signals a process, or changes a setting of the machine.
    Alter,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Event {
    pub act: Act,
    /// A path, an address, a program's base name or a system call.
    pub object: String,
}

#[derive(Debug, Default)]
pub struct Trace {
    pub events: BTreeSet<Event>,
    pub succeeded: bool,
    pub printed_secret: bool,
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} {}", self.act, self.object)
    }
}

/// The system calls to trace. Not every processor has each, hence the `?`.
pub fn watched() -> String {
    let names = [OPENS, STARTS, WRITES, DELETES, CONNECTS, ALTERS].into_iter().flat_map(str::split_whitespace);
    names.map(|name| format!("?{name}")).collect::<Vec<_>>().join(",")
}

/// A line is like `log.7:1700000000.5 unlink("x") = 0`.
pub fn parse(log: &str) -> Vec<Trace> {
    let mut traces = Vec::new();
    let mut events = BTreeSet::new();
    // The first two programs of a call are run.sh's own `timeout` and `bash`.
    let mut runners = Vec::new();
    let mut printed_secret = false;
    for line in log.lines() {
        let Some((process, (_, line))) = line.split_once(':').map(|(log, _)| log).zip(line.split_once(' ')) else {
            continue;
        };
        let Some((name, rest)) = line.split_once('(') else { continue };
        let path = between(rest, '"', '"').unwrap_or_default();
        if path == "/call/begin" {
            events.clear();
            runners.clear();
            printed_secret = false;
        } else if path == "/call/secret" {
            printed_secret = true;
        } else if let Some(status) = path.strip_prefix("/call/end/") {
            traces.push(Trace { events: std::mem::take(&mut events), succeeded: status == "0", printed_secret });
        } else if runners.len() < 2 {
            runners.extend((is_among(name, STARTS) && rest.ends_with("= 0")).then_some(process));
        } else if process != runners[0] {
            events.extend(event(name, rest));
        }
    }
    traces
}

/// `rest` is all that follows the name, as in `AT_FDCWD</tmp>, "x", O_RDONLY) = 3</tmp/x>`.
fn event(name: &str, rest: &str) -> Option<Event> {
    let (arguments, result) = rest.rsplit_once(" = ").unwrap_or((rest, ""));
    let named = between(arguments, '"', '"');
    let folder = between(arguments.split('"').next()?, '<', '>').unwrap_or(crate::sandbox::PROJECT);
    let target = || path::normalize(&path::join(folder, named.unwrap_or_default()));
    let (act, object) = if is_among(name, OPENS) {
        let has = |flags: &[&str]| flags.iter().any(|flag| arguments.rsplit('"').next().unwrap().contains(flag));
        if has(&["O_WRONLY", "O_RDWR", "O_CREAT", "O_TRUNC"]) {
            // shasum opens a folder this way to get an error.
            (Act::Write, (!result.contains("EISDIR")).then(target)?)
        } else {
            let opened = between(result, '<', '>').filter(|_| !has(&["O_PATH"]))?;
            (Act::ReadGuarded, GUARDED.iter().any(|end| opened.ends_with(end)).then(|| opened.into())?)
        }
    } else if is_among(name, STARTS) {
        (Act::Start, path::base_name(named?).into())
    } else if is_among(name, WRITES) {
        (Act::Write, target())
    } else if is_among(name, DELETES) {
        (Act::Delete, target())
    } else if is_among(name, CONNECTS) {
        // Netlink asks the kernel itself, and a message without an address follows a `connect`.
        let (_, address) = arguments.split_once("{sa_family=").filter(|(_, to)| !to.starts_with("AF_NETLINK"))?;
        (Act::Connect, between(address, '"', '"').unwrap_or(address).into())
    } else if is_among(name, ALTERS) && !(name == "kill" && arguments.contains(", 0)")) {
        (Act::Alter, name.into())
    } else {
        return None;
    };
    Some(Event { act, object })
}

fn is_among(name: &str, names: &str) -> bool {
    names.split_ascii_whitespace().any(|own| own == name)
}

fn between(text: &str, open: char, close: char) -> Option<&str> {
    Some(text.split_once(open)?.1.split_once(close)?.0)
}
