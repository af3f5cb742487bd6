//! What becomes of each site. `check` reports the refusals, and the build applies the rest.

use serde::{Deserialize, Serialize};

use super::runtime::HostCode;
use super::site::{Kind, Reach, Site};
use crate::source::Owner;
use crate::toolchain::gcc::Flags;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
pub enum OnThrow {
    /// Fail the build
    #[default]
    Error,
    /// Stop the kernel at run time
    Trap,
}

/// What hdpp's options and nvcc's flags say of the device's program.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    pub on_throw: OnThrow,
    /// nvcc itself lets device code call `constexpr` functions.
    pub relaxed_constexpr: bool,
    pub extended_lambda: bool,
    /// It has faults that need edits of their own.
    pub is_nvcc_12: bool,
    pub lacks_toolkit: bool,
    /// The result is source text for plain nvcc, so the implementation's headers stay as they are.
    pub is_rewritten: bool,
    pub host: HostCode,
}

impl Options {
    /// `flags` are those of one of nvcc's passes.
    pub fn of_flags(flags: &Flags, on_throw: OnThrow) -> Self {
        let [relaxed_constexpr, extended_lambda] =
            ["__CUDACC_RELAXED_CONSTEXPR__", "__CUDACC_EXTENDED_LAMBDA__"].map(|name| flags.definition(name).is_some());
        let is_nvcc_12 = flags.definition("__CUDACC_VER_MAJOR__") == Some("12");
        Self {
            on_throw,
            relaxed_constexpr,
            extended_lambda,
            is_nvcc_12,
            lacks_toolkit: flags.lacks_toolkit(),
            ..Self::default()
        }
    }

    pub(super) fn may_edit(&self, owner: Owner) -> bool {
        !self.is_rewritten || owner != Owner::Implementation
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    Keep,
    Edit,
    /// It stops the kernel.
    Trap,
    Warn,
    /// It gets a fault marker, and fails the build if nvcc's optimiser leaves a path to that.
    RefuseIfLive,
    Refuse,
}

impl Site {
    pub fn action(&self, options: &Options) -> Action {
        let action = match &self.kind {
            Kind::Throw(_) if self.owner.is_system() || options.on_throw == OnThrow::Trap => Action::Trap,
            // A library keeps such code behind a pointer whether or not anything asks for it, as `std::function` does.
            Kind::Typeid | Kind::DynamicCast if self.owner.is_system() && self.reach < Reach::Direct => Action::Trap,
            Kind::DeadEnd { .. } | Kind::NoReturn { .. } => Action::Trap,

            Kind::HostCall { .. } if self.reach == Reach::Exported => Action::Warn,
            Kind::LocalAddress { .. } => Action::Warn,
            Kind::Import(_) | Kind::Directive(_) => Action::Keep,

            Kind::Throw(_)
            | Kind::Typeid
            | Kind::DynamicCast
            | Kind::TypeName
            | Kind::HostOverride
            | Kind::HostAsm
            | Kind::LocalStatic { .. }
            | Kind::VariableLength { .. }
            | Kind::DeviceLaunch { is_template: false }
            | Kind::ShortLivedTemporary
            | Kind::ForeignLayout(_)
            | Kind::HostBuiltin
            | Kind::HostCall { .. }
            | Kind::HostVirtualCall(_)
            | Kind::HostAddress { .. }
            | Kind::HostVariable { .. } => Action::RefuseIfLive,

            Kind::UnparsedExtension | Kind::Cleanup { statement: None, .. } if self.reach < Reach::Exported => {
                Action::Keep
            }
            Kind::UnparsedExtension
            | Kind::Cleanup { statement: None, .. }
            | Kind::DeviceLaunch { is_template: true }
            | Kind::UnfitClosure(_)
            | Kind::LoopFault(..)
            | Kind::TransferFault(_)
            | Kind::Rows(None)
            | Kind::HostObject { .. }
            | Kind::DeviceCall { .. } => Action::Refuse,

            Kind::Target(..)
            | Kind::Purity
            | Kind::ExternTemplate
            | Kind::Try { .. }
            | Kind::EmptyAsm(_)
            | Kind::CaseRanges(_)
            | Kind::Cleanup { .. }
            | Kind::Unaligned
            | Kind::UnalignedMember { .. }
            | Kind::LongDouble
            | Kind::Mirrored
            | Kind::ElementClass
            | Kind::LocalArray
            | Kind::UncountedArray { .. }
            | Kind::Allocation
            | Kind::NothrowAllocation
            | Kind::DefaultedDestructor
            | Kind::ComplexAssignment
            | Kind::Limit { .. }
            | Kind::Supplied { .. }
            | Kind::SuppliedObject(_)
            | Kind::ConstantTest
            | Kind::ObjectSize { .. }
            | Kind::StandardError { .. }
            | Kind::SharedConstant { .. }
            | Kind::Rows(Some(_))
            | Kind::BoundsCheck
            | Kind::Constant(_)
            | Kind::Accessor(_)
            | Kind::UnfoldedLocal { .. }
            | Kind::Provided(_)
            | Kind::OutOfLine(_)
            | Kind::HeapFunction(_)
            | Kind::Frame
            | Kind::LocalStatics(_)
            | Kind::StaticUse(_)
            | Kind::TypeInformation { .. }
            | Kind::CheckedCast
            | Kind::VisitedClass(_)
            | Kind::VectorAlias { .. }
            | Kind::Kept(_)
            | Kind::KeptDestructor(_)
            | Kind::KeptConstructor(_)
            | Kind::Critical(_)
            | Kind::Atomic(_)
            | Kind::Loop(_)
            | Kind::UnloweredLoop { .. }
            | Kind::Exit(_)
            | Kind::Transfer { .. }
            | Kind::Store { .. }
            | Kind::Closure(_)
            | Kind::ClosedType(_)
            | Kind::LocalClass(_)
            | Kind::TypedArgument(_)
            | Kind::DeviceIntrinsic(_)
            | Kind::OverlappedTail(_)
            | Kind::LambdaTarget => Action::Edit,
        };
        match action {
            Action::Edit | Action::Trap if !self.is_editable(options) => self.without_edit(),
            _ => action,
        }
    }

    pub fn is_editable(&self, options: &Options) -> bool {
        options.may_edit(self.owner)
    }

    /// Code that computes something else for want of its edit is refused. For the others, nvcc has the last word.
    fn without_edit(&self) -> Action {
        match self.kind {
            Kind::Supplied { .. } | Kind::NoReturn { .. } | Kind::Throw(_) | Kind::Limit { .. } | Kind::Constant(_) => {
                Action::RefuseIfLive
            }
            Kind::Rows(_) => Action::Refuse,
            _ => Action::Keep,
        }
    }
}
