//! What hdpp adds to the host's code so that it acts around each launch: it sets the device's limits, and keeps the mirrored
//! variables alike.
//!
//! nvcc's stub registers each device variable under the address of a host variable. Those of mirrors are taken over here,
//! since the stub spells the very variable that each stands for.

use std::fmt::Write;

use memchr::memmem;

use super::Settings;
use crate::cuda::runtime::{Mirror, Runtime};
use crate::lex;
use crate::toolchain::embedded_header;

/// The runtime's functions that `host_launches.h` stands in front of, and those that `host_references.h` does.
const HOOKED: &str = "cudaDeviceSetLimit cudaLaunchKernel cudaLaunchKernel_ptsz __cudaLaunchKernel __cudaLaunchKernel_ptsz \
    cudaLaunchCooperativeKernel cudaLaunchCooperativeKernel_ptsz cudaLaunchKernelExC cudaLaunchKernelExC_ptsz cudaGraphLaunch \
    cudaGraphLaunch_ptsz cudaDeviceSynchronize cudaEventSynchronize cudaStreamSynchronize cudaStreamSynchronize_ptsz cudaMemcpy \
    cudaMemcpy_ptds";
const HOOKED_IF_MANAGED: &str =
    "cudaDeviceReset cudaHostRegister cudaHostUnregister cudaHostGetDevicePointer cudaMemcpyAsync cudaMemcpyAsync_ptsz";
/// Those of our headers that may go into a stub.
pub const HEADERS: [&str; 6] =
    ["host_launches.h", "host_variables.h", "host_mirrors.h", "host_units.h", "host_references.h", "host_random.h"];
/// In bytes: the stack of a kernel that recurses, that of one that calls through pointers, and the heap.
const STACKS: (u64, u64) = (32 << 10, 8 << 10);
const HEAP: u64 = 1 << 30;
const REGISTRATION: &str = "__shadow_var(";
/// The variable of `device_random.h`.
const GENERATOR: &str = "__hdpp_generator";

pub fn are_needed(runtime: &Runtime, settings: &Settings) -> bool {
    runtime.acts_at_launch() || settings.device_stack.is_some() || settings.device_heap.is_some()
}

/// The lines that go first in the host's source.
pub fn renamings(runtime: &Runtime) -> String {
    let names = HOOKED.split(' ').chain(HOOKED_IF_MANAGED.split(' ').filter(|_| runtime.is_managed));
    names.map(|name| format!("#pragma redefine_extname {name} __hdpp_{name}\n")).collect()
}

/// How the stub names a mirrored variable.
enum Named<'t> {
    /// It is a `__device__` variable only in the device pass.
    Plain(&'t str),
    /// The variable and its size.
    Copied(&'t str, &'t str),
    /// The type that stands for a local static, and its size.
    Local(&'t str, &'t str),
}

impl<'t> Named<'t> {
    /// `shadow` is the variable that nvcc registers.
    fn of(shadow: &'t str) -> Self {
        let arguments = |template: &str| {
            let all = shadow.split_once(&format!("__hdpp::mirrors::{template}<"))?.1.rsplit_once('>')?.0;
            all.rsplit_once(',')?.0.rsplit_once(',')
        };
        let copied = arguments("named").map(|(variable, bytes)| Self::Copied(variable, bytes));
        copied
            .or_else(|| arguments("local").map(|(name, bytes)| Self::Local(name, bytes)))
            .unwrap_or(Self::Plain(shadow))
    }

    /// With its key.
    fn mirror<'r>(&self, runtime: &'r Runtime) -> Option<(&'r String, &'r Mirror)> {
        let last_name = |variable: &'t str| {
            let mut depth = 0;
            let is_argument = |c: char| {
                depth += i32::from(c == '>') - i32::from(c == '<');
                depth > 0 || !c.is_alphanumeric() && c != '_'
            };
            variable.trim_end_matches(is_argument).rsplit([':', ' ', '(']).next().unwrap_or_default()
        };
        match *self {
            Self::Plain(variable) => runtime.mirrors.get_key_value(last_name(variable)).filter(|own| own.1.is_plain),
            Self::Copied(variable, _) => runtime.mirrors.get_key_value(last_name(variable)),
            Self::Local(name, _) => {
                runtime.mirrors.iter().find(|(key, _)| key.starts_with(char::is_numeric) && name.contains(*key))
            }
        }
    }
}

/// The length of the text up to the parenthesis that closes an open one.
fn until_closed(text: &str) -> usize {
    let mut depth = 1;
    text.find(|c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth == 0
    })
    .unwrap_or(text.len())
}

