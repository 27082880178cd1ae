//! Functions, variables and aliases.

use super::{
    Attachment, AttributesId, Body, ConstantId, ConstantKind, Convention, Instruction, Module, Name, TypeId, TypeKind,
    Types, Value, coded,
};
use crate::handle;
use crate::metadata::NodeId;

handle!(VariableId);
handle!(FunctionId);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Global {
    Variable(VariableId),
    Function(FunctionId),
}

coded!(Linkage {
    External = 0 "external", Appending = 2 "appending", Internal = 3 "internal", ExternalWeak = 7 "extern_weak",
    Common = 8 "common", Private = 9 "private", AvailableExternally = 12 "available_externally", Weak = 16 "weak",
    WeakOdr = 17 "weak_odr", LinkOnce = 18 "linkonce", LinkOnceOdr = 19 "linkonce_odr",
});

impl Linkage {
    /// Whether other modules cannot name it.
    pub fn is_local(self) -> bool {
        matches!(self, Self::Internal | Self::Private)
    }
}

coded!(Visibility { Default = 0 "", Hidden = 1 "hidden", Protected = 2 "protected", });

coded!(
    /// Whether anything may compare a global's address with that of another.
    UnnamedAddress { No = 0 "", Everywhere = 1 "unnamed_addr", InThisModule = 2 "local_unnamed_addr", }
);

coded!(DllStorage { None = 0 "", Import = 1 "dllimport", Export = 2 "dllexport", });

coded!(ThreadLocal {
    No = 0 "", GeneralDynamic = 1 "generaldynamic", LocalDynamic = 2 "localdynamic", InitialExec = 3 "initialexec",
    LocalExec = 4 "localexec",
});

coded!(ComdatKind {
    Any = 1 "any", ExactMatch = 2 "exactmatch", Largest = 3 "largest", NoDeduplicate = 4 "nodeduplicate",
    SameSize = 5 "samesize",
});

handle!(ComdatId);

/// A group of globals that a linker keeps or drops together.
#[derive(Clone, Debug)]
pub struct Comdat {
    pub name: Name,
    pub kind: ComdatKind,
}

/// What a linker knows of a global, beside its name and its linkage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Symbol {
    pub visibility: Visibility,
    pub unnamed_address: UnnamedAddress,
    pub dll_storage: DllStorage,
    pub is_dso_local: bool,
    pub comdat: Option<ComdatId>,
}

impl Symbol {
    const PLAIN: Self = Self {
        visibility: Visibility::Default,
        unnamed_address: UnnamedAddress::No,
        dll_storage: DllStorage::None,
        is_dso_local: false,
        comdat: None,
    };
    /// Suits a constant whose address does not matter, such as a string.
    pub const UNNAMED: Self = Self { unnamed_address: UnnamedAddress::Everywhere, ..Self::PLAIN };
}

impl Default for Symbol {
    fn default() -> Self {
        Self::PLAIN
    }
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: Name,
    /// The type of its content.
    pub ty: TypeId,
    pub space: u32,
    pub linkage: Linkage,
    pub initializer: Option<ConstantId>,
    pub is_constant: bool,
    /// The host may replace the initializer before the program starts.
    pub is_externally_initialized: bool,
    pub thread_local: ThreadLocal,
    pub symbol: Symbol,
    /// The alignment in bytes, or 0 where the module states none.
    pub alignment: u64,
    pub section: Name,
    pub attributes: AttributesId,
    pub attachments: Vec<Attachment>,
    /// Its `!dbg` nodes.
    pub debug: Vec<NodeId>,
}

impl Variable {
    /// The section of what is there for the compiler, and not for the program.
    pub const COMPILER_SECTION: &[u8] = b"llvm.metadata";

    /// An external declaration.
    pub fn new(name: &[u8], ty: TypeId, space: u32) -> Self {
        Self {
            name: name.into(),
            ty,
            space,
            linkage: Linkage::External,
            initializer: None,
            is_constant: false,
            is_externally_initialized: false,
            thread_local: ThreadLocal::No,
            symbol: Symbol::default(),
            alignment: 0,
            section: Name::default(),
            attributes: AttributesId::NONE,
            attachments: Vec::new(),
            debug: Vec::new(),
        }
    }

    pub fn is_compiler_data(&self) -> bool {
        *self.section == *Self::COMPILER_SECTION
    }
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: Name,
    pub signature: TypeId,
    pub result: TypeId,
    pub parameters: Vec<Parameter>,
    pub linkage: Linkage,
    pub symbol: Symbol,
    pub convention: Convention,
    pub space: u32,
    /// The alignment of its code in bytes, or 0 where the module states none.
    pub alignment: u64,
    pub section: Name,
    pub attributes: AttributesId,
    pub attachments: Vec<Attachment>,
    /// Its `!dbg` node.
    pub subprogram: NodeId,
    /// Whether the module has its body, or only declares it.
    pub is_defined: bool,
    /// A declaration that is written only if something uses it.
    pub is_on_demand: bool,
    pub body: Body,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: Name,
    pub ty: TypeId,
    /// What it points to, if the bitcode has typed pointers.
    pub pointee: Option<TypeId>,
}

