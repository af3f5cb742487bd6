//! Copies of the constants that cannot be `__device__`, such as static members and variable templates.
//!
//! A use that nvcc objects to gets a copy in a function-local static. If the compiler can read the constant, that
//! is a copy of its value. Otherwise an *accessor* beside the definition repeats the initializer, in its own scope.
//! nvcc refuses a local static that needs code to run, so no copy is ever left unfilled.

use std::collections::BTreeSet;

use super::Lowering;
use super::attributes::HOST_DEVICE;
use super::constants::MAX_CHAIN;
use crate::cuda::{Program, Reach};
use crate::lex::Kind;
use crate::outline::{
    Body, Chunk, Cursor, Decl, DeclId, NameUse, Qualifier, ScopeKind, Specifier, Templated, Tokens, Variable,
};
use crate::source::{Owner, Symbol, sym};

fn variables<'a>(program: &'a Program, name: Symbol) -> impl Iterator<Item = (&'a Decl, &'a Variable)> + Clone {
    program.named(name).iter().filter_map(|&id| Some((&program.tree.decls[id], program.tree.decls[id].variable()?)))
}

/// Whether it stands in its class.
fn is_inside(program: &Program, decl: &Decl) -> bool {
    program.tree.scopes[decl.scope].kind == ScopeKind::Class && decl.name.qualifier == Qualifier::None
}

/// Whether the name means nothing but constants that are static members.
fn means_static_member(program: &Program, name: Symbol) -> bool {
    let is_static = |(decl, variable): (&Decl, &Variable)| {
        variable.typed.is_const()
            && (decl.name.qualifier != Qualifier::None
                || is_inside(program, decl) && variable.typed.has(Specifier::STATIC))
    };
    variables(program, name).filter(|&one| is_static(one)).count() == program.named(name).len()
}

