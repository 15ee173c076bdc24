//! One Parquet column's values, as numbers or as the text that a CSV file would hold.

use std::io::Write;
use std::ops::Range;

use parquet::basic::{ConvertedType, LogicalType};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::{ByteArray, DataType};
use parquet::errors::{ParquetError, Result};
use parquet::schema::types::ColumnDescriptor;

use crate::input::cell::trimmed;

/// What the stored integers or bytes stand for.
#[derive(Clone, Copy, Default, PartialEq)]
enum Sense {
    #[default]
    Plain,
    Boolean,
    Unsigned,
    Decimal {
        scale: i32,
    },
    Half,
    Date,
    Uuid,
}

pub struct Decoder {
    reader: ColumnReader,
    sense: Sense,
    /// The definition levels of a value, and of an item of a list even if it is null.
    present: i16,
    item: i16,
    repeated: bool,
}

/// One of the three vectors holds the values, with no place for nulls.
#[derive(Default)]
pub struct Decoded {
    sense: Sense,
    pub integers: Vec<i64>,
    pub floats: Vec<f64>,
    bytes: Vec<ByteArray>,
    /// For each cell or list item, its value's index or [`NULL`]. Empty where the values are simply the rows.
    places: Vec<u32>,
    /// For a list column, where each row starts in `places`, and where the last ends.
    starts: Vec<u32>,
    null_lists: Vec<bool>,
    definitions: Vec<i16>,
    repetitions: Vec<i16>,
}

const NULL: u32 = u32::MAX;

impl Decoder {
    pub fn new(reader: ColumnReader, column: &ColumnDescriptor) -> Self {
        let sense = match (column.logical_type_ref(), column.converted_type()) {
            _ if matches!(reader, ColumnReader::BoolColumnReader(_)) => Sense::Boolean,
            (Some(LogicalType::Float16), _) => Sense::Half,
            (Some(LogicalType::Uuid), _) => Sense::Uuid,
            (_, ConvertedType::DECIMAL) => Sense::Decimal { scale: column.type_scale() },
            (_, ConvertedType::UINT_32 | ConvertedType::UINT_64) => Sense::Unsigned,
            (_, ConvertedType::DATE) => Sense::Date,
            _ => Sense::Plain,
        };
        Self {
            reader,
            sense,
            present: column.max_def_level(),
            item: column.repeated_ancestor_def_level(),
            repeated: column.max_rep_level() > 0,
        }
    }

    pub fn decode(&mut self, rows: usize, out: &mut Decoded) -> Result<()> {
        let Decoded { integers, floats, bytes, definitions, repetitions, .. } = out;
        integers.clear();
        floats.clear();
        bytes.clear();
        definitions.clear();
        repetitions.clear();
        let levels = (rows, &mut *definitions, &mut *repetitions);
        let widened =
            |value: i32| if self.sense == Sense::Unsigned { i64::from(value as u32) } else { i64::from(value) };
        match &mut self.reader {
            ColumnReader::Int64ColumnReader(reader) => read(reader, levels, integers)?,
            ColumnReader::DoubleColumnReader(reader) => read(reader, levels, floats)?,
            ColumnReader::ByteArrayColumnReader(reader) => read(reader, levels, bytes)?,
            ColumnReader::BoolColumnReader(reader) => read_as(reader, levels, integers, i64::from)?,
            ColumnReader::Int32ColumnReader(reader) => read_as(reader, levels, integers, widened)?,
            ColumnReader::Int96ColumnReader(reader) => read_as(reader, levels, integers, |time| time.to_nanos())?,
            ColumnReader::FloatColumnReader(reader) => read_as(reader, levels, floats, f64::from)?,
            ColumnReader::FixedLenByteArrayColumnReader(reader) if self.sense == Sense::Half => {
                read_as(reader, levels, floats, |half| {
                    half::f16::from_le_bytes([half.data()[0], half.data()[1]]).to_f64()
                })?
            }
            ColumnReader::FixedLenByteArrayColumnReader(reader) => read_as(reader, levels, bytes, ByteArray::from)?,
        }
        out.sense = self.sense;
        out.places.clear();
        out.starts.clear();
        out.null_lists.clear();
        let values = out.integers.len() + out.floats.len() + out.bytes.len();
        if !self.repeated && values == rows {
            return Ok(());
        }
        let mut next = 0..;
        for (index, &level) in out.definitions.iter().enumerate() {
            if self.repeated && out.repetitions[index] == 0 {
                out.starts.push(out.places.len() as u32);
                out.null_lists.push(level < self.item - 1);
            }
            if level >= self.item {
                out.places.push(if level == self.present { next.next().unwrap_or(NULL) } else { NULL });
            }
        }
        out.starts.extend(self.repeated.then_some(out.places.len() as u32));
        let found = if self.repeated { out.null_lists.len() } else { out.places.len() };
        if found == rows && next.start as usize == values { Ok(()) } else { Err(short()) }
    }
}

