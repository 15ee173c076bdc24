//! The document in a terminal.

use std::io::{self, Write};
use std::mem::discriminant;
use std::ops::Range;

use comfy_table::{CellAlignment, LineStyle, Table, TableStyle};
use unicode_width::UnicodeWidthStr;

use crate::evaluation::Findings;
use crate::output::Style;
use crate::output::document::{Block, Document, Grid};
use crate::phrase::shortened;

const GAP: usize = 2;
/// A name is never cut shorter than this.
const SHORTEST_NAME: usize = 12;

pub fn write(findings: &Findings, style: &Style, out: &mut dyn Write) -> io::Result<()> {
    let mut previous: Option<Block> = None;
    for block in Document::of(findings, style).blocks() {
        let runs_on = match (&previous, &block) {
            (None | Some(Block::Heading(_)), _) => true,
            (_, Block::Grid(_)) => false,
            (Some(previous), _) => discriminant(previous) == discriminant(&block),
        };
        let text = match &block {
            Block::Heading(text) => style.painted("1", &style.wrapped(text, "", "  ")),
            Block::Text(text) => style.wrapped(text, "", "  "),
            Block::Grid(grid) => drawn(grid, style),
            Block::Verdict { passed, text } => {
                let word = if *passed { style.painted("1;32", "PASS") } else { style.painted("1;31", "FAIL") };
                style.wrapped(text, &format!("{word}  "), "      ")
            }
        };
        writeln!(out, "{}{text}", if runs_on { "" } else { "\n" })?;
        previous = Some(block);
    }
    Ok(())
}

/// A grid that is too wide has its names cut, and then continues in further tables below.
fn drawn(grid: &Grid, style: &Style) -> String {
    let lines = || [&grid.header].into_iter().chain(&grid.rows).chain(&grid.footer);
    let mut widths: Vec<usize> = (0..grid.header.len())
        .map(|column| lines().map(|row| shortened(&row[column], style.width).width()).max().unwrap_or(0))
        .collect();
    let span = |widths: &[usize]| widths.iter().map(|width| width + GAP).sum::<usize>();
    let (names, numbers) = widths.split_at_mut(grid.names);
    let room = (style.width + GAP).saturating_sub(span(numbers)).max(style.width * 2 / 5);
    while span(names) > room
        && let Some(widest) = names.iter_mut().filter(|width| **width > SHORTEST_NAME).max()
    {
        *widest -= 1;
    }
    let (mut tables, mut start) = (Vec::new(), grid.names);
    while start < widths.len() {
        let fits = |end: &usize| span(&widths[..grid.names]) + span(&widths[start..*end]) <= style.width + GAP;
        let end = (start + 2..=widths.len()).take_while(fits).last().unwrap_or(start + 1);
        tables.push(table(grid, &widths, start..end, style));
        start = end;
    }
    let title = grid.title.iter().map(|title| style.painted("1", &style.wrapped(title, "", "  ")));
    let caption = grid.caption.iter().map(|caption| style.painted("2", &style.wrapped(caption, "", "  ")));
    title.chain([tables.join("\n\n")]).chain(caption).collect::<Vec<_>>().join("\n")
}

fn table(grid: &Grid, widths: &[usize], numbers: Range<usize>, style: &Style) -> String {
    let cells = |row: &Vec<String>| {
        (0..grid.names).chain(numbers.clone()).map(|column| shortened(&row[column], widths[column])).collect::<Vec<_>>()
    };
    let mut table = Table::new();
    table.load_style(TableStyle::new().header_separator(LineStyle::none().fill('─')));
    table.set_header(cells(&grid.header)).add_rows(grid.rows.iter().chain(&grid.footer).map(cells));
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((if index == 0 { 0 } else { GAP as u16 }, 0));
        column.set_cell_alignment(if index < grid.names { CellAlignment::Left } else { CellAlignment::Right });
    }
    let mut lines: Vec<String> = table.lines().map(|line| line.trim_end().to_owned()).collect();
    lines[1] = style.painted("2", &lines[1]);
    if !grid.footer.is_empty() {
        lines.insert(lines.len() - grid.footer.len(), lines[1].clone());
    }
    lines.join("\n")
}
