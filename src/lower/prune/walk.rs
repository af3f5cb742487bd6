//! The walk from the items that have to stay to all that they need.
//!
//! An item that is not live waits on one clause of its condition at a time. A fact is learnt once, and wakes the items
//! that wait on it, so each token is read at most once.

use hashbrown::{HashMap, HashSet};
use smallvec::{SmallVec, smallvec};

use super::effects::{self, Effects};
use super::facts::{Clause, Fact};
use super::gates::Gates;
use super::items::{Item, ItemId, is_type, typed};
use super::locals::Locals;
use super::lookup::{Context, Lookup};
use super::sides::Sides;
use super::uses::Uses;
use super::{Cut, Request, conditions, pragmas, warnings};
use crate::cuda::{DeviceProgram, Index, Side};
use crate::lex::{Kind, Token};
use crate::lower::{Edits, Omissions};
use crate::outline::{Decl, DeclKind, Qualifier, Specifier, Templated, Tokens};
use crate::pp::MarkKind;
use crate::source::{Id, Loc, Owner, Symbol, sym};

/// What the language, the host compiler and nvcc use without its being named.
const IMPLIED: &str = "x.begin() x.end() x.get() x.type x.value std::tuple_size std::tuple_element std::initializer_list \
    std::type_info std::align_val_t std::destroying_delete_t std::size_t std::move(x) std::forward<x>(x) \
    size_t exit malloc free memcpy memset printf vprintf stpcpy cudaConfigureCall __cudaPushCallConfiguration \
    cudaLaunchDevice cudaLaunchDeviceV2 cudaGetParameterBuffer cudaGetParameterBufferV2 __cudaCDP2LaunchDeviceV2 \
    __cudaCDP2GetParameterBufferV2 __assertfail __nv_lambda_preheader_injection std::source_location x.__impl \
    std::strong_ordering std::weak_ordering std::partial_ordering x.less x.equal x.equivalent x.greater x.unordered";
/// The same for a coroutine.
const OF_COROUTINES: &str = "std::coroutine_traits std::coroutine_handle x.promise_type x.get_return_object x.initial_suspend \
    x.final_suspend x.return_void x.return_value x.yield_value x.unhandled_exception x.await_transform x.await_ready \
    x.await_suspend x.await_resume x.get_return_object_on_allocation_failure x.from_address x.address x.resume std::nothrow";
/// What stands for a body that is left out. No assembler takes it, so a build that needs the body fails.
const NO_BODY: &str = r#"__asm__ volatile(".hdpp_pruned"); for (;;) {}"#;
/// A body of fewer tokens costs less than what would stand for it.
const SMALLEST_BODY: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    /// What holds it is not live.
    Unseen,
    /// For the clause with this number.
    Waiting(usize),
    /// A constant that stays, though nothing has named it so far.
    Shelved,
    Live,
}

struct Walk<'a> {
    cut: &'a Cut<'a>,
    request: &'a Request<'a>,
    edits: &'a Edits,
    gates: &'a Gates<'a>,
    uses: &'a Uses<'a>,
    effects: Effects,
    sides: Sides<'a>,
    /// They stay if what holds them does.
    is_pinned: Vec<bool>,
    /// The classes that an explicit instantiation defines with all their members.
    instantiated: HashSet<Symbol>,
    has_coroutine: bool,
    states: Vec<State>,
    facts: HashSet<Fact>,
    waiting: HashMap<Fact, SmallVec<[ItemId; 2]>>,
    /// Items whose conditions may hold now.
    work: Vec<ItemId>,
}

