//! Parquet. Only the needed columns are decoded, as a rule one row group to a thread.

mod column;
mod guard;
mod shared_file;

use std::fs::File;
use std::ops::Range;

use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::schema::types::ColumnDescriptor;

use super::convert::{Block, Converter};
use super::pipeline::{self, Feed, Sink};
use super::sample::Sample;
use super::{MOST_COLUMNS, too_many_columns};
use crate::error::Place;
use crate::{Result, parallel, progress};
pub use column::Decoded;
use column::Decoder;
use guard::guarded;
use shared_file::SharedFile;

/// Rows are decoded about this many cells at a time, however large their row group is.
const SLICE_CELLS: u64 = 1 << 17;

pub struct ParquetFile {
    reader: SerializedFileReader<SharedFile>,
    pub names: Vec<String>,
}

/// Some rows of some columns.
pub struct Slice {
    rows: usize,
    /// Indexed by column; empty for those not read.
    pub columns: Vec<Decoded>,
}

impl ParquetFile {
    pub fn open(file: File) -> Result<Self> {
        let reader = guarded(|| SerializedFileReader::new(SharedFile::new(file)?))?;
        let columns = reader.metadata().file_metadata().schema_descr().columns();
        if columns.len() > MOST_COLUMNS {
            return Err(too_many_columns());
        }
        let names = columns.iter().map(|column| name(column)).collect();
        Ok(Self { reader, names })
    }

    pub fn row_groups(&self) -> usize {
        self.reader.num_row_groups()
    }

    pub fn sample(&self) -> Result<Sample> {
        let metadata = self.reader.metadata();
        let all: Vec<usize> = (0..self.names.len()).collect();
        let mut slice = self.slice();
        if let Some(group) = (0..self.row_groups()).find(|&group| metadata.row_group(group).num_rows() > 0) {
            let cells_a_row = self.cells(group, &all) / metadata.row_group(group).num_rows() as u64;
            let rows =
                (100_000 / cells_a_row.max(1)).clamp(8, 1001).min(metadata.row_group(group).num_rows() as u64) as usize;
            // A thread takes one column at a time, so that few pages are held however wide the file is.
            let first_rows = |column: usize| {
                let mut decoded = Decoded::default();
                guarded(|| self.decoder(group, column)?.decode(rows, &mut decoded)).map(|()| decoded)
            };
            let page_cells = self.cells(group, &all).min(all.len() as u64 * 20_000);
            slice = Slice { rows, columns: parallel::try_map(all.len(), page_cells as usize / 16, first_rows)? };
        }
        Ok(Sample::of(self.names.clone(), &slice, slice.rows as i64 == metadata.file_metadata().num_rows()))
    }

    pub fn read<'a>(&self, used: &[usize], converter: impl Fn() -> Converter<'a> + Sync, sink: Sink) -> Result<()> {
        pipeline::run(
            RowGroups(0..self.row_groups()),
            sink,
            || (converter(), self.slice()),
            |(converter, slice), &mut group, outlet| {
                self.each_slice(group, used, slice, |slice| {
                    let batch = converter.convert(slice, None);
                    outlet.send(batch, slice.rows as u64)
                })?;
                progress::advance(self.reader.metadata().row_group(group).compressed_size() as u64);
                Ok(())
            },
        )
    }

    pub fn slice(&self) -> Slice {
        Slice { rows: 0, columns: self.names.iter().map(|_| Decoded::default()).collect() }
    }

    pub fn each_slice(
        &self,
        group: usize,
        used: &[usize],
        slice: &mut Slice,
        mut visit: impl FnMut(&Slice) -> Result<()>,
    ) -> Result<()> {
        let mut left = self.reader.metadata().row_group(group).num_rows().max(0) as usize;
        let size = left.div_ceil((self.cells(group, used) / SLICE_CELLS).max(1) as usize).min(SLICE_CELLS as usize);
        let mut decoders =
            guarded(|| used.iter().map(|&column| self.decoder(group, column)).collect::<Result<Vec<_>, _>>())?;
        // Threads that have no row group of their own share the columns of this one.
        let is_shared = self.row_groups() < rayon::current_num_threads() && used.len() >= 8;
        while left > 0 {
            slice.decode(used, &mut decoders, size.min(left), is_shared)?;
            left -= slice.rows;
            visit(slice)?;
        }
        Ok(())
    }

    fn cells(&self, group: usize, columns: &[usize]) -> u64 {
        let group = self.reader.metadata().row_group(group);
        columns.iter().fold(0, |cells, &column| {
            cells.saturating_add(group.columns().get(column).map_or(0, |column| column.num_values().max(0) as u64))
        })
    }

    fn decoder(&self, group: usize, column: usize) -> Result<Decoder, ParquetError> {
        let group = self.reader.get_row_group(group)?;
        Ok(Decoder::new(group.get_column_reader(column)?, group.metadata().column(column).column_descr()))
    }
}

