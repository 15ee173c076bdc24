//! Turns a cache-sized set of keys into steps: sort the positives, then count what falls between them.

use super::ladder::Ladder;
use super::sort::distinct;
use super::{Detail, Step};
use crate::score::Key;
use crate::sum::Sum;

/// Keys from one side. `weights` is empty where each counts once.
#[derive(Clone, Copy)]
pub struct Piece<'a> {
    pub keys: &'a [Key],
    pub weights: &'a [f64],
}

/// The steps of the given negatives and positives, in that order.
pub fn steps(sides: &[Vec<Piece>; 2], detail: Detail) -> Vec<Step> {
    let (stepping, cuts) = match detail {
        Detail::Runs { cuts } => (&sides[1..], cuts),
        Detail::RunEnds | Detail::Every => (&sides[..], &[][..]),
    };
    let rungs: Vec<&[Key]> = stepping.iter().flatten().map(|piece| piece.keys).chain([cuts]).collect();
    let ladder = Ladder::new(distinct(&rungs.concat()), sides.iter().flatten().map(|piece| piece.keys.len()).sum());
    if sides.iter().flatten().all(|piece| piece.weights.is_empty()) {
        let [negatives, positives] = sides.each_ref().map(|side| count(&ladder, side.iter().map(|piece| piece.keys)));
        occupied(&ladder, |slot| (positives[slot] as i64 as f64, negatives[slot] as i64 as f64))
    } else {
        let [negatives, positives] = sides.each_ref().map(|side| weigh(&ladder, side));
        occupied(&ladder, |slot| (positives[slot].value(), negatives[slot].value()))
    }
}

/// How many keys fall in each slot.
pub fn count<'a>(ladder: &Ladder, pieces: impl IntoIterator<Item = &'a [Key]>) -> Vec<u64> {
    let mut counts = vec![0; ladder.slots()];
    for piece in pieces {
        piece.iter().for_each(|&key| counts[ladder.slot(key)] += 1);
    }
    counts
}

fn weigh(ladder: &Ladder, pieces: &[Piece]) -> Vec<Sum> {
    let mut sums = vec![Sum::default(); ladder.slots()];
    for piece in pieces {
        piece.keys.iter().zip(piece.weights).for_each(|(&key, &weight)| sums[ladder.slot(key)].add(weight));
    }
    sums
}

/// A step for each slot that holds anything. `amounts` gives a slot's positives and negatives.
pub fn occupied(ladder: &Ladder, amounts: impl Fn(usize) -> (f64, f64)) -> Vec<Step> {
    let mut steps = vec![Step::default(); ladder.slots()];
    let mut end = 0;
    for slot in 0..ladder.slots() {
        let (positives, negatives) = amounts(slot);
        steps[end] = Step::new(ladder.key(slot), positives, negatives);
        end += usize::from(positives + negatives > 0.0);
    }
    steps.truncate(end);
    steps
}
