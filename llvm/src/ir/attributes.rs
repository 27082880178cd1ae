//! Attributes of functions, calls, parameters and variables.

use std::sync::Arc;

use super::{MemoryEffects, Name, TypeId};
use crate::handle;

handle!(AttributesId);

impl AttributesId {
    pub const NONE: Self = Self(0);
}

/// What follows the keyword of an attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Payload {
    Nothing,
    Number,
    Type,
    /// One or more ranges of integers.
    Ranges,
}

/// Where an attribute may stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holder {
    Function,
    /// A pointer that is passed.
    PointerParameter,
    /// A pointer that is passed or returned.
    Pointer,
    /// An integer that is passed or returned.
    Integer,
    /// Whatever is passed or returned.
    Value,
}

macro_rules! attribute_kinds {
    ($($code:literal $name:ident $keyword:literal $payload:ident $holder:ident $since:literal,)*) => {
        /// An attribute that LLVM knows, with its number in bitcode.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Attr {
            $($name = $code,)*
        }

        /// Each kind, its keyword, its payload, its holder, and the first release that has it.
        const KINDS: &[(Attr, &str, Payload, Holder, u32)] =
            &[$((Attr::$name, $keyword, Payload::$payload, Holder::$holder, $since),)*];

        impl Attr {
            #[inline]
            pub fn from_keyword(keyword: &str) -> Option<Self> {
                match keyword {
                    $($keyword => Some(Self::$name),)*
                    _ => None,
                }
            }
        }
    };
}

