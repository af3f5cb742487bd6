//! Declarators and type-ids ([dcl.decl]), and the ambiguities of `(` in them ([dcl.ambig.res]).
//!
//! A declarator is read as chunks from the name outwards, which are then applied to the specifiers' type
//! in reverse. Invariant: a parameter's name is in scope up to the end of its function's declarator.

use smallvec::SmallVec;

use super::attribute::AttributeList;
use super::lookup::{Bindings, Sort};
use super::name::Usage;
use super::specifier::{Specifiers, cv};
use super::{Parser, ensure};
use crate::outline::{Meaning, Parsed, Qualifier, Unknown, flag};
use crate::source::{Symbol, sym};
use crate::syntax::ast::{
    self, At, Condition, Cv, Expr, Fundamental, Name, Parameter, Prototype, RefQualifier, TemplateParameter,
    TemplateParameterKind, Type, Unqualified,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    Named,
    /// A parameter's: the name may be left out.
    Optional,
    Abstract,
}

/// What a parameter must start with, where the parentheses could also hold expressions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Doubt {
    /// They could not.
    None,
    /// Anything but a known value.
    Lenient,
    /// A known type.
    Strict,
}

#[derive(Clone, Copy)]
pub(super) enum Chunk<'a> {
    Pointer,
    LvalueReference,
    RvalueReference,
    MemberPointer(&'a Type<'a>),
    Qualified(Cv),
    Array(Option<&'a Expr<'a>>),
    /// With the scope that has its parameters.
    Function(Prototype<'a>, Bindings<'a>),
}

type Chunks<'a> = SmallVec<[Chunk<'a>; 4]>;

#[derive(Default)]
pub(super) struct Declarator<'a> {
    pub name: Option<&'a Name<'a>>,
    /// The name, or where that would stand.
    pub at: At,
    pub is_pack: bool,
    /// From the name outwards: `*f()` is a function, then a pointer.
    pub chunks: Chunks<'a>,
}

impl Declarator<'_> {
    /// Empty if it has none.
    pub fn identifier(&self) -> Symbol {
        self.name.and_then(Name::identifier).unwrap_or(sym::EMPTY)
    }
}

