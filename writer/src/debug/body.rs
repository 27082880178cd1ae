//! Scopes, lines and variable records inside functions.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};
use spivot_common::debug::expression::{Fragment, Operation, op, operations, split_fragment};
use spivot_common::debug::layout::{Op as Debug, Set};
use spivot_common::spirv::{Op, OperandKind, StorageClass};
use spivot_common::{Error, Result};
use spivot_llvm::handle::Handle;
use spivot_llvm::ir;
use spivot_llvm::metadata::{Link, Location, NodeId};

use super::entities::Entities;
use super::expression::{Rewriter, Steps};
use super::parts::{Content, Cutter};
use super::record::{Bits, arguments, principal_value};
use super::section::Section;
use super::{Ids, Plan};
use crate::code::{Function, Id, Operand, Place, Ty, pseudo};
use crate::emitter;
use crate::emitter::Emitter;

pub struct DebugWriter<'a> {
    entities: Entities<'a>,
    rewriter: Rewriter,
    /// By the steps, whether they are dereferenced, and the fragment.
    expressions: FxHashMap<(Steps, bool, Option<Fragment>), u32>,
    source: Option<&'a ir::Function>,
    /// Those that the function's code uses, and that so are in the interface of its entry points.
    used_globals: FxHashSet<Id>,
    /// `NONE` in a function without debug information.
    subprogram: NodeId,
    /// The function that still lacks its `DebugFunctionDefinition`.
    undefined: Option<u32>,
    place: Place,
    /// The ids of the scope and the call site, and those of the source with the line and column. 0 is none.
    scope: [u32; 2],
    line: [u32; 3],
    /// Nothing may stand between a merge instruction and its branch.
    follows_merge: bool,
}

/// The emitter, with its first error set aside.
struct Sink<'e, 'a> {
    emitter: &'e mut Emitter<'a>,
    error: Option<Error>,
}

impl<'a> DebugWriter<'a> {
    /// Call this after the global variables, and before any function.
    pub fn begin(emitter: &mut Emitter<'a>, info: &'a Plan) -> Result<Self> {
        let (module, set) = (emitter.module, info.set);
        if set.is_non_semantic() {
            emitter.needs.non_semantic_instructions();
        }
        let mut entities = Entities::new(
            &module.metadata,
            info,
            Section::new(set, emitter.instruction_set(set.name())?, emitter.ty(Ty::VOID)?),
        );
        for (variable, id) in emitter.code.global_variables(module) {
            if let Some(number) = emitter.number(id).filter(|_| is_typed_variable(emitter, id)) {
                for &placed in module.variables[variable].debug.iter() {
                    entities.attach(placed, number);
                }
            }
        }
        for position in 0..emitter.code.functions.len() {
            let Function { id, source, ref body, .. } = emitter.code.functions[position];
            if let Some(source) = source.filter(|_| !body.is_empty()) {
                entities.attach(info.subprograms[source.index()], emitter.id(id)?);
            }
        }
        Sink::run(emitter, |out| entities.start(module, out))?;
        Ok(Self {
            entities,
            expressions: FxHashMap::default(),
            rewriter: Rewriter::new(info.allows_extra_operations),
            source: None,
            used_globals: FxHashSet::default(),
            subprogram: NodeId::NONE,
            undefined: None,
            place: Place::NONE,
            scope: [0; 2],
            line: [0; 3],
            follows_merge: false,
        })
    }

    /// Call this after a function's `OpFunction` and parameters. It tells whether the function has debug information.
    pub fn begin_function(&mut self, emitter: &mut Emitter<'a>, function: &Function) -> Result<bool> {
        Sink::run(emitter, |out| self.enter(function, out))?;
        Ok(!self.subprogram.is_none())
    }

    /// Call this before each instruction of such a function, labels included. A `pseudo::DEBUG_RECORD` gets no other
    /// call.
    #[inline]
    pub fn before_instruction(&mut self, emitter: &mut Emitter<'a>, instruction: Id) -> Result<()> {
        Sink::run(emitter, |out| self.before(instruction, out))
    }

    /// Call this after all functions.
    pub fn finish(self, emitter: &mut Emitter) {
        *emitter.section(emitter::Section::Debug) = self.entities.section.words;
    }

    fn enter(&mut self, function: &Function, out: &mut Sink<'_, 'a>) {
        self.source = function.source.map(|source| &out.emitter.module.functions[source]);
        let subprograms = &self.entities.info.subprograms;
        self.subprogram = function.source.map_or(NodeId::NONE, |source| subprograms[source.index()]);
        self.entities.id(self.subprogram, out);
        self.undefined = out.emitter.number(function.id).filter(|_| self.entities.section.set.is_non_semantic());
        let code = &*out.emitter.code;
        let names_global =
            |&id: &Id| code[id].op == pseudo::DEBUG_RECORD && code.uses(id).any(|used| code[used].is_global);
        if function.body.iter().any(names_global) {
            let used =
                function.body.iter().filter(|&&id| code[id].op != pseudo::DEBUG_RECORD).flat_map(|&id| code.uses(id));
            self.used_globals = used.filter(|&id| code[id].is_global && code[id].op == Op::Variable).collect();
        }
    }

