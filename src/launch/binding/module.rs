//! The edits of a PTX module under `--managed`.
//!
//! | In the module | Becomes |
//! | --- | --- |
//! | the address of a function, a virtual table, type information or a string literal | a load of the host's address |
//! | a call through a register | a search for the device's function, and a call of that |
//! | `malloc` and `free` | those of the shared heap |
//!
//! It also gains the table that `host_bindings.h` reads.
//!
//! Invariant: no instruction that is left gives the device's address of a function, or the module is refused.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::FixedState;
use hashbrown::{HashMap, HashSet};

use super::thunks::{Parameter, thunks};
use super::{Sort, Symbol, names};
use crate::launch::verify::names::{demangled, unqualified};
use crate::launch::verify::ptx::{self, Mention};

/// CUDA's allocation functions, and what the names of those in `device_sharing.h` hold.
const HEAP: [(&str, &str); 3] =
    [("malloc", "__hdpp_malloc"), ("free", "__hdpp_free"), ("__cuda_syscall_aligned_malloc", "__hdpp_aligned_malloc")];
/// The driver reads their texts itself.
const PRINTERS: [&str; 2] = ["vprintf", "__assertfail"];
/// `layout::Probes`.
const PROBES: usize = 4;

/// A declaration or a definition outside functions.
#[derive(Clone, Copy)]
struct Item<'t> {
    name: &'t str,
    /// Up to the body or the initializer, and the rest.
    head: &'t [&'t str],
    rest: &'t [&'t str],
}

impl<'t> Item<'t> {
    fn all(mut tokens: &'t [&'t str]) -> Vec<Self> {
        let mut all = Vec::new();
        while let Some(open) = tokens.iter().position(|&own| matches!(own, "{" | "=" | ";")) {
            let mut depth = 0;
            let ends = |&own: &&str| {
                depth += i32::from(own == "{") - i32::from(own == "}");
                depth == 0 && own == if tokens[open] == "{" { "}" } else { ";" }
            };
            let end = tokens[open..].iter().position(ends).map_or(tokens.len(), |last| open + last + 1);
            let (head, mut parentheses) = (&tokens[..open], 0);
            let name = head.iter().find(|&&own| {
                parentheses += i32::from(own == "(") - i32::from(own == ")");
                parentheses == 0 && (ptx::is_name(own) || own.starts_with('$'))
            });
            all.push(Self { name: name.unwrap_or(&""), head, rest: &tokens[open..end] });
            tokens = &tokens[end..];
        }
        all
    }

    fn is(&self, word: &str) -> bool {
        self.head.contains(&word)
    }

    fn has_body(&self) -> bool {
        self.rest[0] == "{" && (self.is(".func") || self.is(".entry"))
    }

    /// The size of each element, and their number.
    fn shape(&self) -> (usize, usize) {
        let bits = self.head.iter().copied().find_map(crate::launch::ptx::bits);
        (bits.unwrap_or(8) / 8, length(self.head).unwrap_or(1))
    }

    /// Its result, if any, and its parameters.
    fn signature(&self) -> (Option<Parameter>, Vec<Parameter>) {
        let name = self.head.iter().position(|&own| own == self.name).unwrap_or_default();
        let list = |tokens: &[&str]| -> Vec<Parameter> {
            let starts = (0..tokens.len()).filter(|&at| tokens[at] == ".param");
            let declarations = starts.filter_map(|at| tokens[at..].split(|&own| matches!(own, "," | ")")).next());
            let kind =
                |own: &[&str]| own.iter().copied().take_while(|own| !ptx::is_name(own)).collect::<Vec<_>>().join(" ");
            declarations.map(|own| Parameter { kind: kind(own), length: length(own) }).collect()
        };
        (list(&self.head[..name]).pop(), list(&self.head[name..]))
    }
}

fn length(declaration: &[&str]) -> Option<usize> {
    declaration.iter().skip_while(|&&own| own != "[").nth(1)?.parse().ok()
}

struct Entry<'t> {
    name: &'t str,
    symbol: Symbol,
    /// The initializer of a variable other than a virtual table names it.
    is_in_variable: bool,
}

