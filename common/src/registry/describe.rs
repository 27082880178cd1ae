//! Rows in words: for error messages and for the manual.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::matching::{rows_named, rows_of};
use super::row::{Form, Instruction, Role, Row, Source, Usage};
use super::shape::{Kind, short_name};
use super::types::{Access, Class, Generic, Images, Ty};
use super::{Friendly, Variable, pattern, rows};

/// The declarations that a builtin of this name may have.
pub fn signatures(identifier: &str) -> Vec<String> {
    let mut all: Vec<String> = match Friendly::of(identifier) {
        Some(Friendly::Instruction(instruction, _)) if rows_of(instruction).next().is_none() => {
            let names = instruction
                .operands()
                .iter()
                .map(|spec| if spec.name().is_empty() { format!("{:?}", spec.kind) } else { spec.name().to_owned() });
            vec![format!("{identifier}({})", names.collect::<Vec<_>>().join(", "))]
        }
        Some(Friendly::Instruction(instruction, _)) => {
            rows_of(instruction).map(|row| row.spirv_signature(identifier)).collect()
        }
        Some(Friendly::Variable(builtin, _)) => Variable::of(builtin)
            .map(|variable| variable.signature().replace(variable.name, identifier))
            .into_iter()
            .collect(),
        None => {
            let rows = rows_named(identifier).filter(|(row, _)| row.usage != Usage::ReaderOnly);
            rows.map(|(row, _)| row.opencl_signature(identifier))
                .chain(Variable::named(identifier).map(Variable::signature))
                .collect()
        }
    };
    let mut seen = BTreeSet::new();
    all.retain(|signature| seen.insert(signature.clone()));
    all
}

impl Row {
    fn opencl_signature(&self, name: &str) -> String {
        let parameters = self.parameters().into_iter().enumerate().map(|(index, parameter)| {
            let ty = match self.sign_letters().get(index) {
                Some(b's') => "signed T".to_owned(),
                Some(_) => "unsigned T".to_owned(),
                None => parameter.ty.describe(true),
            };
            match parameter.role {
                Role::Plain => ty,
                Role::Splat => format!("{ty} or scalar"),
                Role::Optional => format!("[{ty}]"),
            }
        });
        let rest = (self.form == Form::Variadic).then(|| "...".to_owned());
        self.signature(self.opencl_result().describe(true), name, parameters.chain(rest))
    }

    fn spirv_signature(&self, name: &str) -> String {
        let operands = self.operands.iter().map(|operand| match operand.ty() {
            Some(ty) => ty.describe(false),
            None if *operand == Source::Rest => "...".to_owned(),
            None => "constant int".to_owned(),
        });
        self.signature(self.result.describe(false), name, operands)
    }

    fn signature(&self, result: String, name: &str, parameters: impl Iterator<Item = String>) -> String {
        let text = format!("{result} {name}({})", parameters.collect::<Vec<_>>().join(", "));
        if self.generic.class == Class::Any { text } else { format!("{text}; T: {}", self.generic.describe()) }
    }
}

impl Generic {
    fn describe(self) -> String {
        let list = |numbers: &[u32]| numbers.iter().map(u32::to_string).collect::<Vec<_>>().join("/");
        let class = match self.class {
            Class::Float => "float",
            Class::Signed => "signed",
            Class::Unsigned => "unsigned",
            Class::Integer => "integer",
            Class::Number => "number",
            Class::Bool => "bool",
            Class::Any => "any",
        };
        let [widths, lanes] = [self.widths, self.lanes].map(|sizes| sizes.listed().collect::<Vec<_>>());
        let widths = if widths.is_empty() { String::new() } else { format!("{}-bit ", list(&widths)) };
        match &lanes[..] {
            [] => format!("{widths}{class}"),
            [1] => format!("scalar {widths}{class}"),
            lanes => format!("{widths}{class} x {}", list(lanes)),
        }
    }
}

