//! The C side of `include/hdpp/plugin.h`: its structures, and the functions that a plugin calls.
//!
//! Safety: a plugin is trusted to keep that header's contract. Each function here gets back the `Call`
//! that hdpp passed for the length of one call into the plugin, and strings that are readable.

use std::ffi::{CStr, c_char, c_int, c_void};

use super::Context;
use super::visit::{Entity, Visit};
use crate::diag::{Diagnostic, Severity};
use crate::lex::{Flags, Kind};
use crate::source::Loc;

pub const VERSION: u32 = 1;
pub const PASSED: c_int = 1;
const NO_LOCATION: u64 = u64::MAX;

pub type Handler = unsafe extern "C" fn(*mut c_void, *mut Call) -> c_int;

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Descriptor {
    pub abi: u32,
    pub size: u32,
    pub name: *const c_char,
    pub create: Option<unsafe extern "C" fn(*const Api, *mut Call, *const c_char) -> *mut c_void>,
    pub destroy: Option<unsafe extern "C" fn(*mut c_void)>,
    pub save: Option<unsafe extern "C" fn(*mut c_void, *mut Call)>,
    pub restore: Option<unsafe extern "C" fn(*mut c_void, *const c_void, usize) -> c_int>,
    pub check: Option<unsafe extern "C" fn(*mut c_void, *mut Call, *const Entity)>,
}

#[repr(C)]
pub struct Token {
    text: *const c_char,
    length: usize,
    location: u64,
    kind: u32,
    follows_space: u32,
}

/// Tokens, each with the text that it points to.
type Operands = Vec<(Token, Vec<u8>)>;

/// `hdpp_context`: what the plugin may do during one call, and what it has done.
pub enum Call<'a> {
    Create {
        pragmas: Vec<(String, Handler)>,
        is_free: &'a mut dyn FnMut(&str) -> bool,
        error: Option<String>,
    },
    /// The operands, as written and expanded, are converted when first asked for.
    Handle {
        pragma: &'a mut dyn Context,
        operands: [Option<Operands>; 2],
    },
    Save(Vec<u8>),
    Check(Visit<'a>),
}

#[repr(C)]
pub struct Api {
    size: usize,
    add_pragma: unsafe extern "C" fn(&mut Call, *const c_char, Option<Handler>) -> c_int,
    report: unsafe extern "C" fn(&mut Call, c_int, u64, *const c_char) -> c_int,
    location: extern "C" fn(&mut Call) -> u64,
    operand: extern "C" fn(&mut Call, c_int, usize) -> *const Token,
    emit: unsafe extern "C" fn(&mut Call, *const u8, usize) -> c_int,
    define: unsafe extern "C" fn(&mut Call, *const c_char) -> c_int,
    undefine: unsafe extern "C" fn(&mut Call, *const c_char) -> c_int,
    force_begin: extern "C" fn(&mut Call) -> c_int,
    force_end: extern "C" fn(&mut Call) -> c_int,
    force_depth: extern "C" fn(&mut Call) -> usize,
    write: unsafe extern "C" fn(&mut Call, *const u8, usize) -> c_int,
    part: extern "C" fn(&mut Call, *const Entity, usize) -> *const Entity,
}

pub static API: Api = Api {
    size: size_of::<Api>(),
    add_pragma,
    report,
    location,
    operand,
    emit,
    define,
    undefine,
    force_begin,
    force_end,
    force_depth,
    write,
    part,
};

/// A C string's bytes; none for null.
pub unsafe fn string<'a>(text: *const c_char) -> &'a [u8] {
    // SAFETY: see the module's comment.
    if text.is_null() { &[] } else { unsafe { CStr::from_ptr(text) }.to_bytes() }
}

unsafe fn bytes<'a>(start: *const u8, length: usize) -> &'a [u8] {
    // SAFETY: see the module's comment.
    if start.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(start, length) } }
}

/// Runs `action` if a pragma is being handled.
fn in_handler<T: Default>(call: &mut Call, action: impl FnOnce(&mut dyn Context) -> T) -> T {
    if let Call::Handle { pragma, .. } = call { action(*pragma) } else { T::default() }
}

