//! Reading a payload that may never come.

use std::io::{self, IsTerminal, StdinLock};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

/// A host sends its payload at once. A script may leave stdin open and send nothing.
const TIMEOUT: Duration = Duration::from_secs(2);

/// What `read` makes of stdin, for a command that a person or a script may have started in place of a host.
pub fn payload_if_any<T: Send + 'static>(read: fn(StdinLock<'static>) -> T) -> Option<T> {
    if io::stdin().is_terminal() {
        return None;
    }
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(read(io::stdin().lock())).is_ok());
    receiver.recv_timeout(TIMEOUT).ok()
}
