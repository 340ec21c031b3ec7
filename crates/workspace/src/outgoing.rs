//! The content that a commit or a push would carry, as a stream, so that it can be searched.

use std::io::{self, BufRead, Read};

use bstr::ByteSlice;

use crate::git::{GitError, Repository};

/// Nothing of the repository's may run to make a diff.
const PLAIN_DIFF: [&str; 6] = ["--patch", "--unified=0", "--text", "--no-ext-diff", "--no-textconv", "--no-color"];
const MAX_LINE_BYTES: u64 = 1 << 20;

/// Gets a line that is added, with the name of its file. For a commit's message that name is empty.
pub type OnLine<'a> = &'a mut dyn FnMut(&str, &[u8]);

impl Repository {
    pub fn staged_lines(&self, on_line: OnLine) -> Result<(), GitError> {
        let arguments = [&PLAIN_DIFF[..], &["--cached", "--no-prefix", "--ignore-submodules"]].concat();
        self.run("diff", &arguments, &[], |output| added_lines(output, on_line))
    }

    /// Of the commits that `revisions` lead to and no remote has. With no revisions, of every branch and tag.
    pub fn unpushed_lines(&self, revisions: &[String], on_line: OnLine) -> Result<(), GitError> {
        let options =
            ["--no-prefix", "--no-show-signature", "--cc", "--format=commit%n%w(0,1,1)%B", "--ignore-missing"];
        let mut arguments = [&PLAIN_DIFF[..], &options, &["--not", "--remotes", "--not"]].concat();
        if revisions.is_empty() {
            arguments.extend(["--branches", "--tags"]);
        }
        arguments.extend(["--end-of-options"].into_iter().chain(revisions.iter().map(String::as_str)).chain(["--"]));
        self.run("log", &arguments, &[], |output| added_lines(output, on_line))
    }

    /// The files that are neither tracked nor ignored, from the root.
    pub fn untracked(&self) -> Result<Vec<String>, GitError> {
        let listing = self.output("ls-files", &["-z", "--others", "--exclude-standard", "--full-name"])?;
        Ok(listing.to_str_lossy().split_terminator('\0').map(str::to_owned).collect())
    }

    /// The tracked files that may differ from the index, from the root.
    pub fn touched(&self) -> Result<Vec<String>, GitError> {
        let listing = self.unfiltered()?.output("diff-files", &["-z", "--name-only", "--ignore-submodules"])?;
        Ok(listing.to_str_lossy().split_terminator('\0').map(str::to_owned).collect())
    }
}

fn added_lines(output: &mut dyn BufRead, on_line: OnLine) -> io::Result<()> {
    let (mut file, mut line, mut is_whole, mut is_added) = (String::new(), Vec::new(), true, false);
    while Read::take(&mut *output, MAX_LINE_BYTES).read_until(b'\n', &mut line)? > 0 {
        if is_whole {
            is_added = line.starts_with(b"+") || line.starts_with(b" ") && file.is_empty();
            if let Some(name) = line.strip_prefix(b"+++ ").or(line.strip_prefix(b"commit")) {
                file = name.trim().to_str_lossy().into_owned();
            }
        }
        if is_added {
            on_line(&file, &line);
        }
        is_whole = line.ends_with(b"\n");
        line.clear();
    }
    Ok(())
}
