//! What is said of a site that is refused or warned of, by the build and by `check --rules build` alike.

use super::banned::{DEVICE_EXCEPTION, VARIABLE_LENGTH_ARRAY, WRONG_SIDE_ASM};
use super::captures::REFERENCE_CAPTURE;
use super::kernels::KERNEL_LAUNCH;
use super::references::{DEVICE_IO, WRONG_SIDE_CALL};
use super::variables::{HOST_ARRAY_LAUNCH, HOST_VARIABLE};
use super::{Finding, Rule};
use crate::cuda::Index;
use crate::cuda::site::{Absence, Callee, ClosureFault, HostObject, Kind, Reach, Site};
use crate::source::Owner;
use crate::syntax::ast::At;

pub const UNSUPPORTED_ON_DEVICE: Rule = Rule::error(
    "unsupported-on-device",
    "A kernel reaches a construct that nvcc cannot compile for the device, and that no edit mends.",
    "do without it, or keep it from the device with `#ifndef __CUDA_ARCH__`",
);
pub const HOST_OBJECT_LAUNCH: Rule = Rule::error(
    "host-object-launch",
    "A launch hands a kernel something that means nothing on the device.",
    "give `--managed`, copy the data to memory from `cudaMalloc` and pass a pointer, or build the object in the kernel",
);
pub const KERNEL_LAYOUT: Rule = Rule::error(
    "kernel-layout",
    "A kernel's parameter has another size, alignment, field offset or capture on the host than on the device.",
    "keep members, their types and captured variables out of `#ifdef __CUDA_ARCH__`",
);
pub const KERNEL_INSTANCE: Rule = Rule::error(
    "kernel-instance",
    "The host launches an instance of a kernel template that the device pass does not have.",
    "keep the launch and its template arguments out of `#ifdef __CUDA_ARCH__`",
);
pub const CAUGHT_TRAP: Rule = Rule::warning(
    "caught-trap",
    "A `try` in device code could catch, on the host, what stops the kernel on the device.",
    "test for the failure before it happens",
);

/// How many calls of the way from a kernel are shown.
const MAX_NOTES: usize = 12;

impl Site {
    /// The finding stands at the user's line that is nearest to the site on the way `callers`, which is innermost first.
    pub fn finding(&self, index: &Index, callers: &[At]) -> Finding {
        let (rule, message, note) = self.describe(index);
        let way: Vec<At> = [self.at].into_iter().chain(callers.iter().copied()).collect();
        let user = way.iter().position(|&at| index.regions.owner(at) == Owner::User).unwrap_or(0);
        let mut notes = Vec::from_iter((user > 0).then(|| (self.at, "it happens here".to_owned())));
        notes.extend(note);
        for &call in way[user + 1..].iter().take(MAX_NOTES) {
            let caller = index.function_at(call).map(|id| index.name(&index.tree.decls[id]));
            notes.push((call, caller.map_or("reached from here".into(), |name| format!("called by `{name}`"))));
        }
        Finding { rule, at: way[user], message, notes }
    }

