//! Gives the `parquet` crate parts of a file, on several threads at once.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::sync::Arc;

use bytes::Bytes;
use parquet::errors::{ParquetError, Result};
use parquet::file::reader::{ChunkReader, Length};

use crate::file_at::FileAt;

pub struct Chunks {
    file: Arc<File>,
    len: u64,
}

impl Chunks {
    pub fn new(file: File) -> io::Result<Self> {
        Ok(Self { len: file.metadata()?.len(), file: Arc::new(file) })
    }
}

impl Length for Chunks {
    fn len(&self) -> u64 {
        self.len
    }
}

impl ChunkReader for Chunks {
    type T = BufReader<FileAt<Arc<File>>>;

    fn get_read(&self, position: u64) -> Result<Self::T> {
        Ok(BufReader::new(FileAt(self.file.clone(), position)))
    }

    fn get_bytes(&self, position: u64, length: usize) -> Result<Bytes> {
        if position.saturating_add(length as u64) > self.len {
            return Err(ParquetError::EOF("a page lies beyond the end of the file".to_owned()));
        }
        let mut bytes = vec![0; length];
        FileAt(&*self.file, position).read_exact(&mut bytes)?;
        Ok(bytes.into())
    }
}
