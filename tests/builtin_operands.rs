//! Every builtin, called with every kind of type in every place, gives a valid module or a refusal.
//!
//! Random calls find signatures that a builtin takes. Each place of those then gets each kind in turn.
//! `SPIVOT_SEEDS` says how many random calls each builtin gets.

use std::collections::BTreeSet;

use spivot::{ErrorKind, WriteOptions};
use spivot_common::registry::{self, Friendly, Instruction};
use spivot_common::spirv::grammar::{OPENCL_STD, Quantifier};
use spivot_common::spirv::{ClOp, Op, OperandKind};
use spivot_llvm::Release;
use spivot_llvm::bitcode::write::encode;
use spivot_llvm::builder::{Builder, FunctionSpec};
use spivot_llvm::ir::{Convention, Float, Linkage, TypeId, Value};
use spivot_testing::tools::validate;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Void,
    Constant(u32),
    Int(u32, u32),
    Real(u32, u32),
    BFloat,
    Pointer(u32),
    Struct,
    Array,
    Function,
    Image,
    Sampler,
    Event,
}

use Kind::*;

const KINDS: [Kind; 20] = [
    Void,
    Constant(2),
    Constant(77),
    Int(1, 1),
    Int(8, 1),
    Int(32, 1),
    Int(64, 1),
    Int(32, 4),
    Real(32, 1),
    Real(32, 4),
    BFloat,
    Pointer(1),
    Pointer(2),
    Pointer(4),
    Struct,
    Array,
    Function,
    Image,
    Sampler,
    Event,
];

/// Names that the manual spells with placeholders.
const MORE_NAMES: &str = "convert_int convert_float4_rte vload4 vstore4 vload_half vstore_half4 atomic_add atomic_cmpxchg \
    atomic_fetch_add_explicit work_group_reduce_add sub_group_broadcast sub_group_scan_inclusive_max read_imagef";

/// This leaves out the drafts that these calls could reach, since spirv-val does not know them.
const EXTENSIONS: &str = "+all,-SPV_INTEL_sigmoid,-SPV_INTEL_bfloat16_arithmetic";

/// The result, then the arguments.
type Signature = Vec<Kind>;

fn type_of(b: &Builder, kind: Kind) -> TypeId {
    let lanes = |scalar, lanes| if lanes == 1 { scalar } else { b.vector_type(scalar, lanes).unwrap() };
    match kind {
        Void => TypeId::VOID,
        Constant(_) => TypeId::I32,
        Int(bits, count) => lanes(b.int_type(bits).unwrap(), count),
        Real(_, count) => lanes(b.float_type(Float::Single), count),
        BFloat => b.float_type(Float::BFloat),
        Pointer(space) => b.pointer_type(space),
        Function => b.pointer_type(0),
        Struct => b.struct_type(None, &[TypeId::I32; 2], false).unwrap(),
        Array => b.array_type(TypeId::I64, 2).unwrap(),
        Image => b.target_type("spirv.Image", &[TypeId::VOID], &[1, 0, 0, 0, 0, 0, 0]),
        Sampler => b.target_type("spirv.Sampler", &[], &[]),
        Event => b.target_type("spirv.Event", &[], &[]),
    }
}

/// A module with one caller for each signature.
fn bitcode(name: &str, signatures: &[Signature]) -> Vec<u8> {
    let b = Builder::default();
    b.set_target("spir64", "").unwrap();
    let add = |name: &str, result, parameters: &[TypeId]| {
        let signature = b.function_type(result, parameters, false).unwrap();
        let (linkage, convention) = (Linkage::External, Convention::SPIR_FUNCTION);
        (
            b.add_function(&FunctionSpec { name: name.as_bytes(), signature, linkage, space: 0, convention }).unwrap(),
            signature,
        )
    };
    let (builtin, _) = add(name, TypeId::VOID, &[]);
    let (other, _) = add("other", TypeId::VOID, &[]);
    for (index, kinds) in signatures.iter().enumerate() {
        let types: Vec<_> = kinds.iter().map(|&kind| type_of(&b, kind)).collect();
        let (caller, signature) = add(&format!("caller{index}"), types[0], &types[1..]);
        let argument = |(index, &kind)| match kind {
            Constant(number) => b.const_i32(number),
            Function => other,
            _ => Value::Parameter(index),
        };
        b.open_function(b.function_of(caller).unwrap(), 2);
        b.move_to_end(b.append_block().unwrap());
        let arguments: Vec<_> = (0..).zip(&kinds[1..]).map(argument).collect();
        let result = b.call_as(signature, Convention::SPIR_FUNCTION, builtin, &arguments).unwrap();
        b.ret((kinds[0] != Void).then_some(result)).unwrap();
        b.close_function();
    }
    encode(&b.finish(), Release::CURRENT, 1)
}

/// The operands that the grammar asks for, or `None` for a name of OpenCL C.
fn operand_kinds(name: &str) -> Option<Vec<OperandKind>> {
    let Friendly::Instruction(instruction, _) = Friendly::of(name)? else { return None };
    Some(
        instruction.operands().iter().filter(|spec| spec.quantifier == Quantifier::One).map(|spec| spec.kind).collect(),
    )
}

