//! What acts though nothing names it, and the code that has to stay for its sake.
//!
//! A template *acts* if merely instantiating it leaves a trace: a kernel, a device variable, a static member whose
//! initializer runs, a member marked `used`, a friend that it defines. An unused inline function may be what instantiates
//! one, so whatever leads to such a template stays, unless it is a template itself.

use hashbrown::HashSet;

use super::conditions::{INLINE, is_member_definition};
use super::gates::Gates;
use super::items::{Item, ItemId, is_definition};
use super::uses::Uses;
use super::ways::{Leads, Ways};
use super::{Cut, Request};
use crate::cuda::{Side, Target};
use crate::outline::{Decl, DeclKind, Function, NameKind, Qualifier, ScopeId, Specifier, Templated, Variable};
use crate::source::{Owner, sym};

/// The attributes that put something into the object.
const MARKS: [&str; 9] =
    ["used", "retain", "constructor", "destructor", "alias", "ifunc", "section", "externally_visible", "nv_weak"];
/// How far an attribute's name may be from the start of its list, in tokens.
const LONGEST_ATTRIBUTES: u32 = 256;

pub struct Effects {
    /// They stay, and so does what holds them.
    pub pinned: Vec<ItemId>,
    /// What may instantiate something that acts.
    pub leads: Leads,
    /// Those of them whose members may do it by being declared, so that none can go.
    pub whole: HashSet<ItemId>,
}

struct Finder<'a> {
    cut: &'a Cut<'a>,
    uses: &'a Uses<'a>,
    request: &'a Request<'a>,
}

pub fn find(cut: &Cut, gates: &Gates, uses: &Uses, request: &Request) -> Effects {
    let (finder, ways) = (Finder { cut, uses, request }, Ways::new(cut, gates, uses));
    let acting = cut.items.all.enumerate().filter(|(_, item)| finder.acts(item)).map(|(id, _)| id);
    let acting: Vec<_> = acting.chain(finder.marked()).collect();
    let (templates, mut pinned): (Vec<_>, Vec<_>) = acting.into_iter().partition(|&id| cut.items[id].is_templated);
    let is_outer_friend = |item: &Item| !finder.is_in_template(item) && finder.defines_outer_friend(item);
    pinned.extend(cut.items.all.enumerate().filter(|(_, item)| is_outer_friend(item)).map(|(id, _)| id));
    let sources: Vec<_> = templates.iter().map(|&id| cut.items.root(id)).collect();
    let (leads, whole) = (ways.leading_to(&sources, true), ways.leading_to(&sources, false).all);
    // A declaration instantiates only classes. A template does nothing by itself.
    let is_code = |item: &Item| {
        let is_initialized = |decl: &&Decl| decl.variable().is_some_and(|own| own.initializer.is_some());
        !item.is_templated && (item.is_body || item.is_opaque() || item.decls.iter().any(is_initialized))
    };
    let instantiates =
        |id: &&ItemId| !cut.items[**id].is_templated && (whole.contains(*id) || cut.items.within(**id).any(is_code));
    pinned.extend(leads.all.iter().filter(instantiates));
    Effects { pinned, leads, whole }
}

