//! A rule's path patterns, packed into one string so that decoding a preset with hundreds of them is a single copy.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Paths {
    text: String,
    lengths: Vec<usize>,
}

impl Paths {
    pub const NONE: &Self = &Self { text: String::new(), lengths: Vec::new() };

    pub fn push(&mut self, pattern: &str) {
        self.text.push_str(pattern);
        self.lengths.push(pattern.len());
    }

    pub fn is_empty(&self) -> bool {
        self.lengths.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.lengths.iter().scan(self.text.as_str(), |rest, &length| {
            let pattern;
            (pattern, *rest) = rest.split_at_checked(length)?;
            Some(pattern)
        })
    }

    pub fn to_vec(&self) -> Vec<String> {
        self.iter().map(Into::into).collect()
    }
}