impl Lowering<'_> {
    pub(super) fn copy_constants(&mut self) {
        let (program, mut accessed) = (self.program, BTreeSet::new());
        for &(at, end) in &self.options.lessons.constant_uses {
            let Ok(name) = program.cursor_in_function(at).name(NameUse::Expression) else { continue };
            let all = variables(program, name.sym);
            let defined: Vec<_> =
                all.clone().filter_map(|(decl, variable)| Some((decl, variable.initializer.as_ref()?))).collect();
            let is_literal = |range: &Tokens| {
                let tokens = &program.unit.tokens[range.start as usize..range.end as usize];
                matches!(tokens[0].sym, sym::EQUAL | sym::L_BRACE)
                    && tokens.iter().all(|token| token.kind != Kind::Identifier)
            };
            let is_by_value = !program.is_member_access(at)
                && defined.iter().all(|&(decl, tokens)| self.pointees(decl, tokens).is_empty());
            let ty = format!("decltype({})", program.unit.spell(at..end));
            if is_by_value && all.clone().any(|(decl, variable)| self.is_readable(decl, variable)) {
                self.plan.edits.wrap(at..end, &format!("::__hdpp::copy<{ty},"), ">()");
            } else if let [(only, initializer)] = defined[..]
                && is_by_value
                && is_literal(initializer)
                && all.clone().all(|(decl, _)| decl.scope == only.scope)
            {
                // Literals mean the same anywhere.
                let copy = format!("static {ty} __copy {};", program.unit.spell(initializer.clone()));
                self.plan.edits.replace(at..end, &format!("([]() -> {ty} & {{ {copy} return __copy; }}())"));
            } else if all.clone().any(|(decl, variable)| self.is_repeatable(decl, variable)) {
                self.plan.edits.replace(name.at..name.at + 1, &self.accessor_name(name.sym));
                self.plan.edits.insert_after(end - 1, "()");
                accessed.insert(name.sym);
            } else {
                self.plan.edits.replace(at..end, &format!("::__hdpp::empty_object<{ty}>()"));
            }
            self.plan.edits.explain(at, "this use of a constant gets a copy on the device");
        }
        for (decl, variable) in accessed.into_iter().flat_map(|name| variables(program, name)) {
            self.add_accessor(decl, variable);
        }
    }

    /// Whatever its type is called, a static member that is initialized in its class is a constant expression.
    fn is_readable(&self, decl: &Decl, variable: &Variable) -> bool {
        let typed = &variable.typed;
        let is_member_constant =
            is_inside(self.program, decl) && variable.initializer.is_some() && typed.has(Specifier::STATIC);
        typed.has(Specifier::CONSTEXPR)
            || self.is_scalar(variable, MAX_CHAIN)
            || is_member_constant && !typed.has(Specifier::INLINE)
    }

    fn is_repeatable(&self, decl: &Decl, variable: &Variable) -> bool {
        let (program, typed) = (self.program, &variable.typed);
        let cursor = program.cursor(decl.context, decl.tokens.start);
        let is_fixed = |tokens: &Tokens| {
            typed.has(Specifier::CONSTEXPR)
                || !self.runs_code(cursor, tokens.clone()) && !self.runs_code(cursor, typed.specifiers.tokens.clone())
        };
        typed.is_const() && variable.initializer.as_ref().is_some_and(is_fixed) && self.may_edit(decl, variable)
    }

    fn may_edit(&self, decl: &Decl, variable: &Variable) -> bool {
        !(self.options.spare_implementation && self.program.owner(decl) == Owner::Implementation)
            && (variable.typed.has(Specifier::STATIC) || !is_inside(self.program, decl))
    }

    /// The names in an initializer that give the address of another constant which cannot be `__device__`.
    fn pointees(&self, decl: &Decl, initializer: &Tokens) -> Vec<Tokens> {
        let (program, mut found) = (self.program, Vec::new());
        let mut cursor = program.cursor(decl.context, initializer.start);
        while cursor.at() < initializer.end {
            let start = cursor.at();
            let Some(Ok(name)) = cursor.starts_name().then(|| cursor.name(NameUse::Expression)) else {
                cursor = cursor.to(start + 1);
                continue;
            };
            let is_pointee = |(other, variable): (&Decl, &Variable)| {
                let decays = matches!(variable.typed.declarator.chunks.first(), Some(Chunk::Array))
                    && cursor.peek() != sym::L_BRACKET;
                (decays || cursor.sym_at(start - 1) == sym::AMP)
                    && variable.typed.has(Specifier::CONSTEXPR)
                    && (is_inside(program, other) || other.template == Templated::Template)
            };
            let is_element = matches!(cursor.sym_at(start - 1), sym::L_BRACE | sym::COMMA | sym::EQUAL | sym::AMP);
            found.extend((is_element && variables(program, name.sym).any(is_pointee)).then(|| start..cursor.at()));
        }
        found
    }

    fn accessor_name(&self, name: Symbol) -> String {
        format!("__hdpp_{}", self.program.unit.sources.names.text(name))
    }

    fn add_accessor(&mut self, decl: &Decl, variable: &Variable) {
        let (program, typed) = (self.program, &variable.typed);
        let spell = |tokens: Tokens| program.unit.spell(tokens);
        let mut cursor = program.cursor(decl.context, typed.specifiers.tokens.end);
        let start = if decl.name.qualifier == Qualifier::None {
            decl.name.at
        } else {
            (cursor.at()..decl.name.at).find(|&at| cursor.to(at).starts_name()).unwrap_or(decl.name.at)
        };
        cursor = cursor.to(start);
        if !self.may_edit(decl, variable) || cursor.name(NameUse::Declaration).is_err() {
            return;
        }
        let (own, accessor, name) =
            (spell(decl.name.at..decl.name.at + 1), self.accessor_name(decl.name.sym), start..cursor.at());
        let (is_inside, is_outside) = (
            is_inside(program, decl),
            decl.name.qualifier != Qualifier::None && program.tree.scopes[decl.scope].kind == ScopeKind::Class,
        );
        let is_typed = is_outside || is_inside && decl.template == Templated::No;
        let head = if decl.template == Templated::No {
            String::new()
        } else {
            spell(decl.tokens.start..typed.specifiers.tokens.start)
        };
        let mut text =
            if is_typed && is_inside { format!("typedef decltype({own}) {accessor}_type; ") } else { String::new() };
        let (storage, result) = (
            if is_inside { "static" } else { "inline" },
            if is_typed { format!("{accessor}_type") } else { "auto".into() },
        );
        let (qualifier, arguments) = (spell(name.start..decl.name.at), spell(decl.name.at + 1..name.end));
        text += &format!("{head} {HOST_DEVICE} {storage} auto {qualifier}{accessor}{arguments}() -> {result} &");
        let is_definition =
            |(other, variable): (&Decl, _)| other.scope == decl.scope && self.is_repeatable(other, variable);
        match &variable.initializer {
            Some(initializer) if self.is_repeatable(decl, variable) => {
                let cast = if is_typed { format!("({result} &)") } else { String::new() };
                text += &format!("{{ {} return {cast}__copy; }}", self.repeated(decl, variable, name, initializer));
            }
            None if is_typed && is_inside && variables(program, decl.name.sym).any(is_definition) => text += ";",
            _ => return,
        }
        cursor = cursor.to(typed.declarator.end);
        while cursor.peek() != sym::SEMI && cursor.operand().is_ok() {}
        self.plan.edits.insert_after(cursor.at(), &text);
    }

    /// The definition again, as the local static `__copy`, after copies of the constants that it points to.
    fn repeated(&self, decl: &Decl, variable: &Variable, name: Tokens, initializer: &Tokens) -> String {
        let (unit, typed) = (self.program.unit, &variable.typed);
        let symbol = |at: u32| unit.tokens[at as usize].sym;
        let (mut text, mut value, mut done) = (String::new(), String::new(), initializer.start);
        for (index, pointee) in self.pointees(decl, initializer).into_iter().enumerate() {
            let other = unit.spell(pointee.clone());
            text += &format!(
                "static constexpr ::__hdpp::Copy<typename ::__hdpp::Plain<decltype({other})>::type> __copy{index}({other}); "
            );
            value += &format!("{} __copy{index}.value ", unit.spell(done..pointee.start));
            done = pointee.end;
        }
        let kept = typed
            .specifiers
            .tokens
            .clone()
            .filter(|&at| !matches!(symbol(at), sym::STATIC | sym::INLINE | sym::EXTERN));
        let specifiers: Vec<_> = kept.map(|at| unit.spell(at..at + 1)).collect();
        let first = (typed.specifiers.tokens.end..name.start)
            .rfind(|&at| symbol(at) == sym::COMMA)
            .map_or(typed.specifiers.tokens.end, |comma| comma + 1);
        let (before, after) = (unit.spell(first..name.start), unit.spell(name.end..typed.declarator.end));
        format!(
            "{text}static {} {before} __copy {after} {value}{};",
            specifiers.join(" "),
            unit.spell(done..initializer.end)
        )
    }
}