attribute_kinds! {
    1 Align "align" Number Pointer 14,
    2 AlwaysInline "alwaysinline" Nothing Function 14,
    3 ByVal "byval" Type PointerParameter 14,
    4 InlineHint "inlinehint" Nothing Function 14,
    5 InReg "inreg" Nothing Value 14,
    6 MinSize "minsize" Nothing Function 14,
    7 Naked "naked" Nothing Function 14,
    8 Nest "nest" Nothing PointerParameter 14,
    9 NoAlias "noalias" Nothing Pointer 14,
    10 NoBuiltin "nobuiltin" Nothing Function 14,
    11 NoCapture "nocapture" Nothing PointerParameter 14,
    12 NoDuplicate "noduplicate" Nothing Function 14,
    13 NoImplicitFloat "noimplicitfloat" Nothing Function 14,
    14 NoInline "noinline" Nothing Function 14,
    15 NonLazyBind "nonlazybind" Nothing Function 14,
    16 NoRedZone "noredzone" Nothing Function 14,
    17 NoReturn "noreturn" Nothing Function 14,
    18 NoUnwind "nounwind" Nothing Function 14,
    19 OptSize "optsize" Nothing Function 14,
    20 ReadNone "readnone" Nothing PointerParameter 14,
    21 ReadOnly "readonly" Nothing PointerParameter 14,
    22 Returned "returned" Nothing Value 14,
    23 ReturnsTwice "returns_twice" Nothing Function 14,
    24 SignExt "signext" Nothing Integer 14,
    25 AlignStack "alignstack" Number Function 14,
    26 Ssp "ssp" Nothing Function 14,
    27 SspReq "sspreq" Nothing Function 14,
    28 SspStrong "sspstrong" Nothing Function 14,
    29 StructRet "sret" Type PointerParameter 14,
    30 SanitizeAddress "sanitize_address" Nothing Function 14,
    31 SanitizeThread "sanitize_thread" Nothing Function 14,
    32 SanitizeMemory "sanitize_memory" Nothing Function 14,
    33 UwTable "uwtable" Number Function 14,
    34 ZeroExt "zeroext" Nothing Integer 14,
    35 Builtin "builtin" Nothing Function 14,
    36 Cold "cold" Nothing Function 14,
    37 OptNone "optnone" Nothing Function 14,
    38 InAlloca "inalloca" Type PointerParameter 14,
    39 NonNull "nonnull" Nothing Pointer 14,
    40 JumpTable "jumptable" Nothing Function 14,
    41 Dereferenceable "dereferenceable" Number Pointer 14,
    42 DereferenceableOrNull "dereferenceable_or_null" Number Pointer 14,
    43 Convergent "convergent" Nothing Function 14,
    44 SafeStack "safestack" Nothing Function 14,
    45 ArgMemOnly "argmemonly" Nothing Function 14,
    46 SwiftSelf "swiftself" Nothing Value 14,
    47 SwiftError "swifterror" Nothing PointerParameter 14,
    48 NoRecurse "norecurse" Nothing Function 14,
    49 InaccessibleMemOnly "inaccessiblememonly" Nothing Function 14,
    50 InaccessibleMemOrArgMemOnly "inaccessiblemem_or_argmemonly" Nothing Function 14,
    51 AllocSize "allocsize" Number Function 14,
    52 WriteOnly "writeonly" Nothing PointerParameter 14,
    53 Speculatable "speculatable" Nothing Function 14,
    54 StrictFp "strictfp" Nothing Function 14,
    55 SanitizeHwAddress "sanitize_hwaddress" Nothing Function 14,
    56 NoCfCheck "nocf_check" Nothing Function 14,
    57 OptForFuzzing "optforfuzzing" Nothing Function 14,
    58 ShadowCallStack "shadowcallstack" Nothing Function 14,
    59 SpeculativeLoadHardening "speculative_load_hardening" Nothing Function 14,
    60 ImmArg "immarg" Nothing Value 14,
    61 WillReturn "willreturn" Nothing Function 14,
    62 NoFree "nofree" Nothing Function 14,
    63 NoSync "nosync" Nothing Function 14,
    64 SanitizeMemTag "sanitize_memtag" Nothing Function 14,
    65 Preallocated "preallocated" Type PointerParameter 14,
    66 NoMerge "nomerge" Nothing Function 14,
    67 NullPointerIsValid "null_pointer_is_valid" Nothing Function 14,
    68 NoUndef "noundef" Nothing Value 14,
    69 ByRef "byref" Type PointerParameter 14,
    70 MustProgress "mustprogress" Nothing Function 14,
    71 NoCallback "nocallback" Nothing Function 14,
    72 Hot "hot" Nothing Function 14,
    73 NoProfile "noprofile" Nothing Function 14,
    74 VScaleRange "vscale_range" Number Function 14,
    75 SwiftAsync "swiftasync" Nothing Value 14,
    76 NoSanitizeCoverage "nosanitize_coverage" Nothing Function 14,
    77 ElementType "elementtype" Type PointerParameter 14,
    78 DisableSanitizerInstrumentation "disable_sanitizer_instrumentation" Nothing Function 14,
    79 NoSanitizeBounds "nosanitize_bounds" Nothing Function 15,
    80 AllocAlign "allocalign" Nothing Integer 15,
    81 AllocPtr "allocptr" Nothing PointerParameter 15,
    82 AllocKind "allockind" Number Function 15,
    83 PresplitCoroutine "presplitcoroutine" Nothing Function 15,
    84 FnRetThunkExtern "fn_ret_thunk_extern" Nothing Function 15,
    85 SkipProfile "skipprofile" Nothing Function 16,
    86 Memory "memory" Number Function 16,
    87 NoFpClass "nofpclass" Number Value 17,
    88 OptDebug "optdebug" Nothing Function 18,
    89 Writable "writable" Nothing PointerParameter 18,
    90 CoroOnlyDestroyWhenComplete "coro_only_destroy_when_complete" Nothing Function 18,
    91 DeadOnUnwind "dead_on_unwind" Nothing PointerParameter 18,
    92 Range "range" Ranges Integer 19,
    93 SanitizeNumericalStability "sanitize_numerical_stability" Nothing Function 19,
    94 Initializes "initializes" Ranges PointerParameter 19,
    95 HybridPatchable "hybrid_patchable" Nothing Function 19,
    96 SanitizeRealtime "sanitize_realtime" Nothing Function 20,
    97 SanitizeRealtimeBlocking "sanitize_realtime_blocking" Nothing Function 20,
    98 CoroElideSafe "coro_elide_safe" Nothing Function 20,
    99 NoExt "noext" Nothing Integer 20,
    100 NoDivergenceSource "nodivergencesource" Nothing Function 20,
    101 SanitizeType "sanitize_type" Nothing Function 20,
    102 Captures "captures" Number PointerParameter 21,
    103 DeadOnReturn "dead_on_return" Nothing PointerParameter 21,
    104 SanitizeAllocToken "sanitize_alloc_token" Nothing Function 22,
    105 NoCreateUndefOrPoison "nocreateundeforpoison" Nothing Function 22,
    106 DenormalFpEnv "denormal_fpenv" Number Function 23,
    107 NoOutline "nooutline" Nothing Function 23,
    108 Flatten "flatten" Nothing Function 23,
    109 NoIpa "noipa" Nothing Function 23,
}

