//! Intel's OpenCL C functions for tiles of matrices, whose names hold the constant operands of their instructions.

use crate::spirv::{MatrixMultiplyAccumulateOperands as Operands, Op};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tile {
    /// Such as `intel_sub_group_i8_u8_matrix_mad_k32`.
    Product { depth: u32, operands: Operands },
    /// Such as `intel_sub_group_2d_block_read_16b_8r16x2c`. The shape is the bytes of an element, then the width, the
    /// height and the number of the blocks.
    Block { op: Op, shape: [u32; 4] },
}

/// What each type of element says of the first factor. For the second, each bit is the next one.
const ELEMENTS: [(&str, Operands); 10] = [
    ("u8", Operands::MatrixAPackedInt8INTEL),
    ("i8", Operands::MatrixAPackedInt8INTEL.union(Operands::MatrixASignedComponentsINTEL)),
    ("u4", Operands::MatrixAPackedInt4INTEL),
    ("i4", Operands::MatrixAPackedInt4INTEL.union(Operands::MatrixASignedComponentsINTEL)),
    ("tf32", Operands::MatrixATF32INTEL),
    ("f16", Operands::MatrixAPackedFloat16INTEL),
    ("bf16", Operands::MatrixAPackedBFloat16INTEL),
    ("e4m3", Operands::MatrixAPackedFloat8E4M3INTEL),
    ("e5m2", Operands::MatrixAPackedFloat8E5M2INTEL),
    ("e2m1", Operands::MatrixAPackedFloat4E2M1INTEL),
];

const ACCESSES: [(&str, Op); 5] = [
    ("read_transform_", Op::Subgroup2DBlockLoadTransformINTEL),
    ("read_transpose_", Op::Subgroup2DBlockLoadTransposeINTEL),
    ("read_", Op::Subgroup2DBlockLoadINTEL),
    ("write_", Op::Subgroup2DBlockStoreINTEL),
    ("prefetch_", Op::Subgroup2DBlockPrefetchINTEL),
];

impl Tile {
    pub fn named(identifier: &str) -> Option<Self> {
        let name = identifier.strip_prefix("intel_sub_group_")?;
        name.strip_prefix("2d_block_").map_or_else(|| Self::product(name), Self::block)
    }

    fn product(name: &str) -> Option<Self> {
        let (elements, depth) = name.split_once("_matrix_mad_k")?;
        let (first, second) = elements.split_once('_')?;
        let bits = |name| ELEMENTS.iter().find(|row| row.0 == name).map(|row| row.1.0);
        Some(Self::Product { depth: depth.parse().ok()?, operands: Operands(bits(first)? | bits(second)? << 1) })
    }

    fn block(name: &str) -> Option<Self> {
        let (shape, op) = ACCESSES.iter().find_map(|&(access, op)| Some((name.strip_prefix(access)?, op)))?;
        let (bits, shape) = shape.split_once("b_")?;
        let (height, shape) = shape.split_once('r')?;
        let (width, count) = shape.strip_suffix('c')?.split_once('x')?;
        let [bits, width, height, count] = [bits, width, height, count].map(|number| number.parse::<u32>().ok());
        let bytes = bits.filter(|bits| [8, 16, 32, 64].contains(bits))? / 8;
        Some(Self::Block { op, shape: [bytes, width?, height?, count?] })
    }

    pub fn op(self) -> Op {
        match self {
            Self::Product { .. } => Op::SubgroupMatrixMultiplyAccumulateINTEL,
            Self::Block { op, .. } => op,
        }
    }
}
