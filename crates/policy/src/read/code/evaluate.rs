//! Expressions, variables and loops.

use foldhash::HashMap;
use warrant_shell::code::{Code, Element, ForEach, Target};

use super::Reader;
use super::library::Kind;
use super::things::{Content, MISSING, Possible, Slot, Thing, has_unknown, missing, unknown};
use crate::limits;
use crate::read::programs::SOME_PATHS;
use crate::value::Value;

/// A longer list is read as a bag of its items.
const MAX_UNROLLED: usize = 200;

#[derive(Default)]
pub struct Scope<'c> {
    slots: HashMap<&'c str, Slot>,
    /// `None` for the globals.
    outer: Option<usize>,
}

impl<'c> Reader<'_, '_, 'c> {
    /// Never empty.
    pub(super) fn evaluate(&mut self, code: &'c Code) -> Possible {
        self.deeper(|reader| reader.value_of(code)).filter(|it| !it.is_empty()).unwrap_or_else(unknown)
    }

    fn value_of(&mut self, code: &'c Code) -> Possible {
        match code {
            Code::Text(text) => {
                self.spend(text.len() / limits::BYTES_PER_STEP);
                vec![Thing::text(text)]
            }
            Code::Constant(text) => vec![Thing::Constant(text.as_str().into())],
            Code::Joined(pieces) => {
                let pieces = self.evaluate_all(pieces);
                self.concatenated(&pieces)
            }
            Code::Name(name) => self.variable(name),
            Code::Member(owner, key) | Code::Index(owner, key) => {
                let (owner, key) = (self.evaluate(owner), self.evaluate(key));
                if matches!(code, Code::Index(..)) { self.item(&owner, &key) } else { self.member(&owner, &key) }
            }
            Code::Call(callee, arguments) => self.call_expression(callee, arguments),
            Code::List(elements) => self.list(elements),
            Code::Table(elements) => self.table(elements),
            Code::Operator(operator, left, right) => self.operation(*operator, left, right),
            Code::Test(parts) => {
                // Asking whether a variable is set shows nothing of the environment.
                let mut parts = self.evaluate_all(parts).concat();
                parts.retain(|it| *it != Thing::Environment);
                self.inspect(&parts);
                vec![Thing::number()]
            }
            Code::Derived(parts) => {
                let parts = self.evaluate_all(parts).concat();
                self.blurred(&parts)
            }
            Code::Function(function) => vec![self.closure(function)],
            Code::Assign(target, value) => self.assignment(target, value),
            _ => self.flow(code),
        }
    }

    fn flow(&mut self, code: &'c Code) -> Possible {
        match code {
            Code::Sequence(parts) if !parts.is_empty() => {
                return parts.iter().fold(Vec::new(), |_, part| self.evaluate(part));
            }
            Code::Scope(names, body) => return self.in_scope(self.scope, names, |it| it.evaluate(body)),
            Code::Either(arms) => return self.either(arms, Self::evaluate),
            Code::Interruptible(body) => return self.interruptible(|it| it.evaluate(body)),
            Code::Later(body) => return self.later(|it| it.evaluate(body)),
            Code::Repeat(body) => self.repeat(|it| drop(it.evaluate(body))),
            Code::ForEach(each) => self.for_loop(each),
            Code::Jump => self.memory.jump(),
            Code::Return(value) => {
                let value = self.evaluate(value);
                self.returned.extend(value);
                self.memory.jump();
            }
            Code::ImportAll(module) => {
                self.unread("import *");
                if self.library.find(module).is_some() && !self.opened_modules.contains(&module.as_str()) {
                    self.opened_modules.push(module);
                }
            }
            Code::Unmodelled(construct, parts) => {
                self.unread(construct);
                self.evaluate_all(parts);
                return unknown();
            }
            _ => {}
        }
        if self.is_python { vec![Thing::Constant("None".into())] } else { missing() }
    }

    fn evaluate_all(&mut self, parts: &'c [Code]) -> Vec<Possible> {
        parts.iter().map(|part| self.evaluate(part)).collect()
    }

