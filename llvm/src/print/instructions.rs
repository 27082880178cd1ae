//! The body of a function.

use rustc_hash::FxHashMap;

use super::{Printer, address_space, convention, identifier, put, quoted};
use crate::Feature;
use crate::builder::UniqueNames;
use crate::handle::Table;
use crate::ir::{
    Access, BlockId, DEBUG_RECORDS, FLAG_KEYWORDS, Flags, Function, InstId, Instruction, Opcode, Ordering,
    TAIL_KEYWORDS, TypeId, Value,
};
use crate::metadata::NodeId;

/// Where the comment on a block's predecessors starts.
const COMMENT_COLUMN: usize = 50;

/// How the present function's values are spelled, with their `%`.
#[derive(Default)]
pub struct Locals {
    pub parameters: Vec<String>,
    instructions: Table<InstId, String>,
    blocks: Table<BlockId, String>,
}

impl<'m> Printer<'m> {
    pub(super) fn name_locals(&mut self, function: &Function) {
        let given: FxHashMap<_, _> = function.body.names.iter().map(|(value, name)| (*value, &name[..])).collect();
        let (mut names, mut numbers) = (UniqueNames::default(), 0..);
        let mut spell = |name: Option<&[u8]>| match name.filter(|name| !name.is_empty()) {
            Some(name) => format!("%{}", identifier(&names.claim(name, "", ()))),
            None => format!("%{}", numbers.next().unwrap_or(0)),
        };
        self.locals = Locals {
            parameters: function.parameters.iter().map(|it| spell(Some(&it.name))).collect(),
            ..Locals::default()
        };
        for block in function.body.blocks.handles() {
            self.locals.blocks.push(spell(given.get(&Value::Block(block)).copied()));
            for (position, instruction) in function.body.iter_block(block) {
                let name = given.get(&Value::Instruction(position)).copied();
                self.locals.instructions.push(if instruction.ty == TypeId::VOID { String::new() } else { spell(name) });
            }
        }
    }

    pub(super) fn body(&mut self, function: &'m Function) {
        let (body, predecessors) = (&function.body, function.body.predecessor_lists());
        self.out += " {";
        for block in body.blocks.handles() {
            let label = format!("{}:", &self.locals.blocks[block][1..]);
            let parents: Vec<_> = predecessors[block].iter().rev().map(|&it| &self.locals.blocks[it][..]).collect();
            match (block, parents.join(", ")) {
                (BlockId::ENTRY, _) if label.starts_with(|first: char| first.is_ascii_digit()) => self.out.push('\n'),
                (BlockId::ENTRY, _) => put!(self, "\n{label}\n"),
                (_, parents) if parents.is_empty() => {
                    put!(self, "\n{label:0$} ; No predecessors!\n", COMMENT_COLUMN - 1)
                }
                (_, parents) => put!(self, "\n{label:0$} ; preds = {parents}\n", COMMENT_COLUMN - 1),
            }
            for (position, instruction) in body.iter_block(block) {
                if let Opcode::DebugRecord { variable, expression } = instruction.opcode {
                    self.debug_record(function, position, variable, expression);
                    continue;
                }
                let name = &self.locals.instructions[position];
                put!(self, "  {name}{}", if name.is_empty() { "" } else { " = " });
                self.instruction(function, instruction);
                self.bundles(function, position);
                if let Some(location) = body.location(instruction) {
                    self.out += ", !dbg ";
                    self.location_reference(location);
                }
                self.attachments(", ", &[], body.attachments_of(position));
                self.out.push('\n');
            }
        }
        self.out.push('}');
    }

