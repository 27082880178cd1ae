//! The decorations that the core leaves.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};
use spivot_common::conventions::vendors::{
    ACCESS_ANNOTATION, ATTRIBUTES, DSP_METADATA, MAX_ERROR_ATTRIBUTE, METADATA, VOLATILE_ATTRIBUTE, float_control,
};
use spivot_common::conventions::{Metadata, llvm_side};
use spivot_common::spirv::binary::Id;
use spivot_common::spirv::{
    Decoration, FPDenormMode, FPOperationMode, FunctionParameterAttribute, InstructionClass, Op,
};
use spivot_common::{Error, Result};
use spivot_llvm::builder::Builder;
use spivot_llvm::ir::{Attribute, Value};
use spivot_llvm::metadata::NodeId;

use super::annotations::Annotated;
use super::arguments::{Argument, node};
use super::{ModuleReader, TypeKind, aliasing, annotations};
use crate::layout::{Decorated, Layout};

/// What the core translates, wherever it stands.
const CORE: &[Decoration] = &[
    Decoration::LinkageAttributes,
    Decoration::Constant,
    Decoration::SpecId,
    Decoration::BuiltIn,
    Decoration::CPacked,
    Decoration::NoSignedWrap,
    Decoration::NoUnsignedWrap,
    Decoration::FPFastMathMode,
    Decoration::FPRoundingMode,
    Decoration::SaturatedConversion,
    Decoration::SaturatedToLargestFloat8NormalConversionEXT,
    Decoration::SideEffectsINTEL,
    Decoration::ArgumentAttributeINTEL,
    Decoration::FuncParamAttr,
];
const ALIGNMENTS: &[Decoration] = &[Decoration::Alignment, Decoration::AlignmentId];
const CORE_ON_PARAMETERS: &[Decoration] = &[Decoration::Restrict];

/// What a decoration is on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Value(Value),
    /// The function, and the parameter's position.
    Parameter(Value, usize),
}

/// The nodes of `!spirv.Decorations` and `!spirv.ParameterDecorations`, until all of a holder's are known.
#[derive(Clone, Default)]
pub struct Lists {
    nodes: IndexMap<Holder, Vec<NodeId>, FxBuildHasher>,
    seen: FxHashSet<(Holder, NodeId)>,
    /// The functions that have decorated parameters, with the number of each one's parameters.
    with_decorated_parameters: IndexMap<Value, usize, FxBuildHasher>,
}

impl Lists {
    pub fn attach(mut self, b: &Builder) {
        for (function, count) in self.with_decorated_parameters {
            let list =
                |index| b.md_node(&self.nodes.swap_remove(&Holder::Parameter(function, index)).unwrap_or_default());
            b.attach(function, Metadata::ParameterDecorations, b.md_node(&(0..count).map(list).collect::<Vec<_>>()));
        }
        for (holder, nodes) in self.nodes {
            if let Holder::Value(value) = holder {
                b.attach(value, Metadata::Decorations, b.md_node(&nodes));
            }
        }
    }
}

/// Runs for every global variable and function, and for each decorated result in a function, just after it is made.
/// `local` collects the decorations of a value that a function owns.
pub fn decorate<'a>(
    reader: &mut ModuleReader<'_, 'a>,
    id: Id,
    value: Value,
    mut local: Option<&mut Lists>,
) -> Result<()> {
    // The name of a conversion says its rounding. That of a division or a square root is metadata.
    let layout = reader.layout;
    let is_rounded = |one: &Decorated| {
        one.kind == Decoration::FPRoundingMode
            && layout.definition(id).is_ok_and(|inst| !inst.op.is_of(InstructionClass::Conversion))
    };
    // LLVM's flags cannot say that an instruction declines its kernel's defaults.
    let has_defaults = reader.state.has_default_flags;
    let declines = |one: &Decorated| has_defaults && one.kind == Decoration::FPFastMathMode && one.operands == [0];
    let is_left =
        |one: &&Decorated| one.member.is_none() && (!CORE.contains(&one.kind) || is_rounded(one) || declines(one));
    let mut rest = reader.decorations(id).iter().filter(is_left).peekable();
    if rest.peek().is_none() {
        return Ok(());
    }
    let op = reader.definition(id)?.op;
    let is_variable = matches!(
        op,
        Op::Variable | Op::UntypedVariableKHR | Op::VariableLengthArrayINTEL | Op::UntypedVariableLengthArrayINTEL
    );
    let annotated = match op {
        _ if reader.layout.entry(id).block == 0 => Some(Annotated::Global),
        _ if is_variable => Some(Annotated::Local),
        Op::Phi => None,
        _ => matches!(reader.type_of(id)?.kind, TypeKind::Pointer { .. }).then_some(Annotated::Pointer),
    };
    for decorated in rest.filter(|one| !(is_variable && ALIGNMENTS.contains(&one.kind))) {
        match decorated.kind {
            Decoration::AliasScopeINTEL => aliasing::memory_access(reader, value, Some(decorated.operand(0)?), None)?,
            Decoration::NoAliasINTEL => aliasing::memory_access(reader, value, None, Some(decorated.operand(0)?))?,
            _ => carry(reader, decorated, Holder::Value(value), annotated, local.as_deref_mut())?,
        }
    }
    if op == Op::Function {
        float_control(reader, id, value);
    }
    if [Decoration::VectorComputeVariableINTEL, Decoration::Volatile]
        .iter()
        .all(|&kind| reader.decoration(id, kind).is_some())
    {
        reader.builder.add_attribute(value, Attribute::text(VOLATILE_ATTRIBUTE.as_bytes(), b""));
    }
    max_error(reader, id, op, value)
}