    pub(super) fn in_scope<T>(&mut self, outer: usize, names: &'c [String], read: impl FnOnce(&mut Self) -> T) -> T {
        self.spend(names.len() / 4);
        let slots = names.iter().map(|name| (name.as_str(), self.memory.allocate(Vec::new(), false))).collect();
        self.scopes.push(Scope { slots, outer: Some(outer) });
        let caller = std::mem::replace(&mut self.scope, self.scopes.len() - 1);
        let result = read(self);
        self.scope = caller;
        result
    }

    fn slot(&mut self, name: &'c str) -> Slot {
        let mut scopes = std::iter::successors(self.scopes.get(self.scope), |scope| self.scopes.get(scope.outer?));
        scopes.find_map(|scope| scope.slots.get(name).copied()).unwrap_or_else(|| {
            // Node gives `-e` its modules as globals.
            let builtin = self.library.find(name).filter(|it| !(self.is_python && it.entry.kind == Kind::Module));
            let value = builtin.map(|it| self.use_known(it));
            let slot = self.memory.allocate(value.unwrap_or_default(), true);
            self.scopes.first_mut().map(|globals| globals.slots.insert(name, slot));
            slot
        })
    }

    fn variable(&mut self, name: &'c str) -> Possible {
        let slot = self.slot(name);
        let value = self.memory.get(slot);
        if !value.is_empty() {
            return value;
        }
        let library = self.library;
        let opened = self.opened_modules.iter().find_map(|module| library.member(module, name));
        let known = opened.or_else(|| library.find(name));
        self.unread(name);
        known.map_or_else(unknown, |known| self.use_known(known))
    }

    fn assignment(&mut self, target: &'c Target, value: &'c Code) -> Possible {
        // JavaScript works out the place first, and Python the value.
        if let Target::Member(owner, key) = target
            && !self.is_python
        {
            let (owner, key, value) = (self.evaluate(owner), self.evaluate(key), self.evaluate(value));
            self.store(&owner, &key, &value);
            return value;
        }
        let value = self.evaluate(value);
        self.assign(target, value.clone());
        value
    }

    pub(super) fn assign(&mut self, target: &'c Target, mut value: Possible) {
        match target {
            Target::Name(name) => {
                let slot = self.slot(name);
                // The interpreter's own code looks these up, and would call what they hold.
                let is_shared = if self.is_python { name == "__builtins__" } else { self.memory.is_global(slot) };
                if is_shared && value.iter().any(|it| it.is_callable() || matches!(it, Thing::Container(_))) {
                    self.unread(name);
                }
                self.set(slot, value);
            }
            Target::Member(owner, key) if self.is_python => {
                let (_, key) = (self.evaluate(owner), self.evaluate(key));
                self.unread(super::things::exact(&key).unwrap_or_default());
            }
            Target::Member(owner, key) | Target::Index(owner, key) => {
                let (owner, key) = (self.evaluate(owner), self.evaluate(key));
                self.store(&owner, &key, &value);
            }
            Target::List(targets) => {
                let fixed = targets.iter().take_while(|it| !matches!(it, Target::Rest(_))).count();
                let items: Vec<_> =
                    (0..targets.len()).map(|it| self.unpacked(&value, (it < fixed).then_some(it))).collect();
                targets.iter().zip(items).for_each(|(target, item)| self.assign(target, item));
            }
            Target::Fields(fields) => {
                for (key, target) in fields {
                    let key = self.evaluate(key);
                    let is_rest = matches!(target, Target::Rest(_));
                    let field = if is_rest { self.blurred(&value) } else { self.member(&value, &key) };
                    self.assign(target, field);
                }
            }
            Target::Default(target, default) => {
                let count = value.len();
                value.retain(|it| !matches!(it, Thing::Constant(text) if &**text == MISSING));
                if value.len() < count || has_unknown(&value) && !self.is_python {
                    let default = self.interruptible(|it| it.evaluate(default));
                    self.add(&mut value, default);
                }
                self.assign(target, value);
            }
            Target::Rest(target) => self.assign(target, value),
        }
    }

