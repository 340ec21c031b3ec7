//! Control flow. Code that cannot be reached is judged all the same: adding a command never lowers the risk.

use std::rc::Rc;

use warrant_shell::{Node, Part, RunsIf, Word};

use super::command;
use super::expand::{expand_all, expand_one};
use super::redirects::redirected;
use crate::read::state::{Function, Scenario, Scenarios, State, Status};
use crate::read::{Walker, powershell};
use crate::value::{NAME, Stream, UNKNOWN, Value};
use crate::{EffectKind, rules};

/// All of `scenarios` are running.
pub fn node(walker: &mut Walker, node: &Node, scenarios: Scenarios) -> Scenarios {
    let mut unwalked = Some(scenarios);
    let walked = walker.deeper(|walker| branch_on(walker, node, unwalked.take().unwrap_or_default()));
    walked.or(unwalked).unwrap_or_default()
}

fn branch_on(walker: &mut Walker, node: &Node, scenarios: Scenarios) -> Scenarios {
    match node {
        Node::Command(command) => each(walker, scenarios, |walker, state| {
            let ends = command::command(walker, command, state);
            ends.iter().for_each(|scenario| walker.spring_traps_early(&scenario.state));
            ends
        }),
        Node::Redirected { body, redirects } => {
            each(walker, scenarios, |walker, state| redirected(walker, body, redirects, state))
        }
        Node::Sequence(nodes) => sequence(walker, nodes, scenarios),
        Node::Pipeline(stages) => pipeline(walker, stages, scenarios),
        Node::Chain(links) => chain(walker, links, scenarios),
        Node::Not(body) => tested(walker, body, scenarios).map(|scenario| match scenario.status {
            Status::Succeeded => scenario.status = Status::Failed,
            Status::Failed => scenario.status = Status::Succeeded,
            _ => {}
        }),
        Node::Subshell(body) | Node::Background(body) => {
            walker.subshell(body, scenarios.clone());
            scenarios.map(|scenario| scenario.status = Status::Either)
        }
        Node::If { branches, otherwise } => {
            walker.perhaps(|it| self::branches(it, branches, otherwise.as_deref(), scenarios))
        }
        Node::Case(arms) => walker.perhaps(|walker| self::arms(walker, arms, scenarios)),
        Node::For { variable, items, body } => {
            walker.perhaps(|it| each(it, scenarios, |walker, state| for_loop(walker, variable, items, body, state)))
        }
        Node::While { condition, body } => walker.perhaps(|walker| {
            if spawns_for_ever(condition, body) {
                walker.report(&rules::MACHINE_PROCESSES, "while true");
            }
            repeat(walker, scenarios, |walker, scenarios| {
                let (mut ends, entered) = split(walker, condition, scenarios);
                ends.join(loop_body(walker, body, entered));
                ends
            })
        }),
        Node::Function { name, body } => scenarios.map(|scenario| {
            let function = Function { body: body.clone(), stands_at: walker.stands_at };
            Rc::make_mut(&mut scenario.state.functions).insert(name.clone(), Some(function.clone()));
            walker.uncalled.push((function, scenario.state.clone()));
            scenario.status = Status::Either;
        }),
        Node::Test(words) => each(walker, scenarios, |walker, mut state| {
            words.iter().for_each(|word| drop(expand_one(walker, word, &mut state)));
            Scenarios::one(state, Status::Either)
        }),
        Node::Objects(statement) => {
            each(walker, scenarios, |walker, state| powershell::statement(walker, statement, state))
        }
        Node::Unparsed { span, readable } => {
            let span = walker.span(*span);
            walker.report_at(&rules::SHELL_UNPARSED, "", span);
            walker.effect_at(EffectKind::Opaque, "shell text", span);
            walker.print_unknown();
            let mut ends = scenarios.clone();
            readable.iter().for_each(|node| ends.join(self::node(walker, node, scenarios.clone())));
            ends
        }
    }
}

pub fn each(
    walker: &mut Walker,
    scenarios: Scenarios,
    mut step: impl FnMut(&mut Walker, State) -> Scenarios,
) -> Scenarios {
    let is_alone = scenarios.len() == 1;
    let mut ends = Scenarios::default();
    for Scenario { state, .. } in scenarios {
        ends.join(if is_alone { step(walker, state) } else { walker.perhaps(|walker| step(walker, state)) });
    }
    ends
}

