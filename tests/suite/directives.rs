//! The directives in the comments of a case, which `tests/README.md` describes.

use spivot_testing::Failure;
use spivot_testing::opencl::{Launch, Runtime};

use crate::patterns::Pattern;

const SETTINGS: &[&str] = &[
    "CLANG",
    "COMPILERS",
    "AS",
    "WRITE",
    "READ",
    "IN",
    "OUT",
    "WORK-ITEMS",
    "WORK-GROUPS",
    "TARGET",
    "RUNTIME",
    "CROSS",
    "PASS",
    "INPUTS",
    "LINKER",
    "RELEASE",
    "UNPRINTED",
    "VULKAN",
];
const PATTERNS: &[&str] = &[
    "SPV",
    "IR",
    "ERROR",
    "WARNING",
    "PRINTS",
    "VALIDATOR",
    "GPU",
    "PTX",
    "REFUSED",
    "DRAFT",
    "AFTER",
    "UNLINKED",
    "UNKEPT",
    "SHADER",
    "UNSHADED",
];
const FILECHECK_SUFFIXES: &[&str] = &["-NEXT", "-SAME", "-NOT", "-DAG"];

#[derive(Clone)]
struct Directive {
    /// Empty where the directive holds for every variant.
    variant: String,
    key: &'static str,
    /// What follows the key, such as `-NEXT`.
    suffix: String,
    value: String,
    line: usize,
}

/// One test: the directives that all variants of a file share, and those of one variant.
#[derive(Clone)]
pub struct Variant {
    pub name: String,
    directives: Vec<Directive>,
}

/// The variants of a file; a single nameless one if it names none.
pub fn parse(text: &str) -> Result<Vec<Variant>, Failure> {
    let directives = text.lines().zip(1..).filter_map(parse_line).collect::<Result<Vec<_>, _>>()?;
    let mut names: Vec<&str> = directives.iter().map(|it| &*it.variant).filter(|name| !name.is_empty()).collect();
    names.sort_unstable();
    names.dedup();
    if names.is_empty() {
        names.push("");
    }
    let variant = |name: &str| Variant {
        name: name.to_owned(),
        directives: directives.iter().filter(|it| it.variant.is_empty() || it.variant == name).cloned().collect(),
    };
    Ok(names.into_iter().map(variant).collect())
}

fn parse_line((line, number): (&str, usize)) -> Option<Result<Directive, Failure>> {
    let line = line.trim_start();
    let comment = line.strip_prefix("//").or_else(|| line.strip_prefix(';'))?;
    let (label, value) = comment.trim_start().split_once(':')?;
    let is_label = label.starts_with(|c: char| c.is_ascii_uppercase())
        && label.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '-' || c == '_');
    if !is_label {
        return None;
    }
    let stem = label.split_once("-COUNT-").map(|(stem, _)| stem);
    let stem = stem.or_else(|| FILECHECK_SUFFIXES.iter().find_map(|suffix| label.strip_suffix(suffix)));
    let settings = if stem.is_some() { &[] } else { SETTINGS };
    let directive = settings.iter().chain(PATTERNS).find_map(|&key| {
        let prefix = stem.unwrap_or(label).strip_suffix(key)?;
        let variant = if prefix.is_empty() { prefix } else { prefix.strip_suffix('-')? };
        let suffix = label[stem.unwrap_or(label).len()..].to_owned();
        Some(Directive { variant: variant.to_owned(), key, suffix, value: value.trim().to_owned(), line: number })
    });
    Some(directive.ok_or_else(|| format!("unknown directive `{label}:`; see tests/README.md")))
}

impl Variant {
    pub fn has(&self, key: &str) -> bool {
        self.directives.iter().any(|it| it.key == key)
    }

    /// The words of all directives with this key, in order.
    pub fn words(&self, key: &str) -> Vec<&str> {
        self.lines(key).into_iter().flat_map(str::split_whitespace).collect()
    }

    pub fn lines(&self, key: &str) -> Vec<&str> {
        self.directives.iter().filter(|it| it.key == key).map(|it| &*it.value).collect()
    }

    pub fn patterns(&self, key: &str) -> Vec<Pattern<'_>> {
        let of_key = self.directives.iter().filter(|it| it.key == key);
        of_key.map(|it| Pattern { suffix: &it.suffix, text: &it.value, line: it.line }).collect()
    }

    /// A directive about a translation's result, in a variant that must have none.
    pub fn pointless_beside_error(&self) -> Option<&'static str> {
        let before_refusal = ["ERROR", "CLANG", "AS", "WRITE", "READ", "INPUTS", "RELEASE"];
        self.directives.iter().map(|it| it.key).find(|key| self.has("ERROR") && !before_refusal.contains(key))
    }

    /// Tells whether it expects anything but the outcome of one pass.
    pub fn expects_a_translation(&self) -> bool {
        self.has("OUT")
            || PATTERNS.iter().any(|&key| !["AFTER", "WARNING", "UNKEPT"].contains(&key) && self.has(key))
            || !self.has("PASS")
    }

    pub fn expects_something(&self) -> bool {
        self.has("OUT") || PATTERNS.iter().any(|key| self.has(key))
    }

    /// How to run the kernel and the words that it must leave, if the case is executed.
    pub fn execution(&self) -> Result<Option<(Launch, Vec<u32>)>, Failure> {
        if !self.has("OUT") && !self.has("PRINTS") {
            return Ok(None);
        }
        let numbers = |key| self.words(key).into_iter().map(parse_word).collect::<Result<Vec<_>, _>>();
        let expected = numbers("OUT")?;
        let count = |key| numbers(key).map(|mut numbers| numbers.pop().unwrap_or(1) as usize);
        let (work_items, work_groups) = (count("WORK-ITEMS")?, count("WORK-GROUPS")?);
        Ok(Some((Launch { work_items, work_groups, ..Launch::new(numbers("IN")?, expected.len()) }, expected)))
    }

    pub fn runtimes(&self) -> Result<Vec<Runtime>, Failure> {
        if !self.has("RUNTIME") {
            return Ok(vec![Runtime::Intel]);
        }
        let runtime = |name| Runtime::from_name(name).ok_or_else(|| format!("unknown runtime `{name}`"));
        self.words("RUNTIME").into_iter().map(runtime).collect()
    }
}

/// A 32-bit word: `7`, `-7`, `0xff`, or a float with a point such as `1.5`.
fn parse_word(text: &str) -> Result<u32, Failure> {
    let word = match text.strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16).ok(),
        None if text.contains('.') => text.parse().map(f32::to_bits).ok(),
        None => text.parse().or_else(|_| text.parse().map(i32::cast_unsigned)).ok(),
    };
    word.ok_or_else(|| format!("`{text}` is not a 32-bit word"))
}
