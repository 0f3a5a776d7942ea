//! The sentence or two that tell a person and a model why.

use std::cell::LazyCell;
use std::fmt::Write;

use super::{Basis, Evaluation, Finding};
use crate::model::{ActionKind, Inside, PathUse, Run, Text, UnknownKind, Verdict, path};
use crate::text::{escape, glob, redact};

/// Characters of a command or path that are quoted.
const QUOTED: usize = 160;
const NAMED_FILES: usize = 8;

impl Evaluation {
    pub fn reason(&self) -> String {
        let Some(finding) = self.deciding() else { return String::new() };
        let shorten = |text: &str| self.quote(finding, text);
        let (kind, subject) = (&finding.action.kind, LazyCell::new(|| self.subject(finding)));
        let mut reason = match (&finding.basis, self.verdict) {
            (_, Verdict::Allow) => match finding.rule() {
                Some(rule) => format!("callvet: all that this call does is allowed (rule {}).", rule.id),
                None => "callvet: this call changes nothing.".into(),
            },
            (Basis::Rule(rule), _) if rule.lenient && !finding.secrets.is_empty() => {
                format!("callvet: {} (rule {}). {}", *subject, rule.id, leaving_out(finding))
            }
            (Basis::Rule(rule), verdict) => {
                let advice = match verdict {
                    Verdict::Deny => "Find another way, or ask the user to do it.",
                    _ => "It needs the user's approval.",
                };
                let advice = rule.reason.as_deref().unwrap_or(advice);
                let at_stake = finding.at_stake.as_deref().filter(|_| !rule.states.is_empty());
                let at_stake = at_stake.map(|files| format!("At stake: {}. ", shorten(files))).unwrap_or_default();
                format!("callvet: {} (rule {}). {at_stake}{advice}", *subject, rule.id)
            }
            (Basis::Possibly(rule), _) => {
                let (subject, id) = (&*subject, &rule.id);
                if matches!(kind, ActionKind::Path(PathUse { resolved: Some(_), tree: Some(_), .. })) {
                    format!(
                        "callvet: {subject}, and not all of that can be checked against rule {id}. Name a smaller folder."
                    )
                } else {
                    format!(
                        "callvet: {subject}, which could match rule {id} once its unknown parts are filled in. Write them out."
                    )
                }
            }
            (Basis::Unreadable, _) => {
                let limit = matches!(kind, ActionKind::Unknown(UnknownKind::Limit, _));
                let advice = if limit { "Split it into smaller calls." } else { "Correct it and try again." };
                format!("callvet cannot read this call: {}. {advice}", shorten(&kind.to_string()))
            }
            (Basis::Boundary(agent), _) => {
                format!("callvet: agent {agent} may not {kind}, which is not among its `tools`. Use those that are.")
            }
            (Basis::Broken(problem), _) => format!(
                "callvet's policy does not load: {}. Every call needs approval until the user fixes it.",
                redact::text(&problem.to_string())
            ),
            (Basis::Unmatched(why), verdict) => format!(
                "callvet: {}, and no rule allows that{} (unmatched = \"{verdict}\"). Keep to what the policy allows.",
                *subject,
                why.as_deref().map(|why| format!(": {}", shorten(why))).unwrap_or_default()
            ),
            (Basis::Harmless, _) => format!("callvet: {}.", *subject),
        };
        if let Some(Finding { basis: Basis::Broken(problem), .. }) = self.findings.first()
            && !matches!(finding.basis, Basis::Broken(_))
        {
            let _ = write!(reason, " The policy has an error at {}, so its allow rules are ignored.", problem.origin);
        }
        if self.trust_would_help {
            reason.push_str(
                " The project's policy is less strict here, but applies only after the user runs `callvet trust`.",
            );
        }
        escape::visible(&reason).into_owned()
    }

    /// The offending command, and what it would do.
    fn subject(&self, finding: &Finding) -> String {
        let shorten = |text: &str| self.quote(finding, text);
        let words = |kind: &ActionKind| kind.as_run().map(|run| escape::shortened(&redacted(run), QUOTED));
        let action = &finding.action;
        let owner = action.owner.and_then(|owner| self.findings.get(owner)).and_then(|owner| words(&owner.action.kind));
        let who = owner.map_or_else(|| "this call".into(), |words| format!("`{words}`"));
        let mut subject = match &action.kind {
            ActionKind::Run(_) => format!("this call would run `{}`", words(&action.kind).unwrap_or_default()),
            ActionKind::Effect { effect, .. } => format!("{who} {}", effect.meaning()),
            ActionKind::Unknown(_, why) => format!("in {who}, {}", shorten(why)),
            ActionKind::Path(_) | ActionKind::Host(_) | ActionKind::Tool { .. } => {
                format!("{who} would {}", shorten(&action.kind.to_string()))
            }
        };
        if let Some(inside) = &action.inside {
            let cause = match inside {
                Inside::Script(_) => ", in the script",
                Inside::Guess(_) => ", because of",
            };
            let _ = write!(subject, "{cause} {}", shorten(inside.label()));
        }
        subject
    }

    /// Part of the call, redacted before it is cut short, since half a secret is harder to recognise.
    fn quote(&self, finding: &Finding, text: &str) -> String {
        let owner = finding.action.owner.and_then(|owner| self.findings.get(owner));
        let command = [finding].into_iter().chain(owner).find_map(|finding| finding.action.kind.as_run());
        escape::shortened(&redact::excerpt(text, &command.map(Run::line).unwrap_or_default()), QUOTED)
    }
}

/// Names the secret files that a search may print from, and how to search without them.
fn leaving_out(finding: &Finding) -> String {
    let mut names: Vec<_> = finding.secrets.iter().map(|file| path::base_name(file)).collect();
    names.sort_unstable();
    names.dedup();
    names.truncate(NAMED_FILES);
    let query = match &finding.action.kind {
        ActionKind::Path(PathUse { tree: Some(search), .. }) => search.query.as_deref(),
        _ => None,
    };
    let way = query.and_then(|query| query.exclusion.as_deref()).map_or_else(
        || "Search a folder without secrets".into(),
        |form| {
            let flag = |name: &&str| form.replace("{}", &glob::escape(name).replace('\'', "?"));
            format!("Leave secrets out with {}", names.iter().map(flag).collect::<Vec<_>>().join(" "))
        },
    );
    format!("The search may print a line of {}. {way}.", escape::shortened(&names.join(", "), QUOTED))
}

fn redacted(run: &Run) -> String {
    let plain: Vec<_> = run.words.iter().map(Text::to_string).collect();
    let clean = redact::words(&plain).into_iter().zip(plain).zip(&run.words);
    let words = clean.map(|((clean, plain), word)| if clean == plain { word.clone() } else { clean.into() }).collect();
    Run { words, ..Run::default() }.to_string()
}
