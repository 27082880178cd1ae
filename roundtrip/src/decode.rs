//! Instructions whose literals are text, as an assembler takes them, and whose ids are still numbers.

use std::collections::HashMap;

use spivot_common::Result;
pub use spivot_common::spirv::binary::Id;
use spivot_common::spirv::binary::{self, Binary};
use spivot_common::spirv::grammar::{Category, ExtendedSet, OPENCL_DEBUG_INFO, OPENCL_STD, SHADER_DEBUG_INFO};
use spivot_common::spirv::{Op, OperandKind};

/// Operands of debug instructions that an assembler wants by name, and whose names the grammar tables lack.
const DEBUG_ENUMERANTS: [&str; 5] = ["Encoding", "Flags", "OpCode", "Tag", "Type Qualifier"];

#[derive(Clone)]
pub struct Instruction {
    pub op: Op,
    pub result_type: Option<Id>,
    pub result: Option<Id>,
    pub operands: Vec<Token>,
}

#[derive(Clone)]
pub enum Token {
    Id(Id),
    Text(String),
}

impl Token {
    pub fn id(&self) -> Option<Id> {
        match self {
            Self::Id(id) => Some(*id),
            Self::Text(_) => None,
        }
    }
}

impl Instruction {
    /// The ids that it uses, its type included.
    pub fn ids(&self) -> impl Iterator<Item = Id> {
        self.result_type.into_iter().chain(self.operands.iter().filter_map(Token::id))
    }

    /// Roughly its words.
    pub fn size(&self) -> u64 {
        let words = |operand: &Token| if let Token::Text(text) = operand { text.len().div_ceil(4) } else { 1 };
        2 + self.operands.iter().map(words).sum::<usize>() as u64
    }

    /// A word for what it declares: `Struct`, `Variable`, `DebugFunction`.
    pub fn stem(&self) -> String {
        match (self.op, self.op.info(), &self.operands[..]) {
            (Op::ExtInst | Op::ExtInstWithForwardRefsKHR, _, [_, Token::Text(name), ..]) => name.clone(),
            (_, Some(info), _) => info.name().trim_start_matches("Type").to_owned(),
            (op, None, _) => op.0.to_string(),
        }
    }
}

pub fn decode(module: &Binary) -> Result<Vec<Instruction>> {
    let mut decoder = Decoder::default();
    module.instructions().map(|instruction| decoder.instruction(instruction)).collect()
}

/// What earlier instructions have said that the shape of later ones depends on.
#[derive(Default)]
struct Decoder {
    sets: HashMap<Id, &'static ExtendedSet>,
    /// The width of each IEEE float type.
    floats: HashMap<Id, u32>,
    /// The words of each integer type, and of each value of one, that takes more than one.
    wide: HashMap<Id, usize>,
}

impl Decoder {
    fn instruction(&mut self, raw: binary::Instruction) -> Result<Instruction> {
        self.learn(raw)?;
        let mut operands = Vec::new();
        let extended = match (raw.op, raw.operands) {
            (Op::ExtInst | Op::ExtInstWithForwardRefsKHR, [set, number, ..]) => {
                self.sets.get(set).and_then(|known| Some((*set, *known, known.get(*number)?)))
            }
            _ => None,
        };
        let rest = match extended {
            Some((id, set, info)) => {
                operands.extend([Token::Id(id), Token::Text(info.name().to_owned())]);
                // All operands of a non-semantic instruction are ids, however many a producer adds.
                if std::ptr::eq(set, &SHADER_DEBUG_INFO) {
                    raw.decode(1)?.split_off(2)
                } else {
                    raw.decode_as(2, info.operands())?
                }
            }
            None => raw.decode(raw.operands.first().and_then(|selector| self.wide.get(selector)).map_or(1, |n| *n))?,
        };
        let specs = extended.map_or(&[][..], |(_, _, info)| info.operands());
        operands.extend(rest.iter().enumerate().map(|(index, operand)| match specs.get(index) {
            Some(spec) if !operand.is_id() && DEBUG_ENUMERANTS.contains(&spec.name()) => raw_word(operand.word()),
            _ => self.operand(raw.ty, operand),
        }));
        let present = |id| (id != 0).then_some(id);
        Ok(Instruction { op: raw.op, result_type: present(raw.ty), result: present(raw.id), operands })
    }

    fn learn(&mut self, raw: binary::Instruction) -> Result<()> {
        match (raw.op, raw.operands) {
            (Op::TypeFloat, &[width]) => self.floats.extend([(raw.id, width)]),
            (Op::TypeInt, &[width, _]) if width > 32 => self.wide.extend([(raw.id, width.div_ceil(32) as usize)]),
            (Op::ExtInstImport, _) => self.sets.extend(extended_set(raw.string(0)?.0).map(|set| (raw.id, set))),
            _ => self.wide.extend(self.wide.get(&raw.ty).map(|&words| (raw.id, words))),
        }
        Ok(())
    }

    fn operand(&self, result_type: Id, operand: &binary::Operand) -> Token {
        let word = operand.word();
        Token::Text(match (operand.kind, operand.kind.category()) {
            (_, Category::Id) => return Token::Id(word),
            (kind, Category::ValueEnum) if kind.enumerant(word).is_none() => return raw_word(word),
            (kind, Category::ValueEnum | Category::BitEnum) => kind.describe(word).into_owned(),
            (OperandKind::LiteralString, _) => quoted(operand.string().unwrap_or_default()),
            (OperandKind::LiteralContextDependentNumber, _) => number(self.floats.get(&result_type), operand.words),
            (OperandKind::LiteralFloat, _) => number(Some(&32), operand.words),
            (OperandKind::LiteralSpecConstantOpInteger, _) => {
                let info = u16::try_from(word).ok().and_then(|opcode| Op(opcode).info());
                info.map_or_else(|| word.to_string(), |info| info.name().to_owned())
            }
            _ => word.to_string(),
        })
    }
}

fn raw_word(word: u32) -> Token {
    Token::Text(format!("!{word}"))
}

fn extended_set(name: &[u8]) -> Option<&'static ExtendedSet> {
    match name {
        b"OpenCL.std" => Some(&OPENCL_STD),
        b"OpenCL.DebugInfo.100" | b"SPIRV.debug" => Some(&OPENCL_DEBUG_INFO),
        _ if name.starts_with(b"NonSemantic.Shader.DebugInfo.") => Some(&SHADER_DEBUG_INFO),
        _ => None,
    }
}

fn quoted(bytes: &[u8]) -> String {
    let chunks = bytes.utf8_chunks().map(|chunk| {
        format!("{}{}", chunk.valid().replace('\\', "\\\\").replace('"', "\\\""), chunk.invalid().escape_ascii())
    });
    format!("\"{}\"", chunks.collect::<String>())
}

/// What decimal digits cannot say exactly is given as raw words: `!0x7fc00000`.
fn number(float_width: Option<&u32>, words: &[u32]) -> String {
    let join = |low: u32, high: u32| u64::from(high) << 32 | u64::from(low);
    match (float_width, words) {
        (Some(32), &[bits]) if f32::from_bits(bits).is_normal() || bits == 0 => format!("{:?}", f32::from_bits(bits)),
        (Some(64), &[low, high]) if f64::from_bits(join(low, high)).is_normal() || low | high == 0 => {
            format!("{:?}", f64::from_bits(join(low, high)))
        }
        (None, &[word]) => word.to_string(),
        (None, &[low, high]) => join(low, high).to_string(),
        _ => words.iter().map(|word| format!("!{word:#x}")).collect::<Vec<_>>().join(" "),
    }
}