/// The definitions that go at the start of the stub, and the stub with its registrations taken over. `host` is the source
/// that includes it. `unit` describes it to the runtime of `--managed`: definitions, and a statement to start with.
pub fn added(
    stub: &str,
    host: &[u8],
    runtime: &Runtime,
    settings: &Settings,
    unit: Option<(String, String)>,
) -> Result<(String, String), String> {
    let (mut definitions, mut start) = unit.unwrap_or_default();
    let (mut parts, mut generator) = (stub.split(REGISTRATION), String::new());
    let mut edited = parts.next().unwrap_or_default().to_owned();
    for (number, part) in parts.enumerate() {
        let (operands, rest) = part.split_at(until_closed(part));
        let (symbol, shadow) = operands.split_once(',').unwrap_or((operands, ""));
        if shadow.contains(GENERATOR) {
            edited += &format!("{REGISTRATION}{symbol},__hdpp_symbol{number}{rest}");
            _ = writeln!(
                generator,
                "static char __hdpp_symbol{number};\nstatic ::__hdpp::launches::Generator {GENERATOR};"
            );
            _ = writeln!(start, "{GENERATOR}.symbol = &__hdpp_symbol{number}, {GENERATOR}.add();");
            continue;
        }
        let named = Named::of(shadow);
        let Some((key, mirror)) = named.mirror(runtime) else {
            if !matches!(named, Named::Plain(_)) {
                return Err(format!("nvcc registers `{shadow}`, which hdpp has not foreseen"));
            }
            edited += &format!("{REGISTRATION}{part}");
            continue;
        };
        edited += &format!("{REGISTRATION}{symbol},__hdpp_symbol{number}{rest}");
        let is_declared = || memmem::find(host, key.as_bytes()).is_some();
        add_mirror(number, named, mirror, is_declared, &mut definitions, &mut start);
    }
    start += &limits(runtime, settings);
    let [launches, variables, mirrors, units, references, random] = HEADERS;
    let names: &[_] = match (runtime.is_managed, definitions.is_empty()) {
        (true, _) => &[launches, variables, units, references],
        (false, false) => &[launches, variables, mirrors],
        (false, true) => &[launches],
    };
    let names = names.iter().chain((!generator.is_empty()).then_some(&random));
    let headers: String = names.filter_map(|name| embedded_header(name)).collect();
    // It comes before the constructors that might change a variable.
    let start = format!("__attribute__((constructor(101))) static void __hdpp_start() {{\n{start}}}\n");
    Ok((headers + &generator + &definitions + &start, edited))
}

/// Describes the mirror of the registration with this number. `is_declared` says whether the host's source has a local one.
fn add_mirror(
    number: usize,
    named: Named,
    mirror: &Mirror,
    is_declared: impl Fn() -> bool,
    definitions: &mut String,
    start: &mut String,
) {
    let (own, launches) = (format!("__hdpp_mirror{number}"), "::__hdpp::launches");
    let (place, bytes) = match named {
        Named::Plain(variable) => (format!("host = {launches}::bytes_of({variable})"), format!("sizeof({variable})")),
        Named::Copied(variable, bytes) => {
            _ = writeln!(definitions, "template struct {launches}::Expose<{number}, {variable}>;");
            (format!("host = address_of({launches}::Key<{number}>())"), bytes.into())
        }
        Named::Local(name, bytes) if is_declared() => {
            (format!("local = ({launches}::Local *)&::__hdpp::records::record<{name}>"), bytes.into())
        }
        // Nothing that the host compiles declares it.
        Named::Local(_, bytes) => (format!("local = ({launches}::Local *){launches}::zeros(64)"), bytes.into()),
    };
    let has_initializer = matches!(named, Named::Plain(_));
    let facts = [mirror.is_written, mirror.has_pointers, mirror.is_text, has_initializer];
    let facts: u32 = facts.iter().zip(0..).map(|(&holds, bit)| u32::from(holds) << bit).sum();
    // Those of a namesake with another size are empty.
    let range = |&(size, from, to): &(u64, u64, u64)| {
        format!("({bytes}) == {size} ? {from}ul : 1ul, ({bytes}) == {size} ? {to}ul : 1ul, ")
    };
    let containers: String = mirror.containers.iter().map(range).collect();
    let name = String::from_utf8_lossy(&lex::quote(mirror.name.as_bytes())).into_owned();
    _ = writeln!(definitions, "static char __hdpp_symbol{number};\nstatic {launches}::Mirror {own};");
    _ = writeln!(definitions, "static const unsigned long {own}_containers[] = {{{containers}0, 0}};");
    _ = writeln!(
        start,
        "{own}.name = {name}, {own}.{place}, {own}.symbol = &__hdpp_symbol{number}, {own}.bytes = {bytes};"
    );
    _ = writeln!(start, "{own}.facts = {facts}, {own}.containers = {own}_containers, {own}.add();");
}

/// The statements that ask for the device's stack and heap.
fn limits(runtime: &Runtime, settings: &Settings) -> String {
    let ask = |limit: &str, given: Option<u64>, by_need: u64| {
        format!(
            "::__hdpp::launches::Program::own().{limit}.ask({}ul, {});\n",
            given.unwrap_or(by_need),
            given.is_some()
        )
    };
    let stack =
        if runtime.recurses || runtime.imports { STACKS.0 } else { STACKS.1 * u64::from(runtime.calls_indirectly) };
    let mut text = ask("stack", settings.device_stack, stack);
    // Under `--managed`, kernels have no use for the device's heap.
    if !runtime.is_managed {
        text += &ask("heap", settings.device_heap, HEAP * u64::from(runtime.allocates || runtime.imports));
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_registration_is_taken_over_only_if_it_is_a_mirrors() {
        let mut runtime = Runtime::default();
        runtime.add_mirror("count".into(), Mirror { is_plain: true, ..Mirror::default() });
        runtime.add_mirror("v".into(), Mirror::default());
        let stub = "__shadow_var(_Z1,::ns::count), __shadow_var(_Z2,::v), \
                    __shadow_var(_Z3,(::__hdpp::mirrors::named<B<long, 2> ::v<int> , (unsigned long)8UL, (unsigned long)4UL> ));";
        let (definitions, edited) = added(stub, b"", &runtime, &Settings::default(), None).unwrap();
        assert_eq!(
            edited,
            "__shadow_var(_Z1,__hdpp_symbol0), __shadow_var(_Z2,::v), __shadow_var(_Z3,__hdpp_symbol2);"
        );
        assert!(
            definitions.contains("Expose<2, B<long, 2> ::v<int> >")
                && definitions.contains("bytes =  (unsigned long)8UL")
        );
    }
}
