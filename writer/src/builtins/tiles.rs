//! Products and block accesses on tiles of matrices, which a sub-group holds in ordinary vectors.

use spivot_common::Result;
use spivot_common::registry::tiles::Tile;
use spivot_common::registry::{Instruction, Postfixes};
use spivot_common::spirv::{MatrixMultiplyAccumulateOperands as Operands, Op};

use super::Site;
use crate::code::{Id, Ids, Ty};

impl Site<'_, '_, '_> {
    /// Gives `None` if the target lacks the instruction. The function is then imported, which Intel's compiler knows.
    pub(super) fn tile(&mut self, tile: Tile) -> Result<Option<Id>> {
        if !tile.op().info().is_some_and(|info| self.target().meets(&info.needs)) {
            return Ok(None);
        }
        let (mut given, result, code) = (self.arguments.clone(), self.result, &mut self.lowerer.code);
        let constants: Ids = match tile {
            Tile::Product { depth, mut operands } => {
                // OpenCL C has no type for bfloat16, and holds sums of it in `short`s.
                if code.types.scalar(result) == Ty::U16 {
                    operands |= Operands::MatrixCBFloat16INTEL | Operands::MatrixResultBFloat16INTEL;
                }
                given.push(code.u32(operands.0));
                Ids::from_elem(code.u32(depth), 1)
            }
            Tile::Block { op, shape } => {
                if op == Op::Subgroup2DBlockStoreINTEL && !given.is_empty() {
                    given.rotate_right(1);
                }
                shape.into_iter().map(|number| code.u32(number)).collect()
            }
        };
        self.arguments = constants.into_iter().chain(given).collect();
        self.declared = &[];
        self.friendly(Instruction::Core(tile.op()), Postfixes::default()).map(Some)
    }
}
