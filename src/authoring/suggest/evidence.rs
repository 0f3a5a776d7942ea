//! What some rules really do to a history: the calls that they allow, and whether they touch one that was stopped.

use std::rc::Rc;

use super::FEWEST_CALLS;
use crate::Guard;
use crate::authoring::GeneratedRule;
use crate::authoring::examples::{example, is_example};
use crate::authoring::replay::source::{SkippedLines, Source};
use crate::format::Rule;
use crate::host::history::{Outcome, Record};
use crate::model::{ActionKind, Disk, Error, Text, Verdict};
use crate::policy::{Basis, Evaluation, Finding, Policy};
use crate::text::redact;

const EXAMPLES: usize = 3;
const LONGEST_EXAMPLE: usize = 120;

pub struct Evidence {
    pub rules: Vec<Tried>,
    /// All the calls of the history.
    pub read: u64,
    /// The calls that are allowed only with the rules, and those of them that would have prompted.
    pub calls: u64,
    pub prompts: u64,
    pub damage: SkippedLines,
}

#[derive(Default)]
pub struct Tried {
    pub generated_rule: GeneratedRule,
    pub calls: u64,
    pub prompts: u64,
    /// Whole calls, redacted and cut short.
    pub examples: Vec<String>,
    /// The shortest simple command that it was needed for.
    command: Option<String>,
    covers_a_stop: bool,
}

impl Evidence {
    pub fn run(source: &Source, disk: &dyn Disk, generated: &[GeneratedRule]) -> Result<Self, Error> {
        let mut rules: Vec<_> = generated
            .iter()
            .map(|generated_rule| Tried { generated_rule: generated_rule.clone(), ..Tried::default() })
            .collect();
        let (mut read, mut calls, mut prompts) = (0, 0, 0);
        let damage = source.each_project(|guard @ Guard { policy, dirs }, records| {
            let widened =
                GeneratedRule::added(policy, generated).ok_or_else(|| Error::new("a proposed rule does not load"))?;
            let widened = Guard::new(widened, dirs.clone());
            let added = widened.policy.trusted.rules.get(policy.trusted.rules.len()..).unwrap_or_default();
            let (before, after) = (guard.engine(), widened.engine());
            for record in records {
                read += 1;
                let evaluation = after.judge(&record.call, disk);
                let gained = !record.cut
                    && evaluation.verdict == Verdict::Allow
                    && before.judge(&record.call, disk).verdict != Verdict::Allow;
                calls += u64::from(gained);
                prompts += u64::from(gained && record.prompts());
                for (tried, rule) in rules.iter_mut().zip(added) {
                    tried.count(rule, &record, &evaluation, gained);
                }
            }
            Ok(())
        })?;
        Ok(Self { rules, read, calls, prompts, damage })
    }

    pub fn failed(&self) -> impl Iterator<Item = &GeneratedRule> {
        self.rules
            .iter()
            .filter(|tried| tried.covers_a_stop || tried.calls < FEWEST_CALLS)
            .map(|tried| &tried.generated_rule)
    }
}

impl Tried {
    /// The rule as TOML. Its example is a real command, unless that depends on this machine or is not fit to store.
    pub fn toml(&self) -> String {
        let is_fit =
            |command: &String| command.len() <= LONGEST_EXAMPLE && !redact::text(command).contains(redact::MARK);
        let policy = GeneratedRule::added(&Policy::default(), [&self.generated_rule]);
        let example = policy.as_ref().and_then(|policy| policy.trusted.rules.first()).and_then(|rule| {
            let real = self.command.clone().filter(|command| is_fit(command) && is_example(command, rule));
            real.or_else(|| example(rule).filter(is_fit))
        });
        GeneratedRule { examples: example.into_iter().collect(), ..self.generated_rule.clone() }.to_string()
    }

    fn count(&mut self, rule: &Rc<Rule>, record: &Record, evaluation: &Evaluation, gained: bool) {
        let findings = &evaluation.findings;
        let matches = |finding: &Finding| finding.matched.iter().any(|matched| Rc::ptr_eq(matched, rule));
        let Some(matched) = findings.iter().find(|finding| matches(finding)) else { return };
        let owner = |finding: &&Finding| findings.get(finding.action.owner?);
        let by_rule = |finding: &&Finding| finding.verdict.stops() && !matches!(finding.basis, Basis::Unmatched(_));
        // In `cargo test && rm -r ~`, a rule for `cargo test` has no part in what is stopped.
        let mut stopped =
            findings.iter().filter(by_rule).flat_map(|finding| std::iter::successors(Some(finding), owner));
        let refused = matches!(record.outcome, Outcome::Rejected | Outcome::Refused);
        self.covers_a_stop |= stopped.any(matches) || (gained && refused);
        if !gained || !findings.iter().any(|finding| finding.rule().is_some_and(|own| std::ptr::eq(own, &**rule))) {
            return;
        }
        self.calls += 1;
        self.prompts += u64::from(record.prompts());
        if self.examples.len() < EXAMPLES {
            self.examples.extend(Some(record.call.one_line()).filter(|example| !self.examples.contains(example)));
        }
        if let ActionKind::Run(run) = &matched.action.kind {
            let command = run.words.iter().map(Text::known).collect::<Option<Vec<_>>>().map(shell_words::join);
            self.command = self.command.take().into_iter().chain(command).min_by_key(String::len);
        }
    }
}
