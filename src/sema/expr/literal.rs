//! The types and values of literals ([lex.literal]).
//!
//! Invariant: a suffix is the language's, GNU's, or that of a literal operator which the unit could declare.
//! Any other is undecided.

use crate::lex::literal::{code_units, split_quoted};
use crate::sema::prelude::*;
use Fundamental::*;

/// A literal, and its user-defined suffix.
type Literal<'a> = (&'a Expr<'a>, Option<Symbol>);

impl<'a> Sema<'a> {
    /// A number, a character or adjacent strings. With a suffix, the expression is the cooked value ([lex.ext]).
    pub(in crate::sema) fn literal(&self, expr: &ast::Expr<'a>) -> Answer<Literal<'a>> {
        match expr.kind {
            ast::ExprKind::Number => self.number_literal(expr.at),
            ast::ExprKind::Character => self.character_literal(expr.at),
            ast::ExprKind::String => self.adjacent_strings(expr.span),
            _ => undecided(expr.at, "this is no literal"),
        }
    }

    /// An ordinary string literal for `bytes`, which lack the final null.
    pub(in crate::sema) fn string_literal(&self, bytes: &[u8], at: At) -> &'a Expr<'a> {
        self.string_of(bytes.iter().map(|&byte| byte.into()).collect(), Char, at)
    }

    fn string_of(&self, mut units: Vec<u32>, character: Fundamental, at: At) -> &'a Expr<'a> {
        units.push(0);
        let ty = self.array(self.ty(character).with(Cv::CONST), Bound::Known(units.len() as u64));
        self.lvalue(ExprKind::String(self.slice(&units)), ty, at)
    }

    fn user_suffix(&self, suffix: &[u8], at: At) -> Answer<Option<Symbol>> {
        match suffix {
            [] => Ok(None),
            _ if let Some(Key::Literal(symbol)) = self.syntax.literal_key(suffix) => Ok(Some(symbol)),
            _ => undecided(at, "this literal's suffix is not known"),
        }
    }

    fn number_literal(&self, at: At) -> Answer<Literal<'a>> {
        let number = Number::split(self.spelling(at)).or_undecided(at, "this number is not understood")?;
        if number.is_floating { self.floating_literal(&number, at) } else { self.integer_literal(&number, at) }
    }

