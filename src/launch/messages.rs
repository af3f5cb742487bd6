//! Reading what nvcc prints.

use memchr::memmem;

/// The warnings about a call from a host-device function to a host function, `constexpr` or not.
pub const WRONG_SIDE: [&str; 4] = ["20011", "20013", "20014", "20015"];

/// What nvcc says of a variable-length array in device code.
const VARIABLE_LENGTH: &str = "expression must have a constant value";

/// A line and the indented or blank lines under it.
fn blocks(text: &[u8]) -> Vec<&[u8]> {
    let starts = memchr::memchr_iter(b'\n', text).map(|at| at + 1);
    let starts = starts.filter(|&at| text.get(at).is_some_and(|byte| !byte.is_ascii_whitespace()));
    let bounds: Vec<usize> = [0].into_iter().chain(starts).chain([text.len()]).collect();
    bounds.windows(2).map(|pair| &text[pair[0]..pair[1]]).collect()
}

fn contains(text: &[u8], part: &str) -> bool {
    memmem::find(text, part.as_bytes()).is_some()
}

fn is_wrong_side(block: &[u8]) -> bool {
    let heading = block.split(|&byte| byte == b'\n').next().unwrap_or_default();
    WRONG_SIDE.iter().any(|number| contains(heading, &format!(" #{number}-D: ")))
}

pub fn warns_of_wrong_side(text: &[u8]) -> bool {
    blocks(text).into_iter().any(is_wrong_side)
}

/// Drops the warning that a defaulted member's target is ignored, since nvcc infers one that works. The
/// warnings of wrong-side calls go too if they `are_settled`.
pub fn without_harmless_warnings(text: &[u8], are_settled: bool) -> Vec<u8> {
    let is_harmless = |block: &[u8]| contains(block, " warning #20012-D: ") || are_settled && is_wrong_side(block);
    let mut kept: Vec<&[u8]> = blocks(text).into_iter().filter(|block| !is_harmless(block)).collect();
    if !kept.iter().any(|block| contains(block, "warning #")) {
        kept.retain(|block| !block.starts_with(b"Remark: The warnings can be suppressed"));
    }
    kept.concat()
}

/// Whether a message is about what may run on the device, so that other edits could silence it.
pub fn concerns_the_device(message: &[u8]) -> bool {
    ["device code", "__device__", "__global__", "device function", "hdpp_", "execution space", VARIABLE_LENGTH]
        .iter()
        .any(|part| contains(message, part))
}

pub fn has_error_about_the_device(text: &[u8]) -> bool {
    text.split(|&byte| byte == b'\n')
        .any(|line| (contains(line, "error") || contains(line, "Error")) && concerns_the_device(line))
}

/// Whether nvcc has refused a lambda for having no written target.
pub fn refuses_lambda(text: &[u8]) -> bool {
    contains(text, "closure type for a lambda")
        || contains(text, "__host__ function(\"operator()\")") && contains(text, "lambda")
}

/// Whether an error may come from ranking overloads without regard to targets.
pub fn may_need_steering(text: &[u8]) -> bool {
    has_error_about_the_device(text) || contains(text, "error: more than one ")
}

pub fn first_error(text: &[u8]) -> Option<String> {
    String::from_utf8_lossy(text).lines().find(|line| line.contains("error")).map(Into::into)
}

pub fn lacks_device_definition(text: &[u8]) -> bool {
    blocks(text).into_iter().any(|block| block.starts_with(b"nvlink") && contains(block, "Undefined reference"))
}

/// The last identifier, less template arguments, of the name in `identifier "a::b<int> " is undefined in device code`.
pub fn undefined_name(words: &str) -> Option<&str> {
    let name = words.strip_prefix("identifier \"")?.strip_suffix("\" is undefined in device code")?;
    let mut depth = 0;
    let mut is_outside = |&(_, byte): &(usize, u8)| {
        depth += i32::from(byte == b'>') - i32::from(byte == b'<');
        depth == 0 && !matches!(byte, b'<' | b' ')
    };
    let (last, _) = name.bytes().enumerate().rfind(&mut is_outside)?;
    name.get(..=last)?.rsplit(':').next()
}

/// The line and words of each error that nvcc places in `file`.
pub fn errors_in(file: &str, text: &[u8]) -> Vec<(u32, String)> {
    let error = |line: &str| {
        let (number, rest) = line.strip_prefix(file)?.strip_prefix('(')?.split_once("): ")?;
        let (severity, words) = rest.split_once(": ")?;
        severity.to_lowercase().contains("error").then_some((number.parse().ok()?, words.to_owned()))
    };
    String::from_utf8_lossy(text).lines().filter_map(error).collect()
}
