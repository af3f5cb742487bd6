//! Declarations as text, one to a line: for tests, and for naming them in messages.

use std::fmt::Write;

use super::{Body, Chunk, Decl, DeclKind, NameKind, ScopeKind, Templated, Tree, Typed};
use crate::pp::Unit;
use crate::source::{Interner, sym};

impl Tree {
    /// Such as `geo::Point::operator+`.
    pub fn qualified_name(&self, decl: &Decl, names: &Interner) -> String {
        let scopes = self.scopes.chain(decl.scope).map(|scope| &self.scopes[scope]);
        let scopes = scopes.filter(|scope| scope.kind != ScopeKind::TemplateParameters && scope.name != sym::EMPTY);
        let mut parts: Vec<String> = scopes.map(|scope| names.text(scope.name).into_owned()).collect();
        parts.reverse();
        let name = names.text(decl.name.sym);
        parts.push(match (decl.name.kind, decl.name.sym) {
            (NameKind::Anonymous, _) => "(unnamed)".into(),
            (NameKind::Destructor, _) => format!("~{name}"),
            (NameKind::Conversion, _) => "(conversion)".into(),
            (NameKind::Operator, sym::L_PAREN) => "operator()".into(),
            (NameKind::Operator, sym::L_BRACKET) => "operator[]".into(),
            (NameKind::Operator, sym::OPERATOR) => "operator\"\"".into(),
            (NameKind::Operator, keyword) if keyword.is_keyword() => format!("operator {name}"),
            (NameKind::Operator, _) => format!("operator{name}"),
            (NameKind::Identifier | NameKind::Constructor, _) => name.into_owned(),
        });
        parts.join("::")
    }
}

/// Each declaration as `FILE:LINE: kind name details`, in the order of the text.
pub fn dump(unit: &Unit, tree: &Tree) -> String {
    let names = &unit.sources.names;
    let mut decls: Vec<&Decl> = tree.decls.iter().collect();
    decls.sort_by_key(|decl| decl.tokens.start);
    let mut out = String::new();
    for decl in decls {
        let place = unit.sources.presumed(unit.sources.site(unit.tokens[decl.tokens.start as usize].loc));
        let template = match decl.template {
            Templated::No => "",
            Templated::Template => "template ",
            Templated::Specialization => "specialized ",
            Templated::Instantiation => "instantiated ",
        };
        let (kind, details) = describe(decl, names);
        let name = tree.qualified_name(decl, names);
        _ = writeln!(out, "{}:{}: {template}{kind} {name}{details}", names.text(place.name), place.line);
    }
    out
}

fn describe(decl: &Decl, names: &Interner) -> (&'static str, String) {
    let plain = |kind| (kind, String::new());
    match &decl.kind {
        DeclKind::Namespace => plain("namespace"),
        DeclKind::NamespaceAlias => plain("namespace-alias"),
        DeclKind::Class(class) => {
            let bases: String = class.bases.iter().map(|base| format!(" <{}", names.text(base.sym))).collect();
            ("class", bases + if class.body.is_some() { " {}" } else { "" })
        }
        DeclKind::Enum => plain("enum"),
        DeclKind::Enumerator => plain("enumerator"),
        DeclKind::Function(function) => {
            let body = match function.body {
                Body::None => "",
                Body::Pure => " = 0",
                Body::Defaulted => " = default",
                Body::Deleted => " = delete",
                Body::Defined { .. } => " {}",
            };
            (
                if decl.name.kind == NameKind::Constructor { "constructor" } else { "function" },
                shape(&function.typed) + body,
            )
        }
        DeclKind::DeductionGuide => plain("guide"),
        DeclKind::Variable(variable) => {
            ("variable", shape(&variable.typed) + variable.initializer.as_ref().map_or("", |_| " ="))
        }
        DeclKind::Alias(typed) => ("alias", shape(typed)),
        DeclKind::Using => plain("using"),
        DeclKind::Concept => plain("concept"),
        DeclKind::Other => plain("other"),
        DeclKind::Opaque => plain("opaque"),
    }
}

/// The declarator's chunks from the name outwards, then the specifiers.
fn shape(typed: &Typed) -> String {
    let chunks = typed.declarator.chunks.iter().map(|chunk| match chunk {
        Chunk::Pointer { is_const } => if *is_const { " *const" } else { " *" }.into(),
        Chunk::Reference => " &".into(),
        Chunk::Array => " []".into(),
        Chunk::Function(signature) => {
            let (variadic, constant) =
                (if signature.variadic { "..." } else { "" }, if signature.is_const { "const" } else { "" });
            format!(" ({}{variadic}){constant}", signature.parameters.len())
        }
    });
    chunks.chain(typed.specifiers.flags.iter_names().map(|(name, _)| format!(" {}", name.to_lowercase()))).collect()
}
