//! Changes to the code that the open function has already.
//!
//! An instruction keeps its position until the function is closed, whatever is added or removed around it.

use super::{Block, Builder, Built};
use crate::ir::{Attributes, AttributesId, FunctionId, Instruction, Opcode, TypeId, Value};

impl Builder {
    /// Opens a function, lets `change` work on it, and closes it. `change` gets the positions of its instructions.
    pub fn edit<T, E>(
        &self,
        function: FunctionId,
        change: impl FnOnce(std::ops::Range<u32>) -> Result<T, E>,
    ) -> Result<T, E> {
        let count = self.module().functions[function].body.instructions.len() as u32;
        self.open_function(function, 0);
        let outcome = change(0..count);
        self.close_function();
        outcome
    }

    pub fn instruction_at(&self, position: u32) -> Instruction {
        self.0.borrow().draft.body.instructions[position as usize].clone()
    }

    /// Changes an instruction where it stands. Nothing is checked, and `change` may make no request.
    pub fn update(&self, position: u32, change: impl FnOnce(&mut Instruction)) {
        change(&mut self.state().draft.body.instructions[position as usize]);
    }

    /// Continues before an instruction, with its debug location.
    pub fn move_before(&self, position: u32) {
        self.state().draft.move_before(position);
    }

    /// Takes an instruction out of its block. The cursor stays where the instruction was.
    pub fn erase(&self, position: u32) {
        self.state().draft.unlink(position);
    }

    /// Erases an instruction. Its users get the other value when the function is closed.
    pub fn replace(&self, position: u32, with: Value) {
        self.erase(position);
        self.state().draft.replacements.insert(position, with);
    }

    /// Moves an instruction and the rest of its block to a new block, and continues at the open end of the old one.
    /// It takes time for each instruction that moves, so split a block from the back.
    pub fn split_before(&self, position: u32) -> Built<Block> {
        let tail = self.append_block()?;
        self.state().draft.split_before(position, tail);
        Ok(tail)
    }

    /// The same for what follows an instruction, which must be no terminator.
    pub fn split_after(&self, position: u32) -> Built<Block> {
        let next = self.state().draft.next(position);
        self.split_before(next)
    }

    /// A changed copy of a list of attributes. Nothing is checked.
    pub fn changed_attributes(&self, list: AttributesId, change: impl FnOnce(&mut Attributes)) -> AttributesId {
        let mut list = self.module().attributes[list].clone();
        change(&mut list);
        self.state().intern_attributes(list)
    }

    /// Makes a call go to a function, with that function's signature and these arguments. Nothing is checked.
    pub fn redirect(&self, call: u32, callee: FunctionId, arguments: &[Value]) {
        let address = Value::Constant(self.module_mut().function_address(callee));
        let own = self.module().functions[callee].signature;
        self.update(call, |call| {
            if let Opcode::Call { signature, .. } = &mut call.opcode {
                *signature = own;
            }
            call.operands = [address].into_iter().chain(arguments.iter().copied()).collect();
        });
    }

    /// Gives a function these parameters, and no variadic ones. Its body and its callers are left to be adapted.
    pub fn set_parameters(&self, function: FunctionId, types: &[TypeId]) -> Built<()> {
        let result = self.module().functions[function].result;
        let signature = self.function_type(result, types, false)?;
        let function = &mut self.state().module.functions[function];
        function.signature = signature;
        let unnamed = crate::ir::Parameter { name: Box::default(), ty: TypeId::VOID, pointee: None };
        function.parameters.resize(types.len(), unnamed);
        function.parameters.iter_mut().zip(types).for_each(|(parameter, &ty)| parameter.ty = ty);
        Ok(())
    }
}
