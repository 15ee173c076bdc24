//! How the scores of each side are spread.

use crate::Result;
use crate::ranking::{Detail, Ranking, Step};
use crate::score::{Key, Polarity};

/// Equal bins over the finite scores. Infinite ones fall in the end bins.
pub struct Histogram {
    /// The bins' borders, from the best score to the worst.
    pub edges: Vec<f64>,
    /// The negative and the positive weight in each bin.
    pub bins: Vec<[f64; 2]>,
    /// The last key of each bin but the last.
    pub(super) cuts: Vec<Key>,
}

impl Histogram {
    pub(super) fn empty(ranking: &dyn Ranking, polarity: Polarity) -> Result<Self> {
        let (low, high) = match finite_range(ranking, polarity)? {
            (low, high) if low >= 0.0 && high <= 1.0 && (high - low > 0.5 || low == high) => (0.0, 1.0),
            (low, high) if low == high => {
                ((low - low.abs() / 2.0).max(f64::MIN), (high + high.abs() / 2.0).min(f64::MAX))
            }
            range => range,
        };
        let bins = if ranking.totals().support() < 500 { 20 } else { 40 };
        // Mixing the ends cannot overflow, as their difference can.
        let edge = |index: usize| low * ((bins - index) as f64 / bins as f64) + high * (index as f64 / bins as f64);
        let mut edges: Vec<f64> = (0..=bins).map(edge).collect();
        edges.sort_by_key(|&edge| polarity.key(edge));
        let cuts = edges[1..bins].iter().map(|&edge| polarity.key(edge)).collect();
        Ok(Self { edges, bins: vec![[0.0; 2]; bins], cuts })
    }

    pub(super) fn feed(&mut self, mut steps: &[Step]) {
        while let Some(first) = steps.first() {
            let bin = self.cuts.partition_point(|&cut| cut < first.key);
            let end = self.cuts.get(bin).copied().unwrap_or(Key::MAX);
            let (inside, rest) = steps.split_at(steps.partition_point(|step| step.key <= end));
            let last = inside[inside.len() - 1];
            self.bins[bin][0] += last.fp - first.fp + first.negatives;
            self.bins[bin][1] += last.tp - first.tp + first.positives;
            steps = rest;
        }
    }
}

/// The lowest and highest finite score.
fn finite_range(ranking: &dyn Ranking, polarity: Polarity) -> Result<(f64, f64)> {
    let mut ends: Vec<f64> =
        ranking.extent()?.into_iter().flat_map(<[Key; 2]>::from).map(|key| polarity.score(key)).collect();
    if ends.iter().any(|end| end.is_infinite()) {
        ends.clear();
        ranking.scan(Detail::Every, &mut |steps| {
            let mut finite = steps.iter().map(|step| polarity.score(step.key)).filter(|score| score.is_finite());
            ends.extend([finite.next(), finite.next_back()].into_iter().flatten());
            Ok(())
        })?;
    }
    Ok((ends.iter().copied().reduce(f64::min).unwrap_or(0.0), ends.iter().copied().reduce(f64::max).unwrap_or(0.0)))
}
