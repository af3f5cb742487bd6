//! Reading PTX: its kernels and, for the audit, who calls whom, which calls go through null, and which markers are left.
//!
//! nvcc compiles a call that it drops as one through a register that only ever holds 0.

use std::collections::VecDeque;

use hashbrown::{HashMap, HashSet};

#[derive(Debug, Default)]
pub struct Module<'a> {
    symbols: HashMap<&'a str, Symbol<'a>>,
    kernels: Vec<&'a str>,
    /// The names of inlined functions, by label.
    strings: HashMap<&'a str, String>,
}

/// A source line, and the function that it is in if that was inlined here.
#[derive(Clone, Debug, Default)]
struct Place<'a> {
    line: u32,
    /// The label of that function's name.
    inlined: Option<&'a str>,
    /// The line of the call that was inlined.
    inlined_at: u32,
    /// The lines of the later calls in its basic block.
    later_calls: Vec<u32>,
    is_skipped: bool,
}

/// A function or a variable.
#[derive(Debug, Default)]
struct Symbol<'a> {
    /// Each name that it mentions, the source line, and whether that is a call.
    references: Vec<(&'a str, u32, bool)>,
    is_exported: bool,
    /// The source line at which its code starts.
    line: u32,
    dropped_calls: Vec<Place<'a>>,
    indirect_calls: Vec<Place<'a>>,
    /// Each marker's number, and the label of the function that it was written in, if that was inlined here.
    markers: Vec<(u32, Option<&'a str>)>,
}

/// A call or a marker that a kernel can get to.
#[derive(Clone, Debug)]
pub struct Finding {
    /// The mangled name of the function that it was written in.
    pub function: String,
    /// The source line of a dropped call; the number of a marker.
    pub site: u32,
    /// The calls that lead there, innermost first: the caller's mangled name, and the source line.
    pub callers: Vec<(String, u32)>,
    /// The lines of the calls that come after a dropped one with no branch between.
    pub later_calls: Vec<u32>,
    /// A branch that is always taken leads past the call.
    pub is_skipped: bool,
}

#[derive(Debug, Default)]
pub struct Findings {
    pub dropped_calls: Vec<Finding>,
    /// Those through a pointer that is not plainly null.
    pub indirect_calls: Vec<Finding>,
    pub markers: Vec<Finding>,
}

fn names(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !(c.is_ascii_alphanumeric() || matches!(c, '_' | '$' | '%' | '.')));
    words.filter(|word| word.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_'))
}

impl<'a> Module<'a> {
    /// Only lines of the source `file` count; any other line is 0.
    pub fn parse(text: &'a str, file: &str) -> Self {
        let declarations = text.lines().rev().filter_map(|line| line.trim().strip_prefix(".file"));
        let file = declarations.filter(|line| line.contains(file)).find_map(|line| line.split_whitespace().next());
        let mut module = Self::default();
        let mut lines = text.lines();
        let mut heading = None;
        while let Some(line) = lines.next() {
            let is = |directive: &str| line.split_whitespace().take(3).any(|word| word == directive);
            if is(".entry") || is(".func") {
                heading =
                    names(line.trim_end_matches(['(', ')'])).last().map(|name| (name, is(".entry"), is(".visible")));
            } else if let Some((name, is_kernel, is_exported)) = heading.take_if(|_| line == "{") {
                module.kernels.extend(is_kernel.then_some(name));
                module.symbols.insert(name, Symbol { is_exported, ..function(&mut lines, file) });
            } else if let Some((declaration, values)) = line.split_once(" = ").filter(|_| line.starts_with('.')) {
                let references = names(values).map(|name| (name, 0, false)).collect();
                module
                    .symbols
                    .extend(names(declaration).last().map(|name| (name, Symbol { references, ..Symbol::default() })));
            } else if let Some(label) = line.strip_suffix(':').filter(|label| label.starts_with("$L__info_string")) {
                let rows = lines.clone().map_while(|line| line.trim().strip_prefix(".b8 "));
                let bytes = rows
                    .flat_map(|row| row.split(','))
                    .map_while(|byte| byte.trim().parse::<u8>().ok().filter(|&byte| byte != 0));
                module.strings.insert(label, bytes.map(char::from).collect());
            }
        }
        module
    }

    /// Walks from the kernels. A function whose address is taken counts once an indirect call is met; with
    /// `virtuals`, so does one in a virtual table.
    pub fn findings(&self, virtuals: bool) -> Findings {
        let mut parents: HashMap<&str, Option<(&str, u32)>> = self.kernels.iter().map(|&name| (name, None)).collect();
        let (mut queue, mut addressed) = (VecDeque::from(self.kernels.clone()), VecDeque::new());
        let (mut findings, mut calls_indirectly) = (Findings::default(), false);
        while let Some(name) = queue.pop_front().or_else(|| addressed.pop_front().filter(|_| calls_indirectly)) {
            let Some(symbol) = self.symbols.get(name).filter(|_| virtuals || !name.starts_with("_ZTV")) else {
                continue;
            };
            calls_indirectly |= !symbol.indirect_calls.is_empty();
            for &(target, line, is_call) in &symbol.references {
                if self.symbols.contains_key(target) && !parents.contains_key(target) {
                    parents.insert(target, Some((name, line)));
                    if is_call { &mut queue } else { &mut addressed }.push_back(target);
                }
            }
            let finding = |site, function: &str| {
                let chain = std::iter::successors(parents[name], |(caller, _)| parents[caller]);
                let callers = chain.filter(|call| call.1 > 0).map(|(caller, line)| (caller.to_owned(), line)).collect();
                Finding { function: function.into(), site, callers, later_calls: Vec::new(), is_skipped: false }
            };
            let written_in =
                |label: Option<&str>| label.and_then(|label| self.strings.get(label)).map_or(name, String::as_str);
            let call_at = |place: &Place| {
                let mut call = finding(place.line, written_in(place.inlined));
                call.callers.splice(..0, (place.inlined_at > 0).then(|| (name.to_owned(), place.inlined_at)));
                Finding { later_calls: place.later_calls.clone(), is_skipped: place.is_skipped, ..call }
            };
            findings.dropped_calls.extend(symbol.dropped_calls.iter().map(call_at));
            findings.indirect_calls.extend(symbol.indirect_calls.iter().map(call_at));
            findings.markers.extend(symbol.markers.iter().map(|&(number, label)| finding(number, written_in(label))));
        }
        findings
    }

    /// Whether the function with this mangled name is here, on its own or inlined.
    pub fn has_function(&self, name: &str) -> bool {
        self.symbols.contains_key(name) || self.strings.values().any(|inlined| inlined == name)
    }

    /// The lines of the exported functions that lead to a dropped call or a marker.
    pub fn unsound_exports(&self) -> Vec<u32> {
        let mut users: HashMap<&str, Vec<&str>> = HashMap::new();
        for (&name, symbol) in &self.symbols {
            symbol.references.iter().for_each(|reference| users.entry(reference.0).or_default().push(name));
        }
        let faulty =
            self.symbols.iter().filter(|(_, symbol)| !symbol.dropped_calls.is_empty() || !symbol.markers.is_empty());
        let mut open: Vec<&str> = faulty.map(|(&name, _)| name).collect();
        let mut unsound: HashSet<&str> = open.iter().copied().collect();
        while let Some(name) = open.pop() {
            open.extend(users.get(name).into_iter().flatten().filter(|&&user| unsound.insert(user)));
        }
        unsound
            .into_iter()
            .map(|name| &self.symbols[name])
            .filter(|symbol| symbol.is_exported)
            .map(|symbol| symbol.line)
            .collect()
    }

    /// Whether a function that another unit's kernels could call drops a call.
    pub fn exports_dropped_call(&self) -> bool {
        self.symbols.values().any(|symbol| symbol.is_exported && !symbol.dropped_calls.is_empty())
    }
}

pub struct Entry<'a> {
    pub name: &'a str,
    /// Their sizes in bytes.
    pub parameters: Vec<usize>,
}

