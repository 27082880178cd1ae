//! The offsets into an object that a pointer may have.

/// It stands for `at` plus any multiple of `stride`, or for just `at` if the stride is 0.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Offset {
    pub at: i64,
    pub stride: u32,
    /// Whether the multiple is never negative. If not, `at` is below the stride.
    ascends: bool,
}

/// The bytes that an access may touch.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Extent {
    pub offset: Offset,
    pub bytes: u32,
}

fn gcd(mut left: u64, mut right: u64) -> u64 {
    while right != 0 {
        (left, right) = (right, left % right);
    }
    left
}

impl Offset {
    pub const ZERO: Self = Self { at: 0, stride: 0, ascends: true };
    pub const UNKNOWN: Self = Self { at: 0, stride: 1, ascends: false };

    fn new(at: i64, stride: u64, ascends: bool) -> Self {
        match u32::try_from(stride) {
            Ok(stride) if at.unsigned_abs() > u32::MAX.into() && (ascends || stride == 0) => Self::UNKNOWN,
            Ok(stride) if ascends || stride == 0 => Self { at, stride, ascends: true },
            Ok(stride) => Self { at: at.rem_euclid(stride.into()), stride, ascends },
            Err(_) => Self::UNKNOWN,
        }
    }

    pub fn plus(self, bytes: i64) -> Self {
        Self::new(self.at.wrapping_add(bytes), self.stride.into(), self.ascends)
    }

    /// Adds an unknown number of steps of so many bytes.
    pub fn stepped(self, bytes: u64, is_forwards: bool) -> Self {
        Self::new(self.at, gcd(self.stride.into(), bytes), self.ascends && is_forwards)
    }

    /// An offset that falls loses its lower bound at once, so that a loop which counts down is soon known in full.
    pub fn join(self, later: Self) -> Self {
        let stride = gcd(gcd(self.stride.into(), later.stride.into()), self.at.abs_diff(later.at));
        Self::new(self.at, stride, self.ascends && later.ascends && self.at <= later.at)
    }

    pub fn extent(self, bytes: u64) -> Extent {
        Extent { offset: self, bytes: bytes.try_into().unwrap_or(u32::MAX) }
    }
}

impl Extent {
    pub const EVERYWHERE: Self = Self { offset: Offset::UNKNOWN, bytes: 1 };

    pub fn may_overlap(self, other: Self) -> bool {
        let lies_before = |one: Self, other: Self| {
            one.offset.stride == 0 && other.offset.ascends && one.offset.at + i64::from(one.bytes) <= other.offset.at
        };
        if lies_before(self, other) || lies_before(other, self) {
            return false;
        }
        let stride = gcd(self.offset.stride.into(), other.offset.stride.into()) as i64;
        let distance = (other.offset.at - self.offset.at).checked_rem_euclid(stride).unwrap_or(0);
        distance < self.bytes.into() || stride - distance < other.bytes.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn members_of_an_array_of_structs_stay_apart() {
        let element = Offset::ZERO.stepped(16, false);
        assert!(!element.extent(8).may_overlap(element.plus(8).extent(8)));
        assert!(element.extent(8).may_overlap(element.plus(4).extent(4)));
        assert!(element.plus(12).extent(8).may_overlap(Offset::ZERO.plus(32).extent(4)));
    }

    #[test]
    fn only_a_forward_step_keeps_clear_of_what_lies_before() {
        let (pointer, array) = (Offset::ZERO.extent(8), Offset::ZERO.plus(8));
        assert!(!array.stepped(4, true).extent(4).may_overlap(pointer));
        assert!(array.stepped(4, false).extent(4).may_overlap(pointer));
        assert!(array.join(array.plus(-4)).extent(4).may_overlap(pointer));
    }
}