/// The attributes of a function that said before LLVM 16 what `memory(...)` says now. Several narrow each other.
pub const OLD_MEMORY_ATTRIBUTES: [(Attr, MemoryEffects); 6] = [
    (Attr::ReadNone, MemoryEffects::NONE),
    (Attr::ReadOnly, MemoryEffects::READ),
    (Attr::WriteOnly, MemoryEffects::WRITE),
    (Attr::ArgMemOnly, MemoryEffects::ARGUMENTS),
    (Attr::InaccessibleMemOnly, MemoryEffects::INACCESSIBLE),
    (Attr::InaccessibleMemOrArgMemOnly, MemoryEffects::ARGUMENTS_OR_INACCESSIBLE),
];

/// Pairs that cannot stand together.
pub const EXCLUSIVE_ATTRIBUTES: [(Attr, Attr); 12] = [
    (Attr::ZeroExt, Attr::SignExt),
    (Attr::ByVal, Attr::StructRet),
    (Attr::ByVal, Attr::ByRef),
    (Attr::ReadNone, Attr::ReadOnly),
    (Attr::ReadNone, Attr::WriteOnly),
    (Attr::ReadOnly, Attr::WriteOnly),
    (Attr::NoInline, Attr::AlwaysInline),
    (Attr::OptNone, Attr::AlwaysInline),
    (Attr::OptNone, Attr::OptSize),
    (Attr::OptNone, Attr::MinSize),
    (Attr::OptNone, Attr::OptDebug),
    (Attr::SanitizeRealtime, Attr::SanitizeRealtimeBlocking),
];

impl Attr {
    pub fn from_code(code: u64) -> Option<Self> {
        KINDS.get((code as usize).wrapping_sub(1)).map(|row| row.0)
    }

