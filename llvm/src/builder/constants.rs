//! Types and constants. For a constant expression, ask for the instruction outside any block.

use super::{Builder, Built, IllTyped, require};
use crate::ir::{Asm, ConstantId, ConstantKind, Float, Struct, TargetType, TypeId, TypeKind, Value};
use crate::rules::Rule;

/// The target types that have no null.
const WITHOUT_NULL: [&str; 2] = ["spirv.Image", "spirv.SignedImage"];

impl Builder {
    fn add_type(&self, kind: TypeKind, rule: Rule) -> Built<TypeId> {
        self.state().module.types.add(kind).map_err(|_| IllTyped(rule))
    }

    pub fn int_type(&self, bits: u32) -> Built<TypeId> {
        self.add_type(TypeKind::Int(bits), "no integer has this width")
    }

    pub fn float_type(&self, float: Float) -> TypeId {
        self.state().module.types.intern(TypeKind::Float(float))
    }

    pub fn pointer_type(&self, space: u32) -> TypeId {
        self.state().module.types.intern(TypeKind::Pointer(space))
    }

    pub fn vector_type(&self, element: TypeId, lanes: u32) -> Built<TypeId> {
        self.add_type(TypeKind::Vector(element, lanes), "a vector holds one or more numbers, booleans or pointers")
    }

    pub fn array_type(&self, element: TypeId, length: u64) -> Built<TypeId> {
        self.add_type(TypeKind::Array(element, length), "an array cannot hold this type")
    }

    /// A literal struct without a name; else one that differs from every other. The name may be empty.
    pub fn struct_type(&self, name: Option<&[u8]>, members: &[TypeId], packed: bool) -> Built<TypeId> {
        let structure =
            Struct { members: members.into(), packed, ..name.map(|name| self.new_struct(name)).unwrap_or_default() };
        self.add_type(TypeKind::Struct(structure), "a struct cannot hold void or a function")
    }

    pub fn opaque_struct_type(&self, name: &[u8]) -> TypeId {
        let kind = TypeKind::Opaque(self.new_struct(name));
        self.state().module.types.intern(kind)
    }

    fn new_struct(&self, name: &[u8]) -> Struct {
        let mut state = self.state();
        Struct {
            name: state.struct_names.claim(name, ".", ()),
            identity: state.module.types.new_identity(),
            ..Struct::default()
        }
    }

    pub fn function_type(&self, result: TypeId, parameters: &[TypeId], variadic: bool) -> Built<TypeId> {
        let kind = TypeKind::Function { result, parameters: parameters.into(), variadic };
        self.add_type(kind, "a function cannot take or return this type")
    }

    /// `target("name", types..., integers...)`.
    pub fn target_type(&self, name: &str, types: &[TypeId], integers: &[u32]) -> TypeId {
        let target = TargetType { name: name.to_owned(), types: types.into(), integers: integers.into() };
        self.state().module.types.intern(TypeKind::Target(target))
    }

    /// The bytes that the type takes in an array, if it has a size.
    pub fn size_of(&self, ty: TypeId) -> Option<u64> {
        let types = &self.module().types;
        types.is_sized(ty).then(|| types[ty].size)
    }

    fn scalar(&self, ty: TypeId, limbs: &[u64]) -> ConstantId {
        let module = &mut self.state().module;
        module.constants.number(&module.types, ty, limbs)
    }

    pub fn const_bool(&self, value: bool) -> Value {
        Value::Constant(self.scalar(TypeId::BOOL, &[value.into()]))
    }

    pub fn const_i32(&self, value: u32) -> Value {
        // Lanes and members are numbered by the same few over and over.
        if let Some(&Some(known)) = self.state().small_numbers.get(value as usize) {
            return Value::Constant(known);
        }
        let constant = self.scalar(TypeId::I32, &[value.into()]);
        if let Some(slot) = self.state().small_numbers.get_mut(value as usize) {
            *slot = Some(constant);
        }
        Value::Constant(constant)
    }

    /// The integer or float with these bits, truncated or zero-extended; a splat for a vector type.
    pub fn const_bits(&self, ty: TypeId, bits: u64) -> Built<Value> {
        self.const_limbs(ty, &[bits])
    }

    /// Works like [`Self::const_bits`] for any width. The least significant limb comes first.
    pub fn const_limbs(&self, ty: TypeId, limbs: &[u64]) -> Built<Value> {
        let (scalar, lanes) = (self.module().types.scalar(ty), self.module().types.lanes(ty));
        let is_number = matches!(self.module().types.kind(scalar), TypeKind::Int(_) | TypeKind::Float(_));
        require(is_number, "the type is not a number")?;
        let lane = Value::Constant(self.scalar(scalar, limbs));
        lanes.map_or(Ok(lane), |lanes| self.const_aggregate(ty, &vec![lane; lanes as usize]))
    }

