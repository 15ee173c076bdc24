//! A figure as SVG. The template escapes all its text.

use std::borrow::Borrow;
use std::fmt::Write;

use askama::Template;

use super::{COLOURS, Figure, Line};
use crate::phrase::shortened;

const WIDTH: f64 = 560.0;
const LEFT: f64 = 78.0;
const TOP: f64 = 44.0;
const SIDES: [f64; 2] = [450.0, 400.0];
/// The height of a line of the legend.
const LEADING: f64 = 20.0;
/// The terminal columns that fit in a line of the legend.
const LEGEND_COLUMNS: usize = 58;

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
        // Capitals are about a third wider than other letters.
        let capitals = line.name.chars().filter(|c| c.is_uppercase() || matches!(c, 'm' | 'w')).count();
        let room = LEGEND_COLUMNS.saturating_sub(line.value.len() + 3);
        shortened(&line.name, room - (room * capitals / line.name.chars().count().max(1)) * 2 / 5)
    }

    fn fitted(&self, text: &str) -> String {
        shortened(text, LEGEND_COLUMNS + 8)
    }
}
