//! Draws resamples, and turns a metric's values on them into an interval.

use rand::{Rng, SeedableRng};
use rand_distr::{Binomial, Distribution};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use super::{Bounds, Interval, Method, Settings, varies};
use crate::input::{Rows, Weighting};
use crate::metrics::Undefined;
use crate::progress;
use crate::sum::Moments;

/// What is drawn with replacement.
pub struct Units<'a> {
    count: usize,
    /// Each row's cluster, numbered from 0; empty when rows are drawn.
    clusters: Vec<u32>,
    weights: &'a [f64],
    /// The rows stand for this many individuals, who are drawn one by one.
    individuals: Option<u64>,
}

impl<'a> Units<'a> {
    pub fn plain(count: usize) -> Self {
        Self { count, clusters: Vec::new(), weights: &[], individuals: None }
    }

    pub fn of(rows: &Rows<'a>) -> Self {
        let mut numbers = foldhash::HashMap::default();
        let mut number = |&cluster: &u32| {
            let next = numbers.len() as u32;
            *numbers.entry(cluster).or_insert(next)
        };
        let clusters: Vec<u32> = rows.clusters.iter().map(&mut number).collect();
        let counted = clusters.is_empty() && rows.shape.weighting == Weighting::Counts;
        Self {
            count: if clusters.is_empty() { rows.len } else { numbers.len() },
            clusters,
            weights: rows.weights,
            individuals: counted.then(|| rows.weights.iter().map(|&count| count as u64).sum()),
        }
    }

    /// How many clusters there are, if clusters are drawn.
    pub fn clusters(&self) -> Option<usize> {
        (!self.clusters.is_empty()).then_some(self.count)
    }

    pub fn enough(&self) -> Result<(), Undefined> {
        if self.count < 2 { Err(Undefined::TooFewUnits) } else { Ok(()) }
    }

    /// Sets each row's weight in one resample.
    fn draw(&self, random: &mut Xoshiro256PlusPlus, times: &mut Vec<u32>, weights: &mut Vec<f64>) {
        weights.clear();
        if let Some(individuals) = self.individuals {
            let (mut undrawn, mut unseen) = (individuals, individuals as f64);
            return weights.extend(self.weights.iter().map(|&count| {
                let drawn =
                    Binomial::new(undrawn, (count / unseen).min(1.0)).expect("a share is a probability").sample(random);
                (undrawn, unseen) = (undrawn - drawn, unseen - count);
                drawn as f64
            }));
        }
        times.clear();
        times.resize(self.count, 0);
        draw_uniformly(random, times);
        if self.clusters.is_empty() {
            weights.extend(times.iter().map(|&times| f64::from(times)));
        } else {
            weights.extend(self.clusters.iter().map(|&cluster| f64::from(times[cluster as usize])));
        }
        weights.iter_mut().zip(self.weights).for_each(|(times, weight)| *times *= weight);
    }
}

/// Makes as many draws as there are units, two from each random word, by Lemire's unbiased method.
fn draw_uniformly(random: &mut Xoshiro256PlusPlus, times: &mut [u32]) {
    let count = times.len() as u32;
    let rejected = count.wrapping_neg().checked_rem(count).unwrap_or(0);
    let mut left = count;
    while left > 0 {
        let word = random.next_u64();
        for half in [word >> 32, word & u64::from(u32::MAX)] {
            let scaled = half * u64::from(count);
            if scaled as u32 >= rejected && left > 0 {
                times[(scaled >> 32) as usize] += 1;
                left -= 1;
            }
        }
    }
}

/// `measure` on each resample's row weights. A resample depends only on the seed, `stream` and its own number,
/// so threads change nothing and two models given the same stream meet the same draws.
pub fn resample<S: Default, T: Send>(
    units: &Units,
    settings: &Settings,
    stream: u64,
    measure: impl Fn(&mut S, &[f64]) -> T + Sync,
) -> Vec<T> {
    let mixed = |seed: u64, next: u64| Xoshiro256PlusPlus::seed_from_u64(seed).next_u64().wrapping_add(next);
    let seed = mixed(mixed(settings.seed, stream), 0);
    let one = |(scratch, times, weights): &mut (S, Vec<u32>, Vec<f64>), replicate: usize| {
        units.draw(&mut Xoshiro256PlusPlus::seed_from_u64(seed.wrapping_add(replicate as u64)), times, weights);
        progress::advance(1);
        measure(scratch, weights)
    };
    (0..settings.resamples).into_par_iter().map_init(Default::default, one).collect()
}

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

    /// The percentile interval.
    pub fn interval(&self, level: f64) -> Interval {
        let bounds = self.sorted().and_then(|sorted| percentiles(&sorted, level));
        Interval { bounds, level, method: Method::Bootstrap, undefined_draws: self.undefined() }
    }

    /// The interval of `value`, the best over all thresholds. It exceeds the truth, and the resamples exceed it
    /// in turn, so the percentiles are moved down by both biases.
    pub fn corrected_interval(&self, value: f64, level: f64) -> Interval {
        let mut interval = self.interval(level);
        if let Ok(bounds) = &mut interval.bounds {
            let bias = (Moments::of(self.0.iter().copied().filter(|value| !value.is_nan())).mean() - value).max(0.0);
            bounds.low = (bounds.low - 2.0 * bias).max(0.0);
            bounds.high = (bounds.high - 2.0 * bias).max(value);
        }
        interval
    }
}

pub(super) fn percentiles(sorted: &[f64], level: f64) -> Result<Bounds, Undefined> {
    let quantile = |share: f64| {
        let place = share * (sorted.len() - 1) as f64;
        let (below, above) = (sorted[place.floor() as usize], sorted[place.ceil() as usize]);
        below + (above - below) * place.fract()
    };
    let (low, high) = (quantile(0.5 - level / 2.0), quantile(0.5 + level / 2.0));
    varies((high - low).powi(2))?;
    Ok(Bounds { low, high, se: Moments::of(sorted.iter().copied()).sample_variance().sqrt() })
}