/// The uses of the constant `name`, each with its qualifier, that nvcc may mean by an error at the token `at`.
/// If the name means nothing but constants, these are its uses in all reached functions: nvcc reports few at a time.
pub fn constant_uses(program: &Program, reach: &Reach, at: u32, name: &[u8]) -> Vec<(u32, u32)> {
    let Some(name) = program.unit.sources.names.find(name) else { return Vec::new() };
    let is_constant =
        |&id: &DeclId| program.tree.decls[id].variable().is_some_and(|variable| variable.typed.is_const());
    if !program.named(name).iter().any(is_constant) {
        return Vec::new();
    }
    let cursor = program.cursor_in_function(at);
    let ends_statement = |at: &u32| matches!(cursor.sym_at(*at), sym::SEMI | sym::EMPTY);
    let start =
        (0..at).rev().find(|at| ends_statement(at) || cursor.sym_at(*at) == sym::L_BRACE).map_or(0, |end| end + 1);
    let statement = start..(at..).find(ends_statement).unwrap_or(at);
    if program.function_at(at).is_none()
        && program
            .tree
            .decls
            .iter()
            .any(|decl| decl.variable().is_some() && decl.tokens.contains(&at) && !is_inside(program, decl))
    {
        return Vec::new();
    }
    // nvcc names what a reference is bound to.
    let is_bound = |(_, variable): (&Decl, &Variable)| {
        matches!(variable.typed.declarator.chunks.first(), Some(Chunk::Reference))
            && variable.initializer.as_ref().is_some_and(|tokens| cursor.sym_at(tokens.end - 1) == name)
    };
    let names = statement.clone().map(|at| cursor.sym_at(at)).filter(|&other| variables(program, other).any(is_bound));
    let mut uses: Vec<_> =
        names.chain([name]).flat_map(|name| uses_in(program, cursor, statement.clone(), name)).collect();
    if uses.is_empty() {
        // The statement has a lambda in it.
        uses.extend(
            program
                .function_at(at)
                .into_iter()
                .flat_map(|id| uses_in(program, cursor, at..program.tree.decls[id].tokens.end, name))
                .take(1),
        );
    }
    let functions = reach.functions.iter().filter(|_| matches!(program.named(name), [only] if is_constant(only)));
    for (decl, function) in functions.flat_map(|&id| program.declarations(&program.entities[id])) {
        let Body::Defined { whole, .. } = &function.body else { continue };
        let may_declare = |at: u32| {
            let before = cursor.sym_at(at - 1);
            cursor.is_identifier(at - 1)
                || before.is_fundamental_type()
                || matches!(before, sym::AMP | sym::STAR | sym::GREATER)
        };
        if !decl.tokens.clone().any(|at| cursor.sym_at(at) == name && may_declare(at)) {
            uses.extend(uses_in(program, program.cursor(decl.context, at), whole.clone(), name));
        }
    }
    uses
}

/// The evaluated uses of `name` that stand in no template arguments and, unless it is a static member's, follow no `.` or `->`.
fn uses_in(program: &Program, cursor: Cursor, tokens: Tokens, name: Symbol) -> Vec<(u32, u32)> {
    let (mut cursor, mut uses) = (cursor.to(tokens.start), Vec::new());
    while cursor.at() < tokens.end {
        let start = cursor.at();
        match cursor.starts_name().then(|| cursor.name(NameUse::Expression)) {
            Some(Ok(found))
                if found.sym == name && (!program.is_member_access(start) || means_static_member(program, name)) =>
            {
                uses.push((start, cursor.at()))
            }
            Some(Ok(_)) => {}
            _ if matches!(cursor.peek(), sym::DECLTYPE | sym::SIZEOF | sym::STATIC_ASSERT)
                && cursor.sym_at(start + 1) == sym::L_PAREN =>
            {
                cursor = cursor.to(cursor.partner(start + 1));
            }
            _ => cursor = cursor.to(start + 1),
        }
    }
    uses
}
