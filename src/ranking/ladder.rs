//! Finds keys' places among sorted keys in nearly constant time.

use std::hint::select_unpredictable;

use multiversion::multiversion;

use crate::bits::{ones, set_bits};
use crate::score::Key;

/// Sorted, distinct keys (the rungs) under an index of cells, most of which hold no rung. Where the rungs
/// bunch, the index has spans of cells that adapt to them, so skewed scores and outliers cost little.
pub struct Ladder {
    /// Ends in [`NEAR`] keys that no score has, so that a lookup may read past the last rung.
    rungs: Vec<Key>,
    top: Scale,
    /// Empty where `top` leads straight to the cells.
    spans: Vec<Scale>,
    /// Twice the rungs before each cell, plus one if it holds any. So an empty cell is its keys' slot.
    cells: Vec<u32>,
}

/// A cell with this many rungs is crowded, and is searched.
const NEAR: usize = 3;
const BATCH: usize = 256;

/// Maps keys to consecutive cells without changing their order.
#[derive(Clone, Copy)]
pub struct Scale {
    shift: u32,
    low: u64,
    last: u32,
    first: u32,
}

impl Scale {
    /// About `cells` cells over the keys from `low` to `high` and one beyond each, numbered from `first`.
    pub fn new(low: Key, high: Key, cells: usize, first: usize) -> Self {
        let shift = (Key::BITS - (high - low).leading_zeros()).saturating_sub(cells.max(2).ilog2()).max(1);
        let low = (low >> shift).wrapping_sub(1);
        Self { shift, low, last: (high >> shift).wrapping_sub(low) as u32 + 1, first: first as u32 }
    }

    fn over(keys: &[Key], cells: usize, first: usize) -> Self {
        Self::new(keys.first().copied().unwrap_or(0), keys.last().copied().unwrap_or(0), cells, first)
    }

    #[inline(always)]
    pub fn cell(&self, key: Key) -> usize {
        let (cell, last) = ((key >> self.shift).wrapping_sub(self.low) as i64, i64::from(self.last));
        // The compiler would otherwise branch, and keys fall on either side at random.
        let cell = select_unpredictable(cell < last, cell, last);
        self.first as usize + select_unpredictable(cell < 0, 0, cell) as usize
    }

    pub fn end(&self) -> usize {
        (self.first + self.last) as usize + 1
    }
}

impl Ladder {
    /// `lookups` says how large an index will repay building it.
    pub fn new(rungs: Vec<Key>, lookups: usize) -> Self {
        let cells =
            (lookups / 2).min(1 << 16).min(64 * rungs.len()).max((lookups / 2).clamp(2 * rungs.len(), 8 * rungs.len()));
        let mut ladder = Self { top: Scale::over(&rungs, cells, 0), spans: Vec::new(), cells: Vec::new(), rungs };
        let crowded = |few: &&[Key]| ladder.top.cell(few[0]) == ladder.top.cell(few[NEAR]);
        if ladder.rungs.windows(NEAR + 1).step_by(7).filter(crowded).count() > ladder.rungs.len() / 7 / 8 {
            ladder.divide((cells / ladder.rungs.len()).min(16), (lookups / 256).min(8 * ladder.rungs.len()).min(4096));
        }
        let mut cells = vec![0u32; ladder.spans.last().unwrap_or(&ladder.top).end() + 1];
        ladder.rungs.iter().for_each(|&rung| cells[ladder.cell(rung)] += 2);
        let mut before = 0;
        for cell in &mut cells {
            (*cell, before) = (before + u32::from(*cell > 0), before + *cell);
        }
        ladder.cells = cells;
        ladder.rungs.extend([Key::MAX; NEAR]);
        ladder
    }

    fn divide(&mut self, cells_a_rung: usize, spans: usize) {
        self.top = Scale::over(&self.rungs, spans, 0);
        let mut rest = self.rungs.as_slice();
        for span in 0..self.top.end() {
            let (inside, after) = rest.split_at(rest.partition_point(|&rung| self.top.cell(rung) <= span));
            self.spans.push(Scale::over(inside, cells_a_rung * inside.len(), self.spans.last().map_or(0, Scale::end)));
            rest = after;
        }
    }

    /// One slot for each rung, and one for the gap on either side of it.
    pub fn slots(&self) -> usize {
        2 * (self.rungs.len() - NEAR) + 1
    }

    /// Gives `take` the slots of the keys, some at a time, with the place of the first among the keys.
    /// A key on rung `i` has slot `2 * i + 1`, and one in the gap before it `2 * i`.
    #[inline]
    pub fn locate(&self, keys: &[Key], mut take: impl FnMut(usize, &[u32])) {
        let mut slots = [0; BATCH];
        for (index, keys) in keys.chunks(BATCH).enumerate() {
            slots_of(self, keys, &mut slots);
            take(index * BATCH, &slots[..keys.len()]);
        }
    }

    #[inline(always)]
    fn cell(&self, key: Key) -> usize {
        let span = self.top.cell(key);
        self.spans.get(span).map_or(span, |scale| scale.cell(key))
    }

    #[cold]
    fn search(&self, key: Key, first: usize) -> usize {
        let end = self.cells[self.cell(key) + 1] as usize / 2;
        let rung = first + self.rungs[first..end].partition_point(|&rung| rung < key);
        2 * rung + usize::from(self.rungs[rung] == key)
    }

    /// The rung's key, or for a gap the last key that falls in it.
    #[inline]
    pub fn key(&self, slot: usize) -> Key {
        self.rungs[slot / 2].wrapping_sub(Key::from(slot.is_multiple_of(2)))
    }
}

/// Short loops with no branch on the data, so that they vectorise and many lookups are in flight at once.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2"))]
fn slots_of(ladder: &Ladder, keys: &[Key], slots: &mut [u32; BATCH]) {
    let (top, cells, rungs) = (Scale { first: 0, ..ladder.top }, &ladder.cells[..], &ladder.rungs[..]);
    slots.iter_mut().zip(keys).for_each(|(slot, &key)| *slot = top.cell(key) as u32);
    if !ladder.spans.is_empty() {
        slots.iter_mut().zip(keys).for_each(|(slot, &key)| *slot = ladder.spans[*slot as usize].cell(key) as u32);
    }
    let last_cell = cells.len().checked_sub(1).expect("there is a cell");
    slots[..keys.len()].iter_mut().for_each(|slot| *slot = cells[(*slot as usize).min(last_cell)]);
    for (slots, keys) in slots.as_chunks_mut::<64>().0.iter_mut().zip(keys.chunks(64)) {
        let unsettled = ones(&std::array::from_fn(|index| slots[index] as u8 & 1)) & u64::MAX >> (64 - keys.len());
        for index in set_bits(unsettled) {
            let (key, first) = (keys[index], slots[index] as usize / 2);
            let near = &rungs[first..first + NEAR];
            let passed = |rung: Key| usize::from(rung < key) + usize::from(rung <= key);
            slots[index] =
                if near[2] <= key { ladder.search(key, first) } else { 2 * first + passed(near[0]) + passed(near[1]) }
                    as u32;
        }
    }
}
