//! The overall metrics of each model.

use super::{Block, Grid, interval, texts, value, value_and_interval};
use crate::evaluation::{Findings, Outcome};
use crate::output::Style;
use crate::output::numbers::{percent, rounded};

pub fn blocks(findings: &Findings, style: &Style) -> Vec<Block> {
    let same_metrics = |a: &Outcome, b: &Outcome| {
        a.shown_metrics().map(|pair| &pair.0.name).eq(b.shown_metrics().map(|pair| &pair.0.name))
    };
    match &findings.outcomes[..] {
        [first, ..] if first.shown == 0 => Vec::new(),
        [only] => vec![Block::Grid(by_metric(only, style))],
        several => several.chunk_by(same_metrics).map(|models| Block::Grid(by_model(models, style))).collect(),
    }
}

fn chance(outcome: &Outcome, metric: usize, style: &Style) -> String {
    outcome.chance[metric].map_or_else(String::new, |chance| rounded(chance, style.digits))
}

fn level(outcome: &Outcome) -> Option<String> {
    outcome.overall.estimates[0].interval().map(|interval| percent(interval.level))
}

fn by_metric(outcome: &Outcome, style: &Style) -> Grid {
    let rows = outcome.shown_metrics().enumerate().map(|(index, (metric, estimate))| {
        let method = estimate.interval().map_or("", |interval| interval.method.name());
        vec![
            metric.name.to_string(),
            value(estimate, style),
            interval(estimate, style),
            method.to_owned(),
            chance(outcome, index, style),
        ]
    });
    let header =
        texts(["metric", "value", &format!("{} interval", level(outcome).unwrap_or_default()), "method", "chance"]);
    Grid { header, names: 1, rows: rows.collect(), ..Grid::default() }.without_blanks()
}

fn by_model(models: &[Outcome], style: &Style) -> Grid {
    let mut grid = Grid {
        header: texts(["model"]),
        names: 1,
        rows: models.iter().map(|model| vec![model.name.clone()]).collect(),
        ..Grid::default()
    };
    let mut footer = texts(["chance"]);
    for (index, (metric, _)) in models[0].shown_metrics().enumerate() {
        grid.header.push(metric.name.to_string());
        grid.rows
            .iter_mut()
            .zip(models)
            .for_each(|(row, model)| row.push(value_and_interval(&model.overall.estimates[index], style)));
        let chances: Vec<String> = models.iter().map(|model| chance(model, index, style)).collect();
        if chances.iter().all(|chance| *chance == chances[0]) {
            footer.push(chances[0].clone());
        } else {
            grid.header.push(format!("{} by chance", metric.name));
            grid.rows.iter_mut().zip(chances).for_each(|(row, chance)| row.push(chance));
            footer.extend(texts(["", ""]));
        }
    }
    grid.footer.extend(footer[1..].iter().any(|chance| !chance.is_empty()).then_some(footer));
    Grid { caption: level(&models[0]).map(|level| format!("{level} intervals in brackets")), ..grid }
}
