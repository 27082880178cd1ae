//! The work-item functions, which read builtin variables.

use super::shape::{Kind, Shape};
use crate::spirv::BuiltIn;

#[derive(Clone, Copy, Debug)]
pub struct Variable {
    pub name: &'static str,
    pub builtin: BuiltIn,
    pub ty: VariableType,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VariableType {
    /// A `size_t` for each of three dimensions. The function takes the dimension, and gives this beyond the third.
    Dimensions {
        beyond: u32,
    },
    Size,
    Uint,
    Uint4,
}

use VariableType::*;

const fn variable(name: &'static str, builtin: BuiltIn, ty: VariableType) -> Variable {
    Variable { name, builtin, ty }
}

const INDICES: VariableType = Dimensions { beyond: 0 };
const COUNTS: VariableType = Dimensions { beyond: 1 };

impl Variable {
    pub const ALL: &[Self] = &[
        variable("get_global_id", BuiltIn::GlobalInvocationId, INDICES),
        variable("get_local_id", BuiltIn::LocalInvocationId, INDICES),
        variable("get_group_id", BuiltIn::WorkgroupId, INDICES),
        variable("get_global_offset", BuiltIn::GlobalOffset, INDICES),
        variable("get_global_size", BuiltIn::GlobalSize, COUNTS),
        variable("get_local_size", BuiltIn::WorkgroupSize, COUNTS),
        variable("get_enqueued_local_size", BuiltIn::EnqueuedWorkgroupSize, COUNTS),
        variable("get_num_groups", BuiltIn::NumWorkgroups, COUNTS),
        variable("get_global_linear_id", BuiltIn::GlobalLinearId, Size),
        variable("get_local_linear_id", BuiltIn::LocalInvocationIndex, Size),
        variable("get_work_dim", BuiltIn::WorkDim, Uint),
        variable("get_sub_group_size", BuiltIn::SubgroupSize, Uint),
        variable("get_max_sub_group_size", BuiltIn::SubgroupMaxSize, Uint),
        variable("get_num_sub_groups", BuiltIn::NumSubgroups, Uint),
        variable("get_enqueued_num_sub_groups", BuiltIn::NumEnqueuedSubgroups, Uint),
        variable("get_sub_group_id", BuiltIn::SubgroupId, Uint),
        variable("get_sub_group_local_id", BuiltIn::SubgroupLocalInvocationId, Uint),
        variable("get_sub_group_eq_mask", BuiltIn::SubgroupEqMask, Uint4),
        variable("get_sub_group_ge_mask", BuiltIn::SubgroupGeMask, Uint4),
        variable("get_sub_group_gt_mask", BuiltIn::SubgroupGtMask, Uint4),
        variable("get_sub_group_le_mask", BuiltIn::SubgroupLeMask, Uint4),
        variable("get_sub_group_lt_mask", BuiltIn::SubgroupLtMask, Uint4),
    ];

    pub fn named(name: &str) -> Option<&'static Self> {
        Self::ALL.iter().find(|variable| variable.name == name)
    }

    pub fn of(builtin: BuiltIn) -> Option<&'static Self> {
        Self::ALL.iter().find(|variable| variable.builtin == builtin)
    }

    /// The type of the whole variable.
    pub fn shape(&self, size_width: u32) -> Shape {
        match self.ty {
            Dimensions { .. } => Kind::Int(size_width).vector(3),
            Size => Kind::Int(size_width).scalar(),
            Uint => Shape::INT,
            Uint4 => Kind::Int(32).vector(4),
        }
    }

    /// The declaration in OpenCL C.
    pub fn signature(&self) -> String {
        let (result, parameter) = match self.ty {
            Dimensions { .. } => ("size_t", "uint"),
            Size => ("size_t", "void"),
            Uint => ("uint", "void"),
            Uint4 => ("uint4", "void"),
        };
        format!("{result} {}({parameter})", self.name)
    }
}
