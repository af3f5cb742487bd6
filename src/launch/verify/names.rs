//! Matching the symbols in nvcc's output with the resolver's names.

use cpp_demangle::{DemangleOptions, Symbol};

/// With its qualifiers and template arguments, but without its parameters.
pub fn demangled(symbol: &str) -> String {
    let options = DemangleOptions::new().no_params().no_return_type();
    let name = Symbol::new(symbol).ok().filter(|_| symbol.starts_with("_Z"));
    name.and_then(|name| name.demangle_with_options(&options).ok()).unwrap_or(symbol.into())
}

/// Whether the symbol is a function's, and so has parameters.
pub fn is_function(symbol: &str) -> bool {
    let whole = Symbol::new(symbol).ok().and_then(|name| name.demangle().ok());
    !symbol.starts_with("_ZT")
        && whole.is_some_and(|whole| whole.trim_end_matches([' ', '&']).trim_end_matches(" const").ends_with(')'))
}

/// The last identifier of a name, which is all that two ways to print it are sure to share. It is `operator` for each operator.
pub fn unqualified(name: &str) -> &str {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let (mut depth, mut last, mut rest) = (0, "", name);
    while let Some(first) = rest.chars().next() {
        let length = if is_word(first) { rest.find(|c| !is_word(c)).unwrap_or(rest.len()) } else { first.len_utf8() };
        depth += i32::from("<([{".contains(first)) - i32::from(">)]}".contains(first));
        if depth == 0 && is_word(first) {
            last = &rest[..length];
        }
        rest = if last == "operator" { "" } else { &rest[length..] };
    }
    last
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_symbol_and_a_printed_name_have_one_last_identifier() {
        let pairs = [
            ("_Z2thIiET_S0_", "th<int>"),
            ("_ZN1DD1Ev", "D::~D"),
            ("_ZNSolsEi", "std::ostream::operator<<"),
            ("rand", "rand"),
        ];
        for (symbol, printed) in pairs {
            assert_eq!(unqualified(&demangled(symbol)), unqualified(printed));
        }
        assert_eq!(unqualified("(anonymous namespace)::A<B<1>>::f<int>"), "f");
        assert!(is_function("_ZNK1A1fEv") && !is_function("_ZZ1fvE1x") && !is_function("_ZTV1A"));
    }
}
