//! Turns a metric's values on the resamples into an interval.

use statrs::distribution::{ContinuousCDF, Normal};

use super::{Bounds, Interval, Method, normal_quantile, varies};
use crate::metrics::Undefined;
use crate::sum::{Moments, Sum};

/// A metric's value on each resample; NaN where it was undefined.
#[derive(Clone, Debug)]
pub struct Replicates(pub Vec<f64>);

impl Replicates {
    /// The defined values in order, if they are the majority.
    pub(super) fn sorted(&self) -> Result<Vec<f64>, Undefined> {
        let mut values: Vec<f64> = self.0.iter().copied().filter(|value| !value.is_nan()).collect();
        values.sort_unstable_by(f64::total_cmp);
        if values.len() >= 2 && 2 * values.len() > self.0.len() { Ok(values) } else { Err(Undefined::TooFewDraws) }
    }

    pub fn undefined(&self) -> usize {
        self.0.iter().filter(|value| value.is_nan()).count()
    }

    pub fn minus(&self, baseline: &Self) -> Self {
        Self(self.0.iter().zip(&baseline.0).map(|(value, baseline)| value - baseline).collect())
    }

    /// The percentile interval, with the adjustments that keep its coverage.
    pub fn interval(&self, level: f64, adjustments: Adjustments) -> Interval {
        let bounds = self.sorted().and_then(|sorted| {
            let (mut bounds, mean) = (percentiles(&sorted, level)?, Moments::of(sorted.iter().copied()).mean());
            if adjustments.for_skew {
                // Efron's BCa, with both its constants taken from the skew, as they are for a mean. It only ever
                // widens.
                let skew =
                    Sum::of(sorted.iter().map(|value| ((value - mean) / bounds.se).powi(3))) / sorted.len() as f64;
                let (bend, reach) = ((skew / 6.0).clamp(-0.2, 0.2), normal_quantile(0.5 + level / 2.0));
                let end = |z: f64| {
                    quantile(&sorted, Normal::standard().cdf(bend + (bend + z) / (1.0 - bend * (bend + z)).max(0.1)))
                };
                (bounds.low, bounds.high) = (bounds.low.min(end(-reach)), bounds.high.max(end(reach)));
            }
            if let Some(best) = adjustments.for_optimism {
                // The resamples exceed a best value by about half of what it exceeds the truth by.
                let excess = (mean - best).max(0.0);
                (bounds.low, bounds.high) =
                    ((bounds.low - 3.0 * excess).max(0.0), (bounds.high - 1.5 * excess).max(best));
            }
            Ok(bounds)
        });
        Interval { bounds, level, method: Method::Bootstrap, undefined_draws: self.undefined() }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Adjustments {
    /// Groups and clusters are few, and a few of them often hold most of the errors.
    pub for_skew: bool,
    /// The metric's value, if it is the best over all thresholds.
    pub for_optimism: Option<f64>,
}

fn quantile(sorted: &[f64], share: f64) -> f64 {
    let place = share * (sorted.len() - 1) as f64;
    let (below, above) = (sorted[place.floor() as usize], sorted[place.ceil() as usize]);
    below + (above - below) * place.fract()
}

pub(super) fn percentiles(sorted: &[f64], level: f64) -> Result<Bounds, Undefined> {
    let (low, high) = (quantile(sorted, 0.5 - level / 2.0), quantile(sorted, 0.5 + level / 2.0));
    varies((high - low).powi(2))?;
    Ok(Bounds { low, high, se: Moments::of(sorted.iter().copied()).sample_variance().sqrt() })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ends(values: impl Iterator<Item = f64>, adjustments: Adjustments) -> [f64; 2] {
        let bounds = Replicates(values.collect()).interval(0.9, adjustments).bounds.unwrap();
        [bounds.low, bounds.high].map(|end| (end * 1e9).round() / 1e9)
    }

    #[test]
    fn adjustments_move_only_the_ends_that_they_should() {
        let even = || (0..=1000).map(|step| 0.5 + f64::from(step) / 1e4);
        let (none, for_skew) = (Adjustments::default(), Adjustments { for_skew: true, for_optimism: None });
        assert_eq!(ends(even(), none), [0.505, 0.595]);
        assert_eq!(ends(even(), for_skew), [0.505, 0.595]);
        assert_eq!(ends(even(), Adjustments { for_optimism: Some(0.54), ..none }), [0.475, 0.58]);
        let [plain, adjusted] = [none, for_skew]
            .map(|adjustments| ends(even().map(|value| 1.0 - (10.0 * value - 5.0).powi(4)), adjustments));
        assert!(adjusted[0] < plain[0] && adjusted[1] == plain[1]);
    }
}
