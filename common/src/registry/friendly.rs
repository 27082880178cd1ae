//! The names of SPIR-V friendly IR: `__spirv_<Op>`, `__spirv_ocl_<name>` and `__spirv_BuiltIn<Name>`.

use super::pattern::NameParts;
use super::row::Instruction;
use super::shape::{Shape, short_name};
use crate::spirv::grammar::{InstructionInfo, OPENCL_STD, OperandSpec};
use crate::spirv::{BuiltIn, ClOp, InstructionClass, Op};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Friendly {
    /// A builtin variable, with the lane that a name such as `__spirv_WorkgroupId_y` picks.
    Variable(BuiltIn, Option<u32>),
    Instruction(Instruction, Postfixes),
}

/// What follows an instruction's name, as in `_Ruint4_sat_rte`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Postfixes {
    pub unsigned_result: bool,
    pub saturated: bool,
    pub rounding: Option<u32>,
    /// The storage class of `_ToGlobal`, `_ToLocal` or `_ToPrivate`.
    pub storage: Option<u32>,
    /// `_1D`, `_2D` or `_3D`.
    pub dimensions: Option<u32>,
}

const DESTINATIONS: [(&str, u32); 3] = [("ToGlobal", 5), ("ToLocal", 4), ("ToPrivate", 7)];

/// The classes of instruction that make up a module's structure, which no call can stand for.
const STRUCTURE: [InstructionClass; 8] = {
    use InstructionClass::*;
    [Debug, Annotation, Extension, ModeSetting, TypeDeclaration, Function, ControlFlow, Primitive]
};

/// Whether a call can stand for the instruction.
pub fn is_callable(info: &InstructionInfo) -> bool {
    let is_variable = || info.class == InstructionClass::Memory && info.name().contains("Variable");
    info.op == Op::AbortKHR || !STRUCTURE.contains(&info.class) && !info.name().starts_with("Type") && !is_variable()
}

impl Friendly {
    pub fn of(identifier: &str) -> Option<Self> {
        let name = identifier.strip_prefix("__spirv_")?;
        if let Some(name) = name.strip_prefix("ocl_") {
            let (name, postfixes) = name.split_at(name.find("_R").unwrap_or(name.len()));
            return Some(Self::Instruction(
                Instruction::Std(ClOp(OPENCL_STD.named(name)?.number)),
                Postfixes::of(postfixes),
            ));
        }
        let (name, postfixes) = name.split_at(name.find('_').unwrap_or(name.len()));
        if let Some(op) = Op::from_name(name) {
            return is_callable(op.info()?).then(|| Self::Instruction(Instruction::Core(op), Postfixes::of(postfixes)));
        }
        let builtin = BuiltIn::named(name.strip_prefix("BuiltIn").unwrap_or(name))?;
        let lane = ["_x", "_y", "_z"].iter().position(|axis| *axis == postfixes);
        (lane.is_some() || postfixes.is_empty()).then_some(Self::Variable(builtin, lane.map(|lane| lane as u32)))
    }
}

impl Postfixes {
    fn of(text: &str) -> Self {
        let mut postfixes = Self::default();
        for word in text.split('_') {
            let rounding = NameParts::of("{rounding}", &format!("_{word}")).and_then(|parts| parts.rounding);
            let storage = DESTINATIONS.iter().find(|(name, _)| *name == word).map(|(_, storage)| *storage);
            postfixes.unsigned_result |= word.starts_with("Ru");
            postfixes.saturated |= word == "sat";
            postfixes.rounding = rounding.or(postfixes.rounding);
            postfixes.storage = storage.or(postfixes.storage);
            postfixes.dimensions = word.strip_suffix('D').and_then(|count| count.parse().ok()).or(postfixes.dimensions);
        }
        postfixes
    }
}

/// The identifier of an instruction. `result` is the name of its result type, for those that say it.
pub fn friendly_name(instruction: Instruction, result: Option<&str>, postfixes: Postfixes) -> String {
    let mut name = match instruction {
        Instruction::Core(op) => format!("__spirv_{}", established_name(op)),
        Instruction::Std(op) => format!("__spirv_ocl_{op:?}"),
    };
    name.extend(result.filter(|_| instruction.names_its_result()).map(|result| format!("_R{result}")));
    name.extend(DESTINATIONS.iter().filter(|row| Some(row.1) == postfixes.storage).map(|row| format!("_{}", row.0)));
    name.extend(postfixes.dimensions.map(|count| format!("_{count}D")));
    let parts = NameParts { saturated: postfixes.saturated, rounding: postfixes.rounding, ..NameParts::default() };
    name + &parts.fill("{sat?}{rounding?}").unwrap_or_default()
}

/// Libraries define an instruction under the name that it had first, before a vendor's became everyone's.
fn established_name(op: Op) -> &'static str {
    if op == Op::JointMatrixGetElementCoordINTEL {
        return "JointMatrixGetElementCoordINTEL";
    }
    let age = |name: &&str| ["INTEL", "KHR"].iter().position(|vendor| name.ends_with(vendor)).unwrap_or(2);
    op.names().min_by_key(age).unwrap_or("Unknown")
}

/// The struct that stands for `target("spirv.<name>", ...)` in a mangled name, given its parameters' spellings.
pub fn friendly_opaque_name(name: &str, parameters: &[String]) -> String {
    if parameters.is_empty() { format!("__spirv_{name}") } else { format!("__spirv_{name}__{}", parameters.join("_")) }
}

impl Instruction {
    /// The operands that the grammar gives it, after any result.
    pub fn operands(self) -> &'static [OperandSpec] {
        match self {
            Self::Core(op) => op.info().map_or(&[], |info| info.operands()),
            Self::Std(op) => OPENCL_STD.get(op.0).map_or(&[], |info| info.operands()),
        }
    }

    /// Whether the result type does not follow from the operands, and so is part of the friendly name.
    pub fn names_its_result(self) -> bool {
        match self {
            Self::Std(op) => [ClOp::vloadn, ClOp::vload_half, ClOp::vload_halfn, ClOp::vloada_halfn].contains(&op),
            Self::Core(op) => super::convert::numbers(op).is_some() || NAMED_RESULTS.contains(&op),
        }
    }
}

const NAMED_RESULTS: [Op; 20] = [
    Op::ImageRead,
    Op::ImageSampleExplicitLod,
    Op::ImageQuerySize,
    Op::ImageQuerySizeLod,
    Op::SDot,
    Op::UDot,
    Op::SUDot,
    Op::SDotAccSat,
    Op::UDotAccSat,
    Op::SUDotAccSat,
    Op::SubgroupBlockReadINTEL,
    Op::SubgroupImageBlockReadINTEL,
    Op::SubgroupImageMediaBlockReadINTEL,
    Op::ReadClockKHR,
    Op::CooperativeMatrixLoadKHR,
    Op::CooperativeMatrixLoadCheckedINTEL,
    Op::CooperativeMatrixLoadOffsetINTEL,
    Op::CooperativeMatrixConstructCheckedINTEL,
    Op::ConvertHandleToImageINTEL,
    Op::ConvertHandleToSampledImageINTEL,
];

impl Shape {
    /// The name of a scalar or vector type in OpenCL C, such as `uint4`.
    pub fn opencl_name(self, unsigned: bool) -> Option<String> {
        let scalar = short_name(self.kind.primitive(unsigned)?);
        Some(if self.lanes == 1 { scalar } else { format!("{scalar}{}", self.lanes) })
    }
}
