//! Writes the code that stands for one call: in its place, or as the body of the function that it calls.
//!
//! The first fault is kept until the body is finished, and a request that fails gives a placeholder. So formulas can
//! nest, with no check after each step.

use std::cell::RefCell;

use spivot_common::conventions::space;
use spivot_common::registry::{Kind, Shape};
use spivot_common::{Error, Result};
use spivot_llvm::builder::{Builder, Built, MemoryAccess};
use spivot_llvm::ir::{
    Access, Asm, BlockId, Cast, Float, IntOp, IntPredicate, Linkage, Opcode, Ordering, TypeId, TypeKind, Value,
    Variable,
};

pub struct Emitter<'e, Context = ()> {
    pub b: &'e Builder,
    /// What else the pass that uses it needs to know.
    pub context: Context,
    pub arguments: Vec<Value>,
    pub result: TypeId,
    fault: RefCell<Option<Error>>,
}

impl<'e, Context> Emitter<'e, Context> {
    pub fn new(b: &'e Builder, context: Context, arguments: Vec<Value>, result: TypeId) -> Self {
        Self { b, context, arguments, result, fault: RefCell::default() }
    }

    pub fn finish(self) -> Result<()> {
        self.fault.into_inner().map_or(Ok(()), Err)
    }

    pub fn fail(&self, error: Error) -> Value {
        self.fault.borrow_mut().get_or_insert(error);
        self.nothing()
    }

    /// The result of a builtin that has none.
    pub fn nothing(&self) -> Value {
        self.i32(0)
    }

    pub fn built(&self, built: Built<Value>) -> Value {
        built.unwrap_or_else(|fault| self.fail(fault.into()))
    }

    pub fn built_type(&self, built: Built<TypeId>) -> TypeId {
        built.unwrap_or_else(|fault| self.ty(self.fail(fault.into())))
    }

    pub fn argument(&self, index: usize) -> Value {
        self.arguments.get(index).copied().unwrap_or_else(|| self.fail(Error::invalid("an operand is missing")))
    }

    /// The number that an argument is, if it is a constant.
    pub fn known(&self, index: usize) -> Option<u32> {
        self.b.integer_of(*self.arguments.get(index)?).map(|number| number as u32)
    }

    pub fn ty(&self, value: Value) -> TypeId {
        self.b.type_of(value)
    }

    pub fn scalar(&self, ty: TypeId) -> TypeId {
        self.b.module().types.scalar(ty)
    }

    /// The width of a scalar, or of a vector's lanes.
    pub fn bits(&self, ty: TypeId) -> u32 {
        self.b.module().types.scalar_bits(ty)
    }

    pub fn lanes(&self, ty: TypeId) -> Option<u32> {
        self.b.module().types.lanes(ty)
    }

    pub fn float(&self, ty: TypeId) -> Option<Float> {
        if let TypeKind::Float(float) = *self.b.module().types.scalar_kind(ty) { Some(float) } else { None }
    }

    pub fn shape(&self, ty: TypeId) -> Shape {
        let kind = match *self.b.module().types.scalar_kind(ty) {
            TypeKind::Void => Kind::Void,
            TypeKind::Int(1) => Kind::Bool,
            TypeKind::Int(bits) => Kind::Int(bits),
            TypeKind::Float(Float::BFloat) => Kind::BFloat,
            TypeKind::Float(float) => Kind::Float(float.bits()),
            TypeKind::Pointer(space) => Kind::Pointer(space),
            _ => Kind::Other,
        };
        kind.vector(self.lanes(ty).unwrap_or(1))
    }

    pub fn type_of_shape(&self, shape: Shape) -> TypeId {
        let scalar = match shape.kind {
            Kind::Void => TypeId::VOID,
            Kind::Float(16) => self.b.float_type(Float::Half),
            Kind::Float(32) => self.b.float_type(Float::Single),
            Kind::Float(_) => self.b.float_type(Float::Double),
            Kind::BFloat => self.b.float_type(Float::BFloat),
            Kind::Pointer(space) => self.b.pointer_type(space),
            kind => self.int_type(kind.width().unwrap_or(8)),
        };
        if shape.lanes == 1 { scalar } else { self.vector_type(scalar, shape.lanes) }
    }

