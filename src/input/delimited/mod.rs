//! Comma, tab, semicolon, bar or space separated text.

mod dialect;
mod grid;
mod header;
mod scan;

#[cfg(any(test, fuzzing))]
pub mod reference;

pub(super) use dialect::Dialect;
pub(super) use scan::last_break;

use super::convert::Converter;
use super::pipeline::{self, Sink};
use super::text_blocks::TextBlocks;
use crate::Result;
use grid::GridBuffers;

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

/// Text aligned with spaces and tabs, with one space left between cells and none at the ends of lines.
fn squeeze<'a>(text: &[u8], squeezed: &'a mut Vec<u8>) -> &'a [u8] {
    squeezed.resize(text.len() + 1, 0);
    let (mut end, mut previous, mut quoted, mut just_closed) = (0, b'\n', false, false);
    for &byte in text {
        let byte = if byte == b'\t' && !quoted { b' ' } else { byte };
        let after_gap = matches!(previous, b' ' | b'\n' | b'\r');
        let toggles = byte == b'"' && (quoted || after_gap || just_closed);
        (just_closed, quoted) = (toggles && quoted, quoted ^ toggles);
        end -= usize::from(!quoted & (previous == b' ') & matches!(byte, b'\n' | b'\r'));
        squeezed[end] = byte;
        let dropped = !quoted & after_gap & (byte == b' ');
        end += usize::from(!dropped);
        previous = if dropped { previous } else { byte };
    }
    &squeezed[..end - usize::from(!quoted && previous == b' ')]
}
