//! The fields that matter in a row of a transcript or a stream-json log. All others are skipped unread.

use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, IgnoredAny, SeqAccess, Visitor};
use serde_json::Value;

use super::Outcome;

/// Enough of a row to tell whether a failure to read the rest loses a call.
#[derive(Deserialize)]
pub struct Heading {
    #[serde(rename = "type")]
    pub kind: Option<String>,
    pub callvet: Option<IgnoredAny>,
}

/// Transcripts spell their keys in camel case, and stream-json mostly in snake case.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Row {
    pub callvet: Option<IgnoredAny>,
    pub message: Option<Message>,
    pub cwd: Option<String>,
    pub permission_mode: Option<String>,
    pub is_sidechain: bool,
    #[serde(rename = "parent_tool_use_id")]
    pub parent: Option<String>,
    #[serde(rename = "subagent_type")]
    pub subagent: Option<String>,
    pub attribution_agent: Option<String>,
    /// The agent of a main thread that was started with `--agent`.
    pub agent_setting: Option<String>,
    pub tools: Option<Vec<String>>,
    pub tool_limits: Option<Limits>,
    pub permission_decision: Option<Decision>,
    #[serde(rename = "tool_result_meta")]
    pub results: Vec<ResultMeta>,
    pub attachment: Option<Attachment>,
    #[serde(rename = "deferred_tool_use")]
    pub deferred: Option<Block>,
}

#[derive(Deserialize)]
pub struct Message {
    #[serde(default, deserialize_with = "blocks")]
    pub content: Vec<Block>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Block {
    #[serde(rename = "type")]
    pub kind: BlockKind,
    #[serde(alias = "tool_use_id")]
    pub id: String,
    pub name: String,
    pub input: Value,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BlockKind {
    ToolUse,
    ToolResult,
    #[default]
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
pub struct Limits {
    pub tools: Option<Vec<String>>,
}

#[derive(Deserialize)]
pub struct ResultMeta {
    pub id: String,
    pub permission_decision: Option<Decision>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Attachment {
    #[serde(rename = "type")]
    pub kind: String,
    #[serde(rename = "toolUseID")]
    pub id: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Decision {
    decision: String,
    source: String,
}

impl Decision {
    pub fn outcome(&self) -> Outcome {
        match (self.decision.as_str(), self.source.starts_with("user")) {
            ("accept", true) => Outcome::Approved,
            ("accept", false) => Outcome::Unprompted,
            ("reject", true) => Outcome::Rejected,
            ("reject", false) => Outcome::Refused,
            _ => Outcome::Unknown,
        }
    }
}

/// A message's content is a list of blocks, or plain text.
fn blocks<'de, D: Deserializer<'de>>(content: D) -> Result<Vec<Block>, D::Error> {
    struct Blocks;
    impl<'de> Visitor<'de> for Blocks {
        type Value = Vec<Block>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("text or a list of blocks")
        }

        fn visit_str<E>(self, _: &str) -> Result<Self::Value, E> {
            Ok(Vec::new())
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
            std::iter::from_fn(|| list.next_element().transpose()).collect()
        }
    }
    content.deserialize_any(Blocks)
}
