//! Which of the host's symbols is the twin of one of the device's.
//!
//! Both compilers mangle by the Itanium C++ ABI, so most names are equal. Those of internal functions and of lambdas are not, and
//! are compared by their *skeletons*, if each side has only one of that. A lambda counts only inside a class that hdpp has
//! named for it, since the compilers number lambdas differently.

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashMap};

use crate::lower::CROSSING;

/// What the names start with of the namespace in which nvcc puts what is static, and of an unnamed one.
const INTERNAL: &str = "_INTERNAL_";
const UNNAMED: &str = "_GLOBAL__N_";
/// The function whose address stands for `typeid(T)`, up to the name of `T`.
const TYPE: &str = "11__hdpp_typeI";

/// Each identifier, each reference to an earlier part, and each other byte.
fn parts(mut rest: &str) -> impl Iterator<Item = &str> {
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    std::iter::from_fn(move || {
        let until = |end: char| rest.find(end).map_or(1, |at| at + 1);
        let length = match (rest.bytes().next()?, rest.as_bytes().get(1)) {
            (b'1'..=b'9', _) => digits(rest) + rest[..digits(rest)].parse().unwrap_or(0),
            (b'S', Some(b'_' | b'0'..=b'9' | b'A'..=b'Z'))
            | (b'A', Some(b'0'..=b'9'))
            | (b'T', Some(b'_' | b'0'..=b'9'))
            | (b'D', Some(b'v')) => until('_'),
            (b'U', Some(b'l')) | (b'C' | b'D', Some(b'0'..=b'5')) => 2,
            // The number of a lambda, and a literal of a fundamental type.
            (b'E', Some(b'0'..=b'9'))
                if ["_E", "_c", "_4_FUN"].iter().any(|own| rest[1 + digits(&rest[1..])..].starts_with(own)) =>
            {
                until('_')
            }
            (b'L', Some(b'a'..=b'z')) => until('E'),
            _ => 1,
        };
        let part;
        (part, rest) = rest.split_at_checked(length).unwrap_or((rest, ""));
        Some(part)
    })
}

/// The position of the part that this one refers to.
fn reference(part: &str) -> Option<u32> {
    let digits = part.strip_prefix('S')?.strip_suffix('_')?;
    if digits.is_empty() { Some(0) } else { Some(u32::from_str_radix(digits, 36).ok()? + 1) }
}

fn reference_to(position: u32) -> String {
    let places = std::iter::successors(position.checked_sub(1), |rest| Some(rest / 36).filter(|&rest| rest > 0));
    let digits = places.filter_map(|own| char::from_digit(own % 36, 36));
    format!("S{}_", digits.fold(String::new(), |lower, own| format!("{}{lower}", own.to_ascii_uppercase())))
}

/// The name of the type information, if the symbol is what stands for that. Its own name has been one more part to refer to,
/// and so has the namespace in which nvcc puts what is internal.
pub fn type_information(symbol: &str) -> Option<String> {
    let (scope, rest) = symbol.split_once(TYPE)?;
    let (namespace, end) = scope.strip_prefix("_ZN").map_or((None, "Evv"), |own| (Some(own), "EEvv"));
    let part = |own: &str| match reference(own).map(|position| position.checked_sub(1 + u32::from(namespace.is_some())))
    {
        Some(Some(position)) => reference_to(position),
        Some(None) => namespace.unwrap_or_default().into(),
        None => own.into(),
    };
    Some(format!("_ZTI{}", parts(rest.strip_suffix(end)?).map(part).collect::<String>()))
}

/// With `-rdc=true`, nvcc puts the file's name, after its length, in front of an internal variable's.
pub fn without_file(symbol: &str) -> &str {
    let prefixed = symbol.strip_prefix("__nv_static_").and_then(|rest| rest.split_once('_'));
    prefixed.and_then(|(length, rest)| rest.get(length.parse::<usize>().ok()? + 1..)).unwrap_or(symbol)
}

/// The destructor that one of hdpp's members stands for, or else the same name.
pub fn original(symbol: &str) -> String {
    symbol.replace("9__hdpp_D", "D")
}

/// What is the same in the build and in verification, which have different file names.
pub fn in_any_file(symbol: &str) -> String {
    let mut name = original(symbol);
    for prefix in [INTERNAL, UNNAMED] {
        while let Some(at) = name.find(prefix) {
            // The digits before it may end another name, but its own length has two or three.
            let length = |digits: usize| {
                name.get(at.checked_sub(digits)?..at)?.parse::<usize>().ok().filter(|own| at + own <= name.len())
            };
            let Some((digits, length)) =
                [2, 3].into_iter().find_map(|own| Some((own, length(own).filter(|&own| own > 24)?)))
            else {
                break;
            };
            name.replace_range(at - digits..at + length, "1_");
        }
    }
    name
}

