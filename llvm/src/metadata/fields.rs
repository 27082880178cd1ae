//! The fields of each class of debug node, as bitcode and text have them.
//!
//! The bitcode rows are LLVM 14's. Later releases only add fields at the end, which SPIR-V has no use for, and all of
//! them read the short form.

use super::dwarf::{flag, tag, trait_flag};
use super::{Kind, Link, Node};

/// What a field of a record holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Field {
    Tag,
    Line,
    Column,
    Flags,
    Traits,
    /// Whether the node has this one of its traits.
    Trait(u32),
    Number,
    Size,
    Offset,
    /// A node's number plus one, or 0 for none.
    To(Link),
    /// Ignored when read, and written as this.
    Fixed(u64),
}

use Field::*;

/// How text spells a field. Those that are 0 or null are left out, unless they are `Always`.
#[derive(Clone, Copy)]
pub enum Spelling {
    Plain(Field),
    Always(Field),
    Boolean(Field),
    /// A constant, as a plain number.
    Bound(Link),
    Encoding,
    Language,
    ChecksumKind,
    AddressSpace,
    EnumeratorValue,
    ExportsSymbols,
    Literal(&'static str),
}

use Spelling::*;

pub struct Class {
    pub code: u32,
    pub kind: Kind,
    pub name: &'static str,
    /// The bits of the first word beside the lowest, which marks a distinct node.
    pub version: u64,
    /// The bit of the first word which says that sizes and offsets are constants in metadata, as from LLVM 21 on.
    pub sizes_are_nodes: u64,
    /// Those after the first word.
    pub record: &'static [Field],
    pub text: &'static [(&'static str, Spelling)],
}

const ZERO: Field = Fixed(0);
const NAME: Field = To(Link::Name);
const LINKAGE_NAME: Field = To(Link::LinkageName);
const FILE: Field = To(Link::File);
const SCOPE: Field = To(Link::Scope);
const TYPE: Field = To(Link::Type);
const TARGET: Field = To(Link::Target);
const ELEMENTS: Field = To(Link::Elements);
const TEMPLATE_PARAMETERS: Field = To(Link::TemplateParameters);
const VALUE: Field = To(Link::Value);
const BOUNDS: &[Field] = &[To(Link::Count), To(Link::LowerBound), To(Link::UpperBound), To(Link::Stride)];

pub const LOCATION: u32 = 7;
pub const ENUMERATOR: u32 = 14;
pub const FILE_RECORD: u32 = 16;
pub const TEMPLATE_TYPE: u32 = 25;
pub const SUBRANGE_TYPE: u32 = 48;

const fn class(
    code: u32,
    kind: Kind,
    name: &'static str,
    [version, sizes_are_nodes]: [u64; 2],
    record: &'static [Field],
    text: &'static [(&'static str, Spelling)],
) -> Class {
    Class { code, kind, name, version, sizes_are_nodes, record, text }
}

