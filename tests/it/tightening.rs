//! The proof behind `diff --fail-on-loosen`: what it accepts, and that the engine agrees whenever it does.

use callvet::internals::authoring::{self, TestCall, TestRunner, diff};
use callvet::internals::state::example_dirs;

use crate::support::Dice;
use crate::support::world::layer;

/// The first key that is not proven, or `ok`; the old policy; the new one. `;` ends a line of TOML.
const CHANGES: &str = r#"
ok        | | deny = [{ command = "a" }]
ok        | | ask = [{ write = "a" }]; unmatched = "deny"
ok        | | extends = "default"; log = "stops"; brief = true; unmatched = "pass"
ok        | extends = "dev" | extends = "default"
ok        | disable = "git.clean" |
ok        | ask = [{ command = "a" }] | deny = [{ command = ["b", "a"], id = "x", reason = "y", examples = "a" }]
ok        | deny = [{ command = ["a", "b"] }] | deny = [{ command = "b" }, { command = "a" }]
ok        | deny = [{ write = "a/**", except = "a/b", mode = "plan" }] | deny = [{ write = "a/**" }]
ok        | allow = [{ command = ["a", "b"] }] | allow = [{ command = "a", exact = true, agent = "r" }]
ok        | allow = [{ command = "git push", overrides = "git.force-push" }] | allow = [{ command = "git push" }]
ok        | ask = [{ id = "x", command = "a" }]; allow = [{ command = "a b", overrides = "x" }] | ask = [{ id = "y", command = "a" }]; allow = [{ command = "a b", overrides = "y" }]
ok        | unmatched = "deny"; ask = [{ command = "a" }] | unmatched = "deny"; defer = [{ command = "a" }]
ok        | program = [{ name = "a" }, { name = "b" }] | program = [{ name = "b" }, { name = "a" }]
ok        | agent.r.tools = ["Read", "mcp__*"] | agent.r.tools = "mcp__a"
ok        | extends = "dev" | extends = "dev"; agent.r.extends = "default"
deny      | deny = [{ command = "a" }] |
deny      | deny = [{ command = "a" }] | ask = [{ command = "a" }]
deny      | deny = [{ command = "a" }] | deny = [{ command = "a", agent = "r" }]
deny      | deny = [{ tool = "a", input.b = "c" }] | deny = [{ tool = "a", input.b = "cd" }]
deny      | ask = [{ command = "a" }]; on_ask = "deny" | defer = [{ command = "a" }]; on_ask = "deny"
deny      | deny = [{ command = "a" }] | lenient = true; deny = [{ command = "a" }]
deny      | deny = [{ read = "a" }] | deny = [{ read = "a", if_secret = "a" }]
deny      | deny = [{ read = "a", if_secret = "b" }] | deny = [{ read = "a" }]
ask       | unmatched = "deny" | unmatched = "deny"; ask = [{ command = "a" }]
ask       | unmatched = "deny"; disable = "git.clean" | unmatched = "deny"
ask       | | disable = "git.clean"
defer     | extends = "readonly" | extends = "readonly"; defer = [{ command = "a" }]
except    | deny = [{ write = "a/**" }] | deny = [{ write = "a/**", except = "a/b" }]
except    | deny = [{ read = "a/**", except = "a/b" }] | deny = [{ read = "a/**" }]
overrides | | deny = [{ command = "rm", overrides = "catastrophe.wipe-home" }]
overrides | ask = [{ id = "x", command = "a" }, { id = "y", command = "b" }]; allow = [{ command = "*", overrides = "x" }] | ask = [{ id = "y", command = "a" }, { id = "x", command = "b" }]; allow = [{ command = "*", overrides = "x" }]
allow     | | extends = "dev"
allow     | | agent.r.extends = "dev"
allow     | allow = [{ command = "a", except = "a b" }] | allow = [{ command = "a" }]
allow     | agent.r.extends = []; allow = [{ command = "a" }] | agent.r.extends = []; allow = [{ command = "a", agent = "r" }]
unmatched | unmatched = "ask" |
unmatched | unmatched = "ask" | unmatched = "ask"; agent.r.unmatched = "pass"
on_ask    | on_ask = "deny" | on_ask = "defer"
on_ask    | extends = "readonly" | extends = "readonly"; on_ask = "defer"
tools     | agent.r.tools = "Read" | agent.r.tools = ["Read", "Bash"]
tools     | agent.r.tools = "Read" |
tools     | agent.r.tools = "T*" | agent.r.tools = "Task"
roots     | | roots = "../a"
roots     | roots = "../a" |
program   | | program = [{ name = "a" }]
notify    | notify = "a" |
log       | | log = "none"
brief     | | brief = false
"#;

