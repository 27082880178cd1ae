//! The tree that a mangled name stands for.

use crate::conventions::space;

/// A mangled function or variable.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Symbol {
    pub path: Vec<Segment>,
    /// The qualifiers of a member function.
    pub qualifiers: Qualifiers,
    /// Only function templates encode their result.
    pub result: Option<Type>,
    /// Empty for a name with no parameter list; `f(void)` has the one parameter `void`.
    pub parameters: Vec<Type>,
    /// What LLVM appends to keep names apart, such as `.1`.
    pub suffix: String,
}

/// One step of a qualified name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Segment {
    Name(String),
    /// An operator, constructor or destructor, by its two-letter code.
    Special([u8; 2]),
    /// `St` for `std::`, or one of the ABI's other abbreviations, by its second letter.
    Standard(u8),
    /// A template parameter used as a scope or as a template.
    Parameter(u32),
    /// The template arguments of the segment before.
    Arguments(Vec<Argument>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Argument {
    Type(Type),
    Value(Expression),
    Pack(Vec<Argument>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expression {
    /// A bare number, as the length of an array or the width of a `_BitInt`.
    Number(u64),
    /// The value is kept as mangled: `n` is the minus sign.
    Literal(Box<Type>, String),
    Parameter(u32),
    /// An operator's two-letter code and its operands.
    Operation([u8; 2], Vec<Expression>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Primitive(Primitive),
    BitInt {
        signed: bool,
        width: Expression,
    },
    Vector(u32, Box<Type>),
    /// The address space is a qualifier of the pointee.
    Pointer(Box<Type>),
    Reference(Box<Type>),
    RvalueReference(Box<Type>),
    Complex(Box<Type>),
    Qualified(Qualifiers, Box<Type>),
    /// A vendor's type constructor, such as `_Atomic`, `block_pointer` or `_ExtInt`.
    Vendor(String, Vec<Argument>, Box<Type>),
    Array(Option<Expression>, Box<Type>),
    /// The result, then the parameters.
    Function(Vec<Type>),
    /// The class, then the member's type.
    MemberPointer(Box<Type>, Box<Type>),
    /// A struct, an enum or an opaque OpenCL type such as `ocl_image2d_ro`.
    Named(Vec<Segment>),
    /// A template parameter, counted from 0.
    Parameter(u32),
    Expansion(Box<Type>),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Qualifiers {
    pub space: Option<Space>,
    pub restrict: bool,
    pub volatile: bool,
    pub constant: bool,
}

/// An address space qualifier, with SPIR's number for the space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    /// `U3AS1`
    Numbered(u32),
    /// `U8CLglobal`
    OpenCl(u32),
    /// `U8SYglobal`
    Sycl(u32),
    /// OpenCL C's `private` on SPIR targets. It leaves no letters, but the qualified type counts as a substitution.
    Unwritten,
}

impl Space {
    pub fn number(self) -> u32 {
        match self {
            Self::Numbered(number) | Self::OpenCl(number) | Self::Sycl(number) => number,
            Self::Unwritten => 0,
        }
    }

    pub(super) fn from_qualifier(text: &str) -> Option<Self> {
        let (family, rest) = text.split_at_checked(2)?;
        let named = || space::NAMES.iter().position(|name| *name == rest).map(|number| number as u32);
        match family {
            "AS" => rest.parse().ok().map(Self::Numbered),
            "CL" => named().map(Self::OpenCl),
            "SY" => named().map(Self::Sycl),
            _ => None,
        }
    }
}

macro_rules! primitives {
    ($($variant:ident $code:literal $spelling:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Primitive { $($variant,)* }

        impl Primitive {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn code(self) -> &'static str {
                match self { $(Self::$variant => $code,)* }
            }

            /// The type's name in source code.
            pub fn spelling(self) -> &'static str {
                match self { $(Self::$variant => $spelling,)* }
            }
        }
    };
}

primitives! {
    Int "i" "int",
    UnsignedInt "j" "unsigned int",
    Float "f" "float",
    Void "v" "void",
    Long "l" "long",
    UnsignedLong "m" "unsigned long",
    Double "d" "double",
    Char "c" "char",
    UnsignedChar "h" "unsigned char",
    Short "s" "short",
    UnsignedShort "t" "unsigned short",
    Half "Dh" "half",
    Bool "b" "bool",
    SignedChar "a" "signed char",
    LongLong "x" "long long",
    UnsignedLongLong "y" "unsigned long long",
    Int128 "n" "__int128",
    UnsignedInt128 "o" "unsigned __int128",
    Float16 "DF16_" "_Float16",
    BFloat16 "DF16b" "__bf16",
    LongDouble "e" "long double",
    Float128 "g" "__float128",
    WideChar "w" "wchar_t",
    Char8 "Du" "char8_t",
    Char16 "Ds" "char16_t",
    Char32 "Di" "char32_t",
    NullPointer "Dn" "decltype(nullptr)",
    Auto "Da" "auto",
    Ellipsis "z" "...",
}

impl Primitive {
    pub fn is_unsigned(self) -> bool {
        use Primitive::*;
        matches!(self, UnsignedChar | UnsignedShort | UnsignedInt | UnsignedLong | UnsignedLongLong | UnsignedInt128)
    }

    /// The width of an integer type in OpenCL C.
    pub fn integer_width(self) -> Option<u32> {
        use Primitive::*;
        Some(match self {
            Char | SignedChar | UnsignedChar | Char8 => 8,
            Short | UnsignedShort | Char16 => 16,
            Int | UnsignedInt | Char32 | WideChar => 32,
            Long | UnsignedLong | LongLong | UnsignedLongLong => 64,
            Int128 | UnsignedInt128 => 128,
            _ => return None,
        })
    }

    /// The width of an IEEE 754 type that OpenCL C has.
    pub fn float_width(self) -> Option<u32> {
        match self {
            Self::Half | Self::Float16 => Some(16),
            Self::Float => Some(32),
            Self::Double => Some(64),
            _ => None,
        }
    }
}

impl From<Primitive> for Type {
    fn from(primitive: Primitive) -> Self {
        Self::Primitive(primitive)
    }
}

impl Segment {
    /// Whether a path is written without the `N` and `E` of a nested name.
    pub(super) fn is_unscoped(path: &[Self]) -> bool {
        let scopes = path.iter().filter(|segment| !matches!(segment, Self::Standard(b't'))).count();
        scopes == 1 || scopes == 2 && matches!(path.last(), Some(Self::Arguments(_)))
    }
}

impl Symbol {
    /// A function at global scope that is not a template.
    pub fn function(name: &str, mut parameters: Vec<Type>) -> Self {
        if parameters.is_empty() {
            parameters.push(Primitive::Void.into());
        }
        let path = vec![Segment::Name(name.to_owned())];
        Self { path, qualifiers: Qualifiers::default(), result: None, parameters, suffix: String::new() }
    }

    /// The name of a function or function template at global scope.
    pub fn identifier(&self) -> Option<&str> {
        match &self.path[..] {
            [Segment::Name(name)] | [Segment::Name(name), Segment::Arguments(_)] => Some(name),
            _ => None,
        }
    }

    pub fn template_arguments(&self) -> &[Argument] {
        match self.path.last() {
            Some(Segment::Arguments(arguments)) => arguments,
            _ => &[],
        }
    }

    /// The parameters' types with template parameters replaced by their arguments; none for `f(void)`.
    pub fn resolved_parameters(&self) -> Vec<Type> {
        let named = self.parameters.iter().filter(|ty| **ty != Primitive::Void.into());
        named.map(|ty| self.resolve(ty)).collect()
    }

    /// Replaces the template parameters that stand for types by this symbol's arguments.
    pub fn resolve(&self, ty: &Type) -> Type {
        let mut resolved = ty.clone();
        resolved.rewrite(&mut |part| {
            if let Type::Parameter(index) = *part
                && let Some(Argument::Type(argument)) = self.template_arguments().get(index as usize)
            {
                *part = argument.clone();
            }
        });
        resolved
    }

    /// Calls `change` on every type in the name, inner types first.
    pub fn rewrite(&mut self, change: &mut dyn FnMut(&mut Type)) {
        rewrite_path(&mut self.path, change);
        for ty in self.result.iter_mut().chain(&mut self.parameters) {
            ty.rewrite(change);
        }
    }
}

impl Type {
    pub fn named(name: &str) -> Self {
        Self::Named(vec![Segment::Name(name.to_owned())])
    }

    pub fn atomic(self) -> Self {
        Self::Vendor("_Atomic".to_owned(), Vec::new(), Box::new(self))
    }

    pub fn pointer(self) -> Self {
        Self::Pointer(Box::new(self))
    }

    /// This type with exactly these qualifiers at its top level.
    pub fn qualified(self, qualifiers: Qualifiers) -> Self {
        let bare = match self {
            Self::Qualified(_, inner) => *inner,
            other => other,
        };
        if qualifiers == Qualifiers::default() { bare } else { Self::Qualified(qualifiers, Box::new(bare)) }
    }

    pub fn qualifiers(&self) -> Qualifiers {
        match self {
            Self::Qualified(qualifiers, _) => qualifiers.clone(),
            _ => Qualifiers::default(),
        }
    }

    /// The type under any qualifiers and `_Atomic`.
    pub fn unqualified(&self) -> &Self {
        match self {
            Self::Qualified(_, inner) => inner.unqualified(),
            Self::Vendor(name, _, inner) if name == "_Atomic" => inner.unqualified(),
            _ => self,
        }
    }

    /// The unqualified type that a pointer or reference refers to.
    pub fn pointee(&self) -> Option<&Self> {
        match self.unqualified() {
            Self::Pointer(inner) | Self::Reference(inner) | Self::RvalueReference(inner) => Some(inner.unqualified()),
            _ => None,
        }
    }

    /// The name of a struct, enum or opaque type at global scope.
    pub fn name(&self) -> Option<&str> {
        match self.unqualified() {
            Self::Named(path) => match &path[..] {
                [Segment::Name(name)] => Some(name),
                _ => None,
            },
            _ => None,
        }
    }

    /// Whether this is an unsigned integer, or a vector of or pointer to one.
    pub fn is_unsigned(&self) -> bool {
        match self.unqualified() {
            Self::Primitive(primitive) => primitive.is_unsigned(),
            Self::BitInt { signed, .. } => !signed,
            Self::Vector(_, inner) | Self::Vendor(_, _, inner) => inner.is_unsigned(),
            other => other.pointee().is_some_and(Self::is_unsigned),
        }
    }

    /// Calls `change` on every type in this one, inner types first and this one last.
    pub fn rewrite(&mut self, change: &mut dyn FnMut(&mut Type)) {
        match self {
            Self::Primitive(_) | Self::Parameter(_) => {}
            Self::BitInt { width, .. } => width.rewrite(change),
            Self::Vector(_, inner)
            | Self::Pointer(inner)
            | Self::Reference(inner)
            | Self::RvalueReference(inner)
            | Self::Complex(inner)
            | Self::Qualified(_, inner)
            | Self::Expansion(inner) => inner.rewrite(change),
            Self::Vendor(_, arguments, inner) => {
                rewrite_arguments(arguments, change);
                inner.rewrite(change);
            }
            Self::Array(length, element) => {
                for length in length.iter_mut() {
                    length.rewrite(change);
                }
                element.rewrite(change);
            }
            Self::Function(types) => types.iter_mut().for_each(|ty| ty.rewrite(change)),
            Self::MemberPointer(class, member) => {
                class.rewrite(change);
                member.rewrite(change);
            }
            Self::Named(path) => rewrite_path(path, change),
        }
        change(self);
    }

    /// The type that a prefix of a qualified name is remembered as, for substitution.
    pub(super) fn of_path(path: &[Segment]) -> Self {
        match path {
            [Segment::Parameter(index)] => Self::Parameter(*index),
            _ => Self::Named(path.to_vec()),
        }
    }
}

impl Expression {
    fn rewrite(&mut self, change: &mut dyn FnMut(&mut Type)) {
        match self {
            Self::Number(_) | Self::Parameter(_) => {}
            Self::Literal(ty, _) => ty.rewrite(change),
            Self::Operation(_, operands) => operands.iter_mut().for_each(|operand| operand.rewrite(change)),
        }
    }
}

fn rewrite_path(path: &mut [Segment], change: &mut dyn FnMut(&mut Type)) {
    for segment in path {
        if let Segment::Arguments(arguments) = segment {
            rewrite_arguments(arguments, change);
        }
    }
}

fn rewrite_arguments(arguments: &mut [Argument], change: &mut dyn FnMut(&mut Type)) {
    for argument in arguments {
        match argument {
            Argument::Type(ty) => ty.rewrite(change),
            Argument::Value(value) => value.rewrite(change),
            Argument::Pack(pack) => rewrite_arguments(pack, change),
        }
    }
}
