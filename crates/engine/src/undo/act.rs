//! What the snapshots are told of a call.

use std::path::Path;

use warrant_authority::{AgentCall, EditOutline};
use warrant_policy::{Action, Assessment, Effect, EffectKind, Extent, PathChange, Zone};
use warrant_secrets::{Known, mask_command};
use warrant_snapshots::{Act, Origin, Place};

use crate::Session;

const MAX_COMMAND_BYTES: usize = 1000;

/// `None` for a call that is known only to read, or that only starts work whose own calls are seen.
pub(crate) fn act_of(
    call: &AgentCall,
    assessment: &Assessment,
    known: &Known,
    session: &Session,
    turn: Option<u32>,
) -> Option<Act> {
    let action = &call.decoded.action;
    let only_reads = assessment.complete && !assessment.effects.iter().any(|effect| effect.kind.may_change());
    if only_reads || call.unreadable.is_none() && (action.is_harmless() || *action == Action::Delegate) {
        return None;
    }
    let text = if call.command().is_some() {
        call.recorded_text()
    } else {
        format!("{} {}", call.tool(), call.recorded_text())
    };
    // The passage that such an edit replaces is in the session's log.
    let replaces_passage = (call.files.all().iter())
        .any(|file| file.edit.as_ref().is_some_and(|edit| matches!(edit.outline(), EditOutline::Passage { .. })));
    let is_pattern = |effect: &Effect| effect.extent == Some(Extent::Pattern);
    let place = |effect: &Effect| Place {
        path: if is_pattern(effect) {
            effect.target.replace("…*", "*").replace('…', "*")
        } else {
            effect.target.clone()
        },
        is_pattern: is_pattern(effect),
        is_destroyed: !replaces_passage && destroys(effect, assessment),
    };
    Some(Act {
        origin: Origin::Call,
        session: session.root.clone(),
        turn,
        command: mask_command(&known.mask(&text), MAX_COMMAND_BYTES, &[]),
        is_edit: matches!(action, Action::Files(_)),
        places: assessment.effects.iter().filter(|effect| is_place(effect, session)).map(place).collect(),
    })
}

/// A build or a commit is said to write the whole workspace, which tells nothing of what it changes.
fn is_place(effect: &Effect, session: &Session) -> bool {
    let works_here = effect.change == Some(PathChange::Overwrite) && effect.target == session.workspace;
    matches!(effect.kind, EffectKind::Write | EffectKind::Delete | EffectKind::Permissions)
        && matches!(effect.zone, Some(Zone::Workspace | Zone::Outside))
        && !works_here
}

fn destroys(effect: &Effect, assessment: &Assessment) -> bool {
    // What a move takes away is read too, and is not lost.
    let is_moved = || assessment.effects.iter().any(|it| it.kind == EffectKind::Read && it.target == effect.target);
    match effect.change {
        Some(PathChange::Delete | PathChange::Discard) => true,
        Some(PathChange::Overwrite) => {
            !Path::new(&effect.target).is_dir() && (effect.extent == Some(Extent::File) || !is_moved())
        }
        Some(PathChange::Create | PathChange::Append) | None => false,
    }
}
