//! Names with placeholders, such as `{group}_{scan}_add` or `vstore_half{n}{rounding}`.

use crate::mangle::Primitive;

/// What the text in the placeholders of a name says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct NameParts {
    /// A SPIR-V scope.
    pub scope: Option<u32>,
    /// A SPIR-V group operation.
    pub scan: Option<u32>,
    /// A SPIR-V rounding mode.
    pub rounding: Option<u32>,
    pub lanes: Option<u32>,
    pub element: Option<Primitive>,
    pub saturated: bool,
    /// OpenCL C has its 1.x atomics on 64-bit integers only under the prefix `atom`.
    pub wide: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Value {
    Nothing,
    Scope(u32),
    Scan(u32),
    Rounding(u32),
    Lanes(u32),
    Element(Primitive),
    Saturated,
    Wide,
}

type Choices = &'static [(&'static str, Value)];

/// Where several choices fit, the first is printed.
fn choices(placeholder: &str) -> Choices {
    use Primitive::*;
    use Value::*;
    const LANES: Choices =
        &[("2", Lanes(2)), ("3", Lanes(3)), ("4", Lanes(4)), ("8", Lanes(8)), ("16", Lanes(16)), ("", Lanes(1))];
    const ROUNDING: Choices =
        &[("_rte", Rounding(0)), ("_rtz", Rounding(1)), ("_rtp", Rounding(2)), ("_rtn", Rounding(3)), ("", Nothing)];
    const BLOCK: Choices = &[
        ("", Element(UnsignedInt)),
        ("_uc", Element(UnsignedChar)),
        ("_us", Element(UnsignedShort)),
        ("_ui", Element(UnsignedInt)),
        ("_ul", Element(UnsignedLong)),
    ];
    match placeholder {
        "group" => &[("work_group", Scope(2)), ("sub_group", Scope(3))],
        "scope" => &[("device", Scope(1)), ("work_group", Scope(2)), ("sub_group", Scope(3))],
        "scan" => &[("reduce", Scan(0)), ("scan_inclusive", Scan(1)), ("scan_exclusive", Scan(2))],
        "count" => &[("bit_count", Scan(0)), ("inclusive_scan", Scan(1)), ("exclusive_scan", Scan(2))],
        "n" => &LANES[..5],
        "n?" => LANES,
        "rounding" => &ROUNDING[..4],
        "rounding?" => ROUNDING,
        "sat?" => &[("_sat", Saturated), ("", Nothing)],
        "explicit?" => &[("_explicit", Nothing), ("", Nothing)],
        "intel?" => &[("", Nothing), ("intel_", Nothing)],
        "strength" => &[("strong", Nothing), ("weak", Nothing)],
        "atom" => &[("atom", Wide), ("atomic", Nothing)],
        "__?" => &[("__", Nothing), ("", Nothing)],
        "a?" => &[("", Nothing), ("a", Nothing)],
        "texel" => &[("f", Element(Float)), ("h", Element(Half)), ("i", Element(Int)), ("ui", Element(UnsignedInt))],
        "block" => BLOCK,
        "media" => &BLOCK[1..],
        "type" => &[
            ("char", Element(Char)),
            ("uchar", Element(UnsignedChar)),
            ("short", Element(Short)),
            ("ushort", Element(UnsignedShort)),
            ("int", Element(Int)),
            ("uint", Element(UnsignedInt)),
            ("long", Element(Long)),
            ("ulong", Element(UnsignedLong)),
            ("half", Element(Half)),
            ("float", Element(Float)),
            ("double", Element(Double)),
        ],
        _ => &[],
    }
}

/// The spellings of a placeholder, for the documentation.
pub fn spellings(placeholder: &str) -> Vec<&'static str> {
    choices(placeholder).iter().map(|(text, _)| *text).collect()
}

/// The text before the first placeholder, that placeholder's choices, and the rest of the pattern.
fn first_placeholder(pattern: &str) -> Option<(&str, Choices, &str)> {
    let (before, rest) = pattern.split_once('{')?;
    let (placeholder, after) = rest.split_once('}')?;
    Some((before, choices(placeholder), after))
}

impl NameParts {
    /// Matches a name against a pattern.
    pub fn of(pattern: &str, name: &str) -> Option<Self> {
        let common =
            pattern.bytes().zip(name.bytes()).take_while(|(left, right)| left == right && *left != b'{').count();
        if pattern.as_bytes().get(common) != Some(&b'{') {
            return (common == pattern.len() && common == name.len()).then(Self::default);
        }
        let (_, choices, after) = first_placeholder(&pattern[common..])?;
        choices.iter().find_map(|(text, value)| Self::of(after, name[common..].strip_prefix(text)?)?.with(*value))
    }

    /// Fills a pattern. Gives `None` if a placeholder has no spelling for its value.
    pub fn fill(&self, mut pattern: &str) -> Option<String> {
        let mut name = String::new();
        while let Some((before, choices, after)) = first_placeholder(pattern) {
            name += before;
            name += choices.iter().find(|(_, value)| self.has(*value))?.0;
            pattern = after;
        }
        Some(name + pattern)
    }

    fn with(mut self, value: Value) -> Option<Self> {
        match value {
            Value::Nothing => {}
            Value::Scope(scope) => self.scope = Some(scope),
            Value::Scan(scan) => self.scan = Some(scan),
            Value::Rounding(mode) => self.rounding = Some(mode),
            Value::Lanes(lanes) if self.lanes.is_some_and(|other| other != lanes) => return None,
            Value::Lanes(lanes) => self.lanes = Some(lanes),
            Value::Element(element) => self.element = Some(element),
            Value::Saturated => self.saturated = true,
            Value::Wide => self.wide = true,
        }
        Some(self)
    }

    fn has(&self, value: Value) -> bool {
        self.with(value) == Some(*self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_fills_the_placeholders_that_print_it() {
        let pattern = "convert_{type}{n?}{sat?}{rounding?}";
        for name in ["convert_int", "convert_uchar16_sat_rtn", "convert_half3_rtz", "convert_ulong_sat"] {
            assert_eq!(NameParts::of(pattern, name).and_then(|parts| parts.fill(pattern)).as_deref(), Some(name));
        }
        let parts = NameParts::of(pattern, "convert_uchar16_sat_rtn");
        let element = Some(Primitive::UnsignedChar);
        assert_eq!(
            parts,
            Some(NameParts { rounding: Some(3), lanes: Some(16), element, saturated: true, ..NameParts::default() })
        );
    }

    #[test]
    fn other_names_do_not_match() {
        for name in ["vload", "vload5", "vload16x", "vloa", "vload{n}", "vloadé"] {
            assert_eq!(NameParts::of("vload{n}", name), None, "{name}");
        }
        assert_eq!(NameParts::of("a{n}b{n}", "a2b4"), None);
    }
}
