//! Where a shell call starts.

use warrant_dsh::{RawCall, is_completed};
use warrant_engine::Screening;

use crate::host::{Host, with_argument};

/// Harmless in the workspace, and dangerous in the home folder or in a place that is not known.
const PROBE: &str = "rm -rf build";

fn persistent(host: &mut Host, command: &str) -> RawCall {
    RawCall { parameters: Some(vec!["command".to_owned()]), ..host.bash(command) }
}

fn run(host: &mut Host, command: &str, output: Option<&str>) {
    let call = persistent(host, command);
    host.start(&call);
    host.engine.finish(call.execution, is_completed(output));
}

fn is_in_workspace(host: &mut Host) -> bool {
    let call = persistent(host, PROBE);
    host.screen(&call) == Screening::Pass
}

#[test]
fn a_persistent_shell_carries_its_directory_until_its_session_ends() {
    let mut host = Host::new();
    run(&mut host, "cd sub", Some(""));
    run(&mut host, "cd ..", Some(""));
    assert!(is_in_workspace(&mut host));
    run(&mut host, "cd ..", Some(""));
    assert!(!is_in_workspace(&mut host));
    host.engine.end_session("session");
    assert!(is_in_workspace(&mut host));
}

#[test]
fn a_call_that_did_not_run_moves_nothing() {
    let mut host = Host::new();
    let call = persistent(&mut host, "cd ~");
    assert_eq!(host.screen(&call), Screening::Pass);
    host.engine.finish(call.execution, false);

    assert!(is_in_workspace(&mut host));
}

#[test]
fn an_error_a_reset_or_a_failed_cd_loses_the_directory_until_an_absolute_cd() {
    let reset = "The persistent bash shell was reset; the next bash call starts from the workspace";
    for (command, output) in [("cd sub", None), ("cd sub", Some(reset)), ("cd missing", Some(""))] {
        let mut host = Host::new();
        run(&mut host, command, output);
        assert!(!is_in_workspace(&mut host), "{command} {output:?}");
        run(&mut host, "cd ~/project", Some(""));
        assert!(is_in_workspace(&mut host), "{command} {output:?}");
    }
}

#[test]
fn a_persistent_shell_ignores_workdir() {
    let mut host = Host::new();
    run(&mut host, "cd ~", Some(""));
    let call = with_argument(persistent(&mut host, PROBE), "workdir", &host.session.workspace);

    assert!(matches!(host.screen(&call), Screening::Ask(_)));
}

#[test]
fn the_stock_shell_starts_afresh() {
    let mut host = Host::new();
    let (away, probe) = (host.bash("cd ~"), host.bash(PROBE));
    host.start(&away);
    host.engine.finish(away.execution, true);

    assert_eq!(host.screen(&probe), Screening::Pass);
}
