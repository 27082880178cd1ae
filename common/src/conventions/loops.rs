//! The properties in `!llvm.loop`.

use crate::spirv::LoopControl;

/// The rows are in the order of the controls' bits and parameters. A property has its control's parameter as its
/// operand. LLVM has none for the controls about trip counts.
pub const PROPERTIES: &[(&str, LoopControl)] = &[
    ("llvm.loop.unroll.enable", LoopControl::Unroll),
    ("llvm.loop.unroll.full", LoopControl::Unroll),
    ("llvm.loop.unroll.disable", LoopControl::DontUnroll),
    ("llvm.loop.ivdep.enable", LoopControl::DependencyInfinite),
    ("llvm.loop.ivdep.safelen", LoopControl::DependencyLength),
    ("llvm.loop.unroll.count", LoopControl::PartialCount),
    ("llvm.loop.ii.count", LoopControl::InitiationIntervalALTERA),
    ("llvm.loop.max_concurrency.count", LoopControl::MaxConcurrencyALTERA),
    ("llvm.loop.intel.pipelining.enable", LoopControl::PipelineEnableALTERA),
    ("llvm.loop.coalesce.count", LoopControl::LoopCoalesceALTERA),
    ("llvm.loop.max_interleaving.count", LoopControl::MaxInterleavingALTERA),
    ("llvm.loop.intel.speculated.iterations.count", LoopControl::SpeculatedIterationsALTERA),
    ("llvm.loop.fusion.disable", LoopControl::NoFusionALTERA),
    ("llvm.loop.intel.max_reinvocation_delay.count", LoopControl::MaxReinvocationDelayALTERA),
];

/// Whether the control is a vendor's. Those have the upper half of the mask.
pub fn is_vendors(control: LoopControl) -> bool {
    control.0 >> 16 != 0
}
