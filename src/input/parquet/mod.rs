//! Parquet. Only the needed columns are decoded, as a rule one row group to a thread.

mod chunks;
mod column;
mod guard;
mod slice;

use std::fs::File;
use std::ops::Range;

use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, RowGroupReader, SerializedFileReader};
use parquet::schema::types::ColumnDescriptor;

use super::convert::Converter;
use super::pipeline::{self, Feed, Sink};
use super::sample::{Depth, Sample};
use super::{MOST_COLUMNS, too_many_columns};
use crate::{Result, parallel, progress};
use chunks::Chunks;
pub use column::Decoded;
use column::Decoder;
use guard::guarded;
use slice::Slice;

/// Rows are handed on about this many cells at a time, however large their row group is.
const SLICE_CELLS: u64 = 1 << 17;
/// So many values take no more memory than a column's open decoder, so a short column is decoded whole and closed.
const SHORT_COLUMN: u64 = 1 << 12;

pub struct ParquetFile {
    reader: SerializedFileReader<Chunks>,
    pub names: Vec<String>,
}

impl ParquetFile {
    pub fn open(file: File) -> Result<Self> {
        let reader = guarded(|| SerializedFileReader::new(Chunks::new(file)?))?;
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

    pub fn sample(&self, depth: Depth) -> Result<Sample> {
        let metadata = self.reader.metadata();
        let all: Vec<usize> = (0..self.names.len()).collect();
        let (mut columns, mut rows) = (self.room(), 0);
        if let Some(group) = self.first_group().filter(|_| depth == Depth::FirstRows) {
            let cells_a_row = self.cells(group, &all) / metadata.row_group(group).num_rows() as u64;
            rows =
                (100_000 / cells_a_row.max(1)).clamp(8, 1001).min(metadata.row_group(group).num_rows() as u64) as usize;
            let reader = guarded(|| self.reader.get_row_group(group))?;
            // A thread takes one column at a time, so that few pages are held however wide the file is.
            let first_rows = |column: usize| {
                let mut decoded = Decoded::default();
                guarded(|| decoder(&*reader, column)?.decode(rows, &mut decoded)).map(|()| decoded)
            };
            let page_cells = self.cells(group, &all).min(all.len() as u64 * 20_000);
            columns = parallel::try_map(all.len(), page_cells as usize / 16, first_rows)?;
        }
        let whole = rows as i64 == metadata.file_metadata().num_rows();
        Ok(Sample::of(self.names.clone(), &Slice { columns: &columns, rows: 0..rows }, whole, depth))
    }

    pub fn read<'a>(&self, used: &[usize], converter: impl Fn() -> Converter<'a> + Sync, sink: Sink) -> Result<()> {
        pipeline::run(
            RowGroups(0..self.row_groups()),
            sink,
            || (converter(), self.room()),
            |(converter, room), &mut group, outlet| {
                self.each_slice(group, used, room, |slice| {
                    outlet.send(converter.convert(slice, None), slice.rows.len() as u64)
                })?;
                progress::advance(self.reader.metadata().row_group(group).compressed_size() as u64);
                Ok(())
            },
        )
    }

    /// Somewhere to decode each column.
    pub fn room(&self) -> Vec<Decoded> {
        self.names.iter().map(|_| Decoded::default()).collect()
    }

    /// `used` is in order.
    pub fn each_slice(
        &self,
        group: usize,
        used: &[usize],
        room: &mut [Decoded],
        mut visit: impl FnMut(&Slice) -> Result<()>,
    ) -> Result<()> {
        let mut left = self.reader.metadata().row_group(group).num_rows().max(0) as usize;
        let rows_of =
            |cells: u64| left.div_ceil((self.cells(group, used) / cells).max(1) as usize).min(SLICE_CELLS as usize);
        let (columns, slice_rows) = (used.len() as u64, rows_of(SLICE_CELLS));
        let is_short = self.cells(group, used) <= SHORT_COLUMN * columns;
        let decoded_at_once = rows_of(SLICE_CELLS.max(columns * if is_short { SHORT_COLUMN } else { 256 }));
        let reader = guarded(|| self.reader.get_row_group(group))?;
        let mut decoders: Vec<Option<Box<Decoder>>> = used.iter().map(|_| None).collect();
        // Threads that have no row group of their own share the columns of this one.
        let is_shared = used.len() >= 8 && self.row_groups() < parallel::threads();
        while left > 0 {
            let rows = decoded_at_once.min(left);
            left -= rows;
            let decode = |(open, (column, decoded)): (&mut Option<Box<Decoder>>, _)| {
                guarded(|| {
                    let mut decoder = open.take().map_or_else(|| decoder(&*reader, column).map(Box::new), Ok)?;
                    decoder.decode(rows, decoded).map(|()| *open = (left > 0).then_some(decoder))
                })
            };
            let columns = room.iter_mut().enumerate().filter(|(column, _)| used.binary_search(column).is_ok());
            let (jobs, cells) =
                (decoders.iter_mut().zip(columns).collect(), if is_shared { rows * used.len() } else { 0 });
            parallel::each(jobs, cells, decode).into_iter().collect::<Result<()>>()?;
            for first in (0..rows).step_by(slice_rows) {
                visit(&Slice { columns: room, rows: first..rows.min(first + slice_rows) })?;
            }
        }
        Ok(())
    }

    fn cells(&self, group: usize, columns: &[usize]) -> u64 {
        let group = self.reader.metadata().row_group(group);
        columns.iter().fold(0, |cells, &column| {
            cells.saturating_add(group.columns().get(column).map_or(0, |column| column.num_values().max(0) as u64))
        })
    }

    pub fn has_rows(&self) -> bool {
        self.first_group().is_some() && !self.names.is_empty()
    }

    fn first_group(&self) -> Option<usize> {
        (0..self.row_groups()).find(|&group| self.reader.metadata().row_group(group).num_rows() > 0)
    }
}

fn decoder(group: &dyn RowGroupReader, column: usize) -> Result<Decoder, ParquetError> {
    Ok(Decoder::new(group.get_column_reader(column)?, group.metadata().column(column).column_descr()))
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
