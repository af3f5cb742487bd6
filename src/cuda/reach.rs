//! What device code can reach: by resolved calls where they are known, and elsewhere by name.
//!
//! The roots are the functions and variables written for the device. In code that is not resolved, an
//! identifier reaches every declaration of that name, and a class brings the members that are called without
//! being named. The result holds all that a kernel calls and may hold more, so whoever edits it must make
//! each function compile for the device whether or not it runs there.

use std::collections::BTreeSet;

use bitflags::bitflags;
use hashbrown::{HashMap, HashSet};

use super::entity::is_member;
use super::family::Families;
use super::sides::is_main;
use super::{DeviceCode, Entity, EntityId, Origin, Program, Sides, Target};
use crate::lex::Kind;
use crate::outline::{
    BaseType, Body, Decl, DeclId, DeclKind, NameKind, ScopeId, ScopeKind, Specifier, Templated, Tokens,
};
use crate::source::{Id, Owner, Symbol, sym};

#[derive(Clone, Debug, Default)]
pub struct ReachOptions {
    /// A system header's `constexpr` functions count wherever they are named. Otherwise they count only
    /// from a function that is itself lowered, which leaves most units with no edit at all.
    pub wide: bool,
    /// nvcc itself lets device code call `constexpr` functions.
    pub relaxed_constexpr: bool,
    /// The implementation's headers cannot be edited, so neither can the overriders of their functions.
    pub spare_implementation: bool,
    /// Functions that nvcc cannot compile for the device, each by a token of its own.
    pub excluded: BTreeSet<u32>,
    /// More roots, by the tokens of their names.
    pub exported: Vec<u32>,
}

#[derive(Debug, Default)]
pub struct Reach {
    /// The reached functions that are forced, `constexpr` or inferred.
    pub functions: BTreeSet<EntityId>,
    /// Functions that must have the target of a reached one, because one overrides the other.
    pub relatives: BTreeSet<EntityId>,
    /// The reached variables at namespace scope.
    pub variables: BTreeSet<DeclId>,
}

bitflags! {
    /// The ways in which a name or declaration has been visited.
    #[derive(Clone, Copy, Default)]
    struct Visits: u8 {
        const PLAIN = 1;
        const WIDE = 1 << 1;
        const PLAIN_AS_MEMBER = 1 << 2;
        const WIDE_AS_MEMBER = 1 << 3;
    }
}

impl Visits {
    /// Records a visit, and says whether it adds to the earlier ones.
    fn add(&mut self, wide: bool, as_member: bool) -> bool {
        let members = if wide { Self::PLAIN_AS_MEMBER | Self::WIDE_AS_MEMBER } else { Self::PLAIN_AS_MEMBER };
        let all = if wide { Self::all() } else { Self::PLAIN | Self::PLAIN_AS_MEMBER };
        let visit = if as_member { members } else { all };
        let is_new = !self.contains(visit);
        self.insert(visit);
        is_new
    }
}

struct Walk<'a> {
    program: &'a Program<'a>,
    options: &'a ReachOptions,
    excluded: HashSet<EntityId>,
    /// The functions whose callees are all known, and visited from the start.
    resolved: HashSet<EntityId>,
    families: Families,
    /// Operators at namespace scope, by the classes of their parameters.
    operators: HashMap<Symbol, Vec<DeclId>>,
    names: Vec<Visits>,
    decls: Vec<Visits>,
    /// Declarations to look into, and whether widely.
    work: Vec<(DeclId, bool)>,
    reach: Reach,
}

impl Reach {
    pub fn new(program: &Program, sides: &Sides, options: &ReachOptions, code: Option<&DeviceCode>) -> Self {
        let excluded = options.excluded.iter().filter_map(|&at| program.entity_id(program.function_at(at)?)).collect();
        let mut walk = Walk {
            program,
            options,
            excluded,
            resolved: HashSet::new(),
            families: Families::new(program),
            operators: HashMap::new(),
            names: vec![Visits::empty(); program.unit.sources.names.len()],
            decls: vec![Visits::empty(); program.tree.decls.len()],
            work: Vec::new(),
            reach: Self::default(),
        };
        code.into_iter().for_each(|code| walk.add_resolved(code));
        walk.add_roots(code.is_none_or(|code| code.may_be_more || !code.unresolved.is_empty()));
        // As host functions, these would be refused their calls, or their place in a virtual table.
        for &id in sides.call_device.union(&sides.shared_virtuals) {
            walk.visit(program.entities[id].decls[0], true);
        }
        options.exported.iter().filter_map(|&at| program.function_at(at)).for_each(|id| walk.visit(id, true));
        while let Some((id, wide)) = walk.work.pop() {
            walk.look_into(id, wide);
        }
        walk.reach
    }
}

