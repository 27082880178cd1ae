//! Declares builtins under the chosen mangling.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spivot_common::registry::{Match, Name};
use spivot_common::{Result, mangle};
use spivot_llvm::builder::{AttributeRequest, FunctionSpec};
use spivot_llvm::ir::{Attr, Attribute, Convention, Linkage, MemoryEffects, TypeId, Value};

use super::ModuleReader;
use crate::Mangling;

#[derive(Clone, Default)]
pub struct Callees {
    /// The functions declared so far, by mangled symbol and signature.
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

pub const PURE: &[Attribute] = &[Attribute::Flag(Attr::WillReturn), Attribute::memory(MemoryEffects::NONE)];

/// Whether the module has a body for this symbol, which a call of the builtin must not reach.
pub fn is_defined(reader: &ModuleReader, symbol: &str) -> bool {
    reader.options.mangling != Mangling::None && reader.state.symbols.get(symbol.as_bytes()) == Some(&true)
}

pub fn declare<'a>(reader: &mut ModuleReader<'_, 'a>, callee: Callee, arguments: &[Value]) -> Result<Value> {
    let b = reader.builder;
    let fixed = if callee.is_variadic { &arguments[..arguments.len().min(1)] } else { arguments };
    let parameters: SmallVec<[_; 8]> = fixed.iter().map(|&argument| b.type_of(argument)).collect();
    let signature = b.function_type(callee.result, &parameters, callee.is_variadic)?;
    let key = (callee.symbol, signature);
    if let Some(&known) = reader.state.callees.declared.get(&key) {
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
    let is_imported = reader.state.symbols.get(name.as_bytes()) == Some(&false);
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
    let callees = &mut reader.state.callees;
    if is_plain {
        callees.plain.insert(identifier.to_owned(), Some((function, symbol.clone())));
    }
    callees.declared.insert(key, function);
    Ok(function)
}

/// Whether nothing else goes by this identifier. If one overload did, it now gets its suffix too.
fn claim_plain_name(reader: &mut ModuleReader, identifier: &str) -> bool {
    let earlier = reader.state.callees.plain.insert(identifier.to_owned(), None);
    if let Some(Some((function, symbol))) = &earlier {
        reader.builder.rename(*function, Name::with_suffix(symbol).as_bytes());
    }
    earlier.is_none() && !reader.state.symbols.contains_key(identifier.as_bytes())
}

/// All that decides how an instruction is called: its opcode, its types, and the constants that pick a name.
pub type PlanKey = SmallVec<[u64; 8]>;

#[derive(Clone, Copy)]
pub struct Plan {
    /// The OpenCL C overload, unless the call has a SPIR-V friendly name.
    pub opencl: Option<Match>,
    pub callee: Option<Value>,
}
