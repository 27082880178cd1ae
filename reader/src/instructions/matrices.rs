//! Arithmetic on `OpTypeMatrix`, which is an array of column vectors.

use spivot_common::spirv::Op;
use spivot_common::spirv::binary::{Id, Instruction};
use spivot_common::{Error, Result};
use spivot_llvm::ir::{FloatOp, Value};

use crate::function::FunctionReader;
use crate::module::{TypeInfo, TypeKind, not_a};

/// The elements of each column.
type Columns = Vec<Vec<Value>>;

impl<'a> FunctionReader<'_, 'a> {
    pub(super) fn matrix_operation(&mut self, inst: &Instruction<'a>) -> Result<Value> {
        let (b, left) = (self.builder, self.columns(inst.operand(0)?)?);
        let result = match inst.op {
            Op::Transpose => transposed(&left),
            Op::MatrixTimesScalar => {
                let [_, factor] = self.operands(inst)?;
                let scale = |column: &Vec<_>| column.iter().map(|&it| b.binary(FloatOp::Mul, it, factor)).collect();
                left.iter().map(scale).collect::<Result<_, _>>()?
            }
            op => {
                let right = self.columns(inst.operand(1)?)?;
                match op {
                    Op::VectorTimesMatrix => self.product(&transposed(&right), &left)?,
                    Op::OuterProduct => self.product(&left, &transposed(&right))?,
                    _ => self.product(&left, &right)?,
                }
            }
        };
        let ty = self.module.ty(inst.ty)?;
        let column_type = self.column_type(ty)?;
        if result.len() as u64 != if column_type.id == ty.id { 1 } else { self.module.length(ty)? }
            || result[0].len() as u64 != self.module.length(column_type)?
        {
            return Err(Error::invalid(format!("the result type %{} does not follow from the operands", inst.ty)));
        }
        let columns = result.iter().map(|column| self.assemble(column_type, column)).collect::<Result<Vec<_>>>()?;
        if column_type.id == ty.id { Ok(columns[0]) } else { self.assemble(ty, &columns) }
    }

    /// A vector counts as one column.
    fn column_type(&self, ty: TypeInfo<'a>) -> Result<TypeInfo<'a>> {
        let column = if let TypeKind::Array { element, count: 1.. } = ty.kind { self.module.ty(element)? } else { ty };
        if matches!(column.kind, TypeKind::Vector { .. }) { Ok(column) } else { Err(not_a(ty.id, "matrix type")) }
    }

    fn columns(&mut self, id: Id) -> Result<Columns> {
        let (b, value, ty) = (self.builder, self.value(id)?, self.module.type_of(id)?);
        let column_type = self.column_type(ty)?;
        let (is_vector, rows) = (column_type.id == ty.id, self.module.length(column_type)?);
        let count = if is_vector { 1 } else { self.module.length(ty)? };
        self.module.state.budget.spend(rows.saturating_mul(count))?;
        let column = |index| {
            let column = if is_vector { value } else { b.extract_value(value, &[index])? };
            (0..rows as u32).map(|row| b.extract_element(column, b.const_i32(row))).collect()
        };
        Ok((0..count as u32).map(column).collect::<Result<_, _>>()?)
    }

    fn product(&self, left: &Columns, right: &Columns) -> Result<Columns> {
        let (b, rows) = (self.builder, left[0].len());
        if left.len() != right[0].len() {
            return Err(Error::invalid("the left operand's columns are not as many as the right one's rows"));
        }
        self.module.state.budget.spend((rows * left.len() * right.len()) as u64)?;
        let element = |row: usize, factors: &[Value]| {
            let term = |index: usize| b.binary(FloatOp::Mul, left[index][row], factors[index]);
            (1..factors.len()).try_fold(term(0)?, |sum, index| b.binary(FloatOp::Add, sum, term(index)?))
        };
        let column = |factors: &Vec<_>| (0..rows).map(|row| element(row, factors)).collect();
        Ok(right.iter().map(column).collect::<Result<_, _>>()?)
    }
}

fn transposed(columns: &Columns) -> Columns {
    (0..columns[0].len()).map(|row| columns.iter().map(|column| column[row]).collect()).collect()
}