    pub fn keyword(self) -> &'static str {
        KINDS[self as usize - 1].1
    }

    pub fn payload(self) -> Payload {
        KINDS[self as usize - 1].2
    }

    pub fn holder(self) -> Holder {
        KINDS[self as usize - 1].3
    }

    pub fn since(self) -> crate::Release {
        crate::Release(KINDS[self as usize - 1].4)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Attribute {
    Flag(Attr),
    Type(Attr, TypeId),
    Number(Attr, u64),
    /// It has the width of the integers, and the lower and the upper bound of each range, sign-extended.
    Ranges(Attr, u32, Box<[[i128; 2]]>),
    /// `"key"="value"`.
    Text(Name, Name),
}

impl Attribute {
    /// `captures(none)`.
    pub const NO_CAPTURE: Self = Self::Number(Attr::Captures, 0);

    pub const fn memory(effects: MemoryEffects) -> Self {
        Self::Number(Attr::Memory, effects.0 as u64)
    }

    pub fn text(key: &[u8], value: &[u8]) -> Self {
        Self::Text(key.into(), value.into())
    }

    pub fn kind(&self) -> Option<Attr> {
        match *self {
            Self::Flag(kind) | Self::Type(kind, _) | Self::Number(kind, _) | Self::Ranges(kind, ..) => Some(kind),
            Self::Text(..) => None,
        }
    }

    /// Attributes with equal keys replace each other, and LLVM lists them in this order.
    fn key(&self) -> (u8, &[u8]) {
        match self {
            Self::Flag(kind) => (0, kind.keyword().as_bytes()),
            Self::Type(kind, _) => (1, kind.keyword().as_bytes()),
            Self::Number(Attr::AlignStack, _) => (2, b"stackalignment"),
            Self::Number(kind, _) | Self::Ranges(kind, ..) => (2, kind.keyword().as_bytes()),
            Self::Text(key, _) => (3, key),
        }
    }
}

/// The attributes of one place. Copies share their memory.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct AttributeSet(Option<Arc<[Attribute]>>);

/// Of several attributes with one key, the last is kept.
impl FromIterator<Attribute> for AttributeSet {
    fn from_iter<I: IntoIterator<Item = Attribute>>(attributes: I) -> Self {
        let mut all: Vec<_> = attributes.into_iter().collect();
        all.sort_by(|left, right| left.key().cmp(&right.key()));
        all.dedup_by(|later, earlier| {
            let is_repeated = later.key() == earlier.key();
            if is_repeated {
                std::mem::swap(later, earlier);
            }
            is_repeated
        });
        Self((!all.is_empty()).then(|| all.into()))
    }
}

impl AttributeSet {
    #[inline]
    pub fn all(&self) -> &[Attribute] {
        self.0.as_deref().unwrap_or_default()
    }

    #[inline]
    pub fn get(&self, kind: Attr) -> Option<&Attribute> {
        self.all().iter().take_while(|one| one.kind().is_some()).find(|one| one.kind() == Some(kind))
    }

    #[inline]
    pub fn has(&self, kind: Attr) -> bool {
        self.get(kind).is_some()
    }

    pub fn number(&self, kind: Attr) -> Option<u64> {
        if let Attribute::Number(_, number) = self.get(kind)? { Some(*number) } else { None }
    }

    pub fn ty(&self, kind: Attr) -> Option<TypeId> {
        if let Attribute::Type(_, ty) = self.get(kind)? { Some(*ty) } else { None }
    }

    /// The value of a string attribute.
    pub fn text(&self, key: &str) -> Option<&[u8]> {
        // Those that are strings come last.
        let order = |one: &Attribute| match one {
            Attribute::Text(own, _) => (**own).cmp(key.as_bytes()),
            _ => std::cmp::Ordering::Less,
        };
        let found = self.all().binary_search_by(order).ok()?;
        if let Attribute::Text(_, value) = &self.all()[found] { Some(value) } else { None }
    }

    pub fn memory(&self) -> MemoryEffects {
        self.number(Attr::Memory).map_or(MemoryEffects::ANY, |bits| MemoryEffects(bits as u16))
    }

    #[must_use]
    pub fn with(&self, more: impl IntoIterator<Item = Attribute>) -> Self {
        self.all().iter().cloned().chain(more).collect()
    }

    #[must_use]
    pub fn without(&self, kinds: &[Attr]) -> Self {
        self.all().iter().filter(|one| one.kind().is_none_or(|kind| !kinds.contains(&kind))).cloned().collect()
    }
}

/// All the attributes of a function, a call or a variable.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Attributes {
    pub own: AttributeSet,
    pub result: AttributeSet,
    /// It may be shorter than the list of parameters.
    pub parameters: Vec<AttributeSet>,
}

impl Attributes {
    #[inline]
    pub fn parameter(&self, index: usize) -> &AttributeSet {
        static NONE: AttributeSet = AttributeSet(None);
        self.parameters.get(index).unwrap_or(&NONE)
    }

    pub fn parameter_mut(&mut self, index: usize) -> &mut AttributeSet {
        if index >= self.parameters.len() {
            self.parameters.resize(index + 1, AttributeSet::default());
        }
        &mut self.parameters[index]
    }

    pub fn sets(&self) -> impl Iterator<Item = &AttributeSet> {
        [&self.own, &self.result].into_iter().chain(&self.parameters)
    }
}