pub fn entries(text: &str) -> Vec<Entry<'_>> {
    // `.param .u64 .ptr .align 1 NAME` or `.param .align 8 .b8 NAME[24]`
    let size = |parameter: &str| {
        let bits = |word: &str| word.strip_prefix('.')?.get(1..)?.parse::<usize>().ok();
        let length = parameter.split(['[', ']']).nth(1).map_or(Ok(1), str::parse).ok()?;
        (parameter.split_whitespace().find_map(bits)? / 8).checked_mul(length)
    };
    let headings = text.split(".entry ").skip(1).filter_map(|rest| rest.split_once(')')?.0.split_once('('));
    headings
        .map(|(name, list)| Entry { name: name.trim(), parameters: list.split(',').filter_map(size).collect() })
        .collect()
}

/// Reads a function's body, after its opening brace.
fn function<'a>(lines: &mut std::str::Lines<'a>, file: Option<&str>) -> Symbol<'a> {
    let mut symbol = Symbol::default();
    let (mut null, mut not_null) = (HashSet::new(), HashSet::new());
    let (mut indirect, mut block_start) = (Vec::<(&str, Place)>::new(), 0);
    let mut place = Place::default();
    // The last predicate that was set to true, and the label that a branch on it leads to.
    let (mut always, mut skipped_to) = (None, None::<&str>);
    let mut inlined_by_line: HashMap<u32, Option<&str>> = HashMap::new();
    while let Some(text) = lines.next().filter(|&text| text != "}") {
        let text = text.trim();
        let (opcode, operands) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        if text == "// begin inline asm" {
            let comments = lines
                .take_while(|text| text.trim() != "// end inline asm")
                .filter_map(|text| text.trim().strip_prefix("// hdpp_site "));
            let numbers = comments.filter_map(|number| number.trim().parse::<u32>().ok());
            symbol.markers.extend(
                numbers.map(|number| (number, inlined_by_line.get(&(number + 1)).copied().unwrap_or(place.inlined))),
            );
        } else if opcode == ".loc" {
            // `.loc FILE LINE COLUMN[, function_name LABEL, inlined_at FILE LINE COLUMN]`
            let words: Vec<&str> = operands.split([' ', ',', '\t']).filter(|word| !word.is_empty()).collect();
            let line_at = |at: usize| {
                words.get(at + 1).filter(|_| Some(words[at]) == file).and_then(|word| word.parse().ok()).unwrap_or(0)
            };
            let (line, inlined) = (line_at(0), words.get(4).copied());
            inlined_by_line.insert(line, inlined);
            if symbol.line == 0 {
                symbol.line = line;
            }
            place = Place {
                line: if line == 0 { place.line } else { line },
                inlined,
                inlined_at: line_at(6),
                ..Place::default()
            };
        } else if opcode == "call" || opcode == "call.uni" {
            let target = lines.next().unwrap_or_default().trim().trim_end_matches(',');
            if target.starts_with('%') {
                indirect.push((target, Place { is_skipped: skipped_to.is_some(), ..place.clone() }));
            } else {
                symbol.references.push((target, place.line, true));
                indirect[block_start..].iter_mut().for_each(|(_, earlier)| earlier.later_calls.push(place.line));
            }
        } else if text.starts_with("$L__BB") {
            block_start = indirect.len();
            skipped_to.take_if(|label| text.strip_suffix(':') == Some(label));
        } else if opcode == "mov.pred" {
            always = operands.trim().strip_suffix(", -1;");
        } else if always.is_some() && opcode.strip_prefix('@') == always {
            skipped_to = skipped_to.or(operands.trim_end_matches(';').split_whitespace().nth(1));
        } else if let Some((destination, source)) = operands.split_once(',').filter(|_| !opcode.starts_with("//")) {
            let (destination, source) = (destination.trim(), source.trim().trim_end_matches(';'));
            let is_null =
                opcode.starts_with("mov.") && (source == "0" || null.contains(source) && !not_null.contains(source));
            if is_null { &mut null } else { &mut not_null }.insert(destination);
            symbol.references.extend(names(source).map(|name| (name, place.line, false)));
        }
    }
    for (register, place) in indirect {
        if null.contains(register) && !not_null.contains(register) {
            symbol.dropped_calls.push(place);
        } else {
            symbol.indirect_calls.push(place);
        }
    }
    symbol
}
