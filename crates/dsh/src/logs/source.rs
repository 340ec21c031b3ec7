//! Where a log's bytes are: in a file, or in an exported ZIP file.

use std::fs::{self, File};
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use zip::ZipArchive;

use super::{Packing, Problem, Reader};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Log(Packing),
    Archive,
    Database,
}

impl Kind {
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "jsonl" => Some(Self::Log(Packing::Plain)),
            "zstd" | "zst" => Some(Self::Log(Packing::Zstd)),
            "zip" => Some(Self::Archive),
            "db" | "sqlite" => Some(Self::Database),
            _ => None,
        }
    }
}

#[derive(Debug)]
pub(crate) struct Source {
    file: PathBuf,
    /// The name within the file, if that is an archive.
    member: Option<String>,
    packing: Packing,
}

impl Source {
    pub fn all_in(file: &Path) -> Result<Vec<Self>, Problem> {
        // A log is read more than once, and opening a pipe would wait for a writer.
        if !fs::metadata(file)?.is_file() {
            return Err(Problem::Special);
        }
        let source = |member, packing| Self { file: file.to_owned(), member, packing };
        match Kind::of(file).unwrap_or(Kind::Log(Packing::Plain)) {
            Kind::Log(packing) => Ok(vec![source(None, packing)]),
            Kind::Database => Err(Problem::Database),
            Kind::Archive => {
                let mut sources = Vec::new();
                for name in open_archive(file)?.file_names() {
                    // The Finder adds a file of metadata beside each one that it packs.
                    if let Some(Kind::Log(packing)) = Kind::of(Path::new(name))
                        && !name.starts_with("__MACOSX/")
                    {
                        sources.push(source(Some(name.to_owned()), packing));
                    }
                }
                if sources.is_empty() { Err(Problem::EmptyArchive) } else { Ok(sources) }
            }
        }
    }

    pub fn name(&self) -> String {
        let file = self.file.display();
        self.member.as_ref().map_or_else(|| file.to_string(), |member| format!("{file}:{member}"))
    }

    pub fn read<T>(&self, read: impl FnOnce(Reader) -> Result<T, Problem>) -> Result<T, Problem> {
        let start = |bytes: &mut dyn Read| read(Reader::new(bytes, self.packing)?);
        match &self.member {
            None => start(&mut File::open(&self.file)?),
            Some(member) => start(&mut open_archive(&self.file)?.by_name(member)?),
        }
    }
}

fn open_archive(file: &Path) -> Result<ZipArchive<BufReader<File>>, Problem> {
    Ok(ZipArchive::new(BufReader::new(File::open(file)?))?)
}
