//! Edits that call the device's runtime: for type information, vector types, and why a kernel stops.

use super::Emitter;
use super::loops::quoted;
use super::targets::HOST_DEVICE;
use crate::cuda::site::{Kind, Site, Visited};
use crate::lex::{self, literal};
use crate::source::sym;
use crate::syntax::ast::{At, Span};

impl Emitter<'_> {
    pub(super) fn type_information(&mut self, span: Span, has_object: bool) {
        let (function, close) = match has_object {
            true => ("of_object< ::std::type_info>(", ")"),
            false => ("of< ::std::type_info, __typeof__", ">()"),
        };
        self.edits.replace(Span::token(span.start), &format!("::__hdpp::types::{function}"));
        self.edits.insert_after(span.end - 1, close);
    }

    pub(super) fn visited_class(&mut self, brace: At, Visited { is_virtual, bases }: &Visited) {
        let visit = |&(ty, is_public, is_pack): &(Span, bool, bool)| {
            format!(
                ", ::__hdpp::inspection::base(search, static_cast<const {} *>(this), {is_public}, 0){}",
                self.spell(ty),
                if is_pack { "..." } else { "" }
            )
        };
        let body = format!(
            "::__hdpp::inspection::meet(search, this); const int all[] = {{0{}}}; (void)all;",
            bases.iter().map(visit).collect::<String>()
        );
        let keyword = if *is_virtual { "virtual" } else { "" };
        self.edits.insert_before(
            brace,
            &format!(
                "public: {keyword} {HOST_DEVICE} void __hdpp_visit(::__hdpp::search::Search &search) const {{ {body} }}"
            ),
        );
    }

    /// The members stand for the destructor's two symbols, and name each other so that neither seems unused.
    /// `template` is the name of a class that has to instantiate them.
    pub(super) fn kept_destructor(&mut self, brace: At, template: Option<At>) {
        let kept = format!("__attribute__((used)) {HOST_DEVICE} void");
        let instantiates = |name| {
            format!(
                "typedef ::__hdpp::Used<&::__hdpp::sharing::keep_destructor<{}> > __hdpp_kept;",
                self.spell(Span::token(name))
            )
        };
        let text = format!(
            "public: {kept} __hdpp_D1() {{ typedef typename ::__hdpp::Bare<decltype(*this)>::type __hdpp_Self; this->__hdpp_Self::~__hdpp_Self(); \
             (void)&__hdpp_Self::__hdpp_D0; }} \
             {kept} __hdpp_D0() {{ __hdpp_D1(); ::__hdpp::sharing::deallocate(this, 0, 0); }} {}",
            template.map(instantiates).unwrap_or_default()
        );
        self.edits.insert_before(brace, &text);
    }

    /// The alias comes to mean the element's type under another name.
    pub(super) fn vector_alias(&mut self, name: At, attribute: Span, semicolon: At) {
        let (own, bytes) = (self.spell(Span::token(name)), self.spell((attribute.start + 1..attribute.end).into()));
        self.edits.replace(Span::token(name), &format!("__hdpp_{own}"));
        self.edits.replace(attribute, "__unused__");
        self.edits.append(semicolon, &format!("typedef ::__hdpp::vectors::Vector<__hdpp_{own}, {bytes}> {own};"));
    }

    /// The call that stops the kernel at a `throw`, or at the call of a function that does not return.
    pub(super) fn stop(&self, site: &Site) -> String {
        let (unit, names) = (self.index.unit, &self.index.unit.sources.names);
        let cause = match site.kind {
            Kind::DeadEnd { cause, .. } => cause - u32::from(unit.tokens[cause as usize].sym == sym::L_PAREN),
            Kind::Throw(_) | Kind::NoReturn { .. } => site.at,
            _ => {
                return format!(
                    "::__hdpp::failure::stop({} \": the device cannot do this\")",
                    self.place_literal(site.at)
                );
            }
        };
        let (word, rest) = (unit.spell(cause..cause + 1), cause + 1..site.span.end);
        let is_name = |&at: &At| {
            !matches!(unit.tokens[at as usize].sym, sym::SEMI | sym::L_PAREN | sym::L_BRACE | sym::COLON | sym::R_PAREN)
        };
        let what = match word.strip_prefix("__throw_") {
            Some(class) => format!("std::{} is thrown", class.trim_end_matches("_fmt")),
            None if word == "throw" => {
                let start = rest.clone().find(|&at| unit.tokens[at as usize].sym != sym::L_PAREN).unwrap_or(rest.end);
                let class = unit.spell(start..(start..rest.end).find(|at| !is_name(at)).unwrap_or(rest.end));
                format!("{} is thrown", if class.is_empty() { "an exception" } else { &class })
            }
            None => format!("`{word}` is called"),
        };
        let detail = rest.rev().find(|&at| unit.tokens[at as usize].kind == lex::Kind::String);
        let detail = detail.map(|at| literal::string(names.get(unit.tokens[at as usize].sym))).unwrap_or_default();
        // What follows a format's first conversion means nothing without the arguments.
        let detail =
            String::from_utf8_lossy(detail.split(|&byte| byte == b'%').next().unwrap_or_default()).into_owned();
        let detail = Some(detail.trim_end_matches("(which is ").trim())
            .filter(|own| own.len() > 3)
            .map(|own| format!(" ({own})"));
        let text = format!(": {what}{}", detail.unwrap_or_default());
        format!("::__hdpp::failure::stop({} {})", self.place_literal(cause), quoted(text.as_bytes()))
    }
}