#[test]
fn each_change_is_proven_or_named() {
    let mut wrong = Vec::new();
    for line in CHANGES.trim().lines() {
        let [expected, old, new] = line.split('|').collect::<Vec<_>>()[..] else { panic!("{line}") };
        let unproven = diff::unproven(&layer(&old.replace(';', "\n")), &layer(&new.replace(';', "\n")));
        if unproven.first().map_or("ok", |change| change.key) != expected.trim() {
            wrong.push(format!("{line}\n  {:?}", unproven.first()));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// The choices for each setting, and for each part of a rule. A policy is one choice for each.
const SETTINGS: &[&[&str]] = &[
    &["extends = []", "extends = []", "extends = []", "extends = 'catastrophes'", "extends = 'dev'"],
    &["", "", "unmatched = 'ask'", "unmatched = 'defer'", "unmatched = 'deny'"],
    &["", "", "", "on_ask = 'defer'", "on_ask = 'deny'"],
    &["", "", "lenient = true"],
    &["", "", "", "disable = 'r1'"],
    &["", "", "agent.r.extends = []", "agent.r.extends = 'catastrophes'"],
    &["", "", "agent.r.unmatched = 'pass'", "agent.r.unmatched = 'deny'"],
    &["", "", "agent.r.tools = 'Read'", "agent.r.tools = ['Read', 'Bash']"],
];
const VERDICTS: &[&str] = &["", "[[allow]]", "[[allow]]", "[[ask]]", "[[ask]]", "[[defer]]", "[[deny]]"];
/// A matcher's key, its entries, and its own conditions.
const MATCHERS: &[(&str, &[&str], &[&str])] = &[
    ("command", &["'rm'", "['rm', 'git push']", "'git push'", "'git push -f'", "'*'"], COMMAND_CONDITIONS),
    ("command", &["'cat'", "['cat', 'nice rm']", "'nice'", "'ship'"], COMMAND_CONDITIONS),
    ("regex", &["'^rm'", "['^rm', 'push']"], &["except = 'a/b'", "branch = 'main'"]),
    ("read", PATHS, PATH_CONDITIONS),
    ("write", PATHS, PATH_CONDITIONS),
    ("delete", PATHS, PATH_CONDITIONS),
    ("host", &["'*'", "'a.test'", "['*', 'a.test']"], &["except = 'a.test'"]),
    ("tool", &["'Bash'", "['Bash', 'Ship']", "'*'"], &["except = 'Ship'", "input.command = 'rm'"]),
    ("effect", &["'network'", "['network', 'unknown-program']"], &["except = 'curl'", "within = 'a/**'"]),
];
const COMMAND_CONDITIONS: &[&str] =
    &["except = 'rm -r'", "exact = true", "within = 'a/**'", "within = ['a/**', 'c']", "branch = 'main'"];
const PATHS: &[&str] = &["'a/**'", "['a/**', 'c']", "'/**'", "'**/b'"];
const PATH_CONDITIONS: &[&str] = &["except = 'a/b'", "except = ['a/b', 'c']", "recursive = true"];
const AGENTS: &[&str] = &["", "", "", "agent = 'r'", "agent = ['r', 's']"];
const OVERRIDES: &[&str] = &["", "", "", "overrides = 'r0'", "overrides = 'r1'"];
const RULES: usize = 4;
const PARTS: usize = 6;

const COMMANDS: &str = r#"rm; rm a/b; rm -r a; rm c; rm "$f"; rm -r "a/$f"; nice rm a/b; cat a/b; cat c; cat "$f";
    cat /srv/b; grep -r x .; touch a/b; echo > c; mv a/b c; git push; git push -f origin b; git push origin "$b";
    curl a.test; curl b.test; curl "$u"; ship; ship "$x" > a/b; $run; eval "$x"; echo '"#;

/// A policy as a list of numbers, each of which picks one choice.
fn policy(genes: &[usize]) -> String {
    let pick = |choices: &[&str], gene: usize| format!("{}\n", choices[gene % choices.len()]);
    let (settings, rules) = genes.split_at(SETTINGS.len());
    let mut text: String = SETTINGS.iter().zip(settings).map(|(choices, &gene)| pick(choices, gene)).collect();
    for (index, rule) in rules.chunks(PARTS).enumerate() {
        let &[verdict, matcher, entry, condition, agent, overrides] = rule else { unreachable!() };
        // The first two can be named, so they are always there.
        let header = pick(&VERDICTS[usize::from(index < 2)..], verdict);
        if header.trim().is_empty() {
            continue;
        }
        let (key, entries, conditions) = MATCHERS[matcher % MATCHERS.len()];
        text += &format!("{header}id = 'r{index}'\n{key} = {}", pick(entries, entry));
        text += &pick(&[conditions, &["", "", ""]].concat(), condition);
        text += &pick(AGENTS, agent);
        text += &pick(if index < 2 { &[""] } else { OVERRIDES }, overrides);
    }
    text
}

/// `CALLVET_ROUNDS` asks for a longer run.
#[test]
fn no_verdict_gets_milder_under_a_proven_change() {
    let rounds = std::env::var("CALLVET_ROUNDS").map_or(150, |rounds| rounds.parse().unwrap());
    let mut dice = Dice(0x2545_f491_4f6c_dd1d);
    let dirs = example_dirs();
    let plain = COMMANDS.split(';').map(|command| TestCall::command(command.trim(), &dirs));
    let plain = plain.chain([TestCall::tool("Ship", serde_json::json!({}), &dirs)]);
    let trials: Vec<_> = plain.flat_map(|trial| [None, Some("r")].map(|agent| trial.clone().by(agent))).collect();
    let (mut tightened, mut wrong) = (0, Vec::new());
    for _ in 0..rounds {
        let old: Vec<_> = (0..SETTINGS.len() + RULES * PARTS).map(|_| dice.roll()).collect();
        let mut new = old.clone();
        while policy(&new) == policy(&old) || dice.roll().is_multiple_of(3) {
            new[dice.roll() % old.len()] = dice.roll();
        }
        let texts = [policy(&old), policy(&new)];
        let layers = texts.each_ref().map(|text| layer(text));
        let guards = layers.each_ref().map(authoring::alone);
        for [from, to] in [[0, 1], [1, 0]] {
            if !diff::unproven(&layers[from], &layers[to]).is_empty() {
                continue;
            }
            let [before, after] = [from, to].map(|side| TestRunner::new(&guards[side]));
            let shifts: Vec<_> =
                trials.iter().map(|own| after.judge(own).verdict.cmp(&before.judge(own).verdict)).collect();
            tightened += usize::from(shifts.iter().any(|shift| shift.is_gt()));
            if let Some(at) = shifts.iter().position(|shift| shift.is_lt()) {
                wrong.push(format!("{:?}\n-- old\n{}-- new\n{}", trials[at].call, texts[from], texts[to]));
            }
        }
    }
    assert!(wrong.is_empty(), "{} changes loosened:\n{}", wrong.len(), wrong.join("\n"));
    assert!(tightened > rounds / 20, "only {tightened} proven changes had any effect");
}
