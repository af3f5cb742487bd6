//! The pragmas that gcc's preprocessor acts on, or expands for the compiler.

use std::rc::Rc;

use super::{Context, Modes, Outcome, Registry};
use crate::diag::{Diagnostic, Severity};
use crate::lex::{Kind, literal};
use crate::source::{Interner, Symbol, sym};

/// A pragma's name, and its effect; the pragma itself is consumed.
type Effect = (&'static str, fn(&mut dyn Context));

const EFFECTS: [Effect; 10] = [
    ("once", |pragma| pragma.include_once()),
    ("push_macro", |pragma| macro_name(pragma).into_iter().for_each(|name| pragma.push_macro(name))),
    ("pop_macro", |pragma| macro_name(pragma).into_iter().for_each(|name| pragma.pop_macro(name))),
    ("GCC system_header", |pragma| pragma.enter_system_header()),
    ("GCC poison", poison),
    ("GCC warning", |pragma| message(pragma, Severity::Warning)),
    ("GCC error", |pragma| message(pragma, Severity::Error)),
    // Only ever warns that a file is newer than this one.
    ("GCC dependency", |_| ()),
    ("clang system_header", |pragma| pragma.enter_system_header()),
    ("clang poison", poison),
];

const OPENMP: &str = "allocate assume assumes atomic barrier begin cancel cancellation critical declare depobj \
    distribute end error flush for loop masked master nothing ordered parallel requires scan scope section sections \
    simd single target task taskgroup taskloop taskwait taskyield teams threadprivate tile unroll";
const OPENACC: &str = "atomic cache data declare enter exit host_data kernels loop parallel routine serial update wait";

pub(super) fn register(registry: &mut Registry, modes: Modes, names: &mut Interner) {
    for (name, effect) in EFFECTS.into_iter().filter(|(name, _)| modes.clang || !name.starts_with("clang")) {
        let handler = move |pragma: &mut dyn Context| {
            effect(pragma);
            Outcome::Consumed
        };
        registry.add(name, Rc::new(handler), names);
    }
    let expanded =
        [(true, "", "message redefine_extname"), (modes.openmp, "omp", OPENMP), (modes.openacc, "acc", OPENACC)];
    for (_, namespace, members) in expanded.into_iter().filter(|row| row.0) {
        for member in members.split(' ') {
            registry.add(
                &format!("{namespace} {member}"),
                Rc::new(|_: &mut dyn Context| Outcome::PassedExpanded),
                names,
            );
        }
    }
}

/// The operand of `push_macro("NAME")`.
fn macro_name(pragma: &mut dyn Context) -> Option<Symbol> {
    match *pragma.operands() {
        [open, name, close, ..] if (open.sym, name.kind, close.sym) == (sym::L_PAREN, Kind::String, sym::R_PAREN) => {
            let name = literal::string(pragma.names().get(name.sym));
            Some(pragma.names().intern(&name))
        }
        _ => {
            pragma.report(Diagnostic::error(pragma.loc(), "expected a macro's name in quotes and parentheses"));
            None
        }
    }
}

fn poison(pragma: &mut dyn Context) {
    for token in pragma.operands().to_owned() {
        match token.kind {
            Kind::Identifier => pragma.poison(token.sym),
            _ => return pragma.report(Diagnostic::error(token.loc, "only identifiers can be poisoned")),
        }
    }
}

fn message(pragma: &mut dyn Context, severity: Severity) {
    let diagnostic = match pragma.operands().iter().copied().find(|token| token.sym != sym::L_PAREN) {
        Some(token) if token.kind == Kind::String => {
            let text = literal::string(pragma.names().get(token.sym));
            Diagnostic::new(severity, pragma.loc(), String::from_utf8_lossy(&text))
        }
        _ => Diagnostic::error(pragma.loc(), "expected a message in quotes"),
    };
    pragma.report(diagnostic);
}