impl Walk<'_> {
    fn add_resolved(&mut self, code: &DeviceCode) {
        let program = self.program;
        for &at in code.functions.union(&code.alternatives) {
            let Some(id) = program.function_at(at) else { continue };
            self.resolved
                .extend(program.entity_id(id).filter(|_| !code.may_be_more && !code.alternatives.contains(&at)));
            self.visit(id, true);
        }
        for &at in &code.variables {
            let named = program.named(program.unit.tokens[at as usize].sym);
            let scope =
                named.iter().map(|&id| &program.tree.decls[id]).find(|decl| decl.name.at == at).map(|decl| decl.scope);
            named
                .iter()
                .filter(|&&id| {
                    Some(program.tree.decls[id].scope) == scope && program.tree.decls[id].variable().is_some()
                })
                .for_each(|&id| self.visit(id, true));
        }
        code.unresolved.iter().for_each(|tokens| self.scan(tokens.clone(), true));
    }

    /// Without `by_name`, the calls that name nothing are known already, and so is all that the toolkit calls.
    fn add_roots(&mut self, by_name: bool) {
        let (program, wide) = (self.program, self.options.wide);
        let tokens = &program.unit.tokens;
        let is_device_attribute = |at: &usize| tokens[*at].sym == sym::DEVICE && tokens[at - 3].sym == sym::ATTRIBUTE;
        let device_attributes: Vec<u32> = (3..tokens.len()).filter(is_device_attribute).map(|at| at as u32).collect();
        let has_device_lambda = |code: &Tokens| {
            let next = device_attributes.get(device_attributes.partition_point(|&at| at < code.start));
            next.is_some_and(|at| code.contains(at))
        };
        // Host code can hand a kernel template any class, and device code then never names it.
        let mut takes_any_class = false;
        let mut hosts = Vec::new();
        for (id, decl) in program.tree.decls.enumerate() {
            let (typed, code) = match &decl.kind {
                DeclKind::Function(function) => match &function.body {
                    Body::Defined { whole, .. } => (&function.typed, Some(whole)),
                    _ => (&function.typed, None),
                },
                DeclKind::Variable(variable) => (&variable.typed, variable.initializer.as_ref()),
                _ => continue,
            };
            let target = if decl.function().is_some() {
                program.written_on(decl, typed)
            } else {
                Target::written(typed, program.unit)
            };
            takes_any_class |= target.contains(Target::GLOBAL) && decl.template != Templated::No;
            if target.runs_on_device() && (by_name || !program.regions.is_in_toolkit(decl.name.at)) {
                self.visit(id, wide);
            } else if !by_name {
                continue;
            } else if code.is_some_and(has_device_lambda) {
                hosts.push(decl.tokens.clone());
            } else if decl.name.kind == NameKind::Operator && !is_member(program.tree, decl) {
                self.index_operator(id, decl);
            }
        }
        if !by_name {
            return;
        }
        for host in hosts {
            self.scan(host, wide);
        }
        for name in [sym::BEGIN, sym::END, sym::GET] {
            self.name(name, wide, false);
        }
        for (id, decl) in program.tree.decls.enumerate().filter(|_| takes_any_class) {
            if matches!(decl.kind, DeclKind::Class(_)) {
                let owner = program.owner(decl);
                if owner == Owner::User || program.regions.cover(decl.tokens.end - 1, owner) {
                    self.visit(id, wide);
                }
            }
        }
    }

    /// A forced operator is always reached. Another waits for one of its parameters' classes, if it has any.
    fn index_operator(&mut self, id: DeclId, decl: &Decl) {
        let program = self.program;
        let parameters =
            decl.function().and_then(|function| function.typed.signature()).map_or(&[][..], |s| &s.parameters);
        let classes = parameters.iter().filter_map(|parameter| match &parameter.typed.specifiers.base {
            BaseType::Named(name) => program.classes_named(name.sym).next().map(|_| name.sym),
            _ => None,
        });
        let classes: Vec<Symbol> = classes.collect();
        if classes.is_empty() || program.entity(id).is_some_and(|entity| entity.origin == Origin::Forced) {
            self.visit(id, self.options.wide);
        }
        for class in classes {
            self.operators.entry(class).or_default().push(id);
        }
    }

    fn visit(&mut self, id: DeclId, wide: bool) {
        if self.decls[id.index()].add(wide, false) {
            self.work.push((id, wide));
        }
    }

    fn scan(&mut self, range: Tokens, wide: bool) {
        let program = self.program;
        for at in range {
            let token = &program.unit.tokens[at as usize];
            if token.kind == Kind::Identifier && !token.sym.is_keyword() {
                // `->` may also start a trailing return type.
                let as_member =
                    program.is_member_access(at) && program.unit.tokens[at as usize - 2].sym != sym::R_PAREN;
                self.name(token.sym, wide, as_member);
            }
        }
    }

    fn name(&mut self, name: Symbol, wide: bool, as_member: bool) {
        let program = self.program;
        if self.names[name.index()].add(wide, as_member) {
            for &id in program.named(name) {
                let decl = &program.tree.decls[id];
                if !as_member
                    || is_member(program.tree, decl)
                    || matches!(decl.kind, DeclKind::Class(_) | DeclKind::Alias(_))
                {
                    self.visit(id, wide);
                }
            }
        }
    }

    fn look_into(&mut self, id: DeclId, wide: bool) {
        let program = self.program;
        let decl = &program.tree.decls[id];
        match &decl.kind {
            DeclKind::Function(_) => match program.entity_id(id) {
                Some(entity) => self.function(entity, decl, wide),
                None => self.scan(decl.tokens.clone(), wide),
            },
            DeclKind::Class(class) => {
                let Some((scope, body)) = &class.body else { return };
                self.scan(decl.tokens.start..body.start, wide);
                self.implicit_members(*scope, wide);
                for operator in self.operators.get(&decl.name.sym).cloned().unwrap_or_default() {
                    self.visit(operator, wide);
                }
            }
            DeclKind::Variable(variable) => {
                if program.tree.scopes[decl.scope].kind == ScopeKind::Namespace && wide {
                    self.reach.variables.insert(id);
                }
                self.scan(decl.tokens.clone(), wide);
                self.unnamed_class(&variable.typed.specifiers.base, id, wide);
            }
            DeclKind::Alias(typed) => {
                self.scan(decl.tokens.clone(), wide);
                self.unnamed_class(&typed.specifiers.base, id, wide);
            }
            _ => {}
        }
    }

    /// Reaches the unnamed class, if any, that the declaration `id` defines as its type.
    fn unnamed_class(&mut self, base: &BaseType, id: DeclId, wide: bool) {
        let BaseType::Named(name) = base else { return };
        if name.kind == NameKind::Anonymous {
            let earlier = self.program.tree.decls.enumerate().take(id.index()).rev();
            let mut inside = earlier.take_while(|(_, decl)| decl.tokens.end > name.at);
            if let Some((class, _)) =
                inside.find(|(_, decl)| matches!(decl.kind, DeclKind::Class(_)) && decl.name.at == name.at)
            {
                self.visit(class, wide);
            }
        }
    }

    /// Constructors, the destructor, conversions, operators and data members need not be named.
    fn implicit_members(&mut self, class: ScopeId, wide: bool) {
        let program = self.program;
        for &id in program.members(class) {
            let decl = &program.tree.decls[id];
            let is_field = decl.variable().is_some_and(|variable| !variable.typed.has(Specifier::STATIC));
            if is_field || decl.name.kind != NameKind::Identifier {
                self.visit(id, wide);
            }
        }
    }

    fn function(&mut self, id: EntityId, decl: &Decl, wide: bool) {
        let program = self.program;
        let entity = &program.entities[id];
        let lowers = self.may_lower(entity, wide) && !self.excluded.contains(&id);
        let is_defaulted = decl.function().is_some_and(|function| function.body == Body::Defaulted);
        if !lowers && !entity.written.runs_on_device() && !is_defaulted {
            return;
        }
        if self.reach.functions.contains(&id) {
            return;
        }
        // nvcc infers no target for a defaulted destructor that is virtual.
        let needs_target = is_defaulted && entity.is_virtual && wide && entity.owner != Owner::Implementation;
        if (lowers || needs_target) && is_member(program.tree, decl) && !self.reach.relatives.contains(&id) {
            let family = self.families.of(program, decl);
            if self.options.spare_implementation
                && family.iter().any(|&id| program.entities[id].owner == Owner::Implementation)
            {
                return;
            }
            for relative in family {
                self.reach.relatives.insert(relative);
                program.entities[relative].decls.iter().for_each(|&decl| self.visit(decl, true));
            }
        }
        self.reach.functions.extend(lowers.then_some(id));
        let is_resolved = self.resolved.contains(&id);
        for (decl, _) in program.declarations(entity).filter(|_| !is_resolved) {
            self.scan(decl.tokens.clone(), wide || lowers);
        }
    }

    fn may_lower(&self, entity: &Entity, wide: bool) -> bool {
        let Some((_, function)) = self.program.declarations(entity).next() else { return false };
        let eligible = match entity.origin {
            Origin::None => false,
            Origin::Constexpr if !entity.written.is_empty() => false,
            Origin::Constexpr if self.options.relaxed_constexpr => self.options.wide,
            Origin::Constexpr => wide || entity.owner == Owner::User,
            Origin::Forced | Origin::Inferred => true,
        };
        let may_be_linked =
            self.program.compilation.is_relocatable && entity.origin == Origin::Forced && function.body == Body::None;
        let has_code = entity.is_defined || may_be_linked || entity.is_virtual && function.body != Body::Deleted;
        eligible
            && has_code
            && !is_main(self.program, entity)
            && !entity.written.contains(Target::GLOBAL)
            && !function.typed.has(Specifier::CONSTEVAL)
    }
}
