//! The `kernel_arg_*` metadata, from which a runtime answers `clGetKernelArgInfo` and binds arguments.

use rustc_hash::FxHashMap;
use spivot_common::Result;
use spivot_common::conventions::kernels::{ACCESSES, string_key};
use spivot_common::conventions::{Metadata, space};
use spivot_common::registry::{Image, Kind};
use spivot_common::spirv::binary::Id;
use spivot_common::spirv::{AccessQualifier, Decoration, FPEncoding, FunctionParameterAttribute as Parameter, Op};
use spivot_llvm::ir::Value;
use spivot_llvm::metadata::NodeId;

use crate::layout::FunctionSpan;
use crate::module::{ModuleReader, TypeInfo, TypeKind};

/// A type's name shows this many levels of pointers and arrays.
const NAMED_LEVELS: u32 = 8;
/// A type's name shows at most this much of a struct's name.
const NAME_BYTES: usize = 1024;

/// The `OpString`s of the form `kernel_arg_type.KERNEL.int*,float,`, by each prefix that ends in a dot.
pub type Spellings<'a> = FxHashMap<&'a [u8], &'a [u8]>;

struct Argument {
    address_space: u32,
    access: &'static str,
    ty: String,
    qualifiers: String,
}

impl<'a> ModuleReader<'_, 'a> {
    pub(super) fn argument_spellings(&self) -> Spellings<'a> {
        /// A kernel's name may have dots too, but hardly more than this.
        const DOTS: usize = 8;
        let strings = self.layout.sources.iter().filter(|inst| inst.op == Op::String);
        let mut spellings = Spellings::default();
        for (text, _) in strings.filter_map(|inst| inst.string(0).ok()) {
            if self.options.kernel_argument_type_strings && text.starts_with(Metadata::ArgumentTypes.name().as_bytes())
            {
                let dots = text.iter().enumerate().filter(|&(_, &byte)| byte == b'.').take(DOTS);
                spellings.extend(dots.map(|(dot, _)| (&text[..dot], &text[dot + 1..])));
            }
        }
        spellings
    }

    /// `spans` are the entry point's function and the kernel's body, which differ if the first is a wrapper.
    pub(super) fn describe_arguments(
        &self,
        kernel: Value,
        name: &[u8],
        spans: [&FunctionSpan<'a>; 2],
        spellings: &Spellings<'a>,
    ) -> Result<()> {
        let b = self.builder;
        let pairs = || spans[0].parameters.iter().zip(&spans[1].parameters).map(|(&outer, &inner)| [outer, inner]);
        let arguments = pairs().map(|ids| self.argument(ids)).collect::<Result<Vec<_>>>()?;
        let column = |cell: &dyn Fn(&Argument) -> NodeId| b.md_node(&arguments.iter().map(cell).collect::<Vec<_>>());
        let spelled = |kind| {
            let items = split_list(spellings.get(&string_key(kind, name)[..])?);
            let strings: Vec<_> = items.iter().map(|item| b.md_string(item)).collect();
            (strings.len() == arguments.len()).then(|| b.md_node(&strings))
        };
        let types = column(&|argument| b.md_string(argument.ty.as_bytes()));
        let qualifiers = column(&|argument| b.md_string(argument.qualifiers.as_bytes()));
        b.attach(kernel, Metadata::ArgumentSpaces, column(&|argument| b.md_i32(argument.address_space)));
        b.attach(kernel, Metadata::ArgumentAccesses, column(&|argument| b.md_string(argument.access.as_bytes())));
        b.attach(kernel, Metadata::ArgumentTypes, spelled(Metadata::ArgumentTypes).unwrap_or(types));
        b.attach(kernel, Metadata::ArgumentQualifiers, spelled(Metadata::ArgumentQualifiers).unwrap_or(qualifiers));
        b.attach(kernel, Metadata::ArgumentBaseTypes, types);
        if self.options.kernel_argument_names {
            let names = pairs().map(|ids| b.md_string(ids.iter().find_map(|&id| self.name(id)).unwrap_or_default()));
            b.attach(kernel, Metadata::ArgumentNames, b.md_node(&names.collect::<Vec<_>>()));
        }
        Ok(())
    }

    fn argument(&self, ids: [Id; 2]) -> Result<Argument> {
        let decorations = || ids.iter().flat_map(|&id| self.decorations(id));
        let has = |kind| decorations().any(|decorated| decorated.kind == kind);
        let has_attribute = |attribute: Parameter| {
            decorations().any(|found| found.kind == Decoration::FuncParamAttr && found.operands == [attribute.0])
        };
        let mut ty = self.type_of(ids[0])?;
        let (address_space, access) = match ty.kind {
            TypeKind::Pointer { storage, .. } => (self.address_space(storage)?, None),
            TypeKind::Image(Image { access, .. }) | TypeKind::Pipe { access: AccessQualifier(access) } => {
                (space::GLOBAL, Some(access))
            }
            _ => (space::PRIVATE, None),
        };
        if has_attribute(Parameter::ByVal) {
            ty = self.pointee(ty)?;
        }
        let qualifiers = [
            ("restrict", has_attribute(Parameter::NoAlias) || has(Decoration::Restrict)),
            ("volatile", has(Decoration::Volatile)),
            ("pipe", matches!(ty.kind, TypeKind::Pipe { .. })),
        ];
        Ok(Argument {
            address_space,
            access: access.map_or("none", |access| ACCESSES[access.min(2) as usize]),
            ty: self.type_name(ty, has_attribute(Parameter::Zext), NAMED_LEVELS),
            qualifiers: qualifiers
                .iter()
                .filter(|(_, holds)| *holds)
                .map(|(word, _)| *word)
                .collect::<Vec<_>>()
                .join(" "),
        })
    }

    /// The type in OpenCL C.
    fn type_name(&self, ty: TypeInfo<'a>, unsigned: bool, levels: u32) -> String {
        let inner = |id: Option<Id>| match id.and_then(|id| self.ty(id).ok()) {
            Some(inner) if levels > 0 => self.type_name(inner, unsigned, levels - 1),
            _ => "void".into(),
        };
        let sign = if unsigned { "u" } else { "" };
        match ty.kind {
            TypeKind::Bool => "bool".into(),
            TypeKind::Int { bits } => match Kind::Int(bits).scalar().opencl_name(unsigned).filter(|_| bits <= 64) {
                Some(name) => name,
                None => format!("{sign}int{bits}_t"),
            },
            TypeKind::Float { encoding: Some(FPEncoding::BFloat16KHR), .. } => "bfloat".into(),
            TypeKind::Float { bits, .. } => {
                Kind::Float(bits).scalar().opencl_name(false).unwrap_or_else(|| format!("float{bits}_t"))
            }
            TypeKind::Vector { element, count } => format!("{}{count}", inner(Some(element))),
            TypeKind::Array { element, count } => format!("{}[{count}]", inner(Some(element))),
            TypeKind::Pointer { pointee, .. } => format!("{}*", inner(pointee)),
            TypeKind::Struct { .. } => record_name(self.name(ty.id).unwrap_or(b"struct")),
            TypeKind::Opaque { name } => record_name(name),
            TypeKind::Image(image) => image.type_name(),
            TypeKind::Pipe { .. } => "pipe".into(),
            TypeKind::Handle(op) if let Kind::Opaque(opaque) = Kind::of_opaque(op, &[]) => opaque.names().1.into(),
            _ => "void".into(),
        }
    }
}

fn record_name(name: &[u8]) -> String {
    let name = String::from_utf8_lossy(&name[..name.len().min(NAME_BYTES)]);
    match name.split_once('.') {
        Some((keyword @ ("struct" | "union" | "class"), tag)) => format!("{keyword} {tag}"),
        _ => name.into_owned(),
    }
}

/// Splits `a,pair<b,c>,` at the commas that end its items.
fn split_list(list: &[u8]) -> Vec<&[u8]> {
    let mut depth = 0i32;
    let mut items: Vec<_> = list
        .split(|&byte| {
            depth += i32::from(b"<([".contains(&byte)) - i32::from(b">)]".contains(&byte));
            byte == b',' && depth == 0
        })
        .collect();
    items.pop();
    items
}
