//! The values of literals ([lex.literal]), as far as the preprocessor needs them.

/// An integer literal's value, and whether it is written as unsigned.
pub fn integer(spelling: &[u8]) -> Result<(u128, bool), String> {
    let (radix, rest) = match spelling {
        [b'0', b'x' | b'X', rest @ ..] => (16, rest),
        [b'0', b'b' | b'B', rest @ ..] => (2, rest),
        [b'0', ..] => (8, spelling),
        _ => (10, spelling),
    };
    let length = rest.iter().take_while(|&&byte| char::from(byte).is_digit(radix) || byte == b'\'').count();
    let (digits, suffix) = rest.split_at(length);
    let suffix = suffix.to_ascii_lowercase();
    let size = suffix.strip_prefix(b"u").or(suffix.strip_suffix(b"u"));
    if digits.is_empty() || !matches!(size.unwrap_or(&suffix), b"" | b"l" | b"ll" | b"z") {
        return Err(format!("`{}` is not an integer", String::from_utf8_lossy(spelling)));
    }
    let digits = digits.iter().filter_map(|&byte| char::from(byte).to_digit(radix));
    Ok((digits.fold(0u128, |value, digit| value.wrapping_mul(radix.into()).wrapping_add(digit.into())), size.is_some()))
}

/// A character or string literal's encoding prefix and the text between its quotes.
pub fn split_quoted(spelling: &[u8]) -> (&[u8], &[u8]) {
    let open = spelling.iter().position(|byte| matches!(byte, b'"' | b'\'')).unwrap_or(0);
    let close = spelling.iter().rposition(|&byte| byte == spelling[open]).unwrap_or(0);
    (&spelling[..open], spelling.get(open + 1..close).unwrap_or_default())
}

/// The code units of the text between a literal's quotes: UTF-8 bytes, or whole characters if `wide`.
pub fn code_units(mut text: &[u8], wide: bool) -> Vec<u32> {
    fn number(text: &mut &[u8], radix: u32, most: usize) -> u32 {
        let digits = text.iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
        let (count, value) = digits.fold((0, 0u32), |(n, value), digit| (n + 1, value.wrapping_mul(radix) | digit));
        *text = &text[count..];
        value
    }
    let mut units = Vec::new();
    while let [first, rest @ ..] = text {
        match (first, rest) {
            (b'\\', [b'0'..=b'7', ..]) => {
                text = rest;
                units.push(number(&mut text, 8, 3));
            }
            (b'\\', [escape, rest @ ..]) => {
                text = rest;
                match escape {
                    b'x' => units.push(number(&mut text, 16, usize::MAX)),
                    b'u' | b'U' => {
                        let value = number(&mut text, 16, if *escape == b'u' { 4 } else { 8 });
                        match char::from_u32(value).filter(|_| !wide) {
                            Some(character) => units.extend(character.to_string().bytes().map(u32::from)),
                            None => units.push(value),
                        }
                    }
                    _ => {
                        let simple = b"abtnvfre".iter().position(|letter| letter == escape);
                        units.push(simple.map_or(*escape, |index| b"\x07\x08\t\n\x0b\x0c\r\x1b"[index]).into());
                    }
                }
            }
            _ => {
                let head = text[..text.len().min(4)].utf8_chunks().next();
                let character = head.filter(|_| wide).and_then(|chunk| chunk.valid().chars().next());
                units.push(character.map_or(u32::from(*first), u32::from));
                text = &text[character.map_or(1, char::len_utf8)..];
            }
        }
    }
    units
}

/// The bytes that a narrow string literal stands for.
pub fn string(spelling: &[u8]) -> Vec<u8> {
    match split_quoted(spelling) {
        ([.., b'R'], raw) => {
            let frame = raw.iter().position(|&byte| byte == b'(').map_or(0, |open| open + 1);
            raw[frame..raw.len() - frame].to_vec()
        }
        (_, text) => code_units(text, false).into_iter().map(|unit| unit as u8).collect(),
    }
}