impl Function {
    /// An external declaration. `None` if the signature is no function type.
    pub fn new(types: &Types, name: &[u8], signature: TypeId) -> Option<Self> {
        let (result, parameters, _) = types.signature(signature)?;
        Some(Self {
            name: name.into(),
            signature,
            result,
            parameters: parameters.iter().map(|&ty| Parameter { name: Name::default(), ty, pointee: None }).collect(),
            linkage: Linkage::External,
            symbol: Symbol::default(),
            convention: Convention::C,
            space: 0,
            alignment: 0,
            section: Name::default(),
            attributes: AttributesId::NONE,
            attachments: Vec::new(),
            subprogram: NodeId::NONE,
            is_defined: false,
            is_on_demand: false,
            body: Body::default(),
        })
    }

    #[inline]
    pub fn is_declaration(&self) -> bool {
        !self.is_defined
    }

    #[inline]
    pub fn is_kernel(&self) -> bool {
        self.convention == Convention::SPIR_KERNEL
    }

    /// Whether its name is one that LLVM reserves for intrinsics.
    #[inline]
    pub fn is_intrinsic(&self) -> bool {
        self.name.starts_with(b"llvm.")
    }
}

/// Another name for a constant. In a module that is loaded for its meaning, every use of it is a use of its target.
#[derive(Clone, Debug)]
pub struct Alias {
    pub name: Name,
    pub ty: TypeId,
    pub linkage: Linkage,
    pub symbol: Symbol,
    pub target: ConstantId,
}

impl Module {
    /// Gives all variables, and then all functions.
    pub fn globals(&self) -> impl Iterator<Item = Global> + use<> {
        self.variables.handles().map(Global::Variable).chain(self.functions.handles().map(Global::Function))
    }

    pub fn name_of(&self, global: Global) -> &Name {
        match global {
            Global::Variable(id) => &self.variables[id].name,
            Global::Function(id) => &self.functions[id].name,
        }
    }

    pub fn linkage_of(&self, global: Global) -> Linkage {
        match global {
            Global::Variable(id) => self.variables[id].linkage,
            Global::Function(id) => self.functions[id].linkage,
        }
    }

    pub fn symbol_of(&self, global: Global) -> &Symbol {
        match global {
            Global::Variable(id) => &self.variables[id].symbol,
            Global::Function(id) => &self.functions[id].symbol,
        }
    }

    /// Tells whether the module has the global's body or initializer.
    pub fn defines(&self, global: Global) -> bool {
        match global {
            Global::Variable(id) => self.variables[id].initializer.is_some(),
            Global::Function(id) => self.functions[id].is_defined,
        }
    }

    /// Tells whether the module defines the global, and another module can name it.
    pub fn exports(&self, global: Global) -> bool {
        let is_for_others = !matches!(
            self.linkage_of(global),
            Linkage::Internal | Linkage::Private | Linkage::AvailableExternally | Linkage::Appending
        );
        is_for_others && self.defines(global) && !self.name_of(global).is_empty()
    }

    pub fn set_linkage(&mut self, global: Global, linkage: Linkage) {
        let (own, symbol) = match global {
            Global::Variable(id) => {
                let variable = &mut self.variables[id];
                (&mut variable.linkage, &mut variable.symbol)
            }
            Global::Function(id) => {
                let function = &mut self.functions[id];
                (&mut function.linkage, &mut function.symbol)
            }
        };
        *own = linkage;
        if linkage.is_local() {
            *symbol = Symbol { unnamed_address: symbol.unnamed_address, ..Symbol::default() };
        }
    }

    pub fn rename(&mut self, global: Global, name: Name) {
        match global {
            Global::Variable(id) => self.variables[id].name = name,
            Global::Function(id) => self.functions[id].name = name,
        }
    }

    pub fn address_of(&mut self, global: Global) -> ConstantId {
        match global {
            Global::Variable(id) => self.variable_address(id),
            Global::Function(id) => self.function_address(id),
        }
    }

    /// Gives the global that a constant points into, through casts and offsets.
    pub fn global_of(&self, pointer: Value) -> Option<Global> {
        match *self.underlying_global(pointer)? {
            ConstantKind::Variable(id) => Some(Global::Variable(id)),
            ConstantKind::Function(id) => Some(Global::Function(id)),
            _ => None,
        }
    }

    /// Gives the function that an instruction calls directly, or `None` for any other instruction.
    #[inline]
    pub fn called_by(&self, instruction: &Instruction) -> Option<FunctionId> {
        self.direct_callee(instruction.as_call()?.callee)
    }

    pub fn function_address(&mut self, function: FunctionId) -> ConstantId {
        let ty = self.types.intern(TypeKind::Pointer(self.functions[function].space));
        self.constants.intern(ty, ConstantKind::Function(function))
    }

    pub fn variable_address(&mut self, variable: VariableId) -> ConstantId {
        let ty = self.types.intern(TypeKind::Pointer(self.variables[variable].space));
        self.constants.intern(ty, ConstantKind::Variable(variable))
    }

    /// The type of an operand in a function.
    #[inline]
    pub fn type_in(&self, function: &Function, value: Value) -> TypeId {
        match value {
            Value::Instruction(id) => function.body[id].ty,
            Value::Constant(constant) => self.constants[constant].ty,
            Value::Parameter(index) => function.parameters[index as usize].ty,
            Value::Block(_) => TypeId::LABEL,
            Value::Metadata(_) => TypeId::METADATA,
            Value::Index(_) => TypeId::VOID,
        }
    }
}
