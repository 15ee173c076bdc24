//! Rows of CSV or TSV that a spreadsheet will not run.

use std::borrow::Cow;
use std::io::Write;

pub fn writer<W: Write>(delimiter: u8, out: W) -> csv::Writer<W> {
    csv::WriterBuilder::new().delimiter(delimiter).from_writer(out)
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
