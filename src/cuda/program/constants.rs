//! The sites of the constants that device code needs: `__device__` on a declaration, or else an image at each use.
//!
//! Invariant: all uses of a variable get the same image, so the device has one object for it.

use std::collections::BTreeMap;
use std::rc::Rc;

use hashbrown::{HashMap, HashSet};

use super::Builder;
use super::residence::Residence;
use super::uses::Examined;
use super::variables::Needed;
use crate::cuda::runtime::Mirror;
use crate::cuda::site::{Accessor, ConstantUse, Image, Kind, Reach, Site};
use crate::outline::{DeclId, NameUse, Qualifier};
use crate::sema::model::{Ty, Variable};
use crate::sema::roots::Defined;
use crate::sema::uses::{Construct, Consumer, Use, Used, Uses};
use crate::source::sym;
use crate::syntax::ast::{self, At, Span};

impl<'a> Builder<'_, 'a> {
    /// The declarations of the variable, or of its template and that template's specializations.
    fn redeclarations(&self, variable: &Variable) -> Vec<DeclId> {
        let scope = self.outline_of(variable).map(|decl| decl.scope);
        let is_one = |&id: &DeclId| {
            Some(self.index.tree.decls[id].scope) == scope && self.index.tree.decls[id].variable().is_some()
        };
        self.index.named(variable.name).iter().copied().filter(is_one).collect()
    }

    /// Undecided code names this constant. Its uses cannot be edited, so it is there only if it can be `__device__`.
    pub(super) fn add_named_constant(&mut self, defined: Defined<'a>, reach: Reach) {
        let Defined::Variable(variable) = defined else { return };
        let is_number = self
            .analysis
            .sema
            .variable_type(variable)
            .is_ok_and(|ty| ty.is_const() && (ty.is_numeric() || ty.enumeration().is_some()));
        if reach > Reach::None && self.is_opted_in && !is_number && self.residence(variable) == Residence::Shared {
            self.share(variable);
            if !self.analysis.sema.variable_type(variable).is_ok_and(|ty| ty.is_const() || ty.is_reference()) {
                self.add_mirror(self.analysis.sema.show_name(variable.name), variable, None);
            }
        }
    }

    fn share(&mut self, variable: &'a Variable<'a>) {
        for id in self.redeclarations(variable) {
            let decl = &self.index.tree.decls[id];
            let end = decl.variable().map_or(decl.tokens.end, |own| own.typed.declarator.end);
            // In a whole program the device has one unit, so there a definition of its own means the same.
            let is_inline = |&at: &At| self.analysis.unit.tokens[at as usize].sym == sym::INLINE;
            let inline = (decl.tokens.start..decl.name.at).find(is_inline);
            let inline = inline.filter(|_| !self.analysis.rules.language.is_relocatable);
            self.add(self.site(Kind::SharedConstant { inline }, decl.name.at, decl.name.at..end));
        }
        for used in Uses::of_variable(self.analysis.sema, variable) {
            if let Used::Construct(Construct::Aggregate(value)) = used.what {
                self.rows(value, value.at == variable.at).into_iter().for_each(|site| self.add(site));
            }
        }
    }

    /// A text has one edit for all its instantiations, so an accessor for one variable there means one for each.
    pub(super) fn add_constants(&mut self, nodes: &[(usize, Rc<Examined<'a>>)]) {
        let mut by_text: BTreeMap<At, (&'a ast::Expr<'a>, Vec<&'a Variable<'a>>, Reach)> = BTreeMap::new();
        let (mut repeated, mut all) = (HashSet::new(), HashMap::new());
        for (node, examined) in nodes {
            for &Needed { variable, syntax } in &examined.constants {
                let residence = self.residence(variable);
                repeated.extend((residence == Residence::Image(Image::Repeated)).then_some(variable.at));
                if all.insert(variable, residence).is_none() && residence == Residence::Shared {
                    self.share(variable);
                }
                if let Some(syntax) =
                    syntax.map(ast::Expr::without_parentheses).filter(|_| residence != Residence::Shared)
                {
                    let (_, variables, reach) = by_text.entry(syntax.at).or_insert((syntax, Vec::new(), Reach::None));
                    variables.push(variable);
                    *reach = self.reach_of(*node).max(*reach);
                }
            }
        }
        loop {
            let known = repeated.len();
            for (_, variables, _) in by_text.values() {
                if variables.iter().any(|variable| repeated.contains(&variable.at)) {
                    repeated.extend(variables.iter().map(|variable| variable.at));
                }
            }
            if repeated.len() == known {
                break;
            }
        }
        let image = |variable: &Variable<'a>| match all.get(variable) {
            _ if repeated.contains(&variable.at) => Some(Image::Repeated),
            Some(&Residence::Image(image)) => Some(image),
            _ => None,
        };
        for (syntax, variables, reach) in by_text.into_values() {
            let is_mirrored = variables.iter().any(|own| image(own) == Some(Image::Mirrored));
            for &own in variables.iter().filter(|_| is_mirrored) {
                let name = self.analysis.sema.show_name(own.name);
                self.program.runtime.add_mirror(name.clone(), Mirror { name, is_text: true, ..Mirror::default() });
            }
            let image = if is_mirrored { Some(Image::Mirrored) } else { image(variables[0]) }.map(|image| {
                if !is_mirrored && self.may_be_enumerator(syntax, &variables, nodes) { Image::Integer } else { image }
            });
            if let Some(used) = image.and_then(|image| constant_use(syntax, image)) {
                self.add(Site { reach, ..self.site(Kind::Constant(used), used.at, syntax.span) });
            }
        }
        let mut accessed: Vec<_> = all.keys().copied().filter(|variable| repeated.contains(&variable.at)).collect();
        accessed.sort_by_key(|variable| variable.at);
        accessed.into_iter().for_each(|variable| self.add_accessors(variable, &image));
    }

    /// Whether some instantiation of the text around the qualified name does not need these integers there.
    fn may_be_enumerator(
        &self,
        syntax: &ast::Expr,
        variables: &[&'a Variable<'a>],
        nodes: &[(usize, Rc<Examined<'a>>)],
    ) -> bool {
        let sema = self.analysis.sema;
        let is_integer = |variable: &&'a Variable<'a>| sema.variable_type(variable).is_ok_and(Ty::is_integral_or_enum);
        let holds_it = |(node, _): &&(usize, _)| {
            let function = self.function_of(*node).filter(|function| function.env.is_templated());
            function
                .and_then(|function| sema.function_definition(function).ok()?)
                .is_some_and(|site| site.declaration.span.contains(syntax.at))
        };
        matches!(syntax.kind, ast::ExprKind::Name(name) if name.is_qualified())
            && variables.iter().all(is_integer)
            && nodes.iter().filter(holds_it).count() > variables.len()
    }

    fn add_accessors(&mut self, variable: &'a Variable<'a>, image: &dyn Fn(&Variable<'a>) -> Option<Image>) {
        let is_pointee = |used: &Use<'a>| {
            let Used::Variable(other) = used.what else { return None };
            let syntax = ast::Expr::without_parentheses(
                used.expr?.syntax.filter(|_| matches!(used.consumer, Consumer::Other | Consumer::Call(_)))?,
            );
            let is_pointed_to = self.pointees(variable)?.contains(&Defined::Variable(other));
            Some((syntax.span, constant_use(syntax, image(other).filter(|_| is_pointed_to)?)?))
        };
        let pointees: Vec<_> = Uses::of_variable(self.analysis.sema, variable).iter().filter_map(is_pointee).collect();
        for declaration in self.redeclarations(variable) {
            let decl = &self.index.tree.decls[declaration];
            let Some(typed) = decl.variable().map(|own| &own.typed) else { continue };
            let mut cursor = self.index.cursor(decl.context, decl.name.at);
            let is_comma = |&at: &At| cursor.sym_at(at) == sym::COMMA && decl.name.qualifier == Qualifier::None;
            let start = (typed.specifiers.tokens.end..decl.name.at)
                .rfind(is_comma)
                .map_or(typed.specifiers.tokens.end, |comma| comma + 1);
            let first =
                (start..decl.name.at).find(|&at| decl.name.qualifier != Qualifier::None && cursor.to(at).starts_name());
            cursor = cursor.to(first.unwrap_or(decl.name.at));
            let name_start = cursor.at();
            if cursor.name(NameUse::Declaration).is_err() {
                continue;
            }
            let name = Span { start: name_start, end: cursor.at() };
            cursor = cursor.to(typed.declarator.end);
            while cursor.peek() != sym::SEMI && cursor.operand().is_ok() {}
            let pointees = pointees.iter().copied().filter(|(span, _)| decl.tokens.contains(&span.start)).collect();
            let declarator = Span { start, end: typed.declarator.end };
            let accessor = Accessor {
                declaration,
                declarator,
                name,
                semicolon: cursor.at(),
                pointees,
                filling: self.fillings.get(&variable.at).copied(),
            };
            self.add(self.site(Kind::Accessor(Box::new(accessor)), decl.name.at, Span::token(cursor.at())));
        }
    }
}

fn constant_use(syntax: &ast::Expr, image: Image) -> Option<ConstantUse> {
    let (name, object) = match syntax.kind {
        ast::ExprKind::Name(name) => (name, None),
        ast::ExprKind::Member { object, name, .. } => (name, Some(object.span)),
        _ => return None,
    };
    Some(ConstantUse { image, name: name.span, at: name.at, object })
}
