//! Classes that `#pragma hdpp host_only(NAME)` keeps out of device code.
//!
//! A name matches a class whose qualified name ends in it. Without template arguments it matches all
//! specializations. Pointers and references to such a class are allowed.

use super::{Checker, Rule, Within};
use crate::pp::Unit;
use crate::sema::model::{Subobject, Ty};
use crate::sema::uses::{Construct, Use, Used};

pub const HOST_ONLY_TYPE: Rule = Rule::error(
    "host-only-type",
    "Device code has a value of a class that `#pragma hdpp host_only` names, or of one that contains it.",
    "pass the device only what it needs of it, such as a pointer to the data",
);

fn without_spaces(text: &str) -> String {
    text.split_whitespace().collect()
}

pub(super) fn names(unit: &Unit) -> Vec<String> {
    let operand = |text: String| Some(text.strip_prefix("#pragmahdpphost_only(")?.strip_suffix(')')?.to_owned());
    unit.marks
        .iter()
        .filter(|mark| unit.sources.names.get(mark.text).starts_with(b"#pragma hdpp"))
        .filter_map(|mark| operand(without_spaces(&unit.sources.names.text(mark.text))))
        .collect()
}

impl<'a> Checker<'_, 'a> {
    pub(super) fn check_host_only(&mut self, within: Within<'a>, used: &Use<'a>) {
        let Used::Construct(Construct::Object(ty)) = used.what else { return };
        if !self.host_only.is_empty()
            && self.is_device_code(within)
            && let Some(mut path) = self.host_only_path(ty)
        {
            path.push(format!("`{}`", self.analysis.sema.show_type(ty)));
            path.reverse();
            let message = format!(
                "`{}` runs on the device, but has a host-only value: {}",
                self.name(within.function),
                path.join(" > ")
            );
            self.report_in(within, &HOST_ONLY_TYPE, used.at, message, Vec::new());
        }
    }

    /// The bases and members that lead to a host-only class, innermost first.
    fn host_only_path(&self, ty: Ty<'a>) -> Option<Vec<String>> {
        let (sema, class) = (self.analysis.sema, ty.innermost().class()?);
        let full = format!("::{}", without_spaces(&sema.show_type(sema.class_type(class))));
        let template = class.specializes().and_then(|_| full.split('<').next()).unwrap_or(&full);
        let is_named = |name: &String| {
            [&*full, template]
                .iter()
                .any(|own| own == name || own.strip_suffix(name.as_str()).is_some_and(|rest| rest.ends_with("::")))
        };
        if self.host_only.iter().any(is_named) {
            return Some(Vec::new());
        }
        sema.subobjects(class).ok()?.into_iter().find_map(|(subobject, inner)| {
            let mut path = crate::with_stack(|| self.host_only_path(inner))?;
            path.push(match subobject {
                Subobject::Field(field) => format!(
                    "member `{}` of type `{}`",
                    String::from_utf8_lossy(sema.text(field.name)),
                    sema.show_type(inner)
                ),
                _ => format!("base `{}`", sema.show_type(inner)),
            });
            Some(path)
        })
    }
}
