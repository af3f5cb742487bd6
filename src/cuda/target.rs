//! Execution and memory spaces, as written.

use bitflags::bitflags;

use crate::outline::Typed;
use crate::pp::Unit;
use crate::source::sym;

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Target: u8 {
        const HOST = 1;
        /// For a variable: any of the device's memory spaces.
        const DEVICE = 1 << 1;
        const GLOBAL = 1 << 2;
    }
}

impl Target {
    pub fn written(typed: &Typed, unit: &Unit) -> Self {
        Self::of_attributes(typed.attributes(), unit)
    }

    /// From the tokens of the attributes' names.
    pub fn of_attributes(attributes: impl Iterator<Item = u32>, unit: &Unit) -> Self {
        let target = |at: u32| match unit.tokens[at as usize].sym {
            sym::HOST | sym::CUDA_HOST => Self::HOST,
            sym::DEVICE | sym::SHARED | sym::CONSTANT | sym::MANAGED => Self::DEVICE,
            sym::CUDA_DEVICE | sym::CUDA_SHARED | sym::CUDA_CONSTANT | sym::CUDA_MANAGED => Self::DEVICE,
            sym::GLOBAL | sym::CUDA_GLOBAL => Self::GLOBAL,
            _ => Self::empty(),
        };
        attributes.map(target).collect()
    }

    pub fn runs_on_device(self) -> bool {
        self.intersects(Self::DEVICE | Self::GLOBAL)
    }
}

/// The name of the attribute at token `at`, without the underscores of `__pure__`.
pub fn attribute_name(unit: &Unit, at: u32) -> &[u8] {
    let name = unit.sources.names.get(unit.tokens[at as usize].sym);
    name.strip_prefix(b"__").and_then(|name| name.strip_suffix(b"__")).unwrap_or(name)
}
