//! Kernel parameters that the two sides lay out differently. A launch copies the host's bytes as they are.

use super::{Checker, Finding, Rule, Within};
use crate::cuda::FunctionTarget;
use crate::sema::model::{Answer, Ty, undecided};
use crate::syntax::ast::At;

pub const KERNEL_LAYOUT: Rule = Rule::error(
    "kernel-layout",
    "A kernel's parameter has another size, alignment or field offset on the host than on the device.",
    "keep members and their types out of `#ifdef __CUDA_ARCH__`",
);

/// How many parts of one kernel's parameters are compared.
const MAX_PARTS: usize = 4096;

/// A parameter, or a base or field in one.
struct Part {
    /// Such as `config.limits.most`.
    path: String,
    /// In bits, from the start of the parameter; then the size and the alignment in bytes.
    place: (u64, u64, u64),
}

pub struct KernelLayout {
    /// With the parameters' number, which is as much as the two sides are sure to share.
    name: (String, usize),
    /// The file and line of its declaration.
    origin: (String, u32),
    at: At,
    /// Each after the parts in it.
    parts: Vec<Part>,
}

impl KernelLayout {
    /// The first difference of each of the device's kernels from the host's. The findings are the device side's.
    pub fn compare(device: &[Self], host: &[Self]) -> Vec<Finding> {
        let difference = |own: &Self| {
            let mut twins = host.iter().filter(|other| other.name == own.name && other.origin == own.origin);
            let other = twins.next().filter(|_| twins.next().is_none())?;
            let find =
                |kernel: &Self, path: &str| kernel.parts.iter().find(|part| part.path == path).map(|part| part.place);
            let describe = |place: Option<(u64, u64, u64)>| {
                place.map_or("is missing".into(), |(offset, size, alignment)| {
                    format!("has offset {}, size {size} and alignment {alignment}", offset / 8)
                })
            };
            let all = || {
                own.parts
                    .iter()
                    .chain(&other.parts)
                    .map(|part| (&part.path, find(own, &part.path), find(other, &part.path)))
            };
            // A field that one side lacks is a fault only if something has moved for it.
            let moved =
                all().find(|(_, device, host)| device.zip(*host).is_some_and(|(device, host)| device != host))?;
            let (path, on_device, on_host) =
                all().find(|(_, device, host)| device.is_none() || host.is_none()).unwrap_or(moved);
            let message = format!(
                "in the kernel `{}`, `{path}` {} on the device, but {} on the host",
                own.name.0,
                describe(on_device),
                describe(on_host)
            );
            Some(Finding { rule: &KERNEL_LAYOUT, at: own.at, message, notes: Vec::new() })
        };
        device.iter().filter_map(difference).collect()
    }
}

impl<'a> Checker<'_, 'a> {
    pub(super) fn lay_out_kernel(&mut self, Within { function, target, .. }: Within<'a>) {
        let sema = self.analysis.sema;
        let Some(prototype) = sema.prototype(function).ok().filter(|_| target == FunctionTarget::Kernel) else {
            return;
        };
        let mut parts = Vec::new();
        for (index, (parameter, &ty)) in prototype.parameters.iter().zip(prototype.signature.parameters).enumerate() {
            let is_named = prototype.parameters.iter().filter(|other| other.name == parameter.name).count() == 1
                && !sema.text(parameter.name).is_empty();
            let path = if is_named {
                String::from_utf8_lossy(sema.text(parameter.name)).into()
            } else {
                format!("parameter {}", index + 1)
            };
            if ty.is_dependent() || self.add_parts(ty, path, 0, function.at, &mut parts).is_err() {
                return;
            }
        }
        let sources = &self.analysis.unit.sources;
        let place = sources.presumed(sources.site(self.analysis.unit.tokens[function.at as usize].loc));
        let (name, origin) =
            ((self.name(function), prototype.parameters.len()), (sources.names.text(place.name).into(), place.line));
        self.checked.kernels.push(KernelLayout { name, origin, at: function.at, parts });
    }

    fn add_parts(&self, ty: Ty<'a>, path: String, offset: u64, at: At, parts: &mut Vec<Part>) -> Answer<()> {
        let sema = self.analysis.sema;
        if ty.is_reference() {
            return Ok(());
        }
        // A closure's layout is the compiler's business.
        if ty.innermost().class().is_some_and(|class| class.closure().is_some()) {
            return undecided(at, "a closure has no fixed layout");
        }
        if let Some(class) = ty.innermost().class().filter(|_| parts.len() < MAX_PARTS) {
            let bases = sema
                .definition(class)?
                .bases
                .iter()
                .map(|base| Ok((sema.show_type(sema.class_type(base.class)), sema.class_type(base.class))));
            let fields = sema.fields(class)?.iter().map(|field| {
                Ok((String::from_utf8_lossy(sema.text(field.name)).into_owned(), sema.field_type(field)?))
            });
            for (part, inner) in bases.chain(fields).zip(sema.layout(class)?.offsets) {
                let (name, ty) = part?;
                crate::with_stack(|| self.add_parts(ty, format!("{path}.{name}"), offset + inner, at, parts))?;
            }
        }
        parts.push(Part { path, place: (offset, sema.size_of(ty, at)?, sema.align_of(ty, at)?) });
        Ok(())
    }
}
