//! How data crosses: the plugin's own by serde, and other programs' as a copy that takes bounded time and stack.

use napi::bindgen_prelude::{FromNapiValue, JsObjectValue, Object, ToNapiValue, TypeName, Unknown};
use napi::{Env, JsString, JsValue, ValueType, sys};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use warrant_engine::Unreadable;

/// This also ends the copy of an object that holds itself.
const MAX_DEPTH: usize = 64;
const MAX_VALUES: usize = 50_000;
const MAX_TEXT_BYTES: usize = 4 << 20;

/// A value that crosses as serde describes it. `types.rs` declares `T` for TypeScript, under the name used for it here.
#[derive(Debug)]
pub struct Json<T>(pub T);

/// So that a promise can resolve to it.
impl<T> TypeName for Json<T> {
    fn type_name() -> &'static str {
        "Json"
    }

    fn value_type() -> ValueType {
        ValueType::Unknown
    }
}

#[expect(unsafe_code, reason = "the trait's method is unsafe")]
impl<T: Serialize> ToNapiValue for Json<T> {
    unsafe fn to_napi_value(env: sys::napi_env, Self(value): Self) -> napi::Result<sys::napi_value> {
        Ok(Env::from_raw(env).to_js_value(&value)?.raw())
    }
}

#[expect(unsafe_code, reason = "the trait's method is unsafe")]
impl<T: DeserializeOwned> FromNapiValue for Json<T> {
    unsafe fn from_napi_value(env: sys::napi_env, value: sys::napi_value) -> napi::Result<Self> {
        // SAFETY: both come from napi, for the running call.
        let mut value = unsafe { Value::from_napi_value(env, value) }?;
        if let Value::Object(keys) = &mut value {
            keys.retain(|_, value| !value.is_null());
        }
        serde_json::from_value(value).map(Self).map_err(crate::js_error)
    }
}

/// As in JSON, an `undefined` property is left out. A lone surrogate becomes U+FFFD, as it does when Node spawns.
pub(crate) fn copy(env: &Env, value: Unknown) -> Result<Value, Unreadable> {
    guarded(env, || Budget { values: MAX_VALUES, text: MAX_TEXT_BYTES }.copy(value, MAX_DEPTH))
}

/// One property of what should be an object.
pub(crate) fn property<'env>(env: &Env, object: Unknown<'env>, name: &str) -> Result<Unknown<'env>, Unreadable> {
    guarded(env, || match object.get_type()? {
        ValueType::Object => Ok(Object::from_unknown(object)?.get_named_property_unchecked(name)?),
        _ => Err(wrong_type(format!("expected an object with `{name}`"))),
    })
}

/// A config that cannot be copied is an error that names the key.
pub(crate) fn copy_config(env: &Env, config: Option<Unknown>) -> napi::Result<Value> {
    let Some(config) = config else { return Ok(Value::Null) };
    copy(env, config).map_err(|problem| match problem {
        Unreadable::WrongType(problem) => crate::js_error(problem),
        _ => crate::js_error("config: is too large or too deeply nested"),
    })
}

enum Failure {
    Unreadable(Unreadable),
    /// A getter or a proxy threw.
    Threw,
}

impl From<napi::Error> for Failure {
    fn from(_: napi::Error) -> Self {
        Self::Threw
    }
}

fn wrong_type(problem: String) -> Failure {
    Failure::Unreadable(Unreadable::WrongType(problem))
}

fn guarded<T>(env: &Env, read: impl FnOnce() -> Result<T, Failure>) -> Result<T, Unreadable> {
    read().map_err(|failure| match failure {
        Failure::Unreadable(problem) => problem,
        Failure::Threw => {
            clear_exception(env);
            Unreadable::WrongType("reading a property threw".to_owned())
        }
    })
}

#[expect(unsafe_code, reason = "napi has no safe way to drop a pending exception, which would be thrown on return")]
fn clear_exception(env: &Env) {
    let mut exception = std::ptr::null_mut();
    // SAFETY: `env` belongs to the running call, and `exception` outlives this one.
    unsafe { sys::napi_get_and_clear_last_exception(env.raw(), &mut exception) };
}

/// How many more values, and bytes of text, may be copied.
struct Budget {
    values: usize,
    text: usize,
}

impl Budget {
    fn copy(&mut self, value: Unknown, depth: usize) -> Result<Value, Failure> {
        self.values = self.values.checked_sub(1).ok_or(Failure::Unreadable(Unreadable::TooComplex))?;
        match value.get_type()? {
            ValueType::Undefined | ValueType::Null => Ok(Value::Null),
            ValueType::Boolean => Ok(bool::from_unknown(value)?.into()),
            ValueType::Number => number(f64::from_unknown(value)?),
            ValueType::String => self.text(value).map(Value::String),
            ValueType::Object if !value.is_typedarray()? => {
                let depth = depth.checked_sub(1).ok_or(Failure::Unreadable(Unreadable::TooComplex))?;
                let object = Object::from_unknown(value)?;
                if value.is_array()? { self.array(object, depth) } else { self.object(object, depth) }
            }
            _ => Err(wrong_type("is not JSON data".to_owned())),
        }
    }

    fn text(&mut self, value: Unknown) -> Result<String, Failure> {
        // This length is known without reading the string, and is never more than the length in UTF-8.
        if JsString::from_unknown(value)?.utf16_len()? > self.text {
            return Err(Failure::Unreadable(Unreadable::TooLarge));
        }
        let text = String::from_unknown(value)?;
        self.text = self.text.checked_sub(text.len()).ok_or(Failure::Unreadable(Unreadable::TooLarge))?;
        Ok(text)
    }

    fn array(&mut self, array: Object, depth: usize) -> Result<Value, Failure> {
        (0..array.get_array_length()?).map(|index| self.copy(array.get_element(index)?, depth)).collect()
    }

    fn object(&mut self, object: Object, depth: usize) -> Result<Value, Failure> {
        let keys = object.get_property_names()?;
        let mut map = Map::new();
        for index in 0..keys.get_array_length()? {
            let key: Unknown = keys.get_element(index)?;
            let value: Unknown = object.get_property_unchecked(key)?;
            let key = self.text(key)?;
            let copy = self.copy(value, depth).map_err(|failure| match failure {
                Failure::Unreadable(Unreadable::WrongType(problem)) => wrong_type(format!("{key}: {problem}")),
                other => other,
            })?;
            if !copy.is_null() || value.get_type()? != ValueType::Undefined {
                map.insert(key, copy);
            }
        }
        Ok(Value::Object(map))
    }
}

/// Whole numbers stay whole, so that they print as JavaScript prints them.
fn number(number: f64) -> Result<Value, Failure> {
    let whole = number as i64;
    match number {
        _ if !number.is_finite() => Err(wrong_type("is not a finite number".to_owned())),
        _ if whole as f64 == number => Ok(whole.into()),
        _ => Ok(number.into()),
    }
}
