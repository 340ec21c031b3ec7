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