    /// What unpacking gives for one place. `None` is the rest, or a place after it.
    fn unpacked(&mut self, whole: &Possible, place: Option<usize>) -> Possible {
        match (place, self.exact_list(whole)) {
            (None, _) => self.blurred(whole),
            (Some(place), Some(items)) => items.get(place).cloned().unwrap_or_else(missing),
            (Some(place), None) => {
                let mut all = Vec::new();
                for content in self.contents(whole) {
                    let items = match &content {
                        Thing::Content(it) if let Content::List(items) = &**it => {
                            items.get(place).cloned().unwrap_or_else(missing)
                        }
                        _ => self.elements(&[content]),
                    };
                    self.add(&mut all, items);
                }
                if all.is_empty() { missing() } else { all }
            }
        }
    }

    /// The items that these elements make, and whether those are sure to be all, in that order.
    pub(super) fn spread(&mut self, element: &'c Element, items: &mut Vec<Possible>) -> bool {
        match element {
            Element::Plain(code) | Element::Keyed(_, code) | Element::SpreadKeys(code) => {
                items.push(self.evaluate(code));
                true
            }
            Element::Spread(code) => {
                let list = self.evaluate(code);
                self.spread_list(&list, items)
            }
        }
    }

    fn list(&mut self, elements: &'c [Element]) -> Possible {
        let mut items = Vec::new();
        let inexact = elements.iter().filter(|element| !self.spread(element, &mut items)).count();
        let list = vec![self.container(Content::List(items))];
        if inexact > 0 {
            self.escape(&list);
        }
        list
    }

    fn table(&mut self, elements: &'c [Element]) -> Possible {
        let table = vec![self.container(Content::Table(Vec::new()))];
        for element in elements {
            let (key, value) = match element {
                Element::Keyed(key, value) => (self.evaluate(key), self.evaluate(value)),
                Element::Plain(code) | Element::Spread(code) | Element::SpreadKeys(code) => {
                    (unknown(), self.evaluate(code))
                }
            };
            self.store(&table, &key, &value);
        }
        table
    }

    fn for_loop(&mut self, ForEach { target, names, items, body, is_selective }: &'c ForEach) {
        let items = self.evaluate(items);
        self.for_each(&items, *is_selective, |reader, item| {
            reader.in_scope(reader.scope, names, |reader| {
                reader.assign(target, item);
                reader.evaluate(body);
            });
        });
    }

    /// Reads a round for each item. A selective loop over a folder's files stands for some of them, not all.
    pub(super) fn for_each(&mut self, list: &Possible, is_selective: bool, mut read: impl FnMut(&mut Self, Possible)) {
        let mut read = |reader: &mut Self, item: Possible| {
            let item = if is_selective { reader.selected(item) } else { item };
            read(reader, item);
        };
        let exact = self.exact_list(list).filter(|items| items.len() <= MAX_UNROLLED && !self.is_hurried());
        self.landing(|reader| {
            exact.iter().flatten().for_each(|item| reader.landing(|it| read(it, item.clone())));
            // The loop may have changed its own list.
            if exact.is_none() || reader.exact_list(list) != exact {
                reader.repeat(|reader| {
                    let items = reader.elements(list);
                    read(reader, if items.is_empty() { unknown() } else { items });
                });
            }
        });
    }

    /// What `os.walk` gives is narrowed by its first part, the folder.
    fn selected(&mut self, item: Possible) -> Possible {
        match self.exact_list(&item).as_deref() {
            Some([folder, rest @ ..]) if some_of(folder.clone()) != *folder => {
                vec![self.container(Content::List([&[some_of(folder.clone())], rest].concat()))]
            }
            _ => some_of(item),
        }
    }
}

/// Narrows each pattern for all of a folder's files to one for some of them.
pub fn some_of(items: Possible) -> Possible {
    let narrowed = |value: &Value| {
        let (folder, name) = value.text.split_at(value.text.rfind('/').map_or(0, |slash| slash + 1));
        let some = if name == "**" { SOME_PATHS } else { SOME_PATHS.trim_start_matches("**/") };
        crate::wildcard::matches_everything(name).then(|| value.with(format!("{folder}{some}")).into())
    };
    let narrow = |thing| match &thing {
        Thing::Text(value) if value.pattern => narrowed(value).unwrap_or(thing),
        _ => thing,
    };
    items.into_iter().map(narrow).collect()
}
