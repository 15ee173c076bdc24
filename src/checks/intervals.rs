//! The closed-form variances, and reweighted rankings, against brute force.

use proptest::prelude::*;

use super::oracle::{Oracle, win};
use super::*;
use crate::evaluation::Pairing;
use crate::inference::Settings;
use crate::metrics::{Battery, Pass};
use crate::ranking::{LANES, Lineup, Part, Resamples, Reweighting};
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
    fn a_reweighted_ranking_equals_the_oracle_on_each_resample(
        mut rows in rows(700, 0.5), times in prop::collection::vec(prop::array::uniform16(0..3u8), 700), weighted: bool,
    ) {
        let ((text, options), request) = (file_of(&mut rows, weighted), asking(METRICS));
        let sets = loaded(&text, &options, &Request { intervals: CLOSED, ..request.clone() });
        let (table, metrics) = (sets[0].store.pooled().rows().unwrap(), request.metrics.unwrap());
        let battery = Battery::new(metrics.iter().map(|metric| metric.base.clone()), [], Polarity::HigherIsPositive);
        let times = &times[..rows.len()];
        let total = std::array::from_fn(|lane| times.iter().map(|times| f64::from(times[lane])).sum());
        let reweighting = Reweighting::Times { times, weights: table.weights };
        let resamples = Resamples { reweighting, lanes: LANES, total: (!weighted).then_some(total) };
        let lineup = Lineup::new(&table, Part::Column(0), &battery.cuts);
        let passes = lineup.scan(&resamples, |totals| battery.start(totals), Pass::feed);
        for (lane, pass) in passes.enumerate().step_by(LANES - 1) {
            let reweighted = |(row, times): (&Row, &[u8; LANES])| Row { weight: row.weight * f64::from(times[lane]), ..*row };
            let drawn: Vec<Row> = rows.iter().zip(times).map(reweighted).filter(|row| row.weight > 0.0).collect();
            prop_assume!(drawn.iter().any(|row| row.positive != drawn[0].positive));
            let oracle = Oracle::new(&drawn);
            for (metric, value) in metrics.iter().zip(pass.finish().values) {
                assert_close(value.number.unwrap(), oracle.value(&metric.name), &metric.name);
            }
        }
    }
}

/// Under pairing the groups are drawn one by one, and otherwise by kind.
#[test]
fn drawing_groups_by_kind_gives_the_standard_error_of_their_mean() {
    let row = |row: usize| format!("{},{},{},{}\n", u8::from(row.is_multiple_of(3)), row * row % 7, row % 5, row / 3);
    let text = format!("label,a,b,g\n{}", (0..3000).map(row).collect::<String>());
    let options = Options { scores: vec!["a,b".into()], by: vec!["g".into()], ..Options::default() };
    for pairing in [None, Some(Pairing::Paired)] {
        let intervals = CLOSED.map(|settings| Settings { resamples: 2000, ..settings });
        let outcome = evaluated(&text, &options, &Request { intervals, pairing, ..asking("map") });
        let expected = outcome.breakdowns[0].columns[0].sd.unwrap() / 1000f64.sqrt();
        let found = outcome.overall.estimates[0].bounds().unwrap().se;
        assert!((found / expected - 1.0).abs() < 0.05, "{found} is not near {expected}");
    }
}
