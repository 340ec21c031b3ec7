//! Windows' own programs take `/name:value` in any case, and several switches in one word.

use crate::value::Value;

/// Rewrites each switch as `-name=value`. In a Unix shell, `/c/dir` is a path, and `//s` the way to write a switch.
pub fn with_dashes(words: &[Value], is_unix_shell: bool) -> Vec<Value> {
    let rewrite = |word: &Value| {
        let text = word.text.strip_prefix('/').filter(|it| is_unix_shell && it.starts_with('/')).unwrap_or(&word.text);
        let Some(switches) = text.strip_prefix(['/', '-']).filter(|it| !it.is_empty()) else {
            return vec![word.clone()];
        };
        let (names, value) = switches.split_once([':', '=']).map_or((switches, None), |(names, it)| (names, Some(it)));
        let is_drive = names.len() == 1 && value.is_some_and(|it| it.starts_with('/') || it.is_empty());
        let is_cluster = !is_unix_shell && names.split('/').all(|name| (1..=2).contains(&name.len()) && name != "..");
        if text.starts_with('/') && (is_drive || names.contains('\\') || names.contains('/') && !is_cluster) {
            return vec![word.clone()];
        }
        let mut flags: Vec<Value> = names.split('/').map(|it| word.with(format!("-{}", it.to_lowercase()))).collect();
        if let Some((last, value)) = flags.last_mut().zip(value) {
            last.text.extend(["=", value]);
        }
        flags
    };
    words.iter().flat_map(rewrite).collect()
}
