//! Fitting C++ names, places and sentences into 100 columns.
//!
//! A name that is too long loses what tells the least first: the qualifiers in its arguments and parameters, then its
//! most deeply nested arguments, then its own qualifier, then its parameters, and at last its middle.

use std::fmt::{self, Write};

use anstyle::{AnsiColor, Style};

use crate::cuda::{FunctionTarget, Preference, Side};

pub const WIDTH: usize = 100;
/// The most that a table gives to a file's name.
const FILE_WIDTH: usize = 28;

pub fn width(text: &str) -> usize {
    text.chars().count()
}

/// `name` in at most `limit` columns.
pub fn shorten(name: &str, limit: usize) -> String {
    const DEEPEST: usize = 8;
    if width(name) <= limit {
        return name.into();
    }
    let (brief, bare) = (unqualify(name, 1), || elide(&unqualify(name, 0), 0));
    let forms = [usize::MAX].into_iter().chain((0..DEEPEST).rev()).map(|depth| elide(&brief, depth));
    let shortest = || without_parameters(&bare());
    let last = [&bare as &dyn Fn() -> String, &|| without_parameters(&elide(&brief, 0)), &shortest];
    forms.chain(last.into_iter().map(|form| form())).find(|form| width(form) <= limit).unwrap_or_else(|| {
        let bare: Vec<char> = shortest().chars().collect();
        let kept = limit.saturating_sub(3);
        bare[..kept / 2].iter().chain(&['.'; 3]).chain(&bare[bare.len() - kept.div_ceil(2)..]).collect()
    })
}

/// Replaces what stands between the last parentheses with `...`, if that is shorter.
fn without_parameters(name: &str) -> String {
    let (close, mut depth) = (name.rfind(')').unwrap_or_default(), 1);
    let open = name[..close].rfind(|c| {
        depth += i32::from(c == ')') - i32::from(c == '(');
        depth == 0
    });
    let open = open.filter(|open| close - open > "(...".len() && !name[close..].contains("::"));
    open.map_or_else(|| name.into(), |open| format!("{}(...{}", &name[..open], &name[close..]))
}

/// Drops the leading qualifiers of the names that come after at least `brackets` opening brackets.
fn unqualify(name: &str, brackets: usize) -> String {
    let (mut text, mut opened, mut rest) = (String::new(), 0, name);
    while let Some((piece, after)) = rest.split_once("::") {
        opened += piece.matches(['<', '(', '{']).count();
        let before = piece.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_');
        // A class stays if it has template arguments, or if this is a pointer to its member.
        if opened >= brackets && before != piece && !after.starts_with('*') {
            text += before;
        } else {
            text.extend([piece, "::"]);
        }
        rest = after;
    }
    text + rest
}

/// Replaces the template arguments that are nested more than `kept` deep with `...`.
pub fn elide(name: &str, kept: usize) -> String {
    let (mut text, mut depth) = (String::new(), 0usize);
    for (at, c) in name.char_indices() {
        let is_operator = || {
            let before = &name[..at];
            before.ends_with('-') || before.trim_end_matches(['<', '=', '>']).ends_with("operator")
        };
        // `operator==<int>` and `operator><int>` have arguments; `operator<<` has none.
        let opens = c == '<' && (!is_operator() || name[..at].ends_with(['=', '>']));
        if c == '>' && !is_operator() {
            depth = depth.saturating_sub(1);
        }
        if depth <= kept {
            text.push(c);
        }
        if opens {
            text += if depth == kept { "..." } else { "" };
            depth += 1;
        }
    }
    text
}

/// `FILE:LINE`, with as many of the file's folders as fit.
pub fn short_place(file: &str, line: u32) -> String {
    let tails = || file.match_indices('/').map(|(slash, _)| &file[slash..]);
    match tails().find(|tail| width(tail) + 3 <= FILE_WIDTH).or(tails().next_back()) {
        Some(tail) if width(file) > FILE_WIDTH => format!("...{tail}:{line}"),
        _ => format!("{file}:{line}"),
    }
}

/// Writes `lead`, then `text` in lines that all start in the column after it.
pub fn wrap(out: &mut dyn Write, lead: &str, text: &str) -> fmt::Result {
    let indent = width(lead);
    let room = WIDTH.saturating_sub(indent).max(20);
    out.write_str(lead)?;
    let mut rest = text;
    while let Some((limit, next)) = rest.char_indices().nth(room) {
        let line = &rest[..limit];
        let space = if next == ' ' { Some(limit) } else { line.rfind(' ').filter(|&at| at > limit / 3) };
        let end = space.or(line.rfind("::").map(|at| at + 2)).unwrap_or(limit);
        write!(out, "{}\n{:indent$}", &rest[..end], "")?;
        rest = rest[end..].trim_start();
    }
    writeln!(out, "{rest}")
}

/// As in "1 call" and "2 calls".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The terminal's colour for a target. Whoever prints removes it where it is unwanted.
pub fn style(target: Option<FunctionTarget>) -> Style {
    Style::new().fg_color(target.map(|target| match target {
        FunctionTarget::Host => AnsiColor::Yellow.into(),
        FunctionTarget::Device => AnsiColor::Green.into(),
        FunctionTarget::HostDevice => AnsiColor::Cyan.into(),
        FunctionTarget::Kernel => AnsiColor::Magenta.into(),
        FunctionTarget::Invalid => AnsiColor::Red.into(),
    }))
}

impl fmt::Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Host => "host",
            Self::Device => "device",
        })
    }
}

impl fmt::Display for FunctionTarget {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Host => "host",
            Self::Device => "device",
            Self::HostDevice => "host-device",
            Self::Kernel => "kernel",
            Self::Invalid => "invalid",
        })
    }
}

impl fmt::Display for Preference {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Never => "never",
            Self::WrongSide => "wrong-side",
            Self::HostDevice => "host-device",
            Self::SameSide => "same-side",
            Self::Native => "native",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_deepest_arguments_go_first() {
        let name = "f<pair<vector<unsigned long>, int>>(int)";
        assert_eq!(shorten(name, 40), name);
        assert_eq!(shorten(name, 39), "f<pair<vector<...>, int>>(int)");
        assert_eq!(shorten(name, 12), "f<...>(int)");
        assert_eq!(shorten(name, 8), "f<...nt)");
    }

    #[test]
    fn inner_qualifiers_go_before_arguments() {
        let name = "ns::f<a::b::Box<a::X>::Inner>(int a::X::*)";
        assert_eq!(shorten(name, 40), "ns::f<Box<X>::Inner>(int X::*)");
        assert_eq!(shorten(name, 16), "f<...>(int X::*)");
    }

    #[test]
    fn parameters_go_before_the_name() {
        let name = "ns::Tile<32>::reduce(const Block &, void (*)(int)) const";
        assert_eq!(shorten(name, 36), "ns::Tile<...>::reduce(...) const");
        assert_eq!(shorten(name, 30), "Tile<...>::reduce(...) const");
    }

    #[test]
    fn operators_are_no_brackets() {
        assert_eq!(elide("A<int>::operator<<(B<int>)", 0), "A<...>::operator<<(B<...>)");
        assert_eq!(elide("operator<=><int>(B<int>)", 0), "operator<=><...>(B<...>)");
        assert_eq!(elide("operator< <int>(A<&B::operator->>)", 0), "operator< <...>(A<...>)");
    }
}
