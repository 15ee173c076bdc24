//! Lays JSON out with a line for each class, group or interval, so that it is both readable and small.

use std::io::{Result, Write};
use std::ops::Range;

use serde::ser::{Error, Serialize, SerializeSeq, Serializer};

use crate::parallel;

/// Anything nested deeper than this stays on one line.
const OPEN_DEPTH: usize = 4;

#[derive(Default)]
pub struct Layout {
    depth: usize,
    has_items: bool,
}

/// A list at [`OPEN_DEPTH`] of so many objects. All threads turn them into text, a range at a time.
pub struct LongList<F>(pub usize, pub F);

/// The text of some objects of a [`LongList`].
#[derive(Default)]
pub struct Objects(Vec<u8>);

impl<F: Fn(Range<usize>) -> Result<Objects> + Sync> Serialize for LongList<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        let mut list = serializer.serialize_seq(None)?;
        parallel::write_lines(self.0, &self.1, |objects| list.serialize_element(&objects.map_err(S::Error::custom)?))?;
        list.end()
    }
}

impl Objects {
    const LAYOUT: Layout = Layout { depth: OPEN_DEPTH, has_items: false };

    #[inline]
    pub fn push(&mut self, object: &impl Serialize) -> Result<()> {
        if !self.0.is_empty() {
            Self::LAYOUT.item(&mut self.0, false)?;
        }
        Ok(object.serialize(&mut serde_json::Serializer::with_formatter(&mut self.0, Self::LAYOUT))?)
    }

    /// Adds the entries of the one object in `other` to the last object here. Neither may be empty.
    #[inline]
    pub fn extend_last(&mut self, other: &Self) {
        self.0.pop();
        self.0.extend_from_slice(b", ");
        self.0.extend_from_slice(&other.0[1..]);
    }
}

impl Serialize for Objects {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&self.0)
    }
}

impl Layout {
    fn open<W: Write + ?Sized>(&mut self, out: &mut W, bracket: &[u8]) -> Result<()> {
        (self.depth, self.has_items) = (self.depth + 1, false);
        out.write_all(bracket)
    }

    #[inline]
    fn item<W: Write + ?Sized>(&self, out: &mut W, first: bool) -> Result<()> {
        match (self.depth > OPEN_DEPTH, first) {
            (true, true) => Ok(()),
            (true, false) => out.write_all(b", "),
            (false, _) => out.write_all(&b",\n        "[usize::from(first)..2 + 2 * self.depth]),
        }
    }

    fn close<W: Write + ?Sized>(&mut self, out: &mut W, bracket: &[u8]) -> Result<()> {
        self.depth -= 1;
        if self.has_items && self.depth < OPEN_DEPTH {
            self.item(out, true)?;
        }
        out.write_all(bracket)
    }
}

impl serde_json::ser::Formatter for Layout {
    /// Only [`Objects`] are written as bytes.
    fn write_byte_array<W: Write + ?Sized>(&mut self, out: &mut W, json: &[u8]) -> Result<()> {
        out.write_all(json)
    }

    fn begin_array<W: Write + ?Sized>(&mut self, out: &mut W) -> Result<()> {
        self.open(out, b"[")
    }

    fn end_array<W: Write + ?Sized>(&mut self, out: &mut W) -> Result<()> {
        self.close(out, b"]")
    }

    fn begin_array_value<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> Result<()> {
        self.item(out, first)
    }

    fn end_array_value<W: Write + ?Sized>(&mut self, _: &mut W) -> Result<()> {
        self.has_items = true;
        Ok(())
    }

    fn begin_object<W: Write + ?Sized>(&mut self, out: &mut W) -> Result<()> {
        self.open(out, b"{")
    }

    fn end_object<W: Write + ?Sized>(&mut self, out: &mut W) -> Result<()> {
        self.close(out, b"}")
    }

    fn begin_object_key<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> Result<()> {
        self.item(out, first)
    }

    fn begin_object_value<W: Write + ?Sized>(&mut self, out: &mut W) -> Result<()> {
        out.write_all(b": ")
    }

    fn end_object_value<W: Write + ?Sized>(&mut self, out: &mut W) -> Result<()> {
        self.end_array_value(out)
    }
}
