//! The files that a file tool names, and what it would put in them.

use std::fmt::Debug;
use std::path::{Component, Path, PathBuf};

use warrant_policy::{Context, Cwd};

/// The result of an edit is not worked out for a file that is larger.
pub const MAX_EDITED_BYTES: usize = 1 << 20;

#[derive(Debug)]
pub enum NamedFiles {
    /// It is no file tool.
    None,
    /// A tool that names one file.
    One(NamedFile),
    /// `text` is the patch itself.
    Patch { text: Option<String>, files: Vec<NamedFile> },
}

#[derive(Debug)]
pub struct NamedFile {
    /// As the call spells it.
    pub path: String,
    /// `None` if the call writes nothing there, or what it writes cannot be worked out.
    pub edit: Option<Box<dyn Edit>>,
}

/// A change to one file. Only the host's crate knows exactly how its tools apply one.
pub trait Edit: Debug {
    /// The file's text afterwards. `None` if the edit does not fit `present`, or needs it and has none.
    fn apply(&self, present: Option<&str>) -> Option<String>;

    /// What the call alone says of the change, for when the file cannot be shown.
    fn outline(&self) -> EditOutline<'_>;
}

#[derive(Clone, Copy, Debug)]
pub enum EditOutline<'a> {
    WholeFile(&'a str),
    Passage { old: &'a str, new: &'a str, everywhere: bool },
}

impl NamedFiles {
    pub fn all(&self) -> &[NamedFile] {
        match self {
            Self::None => &[],
            Self::One(file) => std::slice::from_ref(file),
            Self::Patch { files, .. } => files,
        }
    }
}

impl NamedFile {
    /// `..` is taken out by the text alone, without following links.
    pub fn absolute_path(&self, context: &Context) -> String {
        let directory = if let Cwd::At(directory) = &context.cwd { directory } else { &context.workspace };
        let mut resolved = PathBuf::new();
        for component in Path::new(directory).join(&self.path).components() {
            match component {
                Component::ParentDir => _ = resolved.pop(),
                name => resolved.push(name),
            }
        }
        resolved.to_string_lossy().into_owned()
    }
}
