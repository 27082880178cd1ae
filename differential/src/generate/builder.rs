//! Writes the text of one program: instructions, blocks, helper functions, inputs and observed outputs.
//!
//! Every method takes `&self`, so that calls nest as the expressions that they build do.

use std::cell::{Cell, RefCell};
use std::fmt::Display;
use std::ops::Range;

use fastrand::Rng;

use super::host::either;
use super::types::{Float, I1, I8, I32, I64, Type, Value, list};
use super::{Observation, Palette, Program, ROWS, data};

pub const GLOBAL: Type = Type::Pointer { space: 1 };

pub struct Builder {
    name: String,
    pub palette: Palette,
    rng: RefCell<Rng>,
    serial: Cell<u32>,
    /// The blocks of the function under construction; the last is open.
    blocks: RefCell<Vec<(String, String)>>,
    /// Results of earlier steps, which dominate whatever comes next.
    pool: RefCell<Vec<Value>>,
    operation: RefCell<String>,
    /// Whether the lines to come are for the host alone.
    is_on_host: Cell<bool>,
    program: RefCell<Program>,
}

/// The program as a whole.
impl Builder {
    pub fn new(name: &str, palette: Palette) -> Builder {
        let program = Program { name: name.to_owned(), inputs: vec![Vec::new(); ROWS], ..Program::default() };
        Builder {
            name: name.to_owned(),
            palette,
            rng: RefCell::new(Rng::with_seed(0)),
            serial: Cell::new(0),
            blocks: RefCell::new(vec![("entry".to_owned(), String::new())]),
            pool: RefCell::default(),
            operation: RefCell::default(),
            is_on_host: Cell::new(false),
            program: RefCell::new(program),
        }
    }

    pub fn step(&self, seed: u64, step: fn(&Builder) -> Value) {
        self.rng.replace(Rng::with_seed(seed));
        self.operation.take();
        let result = step(self);
        self.observe(&result);
        self.pool.borrow_mut().push(result);
    }

    pub fn finish(self) -> Program {
        self.line("ret void");
        let body = self.body(self.blocks.take());
        self.define(format!("define spir_func void @{}({GLOBAL} %out, {GLOBAL} %in) noinline {body}", self.name));
        self.program.into_inner()
    }

    /// Names what the step tests, for reports. The first name stands.
    pub fn testing(&self, operation: impl Display) {
        if self.operation.borrow().is_empty() {
            self.operation.replace(operation.to_string());
            self.line(format!("; {operation}"));
            self.program.borrow_mut().operations.push(operation.to_string());
        }
    }

    /// Picks an operation and names the step after it.
    pub fn test_one_of<'a>(&self, operations: &[&'a str]) -> &'a str {
        let operation = self.pick(operations);
        self.testing(operation);
        operation
    }

    pub fn define(&self, definition: String) {
        self.program.borrow_mut().text += &(definition + "\n");
    }

    /// Defines a function in a second module, which is linked later.
    pub fn define_elsewhere(&self, head: &str, body: &str) {
        let program = &mut *self.program.borrow_mut();
        program.imports += &format!("declare {head}\n");
        program.library += &format!("define {head} {body}\n");
    }

    pub fn add_constructor(&self, priority: u32, symbol: String) {
        self.program.borrow_mut().constructors.push((priority, symbol));
    }

    pub fn symbol(&self) -> String {
        self.fresh(&format!("@{}_", self.name))
    }

    /// Builds the body of a helper function. It sees `%in` and `%out` only if it has such parameters.
    pub fn function_body(&self, build: impl FnOnce()) -> String {
        let outer_blocks = self.blocks.replace(vec![("entry".to_owned(), String::new())]);
        let outer_pool = self.pool.take();
        build();
        self.pool.replace(outer_pool);
        self.body(self.blocks.replace(outer_blocks))
    }

    fn body(&self, mut blocks: Vec<(String, String)>) -> String {
        if self.palette.shuffle_blocks {
            Rng::with_seed(blocks.len() as u64).shuffle(&mut blocks[1..]);
        }
        blocks.iter().fold("{\n".to_owned(), |text, (label, lines)| format!("{text}{label}:\n{lines}")) + "}"
    }
}

/// Choices.
impl Builder {
    pub fn below(&self, limit: u32) -> u32 {
        self.rng.borrow_mut().u32(..limit)
    }

    pub fn one_in(&self, times: u32) -> bool {
        self.below(times) == 0
    }

