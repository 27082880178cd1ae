//! Products and block accesses on tiles of matrices, which a sub-group holds in ordinary vectors.

use spivot_common::Result;
use spivot_common::registry::tiles::Tile;
use spivot_common::registry::{Instruction, Postfixes};
use spivot_common::spirv::{MatrixMultiplyAccumulateOperands as Operands, Op};

use super::Site;
use super::matrix::is_index;
use crate::code::{Id, Ids, Ty};

/// What an operand must be.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    Constant,
    Integer,
    Numbers,
    Coordinate,
    Global,
    Private,
}

/// Gives an instruction's result, and its operands up to those that the grammar checks.
fn signature_of(op: Op) -> Option<(&'static str, &'static [Part])> {
    use Part::*;
    Some(match op {
        Op::SubgroupMatrixMultiplyAccumulateINTEL => ("numbers", &[Constant, Numbers, Numbers, Numbers]),
        Op::SubgroupScaledMatrixMultiplyAccumulateINTEL => {
            ("numbers", &[Constant, Numbers, Numbers, Numbers, Numbers, Numbers])
        }
        Op::Subgroup2DBlockLoadINTEL
        | Op::Subgroup2DBlockLoadTransformINTEL
        | Op::Subgroup2DBlockLoadTransposeINTEL => {
            ("void", &[Constant, Constant, Constant, Constant, Global, Integer, Integer, Integer, Coordinate, Private])
        }
        Op::Subgroup2DBlockPrefetchINTEL => {
            ("void", &[Constant, Constant, Constant, Constant, Global, Integer, Integer, Integer, Coordinate])
        }
        Op::Subgroup2DBlockStoreINTEL => {
            ("void", &[Constant, Constant, Constant, Constant, Private, Global, Integer, Integer, Integer, Coordinate])
        }
        _ => return None,
    })
}

impl Site<'_, '_, '_> {
    pub(super) fn check_tile(&self, op: Op) -> Result<()> {
        let Some((result, parts)) = signature_of(op) else { return Ok(()) };
        let builder = &self.lowerer.builder;
        let is_numbers = |ty| builder.code.types.is_int(ty) || builder.code.types.is_float(ty);
        let fits = |(part, &operand): (&Part, &Id)| match part {
            Part::Constant => is_index(&builder.code, operand) && builder.code[operand].is_global,
            Part::Integer => is_index(&builder.code, operand),
            Part::Numbers => is_numbers(builder.ty(operand)),
            Part::Coordinate => {
                builder.code.types.is_int(builder.ty(operand)) && builder.code.types.lanes(builder.ty(operand)) == 2
            }
            Part::Global | Part::Private => self.storage(operand).is_some(),
        };
        if parts.iter().zip(&self.arguments).all(fits) && (self.result == Ty::VOID || is_numbers(self.result)) {
            return Ok(());
        }
        let word = |part: &Part| match part {
            Part::Constant => "constant int",
            Part::Integer => "integer",
            Part::Numbers => "numbers",
            Part::Coordinate => "int2",
            Part::Global => "global pointer",
            Part::Private => "private pointer",
        };
        Err(self.expected(&format!("{result} ({})", parts.iter().map(word).collect::<Vec<_>>().join(", "))))
    }
    /// Gives `None` if the target lacks the instruction. The function is then imported, which Intel's compiler knows.
    pub(super) fn tile(&mut self, tile: Tile) -> Result<Option<Id>> {
        if !tile.op().info().is_some_and(|info| self.target().meets(&info.needs)) {
            return Ok(None);
        }
        let (mut given, result, builder) = (self.arguments.clone(), self.result, &mut self.lowerer.builder);
        let constants: Ids = match tile {
            Tile::Product { depth, mut operands } => {
                // OpenCL C has no type for bfloat16, and holds sums of it in `short`s.
                if builder.code.types.scalar(result) == Ty::U16 {
                    operands |= Operands::MatrixCBFloat16INTEL | Operands::MatrixResultBFloat16INTEL;
                }
                given.push(builder.u32(operands.0));
                Ids::from_elem(builder.u32(depth), 1)
            }
            Tile::Block { op, shape } => {
                if op == Op::Subgroup2DBlockStoreINTEL && !given.is_empty() {
                    given.rotate_right(1);
                }
                shape.into_iter().map(|number| builder.u32(number)).collect()
            }
        };
        self.arguments = constants.into_iter().chain(given).collect();
        self.declared = &[];
        self.friendly(Instruction::Core(tile.op()), Postfixes::default()).map(Some)
    }
}
