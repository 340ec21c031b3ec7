//! A rule's `hosts`, against the addresses that a call names.

use super::fit::{Fit, is_like};
use crate::value::{NAME, UNKNOWN};

/// `user@host:port`, from a URL or from `host:path`.
fn authority(address: &str) -> &str {
    let rest = address.split_once("://").map_or(address, |(_, rest)| rest);
    rest.trim_start_matches('/').split(['/', '?', '#']).next().unwrap_or_default()
}

fn host(authority: &str) -> String {
    let rest = authority.rsplit('@').next().unwrap_or_default();
    let name = match rest.strip_prefix('[') {
        Some(numeric) => numeric.split(']').next(),
        None => rest.split(':').next(),
    };
    name.unwrap_or_default().trim_end_matches('.').to_lowercase()
}

pub fn name_in(address: &str) -> String {
    host(authority(address))
}

/// For a deny or ask rule, a host stands for its subdomains too.
pub fn may_name(hosts: &[String], address: &str) -> Fit {
    // Clients disagree on whether a backslash ends the host.
    let names = authority(address).split('\\').map(host);
    Fit::best(names.flat_map(|name| {
        hosts.iter().map(move |wanted| match () {
            () if !name.is_empty() && name.chars().all(|it| it == UNKNOWN || it == NAME) => Fit::Blind,
            // A client expands or decodes these.
            () if name.contains(['{', '[', '%']) => Fit::Blind,
            () => Fit::of(wanted, &name, false).max(Fit::of(&format!("*.{wanted}"), &name, false)),
        })
    }))
}

pub fn surely_names(hosts: &[String], address: &str) -> bool {
    let authority = authority(address);
    authority.chars().all(|it| it.is_ascii_alphanumeric() || ".-_:[]".contains(it))
        && hosts.iter().any(|wanted| is_like(wanted, &host(authority)))
}
