//! Splitting a URL.

/// A URL's parts as written. `url::Url` gives only a browser's reading, and curl, git and ssh each have their own.
#[derive(Debug, PartialEq, Eq)]
pub struct UrlParts<'a> {
    /// `https`, or a chain like `jdbc:postgresql`.
    pub scheme: Option<&'a str>,
    pub authority: &'a str,
    pub path: &'a str,
    pub query: &'a str,
    /// Something follows the authority, so more text could not change it.
    pub ends_authority: bool,
}

impl<'a> UrlParts<'a> {
    pub fn new(url: &'a str) -> Self {
        let is_scheme = |scheme: &str| {
            !scheme.is_empty() && scheme.chars().all(|letter| letter.is_ascii_alphanumeric() || "+-.:".contains(letter))
        };
        let (scheme, rest) = match url.split_once("://") {
            Some((scheme, rest)) if is_scheme(scheme) => (Some(scheme), rest),
            _ => (None, url),
        };
        let (authority, after) = rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
        let resource = after.split('#').next().unwrap_or_default();
        let (path, query) = resource.split_once('?').unwrap_or((resource, ""));
        Self { scheme, authority, path, query, ends_authority: !after.is_empty() }
    }
}
