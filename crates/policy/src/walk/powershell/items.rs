//! The cmdlets that list, make, copy and move files, and those that take paths apart.

use super::{as_text, derived, some_data};
use crate::catalogue::Call;
use crate::grammars::Grammar;
use crate::paths::{Access, file_name};
use crate::value::{Object, UNKNOWN, Value};
use crate::walk::{State, Walker};
use crate::wildcard::{has_wildcard, matches_everything};
use crate::{FileKind, rules};

pub const PATHS: &str = "-Path -LiteralPath -FilePath";

impl Walker<'_> {
    /// Makes the call's paths those that it acts on, before their roles are applied.
    pub(super) fn settle_paths(&mut self, call: &mut Call, state: &State) {
        let (names, name, recurses) = (wanted_names(call), call.value("-Name").cloned(), call.has("-Recurse"));
        match call.title.as_str() {
            "New-Item" | "mkdir" if name.is_some() => {
                call.imply("-Path", &Value::new(".", self.here));
                call.change_paths(|_, folder| {
                    name.iter().map(|it| self.combined(&[folder.clone(), it.clone()], true)).collect()
                });
            }
            "Remove-Item" if recurses && !names.is_empty() => {
                call.change_paths(|_, path| self.listed(path, &names, true, state));
            }
            _ => {}
        }
    }

    /// `Get-ChildItem`
    pub(super) fn children(&self, call: &Call, state: &State) -> Vec<Value> {
        let mut folders = call.values(PATHS);
        // With a path that turns out to be `$null`, it lists the location.
        if folders.iter().all(|folder| folder.splits) && self.stdin.objects.is_empty() {
            folders.push(Value::new(".", self.here));
        }
        let (names, recurses) = (wanted_names(call), call.has("-Recurse -Depth"));
        let found = folders.iter().flat_map(|folder| self.listed(folder, &names, recurses, state));
        let found: Vec<Value> = found.map(|path| Value { splits: true, ..self.item(&path, state) }).collect();
        match call.has("-Name") {
            true => vec![derived(some_data(self.here), &found)],
            false if call.has("-Exclude") => self.filtered(&found),
            false => found,
        }
    }

    /// The patterns for what is listed at `path`, if only `names` are wanted.
    fn listed(&self, path: &Value, names: &[String], recurses: bool, state: &State) -> Vec<Value> {
        let slashed = self.disk.slashed(&path.text);
        let (parent, last) = slashed.rsplit_once('/').unwrap_or((".", &slashed));
        let is_folder = self.targets(path, true, state).iter().all(|target| self.disk.is_directory(&target.path));
        let is_file = |it: crate::paths::Target| self.disk.kind(&it.path) == Some(FileKind::File);
        let depth = if recurses { "**/" } else { "" };
        let pattern =
            |folder: &str, name: &str| Value { pattern: true, ..path.with(format!("{folder}/{depth}{name}")) };
        let within = |folder: &str| match names {
            [] => vec![pattern(folder, "*")],
            names => names.iter().map(|name| pattern(folder, name)).collect(),
        };
        match last {
            _ if is_folder => within(&slashed),
            _ if matches_everything(last) => within(parent),
            _ if has_wildcard(last) && last.contains('.') => vec![pattern(parent, last)],
            _ if has_wildcard(last) => [vec![pattern(parent, last)], within(&slashed)].concat(),
            // A file lists itself, and with `-Recurse` so does every file of that name below its folder.
            _ if last.trim_end_matches('.').contains('.')
                || self.targets(path, true, state).into_iter().any(is_file) =>
            {
                [vec![pattern(parent, last)], within(&slashed)].concat()
            }
            _ => within(&slashed),
        }
    }

    /// A path that cannot be known may be `Env:`, whose items show their values.
    pub(super) fn check_listing(&mut self, items: &[Value]) {
        if let Some(item) = items.iter().find(|item| item.text.trim_start_matches('/').starts_with(UNKNOWN)) {
            self.findings.report(&rules::PATH_UNKNOWN, &item.text, self.here);
        }
    }

    pub(super) fn item(&self, path: &Value, state: &State) -> Value {
        Value { object: Object::Item, splits: path.splits || path.pattern, ..self.anchored(path, state) }
    }

    /// What is left of `objects` after a filter: no longer everything in a folder.
    pub(super) fn filtered(&self, objects: &[Value]) -> Vec<Value> {
        let some = |object: &Value| {
            let folder = object.text.strip_suffix("/*").filter(|_| object.pattern);
            Value {
                splits: true,
                ..folder.map_or_else(|| object.clone(), |folder| object.with(format!("{folder}/…*")))
            }
        };
        objects.iter().map(some).collect()
    }

    /// `Copy-Item`, `Move-Item`, `Rename-Item` and links, as `cp`, `mv` and `ln`.
    pub(super) fn transfer(&mut self, call: &Call, state: &mut State) {
        // A piped record can fill any parameter by its name.
        if let Some(record) = self.stdin.objects.iter().find(|it| !it.is_known() && call.title != "New-Item") {
            self.findings.report(&rules::PATH_UNKNOWN, &record.text, self.here);
        }
        let mut destinations = call.values("-Destination");
        destinations.extend(destinations.is_empty().then(|| Value::new(".", self.here)));
        let kind = as_text(&call.values("-ItemType"), self.here).text.to_lowercase();
        for path in call.values(PATHS).iter().filter(|_| !call.is_dry_run()) {
            match call.title.as_str() {
                "Copy-Item" => {
                    let command = if call.has("-Recurse") { "cp -r" } else { "cp" };
                    destinations.iter().for_each(|it| self.as_unix(Grammar::Copy, command, [path, it], state));
                }
                "Move-Item" => destinations.iter().for_each(|it| self.as_unix(Grammar::Move, "mv", [path, it], state)),
                "Rename-Item" => call.values("-NewName").iter().for_each(|name| self.rename(path, name, state)),
                _ if kind.starts_with(['s', 'j', 'h', UNKNOWN]) => {
                    for target in
                        call.values("-Value").iter().map(|it| self.provider_path(it, state)).collect::<Vec<_>>()
                    {
                        // Versions differ on where a relative target starts from.
                        self.as_unix(Grammar::Link, "ln -T", [&target, path], state);
                        self.as_unix(Grammar::Link, "ln -sT", [&target, path], state);
                    }
                }
                _ => {}
            }
        }
    }

    /// Gives a file another name in its own folder.
    pub fn rename(&mut self, path: &Value, name: &Value, state: &mut State) {
        let folder = self.anchored(path, state);
        let folder = folder.with(folder.text.rsplit_once('/').map_or("", |(folder, _)| folder));
        let name = name.with(file_name(&self.disk.slashed(&name.text)));
        self.as_unix(Grammar::Move, "mv -T", [path, &self.combined(&[folder, name], false)], state);
    }

    /// Judges a transfer by the grammar of the Unix `command` that does the same.
    pub fn as_unix(&mut self, grammar: Grammar, command: &str, paths: [&Value; 2], state: &mut State) {
        let mut words = command.split(' ').chain(["--"]).map(|word| Value::new(word, self.here));
        let program = words.next().unwrap_or_default();
        let words: Vec<Value> = words.chain(paths.map(|path| Value { splits: false, ..path.clone() })).collect();
        let call = Call::parse(&program.text, &words);
        grammar.judge(self, &call, state);
        self.check_protection_of_call(&call, state);
    }

    /// `Select-String` reads the files that are piped to it, and searches any other input itself.
    pub(super) fn search_piped_files(&mut self, state: &State) {
        let files =
            self.stdin.objects.clone().into_iter().filter(|it| matches!(it.object, Object::Item | Object::Other));
        files.for_each(|file| _ = self.access(&file, Access::Read { tree: false }, state));
    }

    pub(super) fn join_paths(&self, call: &Call) -> Vec<Value> {
        let children = call.values("-ChildPath");
        let children = if children.iter().any(|it| it.splits) { vec![as_text(&children, self.here)] } else { children };
        let join = |parent: &Value| self.combined(&[std::slice::from_ref(parent), &children].concat(), false);
        call.values(PATHS).iter().map(join).collect()
    }

    pub(super) fn split_paths(&self, call: &Call, state: &State) -> Vec<Value> {
        let part = |path: &Value| {
            let is_relative = path.text.ends_with('.');
            let path = if is_relative { self.anchored(path, state) } else { path.with(path.text.replace('\\', "/")) };
            let (parent, leaf) = path.text.trim_end_matches('/').rsplit_once('/').unwrap_or(("", &path.text));
            let text = match () {
                _ if call.has("-Qualifier -NoQualifier -LeafBase -Extension -IsAbsolute") || leaf.contains(UNKNOWN) => {
                    return derived(some_data(self.here), [&path]);
                }
                _ if call.has("-Leaf") => leaf.to_owned(),
                _ if parent.ends_with(':') || path.text.starts_with('/') && parent.is_empty() => format!("{parent}/"),
                _ => parent.to_owned(),
            };
            Value { object: Object::Data, ..path.with(text) }
        };
        call.values(PATHS).iter().map(part).collect()
    }
}

/// The names that `-Filter` or `-Include` narrow a search to. Version 5.1 ignores `-Include` with a literal path.
fn wanted_names(call: &Call) -> Vec<String> {
    let includes = !call.has("-Filter") && !call.has("-LiteralPath");
    let names = call.values(if includes { "-Include" } else { "-Filter" });
    let is_sure = names.iter().all(|name| name.is_known() && !name.splits && !name.text.is_empty());
    names.into_iter().filter(|_| is_sure).map(|name| name.text).collect()
}