    fn describe(&self, index: &Index) -> (&'static Rule, String, Option<(At, String)>) {
        let spelled = index.unit.spell(self.at..self.at + 1);
        let cannot = |rule, what: &str| (rule, format!("device code cannot {what}"), None);
        let note = |at, text: &str| Some((at, text.to_owned()));
        match &self.kind {
            Kind::HostCall { callee, .. } if self.reach == Reach::Exported => {
                let message = format!(
                    "a kernel of another file would lose this call of `{}`, which runs only on the host",
                    callee.name
                );
                (&WRONG_SIDE_CALL, message, callee.note(index))
            }
            Kind::HostCall { callee, .. } | Kind::HostVirtualCall(callee) => callee.describe("calls", index),
            Kind::Import(callee) => {
                let help = "force its definition too, and build that file with hdpp and `-rdc=true`";
                let message = format!("device code calls `{}`, which no file defines for the device", callee.name);
                (&WRONG_SIDE_CALL, message, note(callee.declared_at, help))
            }
            Kind::Rows(None) => (
                &UNSUPPORTED_ON_DEVICE,
                "nvcc would fill the rows that this initializer leaves out with zeros, and not with their default"
                    .into(),
                note(self.at, "write braces for each row, or use an array with one dimension"),
            ),
            Kind::HostAddress { callee, .. } => callee.describe("takes the address of", index),
            Kind::HostOverride => (
                &WRONG_SIDE_CALL,
                format!("device code calls the override `{spelled}`, which runs only on the host"),
                None,
            ),
            Kind::HostBuiltin => (
                &WRONG_SIDE_CALL,
                format!("device code calls `{spelled}`, a builtin that nvcc has only for the host"),
                None,
            ),
            Kind::DeviceCall { callee, declared_at } => (
                &WRONG_SIDE_CALL,
                format!("host code calls `{callee}`, which runs only on the device"),
                note(*declared_at, "it is declared here"),
            ),
            Kind::HostVariable { name, declared_at, why } => {
                let why = match why {
                    Absence::Mutable => "it is not `const`",
                    Absence::MutableMember => "it has a `mutable` member",
                    Absence::Dynamic => "code has to run to fill or destroy it",
                    Absence::Undefined => "this file does not define it",
                    Absence::Pointer => "it points to what the device has no copy of",
                };
                let text = format!("it is declared here; the device gets no copy, since {why}");
                (
                    &HOST_VARIABLE,
                    format!("device code uses `{name}`, which is in the host's memory"),
                    note(*declared_at, &text),
                )
            }
            Kind::Throw(_) if self.owner != Owner::Implementation => (
                &DEVICE_EXCEPTION,
                "device code cannot throw".into(),
                note(self.at, "with `--on-throw=trap`, it stops the kernel"),
            ),
            Kind::Try { .. } => (
                &CAUGHT_TRAP,
                "on the device, a failure in this block stops the kernel, and no handler runs".into(),
                None,
            ),
            Kind::Typeid | Kind::DynamicCast => cannot(&UNSUPPORTED_ON_DEVICE, &format!("use `{spelled}`")),
            Kind::TypeName => cannot(&UNSUPPORTED_ON_DEVICE, "ask for the name of a type"),
            Kind::TypeInformation { .. } | Kind::CheckedCast => {
                cannot(&UNSUPPORTED_ON_DEVICE, &format!("use `{spelled}` for another file"))
            }
            Kind::HostAsm => cannot(&WRONG_SIDE_ASM, "run the host's assembly"),
            Kind::LocalStatic { is_thread_local: true, .. } => {
                cannot(&UNSUPPORTED_ON_DEVICE, &format!("have the `thread_local` variable `{spelled}`"))
            }
            Kind::LocalStatic { .. } => {
                cannot(&UNSUPPORTED_ON_DEVICE, &format!("run code to fill or destroy the static variable `{spelled}`"))
            }
            Kind::VariableLength { .. } => {
                cannot(&VARIABLE_LENGTH_ARRAY, &format!("have the variable-length array `{spelled}`"))
            }
            Kind::DeviceLaunch { .. } => cannot(&KERNEL_LAUNCH, "launch a kernel without `-rdc=true`"),
            Kind::ShortLivedTemporary => {
                let message =
                    format!("nvcc would destroy the temporary at once, though `{spelled}` refers to a member of it");
                (&UNSUPPORTED_ON_DEVICE, message, note(self.at, "give the whole temporary a name first"))
            }
            Kind::Cleanup { .. } => (
                &UNSUPPORTED_ON_DEVICE,
                "nvcc ignores `cleanup` on the device".into(),
                note(self.at, "declare this variable in a statement of its own"),
            ),
            Kind::UnparsedExtension => (
                &UNSUPPORTED_ON_DEVICE,
                format!("nvcc gets this `{spelled}` wrong, and hdpp cannot parse the statement around it"),
                None,
            ),
            Kind::LoopFault(fault, within) => {
                (fault.rule.rule(), fault.message.clone(), within.and_then(|at| note(at, "it happens here")))
            }
            Kind::TransferFault(message) => (&super::loops::TRANSFER, message.clone(), None),
            Kind::UnfitClosure(fault) => {
                let (what, help) = match fault {
                    ClosureFault::ByReference(name) => {
                        return (
                            &REFERENCE_CAPTURE,
                            format!("this lambda is handed to a kernel, but refers to the host's `{name}`"),
                            None,
                        );
                    }
                    ClosureFault::DeducedResult => {
                        ("calls device-only functions and has a deduced result", "write its return type")
                    }
                    ClosureFault::Expanded => {
                        ("stands in a pack expansion", "move it into a function template, and expand the calls of that")
                    }
                    ClosureFault::Entangled => (
                        "has a `decltype` of a captured pack, or a lambda that captures `*this`",
                        "name that type or object outside it",
                    ),
                    ClosureFault::Cxx11 => ("is compiled as C++11", "give `-std=c++14` or later"),
                    ClosureFault::Templated => ("stands in a template", "build with `hdpp nvcc`"),
                };
                (
                    &UNSUPPORTED_ON_DEVICE,
                    format!("this lambda cannot be lowered for the device, since it {what}"),
                    note(self.at, help),
                )
            }
            Kind::HostObject { name, what } => {
                let why = match what {
                    HostObject::Heap => "whose elements are in the host's memory",
                    HostObject::VirtualTable => "whose virtual table is the host's",
                    HostObject::Function => "whose code is at an address of the host's",
                    HostObject::Overlap => {
                        "whose `[[no_unique_address]]` members nvcc may lay out otherwise for the device"
                    }
                    HostObject::LongDouble => "which the device takes for a `double`",
                };
                (&HOST_OBJECT_LAUNCH, format!("a kernel is handed {name}, {why}"), None)
            }
            Kind::ForeignLayout(what) => {
                let what = if *what == HostObject::LongDouble {
                    "a `long double`"
                } else {
                    "a class with such `[[no_unique_address]]` members"
                };
                let message = format!(
                    "with `--managed`, device code cannot use {what} in memory: the host lays it out otherwise"
                );
                (&UNSUPPORTED_ON_DEVICE, message, None)
            }
            Kind::LocalAddress { name } => (
                &HOST_ARRAY_LAUNCH,
                format!("a kernel is handed the address of `{name}`, which is on the host's stack"),
                None,
            ),
            _ => {
                let help = note(self.at, "build with `hdpp nvcc`, which can edit any header");
                (
                    &UNSUPPORTED_ON_DEVICE,
                    format!("`{spelled}` needs an edit in one of the compiler's own headers"),
                    help,
                )
            }
        }
    }
}

