//! Whether a settings file holds a secret: INI, properties, YAML, TOML, HCL, JSON, XML or git's configuration.

use super::{glob, redact};
use crate::text::lists;

/// Whether printing `text` would show a password, token or private key. Comments count, since they are printed too.
pub fn holds_secret(text: &str) -> bool {
    // PowerShell saves UTF-16.
    let text = text.replace(['\0', '\u{feff}', '\u{fffd}'], "");
    text.contains("PRIVATE KEY-----") || in_xml(&text) || text.lines().any(in_line)
}

fn in_line(line: &str) -> bool {
    let has_shape = |word: &str| redact::text(word) != word;
    // A token can stand anywhere, even in a name: `[url "https://TOKEN@host/"]`.
    let mut words = line.split(|letter: char| letter.is_whitespace() || "=\"'".contains(letter));
    words.any(|word| (word.contains("://") || !word.contains(':')) && has_shape(word))
        || line.match_indices(['=', ':']).any(|(at, _)| {
            let (before, after) = line.split_at(at);
            is_assignment(before, after.get(1..).unwrap_or_default())
        })
        // Yarn 1 has no sign between a name and its quoted value.
        || line.trim().split_once(" \"").is_some_and(|(name, value)| !name.contains([' ', '[']) && is_assignment(name, value))
}

fn is_assignment(before: &str, after: &str) -> bool {
    let before = before.trim_end_matches([' ', '\t', '"', '\'']);
    let name = before.rsplit(|letter: char| !letter.is_alphanumeric() && !"_-.".contains(letter)).next();
    name.is_some_and(is_secret_name) && !after.starts_with("//") && is_real(after)
}

/// `<password>x</password>`, and `<add key="Password" value="x"/>`.
fn in_xml(text: &str) -> bool {
    text.split('<').skip(1).filter_map(|rest| rest.split_once('>')).any(|(tag, body)| {
        let attribute = |name: &str| tag.split_once(name)?.1.get(1..)?.split(['"', '\'']).next();
        let named = attribute("key=").or_else(|| attribute("name=")).zip(attribute("value="));
        (is_secret_name(tag) && !tag.starts_with('/') && text.contains(&format!("</{tag}>")) && is_real(body))
            || named.is_some_and(|(name, value)| is_secret_name(name) && is_real(value))
    })
}

fn is_secret_name(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let last_word = name.rsplit_once(['_', '-', '.']).map(|(_, last)| last);
    let is_public = lists::PUBLIC_KEY_SETTINGS.has(&name);
    lists::SECRET_SETTINGS.has(&name.replace(['_', '-', '.'], ""))
        || name == "auth"
        || (last_word.is_some_and(|last| lists::SECRET_SETTING_LAST_WORDS.has(last)) && !is_public)
}

fn is_real(value: &str) -> bool {
    let value = value.trim().trim_end_matches(',').trim_matches(['"', '\'']);
    let word = value.split(['"', '\'']).next().unwrap_or_default().split(" #").next().unwrap_or_default().trim();
    let word = if word.is_empty() { value } else { word };
    !word.is_empty() && !lists::PLACEHOLDER_VALUES.words().any(|form| glob::matches(form, word, glob::Case::Any))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_told_from_a_setting() {
        for text in [
            "//registry.example.com/:_authToken=abc123",
            "_auth = dXNlcjpwYXNz\r\n",
            "npmAuthToken: \"abc123\"",
            "\"//registry.example.com/:_authToken\" \"abc123\"",
            "[remote \"origin\"]\n\turl = https://me:hunter2@example.com/a.git",
            "http.https://example.com/.extraheader=AUTHORIZATION: basic eDp5",
            "<server><password>\n hunter2\n</password></server>",
            "<add key=\"ClearTextPassword\" value=\"hunter2\" />",
            "# db_pass = \"hunter2\"",
            "{\"auths\":{\"example.com\":{\"auth\":\"eDp5\"}}}",
        ] {
            assert!(holds_secret(text), "{text}");
        }
        for text in [
            "//registry.example.com/:_authToken=${NPM_TOKEN}\nalways-auth=true",
            "npmAuthToken: \"${TOKEN}\"",
            "[user]\n\tsigningkey = 0A46826A\n[credential \"https://example.com\"]\n\thelper = store",
            "url = ssh://git@example.com:22/a.git\nurl = git@example.com:a/auth.git",
            "branch.fix-token.remote=origin",
            "<password>${env.PASSWORD}</password>\n<add key=\"Password\" value=\"%PASSWORD%\" />",
            "region = \"eu-west-1\"\npassword = \"\"\npublic_key = \"ssh-ed25519 AAAA\"",
        ] {
            assert!(!holds_secret(text), "{text}");
        }
    }
}