    pub fn pick<T: Clone>(&self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u32) as usize].clone()
    }

    /// A generator for one value, so that later choices do not depend on how that value came about.
    fn fork(&self) -> Rng {
        self.rng.borrow_mut().fork()
    }

    pub fn constant(&self, ty: &Type) -> Value {
        data::constant(&mut self.fork(), ty)
    }

    /// An earlier result, a constant or a new input.
    pub fn operand(&self, ty: &Type) -> Value {
        if self.one_in(6) { self.flushed(&self.constant(ty)) } else { self.variable(ty) }
    }

    /// An earlier result or a new input.
    pub fn variable(&self, ty: &Type) -> Value {
        let mut rng = self.fork();
        let (reuse, skip) = (rng.bool(), rng.usize(..2));
        let earlier = self.pool.borrow().iter().rev().filter(|value| value.ty == *ty).nth(skip).cloned();
        self.flushed(&earlier.filter(|_| reuse).unwrap_or_else(|| self.input(&mut rng, ty)))
    }

    /// An operand whose bits will be seen as another type. LLVM 22 folds a constant wrongly if the lanes straddle.
    pub fn castable_operand(&self, ty: &Type, other: &Type) -> Value {
        let lanes_align = ty.width().is_power_of_two() && other.width().is_power_of_two();
        if lanes_align { self.operand(ty) } else { self.input(&mut self.fork(), ty) }
    }

    /// An `i32` below the limit, known only at run time.
    pub fn index(&self, limit: u32) -> Value {
        self.binary("urem", &self.variable(&I32), &I32.value(limit))
    }
}

/// Inputs and outputs. Each lane travels in an integer of 32 bits or of a multiple of 64.
impl Builder {
    fn carrier(ty: &Type) -> Type {
        ty.of(Type::Int(if ty.width() <= 32 { 32 } else { ty.width().next_multiple_of(64) }))
    }

    fn input(&self, rng: &mut Rng, ty: &Type) -> Value {
        if let Some(members) = ty.members() {
            return members.iter().enumerate().fold(ty.zero(), |whole, (index, member)| {
                self.emit(ty, format!("insertvalue {whole}, {}, {index}", self.input(rng, member)))
            });
        }
        let carrier = Self::carrier(ty);
        let offset = self.program.borrow().inputs[0].len();
        for row in &mut self.program.borrow_mut().inputs {
            for _ in 0..ty.lanes() {
                let mut words = data::lane(rng, ty);
                words.resize(carrier.width() as usize / 32, 0);
                row.extend(words);
            }
        }
        let loaded = self.load(&carrier, &self.element(&I32, &GLOBAL.value("%in"), &I64.value(offset)), 4);
        self.bitcast(&self.resize(&loaded, ty.width()), ty)
    }

    /// Zeroed words of the output buffer, aligned to 8 bytes.
    pub fn reserve(&self, words: u32) -> (Value, Range<usize>) {
        let start = self.program.borrow().outputs.next_multiple_of(2);
        self.program.borrow_mut().outputs = start + words as usize;
        (self.element(&I32, &GLOBAL.value("%out"), &I64.value(start)), start..start + words as usize)
    }

    /// Makes the value part of what the host and the device must agree on.
    pub fn observe(&self, value: &Value) {
        if let Some(members) = value.ty.members() {
            for index in 0..members.len() {
                self.observe(&self.member(value, index));
            }
            return;
        }
        let carrier = Self::carrier(&value.ty);
        let bits = self.resize(&self.bitcast(value, &value.ty.as_int()), carrier.width());
        let (slot, words) = self.reserve(carrier.bits() / 32);
        self.store(&bits, &slot, 4);
        let operation = self.operation.borrow().clone();
        self.program.borrow_mut().observations.push(Observation { words, operation, ty: value.ty.to_string() });
    }
}

/// Instructions and blocks.
impl Builder {
    pub fn fresh(&self, prefix: &str) -> String {
        format!("{prefix}{}", self.serial.replace(self.serial.get() + 1))
    }

    pub fn register(&self, ty: &Type) -> Value {
        ty.value(self.fresh("%v"))
    }

    pub fn line(&self, text: impl Display) {
        let line = format!("  {text}\n");
        let line = if self.is_on_host.get() { either("", line) } else { line };
        self.blocks.borrow_mut().last_mut().expect("a block is open").1 += &line;
    }

    /// Builds code that only the host gets.
    pub fn on_host(&self, build: impl FnOnce() -> Value) -> Value {
        self.is_on_host.set(true);
        let value = build();
        self.is_on_host.set(false);
        value
    }

    pub fn emit(&self, ty: &Type, instruction: impl Display) -> Value {
        let result = self.register(ty);
        self.line(format!("{} = {instruction}", result.text));
        result
    }

    pub fn open(&self, label: &str) {
        self.blocks.borrow_mut().push((label.to_owned(), String::new()));
    }

    pub fn label(&self) -> String {
        self.blocks.borrow().last().expect("a block is open").0.clone()
    }

    /// Puts an instruction first in an earlier block.
    pub fn prepend(&self, label: &str, result: &Value, instruction: impl Display) {
        let mut blocks = self.blocks.borrow_mut();
        let block = blocks.iter_mut().find(|block| block.0 == label).expect("the block exists");
        block.1.insert_str(0, &format!("  {} = {instruction}\n", result.text));
    }

