//! Proving from their structure that one policy is nowhere milder than another.
//!
//! An action gets the strictest restriction that matches it and is not overridden. Failing that it is allowed, by a
//! rule or as harmless, or else it gets `unmatched`. So no verdict gets milder if, for every agent:
//!
//! 1. calls are read into the same actions, and no setting is milder;
//! 2. each old restriction lives on in one that is as wide, as strict, and overridden no more often;
//! 3. a restriction that is milder than `unmatched` matches nothing new, since it would stand in for `unmatched`;
//! 4. each allow lies within an old one.

use std::collections::{BTreeMap, BTreeSet};

use crate::authoring::compare::{admits, entries, exceptions, includes, is_subset};
use crate::authoring::view::{View, agents};
use crate::format::{Matcher, Origin, Rule};
use crate::model::{Verdict, tool};
use crate::policy::Layer;
use crate::text::glob;

/// How many entries a message names.
const NAMED: usize = 3;

/// A change that may make some verdict milder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unproven {
    /// The key or table that it concerns.
    pub key: &'static str,
    pub message: String,
    /// The agent, if it concerns only one.
    pub agent: Option<String>,
    /// Where the rule stands that it concerns: in the new policy, unless it is gone.
    pub origin: Option<Origin>,
}

/// What keeps `new` from being provably as strict as `old` on every call. Empty if it is.
pub fn unproven(old: &Layer, new: &Layer) -> Vec<Unproven> {
    let mut all = other_settings(old, new);
    let for_everyone = for_agent(&View::new(old, None), &View::new(new, None));
    all.extend(for_everyone.iter().cloned());
    for agent in agents(&[old, new]) {
        let changes = for_agent(&View::new(old, Some(agent)), &View::new(new, Some(agent)));
        let own = changes.into_iter().filter(|change| !for_everyone.contains(change));
        all.extend(own.map(|change| Unproven { agent: Some(agent.into()), ..change }));
    }
    all
}

/// The same for two versions of the managed policy, which only ever stops a call, and whose settings bind users.
pub fn unproven_if_managed(old: &Layer, new: &Layer) -> Vec<Unproven> {
    let stops_the_rest = |agent: &Option<String>| View::new(old, agent.as_deref()).unmatched.stops();
    let any_stops = stops_the_rest(&None) || old.agents.iter().any(|agent| stops_the_rest(&Some(agent.name.clone())));
    let mut all = unproven(old, new);
    all.retain(|change| change.key != "allow" || any_stops);
    let dropped = [
        ("undo", old.undo.is_some() && new.undo.is_none()),
        ("log", old.log.is_some() && new.log.is_none()),
        ("brief", old.brief.is_some() && new.brief.is_none()),
    ];
    all.extend(dropped.into_iter().filter(|it| it.1).map(|(key, _)| setting(key, "it is left to each user".into())));
    let marked = |change: Unproven| Unproven { message: format!("as a managed policy, {}", change.message), ..change };
    all.into_iter().map(marked).collect()
}

fn setting(key: &'static str, message: String) -> Unproven {
    Unproven { key, message, agent: None, origin: None }
}

fn about(rule: &Rule, key: &'static str, message: &str) -> Unproven {
    Unproven { origin: Some(rule.origin.clone()), ..setting(key, format!("`{}` {message}", rule.id)) }
}

/// The settings that have no stricter and milder.
fn other_settings(old: &Layer, new: &Layer) -> Vec<Unproven> {
    // Taken apart in full, so that a new field cannot be forgotten.
    let Layer {
        log,
        notify,
        brief,
        undo,
        defaults,
        trust,
        presets: _,
        rules: _,
        specs: _,
        tool_specs: _,
        unmatched: _,
        on_ask: _,
        on_preset_ask: _,
        roots: _,
        disabled: _,
        agents: _,
        files: _,
        observed: _,
    } = new;
    let changes = [
        ("notify", old.notify != *notify, "the program that is started when a call waits has changed"),
        ("log", old.log.unwrap_or_default() != log.unwrap_or_default(), "other decisions are logged"),
        ("undo", old.undo.unwrap_or(true) != undo.unwrap_or(true), "whether files are saved for undo has changed"),
        ("defaults", old.defaults != *defaults, "the presets of those who have chosen none have changed"),
        ("trust", !is_subset(trust, &old.trust), "more project policies are trusted for everyone"),
        ("brief", old.brief.unwrap_or(true) != brief.unwrap_or(true), "what agents are told beforehand has changed"),
    ];
    changes.into_iter().filter(|change| change.1).map(|(key, _, message)| setting(key, message.into())).collect()
}

