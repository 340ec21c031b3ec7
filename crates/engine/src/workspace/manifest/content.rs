//! What is at one path.

use std::fs::{self, Metadata};
use std::io::{self, Read};
use std::path::Path;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use warrant_workspace::open_regular;

pub(super) type Hash = [u8; 32];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase", const_into_str)]
pub(super) enum Content {
    File(Hash),
    Executable(Hash),
    /// The hash is of the target's name. The link is not followed.
    Link(Hash),
    /// A pipe, socket or device. It is never opened.
    Special,
    /// A file or folder that could hold anything.
    Unreadable,
}

impl Content {
    /// `None` if the path has gone since it was listed.
    pub fn at(path: &Path) -> Option<Self> {
        match Self::read(path) {
            Ok(content) => Some(content),
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(_) => Some(Self::Unreadable),
        }
    }

    pub fn hash(self) -> Option<Hash> {
        match self {
            Self::File(hash) | Self::Executable(hash) | Self::Link(hash) => Some(hash),
            Self::Special | Self::Unreadable => None,
        }
    }

    fn read(path: &Path) -> io::Result<Self> {
        let metadata = fs::symlink_metadata(path)?;
        if metadata.is_symlink() {
            return Ok(Self::Link(hash(&mut fs::read_link(path)?.as_os_str().as_encoded_bytes())?));
        }
        if !metadata.is_file() {
            return Ok(Self::Special);
        }
        let hash = hash(&mut open_regular(path)?)?;
        Ok(if is_executable(&metadata) { Self::Executable(hash) } else { Self::File(hash) })
    }
}

pub(super) fn hash(bytes: &mut dyn Read) -> io::Result<Hash> {
    let mut hasher = digest_io::IoWrapper(Sha256::new());
    io::copy(bytes, &mut hasher)?;
    Ok(hasher.0.finalize().into())
}

/// The owner's bit, as git records it.
#[cfg(unix)]
fn is_executable(metadata: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::mode(metadata) & 0o100 != 0
}

#[cfg(not(unix))]
fn is_executable(_: &Metadata) -> bool {
    false
}
