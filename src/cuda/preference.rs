//! How much a caller wants a callee, by their targets alone. This is the whole of CUDA's ranking.

use serde::Serialize;

/// One of the two passes over a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, serde::Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    /// The pass without `__CUDA_ARCH__`
    #[default]
    Host,
    /// The pass with `__CUDA_ARCH__`
    Device,
}

/// Where a function can run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum FunctionTarget {
    Host,
    Device,
    HostDevice,
    Kernel,
    /// A special member whose subobjects need both a host-only and a device-only function.
    Invalid,
}

/// From worst to best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Preference {
    Never,
    WrongSide,
    HostDevice,
    SameSide,
    Native,
}

impl FunctionTarget {
    /// Whether the function is compiled for this side.
    pub(crate) fn runs_on(self, side: Side) -> bool {
        matches!(
            (self, side),
            (Self::HostDevice, _) | (Self::Host, Side::Host) | (Self::Device | Self::Kernel, Side::Device)
        )
    }
}

pub fn preference(caller: FunctionTarget, callee: FunctionTarget, side: Side) -> Preference {
    use FunctionTarget::*;
    match (caller, callee) {
        (Invalid, _) | (_, Invalid) => Preference::Never,
        (_, HostDevice) => Preference::HostDevice,
        (HostDevice, Kernel) => Preference::SameSide,
        (HostDevice, _) if callee.runs_on(side) => Preference::SameSide,
        (HostDevice, _) => Preference::WrongSide,
        (_, Kernel) | (Host, Host) | (Device | Kernel, Device) => Preference::Native,
        _ => Preference::Never,
    }
}

#[cfg(test)]
mod tests {
    use super::FunctionTarget::*;
    use super::Preference::{HostDevice as Both, Native, Never, SameSide, WrongSide};
    use super::{Side, preference};

    #[test]
    fn every_caller_callee_and_side() {
        let callees = [Host, Device, Kernel, HostDevice, Invalid];
        let on_either_side = [
            (Host, [Native, Never, Native, Both, Never]),
            (Device, [Never, Native, Native, Both, Never]),
            (Kernel, [Never, Native, Native, Both, Never]),
            (Invalid, [Never; 5]),
        ];
        let table = on_either_side
            .into_iter()
            .flat_map(|(caller, row)| [Side::Host, Side::Device].map(|side| (caller, side, row)))
            .chain([
                (HostDevice, Side::Host, [SameSide, WrongSide, SameSide, Both, Never]),
                (HostDevice, Side::Device, [WrongSide, SameSide, SameSide, Both, Never]),
            ]);
        for (caller, side, row) in table {
            assert_eq!(callees.map(|callee| preference(caller, callee, side)), row, "{caller:?} on {side:?}");
        }
    }
}