unsafe extern "C" fn add_pragma(call: &mut Call, name: *const c_char, handler: Option<Handler>) -> c_int {
    let (Call::Create { pragmas, is_free, .. }, Some(handler)) = (call, handler) else { return 0 };
    // SAFETY: see the module's comment.
    let name = String::from_utf8_lossy(unsafe { string(name) }).split_whitespace().collect::<Vec<_>>().join(" ");
    let added = !name.is_empty() && is_free(&name) && !pragmas.iter().any(|pragma| pragma.0 == name);
    pragmas.extend(added.then_some((name, handler)));
    added.into()
}

unsafe extern "C" fn report(call: &mut Call, severity: c_int, location: u64, message: *const c_char) -> c_int {
    // SAFETY: see the module's comment.
    let message = String::from_utf8_lossy(unsafe { string(message) }).into_owned();
    let severity = [Severity::Note, Severity::Warning].get(severity as usize).copied().unwrap_or(Severity::Error);
    match call {
        Call::Create { error, .. } if severity == Severity::Error => _ = error.get_or_insert(message),
        Call::Handle { pragma, .. } => {
            let loc = Some(bytemuck::cast::<u64, Loc>(location))
                .filter(|&loc| location != NO_LOCATION && pragma.is_valid(loc));
            pragma.report(Diagnostic::new(severity, loc, message));
        }
        Call::Check(visit) => visit.subject.report(severity, bytemuck::cast(location), message),
        _ => return 0,
    }
    1
}

extern "C" fn location(call: &mut Call) -> u64 {
    in_handler(call, |pragma| Some(bytemuck::cast(pragma.loc()))).unwrap_or(NO_LOCATION)
}

extern "C" fn operand(call: &mut Call, expanded: c_int, index: usize) -> *const Token {
    let Call::Handle { pragma, operands } = call else { return std::ptr::null() };
    let tokens = operands[usize::from(expanded != 0)].get_or_insert_with(|| {
        let tokens = if expanded != 0 { pragma.expanded_operands() } else { pragma.operands().to_vec() };
        let convert = |token: &crate::lex::Token| {
            let text = [token.spelling(pragma.names()), b"\0"].concat();
            let kinds = [Kind::Identifier, Kind::Number, Kind::Character, Kind::String, Kind::Punctuator];
            let kind = kinds.iter().position(|&kind| kind == token.kind).unwrap_or(kinds.len()) as u32 + 1;
            let (location, follows_space) = (bytemuck::cast(token.loc), token.has(Flags::SPACE).into());
            (Token { text: text.as_ptr().cast(), length: text.len() - 1, location, kind, follows_space }, text)
        };
        tokens.iter().map(convert).collect()
    });
    tokens.get(index).map_or(std::ptr::null(), |(token, _)| token)
}

unsafe extern "C" fn emit(call: &mut Call, text: *const u8, length: usize) -> c_int {
    // SAFETY: see the module's comment.
    let text = unsafe { bytes(text, length) };
    in_handler(call, |pragma| {
        pragma.emit(text);
        1
    })
}

unsafe extern "C" fn define(call: &mut Call, definition: *const c_char) -> c_int {
    // SAFETY: see the module's comment.
    in_handler(call, |pragma| pragma.define(unsafe { string(definition) }).into())
}

unsafe extern "C" fn undefine(call: &mut Call, name: *const c_char) -> c_int {
    // SAFETY: see the module's comment.
    let name = unsafe { string(name) };
    in_handler(call, |pragma| {
        let name = pragma.names().intern(name);
        pragma.undefine(name);
        1
    })
}

extern "C" fn force_begin(call: &mut Call) -> c_int {
    in_handler(call, |pragma| {
        let loc = pragma.loc();
        pragma.state().force.open.push(loc);
        1
    })
}

extern "C" fn force_end(call: &mut Call) -> c_int {
    in_handler(call, |pragma| pragma.state().force.open.pop().is_some().into())
}

extern "C" fn force_depth(call: &mut Call) -> usize {
    in_handler(call, |pragma| pragma.state().force.open.len())
}

unsafe extern "C" fn write(call: &mut Call, start: *const u8, length: usize) -> c_int {
    let Call::Save(saved) = call else { return 0 };
    // SAFETY: see the module's comment.
    saved.extend_from_slice(unsafe { bytes(start, length) });
    1
}

extern "C" fn part(call: &mut Call, whole: *const Entity, index: usize) -> *const Entity {
    if let Call::Check(visit) = call { visit.part(whole, index) } else { std::ptr::null() }
}
