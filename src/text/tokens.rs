//! Access tokens whose shape tells who issued them.

use super::{glob, lists, redact};

/// A token that looks real.
pub struct Token<'a> {
    /// The token itself.
    pub text: &'a str,
    domains: &'static str,
}

impl Token<'_> {
    /// Whether a host belongs to the service that issued it.
    pub fn is_issued_by(&self, host: &str) -> bool {
        self.domains.split(',').any(|domain| host == domain || glob::stars(&format!("*.{domain}"), host))
    }
}

/// With fewer different characters than this, a token was typed and not generated.
const LEAST_VARIETY: usize = 10;

fn is_dummy(random: &str) -> bool {
    let letters: std::collections::BTreeSet<_> = random.bytes().collect();
    letters.len() < LEAST_VARIETY || lists::DUMMY_TOKENS.has(&random.to_ascii_lowercase())
}

/// The tokens in a text, less placeholders and the examples of documentation.
pub fn find(text: &str) -> Vec<Token<'_>> {
    let token = |range| {
        let text: &str = text.get(range)?;
        let mut issuers = lists::TOKEN_ISSUERS.pairs();
        let (random, domains) = issuers.find_map(|(prefix, domains)| Some((text.strip_prefix(prefix)?, domains)))?;
        // `ASIA_PACIFIC_REGION_NAMES` is a constant.
        let is_words = random.contains('_') && !random.contains(char::is_lowercase);
        (!is_words && !is_dummy(random)).then_some(Token { text, domains })
    };
    redact::shaped_secrets(text).into_iter().filter_map(token).collect()
}
