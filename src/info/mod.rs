//! What a SPIR-V module offers, and what it needs of a driver.

mod print;
mod vulkan;

use std::collections::HashMap;

use spivot_common::consumer::{demands, least_environment};
use spivot_common::conventions::reflection;
use spivot_common::spirv::binary::{Binary, Id, Instruction};
use spivot_common::spirv::limits::Budget;
use spivot_common::spirv::{Decoration, LinkageType, Op, OperandKind as Kind, StorageClass};

use crate::Result;

/// A type's name stops growing here, however deep the type is.
const MAX_TYPE_NAME: usize = 120;

/// The result of [`info()`](crate::info()). Names are spelt as in the SPIR-V specification, and in the module's order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Info {
    /// Such as `1.2`.
    pub version: String,
    /// Such as `Physical64`.
    pub addressing_model: String,
    /// Such as `OpenCL`.
    pub memory_model: String,
    /// The earliest environment that may accept the module, such as `opencl1.2` or `vulkan1.2`. `None` if all refuse it.
    pub environment: Option<String>,
    /// The optional features that a device must have, by OpenCL's or Vulkan's names.
    pub features: Vec<String>,
    /// Why there is no [`Self::environment`].
    pub broken_rule: Option<String>,
    /// The capabilities that a driver must have.
    pub capabilities: Vec<String>,
    /// The extensions that a driver must have.
    pub extensions: Vec<String>,
    /// The extended instruction sets that the module imports.
    pub instruction_sets: Vec<String>,
    /// The entry points.
    pub kernels: Vec<Kernel>,
    /// The specialization constants that have a SpecId.
    pub spec_constants: Vec<SpecConstant>,
    /// The functions and variables that a driver or a linker must provide. Builtin variables are not among them.
    pub imports: Vec<Import>,
    /// What a Vulkan host must give every kernel, beside its arguments.
    pub resources: Vec<Placement>,
}

/// An entry point.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Kernel {
    /// The name by which a host finds it.
    pub name: String,
    /// What a host must set.
    pub arguments: Vec<Argument>,
    /// Each with its operands, such as `LocalSize 64 1 1`.
    pub execution_modes: Vec<String>,
    /// What a Vulkan host must tell this kernel about its images and samplers.
    pub resources: Vec<Placement>,
}

/// Where a Vulkan host puts something. `docs/vulkan.md` lists the kinds, and the fields that each has.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Placement {
    /// Such as `buffer`, `value`, `sampled_image` or `global_offset`.
    pub kind: String,
    /// The descriptor set.
    pub set: Option<u32>,
    /// The binding in that set.
    pub binding: Option<u32>,
    /// In bytes: in the uniform buffer of that binding, or without one in the push constants.
    pub offset: Option<u32>,
    /// In bytes.
    pub size: Option<u32>,
    /// The specialization constant that takes it.
    pub spec_id: Option<u32>,
    /// The number of the argument that it is about, a sampler's bits, or the bytes of `printf`'s buffer.
    pub value: Option<u32>,
    /// What a buffer of tables or variables holds at first.
    pub data: Vec<u8>,
}

/// An argument of a kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Argument {
    /// If the module has one for it.
    pub name: Option<String>,
    /// Such as `i32`, `global f32x4*` or `read_only image2D`. SPIR-V's integers have no sign. A Vulkan module has the source's spelling.
    pub type_name: String,
    /// Only a Vulkan module has one.
    pub placement: Option<Placement>,
}

/// A specialization constant.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SpecConstant {
    /// Its SpecId.
    pub id: u32,
    /// If the module has one for it.
    pub name: Option<String>,
    /// Such as `i1`, `i32` or `f64`.
    pub type_name: String,
    /// In bytes, as `clSetProgramSpecializationConstant` wants it.
    pub size: usize,
    /// The bits of its default value, at most the lowest 64.
    pub default_bits: u64,
}

/// A symbol that the module uses but does not define.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Import {
    /// Its linkage name.
    pub name: String,
    /// Otherwise it is a variable.
    pub is_function: bool,
}

/// All of [`inspect`], and the environment, which takes a second pass.
pub fn inspect_fully(bytes: &[u8]) -> Result<Info> {
    let (info, module) = (inspect(bytes)?, Binary::parse(bytes)?);
    if info.instruction_sets.iter().any(|set| set.starts_with(reflection::SET)) {
        return vulkan::complete(info, &module);
    }
    Ok(match least_environment(module.version(), &demands(&module)) {
        Ok((opencl, features)) => {
            let features = features.into_iter().map(|feature| feature.name().to_owned()).collect();
            Info { environment: Some(opencl.name().to_owned()), features, ..info }
        }
        Err(refusal) => Info { broken_rule: Some(refusal.message().to_owned()), ..info },
    })
}

