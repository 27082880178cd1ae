//! Builtin variables, and the values that come from them.

use spivot_common::registry::{Shape, Variable, VariableType};
use spivot_common::spirv::BuiltIn;

use super::TypeInfo;

#[derive(Clone, Copy)]
pub struct Part<'a> {
    pub builtin: BuiltIn,
    /// The type of the whole variable.
    pub ty: TypeInfo<'a>,
    pub shape: Shape,
    pub view: View,
}

#[derive(Clone, Copy, PartialEq)]
pub enum View {
    Address,
    LaneAddress(u32),
    Loaded,
}

impl Part<'_> {
    /// Whether its function takes a dimension.
    pub fn has_dimensions(self) -> bool {
        self.shape.lanes == 3
            && Variable::of(self.builtin).is_none_or(|variable| matches!(variable.ty, VariableType::Dimensions { .. }))
    }
}
