//! A file named by `-o`: checked before the work, and written whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;

use super::interrupt;
use crate::{Error, Result};

pub struct OutputFile {
    name: String,
    /// With links followed.
    path: PathBuf,
    /// It has no name, so it vanishes if the run fails.
    draft: BufWriter<File>,
}

impl OutputFile {
    /// The file, and the place in `extensions` of the one that it has.
    pub fn open(given: &Path, extensions: &[&str], inputs: &[PathBuf]) -> Result<(Self, usize)> {
        let name = given.display().to_string();
        let refusal = |cause: &str, remedy: &str| Err(Error::new(cause).in_file(&name).remedy(remedy));
        let path = fs::canonicalize(given)
            .or_else(|_| std::path::absolute(given))
            .map_err(|error| unwritable(&name, error))?;
        let existing = fs::metadata(&path).ok();
        if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            return refusal("it is not a regular file", "give -o the name of a file");
        }
        if inputs.iter().any(|input| belongs_to(&path, input)) {
            return refusal(
                "it is an input, or lies in an input directory, and is never overwritten",
                "give -o another name",
            );
        }
        let Some(kind) = extensions
            .iter()
            .position(|known| given.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(known)))
        else {
            let remedy = match given.extension() {
                Some(extension) if extension == "html" => "use rocap report".to_owned(),
                _ if given == Path::new("-") => "for standard output, leave out -o".to_owned(),
                _ => format!("end its name in one of .{}", extensions.join(", .")),
            };
            return refusal("its extension names no format that this command writes", &remedy);
        };
        if existing.is_some_and(|existing| existing.permissions().readonly()) {
            return refusal("cannot write it: it is read-only", "give -o another name");
        }
        let draft = tempfile::tempfile_in(folder(&path)).map_err(|error| unwritable(&name, error))?;
        Ok((Self { name, path, draft: BufWriter::new(draft) }, kind))
    }

    pub fn fill(&mut self, write: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()>) -> Result<()> {
        write(&mut self.draft).and_then(|()| self.draft.flush()).map_err(|error| unwritable(&self.name, error))
    }

    /// Gives every file its name, once all of them are complete.
    pub fn publish(files: impl IntoIterator<Item = Self>) -> Result<()> {
        let _uninterrupted = interrupt::deferred();
        let stage =
            |mut file: Self| file.staged().map_err(|error| unwritable(&file.name, error)).map(|staged| (staged, file));
        for (staged, file) in files.into_iter().map(stage).collect::<Result<Vec<_>>>()? {
            staged.persist(&file.path).map_err(|error| unwritable(&file.name, error.error))?;
        }
        Ok(())
    }

    fn staged(&mut self) -> io::Result<tempfile::NamedTempFile> {
        // Made as any new file is, and not private as a temporary one would be.
        let mut staged = tempfile::Builder::new().make_in(folder(&self.path), |path| File::create_new(path))?;
        if let Ok(existing) = fs::metadata(&self.path) {
            staged.as_file().set_permissions(existing.permissions())?;
        }
        self.draft.rewind()?;
        io::copy(self.draft.get_mut(), staged.as_file_mut())?;
        Ok(staged)
    }
}

fn folder(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// Writing `path` would replace `input`, or add a part to it.
fn belongs_to(path: &Path, input: &Path) -> bool {
    if input.is_dir() {
        let inside = fs::canonicalize(folder(path))
            .ok()
            .zip(fs::canonicalize(input).ok())
            .is_some_and(|(folder, input)| folder.starts_with(input));
        return inside
            && (path.exists()
                || !path.file_name().is_some_and(|name| matches!(name.as_encoded_bytes(), [b'_' | b'.', ..])));
    }
    // Opening a named pipe to compare it would use it up.
    let input = if input == Path::new("-") {
        Handle::stdin().ok()
    } else {
        input.is_file().then(|| Handle::from_path(input).ok()).flatten()
    };
    input.is_some() && input == Handle::from_path(path).ok()
}

fn unwritable(name: &str, error: io::Error) -> Error {
    let remedy = match error.kind() {
        io::ErrorKind::NotFound => {
            return Error::new("cannot write it: its directory does not exist")
                .in_file(name)
                .remedy("create its directory first");
        }
        io::ErrorKind::StorageFull | io::ErrorKind::FileTooLarge | io::ErrorKind::QuotaExceeded => {
            "free some disk space, or write to another disk"
        }
        _ => "give -o a place that you can write to",
    };
    Error::new(format!("cannot write it: {}", error.kind())).in_file(name).remedy(remedy)
}
