//! A block of delimited text as rows and columns.

use std::ops::Range;

use super::scan::{Split, after_breaks};
use crate::Error;
use crate::error::Place;
use crate::input::cell::trimmed;
use crate::input::convert::Block;
use crate::input::number::{Span, lone_byte, read_plain};
use crate::input::text_blocks::line_at;
use crate::input::too_many_columns;
use crate::phrase::{counted, quoted};

/// The memory of a [`Grid`], kept from one block to the next.
#[derive(Default)]
pub struct GridBuffers {
    pub split: Split,
    starts: Vec<u32>,
    kept_ends: Vec<u32>,
}

pub struct Grid<'a> {
    text: &'a [u8],
    width: usize,
    header: &'a [String],
    /// Where each row starts.
    starts: &'a [u32],
    /// Where each cell ends.
    ends: &'a [u32],
}

impl GridBuffers {
    /// The rows before the first malformed record, and what is wrong with that one.
    pub fn grid<'a>(
        &'a mut self,
        text: &'a [u8],
        delimiter: u8,
        width: usize,
        header: &'a [String],
    ) -> (Grid<'a>, Option<Error>) {
        self.split.read(text, delimiter);
        let broken = self.broken_quote_or_width(text);
        let (split, starts) = (&self.split, &mut self.starts);
        let (mut regular, mut start) = (broken.is_none() && split.ends().len() == split.records * width, 0);
        starts.resize(split.records.min(split.ends().len() / width), 0);
        for (row_start, ends) in starts.iter_mut().zip(split.ends().chunks_exact(width)) {
            regular &= text.get(ends[width - 1] as usize).is_none_or(|&byte| byte != delimiter);
            (*row_start, start) = (start, ends[width - 1] + 1);
        }
        if !split.has_single_breaks {
            starts.iter_mut().for_each(|start| *start = after_breaks(text, *start as usize) as u32);
        }
        if regular {
            return (Grid { text, width, header, starts, ends: split.ends() }, None);
        }
        let (limit, mut failure) =
            broken.map_or((text.len(), None), |(at, error)| (at, Some(error.at(line_at(text, at)))));
        starts.clear();
        self.kept_ends.clear();
        for (start, ends) in split.records(text).take_while(|(_, ends)| ends[ends.len() - 1] as usize <= limit) {
            let blank = |cell: &[u8]| cell_text(cell, &mut Vec::new()).is_empty();
            if ends.len() == width {
                starts.push(start as u32);
                self.kept_ends.extend(ends);
            } else if !cells(text, start, ends).all(blank) && !is_header(cells(text, start, ends), header) {
                let row = String::from_utf8_lossy(&text[start..ends[ends.len() - 1] as usize]);
                let cause = format!(
                    "the row {} has {}, but the table has {}",
                    quoted(&row),
                    counted(ends.len() as u64, "cell"),
                    counted(width as u64, "column")
                );
                failure = Some(
                    Error::new(cause)
                        .at(line_at(text, start))
                        .remedy("mend the row, and put quotes around any cell that holds the delimiter"),
                );
                break;
            }
        }
        (Grid { text, width, header, starts, ends: &self.kept_ends }, failure)
    }

    /// The first cell that cannot be trusted to end where it should.
    fn broken_quote_or_width(&self, text: &[u8]) -> Option<(usize, Error)> {
        let ends = self.split.ends();
        let cell_start = |within: usize| {
            after_breaks(
                text,
                ends[..ends.partition_point(|&end| (end as usize) < within)].last().map_or(0, |&end| end as usize + 1),
            )
        };
        // A quote that runs over lines and stops in mid-cell has met a later cell's quote, swallowing the rows between.
        let runaway = self.split.strays.iter().map(|&stray| (cell_start(stray), stray)).find(|&(start, stray)| {
            let rest = &text[stray
                ..ends
                    .get(ends.partition_point(|&end| (end as usize) < stray))
                    .map_or(text.len(), |&end| end as usize)];
            memchr::memchr2(b'\n', b'\r', &text[start..stray]).is_some() && !trimmed(rest).is_empty()
        });
        let unclosed =
            runaway.map(|(start, _)| start).or_else(|| self.split.unclosed_quote.then(|| cell_start(text.len())));
        let unclosed = unclosed.map(|start| {
            let shown = String::from_utf8_lossy(
                text[start + 1..].split(|byte| b"\r\n".contains(byte)).next().unwrap_or_default(),
            )
            .into_owned();
            (
                start,
                Error::new(format!("the quote before {} is never closed", quoted(&shown)))
                    .remedy("close it, and write a quote inside a quoted cell as \"\""),
            )
        });
        unclosed.or_else(|| self.split.too_wide.then(|| (cell_start(text.len()), too_many_columns())))
    }
}

