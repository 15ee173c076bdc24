//! A ranking that lists the rows of each step, so that it can be reweighted without sorting again.

use multiversion::multiversion;

use super::reweighting::{LANES, Lanes, Resamples, Reweighting};
use super::{Cells, Part, Placed, Running, Step, Totals};
use crate::input::{Rows, Weighting};
use crate::score::Key;

/// The steps that are weighed at once, which stay in the first-level cache.
const BLOCK: usize = if cfg!(test) { 5 } else { 64 };

pub struct Lineup {
    /// The key of each step.
    keys: Vec<Key>,
    /// The row of each negative cell and of each positive one, in the order of their steps.
    sides: [Vec<u32>; 2],
    /// Where each step starts on each side, and then where the last ends.
    starts: Vec<[u32; 2]>,
    cells_a_row: usize,
    weighting: Weighting,
}

impl Lineup {
    pub fn new(rows: &Rows, part: Part, cuts: &[Key]) -> Self {
        let Placed { keys: slot_keys, places } = Placed::new(&Cells::of(rows, part), cuts);
        let mut next = vec![[0; 2]; slot_keys.len()];
        places.iter().for_each(|&place| next.as_flattened_mut()[place as usize] += 1);
        let (mut keys, mut starts, mut ends) = (Vec::new(), vec![[0; 2]], [0; 2]);
        for (next, key) in next.iter_mut().zip(slot_keys).filter(|(counts, _)| **counts != [0; 2]) {
            (*next, ends) = (ends, [ends[0] + next[0], ends[1] + next[1]]);
            keys.push(key);
            starts.push(ends);
        }
        let (mut sides, cells_a_row) = (ends.map(|cells| vec![0; cells as usize]), places.len() / rows.len);
        for (places, row) in places.chunks_exact(cells_a_row).zip(0..) {
            for &place in places {
                let next = &mut next.as_flattened_mut()[place as usize];
                sides[place as usize % 2][*next as usize] = row;
                *next += 1;
            }
        }
        Self { keys, sides, starts, cells_a_row, weighting: rows.shape.weighting }
    }

    /// For each resample, what `start` makes of its totals, once `feed` has given it all the steps in order.
    pub fn scan<T>(
        &self,
        resamples: &Resamples,
        start: impl Fn(Totals) -> T,
        feed: impl Fn(&mut T, &[Step]),
    ) -> impl Iterator<Item = T> {
        let reweighting = &resamples.reweighting;
        let positives = weight_of(reweighting, &self.sides[1]);
        let negatives = match resamples.total {
            Some(total) => std::array::from_fn(|lane| total[lane] * self.cells_a_row as f64 - positives[lane]),
            None => weight_of(reweighting, &self.sides[0]),
        };
        let totals = (0..resamples.lanes).map(|lane| self.totals([negatives[lane], positives[lane]]));
        let mut lanes: Vec<(Running, T)> = totals.map(|totals| (Running::new(totals), start(totals))).collect();
        let (mut amounts, mut steps) = ([[[0.0; LANES]; 2]; BLOCK], [Step::default(); BLOCK]);
        for (keys, first) in self.keys.chunks(BLOCK).zip((0..).step_by(BLOCK)) {
            weigh_steps(reweighting, &self.sides, &self.starts[first..=first + keys.len()], &mut amounts);
            // The bound lets the compiler drop its check on each lane.
            for (lane, (running, state)) in lanes.iter_mut().enumerate().take(LANES) {
                let mut end = 0;
                for (&key, [negatives, positives]) in keys.iter().zip(&amounts) {
                    steps[end] = Step::new(key, positives[lane], negatives[lane]);
                    end += usize::from(positives[lane] + negatives[lane] > 0.0);
                }
                running.fill(&mut steps[..end]);
                feed(state, &steps[..end]);
            }
        }
        lanes.into_iter().map(|(_, state)| state)
    }

    fn totals(&self, sides: [f64; 2]) -> Totals {
        match self.weighting {
            Weighting::Weights => Totals::new(Weighting::Weights, sides.map(|weight| u64::from(weight > 0.0)), sides),
            Weighting::None | Weighting::Counts => Totals::new(Weighting::Counts, [0; 2], sides),
        }
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn weight_of(reweighting: &Reweighting, rows: &[u32]) -> Lanes {
    reweighting.sum(rows)
}

#[multiversion(targets("x86_64+avx2"))]
fn weigh_steps(reweighting: &Reweighting, sides: &[Vec<u32>; 2], starts: &[[u32; 2]], amounts: &mut [[Lanes; 2]]) {
    for (amounts, ends) in amounts.iter_mut().zip(starts.windows(2)) {
        for side in 0..2 {
            amounts[side] = reweighting.sum(&sides[side][ends[0][side] as usize..ends[1][side] as usize]);
        }
    }
}
