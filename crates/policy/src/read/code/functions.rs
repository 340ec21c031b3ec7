//! The program's own functions, which are read anew at each call.

use warrant_shell::code::{Function, Target};

use super::Reader;
use super::calls::Arguments;
use super::things::{Content, Possible, Thing, missing, unknown};
use crate::value::Taint;

#[derive(Clone, Copy)]
pub struct Closure<'c> {
    pub function: &'c Function,
    scope: usize,
    /// It has been read as called with anything.
    has_escaped: bool,
}

impl<'c> Reader<'_, '_, 'c> {
    pub(super) fn closure(&mut self, function: &'c Function) -> Thing {
        self.closures.push(Closure { function, scope: self.scope, has_escaped: false });
        Thing::Function(self.closures.len() - 1)
    }

    pub(super) fn call_function(&mut self, index: usize, arguments: Arguments) -> Possible {
        let Some(closure) = self.closures.get(index).copied() else { return unknown() };
        let address = std::ptr::from_ref(closure.function);
        if self.running.contains(&address) {
            // One reading with any arguments covers every depth of a recursion.
            let taint = self.escape(&arguments.all());
            self.call_with_anything(index, taint);
            vec![Thing::unknown(taint)]
        } else if self.is_hurried() && self.called.contains(&address) {
            self.unread("too much code");
            unknown()
        } else if closure.function.is_async {
            self.later(|reader| reader.enter(closure, arguments))
        } else {
            self.enter(closure, arguments)
        }
    }

    /// Reads a function as called any number of times, at any time, with data of that history.
    pub(super) fn call_with_anything(&mut self, index: usize, taint: Taint) {
        let Some(closure) = self.closures.get_mut(index).filter(|it| !it.has_escaped) else { return };
        closure.has_escaped = true;
        let closure = *closure;
        self.later(|reader| {
            reader.repeat(|reader| {
                let result = reader.enter(closure, Arguments { more: Some(taint), ..Arguments::default() });
                reader.escape(&result);
            });
        });
    }

    /// Code that nothing was seen to call may be called in a way that was not followed.
    pub(super) fn read_uncalled(&mut self) {
        let mut index = 0;
        while let Some(closure) = self.closures.get(index) {
            if !self.called.contains(&std::ptr::from_ref(closure.function)) {
                self.call_with_anything(index, Taint::default());
            }
            index += 1;
        }
    }

    fn enter(&mut self, Closure { function, scope, .. }: Closure<'c>, arguments: Arguments) -> Possible {
        self.called.insert(function);
        self.running.push(function);
        let (outer, jumps) = (std::mem::take(&mut self.returned), self.memory.jumps.len());
        let mut result = self.in_scope(scope, &function.names, |reader| {
            reader.bind(&function.parameters, arguments);
            reader.landing(|reader| reader.evaluate(&function.body))
        });
        self.memory.jumps.truncate(jumps);
        self.running.pop();
        let returned = std::mem::replace(&mut self.returned, outer);
        self.add(&mut result, returned);
        result
    }

    fn bind(&mut self, parameters: &'c [Target], Arguments { positional, mut named, more }: Arguments) {
        let mut positional = positional.into_iter();
        for parameter in parameters {
            if !self.spend(named.len() / 8) {
                return;
            }
            let value = if let Target::Rest(_) = parameter {
                let rest = vec![self.container(Content::List(positional.by_ref().collect()))];
                if more.is_some() { self.blurred(&rest) } else { rest }
            } else {
                let by_name = || Some(named.remove(named.iter().position(|(it, _)| Some(&**it) == name(parameter))?).1);
                let unseen = || match (more, parameter) {
                    (None, _) => missing(),
                    (Some(taint), Target::Default(..)) => [missing(), vec![Thing::unknown(taint)]].concat(),
                    (Some(taint), _) => vec![Thing::unknown(taint)],
                };
                positional.next().or_else(by_name).unwrap_or_else(unseen)
            };
            self.assign(parameter, value);
        }
        // These go to `**others`.
        named.iter().for_each(|(_, value)| _ = self.escape(value));
    }
}

fn name(parameter: &Target) -> Option<&str> {
    match parameter {
        Target::Name(name) => Some(name),
        Target::Default(target, _) => name(target),
        _ => None,
    }
}
