//! Where the engine says what the user should know.

use std::fmt;
use std::rc::Rc;

/// Takes one line at a time, in the middle of a step, so it must not call the engine. The default drops every line.
#[derive(Clone)]
pub struct Log(Rc<dyn Fn(&str)>);

impl Log {
    pub fn new(write: impl Fn(&str) + 'static) -> Self {
        Self(Rc::new(write))
    }

    pub(crate) fn write(&self, line: &str) {
        self.0(line);
    }
}

impl Default for Log {
    fn default() -> Self {
        Self::new(|_| {})
    }
}

impl fmt::Debug for Log {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("Log")
    }
}
