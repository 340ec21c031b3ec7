//! Guesses about unlisted programs, where the disk or the rule that is named matters. The rest is in `cases/`.

use warrant_policy::Risk::{Dangerous, Routine, Unknown};

use crate::support::{Disk, assess};

#[test]
fn a_shell_script_that_can_be_read_is_judged_by_its_text() {
    let commands = ["./reset-db.sh", "./show.sh git push --force", "./show.sh delete --yes"];
    Disk::with(&[("reset-db.sh", "rm -rf build"), ("show.sh", "echo \"$@\"")]).expect(Routine, &commands);
    Disk::with(&[]).expect(Dangerous, &commands);
}

#[test]
fn one_danger_breaks_one_rule() {
    for (command, rule) in [
        ("acme volumes destroy v1 -y", "program.forced-delete"),
        ("fly apps destroy shop -y", "infra.destroy"),
        ("retry 3 git push --force origin fix", "git.force-push"),
        ("acme db:reset --force", "data.drop"),
        ("vercel deploy --prod", "deploy.production"),
        ("terraform apply -auto-approve", "infra.unreviewed"),
        ("pkill node", "machine.host"),
    ] {
        let reasons = assess(command).reasons;
        let broken: Vec<_> = reasons.iter().filter(|it| it.risk == Dangerous).map(|it| it.rule).collect();
        assert_eq!(broken, [rule], "{command}");
    }
}

#[test]
fn long_input_to_an_unlisted_program_is_data() {
    let settings = "NAME=value\n".repeat(40_000);
    assert_eq!(assess(&format!("acme import <<'END'\n{settings}END")).risk(), Unknown);
}

#[test]
fn a_command_that_unread_code_quotes_to_a_shell_is_searched_for_danger() {
    let dangerous = [
        r#"perl -e 'system("rm -rf ~/Documents")'"#,
        r#"perl -e 'system "git push --force origin $branch"'"#,
        "ruby -e 'puts `git reset --hard`'",
        "ruby <<'END'\nputs 1\nsystem('git clean -fdx')\nEND",
        r#"php -r 'echo shell_exec("cat ~/.ssh/id_rsa");'"#,
        r#"lua -e 'os.execute("terraform destroy")'"#,
    ];
    let unknown = [
        r#"perl -e 'system("ls")'"#,
        r#"perl -e 'system("rm -rf ./$name")'"#,
        r#"ruby -e 'system("rm -rf /" + folder)'"#,
        r#"ruby -e 'puts "git reset --hard"'"#,
        "perl -pi -e 's/`git reset --hard`/undo/' README.md",
    ];
    Disk::with(&[]).expect(Dangerous, &dangerous);
    Disk::with(&[]).expect(Unknown, &unknown);
}
