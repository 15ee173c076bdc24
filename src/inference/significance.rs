//! Whether a difference is more than noise.

use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

use super::replicates::{Replicates, percentiles};
use super::{Bounds, varies};
use crate::metrics::Undefined;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Test {
    pub bounds: Bounds,
    /// The difference over its standard error.
    pub statistic: f64,
    /// Two-sided, and never 0.
    pub p: f64,
}

impl Test {
    /// The verdict on two models that rank alike.
    pub const ALIKE: Self = Self { bounds: Bounds { low: 0.0, high: 0.0, se: 0.0 }, statistic: 0.0, p: 1.0 };

    pub fn paired(difference: f64, variance: f64, level: f64) -> Result<Self, Undefined> {
        Ok(Self::against(&Normal::standard(), difference, varies(variance)?, level))
    }

    /// Welch's test, from each model's variance and rows.
    pub fn unpaired(difference: f64, models: [(f64, u64); 2], level: f64) -> Result<Self, Undefined> {
        let variance = models[0].0 + models[1].0;
        let se = varies(variance)?;
        let freedom =
            variance.powi(2) / models.iter().map(|&(variance, rows)| variance.powi(2) / (rows - 1) as f64).sum::<f64>();
        // Past this the two distributions agree, and Student's is computed less exactly.
        if freedom > 1e7 {
            return Self::paired(difference, variance, level);
        }
        Ok(Self::against(
            &StudentsT::new(0.0, 1.0, freedom).expect("each model has four rows or more"),
            difference,
            se,
            level,
        ))
    }

    pub fn resampled(difference: f64, replicates: &Replicates, level: f64) -> Result<Self, Undefined> {
        let sorted = replicates.sorted()?;
        let count = sorted.len();
        let tail =
            sorted.partition_point(|&value| value <= 0.0).min(count - sorted.partition_point(|&value| value < 0.0));
        let bounds = percentiles(&sorted, level)?;
        Ok(Self {
            bounds,
            statistic: difference / bounds.se,
            p: (2.0 * (tail + 1) as f64 / (count + 1) as f64).min(1.0),
        })
    }

    fn against(distribution: &impl ContinuousCDF<f64, f64>, difference: f64, se: f64, level: f64) -> Self {
        let (statistic, reach) = (difference / se, distribution.inverse_cdf(0.5 + level / 2.0) * se);
        let p = (2.0 * distribution.sf(statistic.abs())).clamp(f64::MIN_POSITIVE, 1.0);
        Self { bounds: Bounds { low: difference - reach, high: difference + reach, se }, statistic, p }
    }
}

/// Holm's adjustment of a family of p-values. An undefined test still counts toward the family's size.
pub fn holm(family: &[Option<f64>]) -> Vec<Option<f64>> {
    let mut order: Vec<(f64, usize)> =
        family.iter().enumerate().filter_map(|(index, p)| Some(((*p)?, index))).collect();
    order.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut adjusted, mut floor) = (vec![None; family.len()], 0.0f64);
    for (rank, (p, index)) in order.into_iter().enumerate() {
        floor = floor.max((family.len() - rank) as f64 * p).min(1.0);
        adjusted[index] = Some(floor);
    }
    adjusted
}

#[cfg(test)]
mod tests {
    #[test]
    fn holm_steps_down_and_stays_in_order() {
        let adjusted = super::holm(&[Some(0.25), Some(0.0625), None, Some(0.078125)]);
        assert_eq!(adjusted, [Some(0.5), Some(0.25), None, Some(0.25)]);
    }
}
