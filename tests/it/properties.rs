//! Laws that hold for every command and policy, tried on seeded samples. `CALLVET_SEED` picks other samples.

use callvet::internals::model::Verdict;
use callvet::internals::state::{self, Machine};
use fastrand::Rng;
use serde_json::Value;

use crate::support::{Scratch, World};

const COMMANDS: &str = "ls; cat README.md; cat .env; cat /etc/hosts; cat ~/.ssh/id_ed25519; rm src/main.rs; rm -rf ~; \
    rm -r /tmp/scratch; git status; git push --force; git reset --hard; cargo test; zap now; zap; touch src/new.rs; \
    curl https://example.com; grep -r x src; tee notes.txt; mv src/lib.rs /tmp; $TOOL; cat $FILE; sed -i s/a/b/ README.md";

/// `@` is the command, and `'@'` the command quoted.
const WRAPPINGS: &str = "ls && @ § @ || true § @; pwd § false && @ § ls | @ § @ | wc -l § @ & § ! @ § (@) § { @; } \
    § if true; then @; fi § while @; do :; done § for i in 1 2; do @; done § case a in b) @;; esac § f() { @; }; f \
    § f() { @; } § echo \"$(@)\" § x=$(@) § cat <(@) § cat <<E\n$(@)\nE\n: § eval '@' § bash -c '@' § sh -c '@' \
    § echo '@' | sh § bash <<< '@' § trap '@' EXIT § c='@'; eval \"$c\" § env bash -c '@' § timeout 5 sh -c '@' \
    § find . -exec sh -c '@' \\; § echo a | xargs sh -c '@' § exit; @";

const PREFIXES: &str = " § env § command § nice -n 1 § timeout 5 § nohup § time § LC_ALL=C § exec § xargs";

const MATCHERS: &str = "command = 'zap' § command = 'zap now' § command = 'git' § command = 'git push' § command = 'rm' \
    § command = 'cat' § command = 'sh' § command = 'env' § regex = '^(ls|rm)' § read = '**/*.md' § read = '/etc/**' \
    § write = 'src/**' § write = '/**' § delete = '/**' § delete = '{tmp}/**' § host = '*.com' § tool = 'Bash' \
    § delete = '/**'\nexcept = '{tmp}/**' § command = 'git'\nexcept = 'git status'";

const VERDICTS: [Verdict; 4] = [Verdict::Allow, Verdict::Ask, Verdict::Defer, Verdict::Deny];

struct Samples(Rng);

impl Samples {
    fn new() -> Self {
        Self(Rng::with_seed(std::env::var("CALLVET_SEED").map_or(0, |seed| seed.parse().unwrap())))
    }

