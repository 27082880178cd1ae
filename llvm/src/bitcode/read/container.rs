//! The outermost level of a bitcode file: who wrote it, and where its module and its names lie.

use super::super::codes::{block, identification};
use super::super::{MAGIC, WRAPPER_MAGIC};
use crate::bitstream::{Abbreviations, Block, Entry, Record};
use crate::ir::little_endian;
use crate::{Error, Fault, Release, Result};

/// The program that wrote the bitcode, as it calls itself: `LLVM19.1.7`. Empty if it does not say.
#[derive(Clone, Debug, Default)]
pub struct Producer(pub String);

impl Producer {
    pub fn release(&self) -> Option<Release> {
        let digits = self.0.strip_prefix("LLVM")?.trim_start().split('.').next()?;
        digits.parse().ok().map(Release)
    }

    /// Whether everything that it writes is known. A build of LLVM's main branch has `git` in its version.
    pub fn is_known(&self) -> bool {
        self.release().is_some_and(|release| release <= Release::NEWEST) && !self.0.contains("git")
    }

    /// Says what it means that the decoder has failed on this producer's bitcode.
    pub fn explain(&self, mut error: Error) -> Error {
        let report = &mut *error.0;
        let is_foreign = !self.is_known() && !self.0.is_empty();
        match report.fault {
            Fault::Malformed if !is_foreign => report.message.insert_str(0, "the bitcode is damaged: "),
            Fault::Invalid if !is_foreign => report.message.insert_str(0, "the LLVM IR is invalid: "),
            Fault::Malformed | Fault::Invalid | Fault::Unknown => {
                let (producer, newest) = (self.0.escape_debug(), Release::NEWEST);
                report.message = format!(
                    "the bitcode from `{producer}` cannot be read, and {newest} is the newest release that spivot knows: {}",
                    report.message
                );
                report.help = Some(format!("produce it with a release up to {newest}, or update spivot"));
                report.fault = Fault::Unknown;
            }
            Fault::Unsupported | Fault::Limit => {}
        }
        error
    }
}

pub struct Container<'b> {
    pub producer: Producer,
    pub(super) module: Block<'b>,
    pub(super) strings: &'b [u8],
}

impl<'b> Container<'b> {
    pub fn open(input: &'b [u8]) -> Result<Self> {
        let mut producer = Producer::default();
        // The container is the same in every release, so a fault in it is damage whoever wrote it.
        let (module, strings) = scan(input, &mut producer).map_err(|error| match error.0.fault {
            Fault::Unknown => producer.explain(error),
            _ => Producer::default().explain(error),
        })?;
        Ok(Self { producer, module, strings })
    }

    /// Whether it is older than what [`super::decode`] reads. Before LLVM 3.8, bitcode named no producer.
    pub fn is_too_old(&self) -> bool {
        match self.producer.release() {
            Some(release) => release < Release::OLDEST_READ,
            None => self.producer.0.is_empty() && self.module_version().is_some_and(|version| version < 2),
        }
    }

    fn module_version(&self) -> Option<u64> {
        let mut record = Record::default();
        let is_record = matches!(self.module.clone().next(&Abbreviations::default(), &mut record), Ok(Entry::Record));
        record.fields.first().copied().filter(|_| is_record && record.code == super::super::codes::module::VERSION)
    }
}

/// The bitcode inside the wrapper that Apple's tools put around it, or else the input.
fn unwrapped(input: &[u8]) -> Option<&[u8]> {
    if !input.starts_with(WRAPPER_MAGIC) {
        return Some(input);
    }
    let word = |index: usize| Some(little_endian(input.get(4 * index..4 * index + 4)?) as usize);
    input.get(word(2)?..)?.get(..word(3)?)
}

fn scan<'b>(input: &'b [u8], producer: &mut Producer) -> Result<(Block<'b>, &'b [u8])> {
    let bytes = unwrapped(input).filter(|bytes| bytes.starts_with(MAGIC));
    let bytes = bytes.ok_or_else(|| Error::malformed("its wrapper holds no bitcode"))?;
    let (none, mut record) = (Abbreviations::default(), Record::default());
    let (mut file, mut modules, mut strings) = (Block::outermost(bytes, MAGIC.len()), Vec::new(), None);
    // Archives pad their members.
    while file.bits_left() > 64 {
        let start = file.byte();
        if bytes[start..].starts_with(MAGIC) {
            file = Block::outermost(bytes, start + MAGIC.len());
            continue;
        }
        let mut inner = match file.next(&none, &mut record).map_err(|error| error.at_byte(start))? {
            Entry::Block(inner) => inner,
            Entry::End if bytes[start..].iter().all(|&byte| byte == 0) => break,
            _ => return Err(Error::malformed("a record stands outside any block").at_byte(start)),
        };
        match inner.id {
            block::MODULE => modules.push(inner),
            block::STRING_TABLE => inner.for_each_record(&none, |record| Ok(_ = strings.get_or_insert(record.blob)))?,
            block::IDENTIFICATION => {
                inner.for_each_record(&none, |record| match (record.code, record.optional(0)) {
                    (identification::PRODUCER, _) => {
                        producer.0 = record.string_from(0);
                        Ok(())
                    }
                    (identification::EPOCH, epoch @ 1..) => Err(Error::unknown("an epoch", epoch)),
                    _ => Ok(()),
                })?
            }
            _ => {}
        }
    }
    match modules.len() {
        0 => Err(Error::malformed("it holds no module")),
        1 => Ok((modules.remove(0), strings.unwrap_or_default())),
        count => Err(Error::unsupported(format!("the bitcode holds {count} modules, and a translation takes one"))
            .with_help("link them with llvm-link, or take one out with llvm-modextract")),
    }
}