fn for_agent(old: &View, new: &View) -> Vec<Unproven> {
    let mut all = settings(old, new);
    all.extend(old.rules.iter().filter(|rule| rule.verdict.stops()).filter_map(|rule| lost(rule, old, new)));
    all.extend(new.rules.iter().filter_map(|rule| match rule.verdict {
        Verdict::Allow | Verdict::Pass => newly_allowed(rule, old),
        Verdict::Ask | Verdict::Defer | Verdict::Deny => replaces_stricter(rule, old, new),
    }));
    all
}

fn settings(old: &View, new: &View) -> Vec<Unproven> {
    let mut all = Vec::new();
    if new.unmatched < old.unmatched {
        let message = format!("what no rule matches gets {}, not {}", new.unmatched, old.unmatched);
        all.push(setting("unmatched", message));
    }
    if let Some((before, after)) = old.ask.iter().zip(&new.ask).find(|(before, after)| after < before) {
        all.push(setting("on_ask", format!("what would be asked about gets {after}, not {before}")));
    }
    for before in &old.tools {
        let beyond = |after: &Vec<String>| after.iter().filter(|tool| !has_tool(before, tool)).cloned().collect();
        match new.tools.iter().map(beyond).min_by_key(Vec::len) {
            None => all.push(setting("tools", "any tool may be used".into())),
            Some(more) if !more.is_empty() => all.push(setting("tools", format!("{} may be used", listed(&more)))),
            Some(_) => {}
        }
    }
    // A root that is added widens the allows for `{project}`, and one that is removed narrows its restrictions.
    let roots: Vec<_> = old.roots.symmetric_difference(&new.roots).cloned().collect();
    if !roots.is_empty() {
        all.push(setting("roots", format!("{{project}} gains or loses {}", listed(&roots))));
    }
    if old.specs != new.specs {
        let differs = |spec: &&_| !old.specs.contains(spec) || !new.specs.contains(spec);
        let names: BTreeSet<_> = old.specs.iter().chain(&new.specs).filter(differs).map(|spec| &spec.name).collect();
        let message = match names.into_iter().cloned().collect::<Vec<_>>().as_slice() {
            [] => "specs replace one another in another order".into(),
            names => format!("{} is read by another spec", listed(names)),
        };
        all.push(setting("program", message));
    }
    let changed = |spec: &&_| !old.tool_specs.contains(spec) || !new.tool_specs.contains(spec);
    let tools = old.tool_specs.iter().chain(&new.tool_specs).filter(changed).flat_map(|spec| spec.names.clone());
    let tools = Vec::from_iter(BTreeSet::from_iter(tools));
    if !tools.is_empty() {
        all.push(setting("tool", format!("the input of {} is read by another spec", listed(&tools))));
    }
    all
}

fn has_tool(tools: &[String], tool: &str) -> bool {
    // `Task` stands for the Agent tool too, which a pattern that matches `Task` may not.
    let is_one_name = !tool.contains('*') && tool != tool::TASK;
    tools.iter().any(|pattern| pattern == tool || pattern == "*" || (is_one_name && glob::stars(pattern, tool)))
}

/// The most that an action got which no restriction matched for certain.
fn fallback(old: &View) -> Verdict {
    let [ask, _] = old.ask;
    old.unmatched.max(ask)
}

/// Whether `rule` is overridden in `view` only where `other` is in `other_view`.
fn overridden_no_more(rule: &Rule, view: &View, other: &Rule, other_view: &View) -> bool {
    view.overriding(rule).all(|own| other_view.overriding(other).any(|theirs| includes(theirs, own)))
}

