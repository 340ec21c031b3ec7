//! A command, which may be a script of 1 MiB, as one bounded line. `…` stands for what is left out.

use warrant_policy::Span;

/// A command of this length fits its column whole.
const SHORT_CHARS: usize = 40;
const MAX_CHARS: usize = 200;
/// How much of a statement may stand before the part that matters.
const MAX_LEAD_CHARS: usize = 24;
/// The same for the earlier part of a pipeline, which says what is piped in.
const MAX_PIPED_CHARS: usize = 120;
/// A pipe is not among them: `curl … | sh` is one thing.
const STATEMENT_ENDS: [&str; 4] = ["\n", "; ", "&&", "||"];

pub fn is_short(command: &str) -> bool {
    command.chars().nth(SHORT_CHARS).is_none()
}

/// Its start, with `⏎` where a line ends.
pub fn opening(command: &str) -> String {
    let lines = command.lines().map(str::trim).filter(|line| !line.is_empty());
    let joined = lines.flat_map(|line| " ⏎ ".chars().chain(line.chars())).skip(3);
    let mut shown: Vec<char> = joined.take(MAX_CHARS + 1).collect();
    if let Some(excess) = shown.get_mut(MAX_CHARS) {
        *excess = '…';
    }
    shown.into_iter().collect()
}

/// The statement that holds the span.
pub fn around(command: &str, span: Span) -> String {
    let (start, end) = (byte_offset(command, span.start), byte_offset(command, span.end));
    // A span can take in the end of its line.
    let (through, after) = command.split_at(command.split_at(end).0.trim_end().len());
    let (before, marked) = through.split_at(start.min(through.len()));

    let lead_start = STATEMENT_ENDS.iter().filter_map(|it| Some(before.rfind(it)? + it.len())).max().unwrap_or(0);
    let (earlier, lead) = before.split_at(lead_start);
    let (rest, later) =
        after.split_at(STATEMENT_ENDS.iter().filter_map(|it| after.find(it)).min().unwrap_or(after.len()));

    let lead = lead.trim_start();
    let lead = match lead.char_indices().nth(if lead.contains('|') { MAX_PIPED_CHARS } else { MAX_LEAD_CHARS }) {
        Some((cut, _)) => {
            let kept = lead.split_at(cut).0;
            format!("{} … ", kept.rsplit_once(' ').map_or(kept, |(words, _)| words))
        }
        None => lead.to_owned(),
    };
    let dots = |text: &str, dots: &'static str| if text.trim().is_empty() { "" } else { dots };
    opening(&format!("{}{lead}{marked}{}{}", dots(earlier, "… "), rest.trim_end(), dots(later, " …")))
}

/// A span counts UTF-16 code units.
fn byte_offset(text: &str, units: usize) -> usize {
    let mut seen = 0;
    let is_reached = |(_, character): &(usize, char)| {
        seen += character.len_utf16();
        seen > units
    };
    text.char_indices().find(is_reached).map_or(text.len(), |(offset, _)| offset)
}
