//! A ranking that remembers each cell's step, for the measures that go row by row.

use super::Cells;
use super::ladder::Ladder;
use super::sort::distinct;
use crate::binning::read_ahead;
use crate::parallel::{self, WORTH_SHARING};
use crate::score::Key;
use crate::sum::Sum;

pub struct Placed {
    /// The key of each step.
    pub(super) keys: Vec<Key>,
    /// For each cell, twice its step, plus one if it is positive.
    pub places: Vec<u32>,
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
        parallel::each(places.chunks_mut(WORTH_SHARING).enumerate().collect(), cells.keys.len(), place);
        Self { keys: (0..ladder.slots()).map(|slot| ladder.key(slot)).collect(), places }
    }

    /// The weight at each place. `weights` is empty where each cell counts once.
    pub fn weigh(&self, weights: &[f64]) -> Vec<f64> {
        let mut amounts = vec![0.0; 2 * self.keys.len()];
        match weights {
            [] => read_ahead(&self.places, |place| amounts[place as usize] += 1.0),
            _ => self.places.iter().zip(weights).for_each(|(&place, weight)| amounts[place as usize] += weight),
        }
        amounts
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
