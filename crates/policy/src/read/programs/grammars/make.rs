//! Reads the plain part of a makefile, to find danger in the recipes that a target would run.

use std::collections::{HashMap, HashSet};

const MAX_EXPANSIONS: usize = 32;

#[derive(Default)]
struct BuiltinRule<'t> {
    needs: Vec<&'t str>,
    recipe: Vec<&'t str>,
}

/// The shell lines of `target` and of all that it needs. A line that uses make's functions is left out.
pub fn make_recipes(makefile: &str, target: Option<&str>) -> Vec<String> {
    let joined = makefile.replace("\r\n", "\n").replace("\\\n", " ");
    let mut variables = HashMap::from([("MAKE", "make"), ("RM", "rm -f"), ("HOME", "$$HOME")]);
    let mut rules: HashMap<&str, BuiltinRule> = HashMap::new();
    let (mut current, mut first) = (Vec::<&str>::new(), None);
    for line in joined.lines() {
        if let Some(command) = line.strip_prefix('\t') {
            current.iter().take(MAX_EXPANSIONS).for_each(|name| rules.entry(name).or_default().recipe.push(command));
            continue;
        }
        let line = line.split('#').next().unwrap_or_default();
        let assignment =
            line.split_once('=').map(|(name, value)| (name.trim_end_matches([':', '?', ' ']), value.trim()));
        if let Some((name, value)) = assignment.filter(|(name, _)| !name.contains([':', ' '])) {
            variables.insert(name, value);
        } else if let Some((names, rest)) = line.split_once(':') {
            let (needs, inline) = rest.split_once(';').unwrap_or((rest, ""));
            current = names.split_whitespace().collect();
            first = first.or(current.iter().copied().find(|name| !name.starts_with('.') && !name.contains('%')));
            for name in current.iter().take(MAX_EXPANSIONS) {
                let rule = rules.entry(name).or_default();
                rule.needs.extend(needs.split_whitespace());
                rule.recipe.push(inline);
            }
        }
    }
    let mut pending: Vec<&str> = target.or(variables.get(".DEFAULT_GOAL").copied()).or(first).into_iter().collect();
    let (mut seen, mut lines) = (HashSet::new(), Vec::new());
    while let Some(name) = pending.pop() {
        if let Some(rule) = rules.get(name).filter(|_| seen.insert(name)) {
            pending.extend(&rule.needs);
            lines.extend(
                rule.recipe.iter().filter_map(|line| expand(line.trim_start_matches(['@', '-', '+', ' ']), &variables)),
            );
        }
    }
    lines.retain(|line| !line.is_empty());
    lines
}

fn expand(line: &str, variables: &HashMap<&str, &str>) -> Option<String> {
    let (mut done, mut rest) = (String::new(), line.to_owned());
    for _ in 0..MAX_EXPANSIONS {
        let Some((before, after)) = rest.split_once('$') else { return Some(done + &rest) };
        done.push_str(before);
        rest = match after.strip_prefix('$') {
            Some(after) => {
                done.push('$');
                after.to_owned()
            }
            None => {
                let (name, after) = after.strip_prefix(['(', '{'])?.split_once([')', '}'])?;
                format!("{}{after}", variables.get(name).filter(|value| value.len() <= 4096)?)
            }
        };
    }
    None
}