impl Ty {
    fn describe(self, in_opencl: bool) -> String {
        let text = match self {
            Self::Fixed(primitive, lanes) => {
                return Kind::of(primitive).vector(lanes).opencl_name(primitive.is_unsigned()).unwrap_or_default();
            }
            Self::Lanes(primitive) => return short_name(primitive) + "N",
            Self::Size(lanes) if lanes > 1 => return format!("size_t x {lanes}"),
            Self::Some(generic) => return generic.describe(),
            Self::Pointer(inner, access) => {
                return format!("{}{} *", access.describe(), inner.ty().describe(in_opencl));
            }
            Self::T => "T",
            Self::Element => "element",
            Self::Size(_) => "size_t",
            Self::Enum(it) => it.name(),
            Self::SignedT => "integer T",
            Self::UnsignedT => "unsigned T",
            Self::Wider => "wider T",
            Self::Mask => "unsigned mask",
            Self::Shuffled => "vector",
            Self::Test | Self::Signs if in_opencl => "integer T",
            Self::Flag if in_opencl => "int",
            Self::Test | Self::Signs => "boolN",
            Self::Flag => "bool",
            Self::Image(Images::All) => "image",
            Self::Image(Images::Levelled) => "plain image",
            Self::Image(Images::Unlevelled) => "buffer or msaa image",
            Self::Image(Images::SingleSampled) => "plain or buffer image",
            Self::Image(Images::Multisampled) => "msaa image",
            Self::SampledImage => "sampled image",
            Self::Coordinate(Class::Float) => "float coordinate",
            Self::Coordinate(Class::Integer) => "int coordinate",
            Self::Coordinate(_) => "coordinate",
            Self::Gradient => "float gradient",
            Self::Extents | Self::Dimensions => "intN",
            Self::Texel | Self::Sample => "texel",
            Self::Opaque(opaque) => opaque.names().1,
            Self::Pipe => "pipe",
        };
        text.to_owned()
    }
}

impl Access {
    fn describe(self) -> &'static str {
        match self {
            Self::Read | Self::ReadGeneric => "const ",
            Self::Write | Self::Generic => "",
            Self::ReadGlobal => "const global ",
            Self::Volatile => "volatile ",
            Self::Atomic => "atomic ",
        }
    }
}

impl Instruction {
    fn describe(self) -> String {
        match self {
            Self::Core(op) => format!("{op:?}"),
            Self::Std(op) => format!("OpenCL.std {op:?}"),
        }
    }
}

/// The tables of the manual, in Markdown.
pub fn manual() -> String {
    let mut text = String::from("### Placeholders\n\n| Placeholder | Stands for |\n|---|---|\n");
    let parts =
        rows::named().flat_map(|row| row.name.split('{').skip(1)).filter_map(|part| Some(part.split_once('}')?.0));
    for placeholder in parts.collect::<BTreeSet<_>>() {
        let quote = |text: &str| if text.is_empty() { "nothing".to_owned() } else { format!("`{text}`") };
        let spellings: Vec<_> = pattern::spellings(placeholder).into_iter().map(quote).collect();
        _ = writeln!(text, "| `{{{placeholder}}}` | {} |", spellings.join(", "));
    }
    text += "\n### Work-items\n\n| Function | Variable |\n|---|---|\n";
    for variable in Variable::ALL {
        _ = writeln!(text, "| `{}` | {:?} |", variable.signature(), variable.builtin);
    }
    for (title, rows) in rows::CHAPTERS {
        _ = write!(text, "\n### {title}\n\n| Function | Instruction |\n|---|---|\n");
        for row in rows.iter().filter(|row| row.usage != Usage::ReaderOnly) {
            let instruction =
                if row.form == Form::Convert { "by the two types".to_owned() } else { row.instruction.describe() };
            _ = writeln!(text, "| `{}` | {instruction} |", row.opencl_signature(&row.name));
        }
    }
    text
}

#[test]
fn the_page_of_builtins_is_current() {
    crate::generated::check_page("builtins.md", "common/src/registry/", &format!("\n{}", manual()));
}