    pub fn int_type(&self, bits: u32) -> TypeId {
        self.built_type(self.b.int_type(bits))
    }

    pub fn vector_type(&self, element: TypeId, lanes: u32) -> TypeId {
        self.built_type(self.b.vector_type(element, lanes))
    }

    /// `scalar` with as many lanes as `model` has.
    pub fn shaped_like(&self, model: TypeId, scalar: TypeId) -> TypeId {
        self.lanes(model).map_or(scalar, |lanes| self.vector_type(scalar, lanes))
    }

    /// The integers of a number's width and lanes.
    pub fn integers_like(&self, ty: TypeId) -> TypeId {
        self.shaped_like(ty, self.int_type(self.bits(ty)))
    }

    pub fn i32(&self, number: u32) -> Value {
        self.b.const_i32(number)
    }

    /// The number with these bits, in every lane.
    pub fn constant(&self, ty: TypeId, bits: u64) -> Value {
        self.built(self.b.const_bits(ty, bits))
    }

    pub fn ones(&self, ty: TypeId) -> Value {
        self.built(self.b.const_all_ones(ty))
    }

    /// Two to the power of `exponent`, which must be that of a normal number; infinity for `None`.
    pub fn power_of_two(&self, ty: TypeId, exponent: Option<i32>) -> Value {
        let float = self.float(ty).unwrap_or(Float::Single);
        let infinite = (1u64 << (float.bits() - float.fraction_bits() - 1)) - 1;
        let biased = exponent.map_or(infinite, |exponent| (infinite / 2).wrapping_add_signed(exponent.into()));
        self.constant(ty, biased << float.fraction_bits())
    }

    /// Arithmetic or a comparison.
    pub fn op(&self, op: impl Into<Opcode>, left: Value, right: Value) -> Value {
        self.built(self.b.binary(op, left, right))
    }

    /// The same with a constant on the right.
    pub fn op_with(&self, op: impl Into<Opcode>, left: Value, right: u64) -> Value {
        self.op(op, left, self.constant(self.ty(left), right))
    }

    pub fn not(&self, value: Value) -> Value {
        self.op(IntOp::Xor, value, self.ones(self.ty(value)))
    }

    pub fn is_set(&self, value: Value) -> Value {
        self.op_with(IntPredicate::Ne, value, 0)
    }

    pub fn select(&self, condition: Value, yes: Value, no: Value) -> Value {
        self.built(self.b.select(condition, yes, no))
    }

    pub fn cast(&self, cast: Cast, value: Value, to: TypeId) -> Value {
        if self.ty(value) == to { value } else { self.built(self.b.cast(cast, value, to)) }
    }

    pub fn bitcast(&self, value: Value, to: TypeId) -> Value {
        self.cast(Cast::BitCast, value, to)
    }

    pub fn to_generic(&self, pointer: Value) -> Value {
        self.cast(Cast::AddrSpaceCast, pointer, self.b.pointer_type(space::GENERIC))
    }

    /// Truncates an integer, or extends it with zeros.
    pub fn resize(&self, value: Value, to: TypeId) -> Value {
        self.resize_as(false, value, to)
    }

    pub fn resize_as(&self, is_signed: bool, value: Value, to: TypeId) -> Value {
        let extension = if is_signed { Cast::SExt } else { Cast::ZExt };
        self.cast(if self.bits(to) < self.bits(self.ty(value)) { Cast::Trunc } else { extension }, value, to)
    }

    /// Calls `llvm.NAME`.
    pub fn intrinsic(&self, name: &str, result: TypeId, arguments: &[Value]) -> Value {
        let parameters: Vec<_> = arguments.iter().map(|&argument| self.ty(argument)).collect();
        let signature = self.b.function_type(result, &parameters, false);
        let callee = signature.and_then(|signature| self.b.intrinsic(format!("llvm.{name}").as_bytes(), signature));
        self.built(callee.and_then(|callee| self.b.call(callee, arguments)))
    }

