//! The reader of session logs. An input is a log's bytes, and is read both as plain text and as zstd.

use warrant_dsh::logs::{Event, LogEntry, Packing, Reader, Skipped};

use crate::from_notepad;

pub fn check(input: &[u8]) {
    read(input, Packing::Zstd);
    let whole = read(input, Packing::Plain);

    let Ok(text) = str::from_utf8(input) else { return };
    let Some(saved) = from_notepad(text) else { return };
    assert!(read(saved.as_bytes(), Packing::Plain) == whole, "line endings change {text:?}");

    let (first, second) = input.split_at(input.len() / 2);
    let frames: Vec<u8> =
        [first, second].into_iter().flat_map(|part| zstd::bulk::compress(part, 1)).flatten().collect();
    assert!(read(&frames, Packing::Zstd) == whole, "compression changes {text:?}");

    let Some((entries, _)) = whole else { return };
    let before_the_tear = read(first, Packing::Plain).unwrap_or_default().0;
    assert!(entries.starts_with(&before_the_tear), "a torn tail changes earlier events of {text:?}");

    let longer = format!("{text}\n{}\n", r#"{"type":"turn/start","data":{"turn":7}}"#);
    let (mut more, _) = read(longer.as_bytes(), Packing::Plain).unwrap_or_default();
    assert!(more.pop().is_some_and(|it| it.event == Event::Turn(7)) && more == entries, "{text:?} hides the next line");
}

/// `None` if it is no log. Damage ends the list.
fn read(bytes: &[u8], packing: Packing) -> Option<(Vec<LogEntry>, Skipped)> {
    let (mut reader, mut skipped) = (Reader::new(bytes, packing).ok()?, Skipped::default());
    let entries = std::iter::from_fn(|| reader.next(&mut skipped).ok()?).collect();
    Some((entries, skipped))
}
