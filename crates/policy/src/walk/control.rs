//! Control flow. Code that cannot be reached is judged all the same: adding a command never lowers the risk.

use std::rc::Rc;

use warrant_shell::{Node, Part, RunsIf, Word};

use super::Walker;
use super::state::{Function, State, Status, World, Worlds};
use crate::value::{NAME, Stream, UNKNOWN, Value};
use crate::{EffectKind, rules};

impl Walker<'_> {
    /// All of `worlds` are running.
    pub(super) fn node(&mut self, node: &Node, worlds: Worlds) -> Worlds {
        let mut unwalked = Some(worlds);
        let walked = self.deeper(|walker| walker.branch_on(node, unwalked.take().unwrap_or_default()));
        walked.or(unwalked).unwrap_or_default()
    }

    fn branch_on(&mut self, node: &Node, worlds: Worlds) -> Worlds {
        match node {
            Node::Command(command) => self.each(worlds, |walker, state| {
                let ends = walker.command(command, state);
                ends.iter().for_each(|world| walker.spring_traps_early(&world.state));
                ends
            }),
            Node::Redirected { body, redirects } => {
                self.each(worlds, |walker, state| walker.redirected(body, redirects, state))
            }
            Node::Sequence(nodes) => self.sequence(nodes, worlds),
            Node::Pipeline(stages) => self.pipeline(stages, worlds),
            Node::Chain(links) => self.chain(links, worlds),
            Node::Not(body) => self.tested(body, worlds).map(|world| match world.status {
                Status::Succeeded => world.status = Status::Failed,
                Status::Failed => world.status = Status::Succeeded,
                _ => {}
            }),
            Node::Subshell(body) | Node::Background(body) => {
                self.subshell(body, worlds.clone());
                worlds.map(|world| world.status = Status::Either)
            }
            Node::If { branches, otherwise } => self.perhaps(|it| it.branches(branches, otherwise.as_deref(), worlds)),
            Node::Case(arms) => self.perhaps(|walker| walker.arms(arms, worlds)),
            Node::For { variable, items, body } => {
                self.perhaps(|it| it.each(worlds, |walker, state| walker.for_loop(variable, items, body, state)))
            }
            Node::While { condition, body } => self.perhaps(|walker| {
                if spawns_for_ever(condition, body) {
                    walker.report(&rules::MACHINE_PROCESSES, "while true");
                }
                walker.repeat(worlds, |walker, worlds| {
                    let (mut ends, entered) = walker.split(condition, worlds);
                    ends.join(walker.loop_body(body, entered));
                    ends
                })
            }),
            Node::Function { name, body } => worlds.map(|world| {
                let function = Function { body: body.clone(), stands_at: self.stands_at };
                Rc::make_mut(&mut world.state.functions).insert(name.clone(), Some(function.clone()));
                self.uncalled.push((function, world.state.clone()));
                world.status = Status::Either;
            }),
            Node::Test(words) => self.each(worlds, |walker, mut state| {
                words.iter().for_each(|word| drop(walker.expand_one(word, &mut state)));
                Worlds::one(state, Status::Either)
            }),
            Node::Objects(statement) => self.each(worlds, |walker, state| walker.statement(statement, state)),
            Node::Unparsed { span, readable } => {
                let span = self.span(*span);
                self.findings.report(&rules::SHELL_UNPARSED, "", span);
                self.findings.effect(EffectKind::Opaque, "shell text", None, span);
                self.print_unknown();
                let mut ends = worlds.clone();
                readable.iter().for_each(|node| ends.join(self.node(node, worlds.clone())));
                ends
            }
        }
    }

    pub(super) fn each(&mut self, worlds: Worlds, mut step: impl FnMut(&mut Self, State) -> Worlds) -> Worlds {
        let is_alone = worlds.len() == 1;
        let mut ends = Worlds::default();
        for World { state, .. } in worlds {
            ends.join(if is_alone { step(self, state) } else { self.perhaps(|walker| step(walker, state)) });
        }
        ends
    }

    fn sequence(&mut self, nodes: &[Node], mut running: Worlds) -> Worlds {
        let mut left = Worlds::default();
        for node in nodes {
            if running.is_empty() {
                self.perhaps(|walker| walker.unreachable(node, &left));
                continue;
            }
            running =
                if left.is_empty() { self.node(node, running) } else { self.perhaps(|it| it.node(node, running)) };
            if matches!(node, Node::Command(_) | Node::Redirected { .. }) && !self.is_tested {
                let fails_hard = |world: &World| world.status == Status::Failed && world.state.exits_on_error;
                running = running.map(|it| it.status = if fails_hard(it) { Status::LeftShell } else { it.status });
            }
            left.join(running.take(|status| !status.is_running()));
        }
        running.join(left);
        running
    }

    fn unreachable(&mut self, node: &Node, nearest: &Worlds) {
        self.node(node, Worlds::one(nearest.merged(), Status::Either));
    }

    fn tested(&mut self, node: &Node, worlds: Worlds) -> Worlds {
        let outer = std::mem::replace(&mut self.is_tested, true);
        let ends = self.node(node, worlds);
        self.is_tested = outer;
        ends
    }

    /// Walks a condition. Returns the worlds where it failed, and at least one where it succeeded.
    fn split(&mut self, condition: &Node, worlds: Worlds) -> (Worlds, Worlds) {
        let mut rest = self.tested(condition, worlds);
        let succeeded = rest.take_outcome(Status::Succeeded);
        let entered = if succeeded.is_empty() { Worlds::one(rest.merged(), Status::Either) } else { succeeded };
        (rest, entered)
    }

    fn pipeline(&mut self, stages: &[Node], worlds: Worlds) -> Worlds {
        let mut flowing = self.stdin.clone();
        for stage in stages {
            (_, flowing) = self.capture(|walker| walker.with_stdin(flowing, |it| it.subshell(stage, worlds.clone())));
        }
        self.pass_on(flowing);
        worlds.map(|world| world.status = Status::Either)
    }

    pub fn pass_on(&mut self, stream: Stream) {
        self.print(&stream.content);
        self.stdout.files.extend(stream.files);
    }

    fn chain(&mut self, links: &[(RunsIf, Node)], mut worlds: Worlds) -> Worlds {
        for (index, (runs_if, node)) in links.iter().enumerate() {
            let entering = match runs_if {
                RunsIf::Always => std::mem::take(&mut worlds),
                RunsIf::Succeeded => worlds.take_outcome(Status::Succeeded),
                RunsIf::Failed => worlds.take_outcome(Status::Failed),
            };
            if entering.is_empty() {
                self.perhaps(|walker| walker.unreachable(node, &worlds));
                continue;
            }
            let is_last = index + 1 == links.len();
            let run = |it: &mut Self| if is_last { it.node(node, entering) } else { it.tested(node, entering) };
            let ends = if worlds.is_empty() { run(self) } else { self.perhaps(run) };
            worlds.join(ends);
        }
        worlds
    }

    fn branches(&mut self, branches: &[(Node, Node)], otherwise: Option<&Node>, mut undecided: Worlds) -> Worlds {
        let mut ends = Worlds::default();
        for (condition, body) in branches {
            let (mut rest, entered) = self.split(condition, undecided);
            ends.join(rest.take(|status| !status.is_running()));
            undecided = if rest.is_empty() { entered.clone() } else { rest };
            ends.join(self.node(body, entered));
        }
        ends.join(match otherwise {
            Some(body) => self.node(body, undecided),
            None => undecided.map(|world| world.status = Status::Succeeded),
        });
        ends
    }

    /// An arm can fall through into the next, so each starts from wherever those before it may end.
    fn arms(&mut self, arms: &[Node], mut running: Worlds) -> Worlds {
        let mut left = Worlds::default();
        for arm in arms {
            let mut ends = self.node(arm, running.clone());
            left.join(ends.take(|status| !status.is_running()));
            running.join(ends);
        }
        running.join(left);
        running.map(|world| world.status = if world.status.is_running() { Status::Either } else { world.status })
    }

    fn for_loop(&mut self, variable: &str, items: &[Word], body: &Node, mut state: State) -> Worlds {
        let mut items = self.expand_all(items, &mut state);
        if items.is_empty() {
            items.push(Value::unknown(self.here));
        }
        self.for_each(items, state, |walker, item, worlds| {
            walker.assigned(variable, item, false, &worlds.merged());
            let item = Value { splits: false, ..item.clone() };
            walker.loop_body(body, worlds.map(|world| world.state.set_first(variable, item.clone())))
        })
    }

    /// Makes one pass for each item, and any number for an item that may stand for many.
    pub(super) fn for_each(
        &mut self,
        items: Vec<Value>,
        state: State,
        pass: impl Fn(&mut Self, &Value, Worlds) -> Worlds,
    ) -> Worlds {
        let (mut running, mut ends) = (Worlds::one(state, Status::Either), Worlds::default());
        for item in items {
            let is_many = item.pattern || item.splits || item.text.contains([UNKNOWN, NAME]);
            let pass = |walker: &mut Self, worlds| pass(walker, &item, worlds);
            let mut after = if is_many { self.repeat(running.clone(), pass) } else { pass(self, running.clone()) };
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

    pub(super) fn loop_body(&mut self, body: &Node, worlds: Worlds) -> Worlds {
        self.loops += 1;
        let ends = self.node(body, worlds);
        self.loops -= 1;
        ends
    }

    /// Walks a loop's body until another pass can reach no new state.
    fn repeat(&mut self, worlds: Worlds, pass: impl Fn(&mut Self, Worlds) -> Worlds) -> Worlds {
        let (mut entering, mut ends) = (worlds.clone(), worlds);
        let mut covering: Option<State> = None;
        for round in 0.. {
            let mut after = pass(self, entering.clone()).rejoin(Status::LeftLoop);
            ends.join(after.clone());
            let mut again = after.take(Status::is_running);
            let is_old = |new: &World| entering.iter().any(|old| old.state == new.state);
            if self.stopped || again.iter().all(is_old) {
                break;
            }
            if round > 0 {
                // Still changing, so whatever changes is unknown. Merging only loses facts, which ends the loop.
                again.join(entering);
                let merged = again.merged();
                if covering.replace(merged.clone()).is_some_and(|before| before == merged) {
                    break;
                }
                again = Worlds::one(merged, Status::Either);
            }
            entering = again;
        }
        ends.map(|world| world.status = if world.status.is_running() { Status::Either } else { world.status })
    }

    pub(super) fn call(&mut self, function: &Function, arguments: Vec<Value>, mut state: State) -> Worlds {
        self.uncalled.retain(|(uncalled, _)| !std::sync::Arc::ptr_eq(&uncalled.body, &function.body));
        let frame = state.hidden.len();
        state.hidden.push(("@".to_owned(), state.variables.get("@").cloned()));
        state.set("@", arguments);
        let outer = std::mem::replace(&mut self.stands_at, function.stands_at);
        let loops = std::mem::take(&mut self.loops);
        let ends = self.node(&function.body, Worlds::one(state, Status::Either));
        (self.stands_at, self.loops) = (outer, loops);
        ends.rejoin(Status::LeftFunction).map(|world| world.state.reveal(frame))
    }
}

/// `while true; do x & done`
fn spawns_for_ever(condition: &Node, body: &Node) -> bool {
    let (Node::Sequence(tests), Node::Sequence(steps)) = (condition, body) else { return false };
    let is_true = |word: &Word| matches!(&word.parts[..], [Part::Text { text, .. }] if text == "true" || text == ":");
    matches!(&tests[..], [Node::Command(test)] if test.words.iter().all(is_true))
        && steps.iter().all(|step| matches!(step, Node::Background(_)))
}
