//! Terminators and phis.

use smallvec::{SmallVec, smallvec};
use spivot_common::conventions::Metadata;
use spivot_common::spirv::Op;
use spivot_common::spirv::binary::{Id, Instruction};
use spivot_common::{Error, Result};
use spivot_llvm::handle::Table;
use spivot_llvm::ir::{BlockId, Value};

use crate::builtins;
use crate::function::FunctionReader;
use crate::module::{TypeKind, not_a};

impl<'a> FunctionReader<'_, 'a> {
    /// The labels to which a terminator leads, one for each edge.
    pub fn targets(&self, inst: &Instruction<'a>) -> Result<SmallVec<[Id; 2]>> {
        Ok(match inst.op {
            Op::Branch => smallvec![inst.operand(0)?],
            Op::BranchConditional => smallvec![inst.operand(1)?, inst.operand(2)?],
            Op::Switch => [inst.operand(1)?].into_iter().chain(self.cases(inst)?.map(|(_, label)| label)).collect(),
            _ => SmallVec::new(),
        })
    }

    /// The literal and the label of each case of a switch.
    fn cases(&self, inst: &Instruction<'a>) -> Result<impl Iterator<Item = (&'a [u32], Id)> + use<'a>> {
        let ([selector, _default], words) = inst.split()?;
        let width = match self.module.type_of(selector)?.kind {
            TypeKind::Int { bits } => bits.div_ceil(32) as usize,
            TypeKind::Bool => 1,
            _ => return Err(not_a(selector, "scalar integer")),
        };
        if words.len() % (width + 1) != 0 {
            return Err(Error::invalid("the cases do not have the width of the selector"));
        }
        Ok(words.chunks(width + 1).map(move |case| (&case[..width], case[width])))
    }

    pub fn terminate(&mut self, inst: &Instruction<'a>) -> Result<()> {
        let b = self.builder;
        let terminator = match inst.op {
            Op::Branch => b.branch(self.block(inst.operand(0)?)?)?,
            Op::BranchConditional => {
                let ([condition, yes, no], weights) = inst.split()?;
                let branch = b.branch_if(self.value(condition)?, self.block(yes)?, self.block(no)?)?;
                if let &[yes, no] = weights {
                    b.attach(
                        branch,
                        Metadata::Profile,
                        b.md_node(&[b.md_string(Metadata::BRANCH_WEIGHTS), b.md_i32(yes), b.md_i32(no)]),
                    );
                }
                branch
            }
            Op::Switch => self.switch(inst)?,
            Op::Return => b.ret(None)?,
            Op::ReturnValue => b.ret(Some(self.value(inst.operand(0)?)?))?,
            Op::Unreachable => b.unreachable()?,
            _ => {
                builtins::instruction(self, inst)?;
                b.unreachable()?
            }
        };
        let state = &mut self.body.blocks[self.body.current];
        (state.exit, state.terminator) = (b.block().unwrap_or(state.exit), Some(terminator));
        Ok(())
    }

    fn switch(&mut self, inst: &Instruction<'a>) -> Result<Value> {
        let selector = self.value(inst.operand(0)?)?;
        let ty = self.builder.type_of(selector);
        let cases =
            self.cases(inst)?.map(|(literal, label)| Ok((self.module.literal(ty, literal)?, self.block(label)?)));
        let cases: Vec<_> = cases.collect::<Result<_>>()?;
        Ok(self.builder.switch(selector, self.block(inst.operand(1)?)?, &cases)?)
    }

    pub fn phi(&mut self, inst: &Instruction<'a>) -> Result<()> {
        let (ty, edges) = (self.module.llvm_type(inst.ty)?, self.body.predecessors[self.body.current].len());
        if edges == 0 {
            return self.define_alias(inst, self.builder.poison(ty)?);
        }
        // LLVM repeats a parent for each of its edges.
        self.module.state.budget.spend(edges as u64)?;
        let phi = self.builder.phi(ty)?;
        self.body.phis.push((*inst, phi));
        self.define(inst, phi)
    }

    pub fn complete_phis(&mut self) -> Result<()> {
        let phis = std::mem::take(&mut self.body.phis);
        let mut open_edges = Table::filled(0u32, if phis.is_empty() { 0 } else { self.body.blocks.len() });
        for (inst, phi) in phis {
            self.complete_phi(&inst, phi, &mut open_edges).map_err(|error| inst.locate(error))?;
        }
        Ok(())
    }

    /// `open_edges` counts the edges from each block that have no value yet, and is all zeros before and after.
    fn complete_phi(&mut self, inst: &Instruction<'a>, phi: Value, open_edges: &mut Table<BlockId, u32>) -> Result<()> {
        let block = BlockId(self.layout.entry(inst.id).block - self.body.first);
        for &parent in &self.body.predecessors[block] {
            open_edges[parent] += 1;
        }
        let (pairs, []) = inst.operands.as_chunks() else {
            return Err(Error::invalid("a value of the phi has no parent block"));
        };
        for &[id, label] in pairs {
            self.body.current = self.block(label)?;
            let exit = self.body.blocks[self.body.current].exit;
            // Released translators name some parents twice; those entries find no edge left.
            for _ in 0..std::mem::take(&mut open_edges[self.body.current]) {
                self.builder.add_incoming(phi, self.value(id)?, exit)?;
            }
        }
        match self.body.predecessors[block].iter().find(|&&parent| open_edges[parent] != 0) {
            None => Ok(()),
            Some(parent) => {
                let label = self.layout.blocks[(self.body.first + parent.0 - 1) as usize].label;
                Err(Error::invalid(format!("the phi has no value for its parent block %{label}")))
            }
        }
    }

    /// The block of this function that has the label.
    pub fn block(&self, label: Id) -> Result<BlockId> {
        let block = self.layout.entry(label).block;
        let span = self.layout.blocks.get(block.wrapping_sub(1) as usize);
        match span {
            Some(span) if span.label == label && self.body.owns(block) => Ok(BlockId(block - self.body.first)),
            _ => Err(not_a(label, "label in this function")),
        }
    }
}
