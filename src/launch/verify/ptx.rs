//! Reading optimised PTX: which markers, and which uses of functions with no body, the optimiser has left.
//!
//! Only a `.loc` or a comment ends with its line. All else is read by tokens, since nvcc's releases break lines differently.

use std::collections::VecDeque;

use hashbrown::{HashMap, HashSet};

#[derive(Debug, Default)]
pub struct Module<'a> {
    symbols: HashMap<&'a str, Symbol<'a>>,
    kernels: Vec<&'a str>,
    /// The functions that are declared, and have no body here.
    undefined: HashSet<&'a str>,
}

/// A function or a variable.
#[derive(Debug, Default)]
struct Symbol<'a> {
    mentions: Vec<(Mention<'a>, Lines)>,
    /// The source line at which its code starts, if other units can call it.
    export: Option<u32>,
    calls_indirectly: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mention<'a> {
    Marker(usize),
    Call(&'a str),
    Address(&'a str),
}

/// A source line, and then those of the calls that lead there. Innermost first.
type Lines = Vec<u32>;

/// A marker, or the use of a function with no body, that a kernel can get to.
#[derive(Debug)]
pub struct Finding<'a> {
    pub mention: Mention<'a>,
    pub lines: Lines,
    /// The only ways there lead through a virtual table.
    pub is_virtual: bool,
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'%' | b'.' | b':')
}

/// Words, single marks, and whole lines that are a `.loc`, a `.file` or a comment.
pub fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        let word = rest.bytes().position(|byte| !is_word(byte)).unwrap_or(rest.len());
        let length = match &rest[..word] {
            _ if rest.starts_with("/*") => rest.find("*/").map_or(rest.len(), |end| end + 2),
            word if matches!(word, ".loc" | ".file") || rest.starts_with("//") => rest.find('\n').unwrap_or(rest.len()),
            "" => rest.chars().next()?.len_utf8(),
            word => word.len(),
        };
        let token;
        (token, rest) = rest.split_at(length);
        Some(token)
    })
}

pub fn is_name(token: &str) -> bool {
    token.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
}

impl<'a> Module<'a> {
    /// Only lines of the source `file` count.
    pub fn parse(text: &'a str, file: &str) -> Self {
        let declaration =
            text.lines().rev().filter_map(|line| line.trim().strip_prefix(".file")).find(|line| line.contains(file));
        let file = declaration.and_then(|line| line.split_whitespace().next());
        let (mut module, mut tokens) = (Self::default(), tokens(text));
        let (mut is_visible, mut last_name) = (false, None);
        while let Some(token) = tokens.next() {
            match token {
                ".visible" => is_visible = true,
                ".entry" | ".func" => {
                    module.function(&mut tokens, token == ".entry", std::mem::take(&mut is_visible), file)
                }
                "=" => {
                    let names = tokens.by_ref().take_while(|&token| token != ";").filter(|token| is_name(token));
                    let symbol = Symbol {
                        mentions: names.map(|name| (Mention::Address(name), Lines::new())).collect(),
                        ..Symbol::default()
                    };
                    module.symbols.extend(last_name.take().map(|name| (name, symbol)));
                    is_visible = false;
                }
                ";" => is_visible = false,
                name if is_name(name) => last_name = Some(name),
                _ => {}
            }
        }
        module.undefined.retain(|name| !module.symbols.contains_key(name));
        module
    }

    /// Reads a declaration or a definition, after its `.entry` or `.func`.
    fn function(
        &mut self,
        tokens: &mut impl Iterator<Item = &'a str>,
        is_kernel: bool,
        is_visible: bool,
        file: Option<&str>,
    ) {
        let (mut name, mut depth) = (None, 0);
        let has_body = tokens.by_ref().find(|&token| {
            depth += i32::from(token == "(") - i32::from(token == ")");
            name = name.or((depth == 0 && is_name(token)).then_some(token));
            matches!(token, "{" | ";")
        }) == Some("{");
        let Some(name) = name else { return };
        if has_body {
            let symbol = body(tokens, file);
            self.kernels.extend(is_kernel.then_some(name));
            self.symbols.insert(name, Symbol { export: symbol.export.filter(|_| is_visible && !is_kernel), ..symbol });
        } else {
            self.undefined.insert(name);
        }
    }

    pub fn is_undefined(&self, name: &str) -> bool {
        self.undefined.contains(name)
    }

