//! The type rules of instructions, which the builder, the decoder and the verifier share.

use crate::ir::{
    Access, AtomicOp, Cast, ConstantKind, Constants, Opcode, Ordering, Struct, TypeId, TypeKind, Types, UNDEFINED_LANE,
    Value,
};

/// A rule that is broken, as a sentence.
pub type Rule = &'static str;

/// The type of an instruction's result, which the module may not have yet.
///
/// It is a type in the low half, and in the high half the lanes of a vector of that type, or 0. An enum would be copied
/// through memory in parts, which stalls the processor for longer than a rule takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ResultType(u64);

impl ResultType {
    /// This bit, which no type's handle has, stands for a struct of the type and `i1`.
    const WITH_FLAG: u64 = 1 << 31;

    #[inline(always)]
    pub fn known(ty: TypeId) -> Self {
        Self(ty.0.into())
    }

    fn vector(element: TypeId, lanes: u32) -> Self {
        Self(u64::from(lanes) << 32 | u64::from(element.0))
    }

    fn with_flag(ty: TypeId) -> Self {
        Self(Self::WITH_FLAG | u64::from(ty.0))
    }

    #[inline(always)]
    fn as_known(self) -> Option<TypeId> {
        (self.0 < Self::WITH_FLAG).then_some(TypeId(self.0 as u32))
    }

    /// Describes a type that is not simply known.
    fn kind(self) -> TypeKind {
        let ty = TypeId((self.0 % Self::WITH_FLAG) as u32);
        match (self.0 >> 32) as u32 {
            0 => TypeKind::Struct(Struct { members: [ty, TypeId::BOOL].into(), ..Struct::default() }),
            lanes => TypeKind::Vector(ty, lanes),
        }
    }

    #[inline(always)]
    pub fn find(self, types: &Types) -> Option<TypeId> {
        self.as_known().or_else(|| self.look_up(types))
    }

    #[inline(never)]
    fn look_up(self, types: &Types) -> Option<TypeId> {
        types.find(&self.kind())
    }

    #[inline(always)]
    pub fn intern(self, types: &mut Types) -> TypeId {
        if let Some(ty) = self.as_known() { ty } else { types.intern(self.kind()) }
    }
}

/// What the rules look at.
#[derive(Clone, Copy)]
pub struct Rules<'m> {
    pub types: &'m Types,
    pub constants: &'m Constants,
    /// The result type of the function that holds the instruction.
    pub returned: TypeId,
}

const ONE_TYPE: Rule = "the operands must have one type, of the kind that the operation takes";
const COMPARED: Rule = "the operands must have one type, of the kind that the comparison takes";
const MEMORY: Rule = "an access needs a pointer, a type with a size, and an alignment that is a power of two";
const ATOMIC: Rule =
    "an atomic access needs a number or a pointer of 8, 16, 32, 64 or more bits, and an ordering that suits it";
const ADDRESS: Rule =
    "the base must point to a type with a size, and the indexes must be integers that lead through it";
const PATH: Rule = "the indexes must lead through the composite";
pub const CALL: Rule = "the arguments must match the parameters of a function that can be called";

#[inline(always)]
fn require(holds: bool, rule: Rule) -> Result<(), Rule> {
    if holds {
        return Ok(());
    }
    std::hint::cold_path();
    Err(rule)
}

