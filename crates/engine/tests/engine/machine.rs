//! The real disk.

use std::fs;
use std::process::Command;

use warrant_engine::ThisMachine;
use warrant_policy::{FileKind, Files};

#[test]
fn pipes_and_devices_are_never_read() {
    let folder = tempfile::tempdir().unwrap();
    let [pipe, link] = ["pipe", "link"].map(|name| format!("{}/{name}", folder.path().display()));
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    std::os::unix::fs::symlink("pipe", &link).unwrap();

    assert_eq!(ThisMachine.kind(&pipe), Some(FileKind::Special));
    assert_eq!(ThisMachine.kind(&link), Some(FileKind::Link("pipe".to_owned())));
    for path in [&pipe, &link, "/dev/zero"] {
        assert_eq!(ThisMachine.text(path, 100), None);
        assert!(ThisMachine.names(path, 100).is_empty());
    }
}

#[test]
fn reads_keep_to_their_limits() {
    let folder = tempfile::tempdir().unwrap();
    let [first, second] = ["a", "b"].map(|name| format!("{}/{name}", folder.path().display()));
    fs::write(&first, b"ab\xff").unwrap();
    fs::write(&second, "").unwrap();

    assert_eq!(ThisMachine.text(&first, 3).as_deref(), Some("ab\u{fffd}"));
    assert_eq!(ThisMachine.text(&first, 2), None);
    assert_eq!(ThisMachine.names(folder.path().to_str().unwrap(), 1).len(), 1);
}

#[test]
fn text_has_no_byte_order_mark_and_no_mark_hides_it() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let text_of = |bytes: &[u8]| {
        fs::write(&file, bytes).unwrap();
        ThisMachine.text(file.path().to_str().unwrap(), 100).unwrap()
    };
    assert_eq!(text_of(b"\xef\xbb\xbfls\r\n"), "ls\r\n");
    assert!(text_of(b"\xff\xfe\nrm notes.txt\n").contains("\nrm notes.txt\n"));
}
