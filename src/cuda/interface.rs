//! What the two passes must agree on, since a launch copies the host's bytes to a kernel that it finds by name.
//!
//! The passes have different tokens, so everything here is keyed by source position and qualified name.

use serde::{Deserialize, Serialize};

use super::check::{KERNEL_INSTANCE, KERNEL_LAYOUT, Rule};
use super::{Analysis, CallGraph, FunctionTarget, Side};
use crate::sema::model::{Answer, Class, Function, Ty};
use crate::sema::uses::{How, Used};
use crate::source::Owner;
use crate::syntax::ast::At;

/// How many parts of one kernel's parameters are compared.
const MAX_PARTS: usize = 4096;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Interface {
    kernels: Vec<Kernel>,
    /// The launches of kernel templates in the user's code, each with the name of the instance.
    launches: Vec<(Place, String)>,
    /// Each launched lambda, with its identity and the function that it is in, and what it captures.
    closures: Vec<(Place, (u64, String), Vec<String>)>,
    /// The local statics that are mirrored, each with its number.
    statics: Vec<(Place, u64)>,
    /// Undecided code may instantiate more kernels.
    pub(super) is_partial: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Place {
    /// `FILE:LINE:COL`
    pub position: String,
    /// The token in its own pass.
    pub at: At,
}

#[derive(Debug, Serialize, Deserialize)]
struct Kernel {
    /// With the parameters' number, which is as much as the two sides are sure to share.
    name: (String, usize),
    place: Place,
    /// Each after the parts in it.
    parts: Vec<Part>,
}

/// A parameter, or a base or field in one.
#[derive(Debug, Serialize, Deserialize)]
struct Part {
    /// Such as `config.limits.most`.
    path: String,
    /// In bits, from the start of the parameter; then the size and the alignment in bytes.
    layout: (u64, u64, u64),
}

pub struct Mismatch {
    pub rule: &'static Rule,
    /// In the device pass, if that has it.
    pub place: Place,
    pub is_in_device_pass: bool,
    pub message: String,
}

impl<'a> Analysis<'_, 'a> {
    /// The function around a kernel loop tells its instantiations apart.
    fn kernel_name(&self, kernel: &'a Function<'a>) -> String {
        let around = kernel.class().filter(|_| kernel.is_lambda()).and_then(|class| class.env.function());
        self.sema.function_name(kernel)
            + &around.map_or(String::new(), |own| format!(" in {}", self.sema.function_name(own)))
    }

    fn position_of(&self, at: At) -> Place {
        let sources = &self.unit.sources;
        let place = sources.presumed(sources.site(self.unit.tokens[at as usize].loc));
        Place { position: format!("{}:{}:{}", sources.names.text(place.name), place.line, place.column), at }
    }
}

impl Interface {
    pub(super) fn add_kernels<'a>(&mut self, analysis: &Analysis<'_, 'a>, graph: &CallGraph<'a>) {
        let kernels = graph.kernels(analysis).into_iter().filter_map(|node| graph.nodes[node].defined.function());
        self.kernels.extend(kernels.map(|kernel| Kernel::new(analysis, kernel)));
        let counts = |node: &&super::Node| node.is_emitted || analysis.rules.side == Side::Device;
        for used in graph.nodes.iter().filter(counts).flat_map(|node| node.uses.iter()).filter(|used| !used.is_dead) {
            if let Used::Function(kernel, How::Launch) | Used::Lambda(kernel) = used.what
                && (kernel.specializes().is_some() || kernel.kernel_loop().is_some())
                && analysis.target(kernel) == Some(FunctionTarget::Kernel)
                && analysis.rules.regions.owner(used.at) == Owner::User
            {
                self.launches.push((analysis.position_of(used.at), analysis.kernel_name(kernel)));
            }
        }
    }

    pub(super) fn add_closure<'a>(
        &mut self,
        analysis: &Analysis<'_, 'a>,
        class: &'a Class<'a>,
        identity: u64,
        captures: Vec<String>,
    ) {
        let parent = class.env.function().map(|parent| analysis.sema.function_name(parent));
        self.closures.push((analysis.position_of(class.at), (identity, parent.unwrap_or_default()), captures));
    }

    pub(super) fn add_static(&mut self, analysis: &Analysis, at: At, number: u64) {
        if self.statics.iter().all(|known| known.1 != number) {
            self.statics.push((analysis.position_of(at), number));
        }
    }

    /// Keeps those with these numbers.
    pub(super) fn retain_statics(&mut self, is_kept: impl Fn(u64) -> bool) {
        self.statics.retain(|own| is_kept(own.1));
    }

    /// Where this one, the device's, differs from the host's.
    pub fn mismatches(&self, host: &Self) -> Vec<Mismatch> {
        let mismatch =
            |rule, place: &Place, message| Mismatch { rule, place: place.clone(), is_in_device_pass: true, message };
        let mut found = Vec::new();
        let mut twins: hashbrown::HashMap<_, Vec<_>> = hashbrown::HashMap::new();
        host.kernels
            .iter()
            .for_each(|kernel| twins.entry((&kernel.name, &kernel.place.position)).or_default().push(kernel));
        for own in &self.kernels {
            if let Some([other]) = twins.get(&(&own.name, &own.place.position)).map(Vec::as_slice) {
                found.extend(own.difference(other).map(|message| mismatch(&KERNEL_LAYOUT, &own.place, message)));
            }
        }
        // Several instantiations of a lambda may stand in functions of one name.
        let mut closures: hashbrown::HashMap<_, Vec<_>> = hashbrown::HashMap::new();
        host.closures.iter().for_each(|(_, key, captures)| closures.entry(key).or_default().push(captures));
        for (place, key, captures) in &self.closures {
            if let Some(others) = closures.get(key).filter(|all| !all.contains(&captures)).map(|all| all[0]) {
                let list = |captures: &[String]| format!("[{}]", captures.join(", "));
                let message =
                    format!("this captures `{}` on the device, but `{}` on the host", list(captures), list(others));
                found.push(mismatch(&KERNEL_LAYOUT, place, message));
            }
        }
        for (place, _) in self.statics.iter().filter(|own| host.statics.iter().all(|other| other.1 != own.1)) {
            let message =
                "only the device pass gets to this variable, so it cannot be one object with the host's".into();
            found.push(mismatch(&KERNEL_INSTANCE, place, message));
        }
        let instances: hashbrown::HashSet<_> = self.kernels.iter().map(|kernel| &kernel.name.0).collect();
        for (place, name) in host.launches.iter().filter(|(_, name)| !self.is_partial && !instances.contains(name)) {
            let twin = self.launches.iter().map(|(own, _)| own).find(|own| own.position == place.position);
            let message = format!("the host launches `{name}`, which the device pass never instantiates");
            found.push(Mismatch {
                is_in_device_pass: twin.is_some(),
                ..mismatch(&KERNEL_INSTANCE, twin.unwrap_or(place), message)
            });
        }
        found
    }
}

