//! A function's block.

use std::ops::RangeFrom;

use super::super::codes::{
    ALLOCA_HAS_TYPE, CALL_HAS_FAST_MATH, CALL_HAS_TYPE, DEBUG_RECORD_CODES, ELEMENTWISE, TAIL_BITS, block,
    instruction as code, metadata, name,
};
use super::{Encoder, WIDTH, cast_code};
use crate::Feature;
use crate::bitstream::rotate_sign;
use crate::bitstream::{Encoding, FIRST_ABBREVIATION, Writer};
use crate::handle::{Handle, Table};
use crate::ir::{Access, BlockId, Flags, Function, InstId, Instruction, Opcode, Ordering, TypeId, Value};
use crate::metadata::record::Record;

const BODY_WIDTH: u32 = 4;
/// The commonest records, and how many fields they have.
const ABBREVIATED: [(u32, usize); 12] = [
    (code::LOAD, 4),
    (code::STORE, 4),
    (code::BINARY, 3),
    (code::BINARY, 4),
    (code::CAST, 3),
    (code::GEP, 4),
    (code::GEP, 5),
    (code::ALLOCA, 4),
    (code::BRANCH, 1),
    (code::EXTRACT_ELEMENT, 2),
    (code::INSERT_ELEMENT, 3),
    (code::LOCATION, 5),
];

/// The content of the BLOCKINFO block.
pub fn abbreviations() -> Writer {
    const SET_BLOCK_ID: u32 = 1;
    let mut out = Writer::new(2);
    out.record(SET_BLOCK_ID, &[block::FUNCTION.into()]);
    for (code, count) in ABBREVIATED {
        out.define_abbreviation(&[vec![Encoding::Literal(code.into())], vec![Encoding::Variable(6); count]].concat());
    }
    out
}

fn aligned(access: Access) -> u64 {
    u64::from(access.alignment_log2) + 1
}

fn ordered(access: Access) -> [u64; 2] {
    [access.ordering as u64, access.scope.into()]
}

/// Gives the number of the abbreviation for a record with so many fields.
#[inline(always)]
fn abbreviation(code: u32, fields: usize) -> Option<u64> {
    const BY_CODE: [[u8; 6]; 64] = {
        let (mut numbers, mut row) = ([[0; 6]; 64], 0);
        while row < ABBREVIATED.len() {
            numbers[ABBREVIATED[row].0 as usize][ABBREVIATED[row].1] = FIRST_ABBREVIATION as u8 + row as u8;
            row += 1;
        }
        numbers
    };
    Some(u64::from(*BY_CODE.get(code as usize)?.get(fields)?)).filter(|&number| number != 0)
}

struct BodyEncoder<'e> {
    encoder: &'e Encoder<'e>,
    function: &'e Function,
    out: Writer,
    fields: Vec<u64>,
    /// The number of each instruction's result.
    numbers: Table<InstId, u32>,
    /// The number of the next result.
    next: u32,
    last_location: u32,
    /// The nodes of the location, the values and the address of each debug record that is still to come, from the last.
    record_nodes: Vec<[u64; 3]>,
}

impl Encoder<'_> {
    pub(super) fn function_block(&self, function: &Function) -> Writer {
        let (body, first) = (&function.body, self.value_count + function.parameters.len() as u32);
        let (mut next, mut has_debug_records) = (first, false);
        let number = |it: &Instruction| {
            has_debug_records |= it.opcode.is_debug_record();
            let own = next;
            next += u32::from(it.ty != TypeId::VOID);
            own
        };
        let mut encoder = BodyEncoder {
            encoder: self,
            function,
            out: Writer::with_capacity(BODY_WIDTH, 6 * body.instructions.len()),
            fields: Vec::new(),
            numbers: body.all().iter().map(number).collect(),
            next: first,
            last_location: 0,
            record_nodes: Vec::new(),
        };
        encoder.out.record(code::BLOCK_COUNT, &[body.blocks.len() as u64]);
        if !body.locations.is_empty() || has_debug_records {
            encoder.local_metadata();
        }
        encoder.instructions();
        encoder.names();
        encoder.attachments();
        encoder.out
    }
}