type Levels<'a> = (usize, &'a mut Vec<i16>, &'a mut Vec<i16>);

fn read<T: DataType>(
    reader: &mut ColumnReaderImpl<T>,
    (rows, definitions, repetitions): Levels,
    values: &mut Vec<T::T>,
) -> Result<()> {
    if reader.read_records(rows, Some(definitions), Some(repetitions), values)?.0 == rows {
        Ok(())
    } else {
        Err(short())
    }
}

fn read_as<T: DataType, U>(
    reader: &mut ColumnReaderImpl<T>,
    levels: Levels,
    values: &mut Vec<U>,
    convert: impl Fn(T::T) -> U,
) -> Result<()> {
    let mut stored = Vec::new();
    read(reader, levels, &mut stored)?;
    values.extend(stored.into_iter().map(convert));
    Ok(())
}

fn short() -> ParquetError {
    ParquetError::General("a column has fewer rows than its row group".to_owned())
}

impl Decoded {
    #[inline]
    fn value(&self, cell: usize) -> usize {
        self.places.get(cell).map_or(cell, |&place| place as usize)
    }

    fn items(&self, row: usize) -> impl Iterator<Item = usize> {
        self.places[self.starts[row] as usize..self.starts[row + 1] as usize].iter().map(|&place| place as usize)
    }

    /// NaN unless the value is a plain number.
    #[inline]
    fn number(&self, value: usize) -> f64 {
        match self.sense {
            Sense::Plain | Sense::Half | Sense::Boolean => {
                self.floats.get(value).copied().or_else(|| Some(*self.integers.get(value)? as f64)).unwrap_or(f64::NAN)
            }
            _ => f64::NAN,
        }
    }

    fn is_one_value_a_row(&self) -> bool {
        self.places.is_empty() && self.starts.is_empty()
    }

    pub fn numbers(&self, rows: Range<usize>, numbers: &mut Vec<f64>) {
        match self.floats.get(rows.clone()).filter(|_| self.is_one_value_a_row()) {
            Some(floats) => numbers.extend_from_slice(floats),
            None => numbers
                .extend(rows.map(|row| if self.starts.is_empty() { self.number(self.value(row)) } else { f64::NAN })),
        }
    }

    /// Each cell's text if that is one digit, or else 0.
    pub fn digits(&self, rows: Range<usize>, bytes: &mut Vec<u8>) {
        let digit = |&integer: &i64| if (0..10).contains(&integer) { b'0' + integer as u8 } else { 0 };
        match self.integers.get(rows.clone()).filter(|_| self.is_one_value_a_row() && self.sense == Sense::Plain) {
            Some(integers) => bytes.extend(integers.iter().map(digit)),
            None => bytes.resize(bytes.len() + rows.len(), 0),
        }
    }

    pub fn list(&self, row: usize, numbers: &mut Vec<f64>) -> bool {
        if !self.starts.is_empty() {
            numbers.extend(self.items(row).map(|value| self.number(value)));
        }
        !self.starts.is_empty()
    }

