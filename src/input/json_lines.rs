//! JSON Lines: one object a line, whose top-level keys are the columns.
//!
//! Values are only delimited here, not parsed, so unused ones cost little and Python's bare `NaN` is a missing value.

use std::ops::Range;

use foldhash::HashMap;

use super::cell::trimmed;
use super::convert::{Block, Converter};
use super::number::{Span, lone_byte, read_plain};
use super::pipeline::{self, Sink};
use super::sample::{Depth, Sample};
use super::text_blocks::{TextBlocks, line_at, line_breaks};
use super::{MOST_COLUMNS, too_many_columns};
use crate::error::Place;
use crate::phrase::quoted;
use crate::{Error, Result};

/// The keys of the first lines and their values; `None` if `head` is too short to tell.
pub fn sample(head: &[u8], whole: bool, depth: Depth) -> Result<Option<Sample>> {
    let lines = if whole { head } else { &head[..memchr::memrchr2(b'\n', b'\r', head).unwrap_or(0)] };
    if lines.is_empty() {
        return Ok(None);
    }
    let (mut keys, mut seen, mut at) = (Vec::new(), foldhash::HashSet::default(), skip_blank(lines, 0));
    // A key that differs on every line must not make the sample quadratic.
    for _ in 0..1000 {
        let mut note = |key: Range<usize>, _| {
            keys.extend(Some(string(&lines[key], &mut Vec::new()).to_vec()).filter(|key| seen.insert(key.clone())));
            (keys.len() <= MOST_COLUMNS).then_some(())
        };
        let Some(end) = object(lines, at, &mut note) else { break };
        at = skip_blank(lines, end);
        if keys.len() > 1000 {
            break;
        }
    }
    if keys.len() > MOST_COLUMNS {
        return Err(too_many_columns());
    }
    let names: Vec<String> = keys.iter().map(|key| String::from_utf8_lossy(key).into_owned()).collect();
    let mut parser = Parser::new(&names, &(0..names.len()).collect::<Vec<_>>());
    let (block, fault) = parser.parse(&lines[..if at == 0 { lines.len() } else { at }]);
    let sample = Sample::of(names, &block, whole && at == lines.len(), depth);
    match fault {
        Some(fault) if sample.rows() == 0 => Err(fault),
        _ => Ok(Some(Sample { fault, ..sample })),
    }
}

pub fn read<'a>(
    blocks: TextBlocks,
    names: &[String],
    used: &[usize],
    converter: impl Fn() -> Converter<'a> + Sync,
    sink: Sink,
) -> Result<()> {
    pipeline::run(
        blocks,
        sink,
        || (converter(), Parser::new(names, used)),
        |(converter, parser), block, outlet| {
            let text = block.text()?;
            let (objects, failure) = parser.parse(text);
            outlet.send(converter.convert(&objects, failure), line_breaks(text))
        },
    )
}

struct Parser {
    /// The place in a row of `spans` of each used key, and of each column.
    by_key: HashMap<Vec<u8>, usize>,
    by_column: Vec<usize>,
    /// The keys of the last line as written, each with its place. The next line nearly always repeats them.
    recent: Vec<(Vec<u8>, Option<usize>)>,
    starts: Vec<u32>,
    spans: Vec<[u32; 2]>,
}

struct Objects<'a> {
    text: &'a [u8],
    parser: &'a Parser,
}

impl Parser {
    fn new(names: &[String], used: &[usize]) -> Self {
        let (mut by_key, mut by_column) = (HashMap::default(), vec![0; names.len()]);
        for &column in used {
            let next = by_key.len();
            by_column[column] = *by_key.entry(names[column].clone().into_bytes()).or_insert(next);
        }
        Self { by_key, by_column, recent: Vec::new(), starts: Vec::new(), spans: Vec::new() }
    }

    /// The objects before the first malformed line, and what is wrong with that one.
    fn parse<'a>(&'a mut self, text: &'a [u8]) -> (Objects<'a>, Option<Error>) {
        self.starts.clear();
        self.spans.clear();
        let (mut at, mut failure) = (skip_blank(text, 0), None);
        while at < text.len() {
            let (first, mut position, mut repeated) = (self.spans.len(), 0, None);
            self.spans.resize(first + self.by_key.len(), [0; 2]);
            let end = object(text, at, &mut |key, value| {
                let key = &text[key];
                if self.recent.get(position).is_none_or(|(recent, _)| recent != key) {
                    self.recent.truncate(position);
                    self.recent.push((key.to_vec(), self.by_key.get(string(key, &mut Vec::new())).copied()));
                }
                if let Some(place) = self.recent[position].1
                    && std::mem::replace(&mut self.spans[first + place], [value.start as u32, value.end as u32])
                        != [0; 2]
                {
                    repeated = Some(key);
                    return None;
                }
                position += 1;
                Some(())
            });
            let Some(end) = end else {
                let line =
                    String::from_utf8_lossy(text[at..].split(|byte| b"\r\n".contains(byte)).next().unwrap_or_default());
                let error = match repeated {
                    Some(key) => Error::new(format!("the key {} is given twice", String::from_utf8_lossy(key)))
                        .remedy("keep one"),
                    None => Error::new(format!("{} is not a whole JSON object", quoted(&line)))
                        .remedy("write one object on each line; `jq -c .` does that"),
                };
                failure = Some(error.at(line_at(text, at)));
                break;
            };
            self.starts.push(at as u32);
            at = skip_blank(text, end);
        }
        (Objects { text, parser: self }, failure)
    }
}

