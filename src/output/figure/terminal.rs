//! A figure in Braille dots, eight to a character.

use unicode_width::UnicodeWidthStr;

use super::{Figure, Line};
use crate::output::Style;
use crate::phrase::shortened;

const ROWS: usize = 21;
const MOST_COLUMNS: usize = 66;
/// The nearest of the 256 terminal colours to those of the images.
const COLOURS: [&str; 7] = ["38;5;32", "38;5;166", "38;5;36", "38;5;175", "38;5;178", "38;5;117", "38;5;245"];
const FAINT: &str = "2";
/// The bit of each dot, by column and row.
const DOTS: [[u8; 4]; 2] = [[0x01, 0x02, 0x04, 0x40], [0x08, 0x10, 0x20, 0x80]];

#[derive(Clone, Copy, Default)]
struct Cell {
    dots: u8,
    letter: Option<char>,
    colour: Option<usize>,
}

struct Canvas {
    columns: usize,
    cells: Vec<Cell>,
}

impl Canvas {
    /// The dot of a position. The ends fall in the middle of the outer characters, where the ticks are.
    fn dot(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        [x * (2 * self.columns - 1) as f64, 1.5 + (1.0 - y) * (4 * ROWS - 4) as f64]
    }

    fn cell(&mut self, dot: [f64; 2]) -> (&mut Cell, u8) {
        let [x, y] = dot.map(|place| place.round() as usize);
        (&mut self.cells[y / 4 * self.columns + x / 2], DOTS[x % 2][y % 4])
    }

    /// Returns the dots that the line passes through.
    fn draw(&mut self, line: &Line) -> Vec<[f64; 2]> {
        let mut dots = Vec::new();
        if line.filled {
            self.fill(line);
            return dots;
        }
        for ends in line.points.windows(2) {
            let ([x, y], [to_x, to_y]) = (self.dot(ends[0]), self.dot(ends[1]));
            let steps = (to_x - x).abs().max((to_y - y).abs()).ceil().max(1.0);
            dots.extend(
                (0..=steps as usize)
                    .map(|step| step as f64 / steps)
                    .map(|share| [x + (to_x - x) * share, y + (to_y - y) * share].map(f64::round)),
            );
        }
        dots.dedup();
        for &dot in dots.iter().step_by(if line.dashed { 3 } else { 1 }) {
            let (cell, bit) = self.cell(dot);
            (cell.dots, cell.colour) = (cell.dots | bit, line.colour.or(cell.colour));
        }
        dots
    }

    /// Shades the columns under a histogram, and darker where two overlap.
    fn fill(&mut self, line: &Line) {
        for column in 0..self.columns {
            let x = (column as f64 + 0.5) / self.columns as f64;
            let bar = line.points.windows(2).find(|ends| (ends[0][0] <= x) != (ends[1][0] <= x));
            let height = bar.map_or(0.0, |ends| ends[0][1]);
            let rows = if height > 0.0 { 1 + (height * (ROWS - 1) as f64).round() as usize } else { 0 };
            for cell in self.cells.iter_mut().skip(column).step_by(self.columns).skip(ROWS - rows) {
                *cell = Cell {
                    dots: 0,
                    letter: Some(if cell.letter.is_some() { '▒' } else { shade(line) }),
                    colour: line.colour,
                };
            }
        }
    }

    fn write(&mut self, dot: [f64; 2], letter: char, colour: Option<usize>) {
        *self.cell(dot).0 = Cell { dots: 0, letter: Some(letter), colour };
    }
}

