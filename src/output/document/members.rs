//! The tables of classes and of groups.

use super::{Block, Grid, texts, value_and_interval};
use crate::evaluation::{Breakdown, Findings, Kind, Outcome};
use crate::output::Style;
use crate::output::numbers::rounded;
use crate::parallel;
use crate::phrase::{counted, grouped};

pub fn blocks(findings: &Findings, style: &Style) -> Vec<Block> {
    let mut blocks = Vec::new();
    for outcome in &findings.outcomes {
        for breakdown in outcome.breakdowns.iter().filter(|breakdown| breakdown.shown_columns().next().is_some()) {
            let title = (findings.outcomes.len() > 1).then(|| format!("{} by {}", outcome.name, breakdown.kind.noun()));
            blocks.push(Block::Grid(Grid { title, ..grid(outcome, breakdown, style) }));
        }
    }
    blocks
}

/// The heading over the names of classes or groups.
pub fn name_heading(outcome: &Outcome, kind: Kind) -> String {
    if kind == Kind::Class { "class".to_owned() } else { outcome.about.groups.columns.join(", ") }
}

fn grid(outcome: &Outcome, breakdown: &Breakdown, style: &Style) -> Grid {
    let (lines, caption) = chosen_lines(breakdown, style);
    let has_sides = outcome.has_sides(Some(breakdown.kind));
    let mut header = texts([&name_heading(outcome, breakdown.kind), "rows", "positives"]);
    header.extend(breakdown.shown_columns().map(|(_, column)| column.name.to_string()));
    header.push("note".to_owned());
    let row = |index: usize| {
        let line = &breakdown.lines[index];
        let estimates = breakdown.shown_columns().map(|(column, _)| &line.estimates[column]);
        let shown_if = |shown: bool, count: u64| if shown { grouped(count) } else { String::new() };
        let positives = if line.totals.retrieval { line.totals.positives as u64 } else { line.totals.positive_rows };
        let mut row = Vec::with_capacity(header.len());
        row.extend([
            outcome.member(breakdown.kind, index),
            shown_if(breakdown.kind == Kind::Group, line.rows),
            shown_if(has_sides, positives),
        ]);
        row.extend(estimates.clone().map(|estimate| value_and_interval(estimate, style)));
        row.push(match estimates.clone().find_map(|estimate| estimate.value.number.err()) {
            Some(why) => why.to_string(),
            None if line.left_out => "left out".to_owned(),
            None if estimates.clone().any(|estimate| estimate.value.unmet) => "target not met".to_owned(),
            None => String::new(),
        });
        row
    };
    let rows = parallel::map(lines.len(), lines.len(), |index| row(lines[index]));
    let footer_row = |name: &str, index: usize| {
        let numbers = breakdown.shown_columns().map(|(_, column)| {
            [column.mean, column.sd][index].map_or_else(String::new, |number| rounded(number, style.digits))
        });
        texts([name, "", ""]).into_iter().chain(numbers).chain([String::new()]).collect()
    };
    let footer = if breakdown.kind == Kind::Group && breakdown.lines.len() > 1 {
        vec![footer_row("mean", 0), footer_row("sd", 1)]
    } else {
        Vec::new()
    };
    Grid { title: None, header, names: 1, rows, footer, caption }.without_blanks()
}

/// All the lines in their own order or, if they are too many, the worst first.
fn chosen_lines(breakdown: &Breakdown, style: &Style) -> (Vec<usize>, Option<String>) {
    let mut lines: Vec<usize> = (0..breakdown.lines.len()).collect();
    if lines.len() <= style.most_rows {
        return (lines, None);
    }
    let (index, column) = breakdown.shown_columns().next().expect("the table has a column");
    let merit = |line: usize| {
        let line = &breakdown.lines[line];
        line.estimates[index]
            .number()
            .filter(|_| !line.left_out)
            .map_or(f64::INFINITY, |number| number * column.better.sign())
    };
    let merits = parallel::map(lines.len(), lines.len(), merit);
    let order = |a: &usize, b: &usize| merits[*a].total_cmp(&merits[*b]).then(a.cmp(b));
    lines.select_nth_unstable_by(style.most_rows, order);
    lines.truncate(style.most_rows);
    lines.sort_unstable_by(order);
    let all = counted(breakdown.lines.len() as u64, breakdown.kind.noun());
    (
        lines,
        Some(format!(
            "the worst {} of {all} by {}; --all shows every one",
            grouped(style.most_rows as u64),
            column.name
        )),
    )
}
