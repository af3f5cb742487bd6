//! A lambda moves into `make`, a host-device member of a local class, whose parameters are the variables that it names:
//!
//! ```text
//! [=](int i) { out[i] = 1; }
//! [&]() { struct M { static HD auto make(decltype(out) &out) { return [out](int i) { out[i] = 1; }; } }; return M::make(out); }()
//! ```
//!
//! For a kernel's name, the result is converted to a class that derives from the closure type and can be named.

use super::Emitter;
use super::targets::HOST_DEVICE;
use crate::cuda::site::{Closure, Kind, LocalClass, Place, Site, Sort, TemplateArgument, This};
use crate::source::Symbol;
use crate::syntax::ast::Span;

/// What the name starts with of the class around a crossing lambda. Its identity follows.
pub const CROSSING: &str = "__hdpp_Crossing";

impl Emitter<'_> {
    pub(super) fn text(&self, name: Symbol) -> String {
        self.index.unit.sources.names.text(name).into()
    }

    pub(super) fn closure(&mut self, span: Span, closure: &Closure) {
        if matches!(closure.place, Place::Before { .. }) {
            return;
        }
        let (mut types, mut parameters, mut arguments, mut captures) =
            (self.declared_type_aliases(&closure.declared_types), Vec::new(), Vec::new(), Vec::new());
        let (mut packs, mut pack_arguments) = (Vec::new(), Vec::new());
        for local in &closure.locals {
            let (name, dots) = (self.text(local.name), if local.is_pack { "..." } else { "" });
            let argument = format!("::__hdpp::closures::as_declared<decltype({name})>({name}){dots}");
            if local.is_pack {
                // In `decltype(x) &...x`, nvcc takes each `x` but the first for the new one. So a pack changes its name twice.
                packs.push(format!("decltype({name}) &...__hdpp_{name}"));
                pack_arguments.push(argument);
                parameters.push(format!("decltype(__hdpp_{name}) ...{name}"));
                arguments.push(format!("__hdpp_{name}..."));
            } else {
                parameters.push(format!("decltype({name}) &{name}"));
                arguments.push(argument);
            }
            captures.extend(
                local.is_implicit.then(|| format!("{}{name}{dots}", if closure.is_by_reference { "&" } else { "" })),
            );
        }
        if let Some(this) = &closure.this {
            let object = if closure.is_nested { "+__hdpp_this" } else { "this" };
            types += &format!("using __hdpp_This = decltype({object}); ");
            parameters.push("__hdpp_This __hdpp_this".into());
            arguments.push(object.into());
            captures.extend(this.is_implicit.then(|| "__hdpp_this".into()));
        }
        let target = if closure.runs_on_device { HOST_DEVICE } else { "" };
        let specifier = if closure.is_stateless && self.cplusplus >= 201703 { "constexpr" } else { "" };
        let class = if closure.is_crossing {
            format!("{CROSSING}{}", self.index.identity(span.start))
        } else {
            "__hdpp_Lambda".into()
        };
        let made = format!("{class}::make({})", arguments.join(", "));
        let made = if closure.is_emitted { format!("::__hdpp::emitted::call({made}, 0)") } else { made };
        let kept = match closure.is_converted && parameters.is_empty() {
            true => format!(
                "static __attribute__((used)) {HOST_DEVICE} void keep() {{ (void)&keep; ::__hdpp::sharing::keep_conversion(make(), 0); }}"
            ),
            false => String::new(),
        };
        let result = match &closure.arguments {
            Some(arguments) => format!("::__hdpp::closures::named<{}>({made})", self.name_of(span, arguments)),
            None => made,
        };
        let constants = self.repeated_constants(&closure.constants);
        let before = format!(
            "[{}]({}) {{ {types}struct {class} {{ static {target} {specifier} auto make({}) {{ {constants}return",
            if closure.place == Place::Namespace { "" } else { "&" },
            packs.join(", "),
            parameters.join(", ")
        );
        self.edits.wrap(span, &before, &format!("; }} {kept} }}; return {result}; }}({})", pack_arguments.join(", ")));
        if let Some((default, has_more)) = closure.default {
            self.edits.replace(default..default + 1 + u32::from(has_more && captures.is_empty()), &captures.join(", "));
        }
        self.replace_declared_types(&closure.declared_types);
        closure.this.iter().filter(|_| !closure.is_nested).for_each(|this| self.this(this, closure.body));
        if let Some(result) = &closure.host_result {
            let value = if result.is_empty() { String::new() } else { format!("return ({result})0;") };
            self.edits.replace_whole(closure.body, &format!("{{ __builtin_trap(); {value} }}"));
        }
    }

    /// nvcc lets no lambda of a local class read a constant of the function around that.
    pub(super) fn repeated_constants(&self, constants: &[Symbol]) -> String {
        let repeated = |name: String| {
            format!("constexpr auto __hdpp_{name} = {name}; [[gnu::unused]] constexpr auto {name} = __hdpp_{name}; ")
        };
        constants.iter().map(|&name| repeated(self.text(name))).collect()
    }

    /// A parameter has another `decltype` than the variable that it stands for.
    pub(super) fn declared_type_aliases(&self, types: &[(Span, Symbol)]) -> String {
        let alias = |(position, &(_, name))| format!("using __hdpp_Type{position} = decltype({}); ", self.text(name));
        types.iter().enumerate().map(alias).collect()
    }

    pub(super) fn replace_declared_types(&mut self, types: &[(Span, Symbol)]) {
        for (position, &(specifier, _)) in types.iter().enumerate() {
            self.edits.replace(specifier, &format!("__hdpp_Type{position}"));
        }
    }

    /// The class moves into another, and its name goes to one that derives from it.
    pub(super) fn local_class(&mut self, span: Span, class: &LocalClass) {
        let (outer, name) =
            (format!("__hdpp_Local{}", self.index.identity(span.start)), class.name.map(|name| self.text(name)));
        let inner = name.clone().unwrap_or("Unnamed".into());
        let alias = name.unwrap_or(format!("{outer}_"));
        if class.name.is_none() {
            self.edits.insert_after(span.start, &inner);
        }
        let (own, form) =
            (self.name_of(span, &class.arguments), if class.is_aggregate { "Aggregate" } else { "Class" });
        let after = format!(
            "; }}; ::__hdpp::closures::bind<{own}, typename {outer}::{inner}>(); using {alias} = ::__hdpp::closures::{form}<{own}>; {}",
            if class.has_declarator { &alias } else { "" }
        );
        self.edits.wrap(span, &format!("struct {outer} {{"), &after);
    }

    /// In `make` there is no `this`, so a parameter stands for it.
    pub(super) fn this(&mut self, this: &This, body: Span) {
        if let Some(copy) = this.copy {
            self.edits.replace(copy, "__hdpp_object = *__hdpp_this");
            self.edits.insert_after(
                body.start,
                "[[gnu::unused]] auto *const __hdpp_this = __builtin_addressof(__hdpp_object);",
            );
        }
        this.captures.iter().for_each(|&at| self.edits.replace(Span::token(at), "__hdpp_this = __hdpp_this"));
        this.keywords.iter().for_each(|&at| self.edits.replace(Span::token(at), "(+__hdpp_this)"));
        // As part of the name, it stays within whatever else is wrapped around that.
        for &at in &this.members {
            self.edits.insert_last(at, "__hdpp_this->");
        }
    }

    /// A type that is the same in both passes, and another for each lambda and each instantiation of one.
    pub(super) fn name_of(&self, span: Span, arguments: &[TemplateArgument]) -> String {
        self.name_with(self.index.identity(span.start), true, arguments)
    }

    pub(super) fn name_with(&self, number: u64, is_per_unit: bool, arguments: &[TemplateArgument]) -> String {
        let mut name = format!(
            "::__hdpp::closures::Name<{number}ull{}",
            if is_per_unit { ", ::__hdpp::closures::Unit" } else { "" }
        );
        for &TemplateArgument { name: own, sort, is_pack } in arguments {
            let (own, dots) = (self.text(own), if is_pack { "..." } else { "" });
            let argument = match sort {
                Sort::Type => own,
                Sort::Value => format!("::__hdpp::closures::Value<decltype({own}), {own}>"),
                Sort::Template => format!("::__hdpp::closures::Template<{own}>"),
                Sort::TypeOf => format!("decltype({own})"),
            };
            name += &format!(", ::__hdpp::closures::Pack<{argument}{dots} >");
        }
        name + " >"
    }

    /// Default arguments and member initializers run on the device too, so there `make` stands before the declaration. As
    /// a template, a member has its result before the class is complete. The lambda takes along the edits within it.
    pub(super) fn hoist_closure(&mut self, site: &Site) {
        let Kind::Closure(closure) = &site.kind else { return };
        let Place::Before { declaration, is_member, is_static } = closure.place else { return };
        let (name, inside) = (format!("__hdpp_lambda_{}", site.at), site.at + 1..site.span.end - 1);
        let last = self.edits.by_token.get(&inside.end).map_or("", |edit| &edit.before);
        let lambda = format!("[ {} {last}}}", self.edits.spell(self.index.unit, inside));
        let specifier = if self.cplusplus >= 201703 && closure.is_stateless { "constexpr" } else { "" };
        let (head, storage) =
            (if is_member { "template <int = 0>" } else { "inline" }, if is_static { "static" } else { "" });
        self.edits.insert_first(
            declaration,
            &format!("{head} {storage} {HOST_DEVICE} {specifier} auto {name}() {{ return {lambda}; }}"),
        );
        self.edits.replace_whole(site.span, &format!("{name}()"));
    }
}
