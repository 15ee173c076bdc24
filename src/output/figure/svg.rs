//! A figure as SVG. The template escapes all its text.

use std::borrow::Borrow;
use std::fmt::Write;

use askama::Template;
use unicode_width::UnicodeWidthChar;

use super::{COLOURS, Figure, Line};
use crate::phrase::shortened;

const WIDTH: f64 = 560.0;
const LEFT: f64 = 78.0;
const TOP: f64 = 44.0;
const SIDES: [f64; 2] = [450.0, 400.0];
/// The height of a line of the legend.
const LEADING: f64 = 20.0;
/// The room for the text of a line of the legend.
const LEGEND: f64 = SIDES[0] - 32.0;

#[derive(Template)]
#[template(path = "figure.svg")]
struct Svg<'a> {
    figure: &'a Figure,
    /// Inside a page, which sets the colours of the paper and the ink.
    inline: bool,
}

pub fn standalone(figure: &Figure) -> String {
    Svg { figure, inline: false }.to_string()
}

pub fn inline(figure: &Figure) -> String {
    Svg { figure, inline: true }.to_string()
}

/// The pixel of a position in the unit square.
pub fn pixel([x, y]: [f64; 2]) -> [f64; 2] {
    [LEFT + x * SIDES[0], TOP + (1.0 - y) * SIDES[1]].map(|pixel| (pixel * 10.0).round() / 10.0)
}

pub fn colour(index: usize) -> String {
    let [red, green, blue] = COLOURS[index];
    format!("#{red:02x}{green:02x}{blue:02x}")
}

impl Svg<'_> {
    fn x(&self, share: &f64) -> f64 {
        pixel([*share, 0.0])[0]
    }

    fn y(&self, share: &f64) -> f64 {
        pixel([0.0, *share])[1]
    }

    fn colour(&self, index: &usize) -> String {
        colour(*index)
    }

    fn stroke(&self, line: &Line) -> String {
        line.colour.map_or_else(|| "#999999".to_owned(), colour)
    }

    fn points(&self, line: &Line) -> String {
        line.points.iter().map(|&point| pixel(point)).fold(String::new(), |mut text, [x, y]| {
            write!(text, "{x},{y} ").expect("a string takes any text");
            text
        })
    }

    /// The baseline of a line of the legend.
    fn row(&self, index: impl Borrow<usize>) -> f64 {
        TOP + SIDES[1] + 72.0 + LEADING * *index.borrow() as f64
    }

    fn rows(&self) -> usize {
        self.figure.legend().count() + self.figure.keys.len() + usize::from(self.figure.remark.is_some())
    }

    fn name(&self, line: &Line) -> String {
        fitted(&line.name, LEGEND - width(&line.value) - 12.0)
    }

    fn fitted(&self, text: &str) -> String {
        fitted(text, LEGEND)
    }
}

fn fitted(text: &str, room: f64) -> String {
    (1..100).rev().map(|columns| shortened(text, columns)).find(|short| width(short) <= room).unwrap_or_default()
}

/// A generous guess, since the reader's font is not known.
fn width(text: &str) -> f64 {
    let of = |c: char| match c {
        'm' | 'w' | 'M' | 'W' | '%' | '@' | '…' | '\u{590}'.. => {
            13.0 * c.width().map_or(0.0, |columns| columns.min(1) as f64)
        }
        ' ' | '.' | ',' | ':' | 'i' | 'l' | 'j' | 't' | 'f' | 'r' => 5.5,
        _ if c.is_uppercase() => 10.5,
        _ if c.is_ascii() => 8.3,
        _ => 9.3,
    };
    text.chars().map(of).sum()
}
