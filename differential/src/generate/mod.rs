//! Generates programs that are free of undefined behaviour.
//!
//! A program is a few *steps*. Each applies one operation to inputs, constants and earlier results, and stores its
//! result. A step draws on a seed of its own, so a [`Recipe`] without some steps still yields the others.

mod atomics;
mod builder;
mod control;
mod data;
mod floats;
mod hidden;
mod host;
mod integers;
mod memory;
mod types;
mod vectors;
mod whole_program;

use std::ops::Range;

use builder::Builder;
use fastrand::Rng;
pub use host::{for_device, for_host};
use spivot_testing::opencl::Runtime;
use types::{Float, Type, Value};

/// How many sets of inputs each program runs on.
pub const ROWS: usize = 24;
const STEPS_PER_PROGRAM: usize = 5;

type Step = fn(&Builder) -> Value;

/// Each family of steps, as often as it should be drawn.
const FAMILIES: &[&[Step]] = &[
    integers::STEPS,
    integers::STEPS,
    integers::STEPS,
    floats::STEPS,
    floats::STEPS,
    vectors::STEPS,
    vectors::STEPS,
    memory::STEPS,
    memory::STEPS,
    control::STEPS,
    atomics::STEPS,
    whole_program::STEPS,
    hidden::STEPS,
];

/// A function `name(out, in)` with what it needs, and its inputs.
#[derive(Clone, Default)]
pub struct Program {
    pub name: String,
    pub text: String,
    /// Definitions for a second module, and their declarations for the first.
    pub library: String,
    pub imports: String,
    /// Each with its priority.
    pub constructors: Vec<(u32, String)>,
    /// [`ROWS`] lists of words, of one length.
    pub inputs: Vec<Vec<u32>>,
    /// The number of words that it may write.
    pub outputs: usize,
    pub observations: Vec<Observation>,
    pub operations: Vec<String>,
}

/// Output words whose value LLVM defines.
#[derive(Clone)]
pub struct Observation {
    pub words: Range<usize>,
    pub operation: String,
    pub ty: String,
}

/// All that determines a program.
#[derive(Clone)]
pub struct Recipe {
    pub seed: u64,
    palette: Palette,
    steps: Vec<(u64, Step)>,
}

impl Recipe {
    pub fn new(seed: u64) -> Recipe {
        let mut rng = Rng::with_seed(seed);
        let palette = Palette::new(&mut rng);
        let step = |_| {
            let family = FAMILIES[rng.usize(..FAMILIES.len())];
            (rng.u64(..), family[rng.usize(..family.len())])
        };
        Recipe { seed, palette, steps: (0..STEPS_PER_PROGRAM).map(step).collect() }
    }

    /// Keeps subnormal floats and doubles out of the arithmetic, for a runtime that flushes them.
    pub fn for_runtime(mut self, runtime: Runtime) -> Recipe {
        self.palette.has_subnormals = runtime != Runtime::Lavapipe;
        self
    }

    pub fn program(&self, name: &str) -> Program {
        let builder = Builder::new(name, self.palette.clone());
        for &(seed, step) in &self.steps {
            builder.step(seed, step);
        }
        builder.finish()
    }

    /// Strictly simpler recipes, the simplest first.
    pub fn simplifications(&self) -> Vec<Recipe> {
        let with_steps = |steps| Recipe { steps, ..self.clone() };
        let mut simpler = Vec::new();
        if self.steps.len() > 1 {
            simpler.extend(self.steps.iter().map(|&step| with_steps(vec![step])));
        }
        if self.steps.len() > 2 {
            let without = |index| [&self.steps[..index], &self.steps[index + 1..]].concat();
            simpler.extend((0..self.steps.len()).map(without).map(with_steps));
        }
        simpler.extend(self.palette.simplifications().into_iter().map(|palette| Recipe { palette, ..self.clone() }));
        simpler
    }
}

/// The few types that one program favours, so that its steps can feed each other.
#[derive(Clone, PartialEq)]
pub struct Palette {
    widths: [u32; 2],
    floats: [Float; 2],
    lanes: u32,
    /// Whether steps that take a scalar or a vector get a vector.
    vectors: bool,
    shuffle_blocks: bool,
    has_subnormals: bool,
}

impl Palette {
    fn new(rng: &mut Rng) -> Palette {
        let mut width = || match rng.u8(..10) {
            0 => 1,
            1..=3 => 8 << rng.u32(..4),
            4..=6 => rng.u32(2..64),
            7 => [65, 96, 127, 128, 128, 129, 192, 256][rng.usize(..8)],
            8 => rng.u32(65..=256),
            _ => rng.u32(2..8),
        };
        let widths = [width(), width()];
        let mut float = || [Float::Half, Float::Brain, Float::Single, Float::Single, Float::Double][rng.usize(..5)];
        let floats = [float(), float()];
        let lanes = [1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 7, 8, 9, 12, 16, 17, 32][rng.usize(..17)];
        // Many wide lanes take long to compile, and show nothing that a few do not.
        let widest = widths[0].max(widths[1]);
        let lanes = if widest > 64 { lanes.min(640 / widest).min(5) } else { lanes };
        Palette {
            widths,
            floats,
            lanes,
            vectors: rng.u8(..5) < 2,
            shuffle_blocks: rng.u8(..3) == 0,
            has_subnormals: true,
        }
    }

    fn simplifications(&self) -> Vec<Palette> {
        let mut simpler = vec![
            Palette { vectors: false, ..*self },
            Palette { lanes: self.lanes.min(2), ..*self },
            Palette { widths: [32; 2], ..*self },
            Palette { floats: [Float::Single; 2], ..*self },
            Palette { shuffle_blocks: false, ..*self },
        ];
        simpler.retain(|palette| palette != self);
        simpler
    }
}

/// Types from the palette.
impl Builder {
    fn shaped(&self, element: Type) -> Type {
        if self.palette.vectors { element.times(self.palette.lanes) } else { element }
    }

    fn int_type(&self) -> Type {
        self.shaped(Type::Int(self.pick(&self.palette.widths)))
    }

    fn float_type(&self) -> Type {
        self.shaped(Type::Float(self.pick(&self.palette.floats)))
    }

    fn number_type(&self) -> Type {
        if self.one_in(3) { self.float_type() } else { self.int_type() }
    }

    fn vector_type(&self) -> Type {
        self.number_type().times(self.palette.lanes)
    }

    fn aggregate_type(&self) -> Type {
        let member = || match self.below(8) {
            0 => Type::Struct { fields: Vec::new(), packed: false },
            1 => self.number_type().element().array(self.below(3)),
            2 => Type::pair(&types::I8, self.number_type().element()),
            3 => self.number_type(),
            _ => self.number_type().element().clone(),
        };
        match self.below(4) {
            0 => member().array(1 + self.below(3)),
            _ => Type::Struct { fields: (0..=self.below(3)).map(|_| member()).collect(), packed: self.one_in(4) },
        }
    }

    fn any_type(&self) -> Type {
        if self.one_in(3) { self.aggregate_type() } else { self.number_type() }
    }
}
