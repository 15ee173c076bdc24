//! A picture as lines in the unit square, and the three ways to draw it.

mod curves;
mod distributions;
pub mod png;
pub mod svg;
pub mod terminal;

pub use curves::{curves, place};
pub use distributions::distributions;

/// Paul Tol's and Okabe and Ito's colours that colour-blind readers can tell apart, on white and on black.
const COLOURS: [[u8; 3]; 7] =
    [[0, 114, 178], [213, 94, 0], [0, 158, 115], [204, 121, 167], [230, 159, 0], [86, 180, 233], [136, 136, 136]];

pub struct Figure {
    pub title: String,
    pub axes: [Axis; 2],
    pub lines: Vec<Line>,
    /// Each is numbered by its key.
    pub marks: Vec<Mark>,
    /// What the marks with each number stand for.
    pub keys: Vec<String>,
    pub remark: Option<String>,
}

pub struct Axis {
    pub label: &'static str,
    pub ticks: Vec<(f64, String)>,
}

pub struct Line {
    /// A line with no name is not in the legend.
    pub name: String,
    pub value: String,
    /// A chance line has none.
    pub colour: Option<usize>,
    pub dashed: bool,
    pub filled: bool,
    pub points: Vec<[f64; 2]>,
}

pub struct Mark {
    pub position: [f64; 2],
    pub colour: usize,
    pub key: usize,
}

impl Figure {
    fn legend(&self) -> impl Iterator<Item = &Line> {
        self.lines.iter().filter(|line| !line.name.is_empty())
    }
}