/// Tells whether a decorated result in a function may turn out to be a global, as a copy or a cast of one does.
pub fn may_decorate_globals(layout: &Layout) -> bool {
    let is_new_value = |op: Op| {
        matches!(op, Op::Variable | Op::UntypedVariableKHR | Op::FunctionParameter | Op::FunctionCall)
            || op.is_of(InstructionClass::Arithmetic)
    };
    let mut carried = layout.all_decorations().iter().filter(|one| !CORE.contains(&one.kind));
    carried.any(|one| {
        layout.entry(one.target).block != 0 && !layout.definition(one.target).is_ok_and(|inst| is_new_value(inst.op))
    })
}

/// LLVM's struct types hold no metadata, so the decorations of a member go on each pointer to it.
pub fn decorate_member<'a>(
    reader: &mut ModuleReader<'_, 'a>,
    structure: Id,
    member: u32,
    pointer: Value,
) -> Result<()> {
    let decorations = reader.decorations(structure);
    reader.state.budget.spend(decorations.len() as u64 / 16)?;
    for decorated in decorations.iter().filter(|one| one.member == Some(member)).collect::<Vec<_>>() {
        if let Some(text) = annotations::text_of(decorated.kind, &arguments(reader, decorated)?) {
            annotations::annotate(reader, pointer, Annotated::Pointer, text)?;
        }
    }
    Ok(())
}

/// Runs for every function, and again for a kernel with the parameters of a wrapper that was dropped.
pub fn decorate_parameters<'a>(reader: &mut ModuleReader<'_, 'a>, parameters: &[Id], function: Value) -> Result<()> {
    let is_runtime_aligned = |one: &Decorated| {
        one.kind == Decoration::FuncParamAttr && one.operands == [FunctionParameterAttribute::RuntimeAlignedALTERA.0]
    };
    let is_left = |one: &&Decorated| {
        is_runtime_aligned(one) || ![CORE, ALIGNMENTS, CORE_ON_PARAMETERS].iter().any(|set| set.contains(&one.kind))
    };
    let (b, layout) = (reader.builder, reader.layout);
    if !parameters.iter().any(|&id| layout.decorations(id).iter().any(|one| is_left(&one))) {
        return Ok(());
    }
    reader.state.global_decorations.with_decorated_parameters.insert(function, parameters.len());
    for (index, &id) in parameters.iter().enumerate() {
        let parameter = Holder::Parameter(function, index);
        layout.decorations(id).iter().filter(is_left).try_for_each(|one| carry(reader, one, parameter, None, None))?;
    }

    let location = |&id: &Id| layout.decoration(id, Decoration::BufferLocationALTERA)?.operands.first().copied();
    if parameters.iter().any(|id| location(id).is_some()) {
        let locations: Vec<u32> = parameters.iter().map(|id| location(id).unwrap_or(u32::MAX)).collect();
        b.attach(function, Metadata::ArgumentBufferLocations, b.md_numbers(&locations));
    }
    let aligned: Vec<bool> =
        parameters.iter().map(|&id| layout.decorations(id).iter().any(is_runtime_aligned)).collect();
    if aligned.contains(&true) {
        let flags = aligned.into_iter().map(|flag| b.md_constant(b.const_bool(flag)));
        b.attach(function, Metadata::ArgumentsRuntimeAligned, b.md_node(&flags.collect::<Result<Vec<_>, _>>()?));
    }
    Ok(())
}