fn sequence(walker: &mut Walker, nodes: &[Node], mut running: Scenarios) -> Scenarios {
    let mut left = Scenarios::default();
    for node in nodes {
        if running.is_empty() {
            walker.perhaps(|walker| unreachable(walker, node, &left));
            continue;
        }
        running = if left.is_empty() {
            self::node(walker, node, running)
        } else {
            walker.perhaps(|it| self::node(it, node, running))
        };
        if matches!(node, Node::Command(_) | Node::Redirected { .. }) && !walker.is_tested {
            let fails_hard = |scenario: &Scenario| scenario.status == Status::Failed && scenario.state.exits_on_error;
            running = running.map(|it| it.status = if fails_hard(it) { Status::LeftShell } else { it.status });
        }
        left.join(running.take(|status| !status.is_running()));
    }
    running.join(left);
    running
}

fn unreachable(walker: &mut Walker, node: &Node, nearest: &Scenarios) {
    self::node(walker, node, Scenarios::one(nearest.merged(), Status::Either));
}

fn tested(walker: &mut Walker, node: &Node, scenarios: Scenarios) -> Scenarios {
    let outer = std::mem::replace(&mut walker.is_tested, true);
    let ends = self::node(walker, node, scenarios);
    walker.is_tested = outer;
    ends
}

/// Walks a condition. Returns the scenarios where it failed, and at least one where it succeeded.
fn split(walker: &mut Walker, condition: &Node, scenarios: Scenarios) -> (Scenarios, Scenarios) {
    let mut rest = tested(walker, condition, scenarios);
    let succeeded = rest.take_outcome(Status::Succeeded);
    let entered = if succeeded.is_empty() { Scenarios::one(rest.merged(), Status::Either) } else { succeeded };
    (rest, entered)
}

fn pipeline(walker: &mut Walker, stages: &[Node], scenarios: Scenarios) -> Scenarios {
    let mut flowing = walker.stdin.clone();
    for stage in stages {
        (_, flowing) = walker.capture(|walker| walker.with_stdin(flowing, |it| it.subshell(stage, scenarios.clone())));
    }
    pass_on(walker, flowing);
    scenarios.map(|scenario| scenario.status = Status::Either)
}

pub fn pass_on(walker: &mut Walker, stream: Stream) {
    walker.print(&stream.content);
    walker.stdout.files.extend(stream.files);
}

fn chain(walker: &mut Walker, links: &[(RunsIf, Node)], mut scenarios: Scenarios) -> Scenarios {
    for (index, (runs_if, node)) in links.iter().enumerate() {
        let entering = match runs_if {
            RunsIf::Always => std::mem::take(&mut scenarios),
            RunsIf::Succeeded => scenarios.take_outcome(Status::Succeeded),
            RunsIf::Failed => scenarios.take_outcome(Status::Failed),
        };
        if entering.is_empty() {
            walker.perhaps(|walker| unreachable(walker, node, &scenarios));
            continue;
        }
        let is_last = index + 1 == links.len();
        let run = |it: &mut Walker| if is_last { self::node(it, node, entering) } else { tested(it, node, entering) };
        let ends = if scenarios.is_empty() { run(walker) } else { walker.perhaps(run) };
        scenarios.join(ends);
    }
    scenarios
}

fn branches(
    walker: &mut Walker,
    branches: &[(Node, Node)],
    otherwise: Option<&Node>,
    mut undecided: Scenarios,
) -> Scenarios {
    let mut ends = Scenarios::default();
    for (condition, body) in branches {
        let (mut rest, entered) = split(walker, condition, undecided);
        ends.join(rest.take(|status| !status.is_running()));
        undecided = if rest.is_empty() { entered.clone() } else { rest };
        ends.join(self::node(walker, body, entered));
    }
    ends.join(match otherwise {
        Some(body) => self::node(walker, body, undecided),
        None => undecided.map(|scenario| scenario.status = Status::Succeeded),
    });
    ends
}

/// An arm can fall through into the next, so each starts from wherever those before it may end.
fn arms(walker: &mut Walker, arms: &[Node], mut running: Scenarios) -> Scenarios {
    let mut left = Scenarios::default();
    for arm in arms {
        let mut ends = self::node(walker, arm, running.clone());
        left.join(ends.take(|status| !status.is_running()));
        running.join(ends);
    }
    running.join(left);
    running
        .map(|scenario| scenario.status = if scenario.status.is_running() { Status::Either } else { scenario.status })
}