    fn before(&mut self, id: Id, out: &mut Sink) {
        let code = &*out.emitter.code;
        let (op, place) = (code[id].op, code[id].place);
        let is_located = match op {
            Op::Label => return (self.place, self.scope, self.line, self.follows_merge) = Default::default(),
            Op::Variable | Op::Phi => return,
            // These stand where the writer sees fit, and the reader makes no instruction in their place.
            Op::Bitcast => {
                code.types.storage(code.ty(id)).is_none()
                    || code.types.storage(code.ty(code.id_operand(id, 0))).is_none()
            }
            Op::Load => code.types.storage(code.ty(code.id_operand(id, 0))) != Some(StorageClass::Input),
            _ => !self.follows_merge,
        };
        self.follows_merge = matches!(op, Op::LoopMerge | Op::SelectionMerge | Op::LoopControlINTEL);
        if let Some(function) = self.undefined.take() {
            let subprogram = self.entities.id(self.subprogram, out).unwrap_or_default();
            self.write(Debug::FunctionDefinition, &[subprogram, function], out);
        }
        if is_located && place != self.place {
            self.place = place;
            self.move_to(self.source.map(|source| place.location(source)).unwrap_or_default(), out);
        }
        if op == pseudo::DEBUG_RECORD {
            self.record(id, out);
        }
    }

    fn move_to(&mut self, location: Location, out: &mut Sink) {
        let scope = [location.scope, location.inlined_at].map(|node| self.entities.id(node, out).unwrap_or(0));
        if std::mem::replace(&mut self.scope, scope) != scope {
            match scope {
                [0, _] => self.write(Debug::NoScope, &[], out),
                [scope, 0] => self.write(Debug::Scope, &[scope], out),
                _ => self.write(Debug::Scope, &scope, out),
            }
        }

        let is_non_semantic = self.entities.section.set.is_non_semantic();
        let mut line = [0; 3];
        if location.line != 0 {
            let source = self.entities.source(self.entities.graph[location.scope][Link::File], out);
            line = [if is_non_semantic { source.id } else { source.path }, location.line, location.column];
        }
        match line {
            _ if std::mem::replace(&mut self.line, line) == line => {}
            [0, ..] if is_non_semantic => self.write(Debug::NoLine, &[], out),
            [0, ..] => out.write(Op::NoLine, &[]),
            [source, line, column] if is_non_semantic => {
                let (line, column) = (out.constant32(line), out.constant32(column));
                self.write(Debug::Line, &[source, line, line, column, column], out);
            }
            _ => out.write(Op::Line, &line),
        }
    }

    fn record(&mut self, id: Id, out: &mut Sink) {
        let (module, emitter) = (out.emitter.module, &*out.emitter);
        let (Some(source), [Operand::Literal(position), operands @ ..]) = (self.source, emitter.code.operands(id))
        else {
            return;
        };
        let record = &source.body[ir::InstId(*position)];
        let ir::Opcode::DebugRecord { variable, expression } = record.opcode else { return };
        let (graph, declares) = (&module.metadata, record.flags.contains(ir::Flags::DECLARES));
        let expressible = principal_value(module, &record.operands).and_then(|value| {
            let steps = self.rewriter.rewrite(graph, expression, &arguments(module, &record.operands, value)?)?;
            Some((steps, Bits::of(module, value), operands))
        });
        let (steps, bits, operands) = expressible.unwrap_or((Steps::EMPTY, None, &[]));
        let (ty, fragment) = (graph[variable][Link::Type], split_fragment(graph.expression(expression)).1);
        let is_available = |id: Id| {
            if emitter.code[id].is_global {
                return self.used_globals.contains(&id);
            }
            emitter.number(id).is_some() && emitter.code[id].op != Op::SampledImage
        };
        let body = self.rewriter.words(steps);
        let is_computed = body.last() == Some(&op::STACK_VALUE);
        let (size, numbers) = (self.entities.size_of(ty), self.entities.numbers(ty));
        let parts =
            Cutter { code: emitter.code, bits, fragment, declares, body, size, numbers, is_available: &is_available }
                .parts(operands);

        let Some(variable) = self.entities.id(variable, out) else { return };
        for (content, fragment) in parts {
            let emitter = &*out.emitter;
            let is_parameter = |id| emitter.code[id].op == Op::FunctionParameter;
            let is_declarable =
                matches!(content, Content::Value(id) if is_typed_variable(emitter, id) || is_parameter(id));
            let (instruction, dereferences) =
                if declares && is_declarable { (Debug::Declare, false) } else { (Debug::Value, declares) };
            let (value, body, dereferences) = match content {
                _ if dereferences && is_computed => (out.undefined(), Steps::EMPTY, false),
                Content::Nothing => (out.undefined(), Steps::EMPTY, false),
                Content::Word(word) => (out.constant32(word), steps, dereferences),
                Content::Value(id) => (out.id(id), steps, dereferences),
            };
            if let Some(expression) = self.expression(body, dereferences, fragment, out) {
                self.write(instruction, &[variable, value, expression], out);
            }
        }
    }