    #[inline]
    pub fn text<'a>(&'a self, row: usize, scratch: &'a mut Vec<u8>) -> &'a [u8] {
        if !self.starts.is_empty() {
            return self.list_text(row, scratch);
        }
        let value = self.value(row);
        match (self.sense, self.integers.get(value)) {
            (Sense::Plain, Some(&digit @ 0..10)) => std::slice::from_ref(&b"0123456789"[digit as usize]),
            _ => self.value_text(value, scratch),
        }
    }

    fn list_text<'a>(&self, row: usize, text: &'a mut Vec<u8>) -> &'a [u8] {
        text.clear();
        if !self.null_lists[row] {
            let mut scratch = Vec::new();
            text.push(b'[');
            for value in self.items(row) {
                let item =
                    Some(self.value_text(value, &mut scratch)).filter(|item| !item.is_empty()).unwrap_or(b"null");
                let quote: &[u8] = if item.contains(&b'"') { b"'" } else { b"\"" };
                text.extend([if text.len() > 1 { &b","[..] } else { &[] }, quote, item, quote].concat());
            }
            text.push(b']');
        }
        text
    }

    fn value_text<'a>(&'a self, value: usize, text: &'a mut Vec<u8>) -> &'a [u8] {
        text.clear();
        let written = match (self.sense, self.integers.get(value), self.floats.get(value), self.bytes.get(value)) {
            (Sense::Boolean, Some(&flag), ..) => return if flag == 0 { b"false" } else { b"true" },
            (Sense::Decimal { scale }, Some(&digits), ..) => write_decimal(text, digits.into(), scale),
            (Sense::Decimal { scale }, .., Some(bytes)) if bytes.len() <= 16 => {
                let sign = if bytes.data().first().is_some_and(|&byte| byte >= 0x80) { -1 } else { 0 };
                write_decimal(
                    text,
                    bytes.data().iter().fold(sign, |digits, &byte| digits << 8 | i128::from(byte)),
                    scale,
                )
            }
            (Sense::Decimal { .. }, .., Some(_)) => return b"a decimal of over 38 digits",
            (Sense::Date, Some(&days), ..) => match chrono::NaiveDate::from_epoch_days(days as i32) {
                Some(date) => write!(text, "{date}"),
                None => write!(text, "{days}"),
            },
            (Sense::Unsigned, Some(&integer), ..) => {
                text.write_all(itoa::Buffer::new().format(integer as u64).as_bytes())
            }
            (_, Some(&integer), ..) => text.write_all(itoa::Buffer::new().format(integer).as_bytes()),
            (_, _, Some(0.0), _) => return b"0",
            (_, _, Some(1.0), _) => return b"1",
            (_, _, Some(float), _) => write!(text, "{float}"),
            (Sense::Uuid, .., Some(bytes)) => bytes.data().iter().enumerate().try_for_each(|(index, byte)| {
                write!(text, "{}{byte:02x}", if [4, 6, 8, 10].contains(&index) { "-" } else { "" })
            }),
            (.., Some(bytes)) => return trimmed(bytes.data()),
            _ => Ok(()),
        };
        written.expect("a vector takes any write");
        text
    }
}

/// As text, so that it is rounded to a float exactly as it would be from a CSV file.
fn write_decimal(text: &mut Vec<u8>, digits: i128, scale: i32) -> std::io::Result<()> {
    match u32::try_from(scale).ok().and_then(|scale| 10u128.checked_pow(scale)) {
        Some(1) => write!(text, "{digits}"),
        Some(unit) => write!(
            text,
            "{}{}.{:03$}",
            if digits < 0 { "-" } else { "" },
            digits.unsigned_abs() / unit,
            digits.unsigned_abs() % unit,
            scale as usize
        ),
        None => write!(text, "{digits}e{}", -i64::from(scale)),
    }
}
