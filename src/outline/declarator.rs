//! Declarators ([dcl.decl]), and the two ambiguities of `(` in them ([dcl.ambig.res]).

use super::specifier::flag;
use super::{
    BaseType, Chunk, Declarator, Meaning, Name, NameKind, NameUse, Parsed, Parser, Qualifier, Signature, Specifier,
    Typed, Unknown, Variable,
};
use crate::source::sym;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    Named,
    /// A parameter's: the name may be left out.
    Optional,
    Abstract,
}

impl Parser<'_> {
    pub(super) fn type_id(&mut self, form: Form) -> Parsed<Typed> {
        let specifiers = self.specifiers(None)?;
        if matches!(specifiers.base, BaseType::None) {
            return Err(Unknown);
        }
        Ok(Typed { specifiers, declarator: self.declarator(form)? })
    }

    pub(super) fn declarator(&mut self, form: Form) -> Parsed<Declarator> {
        let mut declarator = Declarator::default();
        self.nested(self.context, |this| this.declarator_level(form, &mut declarator))?;
        if form == Form::Named && matches!(self.peek(), sym::ASM | sym::GNU_ASM | sym::GNU_ASM_SHORT) {
            self.bump();
            self.group(sym::L_PAREN)?;
            self.attributes(&mut declarator.attributes)?;
        }
        declarator.end = self.at();
        Ok(declarator)
    }

    /// Pointer operators, a name or a nested declarator, then arrays and parameter lists.
    fn declarator_level(&mut self, form: Form, declarator: &mut Declarator) -> Parsed<()> {
        let pointers = self.pointer_operators(declarator)?;
        if form != Form::Named {
            self.eat(sym::ELLIPSIS);
        }
        match self.peek() {
            sym::L_PAREN if form == Form::Named || self.opens_nested_declarator(form) => {
                self.bump();
                self.nested(self.context, |this| this.declarator_level(form, declarator))?;
                self.expect(sym::R_PAREN)?;
            }
            // A structured binding.
            sym::L_BRACKET if form == Form::Named => {
                let brackets = self.group(sym::L_BRACKET)?;
                declarator.bindings = brackets.start + 1..brackets.end - 1;
            }
            _ if form == Form::Named || form == Form::Optional && self.at_identifier() => {
                declarator.name = self.declarator_name()?;
            }
            _ => {}
        }
        loop {
            self.attributes(&mut declarator.attributes)?;
            let chunk = match self.peek() {
                sym::L_BRACKET => self.group(sym::L_BRACKET).map(|_| Chunk::Array)?,
                sym::L_PAREN => {
                    let may_initialize = form == Form::Named && !self.in_class();
                    match self.tentatively(|this| this.signature(declarator, may_initialize)) {
                        Ok(signature) => Chunk::Function(signature),
                        Err(Unknown) if may_initialize => break,
                        Err(Unknown) => return Err(Unknown),
                    }
                }
                _ => break,
            };
            declarator.chunks.push(chunk);
        }
        declarator.chunks.extend(pointers.into_iter().rev());
        Ok(())
    }

    pub(super) fn declarator_name(&mut self) -> Parsed<Name> {
        let name = self.name()?;
        if name.kind == NameKind::Conversion {
            self.nested(self.context, |this| this.specifiers(None))?;
            self.pointer_operators(&mut Declarator::default())?;
        }
        Ok(name)
    }

    fn pointer_operators(&mut self, declarator: &mut Declarator) -> Parsed<Vec<Chunk>> {
        let mut chunks = Vec::new();
        loop {
            self.attributes(&mut declarator.attributes)?;
            if let Some(star) = self.member_pointer(self.at()) {
                self.seek(star);
            }
            match (self.peek(), chunks.last_mut()) {
                (sym::STAR, _) => chunks.push(Chunk::Pointer { is_const: false }),
                (sym::AMP | sym::AMP_AMP, _) => chunks.push(Chunk::Reference),
                (symbol, Some(last)) if flag(symbol).is_some() => {
                    if let Chunk::Pointer { is_const } = last {
                        *is_const |= flag(symbol) == Some(Specifier::CONST);
                    }
                }
                _ => return Ok(chunks),
            }
            self.bump();
        }
    }

    /// The index of the `*`, if `Class::*` starts at `at`.
    fn member_pointer(&self, at: u32) -> Option<u32> {
        let mut cursor = self.cursor().to(at);
        let may_be_qualified = !cursor.is_identifier(at) || matches!(cursor.sym_at(at + 1), sym::SCOPE | sym::LESS);
        let found = may_be_qualified && cursor.starts_name() && cursor.name(NameUse::Declaration).is_ok();
        (found && cursor.eat(sym::SCOPE) && cursor.peek() == sym::STAR).then(|| cursor.at())
    }

    /// Where no name is needed, whether this `(` encloses a declarator and not parameters.
    fn opens_nested_declarator(&self, form: Form) -> bool {
        let inner = self.at() + 1;
        match self.ahead(1) {
            sym::STAR | sym::AMP | sym::AMP_AMP | sym::L_PAREN => true,
            sym::ATTRIBUTE => self.cursor().sym_at(self.cursor().partner(inner + 1) + 1) == sym::STAR,
            _ if self.member_pointer(inner).is_some() => true,
            name => {
                form == Form::Optional
                    && self.cursor().is_identifier(inner)
                    && matches!(self.ahead(2), sym::R_PAREN | sym::L_BRACKET)
                    && !self.tree.scopes.meaning(self.context, Qualifier::None, name).contains(Meaning::TYPE)
            }
        }
    }

    /// A parameter list and what follows it. With `may_initialize`, the list may be a variable's arguments.
    fn signature(&mut self, declarator: &mut Declarator, may_initialize: bool) -> Parsed<Signature> {
        let after = self.cursor().sym_at(self.cursor().partner(self.at()) + 1);
        let ambiguous = may_initialize && matches!(after, sym::SEMI | sym::COMMA);
        let mut signature = Signature::default();
        self.bump();
        while !self.eat(sym::R_PAREN) {
            if !self.eat(sym::ELLIPSIS) {
                let parameter = self.parameter(false)?;
                if ambiguous && self.is_expression(&parameter.typed, &declarator.name) {
                    return Err(Unknown);
                }
                signature.parameters.push(parameter);
            } else {
                signature.variadic = true;
            }
            if !matches!(self.peek(), sym::R_PAREN | sym::ELLIPSIS) {
                self.expect(sym::COMMA)?;
            }
        }
        if let [only] = &signature.parameters[..]
            && matches!((&only.typed.specifiers.base, &only.typed.declarator.chunks[..]), (BaseType::Void, []))
        {
            signature.parameters.clear();
        }
        loop {
            self.attributes(&mut declarator.attributes)?;
            let symbol = self.peek();
            match symbol {
                sym::NOEXCEPT | sym::THROW => {
                    self.bump();
                    _ = self.group(sym::L_PAREN);
                }
                sym::ARROW => {
                    self.bump();
                    signature.trailing_return = Some(Box::new(self.type_id(Form::Abstract)?));
                    return Ok(signature);
                }
                _ if matches!(symbol, sym::AMP | sym::AMP_AMP) || flag(symbol).is_some() => {
                    signature.is_const |= flag(symbol) == Some(Specifier::CONST);
                    self.bump();
                }
                _ => return Ok(signature),
            }
        }
    }

    /// A function's or template's parameter, with its default argument.
    pub(super) fn parameter(&mut self, in_angles: bool) -> Parsed<Variable> {
        let typed = self.type_id(Form::Optional)?;
        Ok(Variable { typed, initializer: self.default_argument(in_angles)? })
    }

    pub(super) fn default_argument(&mut self, in_angles: bool) -> Parsed<Option<super::Tokens>> {
        let start = self.at();
        if !self.eat(sym::EQUAL) {
            return Ok(None);
        }
        self.read(|cursor| cursor.expression(in_angles))?;
        Ok(Some(start..self.at()))
    }

    /// Whether what has parsed as a parameter of `owner` starts with a value's name, not a type's.
    fn is_expression(&self, parameter: &Typed, owner: &Name) -> bool {
        let BaseType::Named(name) = &parameter.specifiers.base else { return false };
        let spelled_as_type = parameter.specifiers.tokens.start != name.at && name.qualifier == Qualifier::None
            || self.cursor().sym_at(parameter.specifiers.tokens.start) == sym::TYPENAME;
        let meaning = self.tree.scopes.meaning(self.home(owner), name.qualifier, name.sym);
        !spelled_as_type && meaning.contains(Meaning::VALUE) && !(meaning | self.meaning(name)).contains(Meaning::TYPE)
    }
}