    /// [lex.icon]
    fn integer_literal(&self, number: &Number, at: At) -> Answer<Literal<'a>> {
        let value = number.integer().or_undecided(at, "this integer is not understood");
        let suffix = number.suffix.to_ascii_lowercase();
        let unsigned = suffix.strip_prefix(b"u").or(suffix.strip_suffix(b"u"));
        let ranks: &[_] = match unsigned.unwrap_or(&suffix) {
            b"" => &[(Int, UnsignedInt), (Long, UnsignedLong)],
            b"l" | b"z" => &[(Long, UnsignedLong)],
            b"ll" => &[(LongLong, UnsignedLongLong)],
            _ => {
                // A literal operator template may take more digits than any type holds.
                let cooked = self.integer(value.map_or(0, i128::from), self.ty(UnsignedLongLong), at);
                return Ok((cooked, self.user_suffix(number.suffix, at)?));
            }
        };
        let value = i128::from(value?);
        let is_allowed = |ty: Fundamental| {
            if ty.is_signed() { unsigned.is_none() } else { unsigned.is_some() || number.radix != 10 }
        };
        let mut types = ranks.iter().flat_map(|&(signed, unsigned)| [signed, unsigned]);
        let ty = self.ty(types.find(|&ty| is_allowed(ty) && ty.wrap(value) == value).unwrap_or(UnsignedLongLong));
        Ok((if value == 0 { self.prvalue(ExprKind::ZeroLiteral, ty, at) } else { self.integer(value, ty, at) }, None))
    }

    /// [lex.fcon]
    fn floating_literal(&self, number: &Number, at: At) -> Answer<Literal<'a>> {
        let suffix = number.suffix.to_ascii_lowercase();
        let real = |suffix: &[u8]| match suffix {
            b"" | b"f64" | b"f32x" => Some(Double),
            b"f" | b"f32" => Some(Float),
            b"l" | b"w" | b"f64x" => Some(LongDouble),
            b"q" | b"f128" => Some(Float128),
            b"f16" => Some(Float16),
            _ => None,
        };
        // GNU's imaginary literals, but for the suffixes that `<complex>` defines.
        if let [size @ .., b'i' | b'j'] | [b'j', size @ ..] = &suffix[..]
            && suffix != b"i"
            && let Some(part) = real(size)
        {
            return Ok((self.opaque_number(self.intern(Type::Complex(self.ty(part))), at), None));
        }
        let (ty, suffix) = match real(&suffix) {
            Some(ty) => (ty, None),
            None => (LongDouble, self.user_suffix(number.suffix, at)?),
        };
        let value = number.floating(ty == Float).or_undecided(at, "this number is not understood")?;
        let is_past_double = ty > Double && (value.is_infinite() || value == 0.0 && !number.is_zero());
        if is_past_double {
            return Ok((self.opaque_number(self.ty(ty), at), suffix));
        }
        Ok((self.prvalue(ExprKind::Constant(Constant::Float(value.to_bits())), self.ty(ty), at), suffix))
    }

    /// A literal that no [`Constant`] holds. As a builtin with no name, it is undecided if it is evaluated.
    fn opaque_number(&self, ty: Ty<'a>, at: At) -> &'a Expr<'a> {
        self.prvalue(ExprKind::Builtin(sym::EMPTY, &[]), ty, at)
    }

    /// The type of the code units that an encoding prefix asks for.
    fn encoding(&self, prefix: &[u8]) -> Fundamental {
        match prefix.strip_suffix(b"R").unwrap_or(prefix) {
            b"u8" if self.is_cxx20() => Char8,
            b"u" => Char16,
            b"U" => Char32,
            b"L" => WideChar,
            _ => Char,
        }
    }

    /// [lex.ccon]
    fn character_literal(&self, at: At) -> Answer<Literal<'a>> {
        let (prefix, text, suffix) = quoted_parts(self.spelling(at));
        let ty = self.encoding(prefix);
        let (value, ty) = match code_units(text, ty.size() > 1)[..] {
            [unit] => (unit, ty),
            ref units @ [_, ..] if prefix.is_empty() => {
                (units.iter().fold(0, |value, unit| value << 8 | unit & 0xff), Int)
            }
            _ => return undecided(at, "this character is not understood"),
        };
        Ok((self.integer(ty.wrap(value.into()), self.ty(ty), at), self.user_suffix(suffix, at)?))
    }

    /// One piece's prefix or suffix holds for them all ([lex.string]).
    fn adjacent_strings(&self, span: ast::Span) -> Answer<Literal<'a>> {
        let pieces: List<_> = (span.start..span.end).map(|at| quoted_parts(self.spelling(at))).collect();
        let ty = pieces.iter().map(|(prefix, ..)| self.encoding(prefix)).max().unwrap_or(Char);
        let suffix = pieces.iter().map(|&(.., suffix)| suffix).find(|suffix| !suffix.is_empty());
        let mut units = Vec::new();
        for (prefix, text, _) in pieces {
            let characters =
                if prefix.ends_with(b"R") { raw_units(text, ty.size() > 1) } else { code_units(text, ty.size() > 1) };
            for unit in characters {
                match char::from_u32(unit).filter(|_| ty == Char16) {
                    Some(character) => {
                        units.extend(character.encode_utf16(&mut [0; 2]).iter().map(|&half| u32::from(half)))
                    }
                    None => units.push(unit),
                }
            }
        }
        Ok((self.string_of(units, ty, span.start), self.user_suffix(suffix.unwrap_or_default(), span.start)?))
    }
}

