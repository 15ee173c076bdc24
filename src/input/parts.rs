//! A data set as the files that it is made of.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::Options;
use super::columns::{Layout, Reading};
use super::convert::{Batch, Converter};
use super::pipeline::Sink;
use super::sample::{Depth, Sample};
use super::source::{Source, display_name};
use super::text_blocks::unreadable;
use crate::phrase::quoted;
use crate::progress::{self, Stage};
use crate::{Error, Result};

/// One data set: a file, a directory of parts, or several of those pooled. `-` is stdin.
#[derive(Clone, Debug)]
pub struct Input(pub Vec<PathBuf>);

/// A data set whose first rows have been looked at.
pub struct Parts {
    pub name: String,
    /// The first part that has rows.
    first: Source,
    rest: Vec<PathBuf>,
}

impl Input {
    pub fn name(&self) -> String {
        match &self.0[..] {
            [first, _, _, _, ..] => format!("{} + {} more", display_name(first), self.0.len() - 1),
            paths => paths.iter().map(|path| display_name(path)).collect::<Vec<_>>().join(" + "),
        }
    }

    pub(super) fn open(&self, options: &Options) -> Result<Parts> {
        let mut paths = Vec::new();
        self.0.iter().try_for_each(|path| list(path, &mut paths, 0))?;
        progress::begin(Stage::Reading(
            paths.iter().map(|path| fs::metadata(path).ok().filter(fs::Metadata::is_file).map(|file| file.len())).sum(),
        ));
        let mut paths = paths.into_iter();
        for path in paths.by_ref() {
            let first = Source::open(&path, options, Depth::FirstRows)?;
            if first.has_rows() {
                return Ok(Parts { name: self.name(), first, rest: paths.collect() });
            }
        }
        Err(Error::new("there are no rows")
            .in_file(&self.name())
            .remedy("check the step that wrote it; rocap needs a label and a score on each row"))
    }
}

/// Appends `path`, or the files under it in order of name.
pub fn list(path: &Path, files: &mut Vec<PathBuf>, depth: usize) -> Result<()> {
    if !path.is_dir() || path == Path::new("-") {
        files.push(path.to_owned());
        return Ok(());
    }
    let refused = |error| unreadable(error).in_file(&display_name(path));
    if depth > 16 {
        return Err(Error::new("the directories are nested too deeply, or link to one another")
            .in_file(&display_name(path))
            .remedy("name the files themselves, with --pool"));
    }
    let mut entries = fs::read_dir(path)
        .and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>())
        .map_err(refused)?;
    entries.sort();
    entries
        .iter()
        .filter(|name| !matches!(name.as_encoded_bytes().first(), Some(b'_' | b'.')))
        .try_for_each(|name| list(&path.join(name), files, depth + 1))
}

impl Parts {
    pub fn sample(&self) -> &Sample {
        &self.first.sample
    }

    /// Gives `take` each batch in order, with its file and the lines or rows before it there.
    pub fn read(
        self,
        layout: &Layout,
        reading: &Reading,
        options: &Options,
        take: &mut (dyn FnMut(&mut Batch, &str, u64) -> Result<()> + Send),
    ) -> Result<()> {
        let (first_name, first_names) = (self.first.name.clone(), self.first.names());
        for source in
            [Ok(self.first)].into_iter().chain(self.rest.iter().map(|path| Source::open(path, options, Depth::Header)))
        {
            let source = source?;
            if source.has_rows() {
                let (name, names) = (source.name.clone(), source.names());
                let layout = layout.moved(&first_names, &names).map_err(|lacking| {
                    Error::new(format!("it has no column {}, as {first_name} has", quoted(&lacking)))
                        .in_file(&name)
                        .remedy("give every part the same header")
                })?;
                let sink = Sink { take: &mut |batch, earlier| take(batch, &name, earlier), earlier: 0 };
                source
                    .read(&layout, || Converter::new(&layout, &names, reading, options), sink)
                    .map_err(|error| error.in_file(&name))?;
            }
        }
        Ok(())
    }
}
