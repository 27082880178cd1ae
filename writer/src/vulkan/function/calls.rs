//! Calls of functions and of primitives.

use spivot_common::consumer::vulkan::{FMA, Feature};
use spivot_common::spirv::grammar::Category;
use spivot_common::spirv::{BuiltIn, GroupOperation, Op, OperandKind, Scope};
use spivot_llvm::ir::{Call, Instruction, TypeId, display};
use spivot_passes::for_vulkan::{Primitive, Spaces, Tag, glsl};

use super::{Body, arguments, result_type};
use crate::vulkan::instance::{Global, Setting, Told, builtin_lanes};
use crate::vulkan::numbers::{Lane, Lanes, Scalar, WORD};

impl Body<'_> {
    pub(super) fn call(&self, instruction: &Instruction, call: Call) -> Lanes {
        let (w, ty, given) = (self.w, instruction.ty, call.arguments);
        let Some(callee) = self.module.direct_callee(call.callee) else { return self.refuse("an indirect call", ty) };
        let one = |lane| Lanes::from_slice(&[lane]);
        let Some(primitive) = self.program.primitives[callee] else {
            let Some(instance) = &self.writer.instances[callee] else {
                return self.refuse(&format!("`{}`", display(&self.module.functions[callee].name)), ty);
            };
            let lanes: Vec<_> = given.iter().flat_map(|&argument| self.lanes(argument)).collect();
            let operands = [&[instance.id], &arguments(w, &lanes)[..]].concat();
            return w.unpack(
                w.value(Op::FunctionCall, result_type(self.writer, ty), &operands),
                &self.writer.layout(ty).scalars,
            );
        };
        let operands = || given.iter().map(|&argument| self.lanes(argument)).collect::<Vec<_>>();
        let number = |index: usize| self.module.integer(given[index]).unwrap_or(0) as u32;
        match primitive {
            Primitive::EachLane(op) => self.each_lane(ty, &operands(), |lanes| {
                let result = self.instruction_of_spirv(op, ty, 1, lanes.chunks(1));
                if op == Op::FmaKHR { one(self.exact(result[0], instruction.flags)) } else { result }
            }),
            Primitive::Whole(op) => self.instruction_of_spirv(
                op,
                ty,
                self.writer.layout(ty).scalars.len(),
                operands().iter().map(|it| &it[..]),
            ),
            Primitive::Glsl(number) => self.each_lane(ty, &operands(), |lanes| {
                let operands = [&[w.text(Op::ExtInstImport, b"GLSL.std.450"), number], &w.ids(lanes)[..]].concat();
                let result = Lane::new(lanes[0].ty, w.value(Op::ExtInst, w.ty(lanes[0].ty), &operands));
                one(if number == glsl::FMA { self.exact(result, instruction.flags) } else { result })
            }),
            Primitive::Atomic(op) => self.atomic(op, ty, given[0], &given[1..]),
            Primitive::Input(builtin) => one(self.input(builtin, number(0))),
            Primitive::TagOf => one(match self.spaces(given[0]) {
                Spaces::PRIVATE => Lane::word(Tag::Private as u32),
                Spaces::LOCAL => Lane::word(Tag::Local as u32),
                Spaces::GLOBAL => Lane::word(0),
                _ => self.tag(self.lane(given[0])),
            }),
            Primitive::PrintBuffer => one(self.told(Told::PrintBuffer)),
            Primitive::Image { op, is_unsigned } => self.image_instruction(op, is_unsigned, ty, given),
            Primitive::Sampler => one(Self::literal_sampler(number(0))),
            Primitive::SpecConstant => {
                let value = self.writer.spec_constant(number(0), self.lane(given[1]));
                one(if let Scalar::Int(_) = value.ty { w.cut(value) } else { value })
            }
        }
    }

    /// Runs `work` on each lane of the operands, and once for an instruction without a result.
    fn each_lane(&self, result: TypeId, operands: &[Lanes], work: impl Fn(&[Lane]) -> Lanes) -> Lanes {
        let lanes = |index: usize| operands.iter().map(|operand| operand[index % operand.len()]).collect::<Lanes>();
        (0..self.module.types.lanes(result).unwrap_or(1)).flat_map(|index| work(&lanes(index as usize))).collect()
    }

    /// Writes an instruction whose result has so many lanes. The grammar tells which operands are literals.
    fn instruction_of_spirv<'o>(
        &self,
        op: Op,
        ty: TypeId,
        count: usize,
        operands: impl Iterator<Item = &'o [Lane]>,
    ) -> Lanes {
        let (w, info, scalar) = (self.w, op.info().expect("the passes use known instructions"), self.scalar(ty));
        let is_on_groups = info.name().starts_with("Group");
        let mut words = Vec::new();
        for (spec, lanes) in info.operands().iter().zip(operands) {
            let known = lanes[0].known().unwrap_or(0) as u32;
            match (op, spec.kind) {
                (_, OperandKind::GroupOperation) if known == GroupOperation::ClusteredReduce.0 => {
                    w.need(Feature::Clusters)
                }
                (Op::ReadClockKHR, _) if known == Scope::Device.0 => w.need(Feature::DeviceClock),
                (Op::ReadClockKHR, _) => w.need(Feature::SubGroupClock),
                (Op::FmaKHR, _) => w.need(Feature::for_width(FMA, scalar.bits())),
                (_, OperandKind::IdScope) if known == Scope::Subgroup.0 => w.need(Feature::SubGroups),
                _ if is_on_groups && matches!(lanes[0].ty, Scalar::Int(33..) | Scalar::Float(16)) => {
                    w.need(Feature::SubGroupTypes)
                }
                _ => {}
            }
            words.push(if spec.kind.category() == Category::Id { w.pack(lanes) } else { known });
        }
        let capability = info.needs.capabilities().first().copied().filter(|_| is_on_groups);
        if let Some(&feature) =
            Feature::ALL.iter().find(|it| capability.is_some() && it.info().capability == capability)
        {
            w.need(feature);
        }
        if ty == TypeId::VOID {
            w.act(op, &words);
            return Lanes::new();
        }
        w.unpack(w.value(op, w.vector_type(w.ty(scalar), count), &words), &vec![scalar; count])
    }

    pub(super) fn input(&self, builtin: BuiltIn, lane: u32) -> Lane {
        let w = self.w;
        let builtin = match builtin {
            BuiltIn::WorkgroupSize => return self.writer.setting(Setting::WorkGroupSize(lane)),
            BuiltIn::WorkDim => return self.writer.setting(Setting::Dimensions),
            BuiltIn::GlobalOffset => return self.told(Told::GlobalOffset(lane)),
            // OpenCL's size is that of this sub-group, and Vulkan's that of a full one.
            BuiltIn::SubgroupSize => return self.told(Told::SubGroupSize),
            BuiltIn::SubgroupMaxSize => BuiltIn::SubgroupSize,
            other => other,
        };
        let count = builtin_lanes(builtin);
        if count != 3 && builtin != BuiltIn::LocalInvocationIndex {
            w.need(if count == 4 { Feature::Ballot } else { Feature::SubGroups });
        }
        let whole = w.value(Op::Load, w.vector_type(w.ty(WORD), count), &[self.global(Global::Builtin(builtin))]);
        Lane::new(WORD, if count == 1 { whole } else { w.value(Op::CompositeExtract, w.ty(WORD), &[whole, lane]) })
    }
}
