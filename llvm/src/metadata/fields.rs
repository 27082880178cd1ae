//! The fields of each class of debug node, as text and bitcode have them and as a [`Node`] keeps them.

use super::dwarf::{tag, trait_flag};
use super::{Kind, Link, Node};
use crate::inline;
use crate::spelling::debug::Names;

/// Where a [`Node`] keeps a field.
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
    To(Link),
    /// SPIR-V has no use for it, so it is ignored when read, and written as this.
    Fixed(u64),
}
use Field::*;

/// How text spells a field.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Count,
    Signed,
    Boolean,
    /// A boolean that the record has as the second bit of its first word.
    SecondBit,
    /// The record has one more than the number, or 0 for none.
    Successor,
    /// A number, or a name for it.
    Named(Names),
    /// Several names, between bars.
    Set(Names),
    /// A size or an offset. It is a number, or a reference if the first word has [`Class::sizes_are_nodes`].
    Extent,
    /// The value of an enumerator, which takes the rest of the record.
    Wide,
    /// This and the forms below are references.
    Text,
    Reference,
    /// A reference, which is spelled as a plain number if it leads to one.
    Bound,
}
use Form::*;

pub struct Row {
    pub name: inline::Text<31>,
    /// Its position in the record.
    pub at: usize,
    pub form: Form,
    pub field: Field,
    /// What it holds if the text leaves it out.
    pub default: u64,
    /// Whether it is printed also if it holds that.
    pub is_always: bool,
}

pub struct Class {
    pub code: u32,
    pub kind: Kind,
    pub name: &'static str,
    /// The bits of the first word beside the lowest, which marks a distinct node.
    pub version: u64,
    /// The bit of the first word which says that sizes and offsets are constants in metadata, as from LLVM 21 on.
    pub sizes_are_nodes: u64,
    /// The lengths of the record in LLVM 14 and 22. Later releases only add fields at the end, and read the short form.
    pub lengths: [usize; 2],
    /// They are in the order in which text has them.
    pub rows: &'static [Row],
}

const fn row(name: &'static str, at: usize, form: Form, field: Field) -> Row {
    Row { name: inline::Text::new(name), at, form, field, default: 0, is_always: false }
}

const fn text(name: &'static str, at: usize, link: Link) -> Row {
    row(name, at, Text, To(link))
}

const fn node(name: &'static str, at: usize, link: Link) -> Row {
    row(name, at, Reference, To(link))
}

const fn unused(name: &'static str, at: usize, form: Form) -> Row {
    row(name, at, form, Fixed(0))
}

const fn name(at: usize) -> Row {
    text("name", at, Link::Name)
}

const fn scope(at: usize) -> Row {
    node("scope", at, Link::Scope)
}

const fn file(at: usize) -> Row {
    node("file", at, Link::File)
}

const fn line(at: usize) -> Row {
    row("line", at, Count, Line)
}

const fn flags(at: usize) -> Row {
    row("flags", at, Set(Names::Flags), Flags)
}

const fn encoding(at: usize) -> Row {
    row("encoding", at, Named(Names::Encodings), Number)
}

impl Row {
    const fn always(self) -> Self {
        Self { is_always: true, ..self }
    }

    const fn or(self, default: u64) -> Self {
        Self { default, ..self }
    }
}

const fn class(code: u32, kind: Kind, name: &'static str, numbers: [usize; 4], rows: &'static [Row]) -> Class {
    let [version, sizes_are_nodes, short, long] = numbers;
    Class {
        code,
        kind,
        name,
        version: version as u64,
        sizes_are_nodes: sizes_are_nodes as u64,
        lengths: [short, long],
        rows,
    }
}

const TAG: Row = row("tag", 1, Named(Names::Tags), Tag);
const BOUNDS: &[Row] = &[
    row("count", 1, Bound, To(Link::Count)),
    row("lowerBound", 2, Bound, To(Link::LowerBound)),
    row("upperBound", 3, Bound, To(Link::UpperBound)),
    row("stride", 4, Bound, To(Link::Stride)),
];

