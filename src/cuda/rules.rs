//! The targets of functions and callers, as clang assigns them, and their part in overload resolution.

use std::cell::{Cell, OnceCell, RefCell};
use std::cmp::Ordering;

use hashbrown::HashMap;

use super::library::{self, Provided};
use super::preference::preference;
use super::{FunctionTarget, Preference, Regions, Side, Target};
use crate::outline::NameKind;
use crate::pp::Unit;
use crate::sema::model::{
    Answer, Caller, Class, Function, FunctionOrigin, Home, Recover, Site, Subobject, Ty, Variable,
};
use crate::sema::overload::Standing;
use crate::sema::{Policy, Sema};
use crate::source::{Owner, Pos};
use crate::syntax::ast::{self, At, Key, Operator, Specifier};

/// clang's options that change the rules.
#[derive(Clone, Copy, Debug, Default, serde::Serialize, serde::Deserialize, clap::Args)]
pub struct Language {
    /// Let any callee that can run on this side beat one that cannot; also spelled with one dash
    #[arg(long = "fgpu-exclude-wrong-side-overloads", global = true)]
    pub excludes_wrong_side: bool,
    /// Do not make `constexpr` functions host-device; also spelled with one dash
    #[arg(long = "fno-cuda-host-device-constexpr", global = true)]
    pub constexpr_stays_on_host: bool,
    /// Let device code launch kernels, as nvcc's -rdc=true does; also spelled with one dash
    #[arg(long = "fgpu-rdc", global = true)]
    pub is_relocatable: bool,
}

/// A function's target, and why it has that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Judged {
    pub target: FunctionTarget,
    pub cause: Cause,
}

impl Judged {
    pub fn is_forced(self) -> bool {
        self.target == FunctionTarget::HostDevice
            && matches!(self.cause, Cause::Pragma(_) | Cause::Option | Cause::Pushed)
    }

    /// Whether plain nvcc takes it for a host function.
    pub(super) fn is_host_to_nvcc(self) -> bool {
        self.target == FunctionTarget::Host || self.cause == Cause::Constexpr
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// Nothing is written, so it is a host function.
    Default,
    Written,
    /// The region that is open at this token.
    Pragma(At),
    /// `--force` names its file.
    Option,
    /// `#pragma clang attribute` pushes what is not written.
    Pushed,
    /// `--infer` is given, and the function with its name at this token has a visible body.
    Visible(At),
    Constexpr,
    Lambda,
    KernelLoop,
    Deleted,
    /// A defaulted comparison, a deduction guide or a function of the compiler's own.
    Implicit,
    /// A special member, from the base or field at this token. None if no subobject narrows it.
    Inferred(Option<At>),
    /// The caller is no function.
    Context,
}

pub struct Rules<'a> {
    unit: &'a Unit,
    pub regions: Regions<'a>,
    pub side: Side,
    pub language: Language,
    /// A callee of the other side stays viable if nothing better is, as it does for nvcc.
    pub is_lenient: Cell<bool>,
    /// By the name of a function that the device runs: the call on the shortest way there.
    pub first_calls: OnceCell<HashMap<At, At>>,
    /// By the address of the function.
    targets: RefCell<HashMap<usize, Judged>>,
}

/// The C library's functions that the toolkit declares for the device only in the device pass.
const DEVICE_LIBRARY: [&[u8]; 5] = [b"printf", b"malloc", b"free", b"rint", b"__assert_fail"];

const fn both(cause: Cause) -> Judged {
    Judged { target: FunctionTarget::HostDevice, cause }
}

impl<'u> Rules<'u> {
    pub fn new(unit: &'u Unit, side: Side, language: Language) -> Self {
        Self {
            unit,
            regions: Regions::new(unit),
            side,
            language,
            is_lenient: Cell::new(false),
            first_calls: OnceCell::new(),
            targets: RefCell::default(),
        }
    }

    pub fn written(&self, attributes: ast::Attributes) -> Target {
        Target::of_attributes(attributes.iter().map(|attribute| attribute.at), self.unit)
    }

    pub fn owner(&self, at: At) -> Owner {
        self.regions.owner_of_file(at)
    }

    /// What is written or, failing that, pushed for one side.
    pub fn written_on(&self, syntax: &ast::Function) -> Target {
        let written = self.written(syntax.attributes);
        if self.unit.forcing.pushed.is_empty() {
            written
        } else {
            self.regions.single(written, syntax.name.at, self.owner(syntax.name.at))
        }
    }

