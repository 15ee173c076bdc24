//! Opens a file or stdin, and knows its format by its first bytes.

use std::fs::{self, File};
use std::io::{self, Cursor, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::columns::Layout;
use super::convert::Converter;
use super::delimited::{self, Dialect};
use super::parquet::ParquetFile;
use super::pipeline::Sink;
use super::sample::{Depth, Sample};
use super::text_blocks::{TextBlocks, unreadable};
use super::{Options, json_lines};
use crate::phrase::nearest;
use crate::{Error, Result, progress};

pub struct Source {
    pub name: String,
    pub sample: Sample,
    format: Format,
}

enum Format {
    Delimited(TextBlocks, Dialect),
    JsonLines(TextBlocks),
    Parquet(ParquetFile),
}

pub fn display_name(path: &Path) -> String {
    if path == Path::new("-") { "stdin".to_owned() } else { path.display().to_string() }
}

impl Source {
    pub fn open(path: &Path, options: &Options, depth: Depth) -> Result<Self> {
        let name = display_name(path);
        let (sample, format) = recognise(path, options, depth).map_err(|error| error.in_file(&name))?;
        Ok(Self { name, sample, format })
    }

    pub fn has_rows(&self) -> bool {
        match &self.format {
            Format::Parquet(file) => file.has_rows(),
            Format::Delimited(..) | Format::JsonLines(_) => self.sample.rows() > 0,
        }
    }

    pub fn names(&self) -> Vec<String> {
        self.sample.columns.iter().map(|column| column.name.clone()).collect()
    }

    pub fn read<'a>(self, layout: &Layout, converter: impl Fn() -> Converter<'a> + Sync, sink: Sink) -> Result<()> {
        match self.format {
            Format::Delimited(blocks, dialect) => delimited::read(blocks, &dialect, converter, sink),
            Format::JsonLines(blocks) => {
                let keys: Vec<String> = self.sample.columns.into_iter().map(|column| column.header).collect();
                json_lines::read(blocks, &keys, &layout.used(), converter, sink)
            }
            Format::Parquet(file) => file.read(&layout.used(), converter, sink),
        }
    }
}

fn recognise(path: &Path, options: &Options, depth: Depth) -> Result<(Sample, Format)> {
    let file =
        if path == Path::new("-") { None } else { Some(File::open(path).map_err(|error| cannot_open(path, error))?) };
    let seekable = file
        .as_ref()
        .filter(|file| file.metadata().is_ok_and(|metadata| metadata.is_file()))
        .and_then(|file| file.try_clone().ok());
    let mut raw: Box<dyn Read + Send> = match file {
        Some(file) => Box::new(Counted(widened(file))),
        None => Box::new(Counted(widened(io::stdin()))),
    };
    let mut magic = Vec::new();
    (&mut raw).take(6).read_to_end(&mut magic).map_err(unreadable)?;
    let mut raw = Cursor::new(magic.clone()).chain(raw);
    let buffered = |raw| io::BufReader::with_capacity(1 << 17, raw);
    let bytes: Box<dyn Read + Send> = match magic[..] {
        [b'P', b'A', b'R', b'1', ..] => {
            // Its index is at the end, so a stream has to be stored first.
            let stored = || tempfile::tempfile().and_then(|mut file| io::copy(&mut raw, &mut file).map(|_| file));
            let cannot_store = |error| {
                Error::new(format!("cannot keep the Parquet stream in a temporary file: {error}"))
                    .remedy("pass it as a file, or set TMPDIR")
            };
            let file = ParquetFile::open(seekable.map_or_else(stored, Ok).map_err(cannot_store)?)?;
            return Ok((file.sample(depth)?, Format::Parquet(file)));
        }
        [0x1f, 0x8b, ..] => Box::new(flate2::bufread::MultiGzDecoder::new(buffered(raw))),
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
            Box::new(zstd::Decoder::with_buffer(buffered(raw)).map_err(unreadable)?)
        }
        _ => Box::new(raw),
    };
    let mut blocks =
        TextBlocks::new(Box::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes)));
    let (sample, dialect) = blocks.look_ahead(|head, whole| {
        refuse_other_formats(head)?;
        match head.trim_ascii_start() {
            [b'{', rest @ ..] if rest.trim_ascii_start().starts_with(b"\"") => {
                Ok(json_lines::sample(head, whole, depth)?.map(|sample| (sample, None)))
            }
            _ => Ok(Dialect::of(head, whole, options, depth)?.map(|(dialect, sample)| (sample, Some(dialect)))),
        }
    })?;
    Ok(match dialect {
        Some(dialect) => (sample, Format::Delimited(blocks, dialect)),
        None => (sample, Format::JsonLines(blocks)),
    })
}

fn refuse_other_formats(head: &[u8]) -> Result<()> {
    let (format, remedy) = match head {
        [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => {
            ("a spreadsheet or a zip archive", "save it as CSV, or pipe it through `unzip -p`")
        }
        [b'B', b'Z', b'h', b'1'..=b'9', b'1', ..] | [0xfd, b'7', b'z', b'X', b'Z', ..] => {
            ("compressed with bzip2 or xz", "pipe it through bzcat or xzcat")
        }
        [b'P', b'A', b'R', b'1', ..] => ("a Parquet file inside gzip or zstd", "pipe it through zcat or zstdcat"),
        [b'[', rest @ ..] if rest.trim_ascii_start().starts_with(b"{") => {
            ("one JSON array", "pipe it through `jq -c '.[]'` to get JSON Lines")
        }
        _ if 8 * head.iter().take(512).filter(|&&byte| byte == 0).count() > head.len().min(512) => {
            ("binary, or UTF-16 without a byte-order mark", "save it as UTF-8 text or as Parquet")
        }
        _ => return Ok(()),
    };
    Err(Error::new(format!("it is {format}, which rocap does not read")).remedy(remedy))
}

fn cannot_open(path: &Path, error: io::Error) -> Error {
    let folder = path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let names: Vec<String> = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .take(10_000)
        .map(|entry| entry.file_name().to_string_lossy().into_owned())
        .collect();
    let near = nearest(&path.file_name().unwrap_or_default().to_string_lossy(), names.iter().map(String::as_str))
        .filter(|_| error.kind() == io::ErrorKind::NotFound);
    Error::new(format!("cannot open it: {error}")).remedy(near.map_or_else(
        || "check the path".to_owned(),
        |near| format!("did you mean {}?", path.with_file_name(near).display()),
    ))
}

/// A larger pipe lets its writer run on while a block is parsed. Anything else refuses, harmlessly.
#[cfg(target_os = "linux")]
fn widened<T: std::os::fd::AsFd>(stream: T) -> T {
    let _ = rustix::pipe::fcntl_setpipe_size(&stream, 1 << 20);
    stream
}

#[cfg(not(target_os = "linux"))]
fn widened<T>(stream: T) -> T {
    stream
}

struct Counted<R>(R);

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&count| progress::advance(count as u64))
    }
}
