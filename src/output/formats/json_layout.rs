//! Lays JSON out with a line for each class, group or interval, so that it is both readable and small.

use std::io::{Result, Write};

/// Anything nested deeper than this stays on one line.
const OPEN_DEPTH: usize = 4;

#[derive(Default)]
pub struct Layout {
    depth: usize,
    has_items: bool,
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
