//! Secrets that show by their own shape: tokens and private keys.

use std::ops::Range;

use super::{end_of, from, runs};

/// How the tokens of well-known services begin.
const PREFIXES: &str = "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- glrt- gldt- sk- sk_live_ sk_test_ rk_live_ \
    rk_test_ whsec_ xoxa- xoxb- xoxe- xoxp- xoxr- xoxs- xapp- AKIA ASIA AIza ya29. GOCSPX- npm_ pypi- hf_ dop_v1_ \
    dckr_pat_ shpat_ shpss_ SG. hvs. lin_api_ ntn_ sbp_ gsk_ xai- pplx- tskey- glsa_ sntrys_ ATATT AGE-SECRET-KEY- eyJ \
    glptt- glcbt- gloas- glft- glsoat- glagent- glc_ xoxc- xoxd- hvb. hvr. doo_v1_ dor_v1_ dckr_oat_ shpca_ shppa_ sq0atp- \
    sq0csp- dapi dp.pt. dp.st. pul- rubygems_ PMAK- NRAK- figd_ nfp_ pscale_tkn_ pscale_pw_ sntryu_ r8_ fo1_ fm2_ \
    sb_secret_ xkeysib- bkua_ CCIPAT_ ATBB ATCTT EAAC ops_ nvapi- tvly- lsv2_ pcsk_";
/// Fewer characters than this after a prefix make a word, not a token.
const RANDOM_LENGTH: usize = 16;

pub fn find(text: &str, found: &mut Vec<Range<usize>>) {
    for (start, word) in runs(text, |letter| letter.is_ascii_alphanumeric() || "_-.".contains(letter)) {
        found.extend(token_start(word).map(|at| start + at..start + word.trim_end_matches('.').len()));
    }
    if text.contains("PRIVATE KEY") {
        private_keys(text, found);
    }
}

/// A token starts a word, or follows a short flag as in `-tTOKEN`.
fn token_start(word: &str) -> Option<usize> {
    let is_random = |rest: &str| {
        rest.split(['-', '.']).any(|part| part.len() >= RANDOM_LENGTH)
            && rest.contains(|letter: char| letter.is_ascii_digit() || letter.is_ascii_uppercase())
    };
    let is_token = |word: &str| {
        word.len() > RANDOM_LENGTH
            && PREFIXES.split_ascii_whitespace().any(|prefix| word.strip_prefix(prefix).is_some_and(is_random))
    };
    let starts: &[usize] = if word.starts_with('-') { &[1, 2] } else { &[0] };
    starts.iter().copied().find(|&at| is_token(from(word, at)))
}

fn private_keys(text: &str, found: &mut Vec<Range<usize>>) {
    let mut at = 0;
    while let Some(begin) = from(text, at).find("-----BEGIN ") {
        let label = at + begin + "-----BEGIN ".len();
        at = end_of(text, label, |letter| letter.is_ascii_alphanumeric() || letter == ' ');
        if text.get(label..at).is_some_and(|label| label.contains("PRIVATE KEY")) {
            let start = end_of(text, at, |letter| letter == '-');
            // A key is base 64 under a few headers, so what follows an unfinished one is not hidden with it.
            let body =
                end_of(text, start, |letter| letter.is_ascii_alphanumeric() || "+/=:,-\\ \t\r\n".contains(letter));
            at = text.get(start..body).and_then(|body| body.find("-----END")).map_or(body, |end| start + end);
            found.push(start..at);
        }
    }
}
