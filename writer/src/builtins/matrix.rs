//! Instructions on cooperative matrices, whose types the registry does not describe.

use spivot_common::Result;
use spivot_common::spirv::{CooperativeMatrixOperands as Reading, Op};

use super::Site;
use super::matrix_memory::parts_of;
use super::values::resize;
use crate::code::{Code, Id, Ids, Operand, Ty, Type, Types, pseudo};

/// Each access chain, whether its first index steps over whole objects, and whether it stays in bounds.
const CHAINS: [(Op, bool, bool); 8] = [
    (Op::AccessChain, false, false),
    (Op::InBoundsAccessChain, false, true),
    (Op::PtrAccessChain, true, false),
    (Op::InBoundsPtrAccessChain, true, true),
    (Op::UntypedAccessChainKHR, false, false),
    (Op::UntypedInBoundsAccessChainKHR, false, true),
    (Op::UntypedPtrAccessChainKHR, true, false),
    (Op::UntypedInBoundsPtrAccessChainKHR, true, true),
];

/// What `OpTypeCooperativeMatrixKHR` says.
#[derive(Clone, Copy)]
pub struct Matrix {
    pub component: Ty,
    scope: Operand,
    rows: Operand,
    columns: Operand,
    /// Whether it is the first factor, the second or a sum.
    role: Operand,
}

impl Matrix {
    pub fn of(types: &Types, ty: Ty) -> Option<Self> {
        let Type::Other(Op::TypeCooperativeMatrixKHR, operands) = &types[ty] else { return None };
        let &[Operand::Type(component), scope, rows, columns, role] = &operands[..] else { return None };
        Some(Self { component, scope, rows, columns, role })
    }
}

/// Whether there can be `a * b + c = d`.
fn multiply(code: &Code, matrices: [Option<Matrix>; 4]) -> bool {
    let [Some(a), Some(b), Some(c), Some(d)] = matrices else { return false };
    let is_sum = |sum: &Matrix| (sum.scope, sum.rows, sum.columns) == (a.scope, a.rows, b.columns);
    let role = |matrix: Matrix| if let Operand::Id(role) = matrix.role { code.known_bits(role) } else { None };
    let has_roles = [a, b, c, d].map(role) == [0, 1, 2, 2].map(Some);
    has_roles && a.scope == b.scope && a.columns == b.rows && [c, d].iter().all(is_sum)
}

/// Whether each way to read components that a product states is for the components that its matrices have.
fn readings_fit(types: &Types, stated: u64, matrices: [Option<Matrix>; 4]) -> bool {
    const READINGS: [(Reading, &[usize], Option<Ty>); 9] = [
        (Reading::MatrixASignedComponentsKHR, &[0], None),
        (Reading::MatrixBSignedComponentsKHR, &[1], None),
        (Reading::MatrixCSignedComponentsKHR, &[2], None),
        (Reading::MatrixResultSignedComponentsKHR, &[3], None),
        (Reading::SaturatingAccumulationKHR, &[3], None),
        (Reading::MatrixAAndBTF32ComponentsINTEL, &[0, 1], Some(Ty::F32)),
        (Reading::MatrixAAndBBFloat16ComponentsINTEL, &[0, 1], Some(Ty::U16)),
        (Reading::MatrixCBFloat16ComponentsINTEL, &[2], Some(Ty::U16)),
        (Reading::MatrixResultBFloat16ComponentsINTEL, &[3], Some(Ty::U16)),
    ];
    READINGS.iter().filter(|row| stated & u64::from(row.0.0) != 0).all(|&(_, positions, wanted)| {
        let fits = |matrix: Matrix| wanted.map_or(types.is_int(matrix.component), |ty| ty == matrix.component);
        positions.iter().all(|&position| matrices[position].is_some_and(fits))
    })
}

pub fn is_index(code: &Code, value: Id) -> bool {
    code.types.is_int(code.ty(value)) && code.types.lanes(code.ty(value)) == 1
}

/// The matrix that a type is, or starts with.
fn leading_matrix(types: &Types, mut ty: Ty) -> Option<Ty> {
    while types.member_count(ty) > 0 {
        ty = types.member(ty, 0);
    }
    Matrix::of(types, ty).map(|_| ty)
}

