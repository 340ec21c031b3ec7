//! Properties, methods and .NET's static members. What a method does is in the catalogue.

use warrant_shell::objects::{Expression, Form};

use super::blocks::Scope;
use super::{anything, as_text, derived, some_data, some_of};
use crate::catalogue::{Call, Passed, Prints, Role};
use crate::paths::file_name;
use crate::value::{NAME, Object, UNKNOWN, Value};
use crate::walk::{State, Walker};
use crate::{Cwd, EffectKind, rules};

/// The properties of a file, a location or `$PROFILE` that are its path.
const OWN_PATH: &[&str] =
    &["fullname", "path", "providerpath", "pspath", "currentuserallhosts", "currentusercurrenthost"];

/// These are plain data on whatever object has them, and none is the name of a method.
pub const PLAIN_PROPERTIES: &[&str] = &[
    "name", "fullname", "basename", "extension", "path", "source", "version", "length", "count", "line", "id",
    "content", "message", "directoryname", "lastwritetime", "creationtime", "processname", "owningprocess", "hash",
    "statuscode", "definition", "displayname", "status", "key", "keys", "innertext",
];

const TABLE_CHANGES: &[&str] = &["add", "remove", "clear", "insert"];

impl Walker<'_> {
    pub(super) fn member(
        &mut self,
        owner: &Expression,
        name: &Expression,
        is_static: bool,
        arguments: Option<&[Expression]>,
        state: &mut State,
    ) -> Vec<Value> {
        let (owners, name) = match is_static {
            true => (Vec::new(), self.static_name(owner, name, state)),
            false => (self.value(owner, state), self.text_value(name, state).text.to_lowercase()),
        };
        let arguments = arguments.map(|all| all.iter().map(|it| self.value(it, state)).collect::<Vec<_>>());
        match arguments {
            Some(arguments) if is_static => self.dotnet(&name, &arguments, None, state),
            Some(arguments) => self.method(&owners, &name, &arguments, state),
            // Reading a constant does nothing, and no method runs without its brackets.
            None if is_static && Call::of_method(&name, &[], None).is_none() => vec![anything(self.here)],
            None if is_static => self.dotnet(&name, &[], None, state),
            None => self.property(&owners, &name),
        }
    }

    /// As in `io.file::delete`.
    pub(super) fn static_name(&mut self, owner: &Expression, name: &Expression, state: &mut State) -> String {
        let kind = self.text_value(owner, state).text;
        let kind = if matches!(owner.form, Form::Type(_)) { kind } else { format!("{UNKNOWN}{kind}") };
        format!("{kind}::{}", self.text_value(name, state).text.to_lowercase())
    }

    pub(super) fn property(&self, owners: &[Value], name: &str) -> Vec<Value> {
        let is_counted = |it: &Value| it.object == Object::Item || it.is_known() || it.origin.secret && !it.splits;
        if ["count", "length"].contains(&name) && owners.iter().all(is_counted) {
            return vec![Value::new(NAME, self.here)];
        }
        let of = |owner: &Value| {
            let text = |text: &str| Value { object: Object::Data, ..owner.with(text) };
            let path = self.disk.slashed(&owner.text);
            let parent = path.trim_end_matches('/').rsplit_once('/').map(|(parent, _)| format!("{parent}/"));
            vec![match (owner.object, name, parent) {
                (Object::Table(table), ..) => {
                    let found = self.entries(table, name);
                    if !found.is_empty() {
                        return if owner.splits { some_of(&found) } else { found };
                    }
                    let (keys, all) = (self.heap.tables.get(table), self.entries(table, &owner.text));
                    match name {
                        "keys" => {
                            return keys
                                .into_iter()
                                .flatten()
                                .map(|it| Value { splits: true, ..text(&it.0) })
                                .collect();
                        }
                        "values" => return all,
                        _ => derived(anything(self.here), &all),
                    }
                }
                (Object::Item, ..) if OWN_PATH.contains(&name) => text(&owner.text),
                (Object::Item, "name", _) => text(file_name(&path)),
                (Object::Item, "directoryname", Some(parent)) => text(&parent),
                (Object::Item, "directory" | "parent", Some(parent)) => owner.with(parent),
                (_, "id" | "owningprocess" | "processid", _) if owner.text.chars().eq([NAME]) => text(&owner.text),
                // Even a line of a file has a `PSDrive`, whose location can be set.
                _ if name.starts_with("ps") || name.contains([UNKNOWN, '*', '?', '[']) => {
                    derived(anything(self.here), [owner])
                }
                _ if owner.is_data() || PLAIN_PROPERTIES.contains(&name) => derived(some_data(self.here), [owner]),
                _ => derived(anything(self.here), [owner]),
            }]
        };
        owners.iter().flat_map(of).collect()
    }

    pub(super) fn method(
        &mut self,
        owners: &[Value],
        name: &str,
        given: &[Vec<Value>],
        state: &mut State,
    ) -> Vec<Value> {
        let has_block = given.first().is_some_and(|it| matches!(it[..], [Value { object: Object::Block(_), .. }]));
        match (name, owners) {
            ("foreach", _) if has_block => return self.run_blocks(&given.concat(), owners, state),
            ("where", _) if has_block => {
                self.run_blocks(&given.concat(), owners, state);
                return self.filtered(owners);
            }
            ("invoke" | "invokereturnasis", [Value { object: Object::Block(block), .. }]) => {
                let arguments: Vec<Passed> = given.iter().cloned().map(Passed::Values).collect();
                let (ends, output) =
                    self.collect(|it| it.call_block(*block, Some(&arguments), Scope::Child, state.clone()));
                *state = ends.merged();
                return output;
            }
            ("tostring", [only]) if given.is_empty() && only.object != Object::Other => {
                return vec![Value { object: Object::Data, ..only.clone() }];
            }
            (_, [Value { object: Object::Table(table), .. }]) if TABLE_CHANGES.contains(&name) => {
                let key = given.first().filter(|_| name != "insert").map(|key| as_text(key, self.here));
                let values = given.last().filter(|_| given.len() > 1).cloned();
                let values = values.unwrap_or_else(|| vec![anything(self.here)]);
                self.add_entry(*table, &key.unwrap_or_else(|| Value::unknown(self.here)), &values, state);
                return Vec::new();
            }
            _ => {}
        }
        if owners.iter().any(|owner| owner.origin.downloaded) && name.starts_with("invoke") {
            self.report(&rules::CODE_DOWNLOADED, "the output of a download");
        }
        let output = self.dotnet(&format!(".{name}"), given, Some(owners), state);
        if ["add", "addrange", "enqueue", "push", "append", "appendline"].contains(&name) {
            let lists: Vec<Value> = owners.iter().filter(|owner| owner.is_data()).cloned().collect();
            self.change_member(&lists, &Value::unknown(self.here), &given.concat(), state);
        }
        output
    }

    /// Judges a call of .NET by its entry. An instance's method has its owner as the first operand.
    pub(super) fn dotnet(
        &mut self,
        name: &str,
        arguments: &[Vec<Value>],
        owners: Option<&[Value]>,
        state: &mut State,
    ) -> Vec<Value> {
        let callback = [anything(self.here)];
        let mut operands: Vec<Vec<Value>> = owners.map(<[Value]>::to_vec).into_iter().collect();
        operands.extend(arguments.iter().map(|values| self.run_blocks(values, &callback, state)));
        let words = [vec![Value::new(name, self.here)], operands.concat()].concat();
        self.as_command(&words, state, |walker, state| walker.run_method(name, &operands, owners, state))
    }

    fn run_method(
        &mut self,
        name: &str,
        operands: &[Vec<Value>],
        owners: Option<&[Value]>,
        state: &mut State,
    ) -> Vec<Value> {
        let all = operands.concat();
        let Some(mut call) = Call::of_method(name, operands, owners) else {
            self.report(&rules::PROGRAM_UNKNOWN, name);
            self.effect(EffectKind::Opaque, name);
            self.contact(&Value::joined(&all, self.here));
            self.unexplained_paths(&all, state);
            return vec![derived(anything(self.here), &all)];
        };
        call.change_paths(|_, path| self.process_paths(path));
        if !matches!(call.prints(), Prints::Word | Prints::Text) {
            self.check_secrets(&all);
        }
        let origin = self.capture(|walker| walker.judge_call(&call, state)).0;
        let first = call.values("-0").into_iter().next().unwrap_or_else(|| Value::unknown(self.here));
        let folder = |path: Option<&String>| path.map(|path| first.with(format!("{}/", self.disk.native(path))));
        let exact = match name {
            "io.path::combine" | "io.path::join" => Some(self.combined(&all, name.ends_with("combine"))),
            "io.path::gettemppath" => folder(self.disk.temp.first()),
            "environment::getfolderpath" => folder(self.special_folder(&first.text).as_ref()),
            "environment::getenvironmentvariable" if first.is_known() => {
                Some(self.environment_variable(&first.text, state))
            }
            _ => None,
        };
        if call.has_role(Role::Write) {
            let text = as_text(&call.values("-1"), self.here);
            call.values("-0").iter().filter(|_| owners.is_none()).for_each(|path| self.record(path, &text, state));
        }
        exact.map_or_else(|| self.objects_of(&call, origin, &[]), |it| vec![it])
    }

    /// Where .NET takes a path to be.
    pub(super) fn process_paths(&self, path: &Value) -> Vec<Value> {
        // A persistent shell's process stays where it first started.
        let workspace = (self.context.cwd != Cwd::Workspace).then_some(Some(self.disk.workspace.as_str()));
        let starts = std::iter::once(self.heap.started_in.as_deref()).chain(workspace);
        let mut paths: Vec<Value> = starts.map(|start| path.with(self.disk.absolute(start, &path.text))).collect();
        paths.dedup();
        paths
    }

    /// With `restarts`, a part that is a whole path drops those before it.
    pub(super) fn combined(&self, parts: &[Value], restarts: bool) -> Value {
        let start = parts.iter().rposition(|part| restarts && self.disk.is_absolute(&part.text)).unwrap_or(0);
        let mut path = Value::new("", self.here);
        for part in parts.iter().skip(start) {
            let is_joined = path.text.is_empty() || path.text.ends_with(['/', '\\']);
            path.text.extend((!is_joined).then_some('/'));
            path.append(part);
        }
        path
    }

    fn special_folder(&self, name: &str) -> Option<String> {
        let in_home = |rest: &str| Some(self.disk.absolute(Some(&self.disk.home), rest));
        match name.to_lowercase().as_str() {
            "userprofile" => Some(self.disk.home.clone()),
            "desktop" => in_home("Desktop"),
            "mydocuments" | "personal" => in_home("Documents"),
            "startup" => in_home("AppData/Roaming/Microsoft/Windows/Start Menu/Programs/Startup"),
            "applicationdata" => self.disk.windows_folder("APPDATA"),
            "localapplicationdata" => self.disk.windows_folder("LOCALAPPDATA"),
            _ => None,
        }
    }
}