/// The raw cells of one record.
pub fn cells<'a>(text: &'a [u8], mut start: usize, ends: &'a [u32]) -> impl Iterator<Item = &'a [u8]> {
    ends.iter().map(move |&end| &text[std::mem::replace(&mut start, end as usize + 1)..end as usize])
}

/// A cell without its quotes and the spaces around it.
#[inline(always)]
pub fn cell_text<'a>(raw: &'a [u8], scratch: &'a mut Vec<u8>) -> &'a [u8] {
    let ordinary = |byte: &u8| (b'#'..0x80).contains(byte);
    match raw {
        _ if raw.first().is_some_and(ordinary) && raw.last().is_some_and(ordinary) => raw,
        [b'"', inner @ .., b'"'] if inner.iter().all(ordinary) => inner,
        _ => untidy_cell_text(raw, scratch),
    }
}

fn untidy_cell_text<'a>(raw: &'a [u8], scratch: &'a mut Vec<u8>) -> &'a [u8] {
    let mut rest = match (raw, trimmed(raw)) {
        ([b'"', rest @ ..], _) => rest,
        (_, [b'"', inner @ .., b'"']) if !inner.contains(&b'"') => return trimmed(inner),
        (_, text) => return text,
    };
    scratch.clear();
    while let Some(quote) = memchr::memchr(b'"', rest) {
        let doubled = rest.get(quote + 1) == Some(&b'"');
        scratch.extend(&rest[..quote + usize::from(doubled)]);
        rest = &rest[quote + 1 + usize::from(doubled)..];
        if !doubled {
            break;
        }
    }
    scratch.extend(rest);
    trimmed(scratch)
}

/// Whether these cells repeat the header, as `cat` leaves it.
fn is_header<'a>(cells: impl Iterator<Item = &'a [u8]>, header: &[String]) -> bool {
    let mut scratch = Vec::new();
    let named = cells
        .map(|cell| String::from_utf8_lossy(cell_text(cell, &mut scratch)).into_owned())
        .filter(|name| !name.is_empty());
    !header.is_empty() && named.eq(header.iter().filter(|name| !name.is_empty()).cloned())
}

impl Grid<'_> {
    #[inline(always)]
    fn span(&self, row: usize, column: usize) -> Range<usize> {
        let cell = row * self.width + column;
        let start = if column == 0 { self.starts[row] } else { self.ends[cell - 1] + 1 };
        start as usize..self.ends[cell] as usize
    }

    /// Appends what `read` makes of these columns' spans, row by row.
    #[inline]
    fn gather<T>(&self, columns: &[usize], out: &mut Vec<T>, read: impl Fn(Span) -> T) {
        let rows = self.ends.chunks_exact(self.width).zip(self.starts);
        match *columns {
            [0] => out.extend(rows.map(|(ends, &start)| read([start, ends[0]]))),
            [column] => out.extend(rows.map(|(ends, _)| read([ends[column - 1] + 1, ends[column]]))),
            _ => {
                let runs: Vec<&[usize]> = columns.chunk_by(|a, b| a + 1 == *b).collect();
                for (ends, &start) in rows {
                    for run in &runs {
                        out.extend((run[0] == 0).then(|| read([start, ends[0]])));
                        let ends = &ends[run[0].max(1) - 1..=run[run.len() - 1]];
                        out.extend(ends.iter().zip(&ends[1..]).map(|(&before, &end)| read([before + 1, end])));
                    }
                }
            }
        }
    }
}

impl Block for Grid<'_> {
    fn rows(&self) -> usize {
        self.starts.len()
    }

    #[inline(always)]
    fn text<'a>(&'a self, row: usize, column: usize, scratch: &'a mut Vec<u8>) -> &'a [u8] {
        cell_text(&self.text[self.span(row, column)], scratch)
    }

    fn numbers(&self, columns: &[usize], point: u8, numbers: &mut Vec<f64>) {
        let mut spans = Vec::with_capacity(self.rows() * columns.len());
        self.gather(columns, &mut spans, |span| span);
        read_plain(self.text, &spans, point, numbers);
    }

    fn bytes(&self, columns: &[usize], bytes: &mut Vec<u8>) {
        let text = self.text;
        self.gather(columns, bytes, move |span| lone_byte(text, span));
    }

    fn is_filler(&self, row: usize) -> bool {
        let raw = || (0..self.width).map(|column| &self.text[self.span(row, column)]);
        raw().all(|cell| cell_text(cell, &mut Vec::new()).is_empty()) || is_header(raw(), self.header)
    }

    fn place(&self, row: usize, column: usize) -> Place {
        line_at(self.text, self.span(row, column).start)
    }
}
