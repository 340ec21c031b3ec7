//! A JavaScript function as the engine's log.

use napi::Env;
use napi::bindgen_prelude::FunctionRef;
use warrant_engine::Log;

/// With no function, lines are dropped. So is an error that it throws, as logging must not change a decision.
pub(crate) fn to(env: Env, write: Option<FunctionRef<String, ()>>) -> Log {
    write.map_or_else(Log::default, |write| {
        Log::new(move |line| _ = write.borrow_back(&env).and_then(|write| write.call(line.to_owned())))
    })
}
