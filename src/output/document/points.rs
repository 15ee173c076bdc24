//! The thresholds, with the confusion matrix and the rates at each.

use super::members::name_heading;
use super::{Block, Grid, texts};
use crate::evaluation::{Findings, Kind, Line, Outcome};
use crate::input::Task;
use crate::metrics::{Found, Undefined, rates};
use crate::output::Style;
use crate::output::numbers::{amount, rounded, threshold};
use crate::phrase::grouped;

pub const COUNTS: [&str; 4] = ["tp", "fp", "fn", "tn"];

pub fn blocks(findings: &Findings, style: &Style) -> Vec<Block> {
    let mut grid = Grid { names: 4, ..Grid::default() };
    let group_heading = name_heading(&findings.outcomes[0], Kind::Group);
    grid.header = texts(["model", "class", &group_heading, "at", "threshold"]);
    grid.header.extend(COUNTS.into_iter().chain(["note"]).chain(rates().map(|(name, _)| name)).map(str::to_owned));
    let mut hidden = 0;
    for outcome in &findings.outcomes {
        let lines = outcome.lines();
        hidden += lines.clone().count().saturating_sub(style.most_rows + 1);
        for (class, group, line) in lines.take(style.most_rows.saturating_add(1)) {
            let model = if findings.outcomes.len() > 1 { outcome.name.clone() } else { String::new() };
            add_rows(&mut grid, [model, class_name(outcome, class), group_name(outcome, group)], line, findings, style);
        }
    }
    grid.caption =
        (hidden > 0).then(|| format!("{} more classes or groups; --all shows every one", grouped(hidden as u64)));
    vec![Block::Grid(grid.without_blanks())]
}

fn class_name(outcome: &Outcome, class: Option<u32>) -> String {
    match class {
        Some(class) => Kind::Class.label(&outcome.about, class),
        None => if outcome.task == Task::Binary { "" } else { "(micro)" }.to_owned(),
    }
}

fn group_name(outcome: &Outcome, group: Option<u32>) -> String {
    match group {
        Some(group) => Kind::Group.label(&outcome.about, group),
        None => if outcome.about.groups.columns.is_empty() { "" } else { "(all)" }.to_owned(),
    }
}

fn add_rows(grid: &mut Grid, names: [String; 3], line: &Line, findings: &Findings, style: &Style) {
    for (named, point) in findings.points.iter().zip(&line.points) {
        let mut row: Vec<String> = names.iter().cloned().chain([named.name.clone()]).collect();
        match point {
            Ok(found) => {
                row.push(threshold(found.threshold));
                row.extend(found.confusion.counts().map(|count| amount(count, style.digits)));
                row.push(remark(point));
                row.extend(rates().map(|(_, rate)| {
                    rate(&found.confusion).map_or_else(|| "undefined".to_owned(), |rate| rounded(rate, style.digits))
                }));
            }
            Err(_) => row.extend(texts(["undefined", "", "", "", "", &remark(point)])),
        }
        row.resize(grid.header.len(), String::new());
        grid.rows.push(row);
    }
}

/// What must be said about a point, if anything.
pub fn remark(point: &Result<Found, Undefined>) -> String {
    match point {
        Err(why) => why.to_string(),
        Ok(found) if found.unmet => "target not met".to_owned(),
        Ok(found) if found.divides_tie => "divides a tie".to_owned(),
        Ok(_) => String::new(),
    }
}