    /// What one declaration says by itself.
    pub fn declared(&self, syntax: &ast::Function, is_lambda: bool) -> Judged {
        let (own, end) = (self.written(syntax.attributes), syntax.declarator_end);
        let written = if is_lambda { own } else { self.written_on(syntax) };
        let as_written = |target| Judged { target, cause: if written == own { Cause::Written } else { Cause::Pushed } };
        let is_forced = self.unit.has_regions() && self.regions.force(own, end, self.owner(syntax.name.at));
        match (written.contains(Target::HOST), written.contains(Target::DEVICE)) {
            _ if written.contains(Target::GLOBAL) => as_written(FunctionTarget::Kernel),
            (true, true) => as_written(FunctionTarget::HostDevice),
            _ if syntax.specifiers.contains(Specifier::CONSTEVAL) => both(Cause::Constexpr),
            _ if is_forced && !is_lambda && self.unit.is_forced(end) => both(Cause::Pragma(end)),
            _ if is_forced && !is_lambda => {
                both(if self.unit.is_in_forced_file(end) { Cause::Option } else { Cause::Pushed })
            }
            (true, false) => as_written(FunctionTarget::Host),
            (false, true) => as_written(FunctionTarget::Device),
            _ if is_lambda => both(Cause::Lambda),
            _ if matches!(syntax.body, ast::FunctionBody::Deleted) => both(Cause::Deleted),
            _ if syntax.specifiers.contains(Specifier::CONSTEXPR)
                && !syntax.prototype.variadic
                && !self.language.constexpr_stays_on_host =>
            {
                both(Cause::Constexpr)
            }
            _ => Judged { target: FunctionTarget::Host, cause: Cause::Default },
        }
    }