impl BodyEncoder<'_> {
    fn has_records(&self) -> bool {
        self.encoder.release.has(Feature::DebugRecords)
    }

    #[inline(always)]
    fn number(&self, value: Value) -> u32 {
        match value {
            Value::Instruction(id) => self.numbers[id],
            Value::Constant(constant) => self.encoder.constants[constant],
            _ => self.any_number(value),
        }
    }

    #[inline(never)]
    fn any_number(&self, value: Value) -> u32 {
        match value {
            Value::Instruction(id) => self.numbers[id],
            Value::Constant(constant) => self.encoder.constants[constant],
            Value::Parameter(index) => self.encoder.value_count + index,
            Value::Metadata(node) => self.encoder.node_number(node) as u32,
            Value::Block(BlockId(number)) | Value::Index(number) => number,
        }
    }

    fn type_of(&self, value: Value) -> u64 {
        self.encoder.ty(self.encoder.module.type_in(self.function, value))
    }

    /// Adds an operand, as its distance from the next result.
    #[inline(always)]
    fn value(&mut self, value: Value) {
        self.fields.push(self.next.wrapping_sub(self.number(value)).into());
    }

    /// Adds an operand, and also its type if the operand is defined later.
    #[inline(always)]
    fn typed(&mut self, value: Value) {
        let number = self.number(value);
        self.fields.push(self.next.wrapping_sub(number).into());
        if number >= self.next {
            std::hint::cold_path();
            self.fields.push(self.type_of(value));
        }
    }

    fn absolute(&mut self, values: &[Value]) {
        for &value in values.iter() {
            self.fields.push(self.number(value).into());
        }
    }

    #[inline(never)]
    fn flush(&mut self, code: u32) {
        match abbreviation(code, self.fields.len()) {
            Some(id) => self.out.abbreviated(id, &self.fields),
            None => self.out.record(code, &self.fields),
        }
        self.fields.clear();
    }

    /// Debug records name their locations and their values through nodes of the function's own.
    fn local_metadata(&mut self) {
        let (encoder, body) = (self.encoder, &self.function.body);
        let (mut out, mut numbers) = (Writer::new(WIDTH), u64::from(encoder.node_count)..);
        for (id, record) in body.iter().filter(|(_, it)| it.opcode.is_debug_record()) {
            let mut nodes = [0; 3];
            if self.has_records() {
                encoder.debug_node(&mut out, Record::of_location(body.location(record).unwrap_or_default()));
                nodes[0] = numbers.next().unwrap_or_default();
            }
            nodes[1] = self.wrap(&mut out, &mut numbers, &record.operands, encoder.module.lists_its_values(record));
            for assignment in body.extras_of(id) {
                nodes[2] = self.wrap(&mut out, &mut numbers, &assignment.values[2..], false);
            }
            self.record_nodes.push(nodes);
        }
        self.record_nodes.reverse();
        self.out.block(block::METADATA, out);
    }

    /// Writes the nodes that stand for a debug record's values, and gives the number of the outermost.
    fn wrap(&self, out: &mut Writer, numbers: &mut RangeFrom<u64>, values: &[Value], is_list: bool) -> u64 {
        for &value in values {
            out.record(metadata::VALUE, &[self.type_of(value), self.number(value).into()]);
        }
        let wrapped: Vec<_> = numbers.take(values.len()).collect();
        match wrapped[..] {
            _ if is_list => out.record(metadata::ARGUMENT_LIST, &wrapped),
            [only, ..] => return only,
            [] => out.record(metadata::TUPLE, &[]),
        }
        numbers.next().unwrap_or_default()
    }

    fn instructions(&mut self) {
        let (instructions, mut first_record) = (self.function.body.all(), 0);
        for (position, instruction) in instructions.iter().enumerate() {
            if instruction.opcode.is_debug_record() && self.has_records() {
                continue;
            }
            if !self.function.body.extras.is_empty() {
                self.bundles(InstId::from_index(position));
            }
            if self.write_usual(instruction).is_none() {
                let code = self.instruction(instruction);
                self.flush(code);
            }
            self.next += u32::from(instruction.ty != TypeId::VOID);
            if instruction.location != 0 {
                self.location(instruction);
            }
            // Records follow the instruction that they precede.
            for record in first_record..position {
                self.debug_record(InstId::from_index(record));
            }
            first_record = position + 1;
        }
    }

    fn location(&mut self, instruction: &Instruction) {
        let Some(location) = self.function.body.location(instruction) else { return };
        if std::mem::replace(&mut self.last_location, instruction.location) == instruction.location {
            return self.flush(code::SAME_LOCATION);
        }
        let [scope, inlined_at] = [location.scope, location.inlined_at].map(|node| self.encoder.reference(node));
        self.fields.extend([location.line.into(), location.column.into(), scope, inlined_at]);
        self.fields.extend(&location.unpack_marks()[..if location.marks > 1 { 3 } else { 1 }]);
        self.flush(code::LOCATION);
    }

    fn bundles(&mut self, call: InstId) {
        for bundle in self.function.body.extras_of(call) {
            self.fields.extend(self.encoder.bundle_tags.get_index_of(&*bundle.tag).map(|tag| tag as u64));
            for &value in &bundle.values {
                self.typed(value);
            }
            self.flush(code::OPERAND_BUNDLE);
        }
    }

    fn debug_record(&mut self, id: InstId) {
        let (encoder, record) = (self.encoder, &self.function.body[id]);
        let Opcode::DebugRecord { variable, expression } = record.opcode else { return };
        let [location, values, address] = self.record_nodes.pop().unwrap_or_default();
        self.fields.extend([location, encoder.node_number(variable)]);
        if !record.flags.contains(Flags::LABELS) {
            self.fields.extend([encoder.node_number(expression), values]);
        }
        for assignment in self.function.body.extras_of(id) {
            self.absolute(&assignment.values[..2]);
            self.fields.push(address);
        }
        let special = DEBUG_RECORD_CODES.iter().find(|row| record.flags.contains(row.0));
        self.flush(special.map_or(code::DEBUG_VALUE, |row| row.1));
    }

    /// Gives an operand's distance from the next result, if it is defined earlier.
    #[inline(always)]
    fn earlier(&self, value: Value) -> Option<u64> {
        let number = self.number(value);
        (number < self.next).then(|| u64::from(self.next - number))
    }

    /// Writes the loads, stores and addresses that unoptimised code mostly consists of, in the quickest way. For all
    /// else it gives `None`, and writes nothing.
    #[inline(always)]
    fn write_usual(&mut self, instruction: &Instruction) -> Option<()> {
        let volatile = u64::from(instruction.flags.contains(Flags::VOLATILE));
        let is_plain = |access: Access| access.ordering == Ordering::NotAtomic;
        let (id, fields) = match (instruction.opcode, &instruction.operands[..]) {
            (Opcode::Load(access), &[pointer]) if is_plain(access) => {
                let ty = self.encoder.ty(instruction.ty);
                (abbreviation(code::LOAD, 4), [self.earlier(pointer)?, ty, aligned(access), volatile])
            }
            (Opcode::Store(access), &[value, pointer]) if is_plain(access) => (
                abbreviation(code::STORE, 4),
                [self.earlier(pointer)?, self.earlier(value)?, aligned(access), volatile],
            ),
            (Opcode::ElementPointer { source }, &[base, index]) => {
                let (flags, source) = (self.address_flags(instruction.flags, source), self.encoder.ty(source));
                (abbreviation(code::GEP, 4), [flags, source, self.earlier(base)?, self.earlier(index)?])
            }
            _ => return None,
        };
        self.out.abbreviated_four(id?, fields);
        Some(())
    }

    #[inline(always)]
    fn address_flags(&self, flags: Flags, source: TypeId) -> u64 {
        let known = if self.encoder.release.has(Feature::GepFlags) { u64::MAX } else { 1 };
        flags.to_bitcode(Opcode::ElementPointer { source }) & known
    }

    /// Gathers the fields, and gives the code.
    #[inline(never)]
    fn instruction(&mut self, instruction: &Instruction) -> u32 {
        let (encoder, flags) = (self.encoder, instruction.flags);
        let (ty, volatile) = (encoder.ty(instruction.ty), u64::from(flags.contains(Flags::VOLATILE)));
        let flag_bits = Some(flags.to_bitcode(instruction.opcode)).filter(|&bits| bits != 0);
        match (instruction.opcode, &instruction.operands[..]) {
            (Opcode::Load(access), &[pointer]) | (Opcode::Store(access), &[_, pointer]) => {
                self.typed(pointer);
                let codes = if let [value, _] = instruction.operands[..] {
                    self.typed(value);
                    [code::STORE, code::ATOMIC_STORE]
                } else {
                    self.fields.push(ty);
                    [code::LOAD, code::ATOMIC_LOAD]
                };
                self.fields.extend([aligned(access), volatile]);
                if access.ordering == Ordering::NotAtomic {
                    return codes[0];
                }
                self.fields.extend(ordered(access));
                codes[1]
            }
            (Opcode::ElementPointer { source }, operands) => {
                self.fields.extend([self.address_flags(flags, source), encoder.ty(source)]);
                for &operand in operands {
                    self.typed(operand);
                }
                code::GEP
            }
            (Opcode::Int(op), &[left, right]) => {
                self.pair(left, right, op as u64, flag_bits);
                code::BINARY
            }
            (Opcode::Float(op), &[left, right]) => {
                self.pair(left, right, op as u64, flag_bits);
                code::BINARY
            }
            (Opcode::IntCompare(predicate), &[left, right]) => {
                self.pair(left, right, predicate as u64, flag_bits);
                code::COMPARE
            }
            (Opcode::FloatCompare(predicate), &[left, right]) => {
                self.pair(left, right, predicate as u64, flag_bits);
                code::COMPARE
            }
            (Opcode::Cast(cast), &[value]) => {
                self.typed(value);
                self.fields.extend([ty, cast_code(cast, flags)].into_iter().chain(flag_bits));
                code::CAST
            }
            (Opcode::Call { signature, attributes, convention }, &[callee, ref arguments @ ..]) => {
                let tail = TAIL_BITS.iter().find(|row| flags.contains(row.0)).map_or(0, |row| row.1);
                let bits =
                    u64::from(convention.0) << 1 | CALL_HAS_TYPE | tail | flag_bits.map_or(0, |_| CALL_HAS_FAST_MATH);
                self.fields.extend([encoder.attributes[attributes].into(), bits].into_iter().chain(flag_bits));
                self.fields.push(encoder.ty(signature));
                self.typed(callee);
                let (fixed, rest) =
                    arguments.split_at(encoder.module.types.signature(signature).map_or(0, |it| it.1.len()));
                for &argument in fixed.iter() {
                    self.value(argument);
                }
                for &argument in rest.iter() {
                    self.typed(argument);
                }
                code::CALL
            }
            (Opcode::Alloca { content, alignment_log2 }, &[count]) => {
                let (alignment, types) = (u64::from(alignment_log2) + 1, &encoder.module.types);
                let bits = alignment & 31 | ALLOCA_HAS_TYPE | alignment >> 5 << 8;
                self.fields.extend([encoder.ty(content), self.type_of(count), self.number(count).into(), bits]);
                let space = types.space(instruction.ty).filter(|&space| space != types.layout().alloca_space);
                self.fields.extend(space.map(u64::from));
                code::ALLOCA
            }
            (Opcode::Fence(access), _) => {
                self.fields.extend(ordered(access));
                code::FENCE
            }
            (Opcode::CompareExchange { access, failure }, &[pointer, expected, desired]) => {
                self.typed(pointer);
                self.pair(expected, desired, volatile, None);
                self.fields.extend(ordered(access).into_iter().chain([
                    failure as u64,
                    flags.contains(Flags::WEAK).into(),
                    aligned(access),
                ]));
                code::COMPARE_EXCHANGE
            }
            (Opcode::ReadModifyWrite(access, op), &[pointer, value]) => {
                self.typed(pointer);
                self.typed(value);
                let operation = op as u64 | if flags.contains(Flags::ELEMENTWISE) { ELEMENTWISE } else { 0 };
                self.fields.extend([operation, volatile].into_iter().chain(ordered(access)).chain([aligned(access)]));
                code::READ_MODIFY_WRITE
            }
            _ => self.rarer(instruction, flag_bits),
        }
    }

    #[inline]
    fn pair(&mut self, left: Value, right: Value, operation: u64, flags: Option<u64>) {
        self.typed(left);
        self.value(right);
        self.fields.push(operation);
        self.fields.extend(flags);
    }

    fn rarer(&mut self, instruction: &Instruction, flag_bits: Option<u64>) -> u32 {
        let (encoder, operands) = (self.encoder, &instruction.operands[..]);
        let code = match (instruction.opcode, operands) {
            (Opcode::Branch, &[condition, yes, no]) => {
                self.absolute(&[yes, no]);
                self.value(condition);
                code::BRANCH
            }
            (Opcode::Branch, _) => {
                self.absolute(operands);
                code::BRANCH
            }
            (Opcode::Switch, &[selector, ref rest @ ..]) => {
                self.fields.push(self.type_of(selector));
                self.value(selector);
                self.absolute(rest);
                code::SWITCH
            }
            (Opcode::Phi, _) => {
                self.fields.push(encoder.ty(instruction.ty));
                for &[value, block] in operands.as_chunks().0 {
                    self.fields.push(rotate_sign(i64::from(self.next) - i64::from(self.number(value))));
                    self.absolute(&[block]);
                }
                code::PHI
            }
            (Opcode::Select, &[typed_last, first, second])
            | (Opcode::InsertElement | Opcode::Shuffle, &[first, second, typed_last]) => {
                self.typed(first);
                self.value(second);
                self.typed(typed_last);
                match instruction.opcode {
                    Opcode::Select => code::SELECT,
                    Opcode::Shuffle => code::SHUFFLE,
                    _ => code::INSERT_ELEMENT,
                }
            }
            (Opcode::FloatNegate, &[value]) => {
                self.typed(value);
                self.fields.push(0);
                code::UNARY
            }
            (Opcode::VariadicArgument, &[list]) => {
                self.fields.push(self.type_of(list));
                self.value(list);
                self.fields.push(encoder.ty(instruction.ty));
                code::VA_ARG
            }
            (Opcode::DebugRecord { variable, expression }, _) => {
                let callee = encoder.debug_functions[usize::from(instruction.flags.contains(Flags::DECLARES))];
                let callee = callee.expect("downgrading has declared it");
                let signature = encoder.ty(encoder.module.functions[callee].signature);
                self.fields.extend([0, CALL_HAS_TYPE, signature, (self.next - encoder.functions[callee]).into()]);
                let [_, values, _] = self.record_nodes.pop().unwrap_or_default();
                let nodes = [values, encoder.node_number(variable), encoder.node_number(expression)];
                self.fields.extend(nodes.map(|node| u64::from(self.next.wrapping_sub(node as u32))));
                code::CALL
            }
            (opcode, _) => {
                for &operand in operands {
                    if matches!(operand, Value::Index(_)) { self.absolute(&[operand]) } else { self.typed(operand) }
                }
                match opcode {
                    Opcode::Return => code::RETURN,
                    Opcode::Freeze => code::FREEZE,
                    Opcode::ExtractElement => code::EXTRACT_ELEMENT,
                    Opcode::ExtractValue => code::EXTRACT_VALUE,
                    Opcode::InsertValue => code::INSERT_VALUE,
                    _ => code::UNREACHABLE,
                }
            }
        };
        self.fields.extend(flag_bits);
        code
    }

    fn names(&mut self) {
        let parameters = (0..).zip(&self.function.parameters).map(|(index, it)| (Value::Parameter(index), &it.name));
        let mut out = Writer::new(WIDTH);
        let mut is_empty = true;
        for (value, name) in parameters.chain(self.function.body.names.iter().map(|(value, name)| (*value, name))) {
            if !name.is_empty() {
                let code = if matches!(value, Value::Block(_)) { name::BLOCK } else { name::VALUE };
                out.text_record(code, &[self.number(value).into()], name);
                is_empty = false;
            }
        }
        if !is_empty {
            self.out.block(block::NAMES, out);
        }
    }

    fn attachments(&mut self) {
        let (function, body) = (self.function, &self.function.body);
        let own = self.encoder.attachment_fields(&function.attachments, &[function.subprogram]);
        if own.is_empty() && body.attachments.is_empty() {
            return;
        }
        let mut out = Writer::new(WIDTH);
        if !own.is_empty() {
            out.record(metadata::ATTACHMENT, &own);
        }
        // Debug records are no instructions in the bitcode, and have no number.
        let (mut counted, mut records) = (0, 0);
        for &(position, attachment) in &body.attachments {
            let passed = &body.all()[std::mem::replace(&mut counted, position.index())..position.index()];
            records += passed.iter().filter(|it| it.opcode.is_debug_record() && self.has_records()).count() as u64;
            let fields = self.encoder.attachment_fields(&[attachment], &[]);
            out.record(metadata::ATTACHMENT, &[&[u64::from(position.0) - records], &fields[..]].concat());
        }
        self.out.block(block::ATTACHMENTS, out);
    }
}
