//! The hosts that a sandbox lets commands reach, and those that it refuses without asking.

use super::{Boundary, CONDITIONAL, LayerRules, is_conditional};
use crate::format::{Matcher, Rule};
use crate::model::Verdict;
use crate::text::glob::stars;

pub fn add(trusted: &LayerRules, layers: &[LayerRules], may_fetch: &dyn Fn(&str) -> bool, boundary: &mut Boundary) {
    // Those that the sandbox would let through if an allowed name took them in.
    let mut unlisted = Vec::new();
    for LayerRules { rules, .. } in layers {
        for rule in rules.iter().filter(|rule| rule.verdict.stops()) {
            let is_overridden = || rules.iter().any(|other| other.overrides.contains(&rule.id));
            let is_plain = rule.except.is_none() && !is_conditional(rule) && !is_overridden();
            for host in hosts(Some(&rule.matcher)) {
                if is_plain && rule.verdict == Verdict::Deny && is_expressible(host) {
                    boundary.deny_hosts.insert(host.clone());
                    continue;
                }
                unlisted.push((host, rule));
                if rule.verdict == Verdict::Deny && !is_conditional(rule) {
                    boundary
                        .own_gap(rule, format!("`{host}` is only left off the allowed hosts, so Claude Code may ask"));
                }
            }
        }
    }
    for rule in trusted.rules.iter().filter(|rule| rule.verdict == Verdict::Allow) {
        for host in hosts(Some(&rule.matcher)) {
            let takes_in = |(stopped, stop): &(&String, &Rule)| {
                let is_spared = rule.overrides.contains(&stop.id);
                host.contains('*') && overlap(host, stopped) && !is_spared && !is_excepted(stop, host)
            };
            let is_narrowed = hosts(rule.except.as_ref()).iter().any(|excepted| overlap(host, excepted));
            if is_conditional(rule) {
                boundary.own_gap(rule, CONDITIONAL);
            } else if !is_expressible(host) {
                boundary.own_gap(
                    rule,
                    format!("`{host}` is left out: the sandbox takes only a name, or `*.` and a domain"),
                );
            } else if is_narrowed || unlisted.iter().any(takes_in) || !may_fetch(&host.replace('*', "any")) {
                boundary.own_gap(rule, format!("`{host}` is left out, since the policy does not allow all of it"));
            } else {
                boundary.allow_hosts.insert(host.clone());
            }
        }
    }
}

fn hosts(matcher: Option<&Matcher>) -> &[String] {
    if let Some(Matcher::Host(hosts)) = matcher { hosts } else { &[] }
}

fn is_excepted(rule: &Rule, host: &str) -> bool {
    hosts(rule.except.as_ref()).iter().any(|excepted| stars(excepted, host))
}

fn is_expressible(host: &str) -> bool {
    let name = host.strip_prefix("*.").filter(|domain| domain.contains('.')).unwrap_or(host);
    name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_".contains(&byte))
}

/// Whether some name could match both. Two wildcards are told apart only by their ends.
fn overlap(one: &str, other: &str) -> bool {
    match (one.rsplit_once('*'), other.rsplit_once('*')) {
        (Some((_, one)), Some((_, other))) => one.ends_with(other) || other.ends_with(one),
        _ => stars(one, other) || stars(other, one),
    }
}