struct Binder<'t> {
    text: &'t str,
    /// By name, the definition if there is one.
    items: HashMap<&'t str, Item<'t>>,
    formats: HashSet<&'t str>,
    entries: Vec<Entry<'t>>,
    positions: HashMap<&'t str, usize>,
    /// Each is a place, the position of an entry, and an addend.
    patches: Vec<String>,
    edits: Vec<(Range<usize>, String)>,
}

/// `offers` are the last identifiers of the offered functions, each with whether a call in this unit may mean it.
pub fn bind(
    text: &str,
    listing: &str,
    offers: &BTreeMap<&str, bool>,
) -> Result<(String, BTreeMap<u64, Symbol>), String> {
    let is_code = |own: &&str| !own.starts_with("//") && !own.starts_with("/*") && !own.contains([' ', '\t']);
    let tokens: Vec<&str> =
        ptx::tokens(text).filter(is_code).skip_while(|&own| own != ".address_size").skip(2).collect();
    let all = Item::all(&tokens);
    let mut binder = Binder {
        text,
        items: all.iter().map(|own| (own.name, *own)).collect(),
        formats: all.iter().filter(|own| own.has_body()).flat_map(|own| printed(own.rest)).collect(),
        entries: Vec::new(),
        positions: HashMap::new(),
        patches: Vec::new(),
        edits: Vec::new(),
    };
    let own = |word: &str| all.iter().rfind(|own| own.name.contains(word)).ok_or(format!("nvcc has left out `{word}`"));
    let (root, context) = (own("__hdpp_root")?, own("__hdpp_context")?.name);
    let mut heap = HashMap::new();
    for (name, word) in HEAP {
        let Some(declaration) = all.iter().find(|own| own.name == name && own.is(".extern")) else { continue };
        let ours = own(word)?;
        let is_declared = all.iter().any(|own| own.name == ours.name && !own.has_body());
        binder.replace(declaration, if is_declared { String::new() } else { format!("{};", ours.head.join(" ")) });
        heap.insert(name, ours.name);
    }
    for item in &all {
        match item.rest[0] {
            "{" if item.has_body() => binder.edit_body(item.rest, context, &heap)?,
            "=" => binder.add_patches(item),
            _ => {}
        }
    }
    // One that nothing here calls must not make the link need a function that it lacks.
    let module = ptx::Module::parse(text, "");
    let imports = module
        .reaching(|own| matches!(own, Mention::Call(name) if name.starts_with("_Z") && module.is_undefined(name)));
    for item in all.iter().filter(|own| own.is(".func") && own.has_body()) {
        if offers
            .get(unqualified(&demangled(item.name)))
            .is_some_and(|&is_called| is_called || !imports.contains(item.name))
        {
            binder.entry(item.name);
        }
    }
    let (added, allocates) = (binder.add_thunks(listing), heap.keys().any(|&own| own != "free"));
    let (table, symbols) = binder.table(allocates);
    binder.replace(root, String::new());
    let end = all
        .iter()
        .rfind(|own| !own.is(".section"))
        .and_then(|own| own.rest.last())
        .map_or(0, |own| binder.range(own).end);
    binder.edits.push((end..end, format!("\n{added}{table}{} = generic(__hdpp_table);\n", root.head.join(" "))));
    let start = binder.range(tokens[0]).start;
    binder.edits.push((start..start, format!(".global .align 8 .u64 __hdpp_hosts[{}];\n", binder.entries.len() + 1)));
    Ok((binder.finish(), symbols))
}

/// The symbols whose addresses the body hands to the driver.
fn printed<'t>(body: &[&'t str]) -> Vec<&'t str> {
    let (mut sources, mut passed, mut all) = (HashMap::new(), Vec::new(), Vec::new());
    for statement in body.split(|&own| own == ";") {
        match *statement {
            [.., opcode, to, ",", from] if opcode.starts_with("mov.") || opcode.starts_with("cvta.") => {
                _ = sources.insert(to, sources.get(from).copied().unwrap_or(from))
            }
            [.., "]", ",", from] if statement.iter().any(|own| own.starts_with("st.param")) => {
                passed.extend(sources.get(from))
            }
            _ if statement.iter().any(|own| PRINTERS.contains(own)) => all.append(&mut passed),
            _ if statement.iter().any(|&own| matches!(own, "call" | "call.uni")) => passed.clear(),
            _ => {}
        }
    }
    all
}