pub fn omissions(cut: &Cut, program: &DeviceProgram, edits: &Edits, request: &Request) -> Omissions {
    let (index, count) = (cut.index, cut.items.all.len());
    let (gates, uses) = (&Gates::new(cut), &Uses::new(cut));
    let instantiations = index.tree.decls.iter().filter(|decl| cut.is_instantiation_definition(decl));
    let mut walk = Walk {
        cut,
        request,
        edits,
        effects: effects::find(cut, gates, uses, request),
        gates,
        uses,
        sides: Sides::new(cut, request.side),
        is_pinned: vec![false; count],
        instantiated: instantiations.filter(|decl| is_type(decl)).map(|decl| decl.name.sym).collect(),
        has_coroutine: false,
        states: vec![State::Unseen; count],
        facts: HashSet::new(),
        waiting: HashMap::with_capacity(count),
        work: cut.items.outermost().collect(),
    };
    walk.pin_all(program);
    [request.support, IMPLIED].into_iter().for_each(|text| walk.read_text(text, &Lookup::global_context()));
    walk.read_stub();
    // A range-for and a structured binding look only where their objects lead.
    for name in [sym::BEGIN, sym::END, sym::GET] {
        [Fact::Called(name), Fact::Arity(name, 1)].into_iter().for_each(|fact| walk.learn(fact));
    }
    walk.learn(Fact::FirstGiven(sym::GET));
    while let Some(id) = walk.work.pop() {
        walk.consider(id);
    }
    walk.omissions()
}

