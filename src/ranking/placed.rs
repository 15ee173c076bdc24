//! A ranking that remembers each cell's step, so that it can be reweighted without sorting again.

use rayon::prelude::*;

use super::ladder::Ladder;
use super::sort::distinct;
use super::{Cells, Running, Step, Totals};
use crate::input::Weighting;
use crate::parallel::WORTH_SHARING;
use crate::score::Key;
use crate::sum::Sum;

pub struct Placed {
    /// The key of each step.
    keys: Vec<Key>,
    /// For each cell, twice its step, plus one if it is positive.
    pub places: Vec<u32>,
    weighting: Weighting,
}

impl Placed {
    pub fn new(cells: &Cells, cuts: &[Key]) -> Self {
        let ladder = Ladder::new(distinct(&[&cells.positive_keys(), cuts].concat()), cells.keys.len());
        let mut places = vec![0; cells.keys.len()];
        let place = |(share, places): (usize, &mut [u32])| {
            let start = share * WORTH_SHARING;
            ladder.locate(&cells.keys[start..start + places.len()], |first, slots| {
                let cells = places[first..].iter_mut().zip(slots).zip(&cells.positive[start + first..]);
                cells.for_each(|((place, slot), &positive)| *place = 2 * slot + u32::from(positive));
            });
        };
        match places.len() {
            0..WORTH_SHARING => place((0, &mut places)),
            _ => places.par_chunks_mut(WORTH_SHARING).enumerate().for_each(place),
        }
        Self { keys: (0..ladder.slots()).map(|slot| ladder.key(slot)).collect(), places, weighting: cells.weighting }
    }

    /// The weight at each place. `weights` has one for each row of cells, or is empty where each counts once.
    pub fn weigh(&self, weights: &[f64], amounts: &mut Vec<f64>) {
        amounts.clear();
        amounts.resize(2 * self.keys.len(), 0.0);
        let amounts = amounts.as_mut_slice();
        match self.places.len().checked_div(weights.len()) {
            None => self.places.iter().for_each(|&place| amounts[place as usize] += 1.0),
            // With few places, most cells fall in the same one, and each sum would wait for the last.
            Some(1) if self.places.len() >= 8 * amounts.len() => {
                let mut lanes = vec![[0.0; 8]; amounts.len()];
                let ((places, last_places), (weights, last_weights)) =
                    (self.places.as_chunks::<8>(), weights.as_chunks::<8>());
                for (places, weights) in places.iter().zip(weights) {
                    (0..8).for_each(|lane| lanes[places[lane] as usize][lane] += weights[lane]);
                }
                last_places.iter().zip(last_weights).for_each(|(&place, weight)| lanes[place as usize][0] += weight);
                amounts.iter_mut().zip(lanes).for_each(|(amount, lanes)| *amount = lanes.iter().sum());
            }
            Some(1) => self.places.iter().zip(weights).for_each(|(&place, weight)| amounts[place as usize] += weight),
            Some(width) => {
                for (row, weight) in self.places.chunks_exact(width).zip(weights).filter(|(_, weight)| **weight > 0.0) {
                    row.iter().for_each(|&place| amounts[place as usize] += weight);
                }
            }
        }
    }

    /// Replaces `steps` by those that hold any of `amounts`.
    pub fn steps(&self, amounts: &[f64], steps: &mut Vec<Step>) -> Totals {
        steps.resize(self.keys.len(), Step::default());
        let (mut end, mut sides) = (0, [0.0; 2]);
        for (&key, amount) in self.keys.iter().zip(amounts.chunks_exact(2)) {
            sides = [sides[0] + amount[0], sides[1] + amount[1]];
            steps[end] = Step { key, positives: amount[1], negatives: amount[0], tp: sides[1], fp: sides[0] };
            end += usize::from(amount[0] + amount[1] > 0.0);
        }
        steps.truncate(end);
        if self.weighting != Weighting::Weights {
            return Totals::new(Weighting::Counts, [0; 2], sides);
        }
        let sides =
            [Sum::of(steps.iter().map(|step| step.negatives)), Sum::of(steps.iter().map(|step| step.positives))];
        let totals = Totals::new(self.weighting, sides.map(|weight| u64::from(weight > 0.0)), sides);
        Running::new(totals).fill(steps);
        totals
    }

    /// For each place, the share of the other side that it beats, a tie counting half.
    pub fn placements(amounts: &[f64]) -> Vec<f64> {
        let [negatives, positives] = [0, 1].map(|side| Sum::of(amounts.iter().skip(side).step_by(2).copied()));
        let (mut tp, mut fp) = (Sum::default(), Sum::default());
        let mut placements = Vec::with_capacity(amounts.len());
        for amount in amounts.chunks_exact(2) {
            placements.push((tp.value() + amount[1] / 2.0) / positives);
            placements.push((negatives - fp.value() - amount[0] / 2.0) / negatives);
            fp.add(amount[0]);
            tp.add(amount[1]);
        }
        placements
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rare_class_keeps_every_weight() {
        let (keys, positive) = ((1..=1003).collect(), (1..=1003).map(|key| key == 10).collect());
        let placed = Placed::new(&Cells { keys, positive, ..Cells::default() }, &[]);
        let mut amounts = Vec::new();
        placed.weigh(&(1..=1003).map(f64::from).collect::<Vec<_>>(), &mut amounts);
        assert_eq!(amounts, [45.0, 0.0, 0.0, 10.0, 1003.0 * 502.0 - 55.0, 0.0]);
    }
}
