//! Bare numbers for a shell: a line for each model, with its metrics, thresholds or differences.

use std::io::{self, Write};

use crate::evaluation::Findings;
use crate::output::Style;
use crate::output::numbers::threshold;

pub fn write(findings: &Findings, _: &Style, out: &mut dyn Write) -> io::Result<()> {
    let compared = !findings.comparisons.is_empty();
    for (index, outcome) in findings.outcomes.iter().enumerate().skip(usize::from(compared)) {
        let numbers: Vec<Option<f64>> = if compared {
            let own = findings.shown_comparisons().filter(|found| found.model == index && found.group.is_none());
            own.map(|comparison| comparison.difference.ok()).collect()
        } else {
            let thresholds = outcome.overall.points.iter().map(|point| point.ok()?.threshold);
            outcome.shown_metrics().map(|(_, estimate)| estimate.number()).chain(thresholds).collect()
        };
        writeln!(out, "{}", numbers.into_iter().map(threshold).collect::<Vec<_>>().join("\t"))?;
    }
    Ok(())
}
