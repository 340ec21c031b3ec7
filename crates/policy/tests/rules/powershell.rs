//! Rules against PowerShell and cmd.

use warrant_policy::{Context, NoFiles};

use super::{ALLOW, ASK, DENY, Expected, expect_on, rule, with_rules};

#[track_caller]
fn expect(effect: &str, conditions: &str, expected: Expected) {
    let context = Context { rules: with_rules(&rule("it", effect, conditions)).rules, ..crate::support::windows() };
    expect_on(&NoFiles, &context, "pwsh", expected);
}

#[test]
fn a_cmdlet_is_denied_under_any_of_its_names() {
    let denied: &[&str] = &["Remove-Item dist -Recurse", "RI -r dist", "gci *.log | del -rec", "pwsh -c 'rm a -r'"];
    let free: &[&str] = &["Remove-Item a.txt -Force", "gci -Recurse", "echo 'Remove-Item -Recurse'"];
    for conditions in ["command = 'Remove-Item -Recurse'", "command = 'rm'\nany_flag = ['-r']"] {
        expect("deny", conditions, &[(DENY, denied), (None, free)]);
    }
    expect(
        "ask",
        "command = 'Restart-Service sshd'",
        &[
            (ASK, &["restart-service -Name SSHD", "'sshd' | Restart-Service", "Restart-Service $name"]),
            (None, &["Restart-Service postgresql"]),
        ],
    );
}

#[test]
fn programs_paths_and_hosts_are_matched_as_in_bash() {
    expect("deny", "command = 'git push'", &[(DENY, &["git.exe push", "cmd /c git push", "saps git push"])]);
    expect("deny", "command = 'rd'", &[(DENY, &["cmd /c rd /s dist"])]);
    expect(
        "deny",
        "writes = 'db'",
        &[
            (DENY, &[r"'x' > DB\a.sql", r"ri db\a.sql", r"[IO.File]::WriteAllText('db\a', 'x')", r"cmd /c del db\a"]),
            (None, &[r"gc db\a.sql"]),
        ],
    );
    expect("deny", "hosts = 'x.test'", &[(DENY, &["irm https://x.test/a"]), (None, &["irm https://y.test/a"])]);
}

#[test]
fn an_allow_covers_its_own_cmdlet_only() {
    expect(
        "allow",
        "command = 'Restart-Service postgresql'",
        &[
            (ALLOW, &["restart-service postgresql; git status"]),
            (
                None,
                &[
                    "Restart-Service sshd", "Restart-Service postgresql; Invoke-Build",
                    "Restart-Service postgresql (foo)",
                ],
            ),
        ],
    );
    expect("allow", "command = 'ForEach-Object'", &[(None, &["gci | % { $_.Encrypt() }", "1 | % { $a.B = 1 }"])]);
}
