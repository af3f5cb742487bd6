//! The matrix's source text: each kind of caller calls each overload set with the argument `1`.
//!
//! A candidate returns its number in its set. Each candidate and each caller has a line of its own, by which
//! the resolver's answers are matched with them.

use std::fmt::Write;

use crate::cuda::Side;

const BEGIN: &str = "_Pragma(\"clang force_cuda_host_device begin\")";
const END: &str = "_Pragma(\"clang force_cuda_host_device end\")";
pub const KERNEL: &str = "matrix";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Target {
    Host,
    Device,
    Kernel,
    HostDevice,
    Forced,
    /// In a region, after an inner one has closed.
    Nested,
    /// In a region that a snapshot has left open.
    Restored,
    /// Right after a region, so on the host.
    AfterRegion,
}

impl Target {
    const CALLERS: [Self; 8] = {
        use Target::*;
        [Restored, Host, Device, HostDevice, Forced, Nested, AfterRegion, Kernel]
    };

    pub fn name(self) -> &'static str {
        match self {
            Self::Host => "host",
            Self::Device => "device",
            Self::Kernel => "kernel",
            Self::HostDevice => "host-device",
            Self::Forced => "forced",
            Self::Nested => "nested region",
            Self::Restored => "restored region",
            Self::AfterRegion => "after a region",
        }
    }

    pub fn runs_on(self, side: Side) -> bool {
        match self {
            Self::Host | Self::AfterRegion => side == Side::Host,
            Self::Device | Self::Kernel => side == Side::Device,
            _ => true,
        }
    }

    fn declare(self, head: &str, rest: &str) -> String {
        match self {
            Self::Host => format!("{head}__host__ {rest}"),
            Self::Device | Self::Kernel => format!("{head}__device__ {rest}"),
            Self::HostDevice => format!("{head}__host__ __device__ {rest}"),
            Self::Forced => format!("{BEGIN} {head}{rest} {END}"),
            Self::Nested => format!("{BEGIN} {BEGIN} {END} {head}{rest} {END}"),
            Self::Restored => format!("{head}{rest}"),
            Self::AfterRegion => format!("{BEGIN} {END} {head}{rest}"),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Function,
    Member,
    Constructor,
    Operator,
}

#[derive(Clone, Copy)]
pub struct Candidate {
    pub target: Target,
    form: Form,
    /// `int` is exact, `long` a conversion, and `T` makes a template.
    parameter: &'static str,
}

impl Candidate {
    pub fn name(self) -> String {
        let (target, parameter) = (self.target.name(), self.parameter);
        match self.form {
            Form::Function => format!("{target} f({parameter})"),
            Form::Member => format!("{target} S::f({parameter})"),
            Form::Constructor => format!("{target} S({parameter})"),
            Form::Operator => format!("{target} operator+(S, {parameter})"),
        }
    }

    fn definition(self, number: usize) -> String {
        let parameter = self.parameter;
        let rest = match self.form {
            Form::Function | Form::Member => format!("inline unsigned f({parameter}) {{ return {number}; }}"),
            Form::Constructor => format!("S({parameter}) : number({number}) {{}}"),
            Form::Operator => format!("inline unsigned operator+(S, {parameter}) {{ return {number}; }}"),
        };
        self.target.declare(if parameter == "T" { "template <class T> " } else { "" }, &rest)
    }
}

pub fn sets() -> Vec<Vec<Candidate>> {
    use Target::{Device, Forced, Host, HostDevice};
    let targets = [Host, Device, HostDevice, Forced];
    let pair = |form, one: (Target, _), other: (Target, _)| {
        [one, other].map(|(target, parameter)| Candidate { target, form, parameter }).to_vec()
    };
    let mut sets = targets.map(|target| vec![Candidate { target, form: Form::Function, parameter: "int" }]).to_vec();
    for (better, worse) in targets.into_iter().flat_map(|better| targets.map(|worse| (better, worse))) {
        sets.extend(["long", "T"].map(|parameter| pair(Form::Function, (better, "int"), (worse, parameter))));
    }
    for form in [Form::Member, Form::Constructor, Form::Operator] {
        sets.extend(
            [(Host, Device), (Device, Host)].map(|(better, worse)| pair(form, (better, "int"), (worse, "long"))),
        );
    }
    for form in [Form::Function, Form::Member, Form::Constructor, Form::Operator] {
        sets.extend(["int", "T"].map(|parameter| pair(form, (Host, parameter), (Device, parameter))));
    }
    sets
}

/// The candidates, and the line of each. The text ends in an open region.
pub fn header(sets: &[Vec<Candidate>]) -> (String, Vec<Vec<u32>>) {
    let (mut text, mut lines) = (Vec::new(), Vec::new());
    for (index, set) in sets.iter().enumerate() {
        let (open, close) = match set[0].form {
            Form::Function => ("", ""),
            Form::Member => ("struct S {", "};"),
            Form::Constructor => ("struct S { unsigned number;", "};"),
            Form::Operator => ("struct S {};", ""),
        };
        text.push(format!("namespace set{index} {{ {open}"));
        lines.push((text.len() as u32 + 1..).take(set.len()).collect());
        text.extend(set.iter().zip(1..).map(|(candidate, number)| candidate.definition(number)));
        text.push(format!("{close} }}"));
    }
    (text.join("\n") + "\n#pragma clang force_cuda_host_device begin\n", lines)
}

/// One caller of one set, and the sides on which it is run.
#[derive(Clone)]
pub struct Caller {
    pub target: Target,
    pub set: usize,
    pub sides: Vec<Side>,
}

/// Every caller, in the order that `main_file` needs, run on no side yet.
pub fn callers(sets: &[Vec<Candidate>]) -> Vec<Caller> {
    let of_target = |target| (0..sets.len()).map(move |set| Caller { target, set, sides: Vec::new() });
    Target::CALLERS.into_iter().flat_map(of_target).collect()
}

/// The caller with index `i` has its call on line `i + 1`. The program prints the host's results, and the
/// kernel stores the device's, each in the callers' order.
pub fn main_file(sets: &[Vec<Candidate>], callers: &[Caller]) -> String {
    let (mut text, mut stores, mut prints) = (String::new(), Vec::new(), String::new());
    let mut previous = Target::Restored;
    for (index, Caller { target, set, sides }) in callers.iter().enumerate() {
        let call = match sets[*set][0].form {
            Form::Function => format!("set{set}::f(1)"),
            Form::Member => format!("set{set}::S().f(1)"),
            Form::Constructor => format!("set{set}::S(1).number"),
            Form::Operator => format!("set{set}::S() + 1"),
        };
        if previous == Target::Restored && *target != previous {
            text += END;
        }
        if *target != Target::Kernel {
            text += &target.declare("", &format!("inline unsigned caller{index}() {{ return {call}; }}"));
            stores.extend(sides.contains(&Side::Device).then(|| format!("*out++ = caller{index}();")));
        } else {
            if previous != Target::Kernel {
                _ = write!(text, "extern \"C\" __global__ void {KERNEL}(unsigned *out) {{ {}", stores.join(" "));
            }
            _ = write!(text, "*out++ = {call};");
        }
        if sides.contains(&Side::Host) {
            _ = writeln!(prints, "  printf(\"%u\\n\", caller{index}());");
        }
        text.push('\n');
        previous = *target;
    }
    format!("{text}}}\n#include <stdio.h>\nint main() {{\n{prints}}}\n")
}
