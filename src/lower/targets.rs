//! Giving a declaration a target.

use super::{Edits, Emitter};
use crate::cuda::Target;
use crate::cuda::site::Gain;
use crate::outline::{Body, DeclId, Function, Templated};

pub(super) const HOST: &str = "__attribute__((host))";
pub(super) const DEVICE: &str = "__attribute__((device))";
pub(super) const HOST_DEVICE: &str = "__attribute__((host)) __attribute__((device))";

pub(super) fn add(edits: &mut Edits, function: &Function, text: &str) {
    if function.shares_specifiers {
        edits.insert_after(function.typed.declarator.end - 1, text);
    } else {
        edits.insert_before(function.typed.specifiers.tokens.start, text);
    }
}

impl Emitter<'_> {
    pub(super) fn target(&mut self, id: DeclId, gain: Gain) {
        let Some((decl, function)) = self.index.function(id) else { return };
        let written = Target::written(&function.typed, self.index.unit);
        let both = if written.is_empty() { HOST_DEVICE } else { DEVICE };
        let (text, what, why) = match gain {
            Gain::Forced => (both, "`__host__ __device__`", "it is reached and stands in a region"),
            Gain::Inferred => (both, "`__host__ __device__`", "it is reached and its body is visible"),
            Gain::Constexpr => (both, "`__host__ __device__`", "it is reached and `constexpr`"),
            Gain::Family => (both, "`__host__ __device__`", "it overrides a reached function, or is overridden by one"),
            Gain::Pushed => (DEVICE, "`__device__`", "`#pragma clang attribute` pushes that"),
            Gain::Host if written.is_empty() => {
                (HOST_DEVICE, "`__host__ __device__`", "it stands in a region, and the host calls it")
            }
            Gain::Host => (HOST, "`__host__ __device__`", "it stands in a region, and the host calls it"),
            Gain::DeviceTemplate => (DEVICE, "`__device__`", "it is a template that calls device-only functions"),
            Gain::Unchecked => {
                // nvcc takes no such pragma on an explicit specialization.
                if matches!(function.body, Body::Defined { .. }) && decl.template != Templated::Specialization {
                    self.edits.insert_first(decl.tokens.start, "_Pragma(\"nv_exec_check_disable\")");
                }
                (
                    if written.runs_on_device() { "" } else { both },
                    "unchecked in the host pass",
                    "it may call device-only functions",
                )
            }
        };
        add(&mut self.edits, function, text);
        self.edits.explain(decl.name.at, format!("`{}` becomes {what}: {why}", self.index.name(decl)));
    }
}
