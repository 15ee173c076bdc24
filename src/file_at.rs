//! Lets several threads use one file at different places. Clones of a `File` would share one position.

use std::borrow::Borrow;
use std::fs::File;
use std::io::{Read, Result, Write};

/// A file, and a position of its own in it.
pub struct FileAt<F>(pub F, pub u64);

impl<F: Borrow<File>> Read for FileAt<F> {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize> {
        #[cfg(unix)]
        let read = std::os::unix::fs::FileExt::read_at;
        #[cfg(windows)]
        let read = std::os::windows::fs::FileExt::seek_read;
        read(self.0.borrow(), buffer, self.1).inspect(|&count| self.1 += count as u64)
    }
}

impl<F: Borrow<File>> Write for FileAt<F> {
    fn write(&mut self, bytes: &[u8]) -> Result<usize> {
        #[cfg(unix)]
        let write = std::os::unix::fs::FileExt::write_at;
        #[cfg(windows)]
        let write = std::os::windows::fs::FileExt::seek_write;
        write(self.0.borrow(), bytes, self.1).inspect(|&count| self.1 += count as u64)
    }

    fn flush(&mut self) -> Result<()> {
        Ok(())
    }
}
