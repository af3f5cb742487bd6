//! Targets that redeclarations and specializations disagree on, and device templates that nothing instantiates.

use hashbrown::{HashMap, HashSet};

use super::{Checker, Rule};
use crate::cuda::{Cause, FunctionTarget, Node, Target};
use crate::sema::Policy;
use crate::sema::model::{Function, Site};
use crate::sema::roots::Defined;
use crate::sema::uses::Uses;
use crate::syntax::ast::{self, DeclarationKind, Key, Specifier};

pub const CONFLICTING_TARGETS: Rule = Rule::error(
    "conflicting-targets",
    "Two declarations of one signature have different targets, and are not one for the host and one for the device.",
    "repeat the attributes on every declaration, and put all of them inside a region or all outside",
);
pub const SPECIALIZATION_TARGET: Rule = Rule::error(
    "specialization-target",
    "An explicit specialization or instantiation is not written with its template's target.",
    "write the attributes that the template has",
);

pub const GUIDE_TARGET: Rule = Rule::error(
    "guide-target",
    "A deduction guide is written for one side, though it serves every caller.",
    "remove the attribute",
);
pub const REDEFINITION: Rule = Rule::error(
    "redefinition",
    "Two declarations of one signature and one target both have a body, both stand in a class, or differ in their result.",
    "to have a version for each side, mark one `__host__` and the other `__device__`",
);

