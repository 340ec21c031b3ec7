//! What DSH's results and its search tools look like, as far as bounds need to know.

use warrant_engine::Ending;

/// A pipe or `|| true` hides the exit code, but not these.
const DENIALS: [&str; 6] =
    ["read-only file system", "permission denied", "operation not permitted", "erofs", "eacces", "eperm"];

/// `output` is the end of a shell tool's result.
pub fn ending(output: &str, is_error: bool) -> Ending<'_> {
    let lowercase = output.to_ascii_lowercase();
    let has_status = ["[exit code: ", "[killed by signal: "].iter().any(|marker| output.contains(marker));
    Ending { output, has_failed: is_error || has_status || DENIALS.iter().any(|denial| lowercase.contains(denial)) }
}

/// The command line of DSH's `grep` or `glob` tool, with these paths left out. They start at the folder searched.
///
/// Both tools run ripgrep, in which the last glob that matches decides.
pub fn search_without(command_line: &[String], paths: &[String]) -> Vec<String> {
    let literal = |path: &String| -> String {
        path.chars().flat_map(|it| ["\\*?[]{}! ".contains(it).then_some('\\'), Some(it)]).flatten().collect()
    };
    let globs =
        paths.iter().map(literal).flat_map(|path| [format!("--glob=!**/{path}"), format!("--glob=!**/{path}/**")]);
    let end = command_line.iter().position(|word| word == "--").unwrap_or(command_line.len());
    let mut arguments = command_line.to_vec();
    arguments.splice(end..end, globs);
    arguments
}