pub const LOCATION: u32 = 7;
pub const ENUMERATOR: u32 = 14;
pub const DERIVED_TYPE: u32 = 17;
pub const FILE: u32 = 16;
pub const TEMPLATE_TYPE: u32 = 25;
pub const GENERIC_SUBRANGE: u32 = 45;
pub const SUBRANGE_TYPE: u32 = 48;

/// Of several classes with one kind, the first is written.
#[rustfmt::skip]
const CLASSES: &[Class] = &[
    class(LOCATION, Kind::Location, "DILocation", [0, 0, 6, 8], &[
        line(1).always(), row("column", 2, Count, Column), scope(3).always(), node("inlinedAt", 4, Link::Target),
        unused("isImplicitCode", 5, Boolean), unused("atomGroup", 6, Count), unused("atomRank", 7, Count),
    ]),
    class(28, Kind::LocalVariable, "DILocalVariable", [2, 0, 10, 10], &[
        name(2), row("arg", 6, Count, Number), scope(1).always(), file(3), line(4), node("type", 5, Link::Type), flags(7),
        unused("align", 8, Count), unused("annotations", 9, Reference),
    ]),
    class(22, Kind::Block, "DILexicalBlock", [0, 0, 5, 5], &[scope(1).always(), file(2), line(3), row("column", 4, Count, Column)]),
    class(DERIVED_TYPE, Kind::DerivedType, "DIDerivedType", [0, 2, 14, 15], &[
        TAG, name(2), scope(5), file(3), line(4), node("baseType", 6, Link::Type).always(), row("size", 7, Extent, Size),
        unused("align", 8, Count), row("offset", 9, Extent, Offset), flags(10), node("extraData", 11, Link::Value),
        row("dwarfAddressSpace", 12, Successor, Number), unused("annotations", 13, Reference),
        unused("ptrAuthKey", 14, Count),
    ]),
    class(21, Kind::Subprogram, "DISubprogram", [6, 0, 19, 21], &[
        name(2), text("linkageName", 3, Link::LinkageName), scope(1).always(), file(4), line(5), node("type", 6, Link::Type),
        row("scopeLine", 7, Count, Number), unused("containingType", 8, Reference), unused("virtualIndex", 10, Count),
        unused("thisAdjustment", 16, Signed), flags(11), row("spFlags", 9, Set(Names::Traits), Traits).always(),
        node("unit", 12, Link::Unit), node("templateParams", 13, Link::TemplateParameters),
        node("declaration", 14, Link::Target), node("retainedNodes", 15, Link::Elements),
        unused("thrownTypes", 17, Reference), unused("annotations", 18, Reference), unused("targetFuncName", 19, Text),
        unused("keyInstructions", 20, Boolean),
    ]),
    class(13, Kind::Subrange, "DISubrange", [4, 0, 5, 5], BOUNDS),
    class(ENUMERATOR, Kind::Enumerator, "DIEnumerator", [4, 0, 4, 4], &[
        name(2).always(), row("value", 3, Wide, Offset).always(), unused("isUnsigned", 0, SecondBit),
    ]),
    class(15, Kind::BasicType, "DIBasicType", [0, 2, 7, 9], &[
        TAG.or(tag::BASE as u64), name(2), unused("scope", 11, Reference), unused("file", 9, Reference),
        unused("line", 10, Count), row("size", 3, Extent, Size), unused("align", 4, Count), unused("dataSize", 8, Count),
        encoding(5), unused("num_extra_inhabitants", 7, Count), flags(6),
    ]),
    class(FILE, Kind::File, "DIFile", [0, 0, 5, 5], &[
        text("filename", 1, Link::Name).always(), text("directory", 2, Link::Directory).always(),
        row("checksumkind", 3, Named(Names::Checksums), Number), text("checksum", 4, Link::Checksum),
        text("source", 5, Link::Source),
    ]),
    class(18, Kind::CompositeType, "DICompositeType", [2, 4, 22, 26], &[
        TAG, name(2), scope(5), file(3), line(4), node("baseType", 6, Link::Type), row("size", 7, Extent, Size),
        unused("align", 8, Count), row("offset", 9, Extent, Offset), unused("num_extra_inhabitants", 22, Count), flags(10),
        node("elements", 11, Link::Elements), unused("runtimeLang", 12, Named(Names::Languages)),
        unused("vtableHolder", 13, Reference), node("templateParams", 14, Link::TemplateParameters),
        text("identifier", 15, Link::LinkageName), unused("discriminator", 16, Reference),
        node("dataLocation", 17, Link::DataLocation), node("associated", 18, Link::Associated),
        node("allocated", 19, Link::Allocated), row("rank", 20, Bound, To(Link::Rank)), unused("annotations", 21, Reference),
        unused("specification", 23, Reference), unused("enumKind", 24, Named(Names::EnumKinds)).or(u32::MAX as u64),
        unused("bitStride", 25, Reference),
    ]),
    class(19, Kind::FunctionType, "DISubroutineType", [2, 0, 4, 4], &[
        flags(1), unused("cc", 3, Named(Names::Conventions)), node("types", 2, Link::Elements).always(),
    ]),
    class(20, Kind::Unit, "DICompileUnit", [0, 0, 22, 23], &[
        row("language", 1, Named(Names::Languages), Number).always(), unused("sourceLanguageVersion", 22, Count),
        file(2).always(), text("producer", 3, Link::Producer),
        row("isOptimized", 4, Boolean, Trait(trait_flag::OPTIMIZED)).always(), unused("flags", 5, Text),
        unused("runtimeVersion", 6, Count).always(), unused("splitDebugFilename", 7, Text),
        row("emissionKind", 8, Named(Names::Emissions), Fixed(1)).always(), node("enums", 9, Link::Elements),
        node("retainedTypes", 10, Link::RetainedTypes), node("globals", 12, Link::Globals), node("imports", 13, Link::Imports),
        unused("macros", 15, Reference), unused("dwoId", 14, Count), unused("splitDebugInlining", 16, Boolean).or(1),
        unused("debugInfoForProfiling", 17, Boolean), row("nameTableKind", 18, Named(Names::NameTables), Fixed(2)),
        unused("rangesBaseAddress", 19, Boolean), unused("sysroot", 20, Text), unused("sdk", 21, Text),
        unused("dialect", 23, Named(Names::Dialects)),
    ]),
    class(23, Kind::BlockFile, "DILexicalBlockFile", [0, 0, 4, 4], &[
        scope(1).always(), file(2), row("discriminator", 3, Count, Number).always(),
    ]),
    class(24, Kind::Namespace, "DINamespace", [0, 0, 3, 3], &[name(2), scope(1).always(), unused("exportSymbols", 0, SecondBit)]),
    class(26, Kind::TemplateParameter, "DITemplateValueParameter", [0, 0, 6, 6], &[
        TAG.or(tag::TEMPLATE_VALUE as u64), name(2), node("type", 3, Link::Type), unused("defaulted", 4, Boolean),
        node("value", 5, Link::Value).always(),
    ]),
    class(TEMPLATE_TYPE, Kind::TemplateParameter, "DITemplateTypeParameter", [0, 0, 4, 4], &[
        name(1), node("type", 2, Link::Type).always(), unused("defaulted", 3, Boolean),
    ]),
    class(27, Kind::GlobalVariable, "DIGlobalVariable", [4, 0, 13, 13], &[
        name(2), text("linkageName", 3, Link::LinkageName), scope(1).always(), file(4), line(5), node("type", 6, Link::Type),
        row("isLocal", 7, Boolean, Trait(trait_flag::LOCAL)).always(),
        row("isDefinition", 8, Boolean, Trait(trait_flag::DEFINITION)).or(1).always(), node("declaration", 9, Link::Target),
        unused("templateParams", 10, Reference), unused("align", 11, Count), unused("annotations", 12, Reference),
    ]),
    class(31, Kind::Import, "DIImportedEntity", [0, 0, 8, 8], &[
        TAG, name(5), scope(2).always(), node("entity", 3, Link::Target), file(6), line(4), unused("elements", 7, Reference),
    ]),
    class(32, Kind::Module, "DIModule", [0, 0, 9, 9], &[
        scope(2).always(), name(3), text("configMacros", 4, Link::Macros), text("includePath", 5, Link::IncludePath),
        text("apinotes", 6, Link::ApiNotes), file(1), line(7), row("isDecl", 8, Boolean, Number),
    ]),
    class(37, Kind::PlacedGlobal, "DIGlobalVariableExpression", [0, 0, 3, 3], &[
        node("var", 1, Link::Target), node("expr", 2, Link::Value),
    ]),
    class(41, Kind::StringType, "DIStringType", [0, 2, 9, 9], &[
        TAG.or(tag::STRING as u64), name(2), node("stringLength", 3, Link::Length),
        node("stringLengthExpression", 4, Link::LengthExpression), node("stringLocationExpression", 5, Link::StringLocation),
        row("size", 6, Extent, Size), unused("align", 7, Count), encoding(8),
    ]),
    class(44, Kind::CommonBlock, "DICommonBlock", [0, 0, 6, 6], &[
        scope(1).always(), unused("declaration", 2, Reference), name(3), file(4), line(5),
    ]),
    class(GENERIC_SUBRANGE, Kind::Subrange, "DIGenericSubrange", [0, 0, 5, 5], BOUNDS),
    class(SUBRANGE_TYPE, Kind::DerivedType, "DISubrangeType", [0, 2, 13, 13], &[
        name(1), scope(4), file(2), line(3), row("size", 5, Extent, Size), unused("align", 6, Count), flags(7),
        node("baseType", 8, Link::Type), unused("lowerBound", 9, Bound), unused("upperBound", 10, Bound),
        unused("stride", 11, Bound), unused("bias", 12, Bound),
    ]),
    class(FIXED_POINT_TYPE, Kind::BasicType, "DIFixedPointType", [0, 2, 7, 7], &[
        TAG.or(tag::BASE as u64), name(2), row("size", 3, Extent, Size), unused("align", 4, Count), encoding(5), flags(6),
    ]),
    class(40, Kind::Other, "DILabel", [0, 0, 5, 7], &[
        unused("scope", 1, Reference).always(), unused("name", 2, Text), unused("file", 3, Reference).always(),
        unused("line", 4, Count).always(), unused("column", 5, Count), unused("isArtificial", 0, SecondBit),
        unused("coroSuspendIdx", 6, Count).or(u64::MAX),
    ]),
    class(47, Kind::Other, "DIAssignID", [0, 0, 1, 1], &[]),
    class(33, Kind::Other, "DIMacro", [0, 0, 5, 5], &[
        unused("type", 1, Named(Names::Macros)).always(), unused("line", 2, Count), unused("name", 3, Text).always(),
        unused("value", 4, Text),
    ]),
    class(34, Kind::Other, "DIMacroFile", [0, 0, 5, 5], &[
        unused("type", 1, Named(Names::Macros)).or(3), unused("line", 2, Count), unused("file", 3, Reference).always(),
        unused("nodes", 4, Reference),
    ]),
    class(OBJC_PROPERTY, Kind::Other, "DIObjCProperty", [0, 0, 1, 1], &[]),
    class(GENERIC, Kind::Other, "GenericDINode", [0, 0, 1, 1], &[]),
];