fn random_signature(random: &mut fastrand::Rng, operands: Option<&[OperandKind]>) -> Signature {
    let main =
        random.choice([Int(32, 1), Int(32, 1), Real(32, 1), Int(32, 4), Real(32, 4), Int(1, 1), Pointer(1)]).unwrap();
    let count = operands.map_or_else(|| random.usize(0..5), <[_]>::len) + usize::from(random.u8(..8) == 0);
    let mut signature = vec![random.choice([main, main, main, Void, Void, Int(1, 1), Int(32, 1), Struct]).unwrap()];
    signature.extend((0..count).map(|index| match operands.and_then(|kinds| kinds.get(index)) {
        Some(OperandKind::IdScope) => Constant(3),
        Some(OperandKind::IdRef) | None if random.u8(..12) == 0 => random.choice(&KINDS[1..]).copied().unwrap(),
        Some(OperandKind::IdRef) | None => random.choice([main, main, main, main, Int(32, 1), Pointer(1)]).unwrap(),
        Some(_) => Constant(0),
    }));
    signature
}

struct Checker {
    options: WriteOptions,
    folder: tempfile::TempDir,
    faults: Vec<String>,
    accepted: usize,
}

impl Checker {
    fn write(&mut self, name: &str, signatures: &[Signature]) -> Option<Vec<u8>> {
        match spivot::write(&bitcode(name, signatures), &self.options) {
            Ok(translation) => return Some(translation.into_bytes()),
            Err(error) if error.kind() == ErrorKind::Internal => {
                self.faults.push(format!("{name} {signatures:?}: {}", error.message()));
            }
            Err(_) => {}
        }
        None
    }

    fn complaint(&mut self, name: &str, signatures: &[Signature]) -> Option<String> {
        let path = self.folder.path().join("module.spv");
        std::fs::write(&path, self.write(name, signatures)?).unwrap();
        validate(&path).err().map(|failure| format!("{failure:?}"))
    }

    fn check(&mut self, name: &str, samples: usize) {
        let (mut random, operands) = (fastrand::Rng::with_seed(name.len() as u64), operand_kinds(name));
        let tried: BTreeSet<_> = (0..samples).map(|_| random_signature(&mut random, operands.as_deref())).collect();
        let mut taken: Vec<_> =
            tried.into_iter().filter(|one| self.write(name, std::slice::from_ref(one)).is_some()).collect();
        random.shuffle(&mut taken);
        let bases: Vec<_> = taken.iter().take(samples.div_ceil(32)).cloned().collect();
        for base in bases {
            for (place, kind) in (0..base.len().min(7)).flat_map(|place| KINDS.map(|kind| (place, kind))) {
                let mut changed = [base.clone()];
                changed[0][place] = kind;
                if (kind != Void || place == 0) && self.write(name, &changed).is_some() {
                    taken.extend(changed);
                }
            }
        }
        self.accepted += taken.len();
        let mut suspects = &taken[..];
        if suspects.is_empty() || self.complaint(name, suspects).is_none() {
            return;
        }
        while suspects.len() > 1 {
            let (front, back) = suspects.split_at(suspects.len() / 2);
            suspects = if self.complaint(name, front).is_some() { front } else { back };
        }
        let complaint = self.complaint(name, suspects).unwrap_or_default();
        self.faults.push(format!("{name} {suspects:?}: {complaint}"));
    }
}

fn check(names: impl IntoIterator<Item = String>, least_accepted: usize) {
    let samples = std::env::var("SPIVOT_SEEDS").map_or(24, |count| count.parse().unwrap());
    let options = WriteOptions::new().extensions(EXTENSIONS).unwrap().threads(1);
    let mut checker = Checker { options, folder: tempfile::tempdir().unwrap(), faults: Vec::new(), accepted: 0 };
    names.into_iter().for_each(|name| checker.check(&name, samples));
    assert!(checker.faults.is_empty(), "{}", checker.faults.join("\n"));
    assert!(checker.accepted >= least_accepted, "only {} calls were translated", checker.accepted);
}

#[test]
fn instructions_by_their_friendly_names() {
    // spirv-val refuses every use of a function by this one.
    let is_instruction = |name: &String| {
        matches!(Friendly::of(name), Some(Friendly::Instruction(Instruction::Core(_), _)))
            && !name.contains("TaskSequenceCreate")
    };
    check(
        (0..7000)
            .map(Op)
            .filter(|op| op.info().is_some())
            .map(|op| format!("{op:?}").replacen("Op", "__spirv_", 1))
            .filter(is_instruction),
        1000,
    );
}

#[test]
fn extended_instructions_by_their_friendly_names() {
    check(
        (0..256)
            .filter(|&number| OPENCL_STD.get(number).is_some())
            .map(|number| format!("__spirv_ocl_{:?}", ClOp(number))),
        200,
    );
}

#[test]
fn functions_of_opencl_c() {
    let manual = registry::manual();
    let words = manual
        .split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_')
        .chain(MORE_NAMES.split_whitespace());
    let names: BTreeSet<_> = words.filter(|word| registry::is_opencl_name(word)).collect();
    check(names.into_iter().map(|name| format!("_Z{}{name}i", name.len())), 200);
}
