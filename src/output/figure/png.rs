//! A figure as PNG: its SVG, painted with a font that rocap carries.

use std::io;

use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{FontdbResolver, Options, Resolvers, Tree, fontdb};

use super::{Figure, svg};

/// Pixels for each unit of the SVG, so that it is sharp on a dense screen.
const SCALE: f32 = 2.0;

pub fn encoded(figure: &Figure) -> io::Result<Vec<u8>> {
    // The carried font has no Chinese, Japanese or Korean; the system's fonts supply what they can.
    let needs_more = figure.lines.iter().any(|line| line.name.contains(|c| c > '\u{58f}' && c != '…'));
    let font = FontdbResolver::new(move || {
        let mut fonts = fontdb::Database::new();
        fonts.load_font_data(dejavu::sans::regular().to_vec());
        if needs_more {
            fonts.load_system_fonts();
        }
        fonts
    });
    let resolvers = Resolvers { font: &font, ..Resolvers::default() };
    let tree = Tree::from_str(&svg::standalone(figure), &Options::default(), &resolvers).map_err(io::Error::other)?;
    let [width, height] = [tree.size().width(), tree.size().height()].map(|side| (side * SCALE) as u32);
    let mut pixmap = Pixmap::new(width, height).expect("a figure has an area");
    resvg::render(&tree, Transform::from_scale(SCALE, SCALE), &mut pixmap.as_mut());
    pixmap.encode_png().map_err(io::Error::other)
}
