//! Comma, tab, semicolon, bar or space separated text.

mod dialect;
mod grid;
mod header;
mod scan;
mod squeeze;

#[cfg(any(test, fuzzing))]
pub mod reference;

pub(super) use dialect::Dialect;
pub(super) use scan::last_break;

use super::convert::Converter;
use super::pipeline::{self, Sink};
use super::text_blocks::TextBlocks;
use crate::Result;
use grid::GridBuffers;
use squeeze::squeeze;

pub(super) fn read<'a>(
    mut blocks: TextBlocks,
    dialect: &Dialect,
    converter: impl Fn() -> Converter<'a> + Sync,
    mut sink: Sink,
) -> Result<()> {
    blocks.skip(dialect.start);
    blocks.delimiter = Some(dialect.delimiter);
    sink.earlier = dialect.lines_before;
    let state = || (converter(), GridBuffers::default(), Vec::new());
    pipeline::run(blocks, sink, state, |(converter, buffers, squeezed), block, outlet| {
        let mut text = block.text()?;
        if dialect.delimiter == b' ' {
            text = squeeze(text, squeezed);
        }
        let (grid, failure) = buffers.grid(text, dialect.delimiter, dialect.width, &dialect.header);
        let batch = converter.convert(&grid, failure);
        outlet.send(batch, buffers.split.lines)
    })
}