/// Leaves in `%hdpp_target` the device's function for the host's address in `host`, by `layout::Context`. If there is none, it
/// tells the host which, and traps.
fn search(host: &str, context: &str) -> String {
    let probe = |at: usize| {
        format!(
            "ld.global.v2.u64 {{%hdpp_key, %hdpp_value}}, [%hdpp_slots+{}]; setp.eq.u64 %hdpp_holds, %hdpp_key, {host}; \
             selp.b64 %hdpp_target, %hdpp_value, %hdpp_target, %hdpp_holds;\n",
            16 * at
        )
    };
    format!(
        "\n.reg .b64 %hdpp_target, %hdpp_slots, %hdpp_key, %hdpp_value; .reg .b32 %hdpp_shift; .reg .pred %hdpp_holds;\n\
         ld.global.u64 %hdpp_slots, [{context}+8]; ld.global.u64 %hdpp_key, [{context}+16]; ld.global.u32 %hdpp_shift, [{context}+24];\n\
         mul.lo.u64 %hdpp_key, %hdpp_key, {host}; shr.u64 %hdpp_key, %hdpp_key, %hdpp_shift;\n\
         mad.lo.u64 %hdpp_slots, %hdpp_key, 16, %hdpp_slots; mov.u64 %hdpp_target, 0;\n{}\
         setp.eq.u64 %hdpp_holds, %hdpp_target, 0; @%hdpp_holds ld.global.u64 %hdpp_slots, [{context}+32];\n\
         max.u64 %hdpp_key, {host}, 1; @%hdpp_holds st.volatile.u64 [%hdpp_slots], %hdpp_key; @%hdpp_holds membar.sys; @%hdpp_holds trap;\n",
        (0..PROBES).map(probe).collect::<String>()
    )
}

impl<'t> Binder<'t> {
    fn range(&self, token: &str) -> Range<usize> {
        let start = token.as_ptr().addr() - self.text.as_ptr().addr();
        start..start + token.len()
    }

    fn replace(&mut self, item: &Item, text: String) {
        self.edits.push((self.range(item.head[0]).start..self.range(item.rest[item.rest.len() - 1]).end, text));
    }

    /// The position of the symbol's entry, if the host's address is to stand for it.
    fn entry(&mut self, name: &'t str) -> Option<usize> {
        let item = self.items.get(name)?;
        let plain = names::without_file(name);
        let is_constant =
            ["$str", "_ZTV", "_ZTT", "_ZTC"].iter().any(|own| plain.starts_with(own)) && !self.formats.contains(name);
        let symbol = match names::type_information(name) {
            Some(name) => Symbol { name, sort: Sort::Type },
            None if item.is(".func") => Symbol { name: name.into(), sort: Sort::Function },
            None if is_constant && item.is(".global") => Symbol { name: plain.into(), sort: Sort::Constant },
            None => return None,
        };
        Some(self.add_entry(name, symbol))
    }

    fn add_entry(&mut self, name: &'t str, symbol: Symbol) -> usize {
        *self.positions.entry(name).or_insert_with(|| {
            self.entries.push(Entry { name, symbol, is_in_variable: false });
            self.entries.len() - 1
        })
    }