/// The type that the variable or the address calculation behind a pointer gives to it. Offsets in bytes say nothing.
fn type_behind(code: &Code, mut pointer: Id) -> Option<Ty> {
    loop {
        pointer = match (code[pointer].op, code.operands(pointer)) {
            (Op::Variable, _) => return Some(code.type_operand(pointer)),
            (Op::PtrAccessChain | Op::InBoundsPtrAccessChain, &[Operand::Type(Ty::U8), Operand::Id(base), ..]) => base,
            (Op::PtrAccessChain | Op::InBoundsPtrAccessChain, _) => return Some(code.reached(pointer)),
            (Op::PtrCastToGeneric | Op::GenericCastToPtr | pseudo::POINTER_TO, &[Operand::Id(source), ..]) => source,
            _ => return None,
        };
    }
}

impl Site<'_, '_, '_> {
    /// Gives `None` for an instruction that has nothing to do with matrices.
    pub(super) fn on_matrices(&mut self, op: Op) -> Result<Option<Id>> {
        let (builder, arguments, ty) = (&self.lowerer.builder, self.arguments.clone(), self.result);
        let matrix = |value: Id| Matrix::of(&builder.code.types, builder.ty(value));
        let result = Matrix::of(&builder.code.types, ty);
        let (fits, expected) = match (op, &arguments[..]) {
            _ if let Some(parts) = parts_of(op) => return self.matrix_access(op, parts).map(Some),
            _ if let Some(&(_, has_element, in_bounds)) = CHAINS.iter().find(|row| row.0 == op) => {
                return self.component_address(has_element, in_bounds).map(Some);
            }
            (Op::CooperativeMatrixLengthKHR, &[value]) if matrix(value).is_some() && builder.code.types.is_int(ty) => {
                return self.length(value).map(Some);
            }
            (Op::MatrixTimesScalar, &[value, factor])
                if builder.ty(value) == ty && result.is_some_and(|result| result.component == builder.ty(factor)) =>
            {
                // The instruction itself needs the capability Matrix, which OpenCL lacks.
                let multiply = if builder.code.types.is_float(builder.ty(factor)) { Op::FMul } else { Op::IMul };
                let factors = self.builder().op(Op::CompositeConstruct, ty, &[factor]);
                return Ok(Some(self.builder().binary(multiply, value, factors)));
            }
            (Op::CooperativeMatrixLengthKHR, _) => (false, "integer (matrix)"),
            (Op::MatrixTimesScalar, _) => (false, "matrix (matrix, component)"),
            (Op::CooperativeMatrixMulAddKHR, &[a, b, c, ref rest @ ..])
                if let matrices = [matrix(a), matrix(b), matrix(c), result]
                    && multiply(&builder.code, matrices) =>
            {
                (
                    readings_fit(
                        &builder.code.types,
                        rest.first().and_then(|&mask| builder.code.known_bits(mask)).unwrap_or(0),
                        matrices,
                    ),
                    "integers where the last operand says signed or saturating, short for bfloat16, and float for TF32",
                )
            }
            (Op::CooperativeMatrixMulAddKHR, _) => {
                (false, "M x N (M x K, K x N, M x N), of one scope and the uses 2 (0, 1, 2)")
            }
            (Op::CooperativeMatrixConstructCheckedINTEL, operands) => (
                matches!(*operands, [ref bounds @ .., value] if bounds.iter().all(|&bound| is_index(&builder.code, bound)) && result.is_some_and(|result| result.component == builder.ty(value))),
                "matrix (integer x, integer y, integer height, integer width, component)",
            ),
            (Op::JointMatrixGetElementCoordINTEL, operands) => (
                matches!(*operands, [value, index] if matrix(value).is_some() && is_index(&builder.code, index))
                    && builder.code.types.is_int(ty)
                    && builder.code.types.lanes(ty) == 2,
                "integer2 (matrix, integer)",
            ),
            (Op::CooperativeMatrixApplyFunctionINTEL, operands) => (
                matches!(*operands, [function, value] if self.storage(function).is_some() && builder.ty(value) == ty)
                    && result.is_some(),
                "matrix (pointer, matrix)",
            ),
            (Op::Bitcast, &[value]) if let (Some(from), Some(to)) = (matrix(value), result) => {
                let layout = |it: Matrix| (it.scope, it.rows, it.columns, builder.code.types.scalar_bits(it.component));
                (layout(from) == layout(to), "matrices of one size, whose components have one width")
            }
            (Op::VectorExtractDynamic, &[value, index]) if let Some(matrix) = matrix(value) => {
                (ty == matrix.component && is_index(&builder.code, index), "component (matrix, integer)")
            }
            (Op::VectorInsertDynamic, &[value, member, index]) if let Some(matrix) = matrix(value) => (
                ty == builder.ty(value) && builder.ty(member) == matrix.component && is_index(&builder.code, index),
                "matrix (matrix, component, integer)",
            ),
            (Op::CompositeConstruct | Op::SpecConstantComposite, operands) if let Some(result) = result => {
                if matches!(*operands, [member] if builder.ty(member) == result.component) {
                    return Ok(Some(self.builder().op(Op::CompositeConstruct, ty, operands)));
                }
                (false, "matrix (component)")
            }
            (_, operands)
                if let Some(result) = result
                    && let Some(on_floats) = arithmetic(op) =>
            {
                (
                    operands.iter().all(|&operand| builder.ty(operand) == ty)
                        && builder.code.types.is_float(result.component) == on_floats,
                    "matrices of one type, whose components suit the instruction",
                )
            }
            _ => return Ok(None),
        };
        if !fits {
            return Err(self.expected(expected));
        }
        self.core(op, ty, &arguments).map(Some)
    }

    fn length(&mut self, matrix: Id) -> Result<Id> {
        let (ty, builder) = (self.result, &mut self.lowerer.builder);
        if builder.code.types.lanes(ty) != 1 {
            return Err(self.expected("integer (matrix)"));
        }
        // SYCL declares the length as `size_t`, and Intel's drivers read no other.
        let is_wide = ty == builder.size_type && builder.target.has_intels_dialect();
        let length = builder.emit(
            Op::CooperativeMatrixLengthKHR,
            if is_wide { ty } else { Ty::U32 },
            &[Operand::Type(builder.ty(matrix))],
        );
        Ok(resize(builder, length, ty))
    }

    /// The last index picks a component. Any before it lead to the matrix. A value before the pointer stands for the
    /// type that an untyped chain starts from.
    fn component_address(&mut self, has_element: bool, in_bounds: bool) -> Result<Id> {
        let (mut arguments, builder) = (self.arguments.clone(), &self.lowerer.builder);
        let is_stated = arguments.first().is_some_and(|&first| self.storage(first).is_none());
        let stated = is_stated.then(|| builder.ty(arguments.remove(0)));
        let found = match arguments[..] {
            [base, ref path @ .., index]
                if self.storage(base).is_some()
                    && builder.ty(base) == self.result
                    && arguments[1..].iter().all(|&index| is_index(&builder.code, index))
                    && path.len() >= usize::from(has_element) =>
            {
                stated.or_else(|| type_behind(&builder.code, base)).and_then(|held| {
                    let end = path[usize::from(has_element)..].iter().try_fold(held, |ty, &step| {
                        let is_struct = matches!(builder.code.types[ty], Type::Struct { .. });
                        let member = if is_struct { builder.code.known_bits(step)? } else { 0 };
                        (member < builder.code.types.member_count(ty))
                            .then(|| builder.code.types.member(ty, member as u32))
                    })?;
                    Some((base, held, path, index, leading_matrix(&builder.code.types, end)?))
                })
            }
            _ => None,
        };
        let (mut base, held, path, index, matrix) = found.ok_or_else(|| {
            self.refused("it must lead to a component of a cooperative matrix in a variable or a struct")
                .with_help("use `getelementptr` for anything else")
        })?;
        if !path.is_empty() {
            let start = (!has_element).then(|| self.builder().u32(0));
            let steps: Ids = start.into_iter().chain(path.iter().copied()).collect();
            base = self.lowerer.builder.access_chain(held, base, &steps, in_bounds);
        }
        let (ty, builder) = (self.result, self.builder());
        let base = builder.pointer_to(base, matrix);
        let address = builder.op(if in_bounds { Op::InBoundsAccessChain } else { Op::AccessChain }, ty, &[base, index]);
        let pointee = Matrix::of(&builder.code.types, matrix).map(|matrix| (address, matrix.component));
        builder.code.fixed_pointees.extend(pointee);
        Ok(address)
    }
}

/// Tells, of an instruction that works on each component, whether those are floats.
fn arithmetic(op: Op) -> Option<bool> {
    match op {
        Op::FNegate | Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::RoundFToTF32INTEL => Some(true),
        Op::SNegate | Op::IAdd | Op::ISub | Op::IMul | Op::SDiv | Op::UDiv => Some(false),
        _ => None,
    }
}
