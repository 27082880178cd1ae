//! Declaring builtins under the chosen mangling, and calling them.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spivot_common::registry::{self, Exact, Kind, Name, Scheme, Shape};
use spivot_common::spirv::Op;
use spivot_common::{Result, mangle};
use spivot_llvm::build::{AttributeRequest, FunctionSpec, MemoryAccess};
use spivot_llvm::ir::{Attr, Attribute, Convention, Linkage, MemoryEffects, TypeId, Value};

use super::Site;
use crate::Mangling;
use crate::reader::{Reader, Values};
use crate::types::TypeKind;

#[derive(Default)]
pub struct Callees {
    /// By mangled symbol and signature.
    declared: FxHashMap<(String, TypeId), Value>,
    /// Without mangling: for each identifier in use, the overload that has it as its name, and that one's symbol.
    plain: FxHashMap<String, Option<(Value, String)>>,
}

/// A builtin to declare.
pub struct Callee {
    /// Mangled, if the function is overloaded.
    pub symbol: String,
    pub result: TypeId,
    pub attributes: AttributeRequest,
    /// Only the first parameter is declared.
    pub is_variadic: bool,
    /// Another overload has the same LLVM types.
    pub is_ambiguous: bool,
}

impl Callee {
    pub fn new(symbol: String, result: TypeId, effects: &[Attribute]) -> Self {
        let attributes = AttributeRequest {
            function: [&[Attribute::Flag(Attr::NoUnwind)], effects].concat(),
            ..AttributeRequest::default()
        };
        Self { symbol, result, attributes, is_variadic: false, is_ambiguous: false }
    }

    pub fn pure(symbol: String, result: TypeId) -> Self {
        Self::new(symbol, result, PURE)
    }
}

const PURE: &[Attribute] = &[Attribute::Flag(Attr::WillReturn), Attribute::memory(MemoryEffects::NONE)];

const READING: &[Attribute] = &[Attribute::Flag(Attr::WillReturn), Attribute::memory(MemoryEffects::READ)];

/// How clang passes a narrow integer.
pub fn extension(shape: Shape, unsigned: bool) -> Vec<Attribute> {
    match (shape.kind, shape.lanes) {
        (Kind::Int(..32), 1) if !unsigned => vec![Attribute::Flag(Attr::SignExt)],
        (Kind::Int(..32) | Kind::Bool, 1) => vec![Attribute::Flag(Attr::ZeroExt)],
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

pub fn declare<'a>(reader: &mut Reader<'a>, callee: Callee, arguments: &[Value]) -> Result<Value> {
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
                    space: 0,
                    convention: Convention::SPIR_FUNCTION,
                };
                let function = b.add_function(&spec)?;
                b.add_attributes(function, &callee.attributes);
                b.declare_on_demand(function);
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
        cached: &mut Option<Value>,
        arguments: &[Value],
        describe: impl FnOnce(&mut Self) -> Result<Callee>,
    ) -> Result<Value> {
        let (b, ty) = (self.reader.builder, self.result_type()?);
        let returns_struct = self.inst.ty != 0 && matches!(self.reader.ty(self.inst.ty)?.kind, TypeKind::Struct { .. });
        let returned = returns_struct.then(|| self.temporary(ty)).transpose()?;
        let arguments: Values = returned.into_iter().chain(arguments.iter().copied()).collect();
        let function = match *cached {
            Some(function) => function,
            None => {
                let mut callee = describe(self)?;
                if returns_struct {
                    callee.result = TypeId::VOID;
                    callee.attributes.function.retain(|attribute| attribute.kind() != Some(Attr::Memory));
                    callee.attributes.result.clear();
                    callee.attributes.parameters.insert(0, vec![Attribute::Type(Attr::StructRet, ty)]);
                }
                *cached.insert(declare(self.reader, callee, &arguments)?)
            }
        };
        let call = b.call(function, &arguments)?;
        if self.exact != Exact::default() {
            b.add_attribute(call, Attribute::text(Exact::ATTRIBUTE.as_bytes(), self.exact.to_string().as_bytes()));
        }
        Ok(returned.map_or(Ok(call), |variable| b.load(ty, variable, MemoryAccess::default()))?)
    }

    /// What an optimiser may assume of the call.
    pub(super) fn effects(&self) -> &'static [Attribute] {
        let takes_pointers = self.facts.iter().any(|fact| matches!(fact.shape.kind, Kind::Pointer(_)));
        let class = match self.instruction {
            registry::Instruction::Core(op) => op.info().map_or("", |info| info.class),
            registry::Instruction::Std(_) => "Arithmetic",
        };
        let on_matrices = self.result.kind == Kind::Other;
        match (class, self.inst.op) {
            (_, Op::ImageRead | Op::ImageSampleExplicitLod) => READING,
            (_, Op::ImageWrite) | ("Atomic", _) => &[Attribute::Flag(Attr::WillReturn)],
            ("Arithmetic", _) if takes_pointers => &[Attribute::Flag(Attr::WillReturn)],
            ("Arithmetic" | "Bit" | "Conversion" | "Relational_and_Logical" | "Image", _)
                if !takes_pointers && !on_matrices =>
            {
                PURE
            }
            _ => &[Attribute::Flag(Attr::Convergent)],
        }
    }
}