    fn edit_body(&mut self, body: &'t [&'t str], context: &str, heap: &HashMap<&str, &'t str>) -> Result<(), String> {
        let (mut block, mut callee) = (0, 0);
        for (at, &token) in body.iter().enumerate() {
            let name = heap.get(token).copied().unwrap_or(token);
            match token {
                // Braces in an operand follow an opcode or a comma.
                "{" if at == 0 || matches!(body[at - 1], ";" | "{" | "}") || body[at - 1].ends_with(':') => block = at,
                "call" | "call.uni" => {
                    callee = if body[at + 1] == "(" {
                        at + body[at..].iter().take_while(|&&own| own != ")").count() + 2
                    } else {
                        at + 1
                    }
                }
                _ if at == callee && name != token => self.edits.push((self.range(token), name.into())),
                // Nothing should come between the stores of a call's arguments and the call.
                _ if at == callee && token.starts_with('%') => {
                    let last_end = body[..at].iter().rposition(|&own| own == ";").unwrap_or(block);
                    let place = self.range(body[if body[block..at].contains(&token) { last_end } else { block }]).end;
                    self.edits
                        .extend([(place..place, search(token, context)), (self.range(token), "%hdpp_target".into())]);
                }
                _ if at == callee => {}
                _ if let Some(position) = self.entry(name) => match body[at.saturating_sub(3)..] {
                    [opcode @ ("mov.u64" | "mov.b64" | "cvta.global.u64"), to, ",", _, ";", ..] => {
                        let load = format!("ld.global.u64 {to}, [__hdpp_hosts+{}]", 8 * position);
                        self.edits.push((self.range(opcode).start..self.range(token).end, load));
                    }
                    // A load from a constant may as well read the device's.
                    [_, _, "[", ..] if self.entries[position].symbol.sort == Sort::Constant => {}
                    _ => return Err(format!("hdpp cannot follow how nvcc uses the address of `{}`", demangled(token))),
                },
                _ => {}
            }
        }
        Ok(())
    }

    /// An unaligned pointer is eight elements, each with the mask of its byte.
    fn add_patches(&mut self, variable: &Item<'t>) {
        for (index, element) in variable.rest[1..].split(|&own| own == ",").enumerate() {
            let Some(position) = element.iter().find_map(|own| self.entry(own)) else { continue };
            self.entries[position].is_in_variable |= !names::without_file(variable.name).starts_with("_ZT");
            let mask = element.iter().find(|own| own.starts_with('0') && variable.shape().0 == 1);
            if variable.is(".global") && mask.is_none_or(|own| own.eq_ignore_ascii_case("0xFF")) {
                let addend = element.iter().skip_while(|&&own| own != "+").nth(1).unwrap_or(&"0");
                self.patches.push(format!(
                    "generic({})+{}, {position}, {addend}",
                    variable.name,
                    index * variable.shape().0
                ));
            }
        }
    }

    fn add_thunks(&mut self, listing: &'t str) -> String {
        let mut callees: HashMap<String, &'t str> = HashMap::new();
        callees.extend(
            self.entries
                .iter()
                .filter(|own| own.symbol.sort == Sort::Function)
                .map(|own| (names::original(own.name), own.name)),
        );
        let mut text = String::new();
        for thunk in thunks(listing) {
            let Some(&callee) = callees.get(&thunk.target).filter(|_| !self.positions.contains_key(thunk.name)) else {
                continue;
            };
            if !self.items.contains_key(thunk.name) {
                let (result, parameters) = self.items[callee].signature();
                text += &thunk.text(callee, result.as_ref(), &parameters);
            }
            self.add_entry(thunk.name, Symbol { name: thunk.name.into(), sort: Sort::Function });
        }
        text
    }

    fn table(&self, allocates: bool) -> (String, BTreeMap<u64, Symbol>) {
        let mut values =
            format!("{}, {}, generic(__hdpp_hosts), {}", self.entries.len(), self.patches.len(), u8::from(allocates));
        let mut symbols = BTreeMap::new();
        for Entry { name, symbol, is_in_variable } in &self.entries {
            let constant = self.items.get(name).filter(|_| symbol.sort == Sort::Constant);
            // Another architecture may give the name of a literal to another.
            let key = FixedState::default()
                .hash_one((name, constant.filter(|_| name.starts_with('$')).map(|own| own.rest)))
                >> 1;
            let (address, bytes) = match constant {
                Some(own) => (format!("generic({name})"), own.shape().0 * own.shape().1),
                None => (if symbol.sort == Sort::Type { "0" } else { name }.into(), 0),
            };
            _ = write!(values, ",\n{key}, {address}, {bytes}, {}", u8::from(*is_in_variable));
            symbols.insert(key, symbol.clone());
        }
        self.patches.iter().for_each(|patch| _ = write!(values, ",\n{patch}"));
        let length = 4 + 4 * self.entries.len() + 3 * self.patches.len();
        (format!(".global .align 8 .u64 __hdpp_table[{length}] = {{{values}}};\n"), symbols)
    }

    fn finish(mut self) -> String {
        self.edits.sort_by_key(|(range, _)| (range.start, range.end));
        let (mut out, mut done) = (String::new(), 0);
        for (range, text) in &self.edits {
            out.extend([&self.text[done..range.start], text]);
            done = range.end;
        }
        out + &self.text[done..]
    }
}