#[inline]
fn skip(text: &[u8], mut at: usize, skipped: impl Fn(u8) -> bool) -> usize {
    while text.get(at).is_some_and(|&byte| skipped(byte)) {
        at += 1;
    }
    at
}

#[inline]
fn skip_blank(text: &[u8], at: usize) -> usize {
    skip(text, at, |byte| byte.is_ascii_whitespace())
}

/// Gives `member` each key and value of the object at `at`, which must end on its line, and returns its end.
#[inline]
fn object(text: &[u8], at: usize, member: &mut impl FnMut(Range<usize>, Range<usize>) -> Option<()>) -> Option<usize> {
    let spaces = |at| skip(text, at, |byte| byte == b' ' || byte == b'\t');
    let past = |at: usize, mark: u8| (text.get(at) == Some(&mark)).then(|| spaces(at + 1));
    let mut at = past(at, b'{')?;
    while text.get(at) == Some(&b'"') {
        let key = at..string_end(text, at)?;
        let start = past(spaces(key.end), b':')?;
        let end = value_end(text, start)?;
        member(key, start..end)?;
        at = spaces(end);
        match past(at, b',') {
            Some(next) => at = next,
            None => break,
        }
    }
    past(at, b'}')
}

#[inline]
fn string_end(text: &[u8], start: usize) -> Option<usize> {
    let mut at = start + 1;
    loop {
        at = skip(text, at, |byte| !matches!(byte, b'"' | b'\\' | b'\n' | b'\r'));
        match text.get(at..)? {
            [b'"', ..] => return Some(at + 1),
            [b'\\', escaped, ..] if !b"\r\n".contains(escaped) => at += 2,
            _ => return None,
        }
    }
}

#[inline]
fn value_end(text: &[u8], start: usize) -> Option<usize> {
    match *text.get(start)? {
        b'"' => string_end(text, start),
        b'[' | b'{' => {
            let (mut at, mut depth) = (start, 0usize);
            while at == start || depth > 0 {
                match *text.get(at)? {
                    b'"' => at = string_end(text, at)? - 1,
                    b'[' | b'{' => depth += 1,
                    b']' | b'}' => depth -= 1,
                    b'\n' | b'\r' => return None,
                    _ => {}
                }
                at += 1;
            }
            Some(at)
        }
        _ => {
            // Whole words of digits and points are passed at once.
            let only_digits = |word: &[u8; 8]| {
                let word = u64::from_le_bytes(*word);
                (word.wrapping_sub(u64::from_ne_bytes([b'-'; 8]))
                    | word.wrapping_add(u64::from_ne_bytes([0x7f - b'9'; 8])))
                    & u64::from_ne_bytes([0x80; 8])
            };
            let mut at = start;
            while let Some(others) = text[at..].first_chunk().map(only_digits) {
                at += others.trailing_zeros() as usize / 8;
                if others != 0 {
                    break;
                }
            }
            Some(skip(text, at, |byte| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'+' | b'-')))
                .filter(|&end| end > start)
        }
    }
}

/// A value without its quotes and escapes.
#[inline]
fn string<'a>(raw: &'a [u8], scratch: &'a mut Vec<u8>) -> &'a [u8] {
    match raw {
        [b'"', inner @ .., b'"'] if !inner.contains(&b'\\') => trimmed(inner),
        [b'"', inner @ .., b'"'] => {
            *scratch = serde_json::from_slice::<String>(raw).map_or_else(|_| inner.to_vec(), String::into_bytes);
            trimmed(scratch)
        }
        b"null" => b"",
        // Writing the list out again undoes the escapes in its strings.
        [b'[', ..] if raw.contains(&b'\\') => {
            *scratch = serde_json::from_slice::<serde_json::Value>(raw)
                .map_or_else(|_| raw.to_vec(), |list| list.to_string().into_bytes());
            scratch
        }
        _ => raw,
    }
}

impl Objects<'_> {
    #[inline(always)]
    fn span(&self, row: usize, column: usize) -> Range<usize> {
        let [start, end] = self.parser.spans[row * self.parser.by_key.len() + self.parser.by_column[column]];
        start as usize..end as usize
    }

    #[inline]
    fn each_span(&self, columns: &[usize], mut visit: impl FnMut(Span)) {
        for row in self.parser.spans.chunks_exact(self.parser.by_key.len().max(1)).take(self.rows()) {
            columns.iter().for_each(|&column| visit(row[self.parser.by_column[column]]));
        }
    }
}

impl Block for Objects<'_> {
    fn rows(&self) -> usize {
        self.parser.starts.len()
    }

    #[inline]
    fn text<'a>(&'a self, row: usize, column: usize, scratch: &'a mut Vec<u8>) -> &'a [u8] {
        string(&self.text[self.span(row, column)], scratch)
    }

    fn numbers(&self, columns: &[usize], point: u8, numbers: &mut Vec<f64>) {
        let mut spans = Vec::with_capacity(self.rows() * columns.len());
        self.each_span(columns, |span| spans.push(span));
        read_plain(self.text, &spans, point, numbers);
    }

    fn bytes(&self, columns: &[usize], bytes: &mut Vec<u8>) {
        self.each_span(columns, |span| bytes.push(lone_byte(self.text, span)));
    }

    fn place(&self, row: usize, _column: usize) -> Place {
        line_at(self.text, self.parser.starts[row] as usize)
    }
}
