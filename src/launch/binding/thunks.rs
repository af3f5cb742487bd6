//! Thunks, which adjust `this` before a virtual function. nvcc drops those of a class that no kernel constructs, but its
//! front end has listed them, and a thunk's name says what it does.

use std::fmt::Write;

/// An adjustment of a pointer: a fixed one, and one that its virtual table holds at an offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Adjustment {
    fixed: i64,
    in_table: Option<i64>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Thunk<'l> {
    pub name: &'l str,
    pub target: String,
    /// The address of a result comes before it.
    position_of_this: usize,
    of_this: Adjustment,
    of_result: Option<Adjustment>,
}

fn adjustment(text: &mut &str) -> Option<Adjustment> {
    let kind = text.chars().next()?;
    *text = &text[1..];
    let mut number = || {
        let digits;
        (digits, *text) = text.split_once('_')?;
        digits.replace('n', "-").parse().ok()
    };
    let fixed = number()?;
    match kind {
        'h' => Some(Adjustment { fixed, in_table: None }),
        'v' => Some(Adjustment { fixed, in_table: Some(number()?) }),
        _ => None,
    }
}

/// The adjustments of `this` and of the result, and the function that is called between them.
fn parsed(name: &str) -> Option<(Adjustment, Option<Adjustment>, String)> {
    let rest =
        name.strip_prefix("_ZT").filter(|own| own.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_'))?;
    let (mut target, is_covariant) = (rest.strip_prefix('c').unwrap_or(rest), rest.starts_with('c'));
    let (of_this, of_result) =
        (adjustment(&mut target)?, if is_covariant { Some(adjustment(&mut target)?) } else { None });
    Some((of_this, of_result, format!("_Z{target}")))
}

/// The function that it calls, if the symbol is a thunk's.
pub fn target(symbol: &str) -> Option<String> {
    parsed(symbol).map(|own| own.2)
}

/// Those that the listing defines.
pub fn thunks(listing: &str) -> Vec<Thunk<'_>> {
    let thunk = |(at, _): (usize, _)| {
        let (name, rest) = listing[at + 1..].split_once('(')?;
        let (of_this, of_result, target) = parsed(name)?;
        let parameters = rest.split(['{', ';']).next()?.split([',', ')']);
        let position_of_this = parameters.take(2).position(|own| own.trim_end().ends_with("this"))?;
        Some(Thunk { name, target, position_of_this, of_this, of_result })
    };
    let starts = listing.match_indices(" _ZT").chain(listing.match_indices("*_ZT"));
    starts.filter_map(thunk).collect()
}

/// A parameter or a result, as `.param .align 8 .b8 NAME[24]` declares it.
pub struct Parameter {
    /// What stands before its name.
    pub kind: String,
    pub length: Option<usize>,
}

impl Parameter {
    fn declaration(&self, name: &str) -> String {
        format!("{} {name}{}", self.kind, self.length.map_or(String::new(), |own| format!("[{own}]")))
    }

    /// `change` acts on `%word`, if it is a pointer.
    fn copy(&self, from: &str, to: &str, change: &str) -> String {
        let ty = self.kind.rsplit(' ').next().unwrap_or_default();
        match self.length {
            Some(length) => (0..length)
                .map(|at| format!("ld.param.u8 %byte, [{from}+{at}]; st.param.b8 [{to}+{at}], %byte;\n"))
                .collect(),
            None if ty.ends_with("64") => {
                format!("ld.param.b64 %word, [{from}]; {change} st.param.b64 [{to}], %word;\n")
            }
            None if ty.ends_with("32") => format!("ld.param.b32 %half, [{from}]; st.param.b32 [{to}], %half;\n"),
            None => format!("ld.param{ty} %byte, [{from}]; st.param{ty} [{to}], %byte;\n"),
        }
    }
}

impl Thunk<'_> {
    /// Its PTX, if it is to call the function with this name, result and parameters.
    pub fn text(&self, callee: &str, result: Option<&Parameter>, parameters: &[Parameter]) -> String {
        let by_table = |guard: &str, own: Adjustment| {
            let loads = |at| {
                format!(
                    "{guard} ld.u64 %step, [%word]; {guard} ld.u64 %step, [%step+{at}]; {guard} add.s64 %word, %word, %step;"
                )
            };
            own.in_table.map(loads).unwrap_or_default()
        };
        let list = |name: &str, item: &dyn Fn(&Parameter, &str) -> String| {
            parameters
                .iter()
                .enumerate()
                .map(|(at, own)| item(own, &format!("{name}{at}")))
                .collect::<Vec<_>>()
                .join(", ")
        };
        let returned = result.map(|own| format!("({})", own.declaration("result"))).unwrap_or_default();
        let mut text = format!(".func {returned} {}({})\n{{\n", self.name, list("given", &Parameter::declaration));
        text += ".reg .b64 %word, %step; .reg .b32 %half; .reg .b16 %byte; .reg .pred %exists;\n{\n";
        let of_this = format!("add.s64 %word, %word, {}; {}", self.of_this.fixed, by_table("", self.of_this));
        for (at, own) in parameters.iter().enumerate() {
            let (passed, change) = (format!("passed{at}"), if at == self.position_of_this { &*of_this } else { "" });
            _ = write!(text, "{};\n{}", own.declaration(&passed), own.copy(&format!("given{at}"), &passed, change));
        }
        let arguments = list("passed", &|_, name| name.into());
        let of_result = self.of_result.map(|own| {
            format!(
                "setp.ne.u64 %exists, %word, 0; {} @%exists add.s64 %word, %word, {};",
                by_table("@%exists", own),
                own.fixed
            )
        });
        text += &match result {
            Some(own) => format!(
                "{};\ncall.uni (returned), {callee}, ({arguments});\n{}",
                own.declaration("returned"),
                own.copy("returned", "result", &of_result.unwrap_or_default())
            ),
            None => format!("call.uni {callee}, ({arguments});\n"),
        };
        text + "}\nret;\n}\n"
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_definition_counts_and_says_where_this_is() {
        let listing = "void _ZThn16_N1D1gEv(struct Big *, struct D *const);\nvoid _ZThn16_N1D1gEv( struct Big *__T4,  struct D *this){ }\n\
                       struct E *_ZTcv0_n24_h8_N1E1fEi( struct E *this, int x){ }\nconst long _ZTV1D[4] = {0};";
        let found: Vec<_> = thunks(listing)
            .into_iter()
            .map(|own| (own.target, own.position_of_this, own.of_this, own.of_result))
            .collect();
        let [fixed, by_table] =
            [|fixed| Adjustment { fixed, in_table: None }, |at| Adjustment { fixed: 0, in_table: Some(at) }];
        assert_eq!(
            found,
            [("_ZN1D1gEv".into(), 1, fixed(-16), None), ("_ZN1E1fEi".into(), 0, by_table(-24), Some(fixed(8)))]
        );
    }
}
