//! `typeid` and `dynamic_cast`, for which the device's virtual tables hold nothing.
//!
//! Each class that is joined by inheritance to the operand of one gains a member that visits its subobjects. That changes
//! its virtual table, so with `-rdc=true` only the classes of the main file can: no other unit has those.

use hashbrown::HashSet;

use super::Builder;
use crate::cuda::site::{Kind, Reach, Visited};
use crate::sema::model::{Class, Expr, ExprKind};
use crate::sema::uses::{Construct, Used};
use crate::source::{Owner, Sources, sym};
use crate::syntax::ast::{self, Access, At, Key, Span, Specifier};

impl<'a> Builder<'_, 'a> {
    /// Each use whose answer depends on an object, with that object's static type.
    fn dynamic_uses(&self) -> Vec<(At, &'a Class<'a>)> {
        let reached = (0..self.graph.nodes.len()).filter(|&node| self.reach_of(node) > Reach::None);
        let uses = reached.flat_map(|node| self.graph.nodes[node].uses.iter());
        let found = uses.filter_map(|used| match (used.what, used.expr?) {
            (Used::Construct(Construct::RunTimeType), &Expr { kind: ExprKind::Runtime(&[operand]), .. }) => {
                Some((used.written, operand.ty.non_pointer().class()?))
            }
            _ => None,
        });
        found.collect()
    }

    /// The classes of all objects that may have one of these as a base, with all their bases.
    fn joined(&self, operands: &[&'a Class<'a>]) -> HashSet<&'a Class<'a>> {
        let sema = self.analysis.sema;
        let constructors = self
            .graph
            .nodes
            .iter()
            .filter_map(|node| node.defined.function())
            .filter(|own| own.key == Key::Constructor);
        let made: HashSet<_> = constructors.filter_map(|own| own.class()).chain(operands.iter().copied()).collect();
        let hierarchies: Vec<_> = made.into_iter().filter_map(|class| sema.hierarchy(class).ok()).collect();
        let mut joined: HashSet<_> = operands.iter().copied().collect();
        loop {
            let known = joined.len();
            for hierarchy in &hierarchies {
                if hierarchy.iter().any(|class| joined.contains(class) && sema.is_dynamic(class) == Ok(true)) {
                    joined.extend(hierarchy.iter().copied());
                }
            }
            if joined.len() == known {
                return joined;
            }
        }
    }

    /// With the closing brace.
    fn visited(&self, class: &'a Class<'a>) -> Option<(At, Visited)> {
        let (sema, unit) = (self.analysis.sema, self.analysis.unit);
        let definition = sema.definition(class).ok()?;
        let (syntax, brace) = (definition.syntax?, definition.syntax?.members?.span.end - 1);
        let is_own = unit.sources.site(unit.tokens[brace as usize].loc) >= Sources::MAIN;
        let is_editable = (is_own || !self.analysis.rules.language.is_relocatable) && self.may_edit_at(brace);
        let base = |base: &ast::Base| {
            let is_keyword = |at: &At| {
                matches!(unit.tokens[*at as usize].sym, sym::PUBLIC | sym::PROTECTED | sym::PRIVATE | sym::VIRTUAL)
            };
            let start = base.span.tokens().find(|at| !is_keyword(at)).unwrap_or(base.span.start);
            let has_dots = unit.tokens[base.span.end as usize - 1].sym == sym::ELLIPSIS;
            (
                Span { start, end: base.span.end - u32::from(has_dots) },
                base.access == Access::Public,
                base.packs.is_some(),
            )
        };
        let says_virtual = |member: &ast::Declaration| match member.kind {
            ast::DeclarationKind::Function(own) => own.specifiers.contains(Specifier::VIRTUAL),
            _ => false,
        };
        let visited = Visited {
            is_virtual: definition.members.iter().any(says_virtual),
            bases: syntax.bases.iter().map(base).collect(),
        };
        is_editable.then_some((brace, visited))
    }

    /// A library keeps such code behind a pointer whether or not anything asks for it. If there is no other, it traps.
    pub(super) fn add_type_information(&mut self) {
        let is_about_types = |kind: &Kind| matches!(kind, Kind::TypeInformation { .. } | Kind::CheckedCast);
        let mut sites = self.sites.values().filter(|site| is_about_types(&site.kind));
        let is_wanted =
            sites.any(|site| site.reach == Reach::Direct || site.owner == Owner::User && site.reach > Reach::Compiled);
        let uses = if is_wanted { self.dynamic_uses() } else { Vec::new() };
        // Under `--managed` the host's own information is there.
        let operands: Vec<_> = uses.iter().map(|own| own.1).filter(|_| !self.is_bound()).collect();
        let classes: Option<Vec<_>> = self.joined(&operands).into_iter().map(|class| self.visited(class)).collect();
        for site in self.sites.values_mut() {
            let is_dynamic = uses.iter().any(|own| own.0 == site.at);
            let is_supplied = is_wanted && (classes.is_some() || !is_dynamic);
            match &mut site.kind {
                Kind::TypeInformation { has_object } if is_supplied => *has_object = is_dynamic,
                Kind::TypeInformation { .. } => site.kind = Kind::Typeid,
                Kind::CheckedCast if !is_supplied => site.kind = Kind::DynamicCast,
                _ => {}
            }
        }
        for (brace, visited) in classes.unwrap_or_default() {
            self.add_at(Kind::VisitedClass(visited), brace);
        }
    }
}