const GENERIC: u32 = 12;
const OBJC_PROPERTY: u32 = 30;
const FIXED_POINT_TYPE: u32 = 49;

impl Class {
    pub fn with_code(code: u32) -> Option<&'static Self> {
        CLASSES.iter().find(|class| class.code == code)
    }

    pub fn named(name: &[u8]) -> Option<&'static Self> {
        CLASSES.iter().find(|class| class.name.as_bytes() == name)
    }

    /// Gives `None` for what is no debug node.
    pub fn of(node: &Node) -> Option<&'static Self> {
        match node.kind {
            Kind::Other => None,
            Kind::Verbatim => Self::with_code(node.tag),
            Kind::TemplateParameter if node.tag == tag::TEMPLATE_TYPE => Self::with_code(TEMPLATE_TYPE),
            kind => CLASSES.iter().find(|class| class.kind == kind),
        }
    }

    /// Tells whether the rows list all fields of the class.
    pub fn is_complete(&self) -> bool {
        ![GENERIC, OBJC_PROPERTY, FIXED_POINT_TYPE].contains(&self.code)
    }

    /// Tells whether a field is a reference, in a record with this first word.
    #[inline]
    pub fn is_reference(&self, row: &Row, head: u64) -> bool {
        matches!(row.form, Text | Reference | Bound) || row.form == Extent && head & self.sizes_are_nodes != 0
    }
}