    pub fn target<'a>(&self, sema: &Sema<'a>, function: &'a Function<'a>) -> Answer<Judged> {
        let function = function.pattern();
        let address = std::ptr::from_ref(function).addr();
        if let Some(&known) = self.targets.borrow().get(&address) {
            return Ok(known);
        }
        // A special member of an ill-formed class may depend on itself.
        self.targets.borrow_mut().insert(address, both(Cause::Implicit));
        let judged = crate::with_stack(|| self.judge(sema, function));
        match judged {
            Ok(judged) => self.targets.borrow_mut().insert(address, judged),
            Err(_) => self.targets.borrow_mut().remove(&address),
        };
        judged
    }

    fn judge<'a>(&self, sema: &Sema<'a>, function: &'a Function<'a>) -> Answer<Judged> {
        let mut judged = match (function.origin, function.syntax()) {
            (FunctionOrigin::Inherited(other) | FunctionOrigin::LambdaConversion(other), _) => {
                return self.target(sema, other);
            }
            _ if function.kernel_loop().is_some() => {
                return Ok(Judged { target: FunctionTarget::Kernel, cause: Cause::KernelLoop });
            }
            (FunctionOrigin::Implicit(_), _) => return self.inferred(sema, function),
            (_, Some(syntax)) if !matches!(function.key, Key::Guide(_)) => self.declared(syntax, function.is_lambda()),
            _ => return Ok(both(Cause::Implicit)),
        };
        if function.is_defaulted() && matches!(judged.cause, Cause::Default | Cause::Constexpr) {
            // `constexpr` has given it both targets, and inference takes none away.
            let inferred = self.inferred(sema, function)?;
            let keeps_both = judged.cause == Cause::Constexpr && inferred.target != FunctionTarget::Invalid;
            return Ok(if keeps_both && inferred.target != judged.target { judged } else { inferred });
        }
        if let Home::Namespace(_) = function.home {
            // The toolkit gives the C library its device forms by declaring it again, which clang's own headers do by overloads.
            for later in sema
                .declarations(function)?
                .iter()
                .filter_map(Site::function)
                .map(|syntax| self.declared(syntax, false))
            {
                if judged.target == FunctionTarget::Host && later.target != FunctionTarget::Device {
                    judged = if later.target == FunctionTarget::Host { judged } else { later };
                }
            }
            let is_allocation = matches!(
                function.key,
                Key::Operator(Operator::New | Operator::NewArray | Operator::Delete | Operator::DeleteArray)
            );
            let is_provided =
                self.unit.prelude_end != Pos::default() && DEVICE_LIBRARY.contains(&sema.spelling(function.at));
            if (is_allocation || is_provided)
                && judged.cause == Cause::Default
                && self.owner(function.at) == Owner::Implementation
            {
                return Ok(both(Cause::Implicit));
            }
        }
        if self.side == Side::Device && self.is_inferable(sema, function, judged)? {
            return Ok(both(Cause::Visible(function.at)));
        }
        Ok(judged)
    }

    fn is_inferable<'a>(&self, sema: &Sema<'a>, function: &'a Function<'a>, judged: Judged) -> Answer<bool> {
        let (forcing, owner) = (&self.unit.forcing, self.regions.owner(function.at));
        // With `-rdc=true`, another unit may compile it for the device.
        let may_be_linked = forcing.infers && self.language.is_relocatable && owner == Owner::User;
        Ok((forcing.infers || forcing.supplies() && owner == Owner::Implementation)
            && judged.cause == Cause::Default
            && !self.regions.is_in_toolkit(function.at)
            && (function.is_pure()
                || may_be_linked
                || self.provided(sema, function).is_some()
                || sema.function_definition(function)?.is_some()
                || sema.has_explicit_specialization(function)?))
    }

    /// The body that the runtime has for a function of the standard library.
    pub fn provided<'a>(&self, sema: &Sema<'a>, function: &'a Function<'a>) -> Option<Provided> {
        let is_written = function.site.is_some() && !function.is_defaulted();
        if !is_written || !self.unit.forcing.supplies() || self.owner(function.at) != Owner::Implementation {
            return None;
        }
        let kind = match function.key {
            Key::Constructor => NameKind::Constructor,
            Key::Destructor => NameKind::Destructor,
            Key::Operator(_) => NameKind::Operator,
            _ => NameKind::Identifier,
        };
        let class = function.class().map_or(&b""[..], |class| sema.text(class.name));
        library::provided(class, kind, sema.spelling(function.at))
    }

    /// A defaulted special member runs wherever all that it calls can run.
    fn inferred<'a>(&self, sema: &Sema<'a>, function: &'a Function<'a>) -> Answer<Judged> {
        let (Some(special), Some(class)) = (sema.special(function)?, function.class()) else {
            return Ok(both(Cause::Implicit));
        };
        let mut judged = both(Cause::Inferred(None));
        for part in sema.parts(function, special)? {
            let Some(callee) = part.callee.transpose().if_valid()?.flatten() else { continue };
            let at = match part.subobject {
                Subobject::Field(field) => field.at,
                _ => part.ty.class().unwrap_or(class).at,
            };
            let target = match (judged.target, self.target(sema, callee)?.target) {
                (_, FunctionTarget::HostDevice) => continue,
                (known, needed) if known == needed => continue,
                (FunctionTarget::HostDevice, needed) => needed,
                _ => FunctionTarget::Invalid,
            };
            judged = Judged { target, cause: Cause::Inferred(Some(at)) };
        }
        Ok(judged)
    }

    /// Whether a memory space is written.
    pub fn is_device_variable(&self, variable: &Variable) -> bool {
        variable.syntax.is_some_and(|syntax| self.written(syntax.attributes).contains(Target::DEVICE))
    }

    pub fn caller_target<'a>(&self, sema: &Sema<'a>, caller: Caller<'a>) -> Answer<Judged> {
        let in_context = |target| Ok(Judged { target, cause: Cause::Context });
        match caller {
            Caller::Function(function) => self.target(sema, function),
            Caller::Initializer(variable) if self.is_device_variable(variable) => in_context(FunctionTarget::Device),
            Caller::Initializer(_) => in_context(FunctionTarget::Host),
            Caller::None => in_context(FunctionTarget::HostDevice),
        }
    }

    pub fn preference<'a>(&self, sema: &Sema<'a>, caller: Caller<'a>, callee: &'a Function<'a>) -> Answer<Preference> {
        let constructs_device_variable = callee.key == Key::Constructor
            && matches!(caller, Caller::Initializer(variable) if self.is_device_variable(variable));
        let judged = self.target(sema, callee)?;
        if constructs_device_variable || judged.target == FunctionTarget::HostDevice {
            return Ok(Preference::HostDevice);
        }
        // The host side infers nothing for its own calls, but it checks the device's too.
        let caller = match caller {
            // The base's constructor decides who may call an inherited one, which itself may call what either side can.
            Caller::Function(Function { origin: FunctionOrigin::Inherited(_), .. }) => FunctionTarget::HostDevice,
            // The body of a kernel loop is also that of a serial one.
            Caller::Function(body) if body.kernel_loop().is_some() => FunctionTarget::HostDevice,
            _ => self.caller_target(sema, caller)?.target,
        };
        match preference(caller, judged.target, self.side) {
            Preference::Never if self.is_inferable(sema, callee, judged)? => Ok(Preference::HostDevice),
            found => Ok(found),
        }
    }
}

