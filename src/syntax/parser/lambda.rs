//! Lambda expressions ([expr.prim.lambda]).
//!
//! Invariant: the body is parsed at once, so that a pattern around the lambda learns of the packs in it.

use super::attribute::AttributeList;
use super::declarator::Doubt;
use super::{Parser, ensure};
use crate::outline::{Meaning, Parsed, flag};
use crate::source::sym;
use crate::syntax::ast::{
    Capture, CaptureBy, Condition, Cv, Function, FunctionBody, Initializer, Lambda, Operator, Prototype, Specifier,
    Unqualified,
};

impl<'a> Parser<'_, 'a> {
    pub(super) fn lambda(&mut self) -> Parsed<&'a Lambda<'a>> {
        let name = self.simple_name(Unqualified::Operator(Operator::Call), self.at());
        (self.context.is_local, self.context.class) = (true, None);
        let (default, captures) = self.enclosed(sym::L_BRACKET, Self::captures)?;
        for capture in captures.iter().filter(|capture| !matches!(capture.initializer, Initializer::None)) {
            self.bind(capture.name, Meaning::VALUE, capture.packs.is_some());
        }
        let mut attributes = AttributeList::new();
        self.attributes(&mut attributes)?;
        let written = (self.peek() == sym::LESS).then(|| self.template_head()).transpose()?;
        self.attributes(&mut attributes)?;
        let mark = self.invented.len();
        let (parameters, variadic) =
            if self.peek() == sym::L_PAREN { self.parameters(Doubt::None)? } else { (&[][..], false) };
        let head = self.with_invented(self.slice(written.as_slice()), name, mark).first();
        let specifiers = self.lambda_specifiers(&mut attributes)?;
        let cv = if specifiers.intersects(Specifier::MUTABLE | Specifier::STATIC) { Cv::empty() } else { Cv::CONST };
        let prototype = Prototype { cv, ..self.prototype(parameters, variadic, &mut attributes)? };
        let requires = self.requires_clause()?;
        ensure(self.peek() == sym::L_BRACE)?;
        let function = Function {
            name,
            prototype: self.alloc(prototype),
            specifiers,
            is_final: false,
            explicit: Condition::Absent,
            attributes: self.slice(&attributes),
            requires,
            declarator_end: self.at(),
            body: FunctionBody::Defined(self.lazy_body()?),
        };
        Ok(self.alloc(Lambda { default, captures, head, function: self.alloc(function) }))
    }

    fn lambda_specifiers(&mut self, attributes: &mut AttributeList<'a>) -> Parsed<Specifier> {
        let mut specifiers = Specifier::empty();
        loop {
            self.attributes(attributes)?;
            let Some(flag) = flag(self.peek()) else { return Ok(specifiers) };
            specifiers |= flag;
            self.bump();
        }
    }

    fn captures(&mut self) -> Parsed<(Option<CaptureBy>, &'a [Capture<'a>])> {
        let default = match (self.peek(), self.ahead(1)) {
            (sym::EQUAL, _) => Some(CaptureBy::Copy),
            (sym::AMP, sym::COMMA | sym::R_BRACKET) => Some(CaptureBy::Reference),
            _ => None,
        };
        if default.is_some() {
            self.bump();
            self.eat(sym::COMMA);
        }
        Ok((default, if self.peek() == sym::R_BRACKET { &[] } else { self.separated(Self::capture)? }))
    }

    fn capture(&mut self) -> Parsed<Capture<'a>> {
        if matches!(self.peek(), sym::STAR | sym::THIS) {
            let by = if self.eat(sym::STAR) { CaptureBy::Copy } else { CaptureBy::Reference };
            let at = self.at();
            self.expect(sym::THIS)?;
            return Ok(Capture { by, name: sym::THIS, at, initializer: Initializer::None, packs: None });
        }
        let mark = self.unexpanded.len();
        let by = if self.eat(sym::AMP) { CaptureBy::Reference } else { CaptureBy::Copy };
        let declares_pack = self.eat(sym::ELLIPSIS);
        let (name, at) = self.identifier()?;
        let initializer = self.initializer()?;
        if let Initializer::None = initializer {
            self.mention(name);
        }
        let packs = (declares_pack || self.eat(sym::ELLIPSIS)).then(|| self.expand(mark));
        Ok(Capture { by, name, at, initializer, packs })
    }
}
