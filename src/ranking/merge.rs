//! Reads a problem's spilled runs back as steps, one window of keys at a time.

use super::spill::{Chain, HEADER, Spill};
use super::tally::{self, Piece};
use super::{Detail, Ranking, Step, Totals, Visitor, extent_of};
use crate::score::Key;
use crate::sum::Sum;
use crate::{Result, parallel};

/// The keys that one job ranks.
const BUCKET: usize = if cfg!(test) { 16 } else { 1 << 15 };

pub struct Merged<'a> {
    pub spill: &'a Spill,
    pub(super) chain: Chain,
}

/// One side of one run, and the part of it that is in memory.
#[derive(Default)]
struct Cursor {
    side: usize,
    offset: u64,
    unread: u64,
    keys: Vec<Key>,
    weights: Vec<f64>,
}

impl Cursor {
    /// Reads on until `wanted` keys are in memory.
    fn fill(&mut self, spill: &Spill, wanted: usize) -> Result<()> {
        let (held, count) = (self.keys.len(), (wanted.saturating_sub(self.keys.len()) as u64).min(self.unread));
        // A cursor that is still half full would make only a small read.
        if count == 0 || held > wanted / 2 {
            return Ok(());
        }
        if spill.stride() == 1 {
            self.keys.resize(held + count as usize, 0);
            spill.file.read(self.offset, &mut self.keys[held..])?;
        } else {
            let mut pairs = vec![[0; 2]; count as usize];
            spill.file.read(self.offset, pairs.as_flattened_mut())?;
            self.keys.extend(pairs.iter().map(|pair| pair[0]));
            self.weights.extend(pairs.iter().map(|pair| f64::from_bits(pair[1])));
        }
        self.offset += count * spill.stride();
        self.unread -= count;
        Ok(())
    }

    /// The keys in memory from `low` up to, but not including, `high`.
    fn between(&self, low: Key, high: Key) -> Piece<'_> {
        let range = self.keys.partition_point(|&key| key < low)..self.keys.partition_point(|&key| key < high);
        Piece { keys: &self.keys[range.clone()], weights: self.weights.get(range).unwrap_or_default() }
    }

    /// Drops the keys up to and including `bound`, and weighs those equal to it.
    fn pass(&mut self, spill: &Spill, wanted: usize, bound: Key, tie: &mut Sum) -> Result<()> {
        loop {
            let equal = self.between(bound, bound.saturating_add(1));
            match equal.weights {
                [] => tie.add(equal.keys.len() as f64),
                weights => tie.add_all(weights.iter().copied()),
            }
            let passed = self.keys.partition_point(|&key| key <= bound);
            self.keys.drain(..passed);
            self.weights.drain(..passed.min(self.weights.len()));
            self.fill(spill, wanted)?;
            if self.keys.first() != Some(&bound) {
                return Ok(());
            }
        }
    }
}

impl Merged<'_> {
    fn cursors(&self) -> Result<Vec<Cursor>> {
        let (mut cursors, mut link) = (Vec::new(), self.chain.last);
        while let [offset, negatives, positives] = link
            && negatives + positives > 0
        {
            let starts = [offset + HEADER, offset + HEADER + negatives * self.spill.stride()];
            let sides = [negatives, positives].into_iter().enumerate().filter(|&(_, unread)| unread > 0);
            cursors.extend(sides.map(|(side, unread)| Cursor {
                side,
                offset: starts[side],
                unread,
                ..Cursor::default()
            }));
            self.spill.file.read(offset, &mut link)?;
        }
        Ok(cursors)
    }
}

impl Ranking for Merged<'_> {
    fn totals(&self) -> Totals {
        self.chain.totals
    }

    fn extent(&self) -> Result<Option<(Key, Key)>> {
        let mut ends = Vec::new();
        for cursor in self.cursors()? {
            for index in [0, cursor.unread - 1] {
                let mut key = [0];
                self.spill.file.read(cursor.offset + index * self.spill.stride(), &mut key)?;
                ends.extend(key);
            }
        }
        Ok(extent_of(ends))
    }

    fn walk(&self, detail: Detail, visit: &mut Visitor) -> Result<()> {
        let mut cursors = self.cursors()?;
        let all: u64 = cursors.iter().map(|cursor| cursor.unread).sum();
        // Several problems may be merged at once, so each takes a small part of the budget.
        let window = (self.spill.budget / 128).clamp(BUCKET, 64 * BUCKET) as f64;
        let shares: Vec<usize> = cursors
            .iter()
            .map(|cursor| ((window * cursor.unread as f64 / all as f64) as usize).max(BUCKET / 128 + 2))
            .collect();
        cursors.iter_mut().zip(&shares).try_for_each(|(cursor, &share)| cursor.fill(self.spill, share))?;
        loop {
            // Every key before the bound is in memory.
            let unfinished = cursors.iter().filter(|cursor| cursor.unread > 0);
            let bound = unfinished.filter_map(|cursor| cursor.keys.last().copied()).min().unwrap_or(Key::MAX);
            walk_window(&cursors, bound, detail, visit)?;
            if bound == Key::MAX {
                return Ok(());
            }
            let mut tie = [Sum::default(); 2];
            for (cursor, &share) in cursors.iter_mut().zip(&shares) {
                cursor.pass(self.spill, share, bound, &mut tie[cursor.side])?;
            }
            visit(&mut [Step::new(bound, tie[1].value(), tie[0].value())])?;
        }
    }
}

/// Visits the steps of the keys before `bound`.
fn walk_window(cursors: &[Cursor], bound: Key, detail: Detail, visit: &mut Visitor) -> Result<()> {
    const SPACING: usize = BUCKET / 16;
    let window: Vec<&[Key]> = cursors.iter().map(|cursor| cursor.between(0, bound).keys).collect();
    let mut sample: Vec<Key> =
        window.iter().flat_map(|keys| keys.iter().skip(SPACING / 2).step_by(SPACING)).copied().collect();
    sample.sort_unstable();
    let mut edges: Vec<Key> = [0]
        .into_iter()
        .chain(sample.into_iter().skip(BUCKET / SPACING).step_by(BUCKET / SPACING))
        .chain([bound])
        .collect();
    edges.dedup();
    let steps = |bucket: usize| {
        let side = |side| cursors.iter().filter(move |cursor| cursor.side == side);
        tally::steps(
            &[0, 1].map(|index| side(index).map(|cursor| cursor.between(edges[bucket], edges[bucket + 1])).collect()),
            detail,
        )
    };
    parallel::stream(edges.len() - 1, window.iter().map(|keys| keys.len()).sum(), steps, |mut steps| visit(&mut steps))
}
