//! The picture of how the positives' and the negatives' scores are spread.

use super::curves::keys;
use super::{Axis, Figure, Line, Mark};
use crate::evaluation::{Histogram, NamedPoint, Trace};
use crate::output::numbers::{amount, percent, plain};

/// The picture, and where a score lies along its width.
pub fn distributions(traces: &[Trace], points: &[NamedPoint]) -> (Figure, impl Fn(f64) -> f64 + use<>) {
    let histograms: Vec<(&Trace, &Histogram)> =
        traces.iter().filter_map(|trace| Some((trace, trace.histogram.as_ref()?))).collect();
    let edges = histograms.iter().flat_map(|(_, histogram)| &histogram.edges);
    let (low, high) = edges.fold((f64::MAX, f64::MIN), |(low, high), &edge| (low.min(edge), high.max(edge)));
    // Halves, so that the widest range of floats still has a width.
    let across =
        move |score: f64| ((score / 2.0 - low / 2.0) / (high / 2.0 - low / 2.0).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
    let shares = |trace: &Trace, histogram: &Histogram, side: usize| -> Vec<f64> {
        histogram.bins.iter().map(|bin| bin[side] / [trace.totals.negatives, trace.totals.positives][side]).collect()
    };
    let tallest = histograms
        .iter()
        .flat_map(|(trace, histogram)| [0, 1].map(|side| shares(trace, histogram, side)))
        .flatten()
        .fold(0.0, f64::max);
    let top = (tallest / round_step(tallest / 5.0)).ceil() * round_step(tallest / 5.0);
    let (mut lines, mut marks, alone) = (Vec::new(), Vec::new(), histograms.len() == 1);
    for (index, (trace, histogram)) in histograms.iter().enumerate() {
        for (side, noun, total) in [(1, "positives", trace.totals.positives), (0, "negatives", trace.totals.negatives)]
        {
            let tops = histogram
                .edges
                .windows(2)
                .zip(shares(trace, histogram, side))
                .flat_map(|(ends, share)| [0, 1].map(|end| [across(ends[end]), share / top]));
            let feet = [0, histogram.bins.len()].map(|end| [across(histogram.edges[end]), 0.0]);
            lines.push(Line {
                name: trace.label.clone(),
                value: format!("{} {noun}", amount(total, 1)),
                colour: Some(if alone { side } else { index }),
                dashed: side == 0,
                filled: alone,
                points: [feet[0]].into_iter().chain(tops).chain([feet[1]]).collect(),
            });
        }
        let thresholds = trace.points.iter().enumerate().filter_map(|(key, found)| Some((key, found.threshold?)));
        marks.extend(thresholds.map(|(key, score)| Mark {
            position: [across(score), 0.0],
            colour: if alone { 2 } else { index },
            key,
        }));
    }
    let axes = [
        Axis {
            label: "Score",
            ticks: ticks(low, high).map(|score| (across(score), short(score, high / 2.0 - low / 2.0))).collect(),
        },
        Axis {
            label: "Share of its side",
            ticks: ticks(0.0, top).map(|share| (share / top, percent(share))).collect(),
        },
    ];
    (
        Figure {
            title: "Score distributions".to_owned(),
            axes,
            lines,
            marks,
            keys: keys(traces, points),
            remark: None,
        },
        across,
    )
}

/// The least of 1, 2 and 5 times a power of ten that is at least `least`.
fn round_step(least: f64) -> f64 {
    let power = 10f64.powf(least.max(1e-300).log10().floor());
    [1.0, 2.0, 5.0]
        .map(|factor| factor * power)
        .into_iter()
        .find(|&step| step >= least * (1.0 - 1e-9))
        .unwrap_or(10.0 * power)
}

fn ticks(low: f64, high: f64) -> impl Iterator<Item = f64> {
    // Scores that differ only in late digits have long labels, so they get fewer.
    let most = if high - low < 1e-3 * high.abs() { 2.5 } else { 5.0 };
    let step = round_step(high / most - low / most);
    let first = (low / step - 1e-9).ceil();
    (0..=5).map(move |tick| (first + f64::from(tick)) * step).take_while(move |&tick| tick <= high + step * 1e-9)
}

/// A tick, without the digits that only rounding put there.
fn short(score: f64, reach: f64) -> String {
    let digits = ((score.abs() / reach).log10().max(0.0) as usize + 3).min(16);
    format!("{score:.digits$e}").parse().map_or_else(|_| String::new(), |score: f64| plain(score + 0.0))
}