    /// The functions whose calls lead to a mention that `counts`.
    pub fn reaching(&self, counts: impl Fn(Mention<'a>) -> bool) -> HashSet<&'a str> {
        let mentions =
            || self.symbols.iter().flat_map(|(&name, symbol)| symbol.mentions.iter().map(move |own| (name, own.0)));
        let calls = mentions()
            .filter_map(|(caller, own)| if let Mention::Call(callee) = own { Some((caller, callee)) } else { None });
        super::with_callers(mentions().filter(|own| counts(own.1)).map(|own| own.0).collect(), calls)
    }

    /// Walks from the kernels, and from the functions that other units can call if `is_root` takes their first line. A
    /// function whose address is taken counts once an indirect call is met, and those in virtual tables come last.
    pub fn findings(&self, is_root: impl Fn(u32) -> bool) -> Vec<Finding<'a>> {
        let mut roots: Vec<_> = self
            .symbols
            .iter()
            .filter(|(_, symbol)| symbol.export.is_some_and(&is_root))
            .map(|(&name, _)| name)
            .collect();
        roots.sort_unstable();
        roots.splice(..0, self.kernels.iter().copied());
        let mut ways: HashMap<&str, Lines> = roots.iter().map(|&name| (name, Lines::new())).collect();
        let [mut called, mut addressed, mut tables] = [VecDeque::from(roots), VecDeque::new(), VecDeque::new()];
        let (mut findings, mut calls_indirectly, mut is_virtual) = (Vec::new(), false, false);
        loop {
            let next = called.pop_front().or_else(|| addressed.pop_front().filter(|_| calls_indirectly));
            is_virtual |= next.is_none();
            let Some(name) = next.or_else(|| tables.pop_front().filter(|_| calls_indirectly)) else { return findings };
            let symbol = &self.symbols[name];
            calls_indirectly |= symbol.calls_indirectly;
            for &(mention, ref own) in &symbol.mentions {
                let lines = || [&own[..], &ways[name]].concat();
                let (queue, target) = match mention {
                    Mention::Call(target) | Mention::Address(target) if !self.undefined.contains(target) => {
                        match mention {
                            _ if target.starts_with("_ZTV") || target.starts_with("_ZTC") => (&mut tables, target),
                            Mention::Address(_) => (&mut addressed, target),
                            _ => (&mut called, target),
                        }
                    }
                    _ => {
                        findings.push(Finding { mention, lines: lines(), is_virtual });
                        continue;
                    }
                };
                if self.symbols.contains_key(target) && !ways.contains_key(target) {
                    let mut way = lines();
                    way.truncate(MAX_LINES);
                    ways.insert(target, way);
                    queue.push_back(target);
                }
            }
        }
    }
}

/// How many calls of the way from a kernel are kept.
const MAX_LINES: usize = 256;

/// Reads a function's body, after its opening brace.
fn body<'a>(tokens: &mut impl Iterator<Item = &'a str>, file: Option<&str>) -> Symbol<'a> {
    let (mut symbol, mut depth) = (Symbol::default(), 1);
    // A position is a file, a line and a column. Each has the one that it was last inlined at.
    let (mut inlined_at, mut position) = (HashMap::<[&str; 3], Option<[&str; 3]>>::new(), None);
    // Between `call` and its target: how deep the parentheses of its results are.
    let mut call = None;
    for token in tokens {
        let lines = |position: Option<[&str; 3]>| -> Lines {
            let all = std::iter::successors(position, |inner| *inlined_at.get(inner)?).take(MAX_LINES);
            all.filter(|[own, ..]| Some(*own) == file)
                .filter_map(|[_, line, _]| line.parse().ok().filter(|&line| line > 0))
                .collect()
        };
        match (token, &mut call) {
            _ if token.starts_with(".loc") && !token.starts_with(".local") => {
                // `.loc FILE LINE COLUMN[, function_name LABEL, inlined_at FILE LINE COLUMN]`
                let words: Vec<&str> = token.split([' ', ',', '\t']).filter(|word| !word.is_empty()).collect();
                let after =
                    |key: &str| words.get(words.iter().position(|&word| word == key)? + 1..)?.first_chunk().copied();
                position = after(".loc");
                inlined_at.extend(position.map(|own| (own, after("inlined_at").filter(|&outer| outer != own))));
                let line = position.filter(|[own, ..]| Some(*own) == file).and_then(|[_, line, _]| line.parse().ok());
                symbol.export = symbol.export.or(line);
            }
            _ if let Some(number) = token.strip_prefix("// hdpp_site ") => symbol
                .mentions
                .extend(number.trim().parse().ok().map(|number| (Mention::Marker(number), lines(position)))),
            _ if token.starts_with('/') => {}
            ("{", _) => depth += 1,
            ("}", _) if depth == 1 => break,
            ("}", _) => depth -= 1,
            ("call" | "call.uni", _) => call = Some(0),
            ("(", Some(open)) => *open += 1,
            (")", Some(open)) => *open -= 1,
            (target, Some(0)) if target != "," => {
                call = None;
                symbol.calls_indirectly |= target.starts_with('%');
                symbol.mentions.extend(is_name(target).then(|| (Mention::Call(target), lines(position))));
            }
            // An opcode has a dot, and a label a colon.
            (name, None) if is_name(name) && !name.contains(['.', ':']) => {
                symbol.mentions.push((Mention::Address(name), lines(position)))
            }
            _ => {}
        }
    }
    symbol
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_is_read_on_one_line_and_on_several() {
        for call in ["call.uni (retval0), host, (param0);", "call.uni (retval0),\nhost,\n(\nparam0\n);"] {
            let text = format!(
                ".extern .func (.param .b32 r) host(.param .b32 p);\n.visible .entry k() {{\n.loc 1 9 0\n\
                 .loc 1 4 0, function_name $L__info_string0, inlined_at 1 9 0\n{{ {call} }}\n// hdpp_site 3\n}}\n.file 1 \"probe\"\n"
            );
            let found: Vec<_> = Module::parse(&text, "probe")
                .findings(|_| false)
                .into_iter()
                .map(|own| (own.mention, own.lines))
                .collect();
            assert_eq!(found, [(Mention::Call("host"), vec![4, 9]), (Mention::Marker(3), vec![4, 9])]);
        }
    }
}
