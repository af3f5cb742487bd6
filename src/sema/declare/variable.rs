//! A variable's type and initializer ([dcl.init]).

use super::has_placeholder;
use super::redeclaration::specializes_member;
use crate::sema::init::Source;
use crate::sema::prelude::*;

fn is_initialized(syntax: &ast::Variable) -> bool {
    !matches!(syntax.initializer, ast::Initializer::None)
}

impl<'a> Sema<'a> {
    /// The variable that `sites` declare, by its definition if there is one, and with the attributes of all.
    pub(super) fn declare_variable(&self, home: Home<'a>, sites: &[Site<'a>]) -> &'a Variable<'a> {
        let declarations = sites.iter().filter_map(|site| Some((site.variable()?, site.env)));
        let attributes: List<_> = declarations.clone().flat_map(|(syntax, _)| syntax.attributes).copied().collect();
        let chosen = declarations
            .max_by_key(|(syntax, _)| (is_initialized(syntax), !syntax.specifiers.contains(Specifier::EXTERN)));
        let (syntax, env) = chosen.expect("the caller has matched a variable's declaration");
        let syntax = match attributes.len() == syntax.attributes.len() {
            true => syntax,
            false => self.alloc(ast::Variable { attributes: self.slice(&attributes), ..*syntax }),
        };
        self.new_variable(syntax, home, Storage::Static, env, None)
    }

    /// The declaration that defines it, if that is in the unit.
    pub fn variable_definition(&self, variable: &'a Variable<'a>) -> Option<(&'a ast::Variable<'a>, Env<'a>)> {
        let syntax = variable.syntax?;
        let is_declaration = variable.has(Specifier::EXTERN)
            || variable.home.class().is_some() && !variable.has(Specifier::INLINE | Specifier::CONSTEXPR);
        if is_initialized(syntax) || !is_declaration {
            return Some((syntax, variable.env.get()));
        }
        let outside = self
            .out_of_line(variable.home, Key::Identifier(variable.name))
            .iter()
            .filter(|site| site.variable().is_some() && !site.is_specialization());
        let site = outside.max_by_key(|site| specializes_member(site))?;
        let env = variable
            .arguments
            .map_or(site.env, |arguments| self.scope(site.env, ScopeKind::Template(site.parameters(), arguments)));
        Some((site.variable().filter(|syntax| is_initialized(syntax) || !specializes_member(site))?, env))
    }

    /// Checks something of `variable` on behalf of whoever initializes it.
    fn for_variable<T>(&self, variable: &'a Variable<'a>, env: Env<'a>, work: impl FnOnce() -> Answer<T>) -> Answer<T> {
        let caller = match variable.home {
            Home::Block => return work(),
            Home::Class(_) if variable.syntax.is_some_and(is_initialized) && variable.arguments.is_none() => {
                Caller::None
            }
            _ => Caller::Initializer(variable),
        };
        self.apart(caller, env, work)
    }

    pub fn variable_type(&self, variable: &'a Variable<'a>) -> Answer<Ty<'a>> {
        self.memo(&variable.ty, variable.at, || {
            let (syntax, env) =
                (variable.syntax.or_undecided(variable.at, "this variable has no type")?, variable.env.get());
            let ty = self.for_variable(variable, env, || {
                let constant = if variable.has(Specifier::CONSTEXPR) { Cv::CONST } else { Cv::empty() };
                let template = if is_initialized(syntax) || !variable.has(Specifier::EXTERN) {
                    self.deduced_template(syntax.ty, env)?
                } else {
                    None
                };
                if !has_placeholder(syntax.ty) && template.is_none() {
                    let caller = if variable.home == Home::Block { self.caller() } else { Caller::None };
                    let ty = self.within(Context { caller, ..self.context.get() }, || self.type_of(syntax.ty, env))?;
                    return Ok(ty.with(constant));
                }
                let source = self.source(syntax.initializer, env)?;
                let ty = self
                    .deduce_declared(syntax.ty, template, env, &source, syntax.initializer, variable.at)?
                    .with(constant);
                // The initializer is checked once, since a lambda in it makes a new type each time.
                variable.initializer.0.set(Progress::Done(self.initialize(ty, &source, variable.at).map(Some)));
                Ok(ty)
            })?;
            if !matches!(ty.kind(), Type::Array(_, Bound::Unknown)) {
                return Ok(ty);
            }
            let Some((definition, env)) = self.variable_definition(variable) else { return Ok(ty) };
            self.for_variable(variable, env, || {
                let ty = self.type_of(definition.ty, env)?.with(ty.cv);
                if !is_initialized(definition) || ty.length().is_some() {
                    return Ok(ty);
                }
                let initializer = self.initialize(ty, &self.source(definition.initializer, env)?, variable.at)?;
                variable.initializer.set(Some(initializer));
                Ok(initializer.ty.with(ty.cv))
            })
        })
    }

    /// None if the variable is a parameter or is defined elsewhere.
    pub fn initializer(&self, variable: &'a Variable<'a>) -> Answer<Option<&'a Expr<'a>>> {
        let ty = self.variable_type(variable)?;
        self.memo(&variable.initializer, variable.at, || {
            let Some((syntax, env)) = self.variable_definition(variable) else { return Ok(None) };
            self.for_variable(variable, env, || {
                let source = match syntax.initializer {
                    ast::Initializer::Copy(value) => Source::Copy(self.expr_for(ty, value, env)?),
                    other => self.source(other, env)?,
                };
                self.initialize(ty, &source, syntax.name.at).map(Some)
            })
        })
    }
}
