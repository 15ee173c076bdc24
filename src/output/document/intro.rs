//! What was evaluated: the file, the columns, the positive class and the counts.

use std::sync::Arc;

use super::Block;
use crate::evaluation::{Findings, Kind, Outcome};
use crate::input::{Task, Weighting};
use crate::output::Style;
use crate::output::numbers::amount;
use crate::phrase::{counted, listed, quoted};
use crate::score::Polarity;

pub fn blocks(findings: &Findings, style: &Style) -> Vec<Block> {
    let files = findings.outcomes.chunk_by(|a, b| Arc::ptr_eq(&a.about, &b.about));
    files.flat_map(|models| [Block::Heading(heading(&models[0], style)), Block::Text(columns(&models[0]))]).collect()
}

fn heading(outcome: &Outcome, style: &Style) -> String {
    let (about, totals) = (&outcome.about, &outcome.overall.totals);
    let mut facts = match outcome.task {
        _ if about.relevant.is_some() => {
            let queries = outcome.breakdown(Kind::Group).map_or(0, |queries| queries.lines.len());
            let relevant = counted(totals.positives as u64, "relevant document");
            return format!("{}: TREC run, {}, {relevant}", about.file, counted(queries as u64, "query"));
        }
        Task::Binary => vec![counted(totals.positive_rows, "positive"), counted(totals.negative_rows, "negative")],
        Task::Multiclass => vec![counted(about.names.len() as u64, "class"), "one for each row".to_owned()],
        Task::Multilabel => vec![counted(about.names.len() as u64, "class"), "multilabel".to_owned()],
    };
    if outcome.task == Task::Binary && totals.weighting == Weighting::Weights {
        facts.push(format!(
            "weighing {} and {}",
            amount(totals.positives, style.digits),
            amount(totals.negatives, style.digits)
        ));
    }
    if about.dropped > 0 {
        facts.push(format!("{} left out", counted(about.dropped, "row")));
    }
    format!("{}: {}, {}", about.file, counted(outcome.overall.rows, "row"), facts.join(", "))
}

fn columns(outcome: &Outcome) -> String {
    let about = &outcome.about;
    let named = |noun: &str, columns: &[String]| {
        format!("{noun}{}: {}", if columns.len() == 1 { "" } else { "s" }, listed(columns))
    };
    let label = if outcome.overall.totals.weighting == Weighting::Counts && about.label_columns.len() == 2 {
        "count"
    } else {
        "label"
    };
    let mut parts = vec![named(label, &about.label_columns)];
    if let Some(positive) = &about.positive {
        let rest = if about.rest.is_empty() {
            String::new()
        } else {
            format!(" against {}", listed(about.rest.iter().map(|label| quoted(label))))
        };
        parts.push(format!("positive class: {}{rest}", quoted(positive)));
    }
    parts.push(named("score", &about.score_columns));
    if about.polarity == Polarity::LowerIsPositive {
        parts.push("lower is positive".to_owned());
    }
    parts.join("; ")
}
