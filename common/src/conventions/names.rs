//! The metadata and the variables that have a meaning by their name.

use spivot_llvm::ir::{ConstantId, ConstantKind, Module};

macro_rules! names {
    ($(#[$doc:meta])* $name:ident { $($variant:ident $text:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name {
            $($variant,)*
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                }
            }
        }

        impl AsRef<str> for $name {
            fn as_ref(&self) -> &str {
                self.name()
            }
        }
    };
}

names! {
    /// Metadata of the module, or of a function, a variable or an instruction.
    Metadata {
        Source "spirv.Source",
        MemoryModel "spirv.MemoryModel",
        SpirVersion "opencl.spir.version",
        OpenClVersion "opencl.ocl.version",
        CxxVersion "opencl.cxx.version",
        UsedExtensions "opencl.used.extensions",
        AllowsContraction "opencl.enable.FP_CONTRACT",
        ExecutionModes "spirv.ExecutionMode",
        Decorations "spirv.Decorations",
        ParameterDecorations "spirv.ParameterDecorations",
        WorkGroupSize "reqd_work_group_size",
        WorkGroupSizeHint "work_group_size_hint",
        SubGroupSize "intel_reqd_sub_group_size",
        PortableSubGroupSize "reqd_sub_group_size",
        VectorTypeHint "vec_type_hint",
        Interface "ip_interface",
        ArgumentSpaces "kernel_arg_addr_space",
        ArgumentAccesses "kernel_arg_access_qual",
        ArgumentTypes "kernel_arg_type",
        ArgumentBaseTypes "kernel_arg_base_type",
        ArgumentQualifiers "kernel_arg_type_qual",
        ArgumentNames "kernel_arg_name",
        ArgumentBufferLocations "kernel_arg_buffer_location",
        ArgumentsRuntimeAligned "kernel_arg_runtime_aligned",
        Loop "llvm.loop",
        Profile "prof",
        Nontemporal "nontemporal",
        MaxError "fpmath",
        AliasScopes "alias.scope",
        NoAlias "noalias",
    }
}

impl Metadata {
    /// The first operand of a [`Self::Profile`] that says how often each way of a branch is taken.
    pub const BRANCH_WEIGHTS: &[u8] = b"branch_weights";
}

names! {
    /// The arrays that LLVM's linker joins.
    SpecialVariable {
        Constructors "llvm.global_ctors",
        Destructors "llvm.global_dtors",
        Used "llvm.used",
        UsedByCompiler "llvm.compiler.used",
        Annotations "llvm.global.annotations",
    }
}

impl SpecialVariable {
    pub fn named(name: &[u8]) -> Option<Self> {
        Self::ALL.iter().copied().find(|variable| variable.name().as_bytes() == name)
    }

    /// The members of each struct in the module's array of this name.
    pub fn entries(self, module: &Module) -> impl Iterator<Item = &[ConstantId]> {
        let members = |constant: ConstantId| match &module.constants[constant].kind {
            ConstantKind::Aggregate(members) => &members[..],
            _ => &[],
        };
        let list = module.variables.items().iter().find(|variable| *variable.name == *self.name().as_bytes());
        list.and_then(|list| list.initializer).map_or(&[][..], members).iter().map(move |&entry| members(entry))
    }
}
