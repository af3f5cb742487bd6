//! The syntax tree as S-expressions, for tests. Printing parses everything that was left for later.
//!
//! Each kind of node implements `Print`. A list is in square brackets, and what is absent is left out.

mod declaration;
mod expression;
mod types;

use std::fmt::Write;

use super::Syntax;
use super::ast::{self, At, Declaration, DeclarationKind, Key, Name, Span};
use crate::source::{Sources, Symbol, sym};

/// The declarations of the main file, then the place of everything in the unit that is not understood,
/// or cannot be found by its name.
pub fn dump(syntax: &Syntax) -> String {
    let sources = &syntax.unit.sources;
    let site = |at: At| sources.site(syntax.unit.tokens[at as usize].loc);
    let mut printer = Printer { syntax, text: String::new(), indent: 0, unknown: Vec::new(), lines: 0 };
    let mut out = String::new();
    for declaration in syntax.select(|_| true) {
        printer.lines += 1;
        declaration.print(&mut printer);
        if sources.inclusion_id(site(declaration.span.start)) == Sources::MAIN_INCLUSION {
            _ = writeln!(out, "{}", printer.text);
        }
        printer.text.clear();
        if !is_filed(syntax, declaration) {
            printer.unknown.push(declaration.span.start);
        }
    }
    for &at in &printer.unknown {
        let (place, token) = (sources.presumed(site(at)), sources.names.text(syntax.unit.tokens[at as usize].sym));
        _ = writeln!(out, "{}:{}:{}: unknown at `{token}`", sources.names.text(place.name), place.line, place.column);
    }
    _ = writeln!(out, "{} unknown of {} declarations and statements", printer.unknown.len(), printer.lines);
    out
}

/// Whether the index, which goes by the outline, has `declaration` under the name that it was parsed with.
fn is_filed<'a>(syntax: &Syntax<'a>, declaration: &Declaration<'a>) -> bool {
    let of = |name: &Name| (name.key(), name.is_qualified());
    let (key, is_qualified) = match declaration.kind {
        DeclarationKind::Class(class) => of(class.name),
        DeclarationKind::Enum(enumeration) => of(enumeration.name),
        DeclarationKind::Function(function) => of(function.name),
        DeclarationKind::Variable(variable) => of(variable.name),
        DeclarationKind::Using(name, _) => (name.key(), false),
        DeclarationKind::Guide(guide) => (Key::Guide(guide.name.identifier().unwrap_or(sym::EMPTY)), false),
        DeclarationKind::Alias { name, .. }
        | DeclarationKind::Concept { name, .. }
        | DeclarationKind::NamespaceAlias(name, _) => (Key::Identifier(name), false),
        _ => return true,
    };
    let filed = if is_qualified { syntax.qualified(key) } else { syntax.declared(declaration.namespace, key) };
    key == Key::Identifier(sym::EMPTY) || filed.iter().any(|other| other.span == declaration.span)
}

/// Deeper lines are indented no further, so that the text stays linear in the input.
const MAX_INDENT: usize = 32;

struct Printer<'s, 'a> {
    syntax: &'s Syntax<'a>,
    text: String,
    indent: usize,
    unknown: Vec<At>,
    lines: usize,
}

trait Print<'a> {
    fn print(&self, out: &mut Printer<'_, 'a>);
}

/// Prints `(head part…)`.
macro_rules! node {
    ($out:ident, $head:expr $(, $part:expr)*) => {
        crate::with_stack(|| {
            $out.word("(");
            $head.print($out);
            $($part.print($out);)*
            $out.text.push(')');
        })
    };
}
use node;

impl Printer<'_, '_> {
    fn word(&mut self, word: &str) {
        if !word.is_empty() && !self.text.is_empty() && !self.text.ends_with(['(', '[', ' ']) {
            self.text.push(' ');
        }
        self.text.push_str(word);
    }
}

/// The spelling of a token.
struct Token(At);

/// A word, if the condition holds.
struct Flag(bool, &'static str);

/// A value's `Debug` text.
struct Debugged<T>(T);

/// `(label value)`, if there is a value.
struct Labelled<T>(&'static str, Option<T>);

/// Each item on a line of its own.
struct Lines<'t, T>(&'t [T]);

/// What is not understood from a token on.
struct Fault(At);

/// `(label [items])`, if there are any.
fn labelled<'t, T>(label: &'static str, items: &'t [T]) -> Labelled<&'t [T]> {
    Labelled(label, (!items.is_empty()).then_some(items))
}

impl<'a> Print<'a> for str {
    fn print(&self, out: &mut Printer<'_, 'a>) {
        out.word(self);
    }
}

impl<'a> Print<'a> for Symbol {
    fn print(&self, out: &mut Printer<'_, 'a>) {
        match *self {
            sym::EMPTY => out.word("_"),
            name if ast::is_invented(name) => out.word("$auto"),
            name => out.word(&out.syntax.unit.sources.names.text(name)),
        }
    }
}

impl<'a> Print<'a> for Token {
    fn print(&self, out: &mut Printer<'_, 'a>) {
        out.syntax.unit.tokens.get(self.0 as usize).map(|token| token.sym).print(out);
    }
}

impl<'a> Print<'a> for Span {
    fn print(&self, out: &mut Printer<'_, 'a>) {
        (self.start..self.end).for_each(|at| Token(at).print(out));
    }
}

impl<'a> Print<'a> for Flag {
    fn print(&self, out: &mut Printer<'_, 'a>) {
        self.0.then_some(self.1).print(out);
    }
}

impl<'a, T: std::fmt::Debug> Print<'a> for Debugged<T> {
    fn print(&self, out: &mut Printer<'_, 'a>) {
        out.word(&format!("{:?}", self.0));
    }
}

impl<'a, T: Print<'a>> Print<'a> for Labelled<T> {
    fn print(&self, out: &mut Printer<'_, 'a>) {
        if let Some(value) = &self.1 {
            node!(out, self.0, value);
        }
    }
}

impl<'a, T: Print<'a>> Print<'a> for Lines<'_, T> {
    fn print(&self, out: &mut Printer<'_, 'a>) {
        out.indent += 1;
        out.lines += self.0.len();
        for item in self.0 {
            _ = write!(out.text, "\n{:width$}", "", width = 2 * out.indent.min(MAX_INDENT));
            item.print(out);
        }
        out.indent -= 1;
    }
}

impl<'a> Print<'a> for Fault {
    fn print(&self, out: &mut Printer<'_, 'a>) {
        out.unknown.push(self.0);
        node!(out, "unknown", Token(self.0));
    }
}

impl<'a, T: Print<'a> + ?Sized> Print<'a> for &T {
    fn print(&self, out: &mut Printer<'_, 'a>) {
        (**self).print(out);
    }
}

impl<'a, T: Print<'a>> Print<'a> for Option<T> {
    fn print(&self, out: &mut Printer<'_, 'a>) {
        self.iter().for_each(|value| value.print(out));
    }
}

impl<'a, T: Print<'a>> Print<'a> for [T] {
    fn print(&self, out: &mut Printer<'_, 'a>) {
        out.word("[");
        self.iter().for_each(|item| item.print(out));
        out.text.push(']');
    }
}