/// Of several classes with one kind, the first is written.
#[rustfmt::skip]
const CLASSES: &[Class] = &[
    class(LOCATION, Kind::Location, "DILocation", [0, 0], &[Line, Column, SCOPE, TARGET, ZERO], &[
        ("line", Always(Line)), ("column", Plain(Column)), ("scope", Always(SCOPE)), ("inlinedAt", Plain(TARGET)),
    ]),
    class(13, Kind::Subrange, "DISubrange", [4, 0], BOUNDS, &[
        ("count", Bound(Link::Count)), ("lowerBound", Bound(Link::LowerBound)), ("upperBound", Bound(Link::UpperBound)),
        ("stride", Bound(Link::Stride)),
    ]),
    class(ENUMERATOR, Kind::Enumerator, "DIEnumerator", [4, 0], &[Fixed(64), NAME, Offset], &[
        ("name", Always(NAME)), ("value", EnumeratorValue), ("isUnsigned", Boolean(Number)),
    ]),
    class(15, Kind::BasicType, "DIBasicType", [0, 2], &[Tag, NAME, Size, ZERO, Number, Flags], &[
        ("tag", Plain(Tag)), ("name", Plain(NAME)), ("size", Plain(Size)), ("encoding", Encoding),
    ]),
    class(FILE_RECORD, Kind::File, "DIFile", [0, 0], &[
        NAME, To(Link::Directory), Number, To(Link::Checksum), To(Link::Source),
    ], &[
        ("filename", Always(NAME)), ("directory", Always(To(Link::Directory))), ("checksumkind", ChecksumKind),
        ("checksum", Plain(To(Link::Checksum))), ("source", Plain(To(Link::Source))),
    ]),
    class(17, Kind::DerivedType, "DIDerivedType", [0, 2], &[
        Tag, NAME, FILE, Line, SCOPE, TYPE, Size, ZERO, Offset, Flags, VALUE, Number, ZERO,
    ], &[
        ("tag", Plain(Tag)), ("name", Plain(NAME)), ("scope", Plain(SCOPE)), ("file", Plain(FILE)), ("line", Plain(Line)),
        ("baseType", Always(TYPE)), ("size", Plain(Size)), ("offset", Plain(Offset)), ("flags", Plain(Flags)),
        ("extraData", Plain(VALUE)), ("dwarfAddressSpace", AddressSpace),
    ]),
    class(18, Kind::CompositeType, "DICompositeType", [2, 4], &[
        Tag, NAME, FILE, Line, SCOPE, TYPE, Size, ZERO, Offset, Flags, ELEMENTS, ZERO, ZERO, TEMPLATE_PARAMETERS,
        LINKAGE_NAME, ZERO, To(Link::DataLocation), To(Link::Associated), To(Link::Allocated), To(Link::Rank), ZERO,
    ], &[
        ("tag", Plain(Tag)), ("name", Plain(NAME)), ("scope", Plain(SCOPE)), ("file", Plain(FILE)), ("line", Plain(Line)),
        ("baseType", Plain(TYPE)), ("size", Plain(Size)), ("offset", Plain(Offset)), ("flags", Plain(Flags)),
        ("elements", Plain(ELEMENTS)), ("templateParams", Plain(TEMPLATE_PARAMETERS)),
        ("identifier", Plain(LINKAGE_NAME)), ("dataLocation", Plain(To(Link::DataLocation))),
        ("associated", Plain(To(Link::Associated))), ("allocated", Plain(To(Link::Allocated))), ("rank", Bound(Link::Rank)),
    ]),
    class(19, Kind::FunctionType, "DISubroutineType", [2, 0], &[Flags, ELEMENTS, ZERO], &[
        ("flags", Plain(Flags)), ("types", Always(ELEMENTS)),
    ]),
    class(20, Kind::Unit, "DICompileUnit", [0, 0], &[
        Number, FILE, To(Link::Producer), Trait(trait_flag::OPTIMIZED), ZERO, ZERO, ZERO, Fixed(1), ELEMENTS,
        To(Link::RetainedTypes), ZERO, To(Link::Globals), To(Link::Imports), ZERO, ZERO, ZERO, ZERO, Fixed(2), ZERO, ZERO,
        ZERO,
    ], &[
        ("language", Language), ("file", Always(FILE)), ("producer", Plain(To(Link::Producer))),
        ("isOptimized", Always(Trait(trait_flag::OPTIMIZED))), ("runtimeVersion", Literal("0")),
        ("emissionKind", Literal("FullDebug")), ("enums", Plain(ELEMENTS)),
        ("retainedTypes", Plain(To(Link::RetainedTypes))), ("globals", Plain(To(Link::Globals))),
        ("imports", Plain(To(Link::Imports))), ("splitDebugInlining", Literal("false")), ("nameTableKind", Literal("None")),
    ]),
    class(21, Kind::Subprogram, "DISubprogram", [6, 0], &[
        SCOPE, NAME, LINKAGE_NAME, FILE, Line, TYPE, Number, ZERO, Traits, ZERO, Flags, To(Link::Unit),
        TEMPLATE_PARAMETERS, TARGET, ELEMENTS, ZERO, ZERO, ZERO,
    ], &[
        ("name", Plain(NAME)), ("linkageName", Plain(LINKAGE_NAME)), ("scope", Always(SCOPE)), ("file", Plain(FILE)),
        ("line", Plain(Line)), ("type", Plain(TYPE)), ("scopeLine", Plain(Number)), ("flags", Plain(Flags)),
        ("spFlags", Always(Traits)), ("unit", Plain(To(Link::Unit))), ("templateParams", Plain(TEMPLATE_PARAMETERS)),
        ("declaration", Plain(TARGET)), ("retainedNodes", Plain(ELEMENTS)),
    ]),
    class(22, Kind::Block, "DILexicalBlock", [0, 0], &[SCOPE, FILE, Line, Column], &[
        ("scope", Always(SCOPE)), ("file", Plain(FILE)), ("line", Plain(Line)), ("column", Plain(Column)),
    ]),
    class(23, Kind::BlockFile, "DILexicalBlockFile", [0, 0], &[SCOPE, FILE, Number], &[
        ("scope", Always(SCOPE)), ("file", Plain(FILE)), ("discriminator", Always(Number)),
    ]),
    class(24, Kind::Namespace, "DINamespace", [0, 0], &[SCOPE, NAME], &[
        ("name", Plain(NAME)), ("scope", Always(SCOPE)), ("exportSymbols", ExportsSymbols),
    ]),
    class(26, Kind::TemplateParameter, "DITemplateValueParameter", [0, 0], &[Tag, NAME, TYPE, ZERO, VALUE], &[
        ("tag", Plain(Tag)), ("name", Plain(NAME)), ("type", Plain(TYPE)), ("value", Always(VALUE)),
    ]),
    class(TEMPLATE_TYPE, Kind::TemplateParameter, "DITemplateTypeParameter", [0, 0], &[NAME, TYPE, ZERO], &[
        ("name", Plain(NAME)), ("type", Always(TYPE)),
    ]),
    class(27, Kind::GlobalVariable, "DIGlobalVariable", [4, 0], &[
        SCOPE, NAME, LINKAGE_NAME, FILE, Line, TYPE, Trait(trait_flag::LOCAL), Trait(trait_flag::DEFINITION), TARGET, ZERO,
        ZERO, ZERO,
    ], &[
        ("name", Plain(NAME)), ("linkageName", Plain(LINKAGE_NAME)), ("scope", Always(SCOPE)), ("file", Plain(FILE)),
        ("line", Plain(Line)), ("type", Plain(TYPE)), ("isLocal", Always(Trait(trait_flag::LOCAL))),
        ("isDefinition", Always(Trait(trait_flag::DEFINITION))), ("declaration", Plain(TARGET)),
    ]),
    class(28, Kind::LocalVariable, "DILocalVariable", [2, 0], &[SCOPE, NAME, FILE, Line, TYPE, Number, Flags, ZERO, ZERO], &[
        ("name", Plain(NAME)), ("arg", Plain(Number)), ("scope", Always(SCOPE)), ("file", Plain(FILE)),
        ("line", Plain(Line)), ("type", Plain(TYPE)), ("flags", Plain(Flags)),
    ]),
    class(31, Kind::Import, "DIImportedEntity", [0, 0], &[Tag, SCOPE, TARGET, Line, NAME, FILE, ZERO], &[
        ("tag", Plain(Tag)), ("name", Plain(NAME)), ("scope", Always(SCOPE)), ("entity", Plain(TARGET)),
        ("file", Plain(FILE)), ("line", Plain(Line)),
    ]),
    class(32, Kind::Module, "DIModule", [0, 0], &[
        FILE, SCOPE, NAME, To(Link::Macros), To(Link::IncludePath), To(Link::ApiNotes), Line, Number,
    ], &[
        ("scope", Always(SCOPE)), ("name", Plain(NAME)), ("configMacros", Plain(To(Link::Macros))),
        ("includePath", Plain(To(Link::IncludePath))), ("apinotes", Plain(To(Link::ApiNotes))), ("file", Plain(FILE)),
        ("line", Plain(Line)), ("isDecl", Boolean(Number)),
    ]),
    class(37, Kind::PlacedGlobal, "DIGlobalVariableExpression", [0, 0], &[TARGET, VALUE], &[
        ("var", Plain(TARGET)), ("expr", Plain(VALUE)),
    ]),
    class(41, Kind::StringType, "DIStringType", [0, 2], &[
        Tag, NAME, To(Link::Length), To(Link::LengthExpression), To(Link::StringLocation), Size, ZERO, Number,
    ], &[
        ("name", Plain(NAME)), ("stringLength", Plain(To(Link::Length))),
        ("stringLengthExpression", Plain(To(Link::LengthExpression))),
        ("stringLocationExpression", Plain(To(Link::StringLocation))), ("size", Plain(Size)), ("encoding", Encoding),
    ]),
    class(44, Kind::CommonBlock, "DICommonBlock", [0, 0], &[SCOPE, ZERO, NAME, FILE, Line], &[
        ("scope", Always(SCOPE)), ("name", Plain(NAME)), ("file", Plain(FILE)), ("line", Plain(Line)),
    ]),
    class(45, Kind::Subrange, "DIGenericSubrange", [0, 0], BOUNDS, &[]),
    class(SUBRANGE_TYPE, Kind::DerivedType, "DISubrangeType", [0, 2], &[NAME, FILE, Line, SCOPE, Size, ZERO, Flags, TYPE], &[]),
    class(49, Kind::BasicType, "DIFixedPointType", [0, 2], &[Tag, NAME, Size, ZERO, Number, Flags], &[]),
];

