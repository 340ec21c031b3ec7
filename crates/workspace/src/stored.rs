//! What git would store for a file, which line endings, an encoding or a filter can make other than its bytes.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::time::UNIX_EPOCH;

use bstr::{BString, ByteSlice};

use crate::git::{GitError, Repository};

impl Repository {
    /// The id of the blob for each of these regular files of the workspace.
    ///
    /// No filter is run. For a file that has one, the id is that which git noted when it last ran the filter itself,
    /// if the file has not been written since.
    pub fn stored_ids(&self, paths: &[&BString]) -> Result<BTreeMap<BString, String>, GitError> {
        if paths.is_empty() {
            return Ok(BTreeMap::new());
        }
        let prefix = self.prefix();
        let lines: Vec<u8> = paths.iter().flat_map(|path| quoted_line(prefix.iter().chain(path.iter()))).collect();
        let ids = self.at_root().unfiltered()?.output_for("hash-object", &["--stdin-paths"], &lines)?;
        let mut ids: BTreeMap<_, _> =
            paths.iter().zip(ids.lines()).map(|(path, id)| ((*path).clone(), id.to_str_lossy().into_owned())).collect();
        let filtered = self.filtered(paths)?;
        if !filtered.is_empty() {
            ids.extend(self.noted_ids(&filtered)?);
        }
        Ok(ids)
    }

    /// Those of the paths that have a `filter` attribute.
    pub fn filtered(&self, paths: &[&BString]) -> Result<BTreeSet<BString>, GitError> {
        let input: Vec<u8> = paths.iter().flat_map(|path| path.iter().chain(b"\0")).copied().collect();
        let listing = self.output_for("check-attr", &["-z", "--stdin", "filter"], &input)?;
        let values = listing.split_str("\0").skip(2).step_by(3);
        let has_filter = |value: &[u8]| !matches!(value, b"unspecified" | b"unset");
        Ok(paths.iter().zip(values).filter(|(_, value)| has_filter(value)).map(|(path, _)| (*path).clone()).collect())
    }

    /// `diff-files` cannot tell this: for a file that was written in the same second as the index, it needs the filter.
    fn noted_ids(&self, paths: &BTreeSet<BString>) -> Result<Vec<(BString, String)>, GitError> {
        let listing = self.output("ls-files", &["-z", "--stage", "--debug"])?;
        let (mut ids, mut rest) = (Vec::new(), listing.as_slice());
        // An entry is `mode id stage<tab>path<nul>`, then indented lines with the times and the size.
        while let Some((entry, after)) = rest.split_once_str("\0") {
            let length = after.lines_with_terminator().take_while(|line| line.starts_with(b" ")).map(<[u8]>::len).sum();
            let (noted, later) = after.split_at(length);
            let id_if_unwritten = || {
                let (facts, path) = entry.split_once_str("\t")?;
                let path = paths.get(path.as_bstr())?;
                let file = fs::symlink_metadata(self.workspace().join(path.to_path().ok()?)).ok()?;
                let time = file.modified().ok()?.duration_since(UNIX_EPOCH).ok()?;
                let is_unwritten = noted.contains_str(format!("mtime: {}:{}\n", time.as_secs(), time.subsec_nanos()))
                    && noted.contains_str(format!("size: {}\t", file.len()));
                Some((path.clone(), facts.to_str().ok()?.split(' ').nth(1)?.to_owned())).filter(|_| is_unwritten)
            };
            ids.extend(id_if_unwritten());
            rest = later;
        }
        Ok(ids)
    }
}

/// A name may hold a line break, so each byte is given in octal.
fn quoted_line<'a>(path: impl Iterator<Item = &'a u8>) -> Vec<u8> {
    format!("\"{}\"\n", path.map(|byte| format!("\\{byte:03o}")).collect::<String>()).into_bytes()
}