    /// Calls inline assembly. Its result has the type of its last argument, or is an `i32` if it has none.
    pub fn assembly(&self, text: &str, constraints: &str, side_effects: bool, arguments: &[Value]) -> Value {
        let parameters: Vec<_> = arguments.iter().map(|&argument| self.ty(argument)).collect();
        let result = parameters.last().copied().unwrap_or(TypeId::I32);
        let signature = self.built_type(self.b.function_type(result, &parameters, false));
        let (text, constraints) = (text.as_bytes().into(), constraints.as_bytes().into());
        let assembly = self.b.inline_assembly(Asm { signature, text, constraints, side_effects });
        self.built(assembly.and_then(|assembly| self.b.call(assembly, arguments)))
    }

    /// Calls an intrinsic whose result has the type of its first argument.
    pub fn apply(&self, name: &str, arguments: &[Value]) -> Value {
        self.intrinsic(name, self.ty(arguments[0]), arguments)
    }

    /// A scalar is its own only lane.
    pub fn lane(&self, value: Value, index: u32) -> Value {
        self.lanes(self.ty(value)).map_or(value, |_| self.built(self.b.extract_element(value, self.i32(index))))
    }

    /// A vector or a scalar, from its lanes.
    pub fn gather(&self, ty: TypeId, lane: impl Fn(u32) -> Value) -> Value {
        let Some(lanes) = self.lanes(ty) else { return lane(0) };
        let insert = |whole, index| self.built(self.b.insert_element(whole, lane(index), self.i32(index)));
        (0..lanes).fold(self.built(self.b.poison(ty)), insert)
    }

    pub fn each_lane(&self, value: Value, change: impl Fn(Value) -> Value) -> Value {
        self.gather(self.ty(value), |index| change(self.lane(value, index)))
    }

    /// Joins the lanes, from the first.
    pub fn reduce(&self, op: impl Into<Opcode> + Copy, value: Value) -> Value {
        let lanes = 1..self.lanes(self.ty(value)).unwrap_or(1);
        lanes.fold(self.lane(value, 0), |sum, index| self.op(op, sum, self.lane(value, index)))
    }

    /// The address of an element of an array at the pointer.
    pub fn element(&self, ty: TypeId, pointer: Value, index: Value) -> Value {
        self.built(self.b.gep(ty, pointer, &[index], false))
    }

    /// It counts only on the alignment of a lane.
    pub fn load(&self, ty: TypeId, pointer: Value) -> Value {
        self.built(self.b.load(ty, pointer, self.lane_access(ty)))
    }

    pub fn store(&self, value: Value, pointer: Value) -> Value {
        self.built(self.b.store(value, pointer, self.lane_access(self.ty(value))))
    }

    fn lane_access(&self, ty: TypeId) -> MemoryAccess {
        MemoryAccess { align: self.b.module().types[self.scalar(ty)].alignment as u32, volatile: false }
    }

    /// Makes a variable. It may be called only before the body's first branch.
    pub fn temporary(&self, ty: TypeId) -> Value {
        self.built(self.b.alloca(ty, None, 0))
    }

    /// An array in local memory, of this builtin's own.
    pub fn scratch(&self, element: TypeId, length: u64) -> Value {
        let ty = self.built_type(self.b.array_type(element, length));
        let initializer = self.built(self.b.undef(ty)).constant();
        let variable =
            Variable { linkage: Linkage::Internal, initializer, ..Variable::new(b"spivot.scratch", ty, space::LOCAL) };
        self.built(self.b.add_variable(variable))
    }

    pub fn atomic_access(&self, ty: TypeId, ordering: Ordering, scope: &str) -> Access {
        let module = &mut *self.b.module_mut();
        let known = module.sync_scopes.iter().position(|known| known == scope);
        let scope = known.unwrap_or_else(|| {
            module.sync_scopes.push(scope.to_owned());
            module.sync_scopes.len() - 1
        });
        Access { ordering, scope: scope as u8, ..Access::plain(module.types[ty].size.next_power_of_two()) }
    }

    /// Writes code that runs only if the condition holds.
    pub fn when(&self, condition: Value, code: impl FnOnce() -> Value) {
        let [inside, after] = [(); 2].map(|()| self.new_block());
        self.built(self.b.branch_if(condition, inside, after));
        self.b.move_to_end(inside);
        code();
        self.built(self.b.branch(after));
        self.b.move_to_end(after);
    }

