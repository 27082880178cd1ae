//! LLVM's intrinsics. One row of `table` names an intrinsic and its lowering.

mod float;
mod hints;
mod integer;
mod memory;
mod scattered;
mod table;
mod vector;
mod vendors;

use spivot_common::Result;
use spivot_llvm::ir::{TypeId, Value};
pub use table::named;
pub use vendors::is_extension_intrinsic;

use crate::code::Id;
use crate::function::FunctionLowerer;

#[derive(Clone, Copy)]
pub enum Intrinsic {
    Hint(hints::Hint),
    Integer(integer::IntegerIntrinsic),
    Float(float::FloatIntrinsic),
    /// It has a rounding mode and an exception behaviour as trailing metadata.
    Constrained(float::FloatIntrinsic),
    Memory(memory::MemoryIntrinsic),
    Vector(vector::VectorIntrinsic),
}

impl FunctionLowerer<'_, '_> {
    pub fn lower_intrinsic(&mut self, intrinsic: Intrinsic, ty: TypeId, arguments: &[Value]) -> Result<Option<Id>> {
        match intrinsic {
            Intrinsic::Hint(hint) => self.lower_hint(hint, ty, arguments),
            Intrinsic::Integer(integer) => self.lower_integer_intrinsic(integer, ty, arguments).map(Some),
            Intrinsic::Float(float) => self.lower_float_intrinsic(float, ty, arguments).map(Some),
            Intrinsic::Constrained(float) => self.lower_constrained(float, ty, arguments).map(Some),
            Intrinsic::Memory(memory) => self.lower_memory_intrinsic(memory, ty, arguments),
            Intrinsic::Vector(vector) => self.lower_vector_intrinsic(vector, ty, arguments).map(Some),
        }
    }

    /// The struct of two results that `operation` gives lane by lane.
    fn lanewise_pair(
        &mut self,
        ty: TypeId,
        arguments: &[Value],
        whole_vectors: bool,
        operation: impl FnMut(&mut Self, &[Id], u32) -> Result<[Id; 2]>,
    ) -> Result<Id> {
        let results = [0, 1].map(|index| self.module.types.member(ty, index).0);
        let members = self.lanewise_many(results, arguments, whole_vectors, operation)?;
        let pair = self.value_type(ty)?;
        Ok(self.builder.compose(pair, &members))
    }
}
