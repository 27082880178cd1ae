//! Tells what kind of file an input is, and opens LLVM IR.

use std::borrow::Cow;

use spivot_common::spirv::binary::Binary;
use spivot_llvm::bitcode::is_bitcode;
use spivot_llvm::bitcode::read::{Bitcode, Container, Producer};
use spivot_llvm::loading::{Detail, Lazy};
use spivot_llvm::text::{Text, as_utf8};

use crate::{Error, Result, libllvm};

const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";
const UNBUNDLE: &str =
    "take the device's bitcode out with clang-offload-bundler, or compile with --offload-device-only";

/// How each kind of file starts, what it is, and what to do with it.
const OTHER_FILES: [(&[&[u8]], &str, &str); 7] = [
    (&[b"\xFF\xFE", b"\xFE\xFF"], "UTF-16 text", "save it as UTF-8"),
    (
        &[b"!<arch>\n"],
        "an archive",
        "take its members out with `ar x`; only `spivot write` takes an archive of modules",
    ),
    (&[b"!<thin>\n"], "a thin archive, which only names its members", "pass those files themselves"),
    (&[b"\x7FELF"], "an ELF object file", "compile the source with -emit-llvm"),
    (&[b"\xCF\xFA\xED\xFE", b"\x64\x86", b"MZ\x90"], "an object file", "compile the source with -emit-llvm"),
    (&[b"__CLANG_OFFLOAD_BUNDLE__", b"CCOB", b"\n; __CLANG_OFFLOAD_BUNDLE__"], "an offload bundle", UNBUNDLE),
    (&[b"\x10\xFF\x10\xAD"], "an offload binary", "take the device's bitcode out with llvm-offload-binary"),
];

/// LLVM IR in a form that spivot reads itself.
pub enum LlvmIr<'i> {
    Bitcode(Container<'i>),
    /// LLVM has made this of bitcode from before LLVM 14.
    Upgraded(Vec<u8>),
    Text(Cow<'i, str>),
}

impl<'i> LlvmIr<'i> {
    pub fn of(input: &'i [u8]) -> Result<Self> {
        if !is_bitcode(input) {
            return llvm_text(input).map(|text| Self::Text(as_utf8(text)));
        }
        let container = Container::open(input)?;
        if container.is_too_old() { libllvm::upgrade(input).map(Self::Upgraded) } else { Ok(Self::Bitcode(container)) }
    }

    /// Reads all but the bodies of functions.
    pub fn open(&self, detail: Detail) -> Result<Box<dyn Lazy + '_>> {
        Ok(match self {
            Self::Bitcode(container) => Bitcode::open(container, detail)?,
            Self::Upgraded(bytes) => Bitcode::open(&Container::open(bytes)?, detail)?,
            Self::Text(text) => Text::open(text, detail)?,
        })
    }

    pub fn producer(&self) -> Producer {
        if let Self::Bitcode(container) = self { container.producer.clone() } else { Producer::default() }
    }
}

/// Gives the input without a byte-order mark, unless it is plainly no text of LLVM IR.
fn llvm_text(input: &[u8]) -> Result<&[u8]> {
    if Binary::is_spirv(input) {
        return Err(Error::invalid("the input is a SPIR-V module, not LLVM IR")
            .with_help("`spivot read` (or `llvm-spirv -r`) translates SPIR-V to LLVM IR"));
    }
    let text = input.strip_prefix(BYTE_ORDER_MARK).unwrap_or(input);
    if let Some(error) = other_file(text) {
        return Err(error);
    }
    match code_lines(text).next() {
        None if text.trim_ascii().is_empty() => Err(Error::invalid("the input is empty")),
        Some(line) if !starts_llvm_ir(line) => Err(Error::invalid("the input is not LLVM IR, as text or as bitcode")
            .with_help("compile source first, as in `clang --target=spirv64 -O2 -emit-llvm -c kernel.cl`")),
        _ => Ok(text),
    }
}

/// The error for a kind of file that neither direction takes.
pub fn other_file(input: &[u8]) -> Option<Error> {
    let is_assembly = || code_lines(input).next().is_some_and(|line| line.starts_with(b"OpCapability"));
    let known = OTHER_FILES.iter().find(|(starts, ..)| starts.iter().any(|start| input.starts_with(start)));
    let (what, help) = known.map(|&(_, what, help)| (what, help)).or_else(|| {
        is_assembly()
            .then_some(("SPIR-V assembly text", "assemble it with spirv-as, and give the result to `spivot read`"))
    })?;
    Some(Error::invalid(format!("the input is {what}")).with_help(help))
}

/// Those that are neither empty nor a comment, in LLVM's and SPIR-V's assembly languages.
fn code_lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii).filter(|line| !line.is_empty() && line[0] != b';')
}

fn starts_llvm_ir(line: &[u8]) -> bool {
    const STARTS: [&str; 13] = [
        "source_filename",
        "target",
        "define",
        "declare",
        "attributes",
        "module",
        "uselistorder",
        "%",
        "@",
        "!",
        "$",
        "^",
        "/*",
    ];
    STARTS.iter().any(|start| line.starts_with(start.as_bytes()))
}
