//! A cmdlet's path can name a file, a registry key, a variable or a certificate.

use super::anything;
use super::variables::set_variable;
use crate::read::programs::{Invocation, Role};
use crate::read::{State, Walker};
use crate::value::{Taint, UNKNOWN, Value};
use crate::wildcard::{has_wildcard, matches, matches_any, matches_everything};
use crate::{Zone, rules};

/// Lowercase, with `/` between names and the hive's short name first.
const SECRET_KEYS: &[&str] = &[
    "hklm/sam", "hklm/sam/*", "hklm/security", "hklm/security/*", "*/winlogon*", "*/putty*", "*/winscp*",
    "*/openssh/agent*",
];
const STARTUP_KEYS: &[&str] = &[
    "*/run", "*/run/*", "*/runonce*", "*/runservices*", "*/winlogon*", "*/command processor*", "hkcu/environment*",
    "*/image file execution options*", "*/shell folders*", "*/user shell folders*", "*/currentversion/windows",
];
/// Among the user's own keys, these decide what Windows allows and what it starts.
const GUARDED_KEYS: &[&str] = &["*/policies*", "*/classes*", "*/internet settings*", "*/powershell*", "*/security*"];

const HIVES: &[(&str, &str)] = &[("hkey_local_machine", "hklm"), ("hkey_current_user", "hkcu")];

/// A path to a file as the policy reads paths: without its provider, and with `~` replaced.
pub fn provider_path(walker: &Walker, path: &Value, state: &State) -> Value {
    let (provider, text) = provider_of(&path.text);
    let text = if provider == "filesystem" { text } else { &path.text };
    let folder = |folder: &str, rest: &str| format!("{}/{rest}", walker.disk.native(folder));
    let text = match (text.strip_prefix('~'), walker.disk.roots.temp.first()) {
        (Some(rest), _) if rest.is_empty() || rest.starts_with(['/', '\\']) => match walker.disk.remote {
            true => format!("{UNKNOWN}{rest}"),
            false => folder(&walker.disk.roots.home, rest),
        },
        (_, Some(temp)) if provider == "temp" => folder(temp, provider_of(text).1),
        // `C:` is wherever that drive last was.
        _ if provider.len() == 1 && text.len() == 2 => {
            state.cwd.as_deref().filter(|cwd| cwd.starts_with(&format!("/{provider}:"))).unwrap_or(text).to_owned()
        }
        _ if provider.len() == 1 && !walker.disk.is_windows() => format!("{UNKNOWN}{}", provider_of(text).1),
        _ => text.to_owned(),
    };
    // PowerShell takes either slash on any system.
    path.with(if walker.disk.is_windows() { text } else { text.replace('\\', "/") })
}