    pub fn binary(&self, opcode: &str, left: &Value, right: &Value) -> Value {
        self.emit(&left.ty, format!("{opcode} {left}, {}", right.text))
    }

    pub fn compare(&self, predicate: &str, left: &Value, right: &Value) -> Value {
        let opcode = if left.ty.float().is_some() { "fcmp" } else { "icmp" };
        self.emit(&left.ty.of(I1), format!("{opcode} {predicate} {left}, {}", right.text))
    }

    pub fn select(&self, condition: &Value, yes: &Value, no: &Value) -> Value {
        self.emit(&yes.ty, format!("select {condition}, {yes}, {no}"))
    }

    pub fn cast(&self, opcode: &str, value: &Value, ty: &Type) -> Value {
        if value.ty == *ty { value.clone() } else { self.emit(ty, format!("{opcode} {value} to {ty}")) }
    }

    pub fn bitcast(&self, value: &Value, ty: &Type) -> Value {
        self.cast("bitcast", value, ty)
    }

    pub fn resize(&self, value: &Value, width: u32) -> Value {
        self.cast(if width < value.ty.width() { "trunc" } else { "zext" }, value, &value.ty.of(Type::Int(width)))
    }

    /// LLVM's parser declares the intrinsic and completes its name from the types.
    pub fn intrinsic(&self, ty: &Type, name: &str, arguments: &[&Value]) -> Value {
        self.emit(ty, format!("call {ty} @llvm.{name}({})", list(arguments)))
    }

    pub fn member(&self, aggregate: &Value, index: usize) -> Value {
        let members = aggregate.ty.members().expect("an aggregate");
        self.emit(&members[index], format!("extractvalue {aggregate}, {index}"))
    }

    pub fn lane(&self, vector: &Value, index: &Value) -> Value {
        self.emit(vector.ty.element(), format!("extractelement {vector}, {index}"))
    }

    pub fn element(&self, ty: &Type, base: &Value, index: &Value) -> Value {
        let result = if base.ty.is_vector() { base.ty.clone() } else { index.ty.of(base.ty.clone()) };
        self.emit(&result, format!("getelementptr inbounds {ty}, {base}, {index}"))
    }

    pub fn byte(&self, base: &Value, offset: &Value) -> Value {
        self.element(&I8, base, offset)
    }

    pub fn load(&self, ty: &Type, pointer: &Value, align: u32) -> Value {
        self.load_as("load", ty, pointer, align)
    }

    pub fn store(&self, value: &Value, pointer: &Value, align: u32) {
        self.line(format!("store {value}, {pointer}, align {align}"));
    }

    /// Replaces a subnormal number by zero, if the device may do that too.
    fn flushed(&self, value: &Value) -> Value {
        let Some(float) = value.ty.float().filter(|&it| it != Float::Half && !self.palette.has_subnormals) else {
            return value.clone();
        };
        let bits = self.cast("bitcast", value, &value.ty.as_int());
        let part = |mask: u64| self.binary("and", &bits, &bits.ty.splat(mask));
        let is_tiny = self.compare("eq", &part(float.infinity()), &bits.ty.zero());
        self.cast("bitcast", &self.select(&is_tiny, &part(1 << (float.bits() - 1)), &bits), &value.ty)
    }

    /// Replaces a NaN, whose sign and payload LLVM leaves open, by one fixed NaN.
    pub fn canonical(&self, value: &Value) -> Value {
        let Some(float) = value.ty.float() else { return value.clone() };
        let nan = value.ty.splat(float.literal(float.quiet_nan()));
        self.flushed(&self.select(&self.compare("uno", value, value), &nan, value))
    }

    /// The result of an operation that keeps the bits of a NaN, except in the host's 16-bit floats.
    pub fn exact(&self, value: &Value) -> Value {
        if value.ty.float().is_some_and(|float| float.bits() == 16) { self.canonical(value) } else { value.clone() }
    }

    /// Some cheap function of a value of any type, for the body of a branch, loop or call.
    pub fn disturb(&self, value: &Value) -> Value {
        match value.ty.members() {
            Some(members) if members.is_empty() => value.clone(),
            Some(members) => {
                let index = self.below(members.len() as u32) as usize;
                let member = self.disturb(&self.member(value, index));
                self.emit(&value.ty, format!("insertvalue {value}, {member}, {index}"))
            }
            None if value.ty.float().is_some() => {
                let opcode = self.pick(&["fadd", "fsub"]);
                self.canonical(&self.binary(opcode, &self.flushed(&self.constant(&value.ty)), &self.flushed(value)))
            }
            None => self.binary(self.pick(&["add", "sub", "xor"]), &self.constant(&value.ty), value),
        }
    }
}