    fn debug_record(&mut self, function: &Function, id: InstId, variable: NodeId, expression: NodeId) {
        let record = &function.body[id];
        let name = DEBUG_RECORDS.iter().find(|row| record.flags.contains(row.0)).map_or("", |row| row.1);
        let (opening, separator, last_separator, closing) = if self.release.has(Feature::DebugRecords) {
            (format!("    #dbg_{name}("), ", ", ", ", ")\n")
        } else {
            (format!("  call void @llvm.dbg.{name}(metadata "), ", metadata ", "), !dbg ", "\n")
        };
        self.out += &opening;
        if record.flags.contains(Flags::LABELS) {
            self.node_reference(variable);
        } else {
            self.wrapped_values(function, &record.operands, self.module.lists_its_values(record));
            for node in [variable, expression] {
                self.out += separator;
                self.node_reference(node);
            }
        }
        for assignment in function.body.extras_of(id) {
            self.out += separator;
            self.value(assignment.values[0]);
            self.out += separator;
            self.wrapped_values(function, &assignment.values[2..], false);
            self.out += separator;
            self.value(assignment.values[1]);
        }
        self.out += last_separator;
        self.location_reference(function.body.location(record).unwrap_or_default());
        self.out += closing;
    }

    fn wrapped_values(&mut self, function: &Function, values: &[Value], is_list: bool) {
        let (opening, closing) = match values {
            _ if is_list => ("!DIArgList(", ")"),
            [] => ("!{", "}"),
            _ => ("", ""),
        };
        self.out += opening;
        self.operands(function, values);
        self.out += closing;
    }

    /// Gives the keyword of an operation, with its flags.
    pub(super) fn operation(&self, instruction: &Instruction) -> String {
        let (opcode, mut flags) = (instruction.opcode, instruction.flags);
        let mut words = Vec::new();
        words.extend(TAIL_KEYWORDS.iter().find(|row| flags.contains(row.0)).map(|row| row.1));
        words.push(if flags.contains(Flags::ADDRESS_ONLY) { "ptrtoaddr" } else { opcode.keyword() });
        if matches!(opcode, Opcode::Load(it) | Opcode::Store(it) if it.ordering != Ordering::NotAtomic) {
            words.push("atomic");
        }
        if !self.release.has(Feature::GepFlags) {
            flags -= Flags::NO_SIGNED_OFFSET_WRAP | Flags::NO_UNSIGNED_OFFSET_WRAP;
        }
        for (flag, keyword) in FLAG_KEYWORDS {
            if flags.contains(flag) {
                words.push(keyword);
                flags.remove(flag);
            }
        }
        words.join(" ")
    }

    fn value(&mut self, value: Value) {
        match value {
            Value::Parameter(index) => self.out += &self.locals.parameters[index as usize],
            Value::Instruction(position) => self.out += &self.locals.instructions[position],
            Value::Block(block) => self.out += &self.locals.blocks[block],
            Value::Constant(constant) => self.constant(constant),
            Value::Metadata(node) => self.node_reference(node),
            Value::Index(index) => put!(self, "{index}"),
        }
    }

    /// Prints operands with their types, between commas.
    fn operands(&mut self, function: &Function, operands: &[Value]) {
        for (index, &operand) in operands.iter().enumerate() {
            self.out += if index == 0 { "" } else { ", " };
            if !matches!(operand, Value::Index(_)) {
                put!(self, "{} ", self.ty(self.module.type_in(function, operand)));
            }
            self.value(operand);
        }
    }

