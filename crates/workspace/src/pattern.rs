//! One line of an ignore file, as gitignore(5) defines it.
//!
//! Git cannot be asked this: a manifest keeps rules that are no longer on the disk, and a call has no time for a
//! process. Glob libraries read braces, classes and white space otherwise. A test compares this with `git status`.

#[derive(Debug)]
pub(crate) struct Pattern {
    /// It starts with `!`.
    pub is_exception: bool,
    is_for_folders: bool,
    ignores_case: bool,
    /// Without a slash, a pattern is for a name at any depth.
    is_anchored: bool,
    names: Vec<Step<Name>>,
}

type Name = Vec<Step<Byte>>;

#[derive(Debug)]
enum Step<T> {
    One(T),
    /// `*` among bytes, and `**` among names.
    AnyNumber,
}

#[derive(Debug)]
enum Byte {
    Is(u8),
    In(Vec<u8>),
    NotIn(Vec<u8>),
}

impl Pattern {
    /// `None` for a comment, and for a line that git matches nothing with.
    pub fn parse(line: &[u8], ignores_case: bool) -> Option<Self> {
        let line = Some(without_trailing_spaces(line)).filter(|line| !line.starts_with(b"#"))?;
        let (is_exception, line) = line.strip_prefix(b"!").map_or((false, line), |rest| (true, rest));
        let (is_for_folders, line) = line.strip_suffix(b"/").map_or((false, line), |rest| (true, rest));
        let is_anchored = line.contains(&b'/');
        let mut rest = Some(line.strip_prefix(b"/").unwrap_or(line)).filter(|rest| !rest.is_empty())?;

        let mut names = vec![Name::new()];
        while let Some(&byte) = rest.split_off_first() {
            let step = match byte {
                b'*' => Step::AnyNumber,
                b'?' => Step::One(Byte::NotIn(Vec::new())),
                b'[' => Step::One(class(&mut rest, ignores_case)?),
                b'\\' => Step::One(Byte::Is(*rest.split_off_first()?)),
                _ => Step::One(Byte::Is(if ignores_case { byte.to_ascii_lowercase() } else { byte })),
            };
            match step {
                Step::One(Byte::Is(b'/')) => names.push(Name::new()),
                step => names.last_mut()?.push(step),
            }
        }
        let is_any_depth = |name: &Name| name.len() > 1 && name.iter().all(|step| matches!(step, Step::AnyNumber));
        let mut names: Vec<_> =
            names.into_iter().map(|name| if is_any_depth(&name) { Step::AnyNumber } else { Step::One(name) }).collect();
        // `a/**` is what lies in `a`, and not `a` itself.
        if matches!(names.last(), Some(Step::AnyNumber)) {
            names.push(Step::One(vec![Step::AnyNumber]));
        }
        Some(Self { is_exception, is_for_folders, ignores_case, is_anchored, names })
    }

    /// `path` has the names from the folder of the ignore file on.
    pub fn matches(&self, path: &[&[u8]], is_folder: bool) -> bool {
        let is_byte = |expected: &Byte, byte: &u8| {
            let byte = if self.ignores_case { byte.to_ascii_lowercase() } else { *byte };
            match expected {
                Byte::Is(only) => *only == byte,
                Byte::In(members) => members.contains(&byte),
                Byte::NotIn(members) => !members.contains(&byte),
            }
        };
        let path = if self.is_anchored { path } else { path.last().map_or(path, std::slice::from_ref) };
        (is_folder || !self.is_for_folders) && fits(&self.names, path, |steps, name| fits(steps, name, is_byte))
    }
}

/// Only the last wildcard is ever tried again, so no pattern takes long.
fn fits<T, Item>(mut steps: &[Step<T>], mut items: &[Item], is_match: impl Fn(&T, &Item) -> bool) -> bool {
    let mut retry: Option<(_, &[Item])> = None;
    loop {
        (steps, items) = match (steps, items, retry) {
            ([], [], _) => return true,
            ([Step::AnyNumber, later @ ..], ..) => *retry.insert((later, items)),
            ([Step::One(step), later @ ..], [item, rest @ ..], _) if is_match(step, item) => (later, rest),
            (.., Some((later, [_, rest @ ..]))) => *retry.insert((later, rest)),
            _ => return false,
        };
    }
}

fn without_trailing_spaces(mut line: &[u8]) -> &[u8] {
    let ends_in_escape = |text: &[u8]| text.iter().rev().take_while(|byte| **byte == b'\\').count() % 2 == 1;
    while let Some(shorter) = line.strip_suffix(b" ").filter(|shorter| !ends_in_escape(shorter)) {
        line = shorter;
    }
    line
}

/// Reads from after a `[` to its `]`.
fn class(rest: &mut &[u8], ignores_case: bool) -> Option<Byte> {
    let is_negated = matches!(rest.first(), Some(b'!' | b'^')) && rest.split_off_first().is_some();
    let literal = |byte: u8, rest: &mut &[u8]| if byte == b'\\' { rest.split_off_first().copied() } else { Some(byte) };
    let folded = |byte: u8| [byte, if ignores_case { byte.to_ascii_lowercase() } else { byte }];
    let (mut members, mut range_start, mut is_first) = (Vec::new(), None, true);
    loop {
        let byte = *rest.split_off_first()?;
        let name = rest.split(|byte| *byte == b']').next().and_then(|it| it.strip_prefix(b":")?.strip_suffix(b":"));
        match (byte, range_start.take(), name) {
            (b']', ..) if !is_first => return Some(if is_negated { Byte::NotIn(members) } else { Byte::In(members) }),
            (b'-', Some(start), _) if !rest.starts_with(b"]") => {
                let end = literal(*rest.split_off_first()?, rest)?;
                members.extend((start..=end).flat_map(folded));
            }
            (b'[', _, Some(name)) => {
                members.extend((0..=u8::MAX).filter(named_class(name)?).flat_map(folded));
                *rest = rest.get(name.len() + "::]".len()..)?;
            }
            _ => members.push(*range_start.insert(literal(byte, rest)?)),
        }
        is_first = false;
    }
}

fn named_class(name: &[u8]) -> Option<fn(&u8) -> bool> {
    Some(match name {
        b"alnum" => u8::is_ascii_alphanumeric,
        b"alpha" => u8::is_ascii_alphabetic,
        b"blank" => |byte| b" \t".contains(byte),
        b"cntrl" => u8::is_ascii_control,
        b"digit" => u8::is_ascii_digit,
        b"graph" => u8::is_ascii_graphic,
        b"lower" => u8::is_ascii_lowercase,
        b"print" => |byte| (b' '..=b'~').contains(byte),
        b"punct" => u8::is_ascii_punctuation,
        b"space" => |byte| b" \t\n\r".contains(byte),
        b"upper" => u8::is_ascii_uppercase,
        b"xdigit" => u8::is_ascii_hexdigit,
        _ => return None,
    })
}