    /// Writes code that gives the value of `yes` if the condition holds, and else that of `no`.
    pub fn either(&self, condition: Value, yes: impl FnOnce() -> Value, no: impl FnOnce() -> Value) -> Value {
        let (b, [first, second, after]) = (self.b, [(); 3].map(|()| self.new_block()));
        let leave = |value| (value, b.block().unwrap_or_default(), self.built(b.branch(after)));
        self.built(b.branch_if(condition, first, second));
        b.move_to_end(first);
        let yes = leave(yes());
        b.move_to_end(second);
        let no = leave(no());
        b.move_to_end(after);
        let result = self.built(b.phi(self.ty(yes.0)));
        for (value, from, _) in [yes, no] {
            self.built(b.add_incoming(result, value, from).map(|()| result));
        }
        result
    }

    /// Writes a loop of comparing exchanges. `attempt` gets a guess at the integer in memory, and gives the one that it
    /// has seen there. The loop ends when they are equal.
    pub fn retry(&self, first: Value, attempt: impl FnOnce(Value) -> Value) -> Value {
        let (b, before, [again, done]) = (self.b, self.b.block(), [(); 2].map(|()| self.new_block()));
        self.built(b.branch(again));
        b.move_to_end(again);
        let guess = self.built(b.phi(self.ty(first)));
        let seen = attempt(guess);
        for (value, from) in [(first, before), (seen, b.block())] {
            self.built(b.add_incoming(guess, value, from.unwrap_or_default()).map(|()| guess));
        }
        self.built(b.branch_if(self.op(IntPredicate::Eq, seen, guess), done, again));
        b.move_to_end(done);
        seen
    }

    /// Writes a loop from `start` to before `end`. `code` gets the index and the value that it last gave.
    pub fn fold(
        &self,
        [start, end, step]: [Value; 3],
        first: Value,
        code: impl FnOnce(Value, Value) -> Value,
    ) -> Value {
        let (b, [head, inside, after]) = (self.b, [(); 3].map(|()| self.new_block()));
        let arrive = |phis: [Value; 2], values: [Value; 2]| {
            for (phi, value) in phis.into_iter().zip(values) {
                self.built(b.add_incoming(phi, value, b.block().unwrap_or(BlockId::ENTRY)).map(|()| phi));
            }
            self.built(b.branch(head));
        };
        let before = b.position();
        b.move_to_end(head);
        let phis @ [index, carried] = [start, first].map(|value| self.built(b.phi(self.ty(value))));
        self.built(b.branch_if(self.op(IntPredicate::Ult, index, end), inside, after));
        b.move_to(before);
        arrive(phis, [start, first]);
        b.move_to_end(inside);
        let next = code(index, carried);
        arrive(phis, [self.op(IntOp::Add, index, step), next]);
        b.move_to_end(after);
        carried
    }

    /// Writes a loop over the indices below `limit`. `test` says for each whether to stop, and with what result.
    pub fn find(&self, limit: Value, otherwise: Value, test: impl FnOnce(Value) -> [Value; 2]) -> Value {
        let (b, [head, inside, after]) = (self.b, [(); 3].map(|()| self.new_block()));
        let arrive = |phi, value, from| self.built(b.add_incoming(phi, value, from).map(|()| phi));
        let before = b.block().unwrap_or(BlockId::ENTRY);
        self.built(b.branch(head));
        b.move_to_end(head);
        let index = self.built(b.phi(self.ty(limit)));
        self.built(b.branch_if(self.op(IntPredicate::Ult, index, limit), inside, after));
        b.move_to_end(inside);
        let [stops, found] = test(index);
        arrive(index, self.constant(self.ty(limit), 0), before);
        arrive(index, self.op_with(IntOp::Add, index, 1), inside);
        self.built(b.branch_if(stops, after, head));
        b.move_to_end(after);
        let result = self.built(b.phi(self.ty(found)));
        arrive(result, otherwise, head);
        arrive(result, found, inside)
    }

    pub fn new_block(&self) -> BlockId {
        self.b.append_block().expect("a builtin's function is open")
    }
}