impl<'a> Parser<'_, 'a> {
    pub(super) fn type_id(&mut self) -> Parsed<&'a Type<'a>> {
        self.doubtful_type_id(Doubt::None)
    }

    pub(super) fn doubtful_type_id(&mut self, doubt: Doubt) -> Parsed<&'a Type<'a>> {
        let mut specifiers = self.type_specifiers()?;
        let declarator = self.declarator(Form::Abstract, doubt, &mut specifiers.attributes)?;
        Ok(self.declared_type(&specifiers, &declarator))
    }

    /// The type of a conversion function ([class.conv.fct]).
    pub(super) fn conversion_type(&mut self) -> Parsed<&'a Type<'a>> {
        let mut specifiers = self.type_specifiers()?;
        let pointers = self.pointer_operators(&mut specifiers.attributes)?;
        Ok(pointers.iter().fold(self.specified_type(&specifiers), |ty, chunk| self.apply(ty, chunk)))
    }

    /// The type after `new`, which has no parentheses ([expr.new]).
    pub(super) fn new_type(&mut self) -> Parsed<&'a Type<'a>> {
        let element = self.conversion_type()?;
        let mut arrays = Chunks::new();
        while self.peek() == sym::L_BRACKET {
            arrays.push(self.array()?);
        }
        Ok(arrays.iter().rfold(element, |ty, chunk| self.apply(ty, chunk)))
    }

    pub(super) fn declared_type(&self, specifiers: &Specifiers<'a>, declarator: &Declarator<'a>) -> &'a Type<'a> {
        let base = match declarator.name {
            Some(&Name { id: Unqualified::Conversion(ty), .. }) => ty,
            _ => self.specified_type(specifiers),
        };
        declarator.chunks.iter().rfold(base, |ty, chunk| self.apply(ty, chunk))
    }

    fn apply(&self, ty: &'a Type<'a>, chunk: &Chunk<'a>) -> &'a Type<'a> {
        self.alloc(match *chunk {
            Chunk::Pointer => Type::Pointer(ty),
            Chunk::LvalueReference => Type::LvalueReference(ty),
            Chunk::RvalueReference => Type::RvalueReference(ty),
            Chunk::MemberPointer(class) => Type::MemberPointer(class, ty),
            Chunk::Qualified(cv) => Type::Qualified(cv, ty),
            Chunk::Array(bound) => Type::Array(ty, bound),
            Chunk::Function(prototype, _) if prototype.is_trailing => Type::Function(self.alloc(prototype)),
            Chunk::Function(prototype, _) => Type::Function(self.alloc(Prototype { result: ty, ..prototype })),
        })
    }

    /// A named declarator stops before parentheses that `doubt` takes for an initializer.
    pub(super) fn declarator(
        &mut self,
        form: Form,
        doubt: Doubt,
        attributes: &mut AttributeList<'a>,
    ) -> Parsed<Declarator<'a>> {
        let pointers = self.pointer_operators(attributes)?;
        let is_pack = form == Form::Optional && self.eat(sym::ELLIPSIS);
        let mut declarator = Declarator { at: self.at(), ..Declarator::default() };
        if self.peek() == sym::L_PAREN && (form == Form::Named || self.opens_nested_declarator(form)) {
            declarator = self.parenthesized(|this| this.declarator(form, doubt, attributes))?;
        } else if form == Form::Named {
            let name = self.name(Usage::Declarator)?.name;
            (declarator.name, declarator.at) = (Some(self.alloc(name)), name.at);
        } else if form == Form::Optional && self.at_identifier() {
            let (name, at) = self.identifier()?;
            declarator.name = Some(self.simple_name(Unqualified::Identifier(name), at));
        }
        declarator.is_pack |= is_pack;
        loop {
            self.attributes(attributes)?;
            let chunk = match self.peek() {
                sym::L_BRACKET => self.array()?,
                sym::L_PAREN if form == Form::Named => {
                    let doubt = if self.may_initialize(&declarator) { doubt } else { Doubt::None };
                    let Some(function) = self.tentatively(|this| this.function_chunk(doubt, attributes)) else { break };
                    function
                }
                sym::L_PAREN => self.function_chunk(doubt, attributes)?,
                _ => break,
            };
            declarator.chunks.push(chunk);
        }
        declarator.chunks.extend(pointers.into_iter().rev());
        Ok(declarator)
    }

    /// Whether the parentheses that come next could be a variable's initializer, for all that is around them.
    fn may_initialize(&self, declarator: &Declarator) -> bool {
        self.context.is_local
            || matches!(self.after_group(self.at()), sym::SEMI | sym::COMMA)
                && declarator.chunks.is_empty()
                && declarator.identifier() != sym::EMPTY
    }

    fn array(&mut self) -> Parsed<Chunk<'a>> {
        self.enclosed(sym::L_BRACKET, |this| this.expression_unless(sym::R_BRACKET)).map(Chunk::Array)
    }

    /// In the order written.
    fn pointer_operators(&mut self, attributes: &mut AttributeList<'a>) -> Parsed<Chunks<'a>> {
        let mut chunks = Chunks::new();
        loop {
            self.attributes(attributes)?;
            chunks.push(match self.peek() {
                sym::STAR => Chunk::Pointer,
                sym::AMP => Chunk::LvalueReference,
                sym::AMP_AMP => Chunk::RvalueReference,
                _ => match self.member_pointer_class() {
                    Some(class) => Chunk::MemberPointer(class),
                    None => return Ok(chunks),
                },
            });
            self.bump();
            let cv = self.cv_qualifiers(attributes)?;
            chunks.extend((!cv.is_empty()).then_some(Chunk::Qualified(cv)));
        }
    }

    fn cv_qualifiers(&mut self, attributes: &mut AttributeList<'a>) -> Parsed<Cv> {
        let mut qualifiers = Cv::empty();
        loop {
            self.attributes(attributes)?;
            let is_restrict = matches!(self.peek(), sym::RESTRICT | sym::RESTRICT_SHORT);
            match flag(self.peek()).map(cv) {
                Some(more) if is_restrict || !more.is_empty() => qualifiers |= more,
                _ => return Ok(qualifiers),
            }
            self.bump();
        }
    }

    /// Reads `Class::`, if a `*` follows that.
    fn member_pointer_class(&mut self) -> Option<&'a Type<'a>> {
        if !self.cursor.starts_name() || self.at_identifier() && !matches!(self.ahead(1), sym::SCOPE | sym::LESS) {
            return None;
        }
        self.tentatively(|this| {
            let class = this.class_or_decltype()?;
            ensure(this.eat(sym::SCOPE) && this.peek() == sym::STAR)?;
            Ok(class)
        })
    }

    /// Where no name is needed, whether this `(` encloses a declarator and not parameters.
    fn opens_nested_declarator(&mut self, form: Form) -> bool {
        self.look_ahead(|this| {
            this.bump();
            // This only looks ahead. The real parse meets a malformed attribute again.
            _ = this.skip_attributes();
            match this.peek() {
                sym::STAR | sym::AMP | sym::AMP_AMP | sym::L_PAREN => true,
                _ if this.member_pointer_class().is_some() => true,
                name => {
                    form == Form::Optional
                        && this.at_identifier()
                        && matches!(this.ahead(1), sym::R_PAREN | sym::L_BRACKET)
                        && !this.lookup(Qualifier::None, name).meaning.contains(Meaning::TYPE)
                }
            }
        })
    }

    fn function_chunk(&mut self, doubt: Doubt, attributes: &mut AttributeList<'a>) -> Parsed<Chunk<'a>> {
        self.scoped(|this| {
            let (parameters, variadic) = this.parameters(doubt)?;
            let cv = this.cv_qualifiers(attributes)?;
            let ref_qualifier = match this.peek() {
                sym::AMP => RefQualifier::Lvalue,
                sym::AMP_AMP => RefQualifier::Rvalue,
                _ => RefQualifier::None,
            };
            if ref_qualifier != RefQualifier::None {
                this.bump();
            }
            let prototype = this.prototype(parameters, variadic, attributes)?;
            Ok(Chunk::Function(Prototype { cv, ref_qualifier, ..prototype }, this.context.bindings))
        })
    }

    /// Reads an exception specification and a trailing return type. Without the latter, the result is `auto`.
    pub(super) fn prototype(
        &mut self,
        parameters: &'a [Parameter<'a>],
        variadic: bool,
        attributes: &mut AttributeList<'a>,
    ) -> Parsed<Prototype<'a>> {
        self.attributes(attributes)?;
        let throws_nothing =
            self.after(sym::THROW, |this| this.cursor.group(sym::L_PAREN))?.is_some_and(|list| list.len() == 2);
        let otherwise = if throws_nothing { Condition::Present } else { Condition::Absent };
        let noexcept = self.after(sym::NOEXCEPT, Self::condition)?.unwrap_or(otherwise);
        self.attributes(attributes)?;
        let trailing = self.after(sym::ARROW, |this| {
            let mut specifiers = this.type_specifiers()?;
            let declarator =
                this.nested(|this| this.declarator(Form::Abstract, Doubt::None, &mut specifiers.attributes))?;
            attributes.extend_from_slice(&specifiers.attributes);
            Ok(this.declared_type(&specifiers, &declarator))
        })?;
        Ok(Prototype {
            result: trailing.unwrap_or_else(|| self.alloc(Type::Auto)),
            is_trailing: trailing.is_some(),
            parameters,
            variadic,
            cv: Cv::empty(),
            ref_qualifier: RefQualifier::None,
            noexcept,
        })
    }

    /// A parameter list, and whether it ends in C's `...`. The names stay in scope.
    pub(super) fn parameters(&mut self, doubt: Doubt) -> Parsed<(&'a [Parameter<'a>], bool)> {
        let (mut parameters, mut variadic) = (SmallVec::<[Parameter; 4]>::new(), false);
        self.parenthesized(|this| {
            while this.peek() != sym::R_PAREN && !variadic {
                variadic = this.eat(sym::ELLIPSIS);
                if !variadic {
                    let parameter;
                    (parameter, variadic) = this.parameter(doubt)?;
                    parameters.push(parameter);
                    ensure(this.eat(sym::COMMA) || matches!(this.peek(), sym::R_PAREN | sym::ELLIPSIS))?;
                }
            }
            Ok(())
        })?;
        let is_void = matches!(parameters[..], [Parameter { ty: Type::Fundamental(Fundamental::Void), .. }]);
        Ok((if is_void { &[] } else { self.slice(&parameters) }, variadic))
    }

    /// One parameter, and whether it took a `...` that expands nothing, as in `(int...)`.
    pub(super) fn parameter(&mut self, doubt: Doubt) -> Parsed<(Parameter<'a>, bool)> {
        match doubt {
            Doubt::Lenient if self.leading() == Sort::Value => return Err(Unknown),
            Doubt::Strict if self.leading() != Sort::Type => return Err(Unknown),
            _ => {}
        }
        let mark = self.unexpanded.len();
        let mut specifiers = self.type_specifiers()?;
        let declarator = self.declarator(Form::Optional, doubt, &mut specifiers.attributes)?;
        self.invent(&mut specifiers, &declarator);
        let (name, ty) = (declarator.identifier(), self.declared_type(&specifiers, &declarator));
        let variadic = declarator.is_pack && self.unexpanded.len() == mark && name == sym::EMPTY;
        let packs = (declarator.is_pack && !variadic).then(|| self.expand(mark));
        self.bind(name, Meaning::VALUE, packs.is_some());
        let default = self.after(sym::EQUAL, Self::initializer_clause)?;
        let attributes = self.slice(&specifiers.attributes);
        Ok((Parameter { name, at: declarator.at, ty, packs, default, attributes }, variadic))
    }

    /// Replaces a parameter's `auto` by a new template parameter ([dcl.fct]).
    fn invent(&mut self, specifiers: &mut Specifiers<'a>, declarator: &Declarator) {
        let is_replaced =
            matches!(declarator.chunks.last(), Some(Chunk::Function(prototype, _)) if prototype.is_trailing);
        let Some((at, concept)) = specifiers.placeholder.filter(|_| !is_replaced) else { return };
        let (name, is_pack) = (ast::invented(at), declarator.is_pack);
        let (kind, written) =
            (TemplateParameterKind::Type(concept), self.simple_name(Unqualified::Identifier(name), at));
        self.invented.push(TemplateParameter { name, kind, is_pack, default: None });
        self.unexpanded.extend(is_pack.then_some(name));
        specifiers.base = Type::Named(written);
    }
}