impl Finder<'_> {
    fn acts(&self, item: &Item) -> bool {
        let unit = self.cut.index.unit;
        let acts = |decl: &&Decl| match &decl.kind {
            DeclKind::Function(function) if item.is_templated => {
                Target::written(&function.typed, unit).contains(Target::GLOBAL)
                    || item.owner != Owner::Implementation
                        && self.is_in_template(item)
                        && self.defines_outer_friend(item)
                    || self.is_kept_unused(item, decl, function)
            }
            DeclKind::Variable(variable) if variable.typed.has(Specifier::EXTERN) && variable.initializer.is_none() => {
                false
            }
            DeclKind::Variable(variable) if Target::written(&variable.typed, unit).runs_on_device() => {
                item.is_templated
            }
            // The standard library's do nothing that a program can tell.
            DeclKind::Variable(variable) if self.request.side == Side::Host && self.may_run(item, decl, variable) => {
                !item.is_templated || item.owner != Owner::Implementation
            }
            _ => false,
        };
        if item.is_body {
            self.request.emits_local_statics && self.has_device_static(item)
        } else {
            item.decls.iter().any(acts)
        }
    }

    /// Whether the body may be the device's, and defines a static variable that is more than a number.
    fn has_device_static(&self, body: &Item) -> bool {
        let (decl, cursor) = (body.decls[0], self.cut.index.cursor(ScopeId::default(), 0));
        let is_number = |at: u32| {
            let mut words = (at..body.tokens.end).map(|at| cursor.sym_at(at)).take_while(|&word| word != sym::SEMI);
            matches!(cursor.sym_at(at + 1), sym::CONST | sym::CONSTEXPR)
                && words.find(|word| matches!(*word, sym::EQUAL | sym::L_BRACKET | sym::L_BRACE)) == Some(sym::EQUAL)
        };
        let is_static = |at| match cursor.sym_at(at) {
            sym::SHARED => cursor.sym_at(at - 1) == sym::L_PAREN,
            word => word == sym::STATIC && !is_number(at),
        };
        body.owner != Owner::Implementation
            && (self.cut.index.written_on(decl).runs_on_device() || decl.name.qualifier != Qualifier::None)
            && body.tokens.clone().any(is_static)
    }

    /// Whether it defines a static member or a variable template whose initializer may run at start-up.
    fn may_run(&self, item: &Item, decl: &Decl, variable: &Variable) -> bool {
        let typed = &variable.typed;
        if item.parent.is_some() {
            return is_member_definition(variable);
        }
        let is_initialized_in_class = || {
            let mut members = self.cut.index.members(decl.scope).iter().map(|&id| &self.cut.index.tree.decls[id]);
            members
                .any(|own| own.name.sym == decl.name.sym && own.variable().is_some_and(|own| own.initializer.is_some()))
        };
        item.is_templated
            && !typed.has(Specifier::CONSTEXPR | Specifier::CONSTINIT)
            && (variable.initializer.is_some() || !typed.is_const() || !is_initialized_in_class())
    }

    /// Without optimisation, gcc emits each instantiation that has internal linkage and is not inline.
    fn is_kept_unused(&self, item: &Item, decl: &Decl, function: &Function) -> bool {
        self.request.side == Side::Host
            && !self.request.optimizes
            && item.parent.is_none()
            && item.owner != Owner::Implementation
            && !function.typed.has(INLINE)
            && self.cut.is_internal(decl, &function.typed)
            && self.cut.index.written_on(decl) != Target::DEVICE
    }

    /// Whether it defines a friend that code may call with no object of its class, through another declaration.
    fn defines_outer_friend(&self, item: &Item) -> bool {
        let (index, Some((decl, function))) = (self.cut.index, item.function()) else { return false };
        let class = index.tree.scopes[decl.scope].name;
        let is_elsewhere = |other: &Decl| {
            let is_alike = (other.template == Templated::Template) == (decl.template == Templated::Template);
            other.function().is_some() && !is_definition(other) && !index.is_member(other) && is_alike
        };
        function.typed.has(Specifier::FRIEND)
            && is_definition(decl)
            && !item.is_body
            && !(decl.name.at..function.typed.declarator.end).any(|at| index.unit.tokens[at as usize].sym == class)
            && match decl.name.kind {
                NameKind::Identifier => index.declarations_named(decl.name.sym).any(is_elsewhere),
                // Its parameters may spell the class by an alias, as those of a template's operators mostly do.
                _ => !self.is_in_template(item),
            }
    }

    fn is_in_template(&self, item: &Item) -> bool {
        item.parent.is_some_and(|class| self.cut.items[class].is_templated)
    }

    /// The items that hold one of `MARKS`.
    fn marked(&self) -> impl Iterator<Item = ItemId> {
        let (index, names) = (self.cut.index, &self.cut.index.unit.sources.names);
        let cursor = index.cursor(ScopeId::default(), 0);
        let is_attribute = move |&at: &u32| {
            let mut open = at.saturating_sub(1);
            while !matches!(cursor.sym_at(open), sym::L_PAREN | sym::L_BRACKET) {
                if open == 0 || at - open > LONGEST_ATTRIBUTES || cursor.sym_at(open) == sym::SEMI {
                    return false;
                }
                open = if cursor.sym_at(open) == sym::R_PAREN { cursor.partner(open).min(open) } else { open };
                open = open.saturating_sub(1);
            }
            let before = |distance| open.checked_sub(distance).map_or(sym::EMPTY, |at| cursor.sym_at(at));
            matches!(
                (before(2), before(1)),
                (sym::ATTRIBUTE | sym::ATTRIBUTE_SHORT, sym::L_PAREN) | (_, sym::L_BRACKET)
            )
        };
        let spellings = MARKS.iter().flat_map(|mark| [mark.to_string(), format!("__{mark}__")]);
        let places = spellings.filter_map(|mark| names.find(mark.as_bytes())).flat_map(|mark| self.uses.places(mark));
        places.filter(is_attribute).filter_map(|at| self.cut.items.at(at))
    }
}