    pub fn const_null(&self, ty: TypeId) -> Built<Value> {
        let module = &mut self.state().module;
        let lacks_null =
            matches!(module.types.kind(ty), TypeKind::Target(target) if WITHOUT_NULL.contains(&&*target.name));
        let is_token = *module.types.kind(ty) == TypeKind::Token;
        require(module.types.is_data(ty) && !lacks_null || is_token, "the type has no null value")?;
        Ok(Value::Constant(module.constants.null(&module.types, ty)))
    }

    pub fn const_all_ones(&self, ty: TypeId) -> Built<Value> {
        let TypeKind::Int(bits) = *self.module().types.scalar_kind(ty) else {
            return Err(IllTyped("the type must be an integer or a boolean"));
        };
        self.const_limbs(ty, &vec![u64::MAX; bits.div_ceil(64) as usize])
    }

    pub fn undef(&self, ty: TypeId) -> Built<Value> {
        self.undefined(ty, false)
    }

    pub fn poison(&self, ty: TypeId) -> Built<Value> {
        self.undefined(ty, true)
    }

    fn undefined(&self, ty: TypeId, is_poison: bool) -> Built<Value> {
        let module = &mut self.state().module;
        require(module.types.is_data(ty), "the type has no values")?;
        Ok(Value::Constant(module.constants.intern(ty, ConstantKind::Undefined { is_poison })))
    }

    /// A constant struct, array or vector.
    pub fn const_aggregate(&self, ty: TypeId, members: &[Value]) -> Built<Value> {
        let module = &mut self.state().module;
        let members: Option<Vec<_>> = members.iter().map(|member| member.constant()).collect();
        let whole = members.and_then(|members| module.constants.aggregate(&module.types, ty, &members));
        whole
            .map(Value::Constant)
            .ok_or(IllTyped("the constituents must be constants that match the members of the type"))
    }

    /// An array of the bytes and a closing NUL.
    pub fn const_c_string(&self, bytes: &[u8]) -> Value {
        let module = &mut self.state().module;
        let ty = module.types.intern(TypeKind::Array(TypeId::I8, bytes.len() as u64 + 1));
        Value::Constant(module.constants.data(ty, [bytes, b"\0"].concat()))
    }

    /// Inline assembly, which can only be called.
    pub fn inline_assembly(&self, assembly: Asm) -> Built<Value> {
        let pointer = self.pointer_type(0);
        let module = &mut self.state().module;
        let fits = module
            .types
            .signature(assembly.signature)
            .zip(count_constraints(&assembly.constraints))
            .is_some_and(|((result, parameters, _), (results, arguments))| {
                let is_struct = matches!(module.types.kind(result), TypeKind::Struct(_));
                let given = if is_struct { module.types.member_count(result) } else { (result != TypeId::VOID).into() };
                given == results && is_struct == (results > 1) && parameters.len() == arguments
            });
        require(fits, "the constraints do not match the type of the assembly")?;
        Ok(Value::Constant(module.constants.intern(pointer, ConstantKind::Asm(Box::new(assembly)))))
    }

    /// The zero-extended value of an integer or boolean constant that fits.
    #[inline]
    pub fn integer_of(&self, value: Value) -> Option<u64> {
        let (module, constant) = (self.module(), value.constant()?);
        module
            .constants
            .integer(constant)
            .filter(|_| matches!(module.types.kind(module.constants[constant].ty), TypeKind::Int(_)))
    }
}

/// How many results and arguments the constraints of inline assembly describe. `None` if they are malformed, or not in
/// the order of outputs, inputs and clobbers.
fn count_constraints(constraints: &[u8]) -> Option<(u64, usize)> {
    let (mut results, mut arguments, mut stage, mut outputs) = (0, 0, 0, 0);
    for constraint in constraints.split(|&byte| byte == b',').filter(|_| !constraints.is_empty()) {
        let (own_stage, rest) = match constraint {
            [b'=', rest @ ..] => (0, rest),
            [b'~', rest @ ..] if rest.starts_with(b"{") => (2, rest),
            rest => (1, rest),
        };
        let (is_indirect, rest) = rest.strip_prefix(b"*").map_or((false, rest), |rest| (true, rest));
        let code = rest.strip_prefix(if own_stage == 0 { b"&" } else { b"%" }).unwrap_or(rest);
        let is_register = matches!(code, [b'{', name @ .., b'}'] if !name.contains(&b'}'));
        let tied = str::from_utf8(code).ok()?.parse().ok().filter(|&output: &u64| own_stage == 1 && output < outputs);
        let is_code = code.first().is_some_and(u8::is_ascii_alphabetic)
            && code.iter().all(|it| it.is_ascii_alphabetic() || b".".contains(it));
        if own_stage < stage || !(is_register || is_code || tied.is_some()) {
            return None;
        }
        (stage, outputs) = (own_stage, outputs + u64::from(own_stage == 0));
        results += u64::from(own_stage == 0 && !is_indirect);
        arguments += usize::from(own_stage == 1 || own_stage == 0 && is_indirect);
    }
    Some((results, arguments))
}
