//! Debug records, which are records of their own from LLVM 19 on, and calls before.

use super::super::codes::{DEBUG_RECORD_CODES, instruction as code};
use super::body::BodyDecoder;
use crate::bitstream::Record;
use crate::ir::{Extra, Flags, InstId, Instruction, Name, Operands, TypeId, Value};
use crate::loading::operations::{MOST_DEBUG_VALUES, debug_record, debug_record_kind};
use crate::metadata::NodeId;
use crate::{Error, Result};

impl BodyDecoder<'_, '_, '_> {
    /// Turns the call that stands at this position into a record, if it calls `llvm.dbg.*`.
    pub(super) fn upgrade_debug_call(&mut self, call: &mut Instruction, position: usize) {
        let (module, detail) = (&self.decoder.module, self.decoder.detail);
        let name = module.direct_callee(call.operands[0]).map(|callee| &*module.functions[callee].name);
        let Some(kind) = name.and_then(|name| debug_record_kind(name.strip_prefix(b"llvm.dbg.")?)) else { return };
        let node = |operand: &Value| if let Value::Metadata(node) = *operand { Some(node) } else { None };
        let nodes: Vec<_> = call.operands.iter().filter_map(node).collect();
        match nodes[..] {
            _ if call.ty != TypeId::VOID => {}
            [label] if kind == Flags::LABELS && detail.is_everything() => {
                *call = debug_record(detail, kind, [label, NodeId::NONE], Operands::new());
            }
            [values, variable, expression, ref assignment @ ..] => {
                *call = debug_record(detail, kind, [variable, expression], self.wrapped_values(values));
                if let (&[id, address, path], Flags::ASSIGNS) = (assignment, call.flags) {
                    self.add_assignment(position, [id, address, path]);
                }
            }
            _ => {}
        }
    }

    /// The record follows, in the bitcode, the instruction that it precedes.
    pub(super) fn debug_record(&mut self, record: &Record) -> Result<()> {
        let (detail, scope) = (self.decoder.detail, self.metadata);
        let kind = DEBUG_RECORD_CODES.iter().find(|row| row.1 == record.code).map_or(Flags::empty(), |row| row.0);
        let node = |index: usize| scope.node(record.field(index)?);
        let (nodes, values) = match record.code {
            code::DEBUG_LABEL if !detail.is_everything() => return Ok(()),
            code::DEBUG_LABEL => ([node(1)?, NodeId::NONE], Operands::new()),
            code::DEBUG_SIMPLE_VALUE => {
                let value = self.loosely(self.relative(record.field(3)?).into());
                ([node(1)?, node(2)?], Operands::from_slice(&[value]))
            }
            _ => ([node(1)?, node(2)?], self.wrapped_values(node(3)?)),
        };
        let mut instruction = debug_record(detail, kind, nodes, values);
        if let Some(location) = self.decoder.module.metadata.location(node(0)?) {
            instruction.location = self.add_location(location);
        }
        let last = self.last.ok_or_else(|| Error::malformed("a debug record has no instruction"))?;
        // A record may name the instruction that it precedes, which is about to move.
        for operand in instruction.operands.iter_mut().filter(|operand| **operand == InstId(last as u32).into()) {
            *operand = InstId(last as u32 + 1).into();
        }
        let assigns = instruction.flags.contains(Flags::ASSIGNS);
        self.insert_before_last(last, instruction);
        if assigns {
            self.add_assignment(last, [node(4)?, node(6)?, node(5)?]);
        }
        Ok(())
    }

    fn add_assignment(&mut self, position: usize, [id, address, path]: [NodeId; 3]) {
        let address = self.wrapped_values(address);
        let values = [Value::Metadata(id), Value::Metadata(path)].into_iter().chain(address.first().copied()).collect();
        self.decoded.body.extras.push(Extra { owner: InstId(position as u32), tag: Name::default(), values });
    }

    /// Gives the values that metadata wraps: one, those of a `DIArgList`, or none.
    fn wrapped_values(&mut self, node: NodeId) -> Operands {
        let decoder = self.decoder;
        let is_list = decoder.metadata.argument_lists.contains(&node);
        let nodes = if is_list { decoder.module.metadata.list(node) } else { std::slice::from_ref(&node) };
        let value = |&node: &NodeId| match (decoder.module.metadata_constant(node), decoder.metadata.values.get(&node))
        {
            (Some(constant), _) => Some(Value::Constant(constant)),
            (None, number) => number.map(|&number| self.loosely(number)),
        };
        if nodes.len() > MOST_DEBUG_VALUES {
            Operands::new()
        } else {
            nodes.iter().map(value).collect::<Option<_>>().unwrap_or_default()
        }
    }

    /// Gives a value that may come later, and whose type does not matter.
    fn loosely(&mut self, number: u64) -> Value {
        self.known(number).map_or_else(|| self.later(number as u32, None), |(value, _)| value)
    }
}
