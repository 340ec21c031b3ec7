//! Looks for danger in what a task runner would run. Each runner's file is brought to one form, a list of recipes.

mod just;
mod mise;
mod monorepo;
mod taskfile;
mod template;

use std::collections::BTreeSet;
use std::rc::Rc;

pub use just::just;
pub use mise::mise;
pub use monorepo::{nx, turbo};
use serde_json::Value as Json;
pub use taskfile::taskfile;
use template::Variables;

use super::{Language, State, Walker};
use crate::disk::{file_name, normalize};
use crate::value::{UNKNOWN, Value};
use crate::{limits, rules, wildcard};

/// How many files one runner's file may bring in, itself included.
const MAX_FILES: usize = 16;

/// The parameter that takes the arguments after a task's name, in the runners that have no others.
const ARGUMENTS: &str = ".CLI_ARGS";

/// A recipe's name, which may have wildcards, and its arguments.
type Use = (String, Vec<String>);

#[derive(Default)]
struct Recipe {
    /// Its name, then its aliases.
    names: Vec<String>,
    parameters: Vec<Parameter>,
    /// The recipes that run before or after it. Their arguments may hold placeholders.
    needs: Vec<Use>,
    /// Each goes to a shell of its own, once its `{{placeholders}}` are filled in.
    scripts: Vec<String>,
    /// Where they run. It may hold placeholders too.
    folder: String,
    /// Those of its file, and its own, which come first.
    shared: Rc<Variables>,
    own: Variables,
}

struct Parameter {
    name: String,
    default: String,
    takes_rest: bool,
}

impl Parameter {
    fn for_all_arguments() -> Vec<Self> {
        vec![Self { name: ARGUMENTS.to_owned(), default: String::new(), takes_rest: true }]
    }
}

impl Recipe {
    fn variables(&self, arguments: &[String]) -> Variables {
        let bind = |(index, parameter): (usize, &Parameter)| {
            let given = arguments.get(index..).unwrap_or_default();
            let value =
                if parameter.takes_rest && !given.is_empty() { Some(given.join(" ")) } else { given.first().cloned() };
            (parameter.name.clone(), value.unwrap_or_else(|| parameter.default.clone()))
        };
        self.own.clone().into_iter().chain(self.parameters.iter().enumerate().map(bind)).collect()
    }
}

impl Walker<'_> {
    /// Reads the recipes that are asked for and all that they need. Returns the names that were reached.
    fn run_recipes(&mut self, recipes: &[Recipe], mut pending: Vec<Use>, state: &State) -> BTreeSet<String> {
        let mut seen = BTreeSet::new();
        while let Some((name, arguments)) = pending.pop() {
            if !self.step() || !seen.insert((name.clone(), arguments.clone())) {
                continue;
            }
            for recipe in recipes.iter().filter(|it| it.names.iter().any(|known| wildcard::matches(&name, known))) {
                let own = recipe.variables(&arguments);
                let fill = |text: &String| template::fill(text, &[&own, &recipe.shared]);
                self.spend(1 + recipe.needs.len() + own.len());
                pending
                    .extend(recipe.needs.iter().map(|(name, given)| (name.clone(), given.iter().map(fill).collect())));
                let folder = normalize(&fill(&recipe.folder));
                let inside = State { cwd: Some(folder.as_str().into()), ..state.child() };
                for script in &recipe.scripts {
                    if self.step() {
                        let code = Value::new(fill(script), self.here);
                        self.project_code(&format!("{folder}#{}", code.text), Language::Shell, &code, &[], &inside);
                    }
                }
            }
        }
        seen.into_iter().map(|(name, _)| name).collect()
    }

    /// The nearest folder that has one of these files, and the paths of those that it has.
    fn nearest_files(&self, names: &[&str], state: &State) -> Option<(String, Vec<String>)> {
        self.enclosing_folders(state).into_iter().find_map(|folder| {
            let paths = self.files_in(&folder, names);
            (!paths.is_empty()).then_some((folder, paths))
        })
    }

    fn files_in(&self, folder: &str, names: &[&str]) -> Vec<String> {
        let paths = names.iter().map(|name| format!("{folder}/{name}"));
        paths.filter(|path| self.disk.kind(path).is_some() || self.disk.is_changed(path)).collect()
    }

    /// Each version of a runner's file. One that is there and cannot be read makes the call unknown.
    fn recipe_file<T>(&mut self, path: &str, parse: impl Fn(&str) -> Option<T>) -> Vec<T> {
        let texts = self.project_file(path);
        let small = texts.iter().filter(|text| text.len() <= limits::MAX_RECIPE_FILE_BYTES);
        self.spend(texts.iter().map(String::len).sum::<usize>() / limits::BYTES_PER_STEP);
        let parsed: Vec<T> =
            small.filter(|_| !self.stopped).filter_map(|text| parse(text.trim_end_matches(UNKNOWN))).collect();
        if parsed.len() < texts.len() || texts.is_empty() && self.disk.kind(path).is_some() {
            self.report(&rules::CODE_UNREAD, file_name(path));
        }
        parsed
    }

    /// A folder that a runner's file names, from the file's own.
    fn folder_from(&self, base: &str, named: Option<&str>, variables: &Variables) -> String {
        let named = template::fill(named.unwrap_or("."), &[variables]);
        let in_home = named.strip_prefix('~').map(|rest| format!("{}{rest}", self.disk.roots.home));
        normalize(&in_home.unwrap_or_else(|| self.disk.absolute(Some(base), &named)))
    }
}

fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(folder, _)| folder)
}

/// The items of a list. Anything else stands for a list of one.
fn items(value: Option<&Json>) -> &[Json] {
    value.map_or(&[], |value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice))
}

fn entries(value: Option<&Json>) -> impl Iterator<Item = (&String, &Json)> {
    value.and_then(Json::as_object).into_iter().flatten()
}

/// An item that is a string, or a table that has the string under `key`.
fn text<'j>(item: &'j Json, key: &str) -> Option<&'j str> {
    item.as_str().or_else(|| item.get(key)?.as_str())
}

fn quoted(arguments: &[Value]) -> Vec<String> {
    arguments.iter().map(|word| format!("'{}'", word.text.replace('\'', r"'\''"))).collect()
}
