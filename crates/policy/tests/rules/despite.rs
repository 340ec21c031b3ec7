//! An allow rule that lifts a danger rule for its own command.

use serde_json::json;
use warrant_dsh::DSH;
use warrant_policy::{Author, Risk, Rules};

use super::{ALLOW, assess, expect, rule, with_rules};

const LEASE: &str = "command = 'git push --force-with-lease'\ndespite = ['git.force-push']";

#[test]
fn it_lifts_that_danger_for_that_command_and_nothing_else() {
    let allowed =
        ["git push --force-with-lease origin feature/a", "git add . && timeout 9 git push --force-with-lease origin a"];
    let dangerous = [
        "git push --force-with-lease origin main",
        "git push --force-with-lease origin :a",
        "git push --force origin a",
        "git push --force-with-lease origin a; git push -f origin b",
        "git push --force-with-lease origin \"$branch\"",
        "git push --force-with-lease origin a --receive-pack='git push -f origin b'",
    ];
    expect("allow", LEASE, &[(ALLOW, &allowed), (None, &dangerous)]);

    let context = with_rules(&rule("it", "allow", LEASE));
    assert_eq!(context.rules.never_applying(&[]), []);
    for (commands, risk) in [(&allowed[..], Risk::Unknown), (&dangerous, Risk::Dangerous)] {
        for command in commands {
            assert_eq!(assess(&context, "bash", json!({ "command": command })).risk(), risk, "{command}");
        }
    }
}

#[test]
fn with_paths_it_lifts_the_danger_only_there() {
    let conditions = "command = 'rm'\nwrites = '~/scratch'\ndespite = 'delete.outside'";
    expect(
        "allow",
        conditions,
        &[(ALLOW, &["rm -rf ~/scratch/a"]), (None, &["rm -rf ~/scratch/a ~/b", "rm -rf ~/scratch/../b"])],
    );
}

#[test]
fn a_rule_that_may_not_lift_is_an_error_and_lifts_nothing() {
    let cases = [
        (Author::Project, "allow", LEASE, "may only ask or deny"),
        (Author::User, "ask", LEASE, "only for an allow rule"),
        (Author::User, "allow", "tool = 'write'\ndespite = 'startup.file'", "needs a `command`"),
        (Author::User, "allow", "command = 'git'\ndespite = 'git.force_push'", "not the id of a danger rule"),
        (Author::User, "allow", "command = 'cp'\ndespite = 'warrant.files'", "no rule can lift"),
        (Author::User, "allow", "command = 'cp'\ndespite = 'startup.dsh'", "no rule can lift"),
        (Author::User, "allow", "command = 'pkill'\ndespite = 'machine.host'", "no rule can lift"),
        (Author::User, "allow", "command = 'a'\nfull_access = 'true'", "true or false"),
        (Author::User, "allow", "command = 'a'\nwritable = 'out'", "from `/` or `~`"),
    ];
    for (author, effect, conditions, problem) in cases {
        let parsed = Rules::parse(&rule("it", effect, conditions), author, &DSH, "/home/dev");
        assert!(parsed.errors.iter().any(|error| error.problem.contains(problem)), "{conditions}: {:?}", parsed.errors);
        let context = warrant_policy::Context { rules: parsed.rules, ..crate::support::context() };
        let push = assess(&context, "bash", json!({ "command": "git push --force-with-lease origin a" }));
        assert_eq!(push.risk(), Risk::Dangerous);
    }
}