/// The bit of a record's first word that a namespace has for exported symbols, and an enumerator for an unsigned value.
pub const SECOND_BIT: u64 = 2;

impl Class {
    pub fn with_code(code: u32) -> Option<&'static Self> {
        CLASSES.iter().find(|class| class.code == code)
    }

    pub fn of(node: &Node) -> Option<&'static Self> {
        if node.is(Kind::TemplateParameter, tag::TEMPLATE_TYPE) {
            return Self::with_code(TEMPLATE_TYPE);
        }
        CLASSES.iter().find(|class| class.kind == node.kind)
    }
}

impl Node {
    /// Where the node keeps what its class has in one field for several purposes.
    pub(crate) fn link_for(&self, link: Link) -> Link {
        match (link, self.kind, self.tag) {
            (Link::Value, Kind::DerivedType, tag::MEMBER_POINTER) => Link::Target,
            (Link::Value, Kind::TemplateParameter, tag::TEMPLATE_PACK) => Link::Elements,
            _ => link,
        }
    }

    pub(crate) fn has_second_bit(&self) -> bool {
        match self.kind {
            Kind::Namespace => self.flags & flag::EXPORT_SYMBOLS != 0,
            Kind::Enumerator => self.number != 0,
            _ => false,
        }
    }

    /// Gives a field's value, which for a link is the index of the node.
    pub(crate) fn field(&self, field: Field) -> u64 {
        match field {
            Tag => self.tag.into(),
            Line => self.line.into(),
            Column => self.column.into(),
            Flags => self.flags.into(),
            Traits => self.traits.into(),
            Trait(bit) => (self.traits & bit != 0).into(),
            Number => self.number.into(),
            Size => self.size,
            Offset => self.offset,
            To(link) => self[self.link_for(link)].index() as u64,
            Fixed(word) => word,
        }
    }
}
