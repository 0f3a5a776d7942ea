//! The JSON object that a host sends to a hook, whichever host it is.

use std::fmt;
use std::io::Read;

use serde::de::{Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::Value;

use self::PayloadError::{Empty, Invalid};
use crate::text::lists::List;

/// Far more than any model writes in one call.
pub const MAX_PAYLOAD_BYTES: usize = 64 << 20;
/// Most payloads fit, and so arrive in one read.
const USUAL_PAYLOAD_BYTES: usize = 4096;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// The top-level fields that an adapter asked for.
#[derive(Debug, Default)]
pub struct Payload {
    fields: Vec<(&'static str, Value)>,
}

/// Why a payload cannot be judged.
#[derive(Debug)]
pub enum PayloadError {
    Empty,
    Invalid(String),
}

impl Payload {
    /// Keeps the `wanted` fields and skips all others. After a failure it holds those that came before the damage,
    /// which often tell in what shape the host expects a refusal.
    pub fn read(&mut self, input: impl Read, wanted: &[List]) -> Result<(), PayloadError> {
        let mut bytes = Vec::with_capacity(USUAL_PAYLOAD_BYTES);
        let read = input.take(MAX_PAYLOAD_BYTES as u64 + 1).read_to_end(&mut bytes);
        read.map_err(|cause| Invalid(format!("the payload cannot be read: {cause}")))?;
        let json = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&bytes);
        let mut parser = serde_json::Deserializer::from_slice(json);
        let parsed = parser.deserialize_map(Collector { payload: self, wanted }).and_then(|()| parser.end());
        if bytes.len() > MAX_PAYLOAD_BYTES {
            return Err(Invalid(format!("the payload is larger than {} MiB", MAX_PAYLOAD_BYTES >> 20)));
        }
        let malformed = |cause| Invalid(format!("the payload is not a JSON object: {cause}"));
        parsed.map_err(|cause| if json.trim_ascii().is_empty() { Empty } else { malformed(cause) })
    }

    /// A field that is text if it is there at all. `null` and `""` count as absent.
    pub fn text(&self, name: &'static str) -> Result<Option<&str>, PayloadError> {
        match self.fields.iter().rfind(|(key, _)| *key == name) {
            None | Some((_, Value::Null)) => Ok(None),
            Some((_, Value::String(text))) => Ok(Some(text.as_str()).filter(|text| !text.is_empty())),
            Some(_) => Err(Invalid(format!("the payload's `{name}` is not a string"))),
        }
    }

    pub fn has(&self, name: &str) -> bool {
        self.fields.iter().any(|(key, _)| *key == name)
    }

    /// Moves a field out, since a tool's input can be large.
    pub fn take(&mut self, name: &str) -> Value {
        self.fields.iter_mut().rfind(|(key, _)| *key == name).map(|(_, value)| value.take()).unwrap_or_default()
    }
}

struct Collector<'a> {
    payload: &'a mut Payload,
    wanted: &'a [List],
}

impl<'de> Visitor<'de> for Collector<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(key) = map.next_key::<String>()? {
            match self.wanted.iter().flat_map(|list| list.words()).find(|name| *name == key) {
                Some(name) => self.payload.fields.push((name, map.next_value()?)),
                None => _ = map.next_value::<IgnoredAny>()?,
            }
        }
        Ok(())
    }
}

impl fmt::Display for PayloadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Empty => f.write_str("there is no payload on stdin"),
            Invalid(why) => f.write_str(why),
        }
    }
}
