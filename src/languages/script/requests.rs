//! The URLs and hosts that inline code connects to.

use super::reader::Reader;
use super::value::{Items, Value};
use crate::languages::Step;
use crate::text::lists;
use crate::text::url::UrlParts;

pub(super) fn is_url(text: &str) -> bool {
    let url = UrlParts::new(text);
    !url.authority.is_empty() && url.scheme.is_some_and(|scheme| !matches!(scheme, "file" | "php" | "sqlite"))
}

fn is_host_name(text: &str) -> bool {
    text == "localhost"
        || (text.contains(['.', ':']) && text.chars().all(|letter| letter.is_alphanumeric() || "-.:".contains(letter)))
}

/// The URL among the arguments. One that comes later is data to send.
fn url(arguments: &Items) -> Option<&str> {
    let options = lists::HOST_OPTIONS.words().filter_map(|key| arguments.option(key));
    arguments.listed.iter().take(3).chain(options).filter_map(Value::text).find(|text| is_url(text))
}

impl Reader {
    /// A call that is known to use the network.
    pub(super) fn request(&mut self, arguments: &Items) -> Value {
        let option = || lists::HOST_OPTIONS.words().find_map(|key| arguments.option(key)?.text());
        let listed = || arguments.spread().take(2).filter_map(Value::text).find(|text| is_host_name(text));
        match url(arguments).or_else(option).or_else(listed) {
            Some(address) => self.steps.push(Step::Host(address.into())),
            None => self.computed_request |= !arguments.listed.is_empty(),
        }
        Value::Fetched
    }

    /// A method of an object that is not known, like `session.get(url)` or `socket.connect((host, port))`.
    pub(super) fn client_method(&mut self, name: &str, arguments: &Items) {
        if lists::REQUEST_METHODS.has(name) && (url(arguments).is_some() || (name == "connect" && self.opened_socket)) {
            self.request(arguments);
        }
    }

    /// Notes a string's literal start. A request to a computed URL, like `"https://a.test/" + id`, may go there.
    pub(super) fn note_url(&mut self, start: &str, is_whole: bool) {
        if is_url(start) && (is_whole || UrlParts::new(start).ends_authority) {
            self.written_urls.push(start.into());
        }
    }
}