pub fn inspect(bytes: &[u8]) -> Result<Info> {
    let module = Binary::parse(bytes)?;
    module.check_whole()?;
    let mut survey = Survey { budget: Budget::for_words(module.words().len()), ..Survey::default() };
    module.instructions().try_for_each(|instruction| survey.visit(instruction))?;
    let kernels = survey.entry_points.iter().map(|(id, name)| survey.kernel(*id, name)).collect::<Result<_>>()?;
    Ok(Info { version: module.version().to_string(), kernels, ..survey.info })
}

/// One pass suffices, because names and decorations come before what they describe.
#[derive(Default)]
struct Survey<'a> {
    info: Info,
    /// Pays for each copy of what the module says once.
    budget: Budget,
    entry_points: Vec<(Id, String)>,
    modes: HashMap<Id, Vec<Instruction<'a>>>,
    arguments: HashMap<Id, Vec<Argument>>,
    names: HashMap<Id, String>,
    decorations: HashMap<Id, Decorations>,
    type_names: HashMap<Id, String>,
    widths: HashMap<Id, u32>,
    constants: HashMap<Id, u32>,
    function: Id,
}

#[derive(Default)]
struct Decorations {
    spec_id: Option<u32>,
    import: Option<String>,
    is_builtin: bool,
}

fn string(instruction: &Instruction, index: usize) -> Result<String> {
    Ok(String::from_utf8_lossy(instruction.string(index)?.0).into_owned())
}

impl<'a> Survey<'a> {
    fn kernel(&self, id: Id, name: &str) -> Result<Kernel> {
        let arguments = self.arguments.get(&id).map_or(&[][..], Vec::as_slice);
        let modes = self.modes.get(&id).map_or(&[][..], Vec::as_slice);
        let bytes = |it: &Argument| it.name.as_ref().map_or(0, String::len) + it.type_name.len();
        let words = arguments.iter().map(|it| 3 + bytes(it) / 4).chain(modes.iter().map(|it| 1 + it.operands.len()));
        self.budget.spend(words.sum::<usize>() as u64)?;
        let execution_modes = modes.iter().map(|mode| self.describe_mode(mode)).collect();
        Ok(Kernel { name: name.to_owned(), arguments: arguments.to_vec(), execution_modes, resources: Vec::new() })
    }

    fn visit(&mut self, it: Instruction<'a>) -> Result<()> {
        self.budget.spend(self.names.get(&it.id).map_or(0, |name| name.len() as u64 / 4))?;
        let enumerant = |kind: Kind, index| it.operand(index).map(|value| kind.describe(value).into_owned());
        match it.op {
            Op::Capability => self.info.capabilities.push(enumerant(Kind::Capability, 0)?),
            Op::Extension => self.info.extensions.push(string(&it, 0)?),
            Op::ExtInstImport => self.info.instruction_sets.push(string(&it, 0)?),
            Op::MemoryModel => {
                self.info.addressing_model = enumerant(Kind::AddressingModel, 0)?;
                self.info.memory_model = enumerant(Kind::MemoryModel, 1)?;
            }
            Op::EntryPoint => self.entry_points.push((it.operand(1)?, string(&it, 2)?)),
            Op::ExecutionMode | Op::ExecutionModeId => self.modes.entry(it.operand(0)?).or_default().push(it),
            Op::Name => self.names.extend([(it.operand(0)?, string(&it, 1)?)]),
            Op::Decorate => self.decorate(&it)?,
            Op::GroupDecorate => {
                let ([group], targets) = it.split()?;
                let group = self.decorations.get(&group);
                let (spec_id, is_builtin) = group.map_or((None, false), |group| (group.spec_id, group.is_builtin));
                for target in targets {
                    let own = self.decorations.entry(*target).or_default();
                    own.spec_id = own.spec_id.or(spec_id);
                    own.is_builtin |= is_builtin;
                }
            }
            Op::Constant => self.constants.extend([(it.id, it.operand(0)?)]),
            Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse => self.spec_constant(&it),
            Op::Function | Op::Variable | Op::UntypedVariableKHR => self.symbol(&it),
            Op::FunctionParameter => {
                let argument = Argument {
                    name: self.names.get(&it.id).cloned(),
                    type_name: self.type_name(it.ty).into(),
                    placement: None,
                };
                self.arguments.entry(self.function).or_default().push(argument);
            }
            op if it.id != 0 && op.info().is_some_and(|info| info.name().starts_with("Type")) => self.declare_type(&it),
            _ => {}
        }
        Ok(())
    }