impl Callee {
    fn describe(&self, verb: &str, index: &Index) -> (&'static Rule, String, Option<(At, String)>) {
        let why =
            if index.unit.forcing.infers && !self.is_defined { "has no visible body" } else { "runs only on the host" };
        let rule = if self.does_io { &DEVICE_IO } else { &WRONG_SIDE_CALL };
        (rule, format!("device code {verb} `{}`, which {why}", self.name), self.note(index))
    }

    fn note(&self, index: &Index) -> Option<(At, String)> {
        let help = match (self.is_defined, index.regions.owner(self.declared_at) == Owner::Implementation) {
            (true, _) if index.unit.forcing.infers => "it is declared here, for the host alone",
            (true, true) => "it is declared here; `--infer` lets a kernel call the standard library",
            (true, false) => "to run it on the device, put it in a `force_cuda_host_device` region, or give `--infer`",
            (false, true) => {
                "its code is in a library of the host; do without it, or put the call under `#ifndef __CUDA_ARCH__`"
            }
            (false, false) => {
                "this file only declares it; include its definition, or force it in both files and build with `-rdc=true`"
            }
        };
        (!self.declarations.is_empty()).then(|| (self.declared_at, help.into()))
    }
}

/// One finding for each of the user's tokens. What else a library needs there becomes notes.
pub fn merged(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.sort_by(|a, b| (a.at, &a.message).cmp(&(b.at, &b.message)));
    findings.dedup_by(|later, first| (later.at, &later.message) == (first.at, &first.message));
    findings.dedup_by(|later, first| {
        let is_one = later.at == first.at && later.rule.severity == first.rule.severity;
        let at = later.notes.first().map_or(later.at, |note| note.0);
        first.notes.extend(is_one.then(|| (at, format!("also, {}", later.message))));
        is_one
    });
    findings
}
