//! The code as text, for people: `%7: ptr(CrossWorkgroup, i8) = InBoundsPtrAccessChain i32 %3 %5`.

use std::fmt::{self, Display, Formatter};

use spivot_common::spirv::{ClOp, Op};
use spivot_llvm::ir::display;

use super::{Code, Id, Operand, Ty, Type, pseudo};

impl Display for Code {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        for (id, name) in &self.entry_points {
            writeln!(out, "entry point %{} \"{}\"", id.0, display(name))?;
        }
        for mode in &self.modes {
            writeln!(out, "mode %{} {:?}{}", mode.entry_point.0, mode.mode, self.spell_all(&mode.operands))?;
        }
        for (id, name) in &self.names {
            writeln!(out, "name %{} \"{}\"", id.0, display(name))?;
        }
        for one in &self.decorations {
            let keyword = if one.is_hint { "hint" } else { "decorate" };
            writeln!(out, "{keyword} %{} {:?}{}", one.target.0, one.decoration, self.spell_all(&one.operands))?;
        }
        for (id, _) in self.insts.iter().filter(|(_, inst)| inst.is_global && inst.op != Op::Function) {
            writeln!(out, "{}", self.spell_instruction(id))?;
        }
        for function in &self.functions {
            writeln!(out, "\n{}", self.spell_instruction(function.id))?;
            for &id in function.parameters.iter().chain(&function.body) {
                match self[id].op {
                    Op::Label => writeln!(out, "%{}:", id.0)?,
                    _ => writeln!(out, "  {}", self.spell_instruction(id))?,
                }
            }
        }
        Ok(())
    }
}

impl Code {
    fn spell_instruction(&self, id: Id) -> String {
        let (name, operands) = match (self[id].op, self.operands(id)) {
            (pseudo::OPENCL, [Operand::Literal(number), rest @ ..]) => (format!("OpenCL.{:?}", ClOp(*number)), rest),
            (pseudo::POINTER_TO, operands) => ("PointerTo".to_owned(), operands),
            (pseudo::DEBUG_RECORD, operands) => ("DebugRecord".to_owned(), operands),
            (op, operands) => (op.info().map_or("Unknown", |info| info.name()).to_owned(), operands),
        };
        let has_result = self.ty(id) != Ty::VOID || self[id].is_global;
        let result = if has_result { format!("%{}: {} = ", id.0, self.spell_type(self.ty(id))) } else { String::new() };
        format!("{result}{name}{}", self.spell_all(operands))
    }

    /// The operands as text, each after a space.
    fn spell_all(&self, operands: &[Operand]) -> String {
        let spell = |operand: &Operand| match *operand {
            Operand::Id(id) => format!(" %{}", id.0),
            Operand::Type(ty) => format!(" {}", self.spell_type(ty)),
            Operand::Literal(word) => format!(" {word}"),
            Operand::Enum(kind, value) => format!(" {}", kind.describe(value)),
        };
        operands.iter().map(spell).collect()
    }

    /// A struct goes by its name and number, since spelling out shared members could take exponential space.
    fn spell_type(&self, ty: Ty) -> String {
        match &self.types[ty] {
            Type::Void => "void".to_owned(),
            Type::Bool => "bool".to_owned(),
            Type::Int(bits) => format!("i{bits}"),
            Type::Float(bits, None) => format!("f{bits}"),
            Type::Float(_, Some(encoding)) => format!("{encoding:?}"),
            &Type::Vector(lane, lanes) => format!("<{lanes} x {}>", self.spell_type(lane)),
            &Type::Array(element, length) => format!("[{length} x {}]", self.spell_type(element)),
            &Type::SpecializedArray(element, length) => format!("[%{} x {}]", length.0, self.spell_type(element)),
            Type::Struct { name, .. } => format!("struct.{}({})", ty.0, display(name)),
            &Type::Pointer(storage, pointee) => format!("ptr({storage:?}, {})", self.spell_type(pointee)),
            Type::Function(types) => {
                let parameters: Vec<_> = types[1..].iter().map(|&parameter| self.spell_type(parameter)).collect();
                format!("fn({}) -> {}", parameters.join(", "), self.spell_type(types[0]))
            }
            Type::Other(op, operands) => format!("({op:?}{})", self.spell_all(operands)),
        }
    }
}