/// The entries of `rule` for which `view` has no rule with the same entry that `fits`.
fn lacking(rule: &Rule, view: &View, fits: impl Fn(&Rule) -> bool) -> Vec<String> {
    let (key, mut all) = entries(&rule.matcher);
    // Two rules may share thousands of entries, and are compared once.
    let mut known = BTreeMap::new();
    let mut fits_once = |other: &Rule| *known.entry(std::ptr::from_ref(other)).or_insert_with(|| fits(other));
    all.retain(|entry| !view.with_entry(key, entry).any(&mut fits_once));
    all
}

/// Why an old restriction may no longer hold.
fn lost(rule: &Rule, old: &View, new: &View) -> Option<Unproven> {
    // A milder `on_ask` is reported once, and not again for each rule that asks.
    let asks =
        |rule: &Rule, View { ask: [own, preset], .. }: &View| rule.verdict == *if rule.preset { preset } else { own };
    let is_as_strict =
        |successor: &Rule| successor.verdict >= rule.verdict || (asks(rule, old) && asks(successor, new));
    // A rule with fewer conditions is certain where `rule` was in doubt, and doubt got the fallback.
    let is_as_wide =
        |successor: &Rule| admits(successor, rule) && (successor.verdict >= fallback(old) || admits(rule, successor));
    let holds = |successor: &Rule| {
        is_as_strict(successor) && is_as_wide(successor) && overridden_no_more(successor, new, rule, old)
    };
    let missing = lacking(rule, new, holds);

    let (key, _) = entries(&rule.matcher);
    let successors = new
        .with_entry(key, missing.first()?)
        .filter(|successor| successor.verdict.stops() && successor.preset == rule.preset);
    let what = format!("{key} {}", listed(&missing));
    let Some(successor) =
        successors.max_by_key(|successor| (successor.id == rule.id, is_as_wide(successor), successor.verdict))
    else {
        return Some(about(rule, rule.verdict.name(), &format!("no longer stops {what}")));
    };
    Some(if !is_as_strict(successor) {
        about(successor, rule.verdict.name(), &format!("gives {}, not {}, for {what}", successor.verdict, rule.verdict))
    } else if is_as_wide(successor) {
        about(successor, "overrides", "is overridden where it was not")
    } else if !is_subset(&exceptions(successor), &exceptions(rule)) {
        about(successor, "except", "has a new exception")
    } else if key == "read" && rule.except.is_some() && successor.except.is_none() {
        about(successor, "except", "has no `except` now, so it no longer stops the reading of an unknown path")
    } else {
        about(successor, rule.verdict.name(), &format!("stops {what} under other conditions"))
    })
}

/// Why a new restriction may take the place of something stricter.
fn replaces_stricter(rule: &Rule, old: &View, new: &View) -> Option<Unproven> {
    let before = fallback(old);
    if rule.verdict >= before {
        return None;
    }
    let more = lacking(rule, old, |known| admits(known, rule) && overridden_no_more(known, old, rule, new));
    more.first()?;
    let (key, _) = entries(&rule.matcher);
    let message = format!("gives {} for {key} {}, which may have got {before}", rule.verdict, listed(&more));
    Some(about(rule, rule.verdict.name(), &message))
}

/// Why an allow may allow more than before.
fn newly_allowed(rule: &Rule, old: &View) -> Option<Unproven> {
    // The patterns of one path rule work together, where a tree has links from one into another.
    let together = matches!(rule.matcher, Matcher::Read(_) | Matcher::Write(_) | Matcher::Delete(_));
    let (key, _) = entries(&rule.matcher);
    let mut more = lacking(rule, old, |known| admits(known, rule));
    if more.is_empty() && together {
        more = lacking(rule, old, |known| includes(known, rule));
    }
    more.first()?;
    Some(about(rule, "allow", &format!("newly allows {key} {}", listed(&more))))
}

fn listed(entries: &[String]) -> String {
    let named: Vec<_> = entries.iter().take(NAMED).map(|entry| format!("`{entry}`")).collect();
    match entries.len().saturating_sub(NAMED) {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}
