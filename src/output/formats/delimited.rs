//! Tidy CSV and TSV: a row for each metric, point or difference.

use std::io::{self, Write};

use crate::evaluation::{Findings, Kind, Outcome};
use crate::inference::Bounds;
use crate::metrics::rates;
use crate::output::Style;
use crate::output::document::points::{COUNTS, remark};
use crate::output::numbers::{exact, plain};
use crate::output::spreadsheet::{inert, writer};

/// Takes the model, class and group that a row is about, and the rest of its cells.
type Add<'a> = dyn FnMut(&Outcome, Option<u32>, Option<u32>, Vec<String>) -> io::Result<()> + 'a;
type Rows = fn(&Findings, &mut Add) -> io::Result<()>;

pub fn write<const DELIMITER: u8>(findings: &Findings, _: &Style, out: &mut dyn Write) -> io::Result<()> {
    let (header, rows): (Vec<&str>, Rows) = if !findings.comparisons.is_empty() {
        (
            vec!["baseline", "metric", "difference", "low", "high", "se", "statistic", "p", "p_adjusted", "method"],
            differences,
        )
    } else if !findings.points.is_empty() {
        (
            ["at", "threshold"]
                .into_iter()
                .chain(COUNTS)
                .chain(rates().map(|(name, _)| name))
                .chain(["note"])
                .collect(),
            points,
        )
    } else {
        (vec!["metric", "value", "low", "high", "se", "rows", "positives", "negatives", "note"], metrics)
    };
    let (mut writer, by) = (writer(DELIMITER, out), &findings.outcomes[0].about.groups.columns);
    let names = ["file", "model", "class"].into_iter().chain(by.iter().map(String::as_str));
    writer.write_record(names.chain(header).map(|name| inert(name).into_owned()))?;
    rows(findings, &mut |outcome, class, group, cells| {
        let about = &outcome.about;
        let mut names = vec![about.file.as_str().into(), outcome.model().unwrap_or("").into()];
        names.push(class.map_or("", |class| &about.names[class as usize]).into());
        names.extend(group.into_iter().flat_map(|group| about.groups.values(group)));
        names.resize(3 + by.len(), "".into());
        Ok(writer.write_record(names.iter().map(|name| inert(name).into_owned()).chain(cells))?)
    })?;
    writer.flush()
}

fn or_blank(number: Option<f64>) -> String {
    number.map_or_else(String::new, exact)
}

fn bounds(bounds: Option<Bounds>) -> [String; 3] {
    bounds.map(|bounds| [bounds.low, bounds.high, bounds.se].map(exact)).unwrap_or_default()
}

fn metrics(findings: &Findings, add: &mut Add) -> io::Result<()> {
    for outcome in &findings.outcomes {
        for (class, group, line) in outcome.lines() {
            let kind = class.map(|_| Kind::Class).or(group.map(|_| Kind::Group));
            let has_sides = outcome.has_sides(kind);
            for (name, estimate) in outcome.named(kind, line) {
                let sides = [line.totals.positive_rows, line.totals.negative_rows]
                    .map(|rows| if has_sides { rows.to_string() } else { String::new() });
                let note = estimate.value.number.err().map_or_else(String::new, |why| why.to_string());
                let cells = [name.to_owned(), or_blank(estimate.number())].into_iter().chain(bounds(estimate.bounds()));
                add(outcome, class, group, cells.chain([line.rows.to_string()]).chain(sides).chain([note]).collect())?;
            }
        }
    }
    Ok(())
}

fn points(findings: &Findings, add: &mut Add) -> io::Result<()> {
    for outcome in &findings.outcomes {
        for (class, group, line) in outcome.lines() {
            for (named, point) in findings.points.iter().zip(&line.points) {
                let found = point.ok();
                let mut cells =
                    vec![inert(&named.name).into_owned(), or_blank(found.and_then(|found| found.threshold))];
                cells.extend(found.map(|found| found.confusion.counts().map(plain)).unwrap_or_default());
                cells.extend(rates().map(|(_, rate)| or_blank(found.and_then(|found| rate(&found.confusion)))));
                cells.push(remark(point));
                add(outcome, class, group, cells)?;
            }
        }
    }
    Ok(())
}

fn differences(findings: &Findings, add: &mut Add) -> io::Result<()> {
    let baseline = &findings.outcomes[0];
    for comparison in findings.shown_comparisons() {
        let (outcome, test) = (&findings.outcomes[comparison.model], comparison.test.ok());
        let mut cells = vec![
            inert(&baseline.name).into_owned(),
            baseline.metrics[comparison.metric].name.to_string(),
            or_blank(comparison.difference.ok()),
        ];
        cells.extend(bounds(test.map(|test| test.bounds)));
        cells.extend([test.map(|test| test.statistic), test.map(|test| test.p), comparison.p_adjusted].map(or_blank));
        cells.push(comparison.method.name().to_owned());
        add(outcome, None, comparison.group.map(|line| outcome.code(Kind::Group, line)), cells)?;
    }
    Ok(())
}
