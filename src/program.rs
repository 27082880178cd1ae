//! Makes one verified module of a translation's inputs.

use object::read::archive::ArchiveFile;
use spivot_common::Log;
use spivot_common::spirv::binary::Binary;
use spivot_llvm::bitcode::read::Producer;
use spivot_llvm::ir::{Module, Name};
use spivot_llvm::loading::Detail;
use spivot_llvm::verify::{Typing, Verified, verify};
use spivot_passes::link::{self, Source};

use crate::input::LlvmIr;
use crate::{Error, ErrorKind, Result, Warning};

/// One file of a program: LLVM IR as text or bitcode, an OpenCL SPIR-V module, or an `ar` archive of those.
#[derive(Clone, Debug)]
pub struct Input<'a> {
    pub(crate) name: String,
    pub(crate) bytes: &'a [u8],
    pub(crate) is_library: bool,
}

impl<'a> Input<'a> {
    /// A part of the program. Messages call it `name`.
    pub fn new(name: impl Into<String>, bytes: &'a [u8]) -> Self {
        Self { name: name.into(), bytes, is_library: false }
    }

    /// A library, of which only what the program uses comes in.
    pub fn library(name: impl Into<String>, bytes: &'a [u8]) -> Self {
        Self { is_library: true, ..Self::new(name, bytes) }
    }

    /// Gives the members of an archive, and any other input as it is.
    fn unpacked(&self) -> Result<Vec<Self>> {
        if !self.bytes.starts_with(&object::archive::MAGIC) {
            return Ok(vec![self.clone()]);
        }
        let damaged = |error| Error::invalid(format!("the archive is damaged: {error}")).in_file(&self.name);
        let mut members = Vec::new();
        for member in ArchiveFile::parse(self.bytes).map_err(damaged)?.members() {
            let member = member.map_err(damaged)?;
            let name = format!("{}({})", self.name, String::from_utf8_lossy(member.name()));
            members.push(Self { name, bytes: member.data(self.bytes).map_err(damaged)?, ..*self });
        }
        Ok(members)
    }
}

pub struct Program {
    pub module: Module,
    pub origins: Origins,
}

/// Tells which file each function comes from.
pub struct Origins {
    files: Vec<String>,
    /// Each function's name, with a position in `files`. It is empty if there is only one file.
    functions: Vec<(Name, usize)>,
}

impl Origins {
    /// Names the file that an error is about, unless debug information has named a source file.
    pub fn locate(&self, error: Error) -> Error {
        let function = error.location().function.as_deref().unwrap_or_default();
        let origin = self.functions.iter().find(|(name, _)| **name == *function.as_bytes());
        match (origin, &self.files[..]) {
            (Some(&(_, file)), _) => error.in_file(&self.files[file]),
            (None, [only]) => error.in_file(only),
            (None, _) => error,
        }
    }
}

/// `lifting` says how SPIR-V inputs are read.
pub fn load(
    inputs: &[Input],
    options: &link::Options,
    lifting: &spivot_reader::Options,
    log: &mut Log,
) -> Result<Program> {
    let mut files = unpack_all(inputs)?;
    // The first input gives the triple.
    files.sort_by_key(|file| file.is_library);
    if files.first().is_none_or(|first| first.is_library) {
        let kind =
            if inputs.iter().all(|it| it.is_library) { ErrorKind::InvalidOption } else { ErrorKind::InvalidInput };
        return Err(Error::new(kind, "there is no module to translate"));
    }
    let contents = contents_of(&files)?;
    let linked =
        log.time("decode", |warnings| link::link(open_all(&files, &contents, lifting, warnings)?, options, warnings))?;
    let producer = if let [Some(only)] = &contents[..] { only.producer() } else { Producer::default() };
    let origins = Origins { files: files.into_iter().map(|file| file.name).collect(), functions: linked.origins };
    let mut module = linked.module;
    let verified = log.time("verify", |_| verify(&module, Typing::Trusted, options.threads));
    drop_broken_debug_info(&mut module, verified.map_err(|error| origins.locate(producer.explain(error).into()))?, log);
    Ok(Program { module, origins })
}

pub fn drop_broken_debug_info(module: &mut Module, verified: Verified, log: &mut Log) {
    if let Verified::BrokenDebugInfo(rule) = verified {
        log.warnings.push(Warning::new(format!("the debug information is invalid, and is dropped: {rule}")));
        module.strip_debug_info();
    }
}

/// Lets `work` have the members of the libraries, ready to be linked.
pub fn with_libraries<T>(
    libraries: &[Input],
    log: &mut Log,
    work: impl FnOnce(Vec<link::Input>, &mut Log) -> Result<T>,
) -> Result<T> {
    let files = unpack_all(libraries)?;
    let contents = contents_of(&files)?;
    let mut members = open_all(&files, &contents, &spivot_reader::Options::default(), &mut log.warnings)?;
    for member in &mut members {
        member.is_library = true;
    }
    work(members, log)
}

fn unpack_all<'a>(inputs: &[Input<'a>]) -> Result<Vec<Input<'a>>> {
    let mut files = Vec::new();
    for input in inputs {
        files.extend(input.unpacked()?);
    }
    Ok(files)
}

/// Gives `None` for each file that is SPIR-V.
fn contents_of<'a>(files: &[Input<'a>]) -> Result<Vec<Option<LlvmIr<'a>>>> {
    let content = |file: &Input<'a>| match Binary::is_spirv(file.bytes) {
        true => Ok(None),
        false => LlvmIr::of(file.bytes).map(Some).map_err(|error| error.in_file(&file.name)),
    };
    files.iter().map(content).collect()
}

fn open_all<'b>(
    files: &[Input],
    contents: &'b [Option<LlvmIr>],
    lifting: &spivot_reader::Options,
    warnings: &mut Vec<Warning>,
) -> Result<Vec<link::Input<'b>>> {
    let mut members = Vec::new();
    for (file, content) in files.iter().zip(contents) {
        let source = match content {
            Some(ir) => ir.open(Detail::Meaning).map(Source::Lazy),
            None => spivot_reader::lift(file.bytes, lifting, warnings).map(|module| Source::Module(Box::new(module))),
        };
        let source = source.map_err(|error| error.in_file(&file.name))?;
        members.push(link::Input { name: file.name.clone(), source, is_library: file.is_library });
    }
    Ok(members)
}