impl Kernel {
    /// It has no parts if the layout of one is undecided.
    fn new<'a>(analysis: &Analysis<'_, 'a>, kernel: &'a Function<'a>) -> Self {
        let sema = analysis.sema;
        let captures = kernel.class().and_then(Class::closure).map_or(&[][..], |closure| closure.captures);
        let parameters = sema.prototype(kernel).map_or(&[][..], |prototype| prototype.parameters);
        let mut parts = Vec::new();
        let laid_out = parameters.iter().enumerate().try_for_each(|(index, &parameter)| {
            let name = sema.text(parameter.name);
            let is_named =
                !name.is_empty() && parameters.iter().filter(|other| other.name == parameter.name).count() == 1;
            let path = if is_named { String::from_utf8_lossy(name).into() } else { format!("parameter {}", index + 1) };
            add_parts(analysis, sema.variable_type(parameter)?, path, 0, kernel.at, &mut parts)
        });
        parts.retain(|_| laid_out.is_ok());
        for capture in captures {
            let (path, ty) = match capture.variable {
                Some(variable) => (sema.variable_name(variable), capture.ty.non_reference()),
                None => ("*this".into(), capture.ty.non_pointer()),
            };
            let mut own = Vec::new();
            if add_parts(analysis, ty, path, 0, kernel.at, &mut own).is_ok() {
                parts.append(&mut own);
            }
        }
        Self { name: (analysis.kernel_name(kernel), parameters.len()), place: analysis.position_of(kernel.at), parts }
    }

    fn difference(&self, host: &Self) -> Option<String> {
        let find =
            |kernel: &Self, path: &str| kernel.parts.iter().find(|part| part.path == path).map(|part| part.layout);
        let describe = |layout: Option<(u64, u64, u64)>| {
            layout.map_or("is missing".into(), |(offset, size, alignment)| {
                format!("has offset {}, size {size} and alignment {alignment}", offset / 8)
            })
        };
        if self.parts.iter().map(|part| part.layout).eq(host.parts.iter().map(|part| part.layout)) {
            return None;
        }
        let all = || {
            self.parts
                .iter()
                .chain(&host.parts)
                .map(|part| (&part.path, find(self, &part.path), find(host, &part.path)))
        };
        // A field that one side lacks is a fault only if something has moved for it.
        let moved = all().find(|(_, device, host)| device.zip(*host).is_some_and(|(device, host)| device != host))?;
        let (path, on_device, on_host) =
            all().find(|(_, device, host)| device.is_none() || host.is_none()).unwrap_or(moved);
        Some(format!(
            "in the kernel `{}`, `{path}` {} on the device, but {} on the host",
            self.name.0,
            describe(on_device),
            describe(on_host)
        ))
    }
}

fn add_parts<'a>(
    analysis: &Analysis<'_, 'a>,
    ty: Ty<'a>,
    path: String,
    offset: u64,
    at: At,
    parts: &mut Vec<Part>,
) -> Answer<()> {
    let sema = analysis.sema;
    if ty.is_reference() {
        return Ok(());
    }
    // The resolver's closure types hold more than a lambda captures.
    if ty.is_dependent() || ty.innermost().class().is_some_and(|class| class.closure().is_some()) {
        return crate::sema::model::undecided(at, "this type has no fixed layout");
    }
    if let Some(class) = ty.innermost().class().filter(|_| parts.len() < MAX_PARTS) {
        let bases = sema
            .definition(class)?
            .bases
            .iter()
            .map(|base| sema.class_type(base.class))
            .map(|ty| Ok((sema.show_type(ty), ty)));
        let fields = sema.fields(class)?.iter().map(|field| Ok((sema.show_name(field.name), sema.field_type(field)?)));
        for (part, inner) in bases.chain(fields).zip(sema.layout(class)?.offsets) {
            let (name, ty) = part?;
            crate::with_stack(|| add_parts(analysis, ty, format!("{path}.{name}"), offset + inner, at, parts))?;
        }
    }
    parts.push(Part { path, layout: (offset, sema.size_of(ty, at)?, sema.align_of(ty, at)?) });
    Ok(())
}