fn for_loop(walker: &mut Walker, variable: &str, items: &[Word], body: &Node, mut state: State) -> Scenarios {
    let mut items = expand_all(walker, items, &mut state);
    if items.is_empty() {
        items.push(Value::unknown(walker.here));
    }
    for_each(walker, items, state, |walker, item, scenarios| {
        walker.assigned(variable, item, false, &scenarios.merged());
        let item = Value { splits: false, ..item.clone() };
        loop_body(walker, body, scenarios.map(|scenario| scenario.state.set_first(variable, item.clone())))
    })
}

/// Makes one pass for each item, and any number for an item that may stand for many.
pub fn for_each(
    walker: &mut Walker,
    items: Vec<Value>,
    state: State,
    pass: impl Fn(&mut Walker, &Value, Scenarios) -> Scenarios,
) -> Scenarios {
    let (mut running, mut ends) = (Scenarios::one(state, Status::Either), Scenarios::default());
    for item in items {
        let is_many = item.pattern || item.splits || item.text.contains([UNKNOWN, NAME]);
        let pass = |walker: &mut Walker, scenarios| pass(walker, &item, scenarios);
        let mut after = if is_many { repeat(walker, running.clone(), pass) } else { pass(walker, running.clone()) };
        // `break` and `continue` are not told apart.
        let broke = after.take(|status| status == Status::LeftLoop).rejoin(Status::LeftLoop);
        ends.join(after.take(|status| !status.is_running()));
        ends.join(broke.clone());
        after.join(broke);
        running = if after.is_empty() { running } else { after };
    }
    ends.join(running);
    ends
}

pub fn loop_body(walker: &mut Walker, body: &Node, scenarios: Scenarios) -> Scenarios {
    walker.loops += 1;
    let ends = self::node(walker, body, scenarios);
    walker.loops -= 1;
    ends
}

/// Walks a loop's body until another pass can reach no new state.
fn repeat(walker: &mut Walker, scenarios: Scenarios, pass: impl Fn(&mut Walker, Scenarios) -> Scenarios) -> Scenarios {
    let (mut entering, mut ends) = (scenarios.clone(), scenarios);
    let mut covering: Option<State> = None;
    for round in 0.. {
        let mut after = pass(walker, entering.clone()).rejoin(Status::LeftLoop);
        ends.join(after.clone());
        let mut again = after.take(Status::is_running);
        let is_old = |new: &Scenario| entering.iter().any(|old| old.state == new.state);
        if walker.stopped || again.iter().all(is_old) {
            break;
        }
        if round > 0 {
            // Still changing, so whatever changes is unknown. Merging only loses facts, which ends the loop.
            again.join(entering);
            let merged = again.merged();
            if covering.replace(merged.clone()).is_some_and(|before| before == merged) {
                break;
            }
            again = Scenarios::one(merged, Status::Either);
        }
        entering = again;
    }
    ends.map(|scenario| scenario.status = if scenario.status.is_running() { Status::Either } else { scenario.status })
}

pub fn call(walker: &mut Walker, function: &Function, arguments: Vec<Value>, mut state: State) -> Scenarios {
    walker.uncalled.retain(|(uncalled, _)| !std::sync::Arc::ptr_eq(&uncalled.body, &function.body));
    let frame = state.hidden.len();
    state.hidden.push(("@".to_owned(), state.variables.get("@").cloned()));
    state.set("@", arguments);
    let outer = std::mem::replace(&mut walker.stands_at, function.stands_at);
    let loops = std::mem::take(&mut walker.loops);
    let ends = self::node(walker, &function.body, Scenarios::one(state, Status::Either));
    (walker.stands_at, walker.loops) = (outer, loops);
    ends.rejoin(Status::LeftFunction).map(|scenario| scenario.state.reveal(frame))
}

/// `while true; do x & done`
fn spawns_for_ever(condition: &Node, body: &Node) -> bool {
    let (Node::Sequence(tests), Node::Sequence(steps)) = (condition, body) else { return false };
    let is_true = |word: &Word| matches!(&word.parts[..], [Part::Text { text, .. }] if text == "true" || text == ":");
    matches!(&tests[..], [Node::Command(test)] if test.words.iter().all(is_true))
        && steps.iter().all(|step| matches!(step, Node::Background(_)))
}
