//! Streams the points of curves as CSV, TSV or JSON.

use std::io::{self, Write};
use std::ops::Range;

use super::spreadsheet::{inert, writer};
use crate::evaluation::Series;
use crate::metrics::{CurveKind, Vertex};
use crate::ranking::Totals;
use crate::score::Polarity;
use crate::{Error, Result, parallel};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Syntax {
    Delimited(u8),
    Json,
}

/// Writes every series, with at most `most` points each. The outer error is the writer's, and the inner the data's.
pub fn write(
    out: &mut (dyn Write + Send),
    syntax: Syntax,
    kind: CurveKind,
    series: &[Series],
    most: Option<usize>,
) -> io::Result<Result<()>> {
    let mut writer = CurveWriter::new(out, syntax, kind, series)?;
    for series in series {
        writer.begin(series)?;
        let mut written = Ok(());
        let read = series.curve(kind, most, &mut |vertices, totals| {
            written = writer.points(vertices, totals);
            written.as_ref().map_err(|error| Error::new(error.to_string())).copied()
        });
        written?;
        if read.is_err() {
            return Ok(read);
        }
    }
    writer.finish().map(Ok)
}

/// Writes each curve in turn: `begin`, then `points` any number of times.
struct CurveWriter<W> {
    out: W,
    syntax: Syntax,
    kind: CurveKind,
    polarity: Polarity,
    has_classes: bool,
    /// The text before each of a point's three numbers, and after the last.
    joints: [Vec<u8>; 4],
    curves: usize,
    has_points: bool,
}

impl<W: Write> CurveWriter<W> {
    /// Writes the header that suits all of `series`.
    fn new(out: W, syntax: Syntax, kind: CurveKind, series: &[Series]) -> io::Result<Self> {
        let (first, [x, y]) = (&series[0], kind.axes());
        let has_classes = series.iter().any(|series| series.class().is_some());
        let polarity = first.data.about.polarity;
        let mut this =
            Self { out, syntax, kind, polarity, has_classes, joints: Default::default(), curves: 0, has_points: false };
        match syntax {
            Syntax::Delimited(delimiter) => {
                let names = [first.model().map(|_| "model"), has_classes.then_some("class")].into_iter().flatten();
                let names = names.chain(first.data.about.groups.columns.iter().map(String::as_str));
                this.out.write_all(&record(names.chain(["threshold", x, y]), delimiter)?)?;
                this.joints = [Vec::new(), vec![delimiter], vec![delimiter], vec![b'\n']];
            }
            Syntax::Json => {
                write!(this.out, "{{\"version\": 1, \"curves\": [")?;
                this.joints = [
                    ",\n  {\"threshold\": ".to_owned(),
                    format!(", \"{x}\": "),
                    format!(", \"{y}\": "),
                    "}".to_owned(),
                ]
                .map(String::into_bytes);
            }
        }
        Ok(this)
    }

    fn begin(&mut self, series: &Series) -> io::Result<()> {
        let (groups, model) = (&series.data.about.groups, series.model());
        let values: Vec<_> = series.group.into_iter().flat_map(|code| groups.values(code)).collect();
        match self.syntax {
            Syntax::Delimited(delimiter) => {
                let class = self.has_classes.then(|| series.class().unwrap_or(""));
                let names: Vec<&str> = [model.as_deref(), class]
                    .into_iter()
                    .flatten()
                    .chain(values.iter().map(|value| &**value))
                    .collect();
                // With two empty cells added, the record ends in a delimiter to keep and two bytes to drop.
                self.joints[0] = record(names.into_iter().chain(["", ""]), delimiter)?;
                self.joints[0].truncate(self.joints[0].len() - 2);
            }
            Syntax::Json => {
                write!(self.out, "{}\n{{", if self.curves > 0 { "]}," } else { "" })?;
                let group: serde_json::Map<_, _> =
                    groups.columns.iter().cloned().zip(values.into_iter().map(Into::into)).collect();
                let names: [(&str, Option<serde_json::Value>); 3] = [
                    ("model", model.map(Into::into)),
                    ("class", series.class().map(Into::into)),
                    ("group", series.group.map(|_| group.into())),
                ];
                names
                    .into_iter()
                    .try_for_each(|(key, name)| name.map_or(Ok(()), |name| write!(self.out, "\"{key}\": {name}, ")))?;
                write!(self.out, "\"points\": [")?;
            }
        }
        (self.curves, self.has_points) = (self.curves + 1, false);
        Ok(())
    }

    fn points(&mut self, vertices: &[Vertex], totals: &Totals) -> io::Result<()> {
        const SHARE: usize = 1 << 12;
        let (joints, kind, polarity, is_json) = (&self.joints, self.kind, self.polarity, self.syntax == Syntax::Json);
        let text = |range: Range<usize>| {
            let some = &vertices[range];
            let (mut text, mut digits) = (
                Vec::with_capacity(some.len() * (64 + joints.iter().map(Vec::len).sum::<usize>())),
                zmij::Buffer::new(),
            );
            for vertex in some {
                text.extend_from_slice(&joints[0]);
                match vertex.key.map(|key| polarity.score(key)) {
                    Some(score) if is_json && score.is_infinite() => text.extend(format!("\"{score}\"").bytes()),
                    Some(score) => text.extend_from_slice(digits.format(score).as_bytes()),
                    None => text.extend_from_slice(if is_json { b"null" } else { b"" }),
                }
                for (joint, number) in joints[1..].iter().zip(kind.position(vertex, totals)) {
                    text.extend_from_slice(joint);
                    text.extend_from_slice(digits.format(number).as_bytes());
                }
                text.extend_from_slice(&joints[3]);
            }
            text
        };
        for text in parallel::map_ranges(vertices.len(), SHARE, vertices.len(), text) {
            // A JSON list has no comma before its first item.
            self.out.write_all(&text[usize::from(is_json && !self.has_points)..])?;
            self.has_points = true;
        }
        Ok(())
    }

    fn finish(mut self) -> io::Result<()> {
        if self.syntax == Syntax::Json {
            writeln!(self.out, "]}}]}}")?;
        }
        self.out.flush()
    }
}

fn record<'a>(cells: impl Iterator<Item = &'a str>, delimiter: u8) -> io::Result<Vec<u8>> {
    let mut writer = writer(delimiter, Vec::new());
    writer.write_record(cells.map(|cell| inert(cell).into_owned()))?;
    writer.into_inner().map_err(|error| error.into_error())
}
