//! Tables that start with room for a usual module.
//!
//! A short run spends more time on the code that grows a map, which each type of map has for itself, than on its entries.

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

/// A map of 128 slots holds this many.
pub const USUAL_ENTRIES: usize = 112;

pub fn usual_map<Key, Value>() -> FxHashMap<Key, Value> {
    FxHashMap::with_capacity_and_hasher(USUAL_ENTRIES, FxBuildHasher)
}

pub fn usual_set<Key>() -> FxHashSet<Key> {
    FxHashSet::with_capacity_and_hasher(USUAL_ENTRIES, FxBuildHasher)
}
