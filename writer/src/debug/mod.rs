//! Debug information. Only source positions for error messages are kept.

use std::marker::PhantomData;

use spivot_common::{Error, Result, llvm};

use crate::Options;
use crate::code::Id;
use crate::emit::Emitter;
use crate::ir::{self, FunctionId, VariableId};
use crate::lower::Lowerer;

/// Where the source has an instruction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Place(u32);

impl Place {
    pub const NONE: Self = Self(0);
}

#[derive(Debug, Default)]
pub struct Lifted {
    positions: Vec<(ir::Name, u32, u32)>,
}

impl Lifted {
    pub fn locate(&self, error: Error, place: Place) -> Error {
        match place.0.checked_sub(1).map(|index| &self.positions[index as usize]) {
            Some((file, line, column)) if *line != 0 => error.in_file(ir::display(file)).at_line(*line, *column),
            _ => error,
        }
    }
}

pub struct Lifter<'c>(Lifted, PhantomData<llvm::Value<'c>>);

impl<'c> Lifter<'c> {
    pub fn new(_source: &llvm::Module<'c>, _options: &Options) -> Self {
        Self(Lifted::default(), PhantomData)
    }
}

impl<'c> crate::lift::Lifter<'_, 'c> {
    pub fn lift_variable_debug(&mut self, _variable: llvm::Value<'c>, _id: VariableId) -> Result<()> {
        Ok(())
    }

    pub fn lift_function_debug(&mut self, _function: llvm::Value<'c>, _id: FunctionId) -> Result<()> {
        Ok(())
    }

    /// For an instruction that has a location or debug records. `self.value` gives a record's values.
    pub fn lift_instruction_debug(&mut self, instruction: llvm::Value<'c>, _position: u32) -> Result<Place> {
        let (file, line, column) = instruction.source_position();
        self.debug.0.positions.push((file.into(), line, column));
        Ok(Place(self.debug.0.positions.len() as u32))
    }

    pub fn finish_debug(&mut self) -> Result<Lifted> {
        Ok(std::mem::take(&mut self.debug.0))
    }
}

impl Lowerer<'_> {
    /// Before each instruction that has `Flags::HAS_DEBUG_INFO`: append its records as `pseudo::DEBUG_RECORD`s.
    /// `lowered_already` gives values without emitting code, and `code.composed_members` the parts of a split one.
    pub fn lower_debug_records(&mut self, _position: u32) {}
}

#[derive(Default)]
pub struct Emission;

impl Emitter<'_> {
    /// After a function's `OpFunction` and parameters.
    pub fn begin_function_debug(&mut self, _function: &crate::code::Function) -> Result<()> {
        Ok(())
    }

    /// Before each instruction of a body, labels included. A `pseudo::DEBUG_RECORD` gets this call alone.
    #[inline]
    pub fn before_instruction_debug(&mut self, _instruction: Id) -> Result<()> {
        Ok(())
    }

    /// After all functions.
    pub fn finish_debug(&mut self) -> Result<()> {
        Ok(())
    }
}
