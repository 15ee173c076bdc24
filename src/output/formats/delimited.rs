//! Tidy CSV and TSV: a row for each metric, point or difference.

use std::io::{self, Write};
use std::ops::Range;

use super::once::OncePerLine;
use crate::evaluation::{Comparison, Findings, Kind, Line, Outcome};
use crate::inference::Bounds;
use crate::metrics::rates;
use crate::output::Style;
use crate::output::document::points::{COUNTS, remark};
use crate::output::numbers::{exact, plain};
use crate::output::spreadsheet::{Quoter, inert};
use crate::parallel;

const OF_METRIC: [&str; 9] = ["metric", "value", "low", "high", "se", "rows", "positives", "negatives", "note"];
const OF_DIFFERENCE: [&str; 10] =
    ["baseline", "metric", "difference", "low", "high", "se", "statistic", "p", "p_adjusted", "method"];

pub fn write<const DELIMITER: u8>(findings: &Findings, _: &Style, out: &mut dyn Write) -> io::Result<()> {
    let own: Vec<&str> = if !findings.comparisons.is_empty() {
        OF_DIFFERENCE.into()
    } else if !findings.points.is_empty() {
        ["at", "threshold"].into_iter().chain(COUNTS).chain(rates().map(|(name, _)| name)).chain(["note"]).collect()
    } else {
        OF_METRIC.into()
    };
    let by = findings.outcomes[0].about.groups.columns.iter().map(String::as_str);
    Quoter::new(DELIMITER).header(["file", "model", "class"].into_iter().chain(by).chain(own), out)?;
    let mut write = |text: io::Result<Vec<u8>>| out.write_all(&text?);
    if !findings.comparisons.is_empty() {
        let shown: Vec<&Comparison> = findings.shown_comparisons().collect();
        return parallel::write_lines(shown.len(), |some| differences(findings, &shown[some], DELIMITER), write);
    }
    for outcome in &findings.outcomes {
        write(rows(findings, outcome, outcome.lines().take(1), DELIMITER))?;
        for breakdown in &outcome.breakdowns {
            let lines = |some: Range<usize>| some.flat_map(|index| breakdown.lines_at(index));
            let text = |some| rows(findings, outcome, lines(some), DELIMITER);
            parallel::write_lines(breakdown.lines.len(), text, &mut write)?;
        }
    }
    Ok(())
}

/// Appends the cells that say which model, class and group a row is about.
fn subject(
    quoter: &mut Quoter,
    (outcome, class, group): (&Outcome, Option<u32>, Option<u32>),
    text: &mut Vec<u8>,
) -> io::Result<()> {
    let about = &outcome.about;
    let names = [&*about.file, outcome.model().unwrap_or(""), class.map_or("", |class| &about.names[class as usize])];
    let values = group.into_iter().flat_map(|group| about.groups.values(group)).chain(std::iter::repeat("".into()));
    quoter.names(names.into_iter().map(Into::into).chain(values.take(about.groups.columns.len())), text)
}

fn rows<'a>(
    findings: &Findings,
    outcome: &Outcome,
    lines: impl Iterator<Item = (Option<u32>, Option<u32>, &'a Line)>,
    delimiter: u8,
) -> io::Result<Vec<u8>> {
    let (mut quoter, mut endings) = (Quoter::new(delimiter), OncePerLine::<Vec<Vec<u8>>>::default());
    let (mut text, mut start) = (Vec::new(), Vec::new());
    for (class, group, line) in lines {
        start.clear();
        subject(&mut quoter, (outcome, class, group), &mut start)?;
        let kind = class.map(|_| Kind::Class).or(group.map(|_| Kind::Group));
        let endings = endings.of(line, |endings| {
            let rows = if findings.points.is_empty() { metrics(outcome, kind, line) } else { points(findings, line) };
            endings.resize(rows.len(), Vec::new());
            rows.into_iter().zip(endings).try_for_each(|(cells, ending)| quoter.end(cells, ending))
        })?;
        endings.iter().flat_map(|ending| [&start, ending]).for_each(|part| text.extend_from_slice(part));
    }
    Ok(text)
}

fn or_blank(number: Option<f64>) -> String {
    number.map_or_else(String::new, exact)
}

fn bounds(bounds: Option<Bounds>) -> [String; 3] {
    bounds.map(|bounds| [bounds.low, bounds.high, bounds.se].map(exact)).unwrap_or_default()
}

fn metrics(outcome: &Outcome, kind: Option<Kind>, line: &Line) -> Vec<Vec<String>> {
    let sides = [line.totals.positive_rows, line.totals.negative_rows];
    let rows = outcome.named(kind, line).map(|(name, estimate)| {
        let sides = sides.map(|rows| if outcome.has_sides(kind) { rows.to_string() } else { String::new() });
        let note = estimate.value.number.err().map_or_else(String::new, |why| why.to_string());
        let cells = [name.to_owned(), or_blank(estimate.number())].into_iter().chain(bounds(estimate.bounds()));
        cells.chain([line.rows.to_string()]).chain(sides).chain([note]).collect()
    });
    rows.collect()
}

fn points(findings: &Findings, line: &Line) -> Vec<Vec<String>> {
    let rows = findings.points.iter().zip(&line.points).map(|(named, point)| {
        let found = point.ok();
        let mut cells = vec![inert(&named.name).into_owned(), or_blank(found.and_then(|found| found.threshold))];
        cells.extend(found.map(|found| found.confusion.counts().map(plain)).unwrap_or_default());
        cells.extend(rates().map(|(_, rate)| or_blank(found.and_then(|found| rate(&found.confusion)))));
        cells.push(remark(point));
        cells
    });
    rows.collect()
}

fn differences(findings: &Findings, comparisons: &[&Comparison], delimiter: u8) -> io::Result<Vec<u8>> {
    let (baseline, mut quoter, mut text) = (&findings.outcomes[0], Quoter::new(delimiter), Vec::new());
    for comparison in comparisons {
        let (outcome, test) = (&findings.outcomes[comparison.model], comparison.test.ok());
        let group = comparison.group.map(|line| outcome.code(Kind::Group, line));
        subject(&mut quoter, (outcome, None, group), &mut text)?;
        let mut cells = vec![
            inert(&baseline.name).into_owned(),
            baseline.metrics[comparison.metric].name.to_string(),
            or_blank(comparison.difference.ok()),
        ];
        cells.extend(bounds(test.map(|test| test.bounds)));
        cells.extend([test.map(|test| test.statistic), test.map(|test| test.p), comparison.p_adjusted].map(or_blank));
        cells.push(comparison.method.name().to_owned());
        quoter.end(cells, &mut text)?;
    }
    Ok(text)
}
