//! A list of strings packed into one, so that decoding hundreds of them is a single copy.

use std::iter;

use serde::{Deserialize, Serialize};

/// Each item follows its length in bytes. The length is written in ASCII characters, so that the whole stays valid
/// text: one [`MORE`] for each 127 bytes, then the remainder.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Strings(String);

const MORE: u8 = 127;

impl Strings {
    pub const NONE: &Self = &Self(String::new());

    pub fn push(&mut self, item: &str) {
        let (length, more) = (item.len(), usize::from(MORE));
        self.0.extend(iter::repeat_n(MORE, length / more).chain([(length % more) as u8]).map(char::from));
        self.0.push_str(item);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        let mut rest = self.0.as_str();
        iter::from_fn(move || {
            let full = rest.bytes().position(|byte| byte != MORE)?;
            let length = full * usize::from(MORE) + usize::from(*rest.as_bytes().get(full)?);
            let item;
            (item, rest) = rest.get(full + 1..)?.split_at_checked(length)?;
            Some(item)
        })
    }

    pub fn to_vec(&self) -> Vec<String> {
        self.iter().map(Into::into).collect()
    }
}

impl<S: AsRef<str>> FromIterator<S> for Strings {
    fn from_iter<I: IntoIterator<Item = S>>(items: I) -> Self {
        let mut strings = Self::default();
        items.into_iter().for_each(|item| strings.push(item.as_ref()));
        strings
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn items_of_any_length_come_back() {
        let items = [0, 1, 63, 64, 127, 128, 70_000].map(|count| ["é".repeat(count), "\x7f".repeat(count)]).concat();
        assert_eq!(Strings::from_iter(&items).to_vec(), items);
    }
}