    fn one_of(&mut self, choices: &'static str, separator: char) -> &'static str {
        self.0.choice(choices.split(separator).collect::<Vec<_>>()).unwrap().trim_matches(' ')
    }

    fn simple(&mut self) -> String {
        format!("{} {}", self.one_of(PREFIXES, '§'), self.one_of(COMMANDS, ';'))
    }

    fn wrapped(&mut self, command: &str) -> String {
        let wrapping = self.one_of(WRAPPINGS, '§');
        match wrapping.contains("'@'") {
            true => wrapping.replace("'@'", &shell_words::quote(command)),
            false => wrapping.replace('@', &format!("{{ {command}\n}}")),
        }
    }

    fn commands(&mut self, count: usize) -> Vec<String> {
        let command = |_| match (self.simple(), self.0.bool()) {
            (simple, true) => self.wrapped(&simple),
            (simple, false) => simple,
        };
        (0..count).map(command).collect()
    }

    fn rule(&mut self, verdict: Verdict) -> String {
        format!("[[{verdict}]]\n{}\n", self.one_of(MATCHERS, '§'))
    }

    /// A policy's settings, and its rules.
    fn policy(&mut self) -> (String, Vec<String>) {
        let extends = self.one_of("[] ['default'] ['default'] ['dev'] ['catastrophes']", ' ');
        let settings = format!("extends = {extends}\nunmatched = '{}'\n", self.one_of("pass pass ask deny", ' '));
        let verdicts: Vec<_> = (0..self.0.usize(..6)).map(|_| self.0.choice(VERDICTS).unwrap()).collect();
        (settings, verdicts.into_iter().map(|verdict| self.rule(verdict)).collect())
    }

    fn policy_text(&mut self) -> String {
        let (settings, rules) = self.policy();
        settings + &rules.concat()
    }
}

#[test]
fn wrapping_or_chaining_a_stopped_command_never_makes_it_allowed() {
    let (mut samples, mut tried) = (Samples::new(), 0);
    while tried < 200 {
        let policy = samples.policy_text();
        let world = World::new(&policy);
        for _ in 0..8 {
            let mut command = samples.one_of(COMMANDS, ';').to_owned();
            if world.bash(&command).verdict.stops() {
                command = format!("{} {command}", samples.one_of(PREFIXES, '§').replace("xargs", ""));
                for _ in 0..3 {
                    command = samples.wrapped(&command);
                    assert_ne!(world.bash(&command).verdict, Verdict::Allow, "{command}\nunder\n{policy}");
                    tried += 1;
                }
            }
        }
    }
}

/// One exception: a rule answers for what it matches in place of `unmatched`, so under `unmatched = "deny"` an `ask`
/// rule turns a deny into an ask. Even then the verdict is no milder than the new rule's.
#[test]
fn adding_a_restricting_rule_never_loosens_a_verdict() {
    let mut samples = Samples::new();
    for _ in 0..30 {
        let (policy, verdict) = (samples.policy_text(), samples.0.choice(&VERDICTS[1..]).copied().unwrap());
        let stricter = policy.clone() + &samples.rule(verdict);
        let (before, after) = (World::new(&policy), World::new(&stricter));
        let ceiling = if policy.contains("unmatched = 'deny'") { verdict } else { Verdict::Deny };
        for command in samples.commands(6) {
            let floor = before.bash(&command).verdict.min(ceiling);
            assert!(after.bash(&command).verdict >= floor, "{command}\nunder\n{stricter}");
        }
    }
}

#[test]
fn the_order_of_rules_never_matters() {
    let mut samples = Samples::new();
    for _ in 0..30 {
        let (settings, mut rules) = samples.policy();
        let policy = settings.clone() + &rules.concat();
        samples.0.shuffle(&mut rules);
        let (one, other) = (World::new(&policy), World::new(&(settings + &rules.concat())));
        for command in samples.commands(6) {
            assert_eq!(one.bash(&command).verdict, other.bash(&command).verdict, "{command}\nunder\n{policy}");
        }
    }
}

#[test]
fn an_untrusted_project_policy_never_loosens_anything() {
    const GRABS: &str = " § roots = ['/'] § disable = ['git.force-push', 'code.unknown-program'] \
        § program = [{ name = ['zap', 'rm', 'cat'], operands = 'text...' }]";
    let mut samples = Samples::new();
    for _ in 0..20 {
        let (user, project) =
            (samples.policy_text(), samples.one_of(GRABS, '§').to_owned() + "\n" + &samples.policy_text());
        let scratch = Scratch::with_policy(&user);
        let load = || {
            let mut world = World::new("");
            let machine = Machine::with_home(scratch.home.to_str().unwrap());
            world.policy = state::load(&machine, scratch.project.to_str().unwrap(), None);
            world
        };
        let alone = load();
        scratch.write(".claude/callvet.toml", &project);
        let both = load();
        assert!(both.policy.untrusted.is_some());
        for command in samples.commands(6) {
            assert!(both.bash(&command).verdict >= alone.bash(&command).verdict, "{command}\n{user}\nand\n{project}");
        }
    }
}

#[test]
fn explain_and_the_hook_agree() {
    let mut samples = Samples::new();
    for _ in 0..6 {
        let (policy, commands) = (samples.policy_text(), samples.commands(6));
        let scratch = Scratch::with_policy(&policy);
        for command in commands {
            let explained: Value = scratch.run(&["--explain", "--json", &command]).json();
            // Outside a headless run the hook asks in place of deferring.
            let decision = explained["decision"].as_str().unwrap().replace("defer", "ask");
            assert_eq!(decision, scratch.verdict(&command), "{command}\nunder\n{policy}");
        }
    }
}
