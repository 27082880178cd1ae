//! Intel's video motion estimation: `intel_sub_group_avc_*`, whose names follow from those of the instructions.

use crate::spirv::Op;

/// Where a function's name is not its instruction's, by the number of arguments; 0 for any.
const IRREGULAR: [(&str, usize, &str); 9] = [
    ("GetBestInterDistortion", 0, "GetBestInterDistortions"),
    ("GetInterMinorShapes", 0, "GetInterMinorShape"),
    ("SetSkcBilinearFilterEnable", 0, "SetBilinearFilterEnable"),
    ("GetStreamoutMajorShape", 2, "GetStreamoutSingleReferenceMajorShape"),
    ("GetStreamoutMajorShape", 3, "GetStreamoutDualReferenceMajorShape"),
    ("ConfigureIpe", 8, "ConfigureIpeLuma"),
    ("ConfigureIpe", 11, "ConfigureIpeLumaChroma"),
    ("EvaluateWithMultiReference", 4, "EvaluateWithMultiReference"),
    ("EvaluateWithMultiReference", 5, "EvaluateWithMultiReferenceInterlaced"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Estimation {
    pub op: Op,
    /// For a function of one phase whose instruction is common to all: it converts its last argument first.
    pub common: Option<Common>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Common {
    /// The type that the instruction works on, and the conversions to it and back.
    pub ty: Op,
    pub to: Op,
    pub back: Option<Op>,
}

fn capitalized(word: &str) -> String {
    word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect()
}

impl Estimation {
    pub fn of(identifier: &str, arguments: usize) -> Option<Self> {
        let (phase, action) = identifier.strip_prefix("intel_sub_group_avc_")?.split_once('_')?;
        let (phase, mut action) = (capitalized(phase), action.split('_').map(capitalized).collect::<String>());
        if let Some((from, _, to)) =
            IRREGULAR.iter().find(|(from, count, _)| action.starts_with(from) && [0, arguments].contains(count))
        {
            action = action.replacen(from, to, 1);
        }
        let named = |phase: &str, action: &str| Op::from_name(&format!("SubgroupAvc{phase}{action}INTEL"));
        if let Some(op) = named(&phase, &action) {
            return Some(Self { op, common: None });
        }
        let is_payload = action.starts_with("Set");
        let (subject, ty) =
            if is_payload { ("Payload", Op::TypeAvcMcePayloadINTEL) } else { ("Result", Op::TypeAvcMceResultINTEL) };
        let back = named("Mce", &format!("ConvertTo{phase}{subject}")).filter(|_| is_payload);
        let common = Common { ty, to: named(&phase, &format!("ConvertToMce{subject}"))?, back };
        Some(Self { op: named("Mce", &action)?, common: Some(common) })
    }
}