impl<'a> Checker<'_, 'a> {
    pub(super) fn check_declarations(&mut self) {
        let sema = self.analysis.sema;
        let mut seen = HashSet::new();
        for declaration in sema.syntax.select(|decl| self.is_own(decl.tokens.start)) {
            if let DeclarationKind::Guide(guide) = declaration.kind {
                self.check_guide(guide);
                continue;
            }
            for defined in
                [sema.declared_by(declaration, true), sema.open_members(declaration)].into_iter().flatten().flatten()
            {
                let Defined::Function(function) = defined else { continue };
                match (function.specializes(), declaration.kind) {
                    (Some((template, _)), DeclarationKind::Function(syntax)) => {
                        self.check_specialization(template, syntax)
                    }
                    _ if seen.insert(function) => {
                        self.check_namesakes(function);
                        self.check_imported(function);
                        self.check_override(function);
                        self.check_pattern(function);
                    }
                    _ => {}
                }
            }
        }
    }

    fn check_guide(&mut self, guide: &ast::Function) {
        let written = self.analysis.rules.written(guide.attributes);
        if !written.is_empty() && written != Target::HOST | Target::DEVICE {
            self.report(&GUIDE_TARGET, guide.name.at, "a deduction guide cannot be for one side".into(), Vec::new());
        }
    }

    fn check_specialization(&mut self, template: &'a Function<'a>, syntax: &ast::Function) {
        if template.syntax().is_some_and(|own| !self.analysis.rules.may_specialize(own, syntax)) {
            let message = format!("this is not written with the target of the template `{}`", self.name(template));
            self.report(
                &SPECIALIZATION_TARGET,
                syntax.name.at,
                message,
                vec![(template.at, "the template is declared here".into())],
            );
        }
    }

    fn check_namesakes(&mut self, function: &'a Function<'a>) {
        let sites = self.analysis.sema.namesakes(function).unwrap_or_default();
        if !function.is_template() && !function.env.is_templated() {
            self.check_redefinition(function, &sites);
        }
        let declared: Vec<_> = sites
            .iter()
            .filter_map(Site::function)
            .map(|syntax| (syntax.name, self.analysis.rules.declared(syntax, false).target))
            .collect();
        // A declaration that is refused has no part in what follows.
        let mut earlier: Vec<(&ast::Name, FunctionTarget)> = Vec::new();
        for (name, target) in declared {
            // A definition outside its scope has to match something, and a class has one destructor.
            let may_overload = !name.is_qualified() && function.key != Key::Destructor;
            let is_twin = |other| {
                matches!(
                    (target, other),
                    (FunctionTarget::Host, FunctionTarget::Device) | (FunctionTarget::Device, FunctionTarget::Host)
                )
            };
            let conflict =
                earlier.iter().find(|&&(other, known)| self.is_own(other.at) && !(may_overload && is_twin(known)));
            if let Some(&(other, known)) =
                conflict.filter(|_| self.is_own(name.at) && earlier.iter().all(|&(_, known)| known != target))
            {
                let message = format!(
                    "`{}` is {} here, but was declared {}",
                    self.name(function),
                    target.spelling(),
                    known.spelling()
                );
                self.report(
                    &CONFLICTING_TARGETS,
                    name.at,
                    message,
                    vec![(other.at, "the earlier declaration is here".into())],
                );
            } else {
                earlier.push((name, target));
            }
        }
    }

    /// Other attributes than targets can allow a second body, as `gnu_inline` and `target` do.
    fn check_redefinition(&mut self, function: &'a Function<'a>, sites: &[Site<'a>]) {
        let (sema, rules) = (self.analysis.sema, self.analysis.rules);
        let is_plain = |syntax: &ast::Function| {
            self.is_own(syntax.name.at) && syntax.attributes.chunks(1).all(|one| !rules.written(one).is_empty())
        };
        let plain: Vec<_> =
            sites.iter().filter_map(|&site| Some((site, site.function().filter(|syntax| is_plain(syntax))?))).collect();
        let (mut results, mut bodies, mut members) = (HashMap::new(), HashMap::new(), HashMap::new());
        for (site, syntax) in plain {
            let Ok(result) = sema.declared_result(function, site) else { continue };
            let (at, target) = (syntax.name.at, rules.declared(syntax, false).target);
            let has_body = matches!(syntax.body, ast::FunctionBody::Defined(_));
            let (other, why) = match *results.entry(target).or_insert((at, result)) {
                (first, known) if known != result => (first, "was declared with another result"),
                _ if has_body && let Some(first) = bodies.insert(target, at) => (first, "already has a body"),
                _ if function.class().is_some()
                    && !syntax.name.is_qualified()
                    && let Some(first) = members.insert(target, at) =>
                {
                    (first, "is already a member")
                }
                _ => continue,
            };
            let note = (other, "the earlier declaration is here".into());
            self.report(&REDEFINITION, at, format!("`{}` {why}", self.name(function)), vec![note]);
        }
    }

    /// `constexpr` implies both sides, so it clashes even with a device function that `using` has brought in.
    fn check_imported(&mut self, function: &'a Function<'a>) {
        let (sema, rules) = (self.analysis.sema, self.analysis.rules);
        if !rules.target(sema, function).is_ok_and(|judged| judged.cause == Cause::Constexpr) {
            return;
        }
        let is_for_device = |other: &&'a Function<'a>| {
            self.is_own(other.at)
                && rules.target(sema, other).is_ok_and(|judged| judged.target == FunctionTarget::Device)
        };
        if let Some(other) = sema.imported_namesakes(function).into_iter().flatten().find(is_for_device) {
            let message =
                format!("`{}` is `constexpr`, and so clashes with a `__device__` function", self.name(function));
            self.report(
                &CONFLICTING_TARGETS,
                function.at,
                message,
                vec![(other.at, "that function is declared here".into())],
            );
        }
    }

    /// A function with another target only hides a virtual one.
    fn check_override(&mut self, function: &'a Function<'a>) {
        let (sema, rules) = (self.analysis.sema, self.analysis.rules);
        let says_override = function.has(Specifier::OVERRIDE)
            && function.key != Key::Destructor
            && function.class().is_some_and(|class| !class.is_dependent);
        let bases = if says_override { sema.base_counterparts(function).unwrap_or_default() } else { return };
        let target = |function| rules.target(sema, function).ok().map(|judged| judged.target);
        if let Some(base) = bases
            .first()
            .filter(|base| self.is_own(base.at) && bases.iter().all(|base| target(base) != target(function)))
        {
            let message =
                format!("`{}` has another target than the function that it is to override", self.name(function));
            self.report(
                &CONFLICTING_TARGETS,
                function.at,
                message,
                vec![(base.at, "that function is declared here".into())],
            );
        }
    }

    /// The faults of a device template that do not depend on its parameters.
    fn check_pattern(&mut self, template: &'a Function<'a>) {
        let (sema, rules) = (self.analysis.sema, self.analysis.rules);
        let is_device_only = rules
            .target(sema, template)
            .is_ok_and(|judged| matches!(judged.target, FunctionTarget::Device | FunctionTarget::Kernel));
        let open = match template.is_template() {
            true if is_device_only => sema.open_specialization(template).ok(),
            _ => {
                Some(template).filter(|member| is_device_only && member.class().is_some_and(|class| class.is_dependent))
            }
        };
        if let Some(open) = open {
            let undecided = self.checked.undecided.len();
            self.check_node(
                &Node {
                    defined: Defined::Function(open),
                    uses: Uses::of_function(sema, open).into(),
                    is_emitted: false,
                },
                None,
            );
            self.checked.undecided.truncate(undecided);
        }
    }
}
