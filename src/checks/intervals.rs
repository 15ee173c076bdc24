//! The closed-form variances, and reweighted rankings, against brute force.

use proptest::prelude::*;

use super::oracle::{Oracle, win};
use super::*;
use crate::evaluation::Pairing;
use crate::inference::Settings;
use crate::input::Weighting;
use crate::metrics::Battery;
use crate::ranking::{Cells, Placed};
use crate::score::Polarity;

const CLOSED: Option<Settings> =
    Some(Settings { level: 0.95, wald: true, always_resample: false, resamples: 2, seed: 0 });

fn scatter(values: &[f64]) -> f64 {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    values.iter().map(|value| (value - mean).powi(2)).sum()
}

/// The share of the other side that each row is ranked rightly against.
fn placements(rows: &[Row]) -> Vec<f64> {
    let placement = |row: &Row| {
        let others = rows.iter().filter(|other| other.positive != row.positive);
        others
            .clone()
            .map(|other| if row.positive { win(row.score, other.score) } else { win(other.score, row.score) })
            .sum::<f64>()
            / others.count() as f64
    };
    rows.iter().map(placement).collect()
}

fn delong_se(rows: &[Row], placements: &[f64]) -> f64 {
    let of_side = |positive: bool| {
        let side: Vec<f64> = rows
            .iter()
            .zip(placements)
            .filter(|(row, _)| row.positive == positive)
            .map(|(_, &placement)| placement)
            .collect();
        scatter(&side) / (side.len() * (side.len() - 1)) as f64
    };
    (of_side(true) + of_side(false)).sqrt()
}

fn jackknife_se(rows: &[Row]) -> f64 {
    let without = |row: usize| Oracle::new(&[&rows[..row], &rows[row + 1..]].concat()).value("ap");
    (scatter(&(0..rows.len()).map(without).collect::<Vec<_>>()) * (1.0 - 1.0 / rows.len() as f64)).sqrt()
}

fn two_of_each(most: usize) -> impl Strategy<Value = Vec<Row>> {
    rows(most, 1.0).prop_filter("two of each side", |rows| {
        (2..rows.len() - 1).contains(&rows.iter().filter(|row| row.positive).count())
    })
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn delong_and_the_jackknife_equal_brute_force(mut rows in two_of_each(90)) {
        let (text, options) = file_of(&mut rows, false);
        let outcome = evaluated(&text, &options, &Request { intervals: CLOSED, ..asking("auc,ap") });
        for (estimate, expected) in
            outcome.overall.estimates.iter().zip([delong_se(&rows, &placements(&rows)), jackknife_se(&rows)])
        {
            assert_close(estimate.bounds().map_or(0.0, |bounds| bounds.se), expected, "a standard error");
        }
    }

    #[test]
    fn paired_delong_equals_brute_force(rows in two_of_each(200), scores in prop::collection::vec(score(), 200)) {
        let other: Vec<Row> = rows.iter().zip(scores).map(|(&row, score)| Row { score, ..row }).collect();
        let lines: String = rows
            .iter()
            .zip(&other)
            .map(|(a, b)| format!("{},{:?},{:?}\n", u8::from(a.positive), a.score, b.score))
            .collect();
        let request = Request { intervals: CLOSED, pairing: Some(Pairing::Paired), ..asking("auc") };
        let options = Options { scores: vec!["a,b".into()], ..Options::default() };
        let findings = Findings::of_all(&loaded(&format!("label,a,b\n{lines}"), &options, &request), &request).unwrap();
        let differences: Vec<f64> = placements(&other).iter().zip(placements(&rows)).map(|(b, a)| b - a).collect();
        assert_close(
            findings.comparisons[0].test.map_or(0.0, |test| test.bounds.se),
            delong_se(&rows, &differences),
            "the standard error",
        );
    }

    #[test]
    fn a_reweighted_ranking_equals_the_oracle_on_the_resample(
        rows in rows(200, 1.0), absent in prop::collection::vec(any::<bool>(), 200),
    ) {
        let weights: Vec<f64> =
            rows.iter().zip(absent).map(|(row, absent)| if absent { 0.0 } else { row.weight }).collect();
        let drawn: Vec<Row> =
            rows.iter().zip(&weights).filter(|(_, weight)| **weight > 0.0).map(|(&row, _)| row).collect();
        prop_assume!(drawn.iter().any(|row| row.positive != drawn[0].positive));
        let (polarity, metrics) = (Polarity::HigherIsPositive, asking(METRICS).metrics.unwrap());
        let battery = Battery::new(metrics.iter().map(|metric| metric.base.clone()), [], polarity);
        let (keys, positive): (Vec<_>, Vec<_>) = rows.iter().map(|row| (polarity.key(row.score), row.positive)).unzip();
        let placed = Placed::new(
            &Cells {
                keys: keys.into(),
                positive: positive.into(),
                weights: Default::default(),
                weighting: Weighting::None,
            },
            &battery.cuts,
        );
        let (mut amounts, mut steps) = (Vec::new(), Vec::new());
        placed.weigh(&weights, &mut amounts);
        let readings = battery.read(placed.steps(&amounts, &mut steps), &steps);
        for (metric, value) in metrics.iter().zip(readings.values) {
            assert_close(value.number.unwrap(), Oracle::new(&drawn).value(&metric.name), &metric.name);
        }
    }
}