    fn instruction(&mut self, function: &Function, instruction: &Instruction) {
        let (opcode, operands, ty) = (instruction.opcode, &instruction.operands[..], self.ty(instruction.ty));
        self.out += &self.operation(instruction);
        let before = match opcode {
            Opcode::Call { .. } => return self.call(function, instruction),
            Opcode::Phi | Opcode::Switch => return self.edges(function, instruction),
            Opcode::Return if operands.is_empty() => " void".to_owned(),
            Opcode::Unreachable | Opcode::Fence(_) => String::new(),
            Opcode::IntCompare(predicate) => format!(" {} ", predicate.keyword()),
            Opcode::FloatCompare(predicate) => format!(" {} ", predicate.keyword()),
            Opcode::ReadModifyWrite(_, op) => format!(" {} ", op.keyword()),
            Opcode::Load(_) => format!(" {ty}, "),
            Opcode::ElementPointer { source } => format!(" {}, ", self.ty(source)),
            Opcode::Alloca { content, .. } => format!(" {}", self.ty(content)),
            _ => " ".to_owned(),
        };
        self.out += &before;
        match (opcode, operands) {
            (Opcode::Int(_) | Opcode::Float(_) | Opcode::IntCompare(_) | Opcode::FloatCompare(_), &[left, right]) => {
                self.operands(function, &[left]);
                self.out += ", ";
                self.value(right);
            }
            (Opcode::Alloca { .. }, &[count]) => {
                if self.module.integer(count) != Some(1) || self.module.type_in(function, count) != TypeId::I32 {
                    self.out += ", ";
                    self.operands(function, operands);
                }
            }
            _ => self.operands(function, operands),
        }
        let aligned = |access: Access| format!(", align {}", 1u64 << access.alignment_log2);
        let after = match opcode {
            Opcode::Cast(_) => format!(" to {ty}"),
            Opcode::VariadicArgument => format!(", {ty}"),
            Opcode::Alloca { alignment_log2, .. } => {
                let space = address_space(self.module.types.space(instruction.ty).unwrap_or(0));
                format!(", align {}{}{space}", 1u64 << alignment_log2, if space.is_empty() { "" } else { "," })
            }
            Opcode::Fence(access) => self.ordering(access),
            Opcode::Load(it) | Opcode::Store(it) | Opcode::ReadModifyWrite(it, _) => self.ordering(it) + &aligned(it),
            Opcode::CompareExchange { access, failure } => {
                format!("{} {}{}", self.ordering(access), failure.keyword(), aligned(access))
            }
            _ => String::new(),
        };
        self.out += &after;
    }

    fn ordering(&self, access: Access) -> String {
        match (access.ordering, &self.module.sync_scopes[usize::from(access.scope)][..]) {
            (Ordering::NotAtomic, _) => String::new(),
            (ordering, "") => format!(" {}", ordering.keyword()),
            (ordering, scope) => format!(" syncscope({}) {}", quoted(scope.as_bytes()), ordering.keyword()),
        }
    }

    /// A phi or a switch.
    fn edges(&mut self, function: &Function, instruction: &Instruction) {
        let pairs = instruction.operands.as_chunks::<2>().0.iter().enumerate();
        if instruction.opcode == Opcode::Switch {
            for (index, pair) in pairs {
                self.out += if index == 0 { " " } else { "\n    " };
                self.operands(function, pair);
                self.out += if index == 0 { " [" } else { "" };
            }
            return self.out += "\n  ]";
        }
        put!(self, " {}", self.ty(instruction.ty));
        for (index, &[value, block]) in pairs {
            self.out += if index == 0 { " [ " } else { ", [ " };
            self.value(value);
            self.out += ", ";
            self.value(block);
            self.out += " ]";
        }
    }

    fn call(&mut self, function: &Function, call: &Instruction) {
        let Opcode::Call { signature, attributes, convention: own } = call.opcode else { return };
        let (module, attributes) = (self.module, &self.module.attributes[attributes]);
        let is_variadic = module.types.signature(signature).is_some_and(|it| it.2);
        let space = self.code_space(module.types.space(module.type_in(function, call.operands[0])).unwrap_or(0));
        let head = format!("{}{}", convention(own), self.attributes(&attributes.result, false));
        let head = format!(" {head}");
        put!(self, "{}{space} {} ", head.trim_end(), self.ty(if is_variadic { signature } else { call.ty }));
        self.value(call.operands[0]);
        self.out.push('(');
        for (index, &argument) in call.operands[1..].iter().enumerate() {
            let (separator, ty) = (if index == 0 { "" } else { ", " }, self.ty(module.type_in(function, argument)));
            put!(self, "{separator}{ty} {}", self.attributes(attributes.parameter(index), false));
            self.value(argument);
        }
        if is_variadic && call.flags.contains(Flags::MUST_TAIL) {
            self.out += if call.operands.len() > 1 { ", ..." } else { "..." };
        }
        self.out.push(')');
        self.attribute_group(&attributes.own);
    }

    fn bundles(&mut self, function: &Function, call: InstId) {
        let mut closing = "";
        for bundle in function.body.extras_of(call) {
            put!(self, "{}{}(", if closing.is_empty() { " [ " } else { ", " }, quoted(&bundle.tag));
            self.operands(function, &bundle.values);
            self.out.push(')');
            closing = " ]";
        }
        self.out += closing;
    }
}
