//! Constructs that nvcc takes in device code, and then gets wrong.

use super::Emitter;
use crate::cuda::site::{AsmOperand, Site, Switch, Tail};
use crate::syntax::ast::{At, Span};

impl Emitter<'_> {
    /// The condition is mapped to the first value of its range, in a type that is wider than any condition's. So an
    /// empty range can have a label that nothing matches.
    pub(super) fn case_ranges(&mut self, site: &Site, Switch { condition: (condition, name), labels }: &Switch) {
        let (mut open, mut close) = ("static_cast< ::__hdpp::Wide>((".to_owned(), "))".to_owned());
        for (position, &(first, last)) in labels.iter().enumerate() {
            let Some(last) = last else {
                self.edits.wrap(first, "static_cast< ::__hdpp::Wide>(", ")");
                continue;
            };
            open.insert_str(0, "::__hdpp::first_of_range(");
            close += &format!(", {}, {})", self.spell(first), self.spell(last));
            self.edits.wrap(first.start..last.end, "::__hdpp::range_label(", &format!(", {position})"));
            self.edits.replace(first.end..last.start, ",");
        }
        let Some(name) = *name else { return self.edits.wrap(*condition, &open, &close) };
        self.edits.insert_after(site.span.end - 1, "}");
        self.edits.replace(site.at..site.at + 2, "{");
        self.edits.replace(Span::token(condition.end), &format!("; switch ({open}{}{close})", self.word(name)));
    }

    /// A class cannot ask for its own offsets, so one with the same members says how many bytes each instantiation needs.
    pub(super) fn pad_tail(&mut self, brace: At, Tail { bases, members, most }: &Tail) {
        let mut text = format!(
            "struct __hdpp_Twin {} {{ __hdpp_Twin();",
            bases.map_or(String::new(), |own| format!(": {}", self.spell(own)))
        );
        let mut ends = Vec::new();
        for &(name, overlaps) in members {
            let ty = format!("decltype({})", self.word(name));
            text += &format!(" {} {ty} __hdpp_{name};", if overlaps { "[[no_unique_address]]" } else { "" });
            ends.extend(
                overlaps.then(|| {
                    format!("__is_empty({ty}) && __builtin_offsetof(__hdpp_Twin, __hdpp_{name}) + sizeof({ty})")
                }),
            );
        }
        text += " };";
        for byte in 0..*most {
            let tests: Vec<_> = ends
                .iter()
                .map(|end| format!("({end} > ::__hdpp::overlap::End<__hdpp_Twin>::offset + {byte})"))
                .collect();
            text += &format!(" char : !__is_empty(__hdpp_Twin) && ({}) ? 8 : 0;", tests.join(" || "));
        }
        let quiet = "_Pragma(\"nv_diagnostic push\") _Pragma(\"nv_diag_suppress 1427\")";
        self.edits.insert_before(brace, &format!("{quiet} {text} _Pragma(\"nv_diagnostic pop\")"));
    }

    /// The declaration is followed by an object whose destructor calls the function.
    pub(super) fn cleanup(&mut self, variable: At, attribute: Span, statement: Span) {
        let function = self.spell((attribute.start + 2..attribute.end - 1).into());
        let call = format!("{function}(&{})", self.word(variable));
        self.edits.append(
            statement.end - 1,
            &format!("const auto &__hdpp_cleanup_{variable} = ::__hdpp::at_exit([&] {{ {call}; }});"),
        );
        // Several variables may share the attribute.
        if !self.edits.is_removed(attribute.start) {
            self.edits.replace(attribute, "__unused__");
        }
    }

    /// The operands become those of a comma. A tied output is written at the end, when all inputs have been read.
    pub(super) fn empty_asm(&mut self, span: Span, operands: &[AsmOperand]) {
        let is_tied = |operand: &&AsmOperand| operands.iter().any(|input| input.output == Some(operand.value));
        let (mut done, mut text) = (span.start, String::new());
        for operand in operands.iter().filter(|operand| !is_tied(operand)) {
            text +=
                &operand.output.map_or("(void)((".into(), |output| format!("::__hdpp::tie({}, (", self.spell(output)));
            self.edits.replace(done..operand.value.start, &std::mem::replace(&mut text, ")), ".into()));
            done = operand.value.end;
        }
        self.edits.replace(done..span.end, &format!("{text}void()"));
    }

    pub(super) fn uncounted_array(&mut self, site: &Site, element: Option<Span>, is_constexpr: bool) {
        // A placement form is no constant expression.
        if is_constexpr {
            self.edits.wrap(site.span, &format!("(::__hdpp::is_constant() ? {} :", self.spell(site.span)), ")");
        }
        let allocator = element.map_or("void".into(), |element| self.spell(element));
        self.edits.insert_before(site.at, if element.is_some() { "::" } else { "" });
        self.edits.insert_after(site.at, &format!("(::__hdpp::arrays::Of<{allocator}>{{}})"));
    }
}