impl Policy for Rules<'_> {
    fn are_distinct<'a>(&self, _: &Sema<'a>, one: &Site<'a>, other: &Site<'a>) -> bool {
        let Some((one, other)) = one.function().zip(other.function()) else { return false };
        let [one, other] = [one, other].map(|syntax| self.declared(syntax, false));
        let are_apart =
            |host: Judged, device: Judged| host.is_host_to_nvcc() && device.target == FunctionTarget::Device;
        are_apart(one, other) || are_apart(other, one)
    }

    fn may_specialize(&self, template: &ast::Function, specialization: &ast::Function) -> bool {
        let written = |syntax: &ast::Function| Some(self.written(syntax.attributes)).filter(|own| !own.is_empty());
        written(template).unwrap_or(Target::HOST) == written(specialization).unwrap_or(Target::HOST)
    }

    /// Plain nvcc ignores regions, so a forced function and a plain one override each other as they do there.
    fn hides(&self, own: &ast::Function, base: &ast::Function) -> bool {
        let (own, base) = (self.declared(own, false), self.declared(base, false));
        let is_written = |judged: Judged| judged.cause == Cause::Written && judged.target != FunctionTarget::Host;
        let is_open = |judged: Judged, other: Judged| {
            self.unit.forcing.infers && judged.cause == Cause::Default && other.target == FunctionTarget::HostDevice
        };
        own.target != base.target && (is_written(own) || is_written(base)) && !is_open(own, base) && !is_open(base, own)
    }

    /// The mark says that both the caller and the callee are host-device by implication, on the device side.
    fn standing<'a>(&self, sema: &Sema<'a>, caller: Caller<'a>, callee: &'a Function<'a>) -> Answer<Standing> {
        let (preference, judged) = (self.preference(sema, caller, callee)?, self.target(sema, callee)?);
        let is_implicit = |function: &Function, judged: Judged| {
            judged.target == FunctionTarget::HostDevice
                && function.syntax().is_none_or(|syntax| self.written(syntax.attributes).is_empty())
        };
        let may_be_exempt =
            self.language.excludes_wrong_side && self.side == Side::Device && is_implicit(callee, judged);
        let is_exempt = may_be_exempt
            && matches!(caller, Caller::Function(caller) if is_implicit(caller, self.target(sema, caller)?));
        let is_neutral = judged.target == FunctionTarget::HostDevice;
        Ok(Standing {
            is_admissible: preference != Preference::Never || self.is_lenient.get(),
            preference: preference as u8,
            is_neutral,
            mark: is_exempt,
        })
    }

    /// nvcc calls a lambda *extended* if it has a written target and stands in a function that the host can run.
    fn type_trait(&self, name: &[u8], ty: Ty) -> Option<bool> {
        let closure = ty.class().and_then(|class| Some((class, class.closure()?.syntax.function)));
        let is_in_device_code = |class: &Class| {
            class.env.function().and_then(Function::syntax).is_none_or(|outer| {
                matches!(self.declared(outer, false).target, FunctionTarget::Device | FunctionTarget::Kernel)
            })
        };
        let extended = closure
            .filter(|(class, _)| !is_in_device_code(class))
            .map(|(_, call)| (self.written(call.attributes), call.prototype.is_trailing));
        match name.strip_prefix(b"nv_is_extended_")? {
            b"device_lambda_closure_type" => Some(matches!(extended, Some((Target::DEVICE, _)))),
            b"device_lambda_with_preserved_return_type" => Some(extended == Some((Target::DEVICE, true))),
            b"host_device_lambda_closure_type" => {
                Some(extended.is_some_and(|(written, _)| written == Target::HOST | Target::DEVICE))
            }
            _ => None,
        }
    }

    fn prunes(&self, survivor: Standing, other: Standing) -> bool {
        if self.is_lenient.get() && other.preference == Preference::Never as u8 {
            return survivor.preference > other.preference;
        }
        !self.language.excludes_wrong_side
            && survivor.preference == Preference::SameSide as u8
            && other.preference == Preference::WrongSide as u8
    }

    fn precedes(&self, one: Standing, other: Standing) -> Ordering {
        let threshold = if one.mark || other.mark { Preference::Never } else { Preference::WrongSide } as u8;
        if self.language.excludes_wrong_side {
            (one.preference > threshold).cmp(&(other.preference > threshold))
        } else {
            Ordering::Equal
        }
    }
}
