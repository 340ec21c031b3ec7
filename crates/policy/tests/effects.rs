//! An effect says exactly what happens to which path, and an assessment says whether its effects are all there is.

use warrant_policy::Extent::{File, Pattern, Tree};
use warrant_policy::PathChange::{Append, Create, Delete, Discard, Overwrite};
use warrant_policy::{Assessment, EffectKind};

use crate::support::{Disk, WORKSPACE, assess_in, context};

fn assess(command: &str) -> Assessment {
    let files = [
        ("a.txt", ""),
        ("src/b.txt", ""),
        ("tidy.sh", "rm a.txt"),
        ("fix.py", "import app"),
        ("venv/bin/activate", ""),
    ];
    assess_in(command, &context(), &Disk::with(&files))
}

#[test]
fn a_change_says_how_far_it_reaches_and_what_becomes_of_the_content() {
    let cases = [
        ("rm src", "src", File, Delete),
        ("rm -r src", "src", Tree, Delete),
        ("rm src/*.txt", "src/*.txt", Pattern, Delete),
        ("rm src/$RANDOM", "src/…", Pattern, Delete),
        ("echo x > a.txt", "a.txt", File, Overwrite),
        ("echo x > new.txt", "new.txt", File, Create),
        ("echo x >> a.txt", "a.txt", File, Append),
        ("echo x | tee a.txt", "a.txt", File, Overwrite),
        ("echo x | tee -a a.txt", "a.txt", File, Append),
        ("touch a.txt", "a.txt", File, Append),
        ("truncate -s 0 a.txt", "a.txt", File, Overwrite),
        ("mkdir docs", "docs", File, Create),
        ("git restore src", "src", Tree, Discard),
        ("./tidy.sh", "a.txt", File, Delete),
    ];
    for (command, path, extent, change) in cases {
        let effects = assess(command).effects;
        let found = effects.iter().find(|it| it.target == format!("{WORKSPACE}/{path}") && it.change.is_some());
        assert_eq!(found.map(|it| (it.extent, it.change)), Some((Some(extent), Some(change))), "{command}");
    }
}

#[test]
fn effects_that_differ_only_in_extent_or_late_in_a_long_path_stay_apart() {
    let deleted = |command: &str| {
        let effects = assess(command).effects.into_iter().filter(|effect| effect.kind == EffectKind::Delete);
        effects.map(|effect| effect.target).collect::<Vec<_>>()
    };
    let folder = format!("/srv/{}", "deep/".repeat(60));
    let both = format!("rm {folder}one {folder}two");

    assert_eq!(deleted("rm src; rm -r src").len(), 2);
    assert_eq!(deleted(&both), [format!("{folder}one"), format!("{folder}two")]);
    let reasons = assess(&both).reasons;
    assert_ne!(reasons[0].subject, reasons[1].subject);
    assert!(reasons[0].message.len() < folder.len());
}

#[test]
fn effects_are_complete_only_if_no_unread_code_runs() {
    let complete = ["ls", "cat a.txt > b.txt", "rm -rf ~/Documents", "./tidy.sh", "bash -c 'rm a.txt'", "git status"];
    let incomplete = [
        "npm test", "python3 fix.py", "frobnicate", "rm --frobnicate a.txt", "rm $FILE", "echo 'open",
        "git commit -m x", "git reset --hard", ". venv/bin/activate", "ls; node -e app", "eval \"$CODE\"",
    ];
    complete.iter().for_each(|command| assert!(assess(command).complete, "{command}"));
    incomplete.iter().for_each(|command| assert!(!assess(command).complete, "{command}"));
}

#[test]
fn what_is_the_users_to_decide_is_told_from_the_program_and_not_from_a_message() {
    let decides = ["dsh-warrant task accept --by x", "npx dsh-warrant task return", "dsh-warrant rules accept"];
    let may_decide = ["dsh-warrant task $verb", "dsh-warrant rules $verb", "dsh-warrant $words"];
    for command in decides.iter().chain(&may_decide) {
        assert!(assess(command).decides_for_user, "{command}");
    }
    for command in ["dsh-warrant task accept -h", "dsh-warrant task start x", "echo dsh-warrant task accept"] {
        assert!(!assess(command).decides_for_user, "{command}");
    }
}
