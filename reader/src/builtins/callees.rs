//! Declaring builtins under the chosen mangling, and calling them.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spivot_common::Result;
use spivot_common::llvm::build::{Access, Attribute, Attributes, FunctionSpec, Linkage};
use spivot_common::llvm::{Type, Value};
use spivot_common::mangle;
use spivot_common::registry::{self, Exact, Kind, Name, Scheme, Shape};
use spivot_common::spirv::Op;

use super::Site;
use crate::Mangling;
use crate::reader::{Reader, Values};
use crate::types::TypeKind;

#[derive(Default)]
pub struct Callees<'a> {
    /// By mangled symbol and signature.
    declared: FxHashMap<(String, Type<'a>), Value<'a>>,
    /// Those of them that the module does not import by itself.
    own: Vec<Value<'a>>,
    /// Without mangling: for each identifier in use, the overload that has it as its name, and that one's symbol.
    plain: FxHashMap<String, Option<(Value<'a>, String)>>,
}

impl<'a> Callees<'a> {
    pub fn own(&self) -> impl Iterator<Item = Value<'a>> {
        self.own.iter().copied()
    }
}

/// A builtin to declare.
pub struct Callee<'a> {
    /// Mangled, if the function is overloaded.
    pub symbol: String,
    pub result: Type<'a>,
    pub attributes: Attributes<'a>,
    /// Only the first parameter is declared.
    pub is_variadic: bool,
    /// Another overload has the same LLVM types.
    pub is_ambiguous: bool,
}

impl<'a> Callee<'a> {
    pub fn new(symbol: String, result: Type<'a>, effects: &[Attribute<'a>]) -> Self {
        let attributes = Attributes { function: [&[Attribute::NoUnwind], effects].concat(), ..Attributes::default() };
        Self { symbol, result, attributes, is_variadic: false, is_ambiguous: false }
    }

    pub fn pure(symbol: String, result: Type<'a>) -> Self {
        Self::new(symbol, result, PURE)
    }
}

const PURE: &[Attribute] = &[Attribute::WillReturn, Attribute::NoMemory];

/// How clang passes a narrow integer.
pub fn extension<'a>(shape: Shape, unsigned: bool) -> Vec<Attribute<'a>> {
    match (shape.kind, shape.lanes) {
        (Kind::Int(..32), 1) if !unsigned => vec![Attribute::SignExtend],
        (Kind::Int(..32) | Kind::Bool, 1) => vec![Attribute::ZeroExtend],
        _ => Vec::new(),
    }
}

pub fn scheme(reader: &Reader) -> Scheme {
    if reader.options.mangling == Mangling::Named { Scheme::Named } else { Scheme::Numbered }
}

/// Whether the module has a body for this symbol, which a call of the builtin must not reach.
pub fn is_defined(reader: &Reader, symbol: &str) -> bool {
    reader.options.mangling != Mangling::None && reader.symbols.get(symbol.as_bytes()) == Some(&true)
}

pub fn declare<'a>(reader: &mut Reader<'a>, callee: Callee<'a>, arguments: &[Value<'a>]) -> Result<Value<'a>> {
    let b = reader.builder;
    let fixed = if callee.is_variadic { &arguments[..arguments.len().min(1)] } else { arguments };
    let parameters: SmallVec<[_; 8]> = fixed.iter().map(|&argument| b.type_of(argument)).collect();
    let signature = b.function_type(callee.result, &parameters, callee.is_variadic)?;
    let key = (callee.symbol, signature);
    if let Some(&known) = reader.builtins.callees.declared.get(&key) {
        return Ok(known);
    }
    let (symbol, identifier) = (&key.0, mangle::identifier(&key.0));
    let is_unmangled = reader.options.mangling == Mangling::None && symbol != identifier;
    let is_plain = is_unmangled && claim_plain_name(reader, identifier) && !callee.is_ambiguous;
    let name = match (is_unmangled, is_plain) {
        (true, true) => identifier.to_owned(),
        (true, false) => Name::with_suffix(symbol),
        (false, _) => symbol.clone(),
    };
    let is_imported = reader.symbols.get(name.as_bytes()) == Some(&false);
    let function =
        match b.find_global(name.as_bytes()).filter(|&import| is_imported && b.signature_of(import) == Some(signature))
        {
            Some(import) => import,
            None => {
                let spec = FunctionSpec {
                    name: name.as_bytes(),
                    signature,
                    linkage: Linkage::External,
                    address_space: 0,
                    kernel: false,
                };
                let function = b.add_function(&spec)?;
                b.add_attributes(function, &callee.attributes);
                reader.builtins.callees.own.push(function);
                function
            }
        };
    let callees = &mut reader.builtins.callees;
    if is_plain {
        callees.plain.insert(identifier.to_owned(), Some((function, symbol.clone())));
    }
    callees.declared.insert(key, function);
    Ok(function)
}

