//! Draws the bootstrap's resamples.

use std::ops::Range;

use rand::{Rng, SeedableRng};
use rand_distr::{Binomial, Distribution};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::Settings;
use crate::input::{Budget, Rows, Weighting};
use crate::metrics::Undefined;
use crate::ranking::{LANES, Resamples, Reweighting};
use crate::{parallel, progress};

/// What is drawn with replacement.
pub struct Units<'a> {
    count: usize,
    /// Each row's cluster, numbered from 0; empty when rows are drawn.
    clusters: Vec<u32>,
    weights: &'a [f64],
    /// The rows stand for this many individuals, who are drawn one by one.
    individuals: Option<u64>,
}

/// One thread's room to draw in.
#[derive(Default)]
struct Room {
    /// How often each unit was drawn. A byte will do: the chance of more than 255 is below 1e-400.
    planes: [Vec<u8>; 4],
    times: Vec<[u8; LANES]>,
    counts: Vec<f64>,
}

impl<'a> Units<'a> {
    pub fn plain(count: usize) -> Self {
        Self { count, clusters: Vec::new(), weights: &[], individuals: None }
    }

    /// Each row stands for so many individuals.
    pub fn counted(counts: &'a [f64]) -> Self {
        let individuals = Some(counts.iter().map(|&count| count as u64).sum());
        Self { weights: counts, individuals, ..Self::plain(counts.len()) }
    }

    pub fn of(rows: &Rows<'a>) -> Self {
        let mut numbers = foldhash::HashMap::default();
        let mut number = |&cluster: &u32| {
            let next = numbers.len() as u32;
            *numbers.entry(cluster).or_insert(next)
        };
        match rows.clusters.iter().map(&mut number).collect::<Vec<u32>>() {
            clusters if !clusters.is_empty() => Self { clusters, weights: rows.weights, ..Self::plain(numbers.len()) },
            _ if rows.shape.weighting == Weighting::Counts => Self::counted(rows.weights),
            _ => Self { weights: rows.weights, ..Self::plain(rows.len) },
        }
    }

    /// How many clusters there are, if clusters are drawn.
    pub fn clusters(&self) -> Option<usize> {
        (!self.clusters.is_empty()).then_some(self.count)
    }

    pub fn enough(&self) -> Result<(), Undefined> {
        if self.individuals.unwrap_or(self.count as u64) < 2 { Err(Undefined::TooFewUnits) } else { Ok(()) }
    }

    fn rows(&self) -> usize {
        self.count.max(self.clusters.len())
    }

    /// What `measure` gives for each resample, a few at a time. A resample depends only on the seed, `stream` and its
    /// own number, so threads change nothing and two models given the same stream meet the same draws.
    pub fn resample<T: Send>(
        &self,
        settings: &Settings,
        stream: u64,
        budget: Budget,
        measure: impl Fn(&Resamples) -> Vec<T> + Sync,
    ) -> Vec<T> {
        let mixed = |seed: u64, next: u64| Xoshiro256PlusPlus::seed_from_u64(seed).next_u64().wrapping_add(next);
        let seed = mixed(mixed(settings.seed, stream), 0);
        let lanes = if self.individuals.is_some() { 1 } else { LANES };
        let some = |numbers: Range<usize>| {
            let (mut room, mut measured) = (Room::default(), Vec::new());
            for first in numbers.clone().step_by(lanes) {
                let resamples = self.draw(seed, first..numbers.end.min(first + lanes), &mut room);
                measured.extend(measure(&resamples));
                progress::advance(resamples.lanes as u64);
            }
            measured
        };
        // There are fewer jobs than threads if that keeps their rooms to half the budget.
        let fits = |&threads: &usize| !budget.exceeded_by(2 * threads * (LANES + 4) * self.rows());
        let jobs = match (1..=parallel::threads()).rfind(fits).unwrap_or(1) {
            threads if threads == parallel::threads() => 8 * threads,
            threads => threads,
        };
        let share = settings.resamples.div_ceil(jobs).next_multiple_of(lanes);
        let cells = settings.resamples.saturating_mul(self.rows());
        parallel::map_ranges(settings.resamples, share, cells, some).into_iter().flatten().collect()
    }

    fn draw<'r>(&'r self, seed: u64, numbers: Range<usize>, room: &'r mut Room) -> Resamples<'r> {
        let (Room { planes, times, counts }, lanes) = (room, numbers.len());
        let mut randoms = numbers.map(|number| Xoshiro256PlusPlus::seed_from_u64(seed.wrapping_add(number as u64)));
        if let Some(individuals) = self.individuals {
            randoms.for_each(|mut random| draw_individuals(&mut random, individuals, self.weights, counts));
            return Resamples {
                reweighting: Reweighting::Counts(counts),
                lanes,
                total: Some([individuals as f64; LANES]),
            };
        }
        times.resize(self.rows(), [0; LANES]);
        let mut total = [self.count as f64; LANES];
        // Each lane is drawn apart from the others, where it has the best chance to fit in the cache.
        for quarter in 0..lanes.div_ceil(4) {
            planes.iter_mut().for_each(|plane| plane.resize(self.count, 0));
            planes.iter_mut().zip(&mut randoms).for_each(|(plane, mut random)| draw_uniformly(&mut random, plane));
            let [a, b, c, d] = planes.each_ref().map(|plane| &plane[..self.count]);
            let four = |unit: usize| [a[unit], b[unit], c[unit], d[unit]];
            let slots = times.iter_mut().map(|times| &mut times.as_chunks_mut().0[quarter]);
            if self.clusters.is_empty() {
                slots.zip(0..self.count).for_each(|(slot, row)| *slot = four(row));
                continue;
            }
            let mut sums = [0u64; 4];
            for (slot, &cluster) in slots.zip(&self.clusters) {
                *slot = four(cluster as usize);
                sums.iter_mut().zip(*slot).for_each(|(sum, times)| *sum += u64::from(times));
            }
            total.as_chunks_mut().0[quarter] = sums.map(|sum| sum as f64);
        }
        let reweighting = Reweighting::Times { times, weights: self.weights };
        Resamples { reweighting, lanes, total: self.weights.is_empty().then_some(total) }
    }
}

/// Makes as many draws as there are units, two from each random word, by Lemire's unbiased method.
fn draw_uniformly(random: &mut Xoshiro256PlusPlus, times: &mut [u8]) {
    times.fill(0);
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

/// Replaces `drawn` by how many of each row's individuals are drawn.
fn draw_individuals(random: &mut Xoshiro256PlusPlus, individuals: u64, counts: &[f64], drawn: &mut Vec<f64>) {
    let (mut undrawn, mut unseen) = (individuals, individuals as f64);
    drawn.clear();
    drawn.extend(counts.iter().map(|&count| {
        let drawn = Binomial::new(undrawn, (count / unseen).min(1.0)).expect("a share is a probability").sample(random);
        (undrawn, unseen) = (undrawn - drawn, unseen - count);
        drawn as f64
    }));
}
