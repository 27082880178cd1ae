//! The instructions of SPIR-V's debug sets, and the order of their operands in each.

/// An extended instruction set for debug information.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Set {
    OpenCl100,
    Shader100,
    Shader200,
}

impl Set {
    pub fn name(self) -> &'static str {
        match self {
            Self::OpenCl100 => "OpenCL.DebugInfo.100",
            Self::Shader100 => "NonSemantic.Shader.DebugInfo.100",
            Self::Shader200 => "NonSemantic.Shader.DebugInfo.200",
        }
    }

    /// The set whose layout an import has. `SPIRV.debug` is the first name of OpenCL.DebugInfo.100, and
    /// the revisions after Shader 100 only append to it.
    pub fn of_import(name: &[u8]) -> Option<Self> {
        match name.strip_prefix(b"NonSemantic.Shader.DebugInfo.") {
            Some(b"200") => Some(Self::Shader200),
            Some(_) => Some(Self::Shader100),
            None => matches!(name, b"OpenCL.DebugInfo.100" | b"SPIRV.debug").then_some(Self::OpenCl100),
        }
    }

    /// A non-semantic set has no literals and no forward references: numbers are ids of constants.
    pub fn is_non_semantic(self) -> bool {
        self != Self::OpenCl100
    }
}

/// The role of an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Line,
    Column,
    Flags,
    /// An enumerant: an encoding, a tag, a qualifier, a storage class, a language or an operation.
    Choice,
    /// A count, a position, a scope line, a discriminator or the DWARF version.
    Number,
    Version,
    Name,
    LinkageName,
    Text,
    Source,
    Parent,
    Type,
    Size,
    Offset,
    /// The entity that the instruction is about, or the call site that it is inlined at.
    Target,
    Value,
    Declaration,
    Expression,
}

impl Field {
    pub const COUNT: usize = Self::Expression as usize + 1;

    /// Whether it is a literal in OpenCL.DebugInfo.100, and the id of a constant in the other sets.
    pub fn is_number(self) -> bool {
        self as usize <= Self::Version as usize
    }
}

macro_rules! instructions {
    ($($name:ident = $number:literal: $($field:ident $(if $($set:ident)|+)?),*;)*) => {
        /// An instruction of the debug sets, named without its `Debug`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Op {
            $($name = $number,)*
        }

        impl Op {
            pub fn from_number(number: u32) -> Option<Self> {
                match number {
                    $($number => Some(Self::$name),)*
                    _ => None,
                }
            }

            /// Its operands in a set, optional ones included. A list of any length may follow them.
            pub fn fields(self, set: Set) -> impl Iterator<Item = Field> {
                let all: &[(Field, &[Set])] = match self {
                    $(Self::$name => &[$((Field::$field, &[$($(Set::$set),+)?])),*],)*
                };
                all.iter().filter(move |(_, only)| only.is_empty() || only.contains(&set)).map(|&(field, _)| field)
            }
        }
    };
}

instructions! {
    InfoNone = 0: ;
    CompilationUnit = 1: Version, Number, Source, Choice, Text if Shader200;
    TypeBasic = 2: Name, Size, Choice, Flags if Shader100 | Shader200;
    TypePointer = 3: Type, Choice, Flags;
    TypeQualifier = 4: Type, Choice;
    TypeArray = 5: Type;
    TypeVector = 6: Type, Number;
    Typedef = 7: Name, Type, Source, Line, Column, Parent;
    TypeFunction = 8: Flags;
    TypeEnum = 9: Name, Type, Source, Line, Column, Parent, Size, Flags;
    TypeComposite = 10: Name, Choice, Source, Line, Column, Parent, LinkageName, Size, Flags;
    TypeMember = 11: Name, Type, Source, Line, Column, Parent if OpenCl100, Offset, Size, Flags, Value;
    TypeInheritance = 12: Parent if OpenCl100, Type, Offset, Size, Flags;
    TypePtrToMember = 13: Type, Target;
    TypeTemplate = 14: Target;
    TypeTemplateParameter = 15: Name, Type, Value, Source, Line, Column;
    TypeTemplateTemplateParameter = 16: Name, Text, Source, Line, Column;
    TypeTemplateParameterPack = 17: Name, Source, Line, Column;
    GlobalVariable = 18: Name, Type, Source, Line, Column, Parent, LinkageName, Value, Flags, Declaration;
    FunctionDeclaration = 19: Name, Type, Source, Line, Column, Parent, LinkageName, Flags;
    Function = 20: Name, Type, Source, Line, Column, Parent, LinkageName, Flags, Number, Value if OpenCl100, Declaration;
    LexicalBlock = 21: Source, Line, Column, Parent, Name, Value if Shader100 | Shader200;
    LexicalBlockDiscriminator = 22: Source, Number, Parent;
    Scope = 23: Parent, Target;
    NoScope = 24: ;
    InlinedAt = 25: Line, Parent, Target;
    LocalVariable = 26: Name, Type, Source, Line, Column, Parent, Flags, Number;
    InlinedVariable = 27: Target;
    Declare = 28: Target, Value, Expression;
    Value = 29: Target, Value, Expression;
    Operation = 30: Choice;
    Expression = 31: ;
    ImportedEntity = 34: Name, Choice, Source, Target, Line, Column, Parent;
    Source = 35: Name, Text;
    ModuleIntel = 36: Name, Source, Parent, Line;
    FunctionDefinition = 101: Target, Value;
    SourceContinued = 102: Text;
    Line = 103: Source, Line, Number, Column, Version;
    NoLine = 104: ;
    EntryPoint = 107: Target, Parent, Text;
    Module = 200: Name, Source, Line, Parent;
    TypeSubrange = 201: ;
    TypeArrayDynamic = 202: Type;
    TypeString = 203: Name, Type, Expression, Size, Value;
}

/// What a file says beside its path travels as the text of a further `DebugSource` of that path, to which
/// nothing refers: the validator measures every line number against the text of the source that it names.
pub mod note {
    /// Followed by the kind of checksum, a colon and its digits. Khronos's translator writes the same.
    pub const CHECKSUM: &str = "//__";
    /// Followed by the producer of the file's unit.
    pub const PRODUCER: &str = "//__PRODUCER:";
}