pub fn drawn(figure: &Figure, style: &Style) -> String {
    let margin = figure.axes[1].ticks.iter().map(|(_, label)| label.len()).max().unwrap_or(0);
    let columns = style.width.saturating_sub(margin + 5).clamp(20, MOST_COLUMNS);
    let mut canvas = Canvas { columns, cells: vec![Cell::default(); columns * ROWS] };
    let mut paths: Vec<_> = figure.lines.iter().rev().map(|line| canvas.draw(line)).collect();
    paths.reverse();
    // Without colour, letters tell the lines apart.
    let is_named = |line: &Line| line.colour.is_some() && !line.name.is_empty() && !line.filled;
    let named = figure.lines.iter().filter(|line| is_named(line)).count();
    let letter = |index: usize| {
        (!style.colour && named > 1 && is_named(&figure.lines[index])).then(|| char::from(b'a' + index as u8))
    };
    for (index, dots) in paths.iter().enumerate().filter(|(_, dots)| !dots.is_empty()) {
        for part in 1..4 {
            let along = dots.len() * (part * named + index) / (4 * named.max(1) + 1);
            letter(index).into_iter().for_each(|letter| canvas.write(dots[along], letter, None));
        }
    }
    figure.marks.iter().for_each(|mark| canvas.write(canvas.dot(mark.position), digit(mark.key), Some(mark.colour)));

    let paint = |colour: Option<usize>, text: &str| style.painted(colour.map_or(FAINT, |colour| COLOURS[colour]), text);
    let mut lines = vec![style.painted("1", &figure.title), figure.axes[1].label.to_owned()];
    for (row, cells) in canvas.cells.chunks(columns).enumerate() {
        let tick = figure.axes[1].ticks.iter().find(|(at, _)| canvas.dot([0.0, *at])[1].round() as usize / 4 == row);
        let shown =
            |cell: &Cell| match cell.letter.or(char::from_u32(0x2800 + u32::from(cell.dots)).filter(|_| cell.dots > 0))
            {
                Some(symbol) => paint(cell.colour, &symbol.to_string()),
                None => " ".to_owned(),
            };
        let (label, axis) = tick.map_or(("", '│'), |(_, label)| (label, '┤'));
        lines.push(
            format!("{label:>margin$} {axis}{}", cells.iter().map(shown).collect::<String>()).trim_end().to_owned(),
        );
    }
    lines.extend(lower_axis(figure, &canvas, margin + 2));
    for (index, line) in figure.lines.iter().enumerate().filter(|(_, line)| !line.name.is_empty()) {
        let sample = match letter(index) {
            Some(letter) => format!("{letter} "),
            None if line.filled => String::from_iter([shade(line); 2]),
            None => if line.dashed { "⠂⠐" } else { "⠒⠒" }.to_owned(),
        };
        let name = shortened(&line.name, style.width.saturating_sub(margin + line.value.width() + 7).max(12));
        lines.push(
            format!("{:margin$}  {} {name}  {}", "", paint(line.colour, &sample), line.value).trim_end().to_owned(),
        );
    }
    let indent = " ".repeat(margin + 2);
    lines.extend(
        figure
            .keys
            .iter()
            .enumerate()
            .map(|(index, key)| style.wrapped(&format!("{}  {key}", digit(index)), &indent, &indent)),
    );
    lines.extend(figure.remark.iter().map(|remark| style.wrapped(remark, &indent, &indent)));
    lines.join("\n")
}

fn shade(line: &Line) -> char {
    if line.dashed { '░' } else { '█' }
}

fn digit(key: usize) -> char {
    char::from_digit(key as u32 + 1, 10).unwrap_or('*')
}

/// The axis, its ticks and its label, for a canvas that starts `left` columns in.
fn lower_axis(figure: &Figure, canvas: &Canvas, left: usize) -> [String; 3] {
    let (mut rule, mut labels) = (vec!['─'; canvas.columns], String::new());
    for (at, label) in &figure.axes[0].ticks {
        let column = canvas.dot([*at, 0.0])[0].round() as usize / 2;
        let start = (left + column)
            .saturating_sub(label.len() / 2)
            .min((left + canvas.columns + 2).saturating_sub(label.len()));
        if start > labels.len() || labels.is_empty() {
            rule[column] = '┬';
            labels = format!("{labels:start$}{label}");
        }
    }
    let title = format!("{:left$}{:^width$}", "", figure.axes[0].label, width = canvas.columns);
    [format!("{:>left$}{}", '└', String::from_iter(rule)), labels, title.trim_end().to_owned()]
}
