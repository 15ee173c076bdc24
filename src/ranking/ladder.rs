//! Finds a key's place among sorted keys in nearly constant time.

use crate::score::Key;

/// Sorted, distinct keys (the rungs) under a two-level index. The second level adapts to the
/// density in each span of the first, so skewed scores and outliers cost little.
pub struct Ladder {
    /// Ends in [`PADDING`] keys that no score has, so that a lookup may read past the last rung.
    rungs: Vec<Key>,
    top: Scale,
    spans: Vec<Scale>,
    /// The rungs before each cell.
    cells: Vec<u32>,
}

const PADDING: usize = 2;

/// Maps keys to consecutive cells without changing their order.
#[derive(Clone, Copy)]
pub struct Scale {
    low: Key,
    shift: u32,
    first: u32,
    last: u32,
}

impl Scale {
    /// At most `cells` cells, or two, over the keys from `low` to `high`, numbered from `first`.
    pub fn new(low: Key, high: Key, cells: usize, first: usize) -> Self {
        let shift = (Key::BITS - (high - low).leading_zeros()).saturating_sub(cells.max(2).ilog2());
        Self { low, shift, first: first as u32, last: ((high - low) >> shift) as u32 }
    }

    fn over(keys: &[Key], cells: usize, first: usize) -> Self {
        Self::new(keys.first().copied().unwrap_or(0), keys.last().copied().unwrap_or(0), cells, first)
    }

    #[inline(always)]
    pub fn cell(&self, key: Key) -> usize {
        self.first as usize + (key.saturating_sub(self.low) >> self.shift).min(u64::from(self.last)) as usize
    }

    pub fn end(&self) -> usize {
        (self.first + self.last) as usize + 1
    }
}

impl Ladder {
    /// `lookups` says how large an index will repay building it.
    pub fn new(mut rungs: Vec<Key>, lookups: usize) -> Self {
        let cells_a_rung = (lookups / (2 * rungs.len() + 1)).clamp(2, if rungs.len() < 2048 { 16 } else { 4 });
        let top = Scale::over(&rungs, (lookups / 256).min(8 * rungs.len()).min(4096), 0);
        let mut spans = Vec::with_capacity(top.end());
        let mut cells = Vec::with_capacity(cells_a_rung * rungs.len() + 2 * top.end() + 1);
        cells.push(0u32);
        let mut rest = rungs.as_slice();
        for span in 0..top.end() {
            let (inside, after) = rest.split_at(rest.partition_point(|&rung| top.cell(rung) <= span));
            let scale = Scale::over(inside, cells_a_rung * inside.len(), cells.len() - 1);
            cells.resize(scale.end() + 1, 0);
            inside.iter().for_each(|&rung| cells[scale.cell(rung) + 1] += 1);
            spans.push(scale);
            rest = after;
        }
        let mut before = 0;
        for cell in &mut cells {
            before += *cell;
            *cell = before;
        }
        rungs.extend([Key::MAX; PADDING]);
        Self { rungs, top, spans, cells }
    }

    /// One slot for each rung, and one for the gap on either side of it.
    pub fn slots(&self) -> usize {
        2 * (self.rungs.len() - PADDING) + 1
    }

    /// `2 * i + 1` for a key on rung `i`, and `2 * i` for one in the gap before it.
    #[inline(always)]
    pub fn slot(&self, key: Key) -> usize {
        let cell = self.spans[self.top.cell(key)].cell(key);
        let bounds = &self.cells[cell..cell + 2];
        let (first, end) = (bounds[0] as usize, bounds[1] as usize);
        if end - first > 2 {
            return self.crowded_slot(key, first, end);
        }
        let near = &self.rungs[first..first + 2];
        let passed = |rung: Key| usize::from(rung < key) + usize::from(rung <= key);
        2 * first + passed(near[0]) + passed(near[1])
    }

    #[cold]
    fn crowded_slot(&self, key: Key, first: usize, end: usize) -> usize {
        let rung = first + self.rungs[first..end].partition_point(|&rung| rung < key);
        2 * rung + usize::from(self.rungs[rung] == key)
    }

    /// The rung's key, or for a gap the last key that falls in it.
    #[inline]
    pub fn key(&self, slot: usize) -> Key {
        self.rungs[slot / 2].wrapping_sub(Key::from(slot.is_multiple_of(2)))
    }
}