    /// `None` for a fragment that lies beyond what a word can say.
    fn expression(
        &mut self,
        body: Steps,
        dereferences: bool,
        fragment: Option<Fragment>,
        out: &mut Sink,
    ) -> Option<u32> {
        if let Some(&known) = self.expressions.get(&(body, dereferences, fragment)) {
            return Some(known);
        }
        let mut words = self.rewriter.words(body).to_vec();
        if dereferences {
            words.push(op::DEREF);
        }
        if let Some(Fragment { offset, size }) = fragment {
            u32::try_from(offset | size).ok()?;
            words.extend([op::FRAGMENT, offset, size]);
        }
        let section = &mut self.entities.section;
        let mut expression = vec![Debug::Expression as u32];
        for (code, operands) in operations(&words).flatten() {
            let numbers =
                [Operation::of_dwarf(code)?.spirv].into_iter().chain(operands.iter().map(|&operand| operand as u32));
            let operation: Vec<_> =
                [Debug::Operation as u32].into_iter().chain(numbers.map(|it| section.number(it, out))).collect();
            expression.push(section.intern(&operation, out));
        }
        let id = section.intern(&expression, out);
        self.expressions.insert((body, dereferences, fragment), id);
        Some(id)
    }

    fn write(&self, instruction: Debug, operands: &[u32], out: &mut Sink) {
        let mut words: SmallVec<[u32; 8]> = smallvec![instruction as u32];
        words.extend_from_slice(operands);
        let header = self.entities.section.header(out.fresh(), &words);
        let section = out.emitter.section(emitter::Section::Definitions);
        section.extend_from_slice(&header);
        section.extend_from_slice(&words);
    }
}

/// The validator knows no untyped variable in debug instructions.
fn is_typed_variable(emitter: &Emitter, id: Id) -> bool {
    emitter.code[id].op == Op::Variable && !emitter.is_untyped_pointer(emitter.code.ty(id))
}

impl<'a> Sink<'_, 'a> {
    #[inline]
    fn run(emitter: &mut Emitter<'a>, work: impl FnOnce(&mut Sink<'_, 'a>)) -> Result<()> {
        let mut sink = Sink { emitter, error: None };
        work(&mut sink);
        sink.error.map_or(Ok(()), Err)
    }
    fn settle<T: Default>(&mut self, result: Result<T>) -> T {
        result.unwrap_or_else(|error| {
            self.error.get_or_insert(error);
            T::default()
        })
    }

    fn id(&mut self, id: Id) -> u32 {
        let result = self.emitter.id(id);
        self.settle(result)
    }

    fn constant(&mut self, ty: Ty, bits: u64) -> u32 {
        let constant = self.emitter.code.constant(ty, bits);
        self.id(constant)
    }

    /// What stands for any value that was optimised out.
    fn undefined(&mut self) -> u32 {
        let undefined = self.emitter.code.undef(Ty::U32);
        self.id(undefined)
    }

    fn write(&mut self, op: Op, words: &[u32]) {
        let result = self.emitter.write(emitter::Section::Definitions, op, words);
        self.settle(result);
    }
}

impl Ids for Sink<'_, '_> {
    fn fresh(&mut self) -> u32 {
        self.emitter.fresh()
    }

    fn import(&mut self, set: Set) -> u32 {
        let result = self.emitter.instruction_set(set.name());
        self.settle(result)
    }

    fn string(&mut self, text: &str) -> u32 {
        let result = self.emitter.string(text.as_bytes());
        self.settle(result)
    }

    fn boolean(&mut self, value: bool) -> u32 {
        self.constant(Ty::BOOL, value.into())
    }

    fn constant32(&mut self, value: u32) -> u32 {
        self.constant(Ty::U32, value.into())
    }

    fn constant64(&mut self, value: u64) -> Option<u32> {
        (self.emitter.module.types.pointer_bits == 64).then(|| self.constant(Ty::U64, value))
    }

    fn name_storage_class(&mut self, class: StorageClass) {
        let result = self.emitter.needs.enumerant(OperandKind::StorageClass, class.0);
        self.settle(result);
    }
}