    fn decorate(&mut self, it: &Instruction) -> Result<()> {
        let ([target, decoration], _) = it.split()?;
        let decorations = self.decorations.entry(target).or_default();
        match Decoration(decoration) {
            Decoration::SpecId => decorations.spec_id = Some(it.operand(2)?),
            Decoration::BuiltIn => decorations.is_builtin = true,
            Decoration::LinkageAttributes if it.string(2)?.1 == [LinkageType::Import.0] => {
                decorations.import = Some(string(it, 2)?);
            }
            _ => {}
        }
        Ok(())
    }

    fn symbol(&mut self, it: &Instruction) {
        let is_function = it.op == Op::Function;
        if is_function {
            self.function = it.id;
        }
        if let Some(Decorations { import: Some(name), is_builtin: false, .. }) = self.decorations.remove(&it.id) {
            self.info.imports.push(Import { name, is_function });
        }
    }

    fn spec_constant(&mut self, it: &Instruction) {
        let Some(id) = self.decorations.get(&it.id).and_then(|decorations| decorations.spec_id) else { return };
        let literal = it.operands.iter().take(2).rev().fold(0, |high, &low| high << 32 | u64::from(low));
        self.info.spec_constants.push(SpecConstant {
            id,
            name: self.names.get(&it.id).cloned(),
            type_name: self.type_name(it.ty).into(),
            size: self.widths.get(&it.ty).map_or(1, |width| width.div_ceil(8) as usize),
            default_bits: if it.op == Op::SpecConstantTrue { 1 } else { literal },
        });
    }

    /// Only a pointer on a cycle has no name yet.
    fn type_name(&self, id: Id) -> &str {
        self.type_names.get(&id).map_or("pointer", String::as_str)
    }

    fn declare_type(&mut self, it: &Instruction) {
        if let (Op::TypeInt | Op::TypeFloat, Some(&width)) = (it.op, it.operands.first()) {
            self.widths.insert(it.id, width);
        }
        let name = match (it.op, it.operands) {
            (Op::TypeBool, _) => "i1".into(),
            (Op::TypeInt, [width, ..]) => format!("i{width}"),
            (Op::TypeFloat, [width]) => format!("f{width}"),
            (Op::TypeFloat, &[_, encoding]) => Kind::FPEncoding.describe(encoding).into_owned(),
            (Op::TypeVector, &[element, count]) => format!("{}x{count}", self.type_name(element)),
            (Op::TypeArray, &[element, length]) => format!("{}[{}]", self.type_name(element), self.constant(length)),
            (Op::TypePointer, &[class, pointee]) => format!("{} {}*", address_space(class), self.type_name(pointee)),
            (Op::TypeUntypedPointerKHR, &[class]) => format!("{} void*", address_space(class)),
            (Op::TypeStruct | Op::TypeOpaque, _) if self.names.contains_key(&it.id) => self.names[&it.id].clone(),
            (Op::TypeImage, &[_, dim, depth, arrayed, multisampled, _, _, access]) => {
                let traits = [(arrayed, "_array"), (multisampled, "_msaa"), (depth, "_depth")];
                let traits: String = traits.iter().filter(|(flag, _)| *flag == 1).map(|(_, name)| *name).collect();
                format!("{} image{}{traits}", access_qualifier(access), Kind::Dim.describe(dim))
            }
            (Op::TypePipe, &[access]) => format!("{} pipe", access_qualifier(access)),
            (op, _) => format!("{op:?}").trim_start_matches("OpType").to_lowercase(),
        };
        self.type_names.insert(it.id, if name.len() > MAX_TYPE_NAME { "...".into() } else { name });
    }

    /// A value that is not known until specialization shows as `?`.
    fn constant(&self, id: Id) -> String {
        self.constants.get(&id).map_or("?".into(), u32::to_string)
    }

    fn describe_mode(&self, it: &Instruction) -> String {
        let words = it.operands.iter().enumerate().skip(1).map(|(index, &word)| match index {
            1 => Kind::ExecutionMode.describe(word).into_owned(),
            _ if it.op == Op::ExecutionModeId => self.constant(word),
            _ => word.to_string(),
        });
        words.collect::<Vec<_>>().join(" ")
    }
}

fn address_space(class: u32) -> String {
    match StorageClass(class) {
        StorageClass::CrossWorkgroup => "global".into(),
        StorageClass::Workgroup => "local".into(),
        StorageClass::UniformConstant => "constant".into(),
        StorageClass::Function => "private".into(),
        StorageClass::Generic => "generic".into(),
        other => format!("{other:?}"),
    }
}

fn access_qualifier(access: u32) -> &'static str {
    ["read_only", "write_only"].get(access as usize).unwrap_or(&"read_write")
}
