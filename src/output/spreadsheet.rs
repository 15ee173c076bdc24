//! Rows of CSV or TSV that a spreadsheet will not run.

use std::borrow::Cow;
use std::cell::RefCell;
use std::io::{self, Write};

/// Quotes cells as the `csv` crate does, so that parts of rows can be made once and used often.
pub struct Quoter {
    writer: csv::Writer<Sink>,
}

/// Text that can be taken from a `csv::Writer`, which lends its sink out only for reading.
#[derive(Default)]
struct Sink(RefCell<Vec<u8>>);

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.get_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Quoter {
    pub fn new(delimiter: u8) -> Self {
        Self { writer: csv::WriterBuilder::new().delimiter(delimiter).flexible(true).from_writer(Sink::default()) }
    }

    /// Appends the last cells of a row, and its line break.
    pub fn end(&mut self, cells: impl IntoIterator<Item: AsRef<[u8]>>, text: &mut Vec<u8>) -> io::Result<()> {
        self.writer.write_record(cells)?;
        self.writer.flush()?;
        text.append(&mut self.writer.get_ref().0.borrow_mut());
        Ok(())
    }

    /// Appends names from the data as cells that others will follow.
    pub fn names(&mut self, names: impl IntoIterator<Item: AsRef<str>>, text: &mut Vec<u8>) -> io::Result<()> {
        names.into_iter().try_for_each(|name| self.writer.write_field(inert(name.as_ref()).as_bytes()))?;
        // With two empty cells added, the row ends in the delimiter to keep and two bytes to drop.
        self.end(["", ""], text)?;
        text.truncate(text.len() - 2);
        Ok(())
    }

    pub fn header<'a>(&mut self, names: impl Iterator<Item = &'a str>, out: &mut dyn Write) -> io::Result<()> {
        let mut text = Vec::new();
        self.end(names.map(|name| inert(name).into_owned()), &mut text)?;
        out.write_all(&text)
    }
}

/// Text from the data, marked as text if it would pass for a formula.
pub fn inert(text: &str) -> Cow<'_, str> {
    let is_number = || text.parse::<f64>().is_ok_and(f64::is_finite);
    let runs = text.starts_with(['\t', '\r']) || (text.trim_start().starts_with(['=', '+', '-', '@']) && !is_number());
    if runs { format!("'{text}").into() } else { text.into() }
}

#[cfg(test)]
mod tests {
    #[test]
    fn formulas_are_marked_and_numbers_are_not() {
        assert_eq!(
            ["=1+1", "-1", "-1+A1", "@x", "+2.5", "cat"].map(super::inert),
            ["'=1+1", "-1", "'-1+A1", "'@x", "+2.5", "cat"]
        );
    }
}