impl Walk<'_> {
    fn pin_all(&mut self, program: &DeviceProgram) {
        let Cut { index, items, lookup } = self.cut;
        let mut pinned = std::mem::take(&mut self.effects.pinned);
        let edited = self.edits.by_token.keys().copied().chain(program.sites.iter().map(|site| site.at));
        for id in edited.filter_map(|at| items.at(at)) {
            // An edit of a declaration may give the function to the other side.
            pinned.extend(items.children(id).filter(|&child| items[child].is_body).chain([id]));
        }
        pinned.extend(warnings::users_of_internal_names(self.cut, self.uses));
        pinned.extend(index.tree.tags.iter().filter(|&&at| self.declares_tag(at)).filter_map(|&at| items.at(at)));
        let mut pinned: Vec<_> = pinned.into_iter().flat_map(|id| items.chain(id)).collect();
        for mark in index.unit.marks.iter().filter(|mark| mark.kind == MarkKind::Directive) {
            if !pragmas::is_understood(index.unit.sources.names.get(mark.text)) {
                pinned.extend(items.at(mark.at).into_iter().flat_map(|id| items.chain(id)));
                self.read_text(&index.unit.sources.names.text(mark.text), &lookup.any_context());
            }
        }
        // Either may be the start of the next declaration.
        let is_pragma = |item: &Item| index.unit.tokens[item.tokens.start as usize].sym == sym::HASH && !item.is_body;
        let unknown = items.all.iter().filter(|item| item.is_opaque() || is_pragma(item));
        pinned
            .extend(unknown.filter_map(|item| items.at(item.tokens.end).filter(|&id| items[id].parent == item.parent)));
        pinned.into_iter().for_each(|id| self.is_pinned[id.index()] = true);
    }

    /// Whether `struct X` here may be the first declaration of `X`, which an earlier typedef would keep with its name.
    fn declares_tag(&self, at: u32) -> bool {
        let Cut { index, items, lookup } = self.cut;
        let Some(id) = items.at(at) else { return false };
        let is_earlier = |other: &Decl| {
            other.name.at < at
                && is_type(other)
                && self.cut.is_namespace(other.scope)
                && lookup.around(items[id].decls[0].scope).any(|scope| scope == lookup.merged(other.scope))
        };
        let is_friend = index.unit.tokens[at.saturating_sub(2) as usize].sym == sym::FRIEND;
        !is_friend && !index.declarations_named(index.unit.tokens[at as usize].sym).any(is_earlier)
    }

    /// The clauses that have to hold for the item to be needed. The later ones are made only once they matter.
    fn clauses(&self, id: ItemId) -> impl Iterator<Item = Clause> {
        let (cut, item, root) = (self.cut, &self.cut.items[id], self.cut.items.root(id));
        let is_kept = self.is_pinned[id.index()] || !self.request.has_own_code && item.owner == Owner::User;
        let leads = self.effects.leads.all.contains(&root);
        let condition = match () {
            _ if is_kept => None,
            _ if item.is_body => self.condition_of_body(id, leads),
            _ if self.is_instantiated(id) => None,
            _ if item.parent.is_some() && (self.effects.whole.contains(&root) || leads && !item.is_templated) => None,
            _ => cut.condition(id, self.request.side),
        };
        let gates = (condition.is_some() && !item.is_body).then_some(id).into_iter().flat_map(|id| self.gates.of(id));
        condition.into_iter().flat_map(|own| own.0).filter(|clause| !clause.is_empty()).chain(gates)
    }

    fn condition_of_body(&self, id: ItemId, leads: bool) -> Option<conditions::Condition> {
        let (item, side) = (&self.cut.items[id], self.request.side);
        let is_foreign = self.request.splits_sides
            && item.tokens.len() >= SMALLEST_BODY
            && !(leads && side == Side::Device)
            && self.sides.is_foreign(item);
        let fact = if item.is_templated && side == Side::Device { Fact::Relays } else { Fact::Never };
        is_foreign.then(|| conditions::Condition([smallvec![fact], Clause::new()]))
    }

    /// Whether it is a member of a class that is explicitly instantiated.
    fn is_instantiated(&self, id: ItemId) -> bool {
        let Cut { index, items, lookup } = self.cut;
        let mut classes = lookup.around(items[id].decls[0].scope).take_while(|&scope| !self.cut.is_namespace(scope));
        !self.instantiated.is_empty() && classes.any(|class| self.instantiated.contains(&index.tree.scopes[class].name))
    }

    fn consider(&mut self, id: ItemId) {
        let state = self.states[id.index()];
        if state == State::Live {
            return;
        }
        let holds = |clause: &Clause| clause.iter().any(|fact| self.facts.contains(fact));
        let mut has_clauses = false;
        let unmet = self.clauses(id).inspect(|_| has_clauses = true).enumerate().find(|(_, clause)| !holds(clause));
        match unmet {
            None if self.may_shelve(id) => self.shelve(id),
            None => self.revive(id, has_clauses),
            Some((number, _)) if state == State::Waiting(number) => {}
            Some((number, clause)) => {
                self.states[id.index()] = State::Waiting(number);
                clause.into_iter().for_each(|fact| self.waiting.entry(fact).or_default().push(id));
            }
        }
    }

    fn may_shelve(&self, id: ItemId) -> bool {
        let item = &self.cut.items[id];
        self.cut.is_plain_constant(item)
            && !self.facts.contains(&self.cut.naming(item.decls[0]))
            && !self.is_pinned[id.index()]
            && item.owner != Owner::User
    }

    /// Its type has to be complete, and needs no operators.
    fn shelve(&mut self, id: ItemId) {
        let Cut { index, items, lookup } = self.cut;
        self.states[id.index()] = State::Shelved;
        self.waiting.entry(self.cut.naming(items[id].decls[0])).or_default().push(id);
        let context = lookup.context(items, id);
        let cut = self.cut;
        let is_type_or_member = |decl: &Decl| is_type(decl) || !cut.is_namespace(decl.scope);
        for at in items[id].tokens.clone().filter(|&at| !self.cut.is_declarator(id, at)) {
            lookup.mention(&index.unit.tokens, at as usize, &context, &mut |fact| match fact {
                Fact::In(scope, name)
                    if self.cut.is_namespace(scope) && index.declarations_named(name).all(is_type_or_member) =>
                {
                    self.learn(Fact::Shelved(scope, name))
                }
                fact => self.learn(fact),
            });
        }
    }

    #[inline]
    fn learn(&mut self, fact: Fact) {
        if self.facts.insert(fact) {
            self.work.extend(self.waiting.remove(&fact).into_iter().flatten());
        }
    }

    /// `is_found` says that facts have led to it. Those lead to the other declarations of its entity too, and have made its
    /// class live.
    fn revive(&mut self, id: ItemId, is_found: bool) {
        let Cut { index, items, lookup } = self.cut;
        self.states[id.index()] = State::Live;
        self.work.extend(items.children(id));
        let relays = || self.effects.leads.relaying.contains(&id) || warnings::is_callback(self.cut, self.uses, id);
        if self.request.side == Side::Device && !self.facts.contains(&Fact::Relays) && relays() {
            self.learn(Fact::Relays);
        }
        let mut context = lookup.context(items, id);
        let qualifier = items[id]
            .function()
            .filter(|own| is_found && own.0.name.qualifier != Qualifier::None && index.is_member(own.0));
        let qualifier =
            qualifier.map(|own| own.0.name.at - 2).filter(|&at| index.unit.tokens[at as usize + 1].sym == sym::SCOPE);
        if !items[id].is_body {
            self.declare(id, &context, is_found);
        }
        let mut locals = Locals::new(index, &items[id]);
        for run in items.own_tokens(id) {
            for at in run.clone() {
                let token = &index.unit.tokens[at as usize];
                match token.sym {
                    _ if locals.read(at) || token.kind == Kind::Punctuator => {}
                    sym::STRUCT | sym::CLASS if at > items[id].decls[0].name.at => {
                        context = Lookup::with_local_class(&context)
                    }
                    sym::CO_AWAIT | sym::CO_RETURN | sym::CO_YIELD
                        if !std::mem::replace(&mut self.has_coroutine, true) =>
                    {
                        self.read_text(OF_COROUTINES, &Lookup::global_context())
                    }
                    _ if self.cut.is_declarator(id, at) || qualifier == Some(at) => {}
                    // A friend's parameters spell the classes of the function that it means.
                    _ if self.cut.is_friend_name(id, at) => {
                        lookup.mention(&index.unit.tokens, at as usize, &context, &mut |fact| match fact {
                            Fact::FirstGiven(_) | Fact::ManyGiven(_) | Fact::Undeduced(_) => {}
                            fact => self.learn(fact),
                        })
                    }
                    _ => lookup.mention(&index.unit.tokens, at as usize, &context, &mut |fact| self.learn(fact)),
                }
            }
            self.read_edits(run, &context);
        }
    }

    /// A live declaration keeps the others of its entity.
    fn declare(&mut self, id: ItemId, context: &Context, is_found: bool) {
        let Cut { index, items, lookup } = self.cut;
        for decl in items[id].decls {
            let (home, name) = (lookup.merged(decl.scope), decl.name.sym);
            if !matches!(decl.kind, DeclKind::Using | DeclKind::NamespaceAlias) {
                context.namespaces.iter().for_each(|&namespace| self.learn(Fact::Entered(namespace)));
            }
            let is_shelved =
                is_type(decl) && self.facts.contains(&Fact::Shelved(home, name)) && items[id].decls.len() == 1;
            let is_overload = is_found && decl.function().is_some() && self.cut.is_namespace(home);
            if !is_shelved && !is_overload {
                self.learn(Fact::In(home, name));
            }
            if !is_found && decl.name.qualifier != Qualifier::None && !self.cut.is_namespace(home) {
                self.learn(Fact::Member(name));
            }
            if let Some(function) = decl.function() {
                let count = self.cut.parameter_count(decl, function);
                // One with a pack may be declared again, or overridden, with any number of parameters.
                let is_matched = function.typed.has(Specifier::VIRTUAL) || decl.template == Templated::Instantiation;
                let any = (is_matched || decl.template == Templated::Specialization).then_some(Fact::AnyArity(name));
                count.map(|count| Fact::Arity(name, count)).or(any).into_iter().for_each(|fact| self.learn(fact));
            }
            if self.cut.is_namespace(home) {
                self.learn(Fact::Declared(name));
            }
            match &decl.kind {
                DeclKind::Class(class) => class.body.iter().for_each(|body| self.learn(Fact::Entered(body.0))),
                DeclKind::Function(function) if function.typed.has(Specifier::VIRTUAL) => {
                    self.learn(Fact::Member(name))
                }
                DeclKind::Function(_) if self.gates.converts_to_any(decl) => self.learn(Fact::Converts),
                DeclKind::Opaque if !self.cut.is_namespace(home) => self.learn(Fact::Converts),
                _ => {}
            }
            // The target of an alias is spelled as a string.
            for at in typed(decl).into_iter().flat_map(|typed| typed.attributes()) {
                if matches!(crate::cuda::attribute_name(index.unit, at), b"alias" | b"ifunc" | b"weakref") {
                    self.read_text(&index.unit.spell(at..(at + 3).min(decl.tokens.end)), context);
                }
            }
        }
    }

    fn read_edits(&mut self, run: Tokens, context: &Context) {
        for (_, edit) in self.edits.by_token.range(run) {
            // An edit may copy a member's name, or code from a class.
            let context = Lookup::with_local_class(context);
            [&edit.before, &edit.after].into_iter().for_each(|text| self.read_text(text, &context));
        }
    }

    fn read_text(&mut self, text: &str, context: &Context) {
        let Cut { index, lookup, .. } = self.cut;
        let tokens = rough_tokens(text, index);
        (0..tokens.len()).for_each(|at| lookup.mention(&tokens, at, context, &mut |fact| self.learn(fact)));
    }

    fn read_stub(&mut self) {
        let Cut { index, lookup, .. } = self.cut;
        let (tokens, context) = (rough_tokens(self.request.stub, index), Lookup::global_context());
        let mut tell = |fact| match fact {
            Fact::In(_, name) => [fact, Fact::AnyArity(name)].into_iter().for_each(|fact| self.learn(fact)),
            Fact::Declared(_) => self.learn(fact),
            _ => {}
        };
        (0..tokens.len()).for_each(|at| lookup.mention(&tokens, at, &context, &mut tell));
    }

    fn omissions(&self) -> Omissions {
        let mut omissions = Omissions::default();
        for (id, item) in self.cut.items.all.enumerate() {
            let State::Waiting(_) = self.states[id.index()] else { continue };
            let (mut gap, decl) = (item.tokens.clone(), item.decls[0]);
            if item.is_body {
                omissions.stand_ins.push((gap.end, format!("{NO_BODY} }}")));
            } else if self.gates.has_stand_in(id) && self.facts.contains(&self.cut.naming(decl)) {
                let name = self.cut.index.unit.spell(decl.name.at..decl.name.at + 1);
                gap.end -= 1;
                omissions
                    .stand_ins
                    .push((gap.end, format!("template <class __T> typename __T::__pruned{} {name}();", gap.end)));
            }
            match omissions.gaps.last_mut() {
                Some(last) if last.end == gap.start => last.end = gap.end,
                _ => omissions.gaps.push(gap),
            }
        }
        assert!(omissions.gaps.is_sorted_by(|one, next| one.end <= next.start), "items nest");
        omissions
    }
}

/// The words of a text and the punctuation that lookup heeds. A word that the unit lacks is empty.
fn rough_tokens(text: &str, index: &Index) -> Vec<Token> {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
    let are_joined = |a: &u8, b: &u8| is_word(a) && is_word(b) || matches!([*a, *b], [b':', b':'] | [b'-', b'>']);
    let token = |piece: &[u8]| Token {
        sym: index.unit.sources.names.find(piece).unwrap_or(sym::EMPTY),
        kind: if is_word(&piece[0]) { Kind::Identifier } else { Kind::Punctuator },
        ..Token::end(Loc::default())
    };
    text.as_bytes().chunk_by(are_joined).filter(|piece| !piece[0].is_ascii_whitespace()).map(token).collect()
}
