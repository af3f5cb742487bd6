//! Variables that code fills on the device. Each is raw memory, in which the declaration constructs it:
//!
//! ```text
//! static auto table = make();
//!
//! auto probe = [&] { auto table = make(); return Is<Types<decltype(table)>>(); };
//! typedef decltype(probe())::type::type T;
//! struct Static { static auto &storage() { static StorageOf<T> own; return own; } static T &get() { … } };
//! auto &table = Static::get();
//! if (Once filling{Static::storage()}) ::new (Place{filling.object}) T([&]() -> T { return make(); }());
//! ```
//!
//! The probe only gives the type, and is never called.

use super::Emitter;
use super::targets::HOST_DEVICE;
use crate::cuda::Side;
use crate::cuda::site::{Filling, Initial, Kind, LocalStatic, LocalStatics, Site};
use crate::source::sym;
use crate::syntax::ast::{At, Span};

const STATICS: &str = "::__hdpp::statics::";

/// The class that finds the local static whose name is at this token.
pub(super) fn finder(at: At) -> String {
    format!("__hdpp_Static{at}")
}

/// The members of a class that finds a variable of the type `ty`. `storage` is its memory, unless that is its own.
pub(super) fn finding(ty: &str, filling: Filling, storage: Option<String>) -> String {
    let (guard, place) = if filling.is_thread_local {
        let layout = format!("sizeof({STATICS}Box<{ty}>), alignof({STATICS}Box<{ty}>)");
        (format!("static char key; return ::__hdpp::threads::Filling(&key, {layout});"), "find().object")
    } else {
        let own = || format!("static {STATICS}StorageOf<{ty}> own; return (own);");
        (storage.map_or_else(own, |storage| format!("return {storage};")), "find().bytes")
    };
    let reference = if filling.is_thread_local { "" } else { "&" };
    format!(
        "static {HOST_DEVICE} auto {reference}find() {{ {guard} }} static {HOST_DEVICE} auto &get() {{ return {STATICS}value_at<{ty}>({place}); }}"
    )
}

/// What stands before and after the initializer, in the statement that fills the variable if nothing has.
/// `first` is the initializer's first token, after any `=`; `is_copy` says that there is one.
pub(super) fn filling(
    ty: &str,
    class: &str,
    how: Filling,
    first: crate::source::Symbol,
    is_copy: bool,
) -> (String, String) {
    let guard = if how.is_thread_local { "auto".into() } else { format!("{STATICS}Once") };
    let destroys = if how.destroys {
        format!(" __hdpp_filling.fresh->destroy = {STATICS}destroy_at<{ty}>;")
    } else {
        String::new()
    };
    let (open, close) = match first {
        sym::EMPTY if how.is_boxed => (format!("{STATICS}Box<{ty}>"), ""),
        _ if how.is_boxed => (format!("{STATICS}Box<{ty}>{{"), "}"),
        _ if is_copy => (format!("{ty}([&]() -> {ty} {{ return"), "; }())"),
        _ => (ty.into(), ""),
    };
    let test = if how.is_thread_local { format!("= {class}::find()") } else { format!("{{{class}::find()}}") };
    (
        format!("if ({guard} __hdpp_filling {test}) {{ ::new ({STATICS}Place{{(void *)__hdpp_filling.object}}) {open}"),
        format!("{close};{destroys} }}"),
    )
}

impl Emitter<'_> {
    fn static_name(&self, statics: &LocalStatics, number: u64) -> String {
        self.name_with(number, statics.is_per_unit, &statics.arguments)
    }

    /// In the host pass, it tells the runtime where the variables are. In the other, it takes along the edits within it.
    pub(super) fn local_statics(&mut self, site: &Site) {
        let Kind::LocalStatics(statics) = &site.kind else { return };
        let (span, unit) = (site.span, self.index.unit);
        let name = |variable: &LocalStatic| unit.spell(variable.at..variable.at + 1);
        if self.side == Side::Host {
            for (variable, number) in statics.variables.iter().filter_map(|own| Some((own, own.number?))) {
                let facts = format!("{}, {}, {}", name(variable), variable.is_constant, variable.has_pointers);
                let known =
                    format!("::__hdpp::records::Known<{}, {facts}>::passed();", self.static_name(statics, number));
                self.edits.append(span.end - 1, &known);
            }
            return;
        }
        let is_storage = |&at: &At| {
            at < statics.variables[0].at
                && (matches!(
                    unit.tokens[at as usize].sym,
                    sym::STATIC | sym::THREAD_LOCAL | sym::GNU_THREAD | sym::CONSTINIT
                ))
        };
        span.tokens().filter(is_storage).for_each(|at| self.edits.remove(Span::token(at)));
        let (before, after) = self.edits.take_around(span);
        let types: Vec<_> = statics.variables.iter().map(|own| format!("decltype({})", name(own))).collect();
        let probe = format!("__hdpp_probe{}", span.start);
        let mut text = format!(
            "{before} auto {probe} = [&] {{ {} return {STATICS}Is<{STATICS}Types<{}> >(); }}; (void){probe};",
            self.edits.spell(unit, span.tokens()),
            types.join(", ")
        );
        let mut done = span.start;
        for (position, variable) in statics.variables.iter().enumerate() {
            let (ty, class) = (format!("__hdpp_Type{}", variable.at), finder(variable.at));
            let storage = variable
                .number
                .map(|own| format!("::__hdpp::mirrors::of_local<{}, {ty}>()", self.static_name(statics, own)));
            text += &format!(
                " typedef typename decltype({probe}())::type::{}type {ty}; struct {class} {{ {} }}; ",
                "rest::".repeat(position),
                finding(&ty, variable.filling, storage)
            );
            let (Initial::Copy(tokens) | Initial::Direct(tokens)) = variable.initial else {
                let (open, close) = filling(&ty, &class, variable.filling, sym::EMPTY, false);
                text += &format!("{open}{close} [[gnu::unused]] auto &{} = {class}::get();", name(variable));
                continue;
            };
            let (first, is_copy) =
                (unit.tokens[tokens.start as usize].sym, matches!(variable.initial, Initial::Copy(_)));
            let (open, close) = filling(&ty, &class, variable.filling, first, is_copy);
            // The initializer may name the variable. Finding a thread's own would make it seem filled.
            let reference = format!("[[gnu::unused]] auto &{} = {class}::get();", name(variable));
            let [early, late] = if variable.filling.is_thread_local { ["", &reference] } else { [&reference, ""] };
            self.edits.erase(done..tokens.start);
            self.edits.insert_first(done, &format!("{text} {early} {open}"));
            (text, done) = (format!("{close} {late}"), tokens.end);
        }
        self.edits.erase(done..span.end);
        self.edits.insert_first(done, &format!("{text}{after}"));
    }
}