impl Rules<'_> {
    #[inline(always)]
    fn is_int(self, ty: TypeId) -> bool {
        matches!(self.types.scalar_kind(ty), TypeKind::Int(_))
    }

    #[inline]
    fn is_float(self, ty: TypeId) -> bool {
        matches!(self.types.scalar_kind(ty), TypeKind::Float(_))
    }

    #[inline(always)]
    fn is_pointers(self, ty: TypeId) -> bool {
        matches!(self.types.scalar_kind(ty), TypeKind::Pointer(_))
    }

    #[inline(always)]
    fn is_pointer(self, ty: TypeId) -> bool {
        self.types.space(ty).is_some()
    }

    fn is_scalar_int(self, ty: TypeId) -> bool {
        matches!(self.types.kind(ty), TypeKind::Int(_))
    }

    fn booleans_like(self, ty: TypeId) -> ResultType {
        self.types.lanes(ty).map_or(ResultType::known(TypeId::BOOL), |lanes| ResultType::vector(TypeId::BOOL, lanes))
    }

    /// Checks the operands, which have the types `given`. `stated` is the result's type where the operands do not
    /// tell it: for a cast, a load, a phi, an `alloca` or a `va_arg`.
    ///
    /// It is always inlined, so that a caller which knows the opcode is left with only that rule.
    #[inline(always)]
    pub fn check(
        self,
        opcode: Opcode,
        stated: TypeId,
        operands: &[Value],
        given: &[TypeId],
    ) -> Result<ResultType, Rule> {
        let types = self.types;
        let ty = match (opcode, given) {
            (Opcode::Load(access), &[pointer]) => {
                self.check_access(access, pointer, stated, [Ordering::Release, Ordering::AcquireRelease])?;
                stated
            }
            (Opcode::Store(access), &[value, pointer]) => {
                self.check_access(access, pointer, value, [Ordering::Acquire, Ordering::AcquireRelease])?;
                TypeId::VOID
            }
            (Opcode::Int(_), &[left, right]) => require(left == right && self.is_int(left), ONE_TYPE).map(|()| left)?,
            (Opcode::Float(_), &[left, right]) => {
                require(left == right && self.is_float(left), ONE_TYPE).map(|()| left)?
            }
            (Opcode::Cast(cast), &[from]) => {
                require(
                    self.can_cast(cast, from, stated),
                    "the operand cannot be converted to the result type in this way",
                )?;
                stated
            }
            (Opcode::ElementPointer { source }, [_, ..]) => return self.check_address(source, operands, given),
            (Opcode::Call { signature, .. }, &[callee, ref arguments @ ..]) => {
                let (result, parameters, variadic) = types.signature(signature).ok_or(CALL)?;
                let (fixed, rest) = arguments.split_at_checked(parameters.len()).ok_or(CALL)?;
                let rest_fits = rest.is_empty() || variadic && rest.iter().all(|&ty| types.is_data(ty));
                require(self.is_pointer(callee) && fixed == parameters && rest_fits, CALL)?;
                result
            }
            (Opcode::Alloca { content, .. }, &[count]) => {
                let rule =
                    "a variable needs a type with a size, an integer count, and an alignment that is a power of two";
                require(types.is_sized(content) && self.is_scalar_int(count) && self.is_pointer(stated), rule)?;
                stated
            }
            _ => return self.check_rarer(opcode, stated, operands, given),
        };
        Ok(ResultType::known(ty))
    }

    fn check_rarer(
        self,
        opcode: Opcode,
        stated: TypeId,
        operands: &[Value],
        given: &[TypeId],
    ) -> Result<ResultType, Rule> {
        use TypeId as T;
        let types = self.types;
        let (holds, rule, ty) = match (opcode, given) {
            (Opcode::Return, _) => {
                let holds = if self.returned == T::VOID { given.is_empty() } else { given == [self.returned] };
                (holds, "the returned value must have the function's return type", T::VOID)
            }
            (Opcode::Branch, _) => (
                matches!(*given, [T::LABEL] | [T::BOOL, T::LABEL, T::LABEL]),
                "the condition must be a boolean",
                T::VOID,
            ),
            (Opcode::Switch, _) => {
                let rule = "a switch needs an integer selector, and cases that differ and have one target each";
                (self.is_switch(operands, given), rule, T::VOID)
            }
            (Opcode::Unreachable, []) | (Opcode::DebugRecord { .. }, _) => (true, "", T::VOID),
            (Opcode::Phi, _) => {
                let holds = types.is_data(stated) && given.chunks(2).all(|pair| pair == [stated, T::LABEL]);
                (holds, "every incoming value must have the type of the phi", stated)
            }
            (Opcode::FloatNegate, &[ty]) => (self.is_float(ty), "the operand must be floating-point", ty),
            (Opcode::IntCompare(_), &[left, right]) => {
                require(left == right && (self.is_int(left) || self.is_pointers(left)), COMPARED)?;
                return Ok(self.booleans_like(left));
            }
            (Opcode::FloatCompare(_), &[left, right]) => {
                require(left == right && self.is_float(left), COMPARED)?;
                return Ok(self.booleans_like(left));
            }
            (Opcode::Select, &[condition, yes, no]) => {
                let has_lanes = types.scalar(condition) == T::BOOL && types.lanes(condition) == types.lanes(yes);
                let holds = yes == no && types.is_data(yes) && (condition == T::BOOL || has_lanes);
                (holds, "a selection needs a boolean condition and two objects of one type", yes)
            }
            (Opcode::Freeze, &[ty]) => (types.is_data(ty), "the operand must be a value", ty),
            (Opcode::Fence(access), []) => {
                (access.ordering as u8 > Ordering::Relaxed as u8, "a fence must acquire or release", T::VOID)
            }
            (Opcode::CompareExchange { access, failure }, &[pointer, expected, desired]) => {
                self.check_access(access, pointer, desired, [Ordering::NotAtomic, Ordering::Unordered])?;
                let may_fail_so =
                    matches!(failure, Ordering::Relaxed | Ordering::Acquire | Ordering::SequentiallyConsistent);
                let is_compared = self.is_scalar_int(desired) || self.is_pointer(desired);
                require(expected == desired && is_compared && may_fail_so, ATOMIC)?;
                return Ok(ResultType::with_flag(desired));
            }
            (Opcode::ReadModifyWrite(access, op), &[pointer, value]) => {
                self.check_access(access, pointer, value, [Ordering::NotAtomic, Ordering::Unordered])?;
                let suits = op == AtomicOp::Exchange
                    || if op.is_on_floats() { self.is_float(value) } else { self.is_int(value) };
                (suits, ATOMIC, value)
            }
            (Opcode::ExtractElement, &[vector, index]) => {
                let holds = types.lanes(vector).is_some() && self.is_scalar_int(index);
                (holds, "the operands must be a vector and an integer", types.scalar(vector))
            }
            (Opcode::InsertElement, &[vector, element, index]) => {
                let holds =
                    types.lanes(vector).is_some() && element == types.scalar(vector) && self.is_scalar_int(index);
                (holds, "the operands must be a vector, one of its components and an integer", vector)
            }
            (Opcode::Shuffle, &[left, right, mask]) => {
                let lanes = self.shuffled_lanes(left, operands[2], mask).filter(|_| left == right);
                let rule = "a shuffle needs two vectors of one component type, and components that they have";
                return Ok(ResultType::vector(types.scalar(left), lanes.ok_or(rule)?));
            }
            (Opcode::ExtractValue, &[whole, _, ..]) => (true, "", self.member_at(whole, &operands[1..]).ok_or(PATH)?),
            (Opcode::InsertValue, &[whole, member, _, ..]) => {
                let rule = "the indexes must lead through the composite to a member of the object's type";
                (self.member_at(whole, &operands[2..]) == Some(member), rule, whole)
            }
            (Opcode::VariadicArgument, &[list]) => (
                self.is_pointer(list) && types.is_sized(stated),
                "`va_arg` needs a pointer and a type with a size",
                stated,
            ),
            _ => return Err("the instruction has the wrong number of operands"),
        };
        require(holds, rule).map(|()| ResultType::known(ty))
    }

    #[inline(always)]
    fn check_access(
        self,
        access: Access,
        pointer: TypeId,
        moved: TypeId,
        forbidden: [Ordering; 2],
    ) -> Result<(), Rule> {
        require(self.is_pointer(pointer) && self.types.is_sized(moved), MEMORY)?;
        require(access.ordering != forbidden[0] && access.ordering != forbidden[1], ATOMIC)?;
        let bits = || u64::from(self.types.scalar_bits(moved)) * u64::from(self.types.lanes(moved).unwrap_or(1));
        require(access.ordering == Ordering::NotAtomic || bits() >= 8 && bits().is_power_of_two(), ATOMIC)
    }

    pub fn can_cast(self, cast: Cast, from: TypeId, to: TypeId) -> bool {
        use TypeKind::{Float, Int, Pointer};
        let types = self.types;
        let (from_lanes, to_lanes) = (types.lanes(from), types.lanes(to));
        let bits = |ty, lanes: Option<u32>| u64::from(types.scalar_bits(ty)) * u64::from(lanes.unwrap_or(1));
        match (cast, types.scalar_kind(from), types.scalar_kind(to)) {
            (Cast::BitCast, Int(_) | Float(_), Int(_) | Float(_)) => bits(from, from_lanes) == bits(to, to_lanes),
            (Cast::BitCast, Pointer(from), Pointer(to)) => {
                from == to && from_lanes.unwrap_or(1) == to_lanes.unwrap_or(1)
            }
            (Cast::BitCast, TypeKind::Target(_), _) => from == to,
            _ if from_lanes != to_lanes => false,
            (Cast::Trunc, Int(from), Int(to)) => from > to,
            (Cast::ZExt | Cast::SExt, Int(from), Int(to)) => from < to,
            (Cast::FPTrunc, Float(from), Float(to)) => from.bits() > to.bits(),
            (Cast::FPExt, Float(from), Float(to)) => from.bits() < to.bits(),
            (Cast::FPToUI | Cast::FPToSI, Float(_), Int(_)) | (Cast::UIToFP | Cast::SIToFP, Int(_), Float(_)) => true,
            (Cast::PtrToInt, Pointer(_), Int(_)) | (Cast::IntToPtr, Int(_), Pointer(_)) => true,
            (Cast::AddrSpaceCast, Pointer(from), Pointer(to)) => from != to,
            _ => false,
        }
    }

    #[inline(always)]
    fn check_address(self, source: TypeId, operands: &[Value], given: &[TypeId]) -> Result<ResultType, Rule> {
        // Most addresses have one index, which cannot lead astray.
        if let &[base, TypeId::I32 | TypeId::I64] = given
            && self.is_pointer(base)
            && self.types.is_sized(source)
        {
            return Ok(ResultType::known(base));
        }
        self.check_path(source, operands, given)
    }

    fn check_path(self, source: TypeId, operands: &[Value], given: &[TypeId]) -> Result<ResultType, Rule> {
        let types = self.types;
        require(self.is_pointers(given[0]) && types.is_sized(source), ADDRESS)?;
        let (mut lanes, mut reached) = (types.lanes(given[0]), source);
        for (depth, (&index, &ty)) in operands[1..].iter().zip(&given[1..]).enumerate() {
            let own_lanes = types.lanes(ty);
            require(self.is_int(ty) && (lanes.is_none() || own_lanes.is_none() || lanes == own_lanes), ADDRESS)?;
            lanes = lanes.or(own_lanes);
            reached = match types.kind(reached) {
                _ if depth == 0 => reached,
                &TypeKind::Array(element, _) | &TypeKind::Vector(element, _) => element,
                TypeKind::Struct(structure) if types.scalar(ty) == TypeId::I32 => *self
                    .uniform_number(index)
                    .and_then(|member| structure.members.get(member as usize))
                    .ok_or(ADDRESS)?,
                _ => return Err(ADDRESS),
            };
        }
        Ok(match lanes {
            Some(lanes) if types.lanes(given[0]).is_none() => ResultType::vector(given[0], lanes),
            _ => ResultType::known(given[0]),
        })
    }

    /// A constant `i32`, or the one that a vector has in all its lanes.
    #[inline]
    fn uniform_number(self, value: Value) -> Option<u32> {
        let constant = value.constant()?;
        match &self.constants[constant].kind {
            ConstantKind::Bits(limbs) => Some(limbs[0] as u32),
            ConstantKind::Null => Some(0),
            ConstantKind::Data(bytes) if bytes[4..] == bytes[..bytes.len() - 4] => {
                self.constants.mask_lane(constant, 0)
            }
            _ => None,
        }
    }

    fn shuffled_lanes(self, source: TypeId, mask: Value, mask_type: TypeId) -> Option<u32> {
        let (available, lanes) = (2 * u64::from(self.types.lanes(source)?), self.types.lanes(mask_type)?);
        let mask = mask.constant().filter(|_| self.types.scalar(mask_type) == TypeId::I32)?;
        let is_uniform = matches!(self.constants[mask].kind, ConstantKind::Null | ConstantKind::Undefined { .. });
        let exists = |lane| {
            self.constants
                .mask_lane(mask, lane)
                .is_some_and(|pick| pick == UNDEFINED_LANE || u64::from(pick) < available)
        };
        (is_uniform || (0..lanes).all(exists)).then_some(lanes)
    }

    fn member_at(self, whole: TypeId, path: &[Value]) -> Option<TypeId> {
        path.iter().try_fold(whole, |ty, &step| match step {
            Value::Index(index) if self.types.lanes(ty).is_none() && u64::from(index) < self.types.member_count(ty) => {
                Some(self.types.member(ty, index.into()).0)
            }
            _ => None,
        })
    }

    fn is_switch(self, operands: &[Value], given: &[TypeId]) -> bool {
        let is_number =
            |value: &Value| value.constant().filter(|&it| matches!(self.constants[it].kind, ConstantKind::Bits(_)));
        let cases: Option<Vec<_>> = operands.iter().step_by(2).skip(1).map(is_number).collect();
        let (Some(&selector), Some(mut cases)) = (given.first(), cases) else { return false };
        cases.sort_unstable();
        self.is_scalar_int(selector)
            && given.chunks(2).all(|pair| pair == [selector, TypeId::LABEL])
            && cases.windows(2).all(|pair| pair[0] != pair[1])
    }
}