/// Its parts, less those that nest, number or tag the others, and less the references to parts and to template parameters.
fn skeleton(symbol: &str) -> Vec<&str> {
    let is_kept = |own: &&str| match own.as_bytes() {
        [b'S' | b'T', .., b'_'] | [b'E', ..] | b"N" | b"L" | b"_" | b"B" | b"5cxx11" => false,
        // Each compiler takes another form of a constructor for the scope of what is in it.
        [b'C' | b'D', b'0'..=b'5'] => false,
        // clang has its own names for a closure type and for its static function.
        b"Ul" | b"v" | b"4_FUN" | b"8__invoke" => false,
        _ => !own.contains(INTERNAL) && !own.contains("$_"),
    };
    // The numbers in a thunk's name are no lengths.
    let own = super::thunks::target(symbol).map_or(symbol.len(), |target| target.len() - "_Z".len());
    let (adjustments, rest) = symbol.split_at(symbol.len() - own);
    let destructor = ["D0Ev", "D1Ev", "D2Ev"].into_iter().find(|own| symbol.ends_with(own));
    parts(rest).filter(is_kept).chain([adjustments]).chain(destructor).collect()
}

fn by_skeleton<'s>(symbols: impl Iterator<Item = &'s str>) -> HashMap<Vec<&'s str>, BTreeSet<&'s str>> {
    let mut all = HashMap::<_, BTreeSet<_>>::new();
    symbols.for_each(|own| _ = all.entry(skeleton(own)).or_default().insert(own));
    all
}

/// For each of the device's symbols, the name that the host would have for it. `host` is the unit's assembly.
pub fn twins(symbols: &[&str], host: &str) -> Vec<Option<String>> {
    let symbols: Vec<_> = symbols.iter().copied().map(original).collect();
    let of_device = by_skeleton(symbols.iter().map(String::as_str));
    let of_host = LazyCell::new(|| {
        let after =
            |start: &'static str| host.lines().filter_map(move |line| line.strip_prefix(start)?.split_once(','));
        // gcc also gives a function the name that an earlier ABI had for it.
        let (renamed, aliases): (HashMap<_, _>, HashMap<_, _>) =
            after("\t.set\t").partition(|own| skeleton(own.0) == skeleton(own.1.trim()));
        by_skeleton(after("\t.type\t").chain(aliases).map(|own| own.0).filter(|own| !renamed.contains_key(own)))
    });
    let twin = |name: &String| {
        let own = skeleton(name);
        let has_lambda = parts(name).any(|own| own == "Ul");
        if name.starts_with('$') || has_lambda && !name.contains(CROSSING) {
            return None;
        }
        let alike =
            (has_lambda || name.contains(INTERNAL) || name.contains(UNNAMED)).then(|| of_host.get(&own)).flatten();
        let only = alike.filter(|all| all.len() == 1 && of_device[&own].len() == 1).and_then(BTreeSet::first);
        Some(only.map_or(name.clone(), |own| own.to_string()))
    };
    symbols.iter().map(twin).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_type_has_the_name_that_it_would_have_alone() {
        let pairs = [
            ("N2ns1PINS0_1QEPS2_EE", "N2ns1PINS_1QEPS1_EE"),
            ("N3S1_1AILi10EA12_S0_S10_EE", "N3S1_1AILi10EA12_S_SZ_EE"),
            ("i", "i"),
        ];
        for (argument, alone) in pairs {
            assert_eq!(type_information(&format!("_Z{TYPE}{argument}Evv")).unwrap(), format!("_ZTI{alone}"));
        }
        assert_eq!(type_information(&format!("_ZN11_INTERNAL_a{TYPE}1PI1QS2_EEEvv")).unwrap(), "_ZTI1PI1QS0_E");
    }

    #[test]
    fn a_lambda_has_a_twin_only_inside_a_class_that_is_named_for_it() {
        let named = |number: &str| format!("_ZZZZ4mainENKUlvE{number}_clEvEN16{CROSSING}74makeEvENUliE_4_FUNEi");
        let host = format!(
            "\t.type\t_ZL2sti, @function\n\t.type\t{}, @function\n\t.type\t_ZZ4mainENUliE_4_FUNEi, @function\n",
            named("3")
        );
        let symbols = [
            "_ZN34_INTERNAL_c2de202b_4_a_cu_cac274792stEi",
            &named(""),
            "_ZZ4mainENUliE_4_FUNEi",
            "_ZN1A9__hdpp_D0Ev",
            "$str",
        ];
        assert_eq!(
            twins(&symbols, &host),
            [Some("_ZL2sti".into()), Some(named("3")), None, Some("_ZN1AD0Ev".into()), None]
        );
    }

    #[test]
    fn a_static_function_is_the_same_whatever_its_file_is_called() {
        assert_eq!(
            in_any_file("_ZN34_INTERNAL_c2de202b_4_a_cu_cac274792stEi"),
            in_any_file("_ZN39_INTERNAL_00000000_9_probe_cup_cac274792stEi")
        );
    }
}