fn arguments<'a>(reader: &mut ModuleReader<'_, 'a>, decorated: &Decorated<'a>) -> Result<Vec<Argument<'a>>> {
    let specs = decorated.kind.info().map_or(&[][..], |info| info.parameters());
    super::arguments::arguments(reader, specs, decorated.operands)
        .map_err(|error| error.at_word(decorated.offset as usize, "OpDecorate"))
}

fn carry<'a>(
    reader: &mut ModuleReader<'_, 'a>,
    decorated: &Decorated<'a>,
    holder: Holder,
    annotated: Option<Annotated>,
    local: Option<&mut Lists>,
) -> Result<()> {
    let (b, kind) = (reader.builder, decorated.kind);
    if kind == Decoration::ConditionalINTEL {
        return Err(
            Error::unsupported("the module holds function variants").with_help("choose a variant before reading it")
        );
    }
    let arguments = arguments(reader, decorated)?;
    let numbered = node(reader, &[b.md_i32(kind.0)], &arguments)?;
    let (Holder::Value(value) | Holder::Parameter(value, _)) = holder;
    let lists = local.unwrap_or(&mut reader.state.global_decorations);
    if !lists.seen.insert((holder, numbered)) {
        return Ok(());
    }
    // The decorations that a load-store unit's annotation stands for are here already, and must not be said twice.
    let text = annotations::text_of(kind, &arguments).filter(|text| !text.starts_with(ACCESS_ANNOTATION.as_bytes()));
    if let Some((annotated, text)) = annotated.zip(text) {
        return annotations::annotate(reader, value, annotated, text);
    }
    lists.nodes.entry(holder).or_default().push(numbered);
    let attribute = llvm_side(ATTRIBUTES, kind)
        .map(|name| Attribute::text(name.as_bytes(), &arguments.first().map_or(Vec::new(), |first| first.text())));
    if let Holder::Parameter(function, index) = holder {
        if let Some(attribute) = attribute {
            b.add_parameter_attribute(function, index, attribute);
        }
    } else if let Some(attribute) = attribute {
        b.add_attribute(value, attribute);
    } else if let Some(name) = llvm_side(METADATA, kind) {
        b.attach(value, name, if arguments.is_empty() { b.md_numbers(&[1]) } else { node(reader, &[], &arguments)? });
    } else if kind == Decoration::MathOpDSPModeALTERA {
        for (name, argument) in DSP_METADATA.into_iter().zip(arguments) {
            b.attach(value, name, node(reader, &[], &[argument])?);
        }
    }
    Ok(())
}

/// LLVM accepts `!fpmath` only with a positive bound, on a floating-point result.
fn max_error<'a>(reader: &mut ModuleReader<'_, 'a>, id: Id, op: Op, value: Value) -> Result<()> {
    let Some(decorated) = reader.decoration(id, Decoration::FPMaxErrorDecorationINTEL) else { return Ok(()) };
    let (b, bound) = (reader.builder, f32::from_bits(decorated.operand(0)?));
    if op == Op::ExtInst {
        b.add_attribute(value, Attribute::text(MAX_ERROR_ATTRIBUTE.as_bytes(), &Argument::Float(bound).text()));
    } else if matches!(op, Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::FRem) && bound > 0.0 && bound.is_finite() {
        b.attach(value, Metadata::MaxError, node(reader, &[], &[Argument::Float(bound)])?);
    }
    Ok(())
}

fn float_control<'a>(reader: &ModuleReader<'_, 'a>, id: Id, function: Value) {
    let bits = reader.decorations(id).iter().filter_map(|one| match (one.kind, one.operands) {
        (Decoration::FunctionRoundingModeINTEL, &[_, mode]) => {
            let bits = float_control::ROUNDINGS.iter().position(|row| row.1 == mode)?;
            Some((bits as u32) << float_control::ROUNDING_SHIFT)
        }
        (Decoration::FunctionDenormModeINTEL, &[width, mode]) => {
            let (_, bit) = float_control::KEEP_SUBNORMALS.into_iter().find(|row| row.0 == width)?;
            Some(if mode == FPDenormMode::Preserve.0 { bit } else { 0 })
        }
        (Decoration::FunctionFloatingPointModeINTEL, &[_, mode]) => {
            Some(if mode == FPOperationMode::ALT.0 { float_control::ALTERNATIVE } else { 0 })
        }
        _ => None,
    });
    if let Some(register) = bits.reduce(|all, bits| all | bits) {
        let attribute = Attribute::text(float_control::ATTRIBUTE.as_bytes(), register.to_string().as_bytes());
        reader.builder.add_attribute(function, attribute);
    }
}
