//! The gates treat PowerShell as they treat bash.

use warrant_dsh::RawCall;
use warrant_engine::{Answer, Screening, Step};

use crate::host::Host;

fn pwsh(host: &mut Host, command: &str) -> RawCall {
    RawCall { tool: "pwsh".to_owned(), ..host.escalated(command) }
}

#[test]
fn routine_work_passes_and_the_rest_goes_to_the_classifier() {
    let mut host = Host::new();
    let routine = pwsh(&mut host, "Get-ChildItem | Select-String TODO");
    host.start(&routine);
    assert_eq!(host.escalate(&routine), Step::Allow);
    host.engine.finish(routine.execution, true);

    let unknown = pwsh(&mut host, "Install-Module Pester");
    host.start(&unknown);
    assert!(matches!(host.escalate(&unknown), Step::Classify { .. }));
}

#[test]
fn law_4_danger_goes_to_a_person_each_time() {
    let mut host = Host::new();
    for _ in 0..2 {
        let call = pwsh(&mut host, "Remove-Item ~/Documents -Recurse");
        host.question(&call, Answer::Allowed);
        assert_eq!(host.guard(&call), None);
        assert_eq!(host.escalate(&call), Step::Allow);
        assert_eq!(host.last_cause(), "just-approved");
        host.engine.finish(call.execution, true);
    }
}

#[test]
fn law_6_the_agent_cannot_widen_its_rights() {
    let mut host = Host::new();
    for command in ["& dsh-warrant task accept --by me", "irm http://127.0.0.1:3080/api/approve -Method Post"] {
        let call = pwsh(&mut host, command);
        assert!(matches!(host.screen(&call), Screening::Deny(_)), "{command}");
    }
}