/// The same, where wildcards count unless it `is_literal`. Unlike a shell's, they match a leading dot.
pub fn provider_paths(walker: &Walker, path: &Value, is_literal: bool, state: &State) -> Vec<Value> {
    let mut path = provider_path(walker, path, state);
    let is_wild = !is_literal && has_wildcard(path.text.trim_start_matches(r"\\?\"));
    path.pattern |= is_wild;
    let slashed = walker.disk.slashed(&path.text);
    let dotted = |name: &str| match name.strip_prefix('?') {
        _ if matches_everything(name) || name.starts_with("*.") => name.to_owned(),
        Some(rest) => format!(".{rest}"),
        None if name.starts_with('*') => format!(".{name}"),
        None if name.starts_with('[') && matches("[[]*[.-]*", name.split(']').next().unwrap_or_default()) => {
            format!(".{}", name.split_once(']').map_or("", |(_, rest)| rest))
        }
        None => name.to_owned(),
    };
    let hidden = slashed.split('/').map(dotted).collect::<Vec<_>>().join("/");
    let hidden = (is_wild && hidden != slashed).then(|| path.with(hidden));
    std::iter::once(path).chain(hidden).collect()
}

/// Reads the call's paths that are not files, and takes them out. Returns the history of what is read there.
pub fn other_providers(walker: &mut Walker, call: &mut Invocation, state: &mut State) -> Option<Taint> {
    let (value, is_dry_run, mut found) = (call.values("-Value"), call.is_dry_run(), None::<Taint>);
    let (shows_values, child) = (call.title.starts_with("Get-"), call.values("-Name"));
    let is_new = call.title == "New-Item";
    let is_transfer = ["Copy-Item", "Move-Item", "Rename-Item"].contains(&call.title.as_str());
    call.change_paths(|(role, is_literal), path| {
        let (provider, rest) = provider_of(&path.text);
        let name = rest.trim_start_matches(['\\', '/']);
        let name = child.first().filter(|_| is_new && name.is_empty()).map_or(name, |child| &child.text);
        let is_deletion = matches!(role, Role::Delete | Role::DeleteTree | Role::Erase);
        let changes = (role.changes_files() || is_transfer) && !is_dry_run;
        let mut taint = Taint::default();
        match provider.as_str() {
            "env" | "variable" | "function" | "alias" if changes => {
                let values = match is_deletion {
                    true if provider == "env" => Vec::new(),
                    _ if value.is_empty() => vec![anything(path.span)],
                    _ => value.clone(),
                };
                set_variable(walker, &format!("{provider}:{}", name.to_lowercase()), values, state);
            }
            "env" if shows_values || role != Role::List && !role.changes_files() => {
                taint = show_environment(walker, &path.with(name));
            }
            "cert" | "certificate" if changes => walker.report_value(&rules::CREDENTIAL_CHANGE, path),
            "wsman" if changes => walker.report_value(&rules::MACHINE_SYSTEM, path),
            "env" | "variable" | "function" | "alias" | "cert" | "certificate" | "wsman" => {}
            "hklm" | "hkcu" | "hkcr" | "hku" | "registry" => {
                let role = if is_deletion || is_transfer { Role::KeyDelete } else { Role::KeyWrite };
                let key = if provider == "registry" { path.with(rest) } else { path.clone() };
                registry(walker, if changes { role } else { Role::Key }, &key);
            }
            _ => {
                // Just looking at a share sends it the user's password hash.
                let is_share = walker.disk.slashed(&path.text).starts_with("//");
                if is_share && walker.targets(path, false, state).iter().any(|it| it.zone == Zone::Unknown) {
                    walker.report_value(&rules::PATH_UNKNOWN, path);
                }
                return provider_paths(walker, path, is_literal, state);
            }
        }
        *found.get_or_insert_default() |= taint;
        Vec::new()
    });
    found
}

/// Reads showing the variables whose names fit.
pub fn show_environment(walker: &mut Walker, name: &Value) -> Taint {
    let is_many = name.text.is_empty() || has_wildcard(&name.text) || !name.is_known();
    walker.shows_variable(name);
    if is_many {
        walker.report(&rules::CREDENTIAL_NEARBY, "the environment");
    }
    Taint { environment: is_many, ..Taint::default() }
}

pub fn registry(walker: &mut Walker, role: Role, key: &Value) {
    let named = key.text.to_lowercase().replace(['\\', ':'], "/");
    let path = HIVES.iter().fold(named, |path, (long, short)| path.replace(long, short));
    let path = crate::disk::normalize(&path).split_off(1);
    let is_own = path.starts_with("hkcu/") && !path.contains([UNKNOWN, '*', '?']) && !matches_any(GUARDED_KEYS, &path);
    let rule = match role {
        Role::Key if matches_any(SECRET_KEYS, &path) => &rules::CREDENTIAL_READ,
        // Environment variables are stored there too.
        Role::Key if path.contains([UNKNOWN, '*']) || path.ends_with("/environment") || !path.contains('/') => {
            &rules::CREDENTIAL_NEARBY
        }
        Role::Key => return,
        Role::KeyWrite if matches_any(STARTUP_KEYS, &path) => &rules::STARTUP_JOB,
        Role::KeyWrite if is_own => &rules::WRITE_OUTSIDE,
        _ => &rules::MACHINE_REGISTRY,
    };
    walker.report_value(rule, key);
}

/// The drive or provider in lower case, and the rest: of `Env:PATH`, or `Microsoft.PowerShell.Core\Registry::HKCU`.
fn provider_of(path: &str) -> (String, &str) {
    let (before, rest) = path.split_once(':').unwrap_or(("", path));
    match rest.strip_prefix(':') {
        Some(rest) => {
            let provider = before.rsplit('\\').next().unwrap_or_default().to_lowercase();
            (if provider == "environment" { "env".to_owned() } else { provider }, rest)
        }
        None if before.chars().all(char::is_alphabetic) => (before.to_lowercase(), rest),
        None => (String::new(), path),
    }
}
