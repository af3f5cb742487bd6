//! Edits that call the device's runtime: for type information and vector types, and to keep a class's special members.

use super::Emitter;
use super::targets::HOST_DEVICE;
use crate::cuda::site::Visited;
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
            format!("typedef ::__hdpp::Used<&::__hdpp::sharing::keep_destructor<{}> > __hdpp_kept;", self.word(name))
        };
        let text = format!(
            "public: {kept} __hdpp_D1() {{ typedef typename ::__hdpp::Bare<decltype(*this)>::type __hdpp_Self; this->__hdpp_Self::~__hdpp_Self(); \
             (void)&__hdpp_Self::__hdpp_D0; }} \
             {kept} __hdpp_D0() {{ __hdpp_D1(); ::__hdpp::sharing::deallocate(this, 0, 0); }} {}",
            template.map(instantiates).unwrap_or_default()
        );
        self.edits.insert_before(brace, &text);
    }

    /// A member that makes an object has the host compiler emit the constructor.
    pub(super) fn kept_constructor(&mut self, brace: At, class: At) {
        let body = format!("(void)&__hdpp_make; return ::new {};", self.word(class));
        self.edits
            .insert_before(brace, &format!("public: static __attribute__((used)) void *__hdpp_make() {{ {body} }}"));
    }

    /// The alias comes to mean the element's type under another name.
    pub(super) fn vector_alias(&mut self, name: At, attribute: Span, semicolon: At) {
        let (own, bytes) = (self.word(name), self.spell((attribute.start + 1..attribute.end).into()));
        self.edits.replace(Span::token(name), &format!("__hdpp_{own}"));
        self.edits.replace(attribute, "__unused__");
        self.edits.append(semicolon, &format!("typedef ::__hdpp::vectors::Vector<__hdpp_{own}, {bytes}> {own};"));
    }
}
