//! Each host's payloads, replies and settings files.
//!
//! An adapter turns its host's [`Payload`] into a [`Request`], and a verdict into its host's reply.

mod adapter;
pub mod claude;
mod codex;
mod copilot;
mod cursor;
mod gemini;
pub mod history;
pub mod hooks_file;
mod input;
mod payload;
mod registration;

pub use adapter::{Host, Message};
pub use input::{unix_path, unix_paths};
pub use payload::{MAX_PAYLOAD_BYTES, Payload, PayloadError};

use crate::model::Call;

/// The moment at which a host consults the hook.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Event {
    /// Before any tool call.
    #[default]
    ToolCall,
    /// The host is about to ask a person.
    Prompt,
    /// Before a shell command that is written into a skill.
    SkillCommand,
}

/// A call that a host wants judged.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Request {
    pub host: Host,
    pub event: Event,
    pub call: Call,
    /// The rest of a call that takes several of Claude Code's to express, such as a search of two folders.
    pub more: Vec<Call>,
    /// The folder in which another host's session began, if it says.
    pub workspace: Option<String>,
    pub in_subagent: bool,
    pub ids: Ids,
}

/// What Claude Code calls the session, the call and the caller.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Ids {
    pub session: String,
    pub call: Option<String>,
    pub subagent: Option<String>,
    /// The file of the session's transcript.
    pub transcript: Option<String>,
}

impl From<Call> for Request {
    fn from(call: Call) -> Self {
        Self { call, ..Self::default() }
    }
}

impl Request {
    pub fn calls_mut(&mut self) -> impl Iterator<Item = &mut Call> {
        [&mut self.call].into_iter().chain(&mut self.more)
    }
}
