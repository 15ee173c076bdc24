//! Decoded columns as rows.

use std::ops::Range;

use super::Decoded;
use crate::error::Place;
use crate::input::convert::Block;

/// Some rows of some columns.
pub struct Slice<'a> {
    /// Indexed by column; empty for those not read.
    pub columns: &'a [Decoded],
    pub rows: Range<usize>,
}

impl Slice<'_> {
    /// Appends the columns' cells row by row. `read` appends those of one column.
    fn interleave<T: Copy + Default>(
        &self,
        columns: &[usize],
        out: &mut Vec<T>,
        read: impl Fn(&Decoded, Range<usize>, &mut Vec<T>),
    ) {
        if let [only] = *columns {
            return read(&self.columns[only], self.rows.clone(), out);
        }
        let (start, mut cells) = (out.len(), Vec::new());
        out.resize(start + self.rows() * columns.len(), T::default());
        for (offset, &column) in columns.iter().enumerate() {
            cells.clear();
            read(&self.columns[column], self.rows.clone(), &mut cells);
            out[start..].chunks_exact_mut(columns.len()).zip(&cells).for_each(|(row, &cell)| row[offset] = cell);
        }
    }
}

impl Block for Slice<'_> {
    fn rows(&self) -> usize {
        self.rows.len()
    }

    #[inline]
    fn text<'a>(&'a self, row: usize, column: usize, scratch: &'a mut Vec<u8>) -> &'a [u8] {
        self.columns[column].text(self.rows.start + row, scratch)
    }

    fn numbers(&self, columns: &[usize], _point: u8, numbers: &mut Vec<f64>) {
        self.interleave(columns, numbers, Decoded::numbers);
    }

    fn bytes(&self, columns: &[usize], bytes: &mut Vec<u8>) {
        self.interleave(columns, bytes, Decoded::digits);
    }

    fn list(&self, row: usize, column: usize, numbers: &mut Vec<f64>) -> bool {
        self.columns[column].list(self.rows.start + row, numbers)
    }

    fn place(&self, row: usize, _column: usize) -> Place {
        Place::Row(row as u64 + 1)
    }
}
