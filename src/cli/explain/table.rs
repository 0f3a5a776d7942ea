//! The table of what a call does: a row for each action, with its verdict and what gave it.

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::layout::{Layout, VERDICT_COLUMNS, abridge, hang};
use super::outline::{Outline, Part};
use crate::cli::print::{FAINT, STRONG, paint, verdict_style};
use crate::model::{ActionKind, Verdict};
use crate::policy::{Basis, Finding};

/// A command already stands in full above the table. A resolved path does not, and gets more room.
const LONGEST_COMMAND: usize = 56;
const LONGEST_ACTION: usize = 200;
const GAP: usize = 2;

#[derive(Default)]
struct Row {
    number: Option<usize>,
    verdict: Option<Verdict>,
    /// What ties an effect to its command.
    connector: &'static str,
    kind: String,
    /// The rule or other cause of the verdict. Empty where the verdict comes from other rows.
    basis: String,
    /// This very action stops the call.
    stops: bool,
}

pub fn draw(outline: &Outline<'_>, layout: &Layout<'_>) -> Vec<String> {
    let mut rows: Vec<Row> = outline.parts.iter().flat_map(|part| rows(part, layout)).collect();
    rows.extend(Row::more(outline.hidden_parts));
    let numbers = rows.iter().filter_map(|row| row.number).max().map_or(0, |last| last.to_string().len() + GAP);
    let indent = GAP + numbers + VERDICT_COLUMNS;
    let room = layout.room(indent);
    // Bases line up after the longest action that leaves room for its own.
    let fitting = rows.iter().filter(|row| !row.basis.is_empty() && row.basis_fits(row.action_end(), room));
    let basis_column = fitting.map(Row::action_end).max().unwrap_or(0);

    let lines = rows.iter().flat_map(|row| {
        let number = row.number.map(|number| number.to_string()).unwrap_or_default();
        let verdict = paint(row.verdict.map(verdict_style).unwrap_or_default(), row.verdict.map_or("", Verdict::name));
        let lead = format!("{:GAP$}{number:numbers$}{verdict:VERDICT_COLUMNS$}{}", "", paint(FAINT, row.connector));
        let margin = indent + row.connector.width();
        let column = [basis_column, row.action_end()].into_iter().find(|column| row.basis_fits(*column, room));
        hang(lead, margin, &row.body(column, margin, layout))
    });
    lines.collect()
}

fn rows(part: &Part<'_>, layout: &Layout<'_>) -> Vec<Row> {
    let mut rows = vec![Row { number: part.number, ..Row::new(part.head, part.verdict, layout) }];
    rows.extend(part.effects.iter().map(|effect| Row::new(effect, effect.verdict, layout)));
    rows.extend(Row::more(part.hidden_effects));
    for (from_end, row) in rows.iter_mut().skip(1).rev().enumerate() {
        row.connector = if from_end == 0 { "└ " } else { "├ " };
    }
    rows
}

impl Row {
    fn new(finding: &Finding, verdict: Verdict, layout: &Layout<'_>) -> Self {
        let longest = if matches!(finding.action.kind, ActionKind::Run(_)) { LONGEST_COMMAND } else { LONGEST_ACTION };
        let mut kind = abridge(&layout.tidy(&finding.action.kind.to_string()), longest);
        kind.extend(finding.action.inside.iter().map(|code| format!(" (in {})", layout.tidy(code.label()))));
        kind.extend(finding.at_stake.iter().map(|files| format!(" ({})", abridge(&layout.tidy(files), longest))));
        let is_own = finding.verdict == verdict;
        let basis = if is_own { abridge(&layout.tidy(&basis(finding)), LONGEST_ACTION) } else { String::new() };
        Self { verdict: Some(verdict), kind, basis, stops: is_own && verdict.stops(), ..Self::default() }
    }

    fn more(hidden: usize) -> Option<Self> {
        (hidden > 0).then(|| Self { kind: format!("… and {hidden} more, none stricter"), ..Self::default() })
    }

    fn action_end(&self) -> usize {
        self.connector.width() + self.kind.width() + GAP
    }

    fn basis_fits(&self, column: usize, room: usize) -> bool {
        column >= self.action_end() && column + self.basis.width() <= room
    }

    /// The action, with the basis beside it at `column`, or else beneath it.
    fn body(&self, column: Option<usize>, margin: usize, layout: &Layout<'_>) -> Vec<String> {
        let (action_style, basis_style) = if self.stops { (STRONG, Style::new()) } else { (Style::new(), FAINT) };
        let kind = || layout.wrap(&self.kind, action_style, margin);
        match column {
            _ if self.basis.is_empty() => kind(),
            Some(column) => {
                let gap = " ".repeat(column + GAP - self.action_end());
                vec![format!("{}{gap}{}", paint(action_style, &self.kind), paint(basis_style, &self.basis))]
            }
            None => [kind(), hang("↳ ", GAP, &layout.wrap(&self.basis, basis_style, margin + GAP))].concat(),
        }
    }
}

fn basis(finding: &Finding) -> String {
    match &finding.basis {
        Basis::Rule(rule) => rule.id.clone(),
        Basis::Possibly(rule) => format!("could match {}", rule.id),
        Basis::Unmatched(None) if finding.verdict.stops() => "no rule allows it".into(),
        Basis::Harmless | Basis::Unreadable | Basis::Unmatched(None) => String::new(),
        Basis::Unmatched(Some(why)) => why.clone(),
        Basis::Boundary(agent) => format!("not among the tools of agent {agent}"),
        Basis::Broken(_) => "the policy does not load".into(),
    }
}
