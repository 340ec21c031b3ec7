//! Imports, and the files that can stand in for a standard module.

use super::Reader;
use super::library::{Kind, Returns, Role};
use super::things::{Possible, Thing, unknown};
use crate::FileKind;
use crate::value::Value;

/// A folder with more names than this is not searched for modules.
const MAX_NAMES: usize = 2_000;

impl Reader<'_, '_, '_> {
    pub(super) fn import(&mut self, name: &Thing) -> Possible {
        let name = name.exact().unwrap_or("a computed import");
        let listed = match self.is_python {
            true => Some(name.to_owned()),
            false => (!name.contains('.')).then(|| name.strip_prefix("node:").unwrap_or(name).replace('/', ".")),
        };
        match listed
            .and_then(|it| self.library.find(&it))
            .filter(|it| it.entry.kind == Kind::Module || it.entry.is_package)
        {
            Some(module) => {
                self.rate(module);
                return vec![Thing::Library(module)];
            }
            None if !self.is_python && name.ends_with(".json") => self.import_json(name),
            None => self.unread(name),
        }
        unknown()
    }

    /// Node reads such a file as data, unless the name leads to one of another kind.
    fn import_json(&mut self, name: &str) {
        if !name.starts_with("./") && !name.starts_with("../") && !self.walker.disk.is_absolute(name) {
            return self.unread(name);
        }
        let folder = self.path_result(if self.script.is_empty() { Returns::Cwd } else { Returns::ScriptFolder }, &[]);
        let paths = self.path_result(Returns::Absolute, &[folder, vec![Thing::text(name)]]);
        let state = self.state.clone();
        for path in self.texts(&paths) {
            self.use_path(&path, Role::Read, &state);
            let disk = &self.walker.disk;
            let is_absent = |path: String| disk.kind(&path).is_none() && disk.changes(&path).next().is_none();
            let is_data = |path: &str| match disk.kind(path) {
                Some(kind) => kind == FileKind::File && path.ends_with(".json"),
                None => {
                    [".js", ".node", "/index.js", "/package.json"].iter().all(|end| is_absent(format!("{path}{end}")))
                }
            };
            // An address gives these another meaning.
            if name.contains(['?', '#', '%'])
                || !self.walker.targets(&path, true, &state).iter().all(|it| is_data(&it.path))
            {
                self.unread(name);
            }
        }
    }

    /// Python looks for modules beside the program first, even for those that a standard module imports.
    pub(super) fn check_shadowing(&mut self) {
        if ["PYTHONPATH", "PYTHONHOME"].iter().any(|name| self.state.variables.contains_key(*name)) {
            self.unread("PYTHONPATH");
        }
        for folder in std::mem::take(&mut self.module_folders) {
            let found = match folder.filter(|it| !it.contains('*')) {
                Some(folder) => self.shadowing_module(&Value::new(&*folder, self.span)),
                None => Some("a computed path".to_owned()),
            };
            found.iter().for_each(|name| self.unread(name));
        }
    }

    fn shadowing_module(&self, folder: &Value) -> Option<String> {
        let disk = &self.walker.disk;
        let folder = disk.real(&folder.text);
        let (mut names, written) = (disk.first_names(&folder, MAX_NAMES), disk.changed_below(&folder));
        if names.len() >= MAX_NAMES || disk.changes(&folder).next().is_some() {
            return Some(disk.abbreviate(&folder));
        }
        // A folder counts only as a package. One that the call itself fills may become one.
        let is_package = |name: &str| {
            let files = disk.first_names(&format!("{folder}/{name}"), MAX_NAMES);
            files.len() >= MAX_NAMES || files.iter().any(|file| file.starts_with("__init__."))
        };
        names.extend(written.iter().cloned());
        names.into_iter().find(|name| {
            let lowercase = name.to_lowercase();
            let (stem, extension) = (lowercase.split('.').next().unwrap_or_default(), lowercase.rsplit_once('.'));
            let is_private = stem.starts_with('_') && !stem.starts_with("__");
            (is_private || self.library.standard_modules.binary_search(&stem).is_ok())
                && match extension {
                    Some((_, extension)) => ["py", "pyc", "pyw", "pyd", "so"].contains(&extension),
                    None => written.contains(name) || is_package(name),
                }
        })
    }
}
