//! Reading the device code as nvcc's front end lists it in C, before anything is optimised.
//!
//! The listing declares each function that the device has. One that is used and not declared is a host function, whose
//! call nvcc goes on to drop.

use std::collections::VecDeque;

use hashbrown::{HashMap, HashSet};

use super::ptx::is_name;

/// A name in a body or an initializer.
#[derive(Clone, Copy)]
struct Mention<'a> {
    name: &'a str,
    /// The source line of its statement.
    line: u32,
    is_called: bool,
}

#[derive(Default)]
pub struct Listing<'a> {
    definitions: HashMap<&'a str, Vec<Mention<'a>>>,
    declared: HashSet<&'a str>,
    kernels: Vec<&'a str>,
    /// Each function, with the source line at which it starts.
    functions: Vec<(&'a str, u32)>,
}

/// The use of a name that the listing does not declare.
pub struct Undeclared<'a> {
    pub name: &'a str,
    pub is_called: bool,
    /// Its source line, and then those of the calls that lead there.
    pub lines: Vec<u32>,
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$'
}

/// Words and marks, each with its source line if that is in `file`. Literals are left out.
fn tokens<'a>(text: &'a str, file: &str) -> Vec<(&'a str, u32)> {
    let (mut all, mut number) = (Vec::new(), 0);
    for mut rest in text.lines() {
        if let Some(directive) = rest.strip_prefix('#') {
            let line = directive.split_whitespace().find_map(|word| word.parse().ok());
            number = line.map_or(number, |line| if directive.contains(file) { line } else { 0 });
            continue;
        }
        while let Some(&first) = rest.as_bytes().first() {
            let mut is_escaped = false;
            let mut closes = |byte: &u8| {
                let was_escaped = is_escaped;
                is_escaped = !was_escaped && *byte == b'\\';
                !was_escaped && *byte == first
            };
            let length = match first {
                b'"' | b'\'' => rest.as_bytes()[1..].iter().position(&mut closes).map_or(rest.len(), |end| end + 2),
                _ if is_word(first) => rest.bytes().position(|byte| !is_word(byte)).unwrap_or(rest.len()),
                _ if rest.starts_with("->") => 2,
                _ => rest.chars().next().map_or(1, char::len_utf8),
            };
            all.extend((!matches!(first, b'"' | b'\'' | b' ' | b'\t')).then(|| (&rest[..length], number)));
            rest = &rest[length..];
        }
    }
    all
}

impl<'a> Listing<'a> {
    pub fn parse(text: &'a str, file: &str) -> Self {
        let (mut listing, tokens) = (Self::default(), tokens(text, file));
        let (mut start, mut depth) = (0, 0);
        // Where the body or the initializer starts.
        let mut inside = None;
        for (at, &(token, _)) in tokens.iter().enumerate() {
            let opens_body = token == "{"
                && at > 0
                && matches!(tokens[at - 1].0, ")" | "]")
                && !matches!(tokens[start].0, "enum" | "typedef");
            if depth == 0 && inside.is_none() && (token == "=" || opens_body) {
                inside = Some(at);
            }
            depth += i32::from(matches!(token, "{" | "(")) - i32::from(matches!(token, "}" | ")"));
            if depth == 0 && (token == ";" || token == "}" && inside.is_some_and(|open| tokens[open].0 == "{")) {
                let (head, body) = tokens[start..=at].split_at(inside.take().unwrap_or(at) - start);
                listing.add(head, body);
                start = at + 1;
            }
        }
        listing
    }

    fn add(&mut self, head: &[(&'a str, u32)], body: &[(&'a str, u32)]) {
        let is_followed_by =
            |tokens: &[(&str, u32)], at: usize, next: &str| tokens.get(at + 1).is_some_and(|own| own.0 == next);
        let is_declarator = |&at: &usize| {
            let is_function = is_followed_by(head, at, "(")
                && !is_followed_by(head, at + 1, "*")
                && !is_followed_by(head, at + 1, "(");
            let is_attribute = head[at].0.starts_with("__") && head[at].0.ends_with("__");
            is_name(head[at].0)
                && !is_attribute
                && (is_function || is_followed_by(head, at, "[") || at + 1 == head.len())
        };
        let names: Vec<_> = (0..head.len()).filter(is_declarator).map(|at| head[at].0).collect();
        self.declared
            .extend(head.iter().map(|own| own.0).filter(|name| name.starts_with("_Z")).chain(names.iter().copied()));
        let is_free = |&at: &usize| {
            is_name(body[at].0) && !matches!(body[at - 1].0, "." | "->") && head.iter().all(|own| own.0 != body[at].0)
        };
        let mention =
            |at: usize| Mention { name: body[at].0, line: body[at].1, is_called: is_followed_by(body, at, "(") };
        let mentions: Vec<_> = (1..body.len()).filter(is_free).map(mention).collect();
        for &name in names.iter().filter(|_| body.len() > 1) {
            self.kernels.extend(head.iter().any(|own| own.0 == "__global__").then_some(name));
            self.functions.push((name, head[0].1));
            self.definitions.entry(name).or_default().extend(&mentions);
        }
    }

    /// The functions whose calls lead to an undeclared name that `counts`, given whether it is called.
    pub fn reaching(&self, counts: impl Fn(&str, bool) -> bool, is_dead: impl Fn(u32) -> bool) -> HashSet<&'a str> {
        let all = || self.definitions.iter().flat_map(|(&user, mentions)| mentions.iter().map(move |own| (user, own)));
        let mentions = || all().filter(|(_, own)| !is_dead(own.line));
        let seeds = mentions().filter(|(_, own)| !self.declared.contains(own.name) && counts(own.name, own.is_called));
        super::with_callers(
            seeds.map(|own| own.0).collect(),
            mentions().filter(|own| own.1.is_called).map(|(user, own)| (user, own.name)),
        )
    }

    /// Walks from the kernels, and from the functions whose first line `is_root` takes. It skips the lines that `is_dead`.
    pub fn undeclared(&self, is_root: impl Fn(u32) -> bool, is_dead: impl Fn(u32) -> bool) -> Vec<Undeclared<'a>> {
        let exports = self.functions.iter().filter(|(_, line)| is_root(*line)).map(|&(name, _)| name);
        let mut open: VecDeque<_> = self.kernels.iter().copied().chain(exports).collect();
        let mut ways: HashMap<&str, Option<(&str, u32)>> = open.iter().map(|&root| (root, None)).collect();
        let mut found = Vec::new();
        while let Some(user) = open.pop_front() {
            for &Mention { name, line, is_called } in
                self.definitions[user].iter().filter(|mention| !is_dead(mention.line))
            {
                if self.definitions.contains_key(name) && !ways.contains_key(name) {
                    ways.insert(name, Some((user, line)));
                    open.push_back(name);
                } else if !self.declared.contains(name) && (is_called || name.starts_with("_Z")) {
                    let way = std::iter::successors(Some((user, line)), |(user, _)| ways[user]);
                    found.push(Undeclared {
                        name,
                        is_called,
                        lines: way.map(|(_, line)| line).filter(|&line| line > 0).collect(),
                    });
                }
            }
        }
        found
    }
}
