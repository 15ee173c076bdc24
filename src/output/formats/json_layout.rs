//! Lays JSON out with a line for each class, group or interval, so that it is both readable and small.

use std::io::{Result, Write};

use serde::ser::{Error, Serialize, SerializeSeq, Serializer};

use crate::parallel;

/// Anything nested deeper than this stays on one line.
const OPEN_DEPTH: usize = 4;

#[derive(Default)]
pub struct Layout {
    depth: usize,
    has_items: bool,
}

/// A list at [`OPEN_DEPTH`] of so many items, which all threads turn into text.
pub struct LongList<F>(pub usize, pub F);

/// Text that is JSON already.
struct Verbatim(Vec<u8>);

impl<T: Serialize, F: Fn(usize) -> T + Sync> Serialize for LongList<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        const SHARE: usize = 1 << 10;
        const WAVE: usize = 32 * SHARE;
        let text = |first: usize| {
            let (mut text, layout) =
                (Vec::with_capacity(200 * SHARE), || Layout { depth: OPEN_DEPTH, has_items: false });
            for index in first..self.0.min(first + SHARE) {
                if index > first {
                    layout().item(&mut text, false)?;
                }
                self.1(index).serialize(&mut serde_json::Serializer::with_formatter(&mut text, layout()))?;
            }
            Result::Ok(Verbatim(text))
        };
        let mut list = serializer.serialize_seq(None)?;
        for start in (0..self.0).step_by(WAVE) {
            let items = WAVE.min(self.0 - start);
            let texts = parallel::try_map(items.div_ceil(SHARE), 16 * items, |share| text(start + share * SHARE));
            texts.map_err(S::Error::custom)?.iter().try_for_each(|text| list.serialize_element(text))?;
        }
        list.end()
    }
}

impl Serialize for Verbatim {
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
    /// Only [`Verbatim`] is written as bytes.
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