/// Whether nothing else goes by this identifier. If one overload did, it now gets its suffix too.
fn claim_plain_name(reader: &mut Reader, identifier: &str) -> bool {
    let earlier = reader.builtins.callees.plain.insert(identifier.to_owned(), None);
    if let Some(Some((function, symbol))) = &earlier {
        reader.builder.rename(*function, Name::with_suffix(symbol).as_bytes());
    }
    earlier.is_none() && !reader.symbols.contains_key(identifier.as_bytes())
}

impl<'a> Site<'_, 'a> {
    /// Calls `cached`, after declaring it if it is `None`. A struct is returned through a hidden first parameter.
    pub(super) fn call(
        &mut self,
        cached: &mut Option<Value<'a>>,
        arguments: &[Value<'a>],
        describe: impl FnOnce(&mut Self) -> Result<Callee<'a>>,
    ) -> Result<Value<'a>> {
        let (b, ty) = (self.reader.builder, self.result_type()?);
        let returns_struct = self.inst.ty != 0 && matches!(self.reader.ty(self.inst.ty)?.kind, TypeKind::Struct { .. });
        let returned = returns_struct.then(|| self.temporary(ty)).transpose()?;
        let arguments: Values = returned.into_iter().chain(arguments.iter().copied()).collect();
        let function = match *cached {
            Some(function) => function,
            None => {
                let mut callee = describe(self)?;
                if returns_struct {
                    callee.result = b.void_type();
                    callee
                        .attributes
                        .function
                        .retain(|attribute| !matches!(attribute, Attribute::NoMemory | Attribute::ReadsMemory));
                    callee.attributes.result.clear();
                    callee.attributes.parameters.insert(0, vec![Attribute::StructReturn(ty)]);
                }
                *cached.insert(declare(self.reader, callee, &arguments)?)
            }
        };
        let call = b.call(function, &arguments)?;
        if self.exact != Exact::default() {
            b.add_string_attribute(call, Exact::ATTRIBUTE.as_bytes(), self.exact.to_string().as_bytes());
        }
        Ok(returned.map_or(Ok(call), |variable| b.load(ty, variable, Access::default()))?)
    }

    /// What an optimiser may assume of the call.
    pub(super) fn effects(&self) -> &'static [Attribute<'static>] {
        let takes_pointers = self.facts.iter().any(|fact| matches!(fact.shape.kind, Kind::Pointer(_)));
        let class = match self.instruction {
            registry::Instruction::Core(op) => op.info().map_or("", |info| info.class),
            registry::Instruction::Std(_) => "Arithmetic",
        };
        let on_matrices = self.result.kind == Kind::Other;
        match (class, self.inst.op) {
            (_, Op::ImageRead | Op::ImageSampleExplicitLod) => &[Attribute::WillReturn, Attribute::ReadsMemory],
            (_, Op::ImageWrite) | ("Atomic", _) => &[Attribute::WillReturn],
            ("Arithmetic", _) if takes_pointers => &[Attribute::WillReturn],
            ("Arithmetic" | "Bit" | "Conversion" | "Relational_and_Logical" | "Image", _)
                if !takes_pointers && !on_matrices =>
            {
                PURE
            }
            _ => &[Attribute::Convergent],
        }
    }
}