/// The prefix, the text between the quotes, and the suffix.
fn quoted_parts(spelling: &[u8]) -> (&[u8], &[u8], &[u8]) {
    let (prefix, text) = split_quoted(spelling);
    (prefix, text, spelling.get(prefix.len() + text.len() + 2..).unwrap_or_default())
}

/// The code units within `delimiter(…)delimiter`.
fn raw_units(text: &[u8], is_wide: bool) -> Vec<u32> {
    let frame = text.iter().position(|&byte| byte == b'(').map_or(0, |open| open + 1);
    let inner = text.get(frame..text.len() - frame).unwrap_or_default();
    if is_wide {
        String::from_utf8_lossy(inner).chars().map(u32::from).collect()
    } else {
        inner.iter().map(|&byte| byte.into()).collect()
    }
}

/// A pp-number, taken apart.
struct Number<'t> {
    radix: u32,
    /// With its point, but without its prefix and separators.
    digits: String,
    exponent: i32,
    is_floating: bool,
    suffix: &'t [u8],
}

impl<'t> Number<'t> {
    fn split(spelling: &'t [u8]) -> Option<Self> {
        let (radix, mut rest) = match spelling {
            [b'0', b'x' | b'X', rest @ ..] => (16, rest),
            [b'0', b'b' | b'B', rest @ ..] => (2, rest),
            _ => (10, spelling),
        };
        let take = |rest: &mut &'t [u8], radix| {
            let length = rest
                .iter()
                .take_while(|&&byte| char::from(byte).is_digit(radix) || matches!(byte, b'.' | b'\''))
                .count();
            let taken = rest.split_off(..length).unwrap_or_default();
            taken.iter().filter(|&&byte| byte != b'\'').map(|&byte| char::from(byte)).collect::<String>()
        };
        let digits = take(&mut rest, radix);
        let mut exponent = None;
        if let [marker, signed @ ..] = rest
            && marker.to_ascii_lowercase() == if radix == 16 { b'p' } else { b'e' }
            && let [b'+' | b'-', b'0'..=b'9', ..] | [b'0'..=b'9', ..] = signed
        {
            rest = if signed[0].is_ascii_digit() { signed } else { &signed[1..] };
            let magnitude = take(&mut rest, 10).parse::<u32>().ok()?.min(1 << 20) as i32;
            exponent = Some(if signed[0] == b'-' { -magnitude } else { magnitude });
        }
        let is_floating = exponent.is_some() || digits.contains('.');
        let radix = if radix == 10 && !is_floating && digits.starts_with('0') { 8 } else { radix };
        Some(Self { radix, digits, exponent: exponent.unwrap_or(0), is_floating, suffix: rest })
    }

    fn is_zero(&self) -> bool {
        self.digits.bytes().all(|digit| matches!(digit, b'0' | b'.'))
    }

    fn integer(&self) -> Option<u64> {
        u64::from_str_radix(&self.digits, self.radix).ok()
    }

    /// Rounded to `float` if `is_single`, and else to `double`.
    fn floating(&self, is_single: bool) -> Option<f64> {
        if self.radix == 10 {
            let text = format!("{}e{}", self.digits, self.exponent);
            return if is_single { text.parse::<f32>().ok().map(f64::from) } else { text.parse().ok() };
        }
        let (whole, fraction) = self.digits.split_once('.').unwrap_or((&self.digits, ""));
        let fraction = fraction.trim_end_matches('0');
        let mantissa = u128::from_str_radix(&format!("0{whole}{fraction}"), 16).ok()?;
        let exponent =
            self.exponent.saturating_sub_unsigned(u32::try_from(4 * fraction.len()).ok()?).clamp(-2000, 2000);
        // In two steps, since the power alone may be out of range.
        let value = mantissa as f64 * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2);
        Some(if is_single { (value as f32).into() } else { value })
    }
}
