//! How the hook fails: it refuses the call, in the way that the current event honours.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::panic;
use std::process;
use std::sync::OnceLock;

use crate::host::{Event, Host};
use crate::model::Verdict;
use crate::text::escape::visible;
use crate::text::redact;

const REFUSED: u8 = 2;

/// A panic handler takes no arguments of ours, so the event has to be kept here.
static EVENT: OnceLock<(Host, Event)> = OnceLock::new();

/// Notes whose event a refusal would answer.
pub fn set_event(host: Host, event: Event) {
    EVENT.get_or_init(|| (host, event));
}

/// Makes a panic refuse the call. Release builds abort, and a host may run a call whose hook aborted.
pub fn on_panic() {
    panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(|place| format!(" at {place}")).unwrap_or_default();
        let cause = format!("internal error{place}: {}", panic.payload_as_str().unwrap_or("no message"));
        process::exit(refuse(cause).into());
    }));
}

/// Refuses the call, and returns the exit code to end with.
pub fn refuse(cause: impl Display) -> u8 {
    let message = format!(
        "callvet refused this call because it could not judge it: {}",
        visible(&redact::text(&cause.to_string()))
    );
    // A prompt ignores the exit code and needs a reply. Before a call, every host takes exit code 2 for a refusal.
    if let Some((host, Event::Prompt)) = EVENT.get()
        && host.reply(Event::Prompt, Verdict::Deny, || message.clone()).is_some_and(|reply| send(&reply).is_ok())
    {
        return 0;
    }
    // With stderr gone too, the exit code still refuses.
    let _ = writeln!(io::stderr(), "{message}");
    REFUSED
}

/// Rust replaces a closed stdout with /dev/null, opened for reading too. `> /dev/null` opens it only for writing.
pub fn is_stdout_closed() -> bool {
    let examine = || -> io::Result<bool> {
        let mut stdout = File::from(io::stdout().as_fd().try_clone_to_owned()?);
        let found = stdout.metadata()?;
        let is_null = found.file_type().is_char_device() && found.rdev() == fs::metadata("/dev/null")?.rdev();
        Ok(is_null && stdout.read(&mut [0])? == 0)
    };
    examine().unwrap_or(false)
}

/// Writes a reply in one piece, since a host takes half of one for no opinion.
pub fn send(reply: &serde_json::Value) -> io::Result<()> {
    io::stdout().write_all(format!("{reply}\n").as_bytes())
}