/// A list is named after its field, and a struct's member as `outer.inner`.
fn name(column: &ColumnDescriptor) -> String {
    let mut parts = column.path().parts();
    if column.max_rep_level() > 0
        && let [field @ .., wrapper, _] = parts
        && !field.is_empty()
        && (wrapper == "list" || wrapper == "bag")
    {
        parts = field;
    }
    parts.join(".").trim().to_owned()
}

struct RowGroups(Range<usize>);

impl Feed for RowGroups {
    type Item = usize;

    fn next(&mut self, group: &mut usize) -> bool {
        self.0.next().map(|next| *group = next).is_some()
    }

    fn is_long(&self) -> bool {
        self.0.len() > 1
    }
}

impl Slice {
    /// Appends the columns' cells row by row. `read` appends those of one column.
    fn interleave<T: Copy + Default>(
        &self,
        columns: &[usize],
        out: &mut Vec<T>,
        read: impl Fn(&Decoded, usize, &mut Vec<T>),
    ) {
        if let [only] = *columns {
            return read(&self.columns[only], self.rows, out);
        }
        let (start, mut cells) = (out.len(), Vec::new());
        out.resize(start + self.rows * columns.len(), T::default());
        for (offset, &column) in columns.iter().enumerate() {
            cells.clear();
            read(&self.columns[column], self.rows, &mut cells);
            out[start..].chunks_exact_mut(columns.len()).zip(&cells).for_each(|(row, &cell)| row[offset] = cell);
        }
    }

    /// `decoders` are those of the `used` columns, which are in order.
    fn decode(&mut self, used: &[usize], decoders: &mut [Decoder], rows: usize, on_all_threads: bool) -> Result<()> {
        self.rows = rows;
        let columns = self.columns.iter_mut().enumerate().filter(|(column, _)| used.binary_search(column).is_ok());
        let jobs = decoders.iter_mut().zip(columns.map(|(_, decoded)| decoded)).collect();
        let cells = if on_all_threads { rows * used.len() } else { 0 };
        parallel::each(jobs, cells, |(decoder, decoded): (&mut Decoder, _)| guarded(|| decoder.decode(rows, decoded)))
            .into_iter()
            .collect()
    }
}

impl Block for Slice {
    fn rows(&self) -> usize {
        self.rows
    }

    #[inline]
    fn text<'a>(&'a self, row: usize, column: usize, scratch: &'a mut Vec<u8>) -> &'a [u8] {
        self.columns[column].text(row, scratch)
    }

    fn numbers(&self, columns: &[usize], _point: u8, numbers: &mut Vec<f64>) {
        self.interleave(columns, numbers, Decoded::numbers);
    }

    fn bytes(&self, columns: &[usize], bytes: &mut Vec<u8>) {
        self.interleave(columns, bytes, Decoded::digits);
    }

    fn list(&self, row: usize, column: usize, numbers: &mut Vec<f64>) -> bool {
        self.columns[column].list(row, numbers)
    }

    fn place(&self, row: usize, _column: usize) -> Place {
        Place::Row(row as u64 + 1)
    }
}
