//! Streams the points of curves as CSV, TSV or JSON.

use std::io::{self, Write};
use std::ops::Range;

use super::spreadsheet::Quoter;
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
    /// `None` for JSON.
    quoter: Option<Quoter>,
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
        let mut this = Self {
            out,
            quoter: None,
            kind,
            polarity,
            has_classes,
            joints: Default::default(),
            curves: 0,
            has_points: false,
        };
        match syntax {
            Syntax::Delimited(delimiter) => {
                let names = [first.model().map(|_| "model"), has_classes.then_some("class")].into_iter().flatten();
                let names = names.chain(first.data.about.groups.columns.iter().map(String::as_str));
                this.quoter.insert(Quoter::new(delimiter)).header(names.chain(["threshold", x, y]), &mut this.out)?;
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
        match &mut self.quoter {
            Some(quoter) => {
                let class = self.has_classes.then(|| series.class().unwrap_or(""));
                let names = [model.as_deref(), class].into_iter().flatten().chain(values.iter().map(|value| &**value));
                self.joints[0].clear();
                quoter.names(names, &mut self.joints[0])?;
            }
            None => {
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
        let (joints, kind, polarity, is_json) = (&self.joints, self.kind, self.polarity, self.quoter.is_none());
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
        parallel::write_lines(vertices.len(), text, |text| {
            // A JSON list has no comma before its first item.
            let is_first = !std::mem::replace(&mut self.has_points, true);
            self.out.write_all(&text[usize::from(is_json && is_first)..])
        })
    }

    fn finish(mut self) -> io::Result<()> {
        if self.quoter.is_none() {
            writeln!(self.out, "]}}]}}")?;
        }
        self.out.flush()
    }
}
