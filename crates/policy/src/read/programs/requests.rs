//! An HTTP request that deletes.

use std::net::IpAddr;

use super::program::report_call;
use super::{Invocation, Role, pairing};
use crate::read::Walker;
use crate::rules;

pub fn delete(walker: &mut Walker, call: &Invocation) {
    let operands = pairing::operand_pairs(call).into_iter().filter(|(role, _)| *role == Role::Url);
    let flags = call.flags.iter().filter(|given| given.flag.is_some_and(|flag| flag.roles.contains(&Role::Url)));
    for url in operands.flat_map(|(_, urls)| urls).chain(flags.flat_map(|given| &given.values)) {
        // The value of a flag that is not listed lands among the operands.
        let is_stray = !call.unexplained.is_empty() && url.is_known() && !url.text.contains(['.', '/', ':']);
        if !is_stray && is_remote_delete(walker, &url.text) {
            report_call(walker, &rules::REMOTE_DELETE, call, &url.text);
        }
    }
}

/// Trying out a server on this machine is ordinary work. Anywhere else, what is deleted is not the project's own.
pub fn is_remote_delete(walker: &Walker, url: &str) -> bool {
    walker.disk.remote || !is_this_machine(url)
}

fn is_this_machine(url: &str) -> bool {
    let rest =
        url.split_once("://").filter(|(scheme, _)| scheme.chars().all(char::is_alphabetic)).map_or(url, |it| it.1);
    let authority = rest.split(['/', '?', '#']).next().unwrap_or_default();
    let address = authority.rsplit('@').next().unwrap_or_default().to_lowercase();
    let host = match address.strip_prefix('[') {
        Some(bracketed) => bracketed.split(']').next(),
        None => address.split(':').next(),
    };
    // To HTTPie, `:3000` is short for `localhost:3000`.
    host.is_some_and(|host| {
        ["", "localhost"].contains(&host)
            || host.ends_with(".localhost")
            || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback() || ip.is_unspecified())
    })
}
