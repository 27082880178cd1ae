//! Changes to the code that the open function has already.
//!
//! An instruction keeps its handle until the function is closed, whatever is added or removed around it.

use super::{Builder, Built};
use crate::handle::Span;
use crate::ir::{Attributes, AttributesId, BlockId, FunctionId, InstId, Instruction, Opcode, TypeId, Value};

impl Builder {
    /// Opens a function, lets `change` work on it, and closes it. `change` gets the instructions that it has.
    pub fn edit<T, E>(&self, function: FunctionId, change: impl FnOnce(Span<InstId>) -> Result<T, E>) -> Result<T, E> {
        let count = self.module().functions[function].body.instructions.len();
        self.open_function(function, 0);
        let outcome = change(Span::new(0..count));
        self.close_function();
        outcome
    }

    pub fn instruction_at(&self, id: InstId) -> Instruction {
        self.0.borrow().draft.body[id].clone()
    }

    pub fn location_of(&self, id: InstId) -> Option<crate::metadata::Location> {
        let body = &self.0.borrow().draft.body;
        body.location(&body[id])
    }

    pub fn block_of(&self, id: InstId) -> BlockId {
        self.0.borrow().draft.block_of(id)
    }

    /// Puts an instruction at the cursor, with its flags and the cursor's debug location. Nothing is checked.
    pub fn insert(&self, instruction: Instruction) -> InstId {
        self.state().draft.insert(instruction)
    }

    /// Changes an instruction where it stands. Nothing is checked, and `change` may make no request.
    pub fn update(&self, id: InstId, change: impl FnOnce(&mut Instruction)) {
        change(&mut self.state().draft.body[id]);
    }

    /// Continues before an instruction, with its debug location.
    pub fn move_before(&self, id: InstId) {
        self.state().draft.move_before(id);
    }

    /// Takes an instruction out of its block. The cursor stays where the instruction was.
    pub fn erase(&self, id: InstId) {
        self.state().draft.unlink(id);
    }

    /// Erases an instruction. Its users get the other value when the function is closed.
    pub fn replace(&self, id: InstId, with: Value) {
        self.erase(id);
        self.state().draft.replacements.insert(id, with);
    }

    /// Moves an instruction and the rest of its block to a new block, and continues at the open end of the old one.
    /// It takes time for each instruction that moves, so split a block from the back.
    pub fn split_before(&self, id: InstId) -> Built<BlockId> {
        let tail = self.append_block()?;
        self.state().draft.split_before(id, tail);
        Ok(tail)
    }

    /// The same for what follows an instruction, which must be no terminator.
    pub fn split_after(&self, id: InstId) -> Built<BlockId> {
        let next = self.state().draft.next(id);
        self.split_before(next)
    }

    /// A changed copy of a list of attributes. Nothing is checked.
    pub fn changed_attributes(&self, list: AttributesId, change: impl FnOnce(&mut Attributes)) -> AttributesId {
        let mut list = self.module().attributes[list].clone();
        change(&mut list);
        self.state().intern_attributes(list)
    }

    /// Makes a call go to a function, with these arguments. The result keeps its type, so the call's signature may
    /// differ from the function's.
    pub fn redirect(
        &self,
        call: InstId,
        callee: FunctionId,
        attributes: AttributesId,
        arguments: &[Value],
    ) -> Built<()> {
        let address = Value::Constant(self.module_mut().function_address(callee));
        let types: Vec<_> = arguments.iter().map(|&argument| self.type_of(argument)).collect();
        let signature = self.function_type(self.type_of(call.into()), &types, false)?;
        let convention = self.module().functions[callee].convention;
        self.update(call, |call| {
            call.opcode = Opcode::Call { signature, attributes, convention };
            call.operands = [address].into_iter().chain(arguments.iter().copied()).collect();
        });
        Ok(())
    }

    /// Gives a function these parameters, and no variadic ones. Its body and its callers are left to be adapted.
    pub fn set_parameters(&self, function: FunctionId, types: &[TypeId]) -> Built<()> {
        let result = self.module().functions[function].result;
        let signature = self.function_type(result, types, false)?;
        let function = &mut self.state().module.functions[function];
        function.signature = signature;
        let unnamed = crate::ir::Parameter { name: Box::default(), ty: TypeId::VOID, pointee: None };
        function.parameters.resize(types.len(), unnamed);
        for (parameter, &ty) in function.parameters.iter_mut().zip(types) {
            parameter.ty = ty;
        }
        Ok(())
    }
}
