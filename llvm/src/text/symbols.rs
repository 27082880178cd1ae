//! A table of what names and numbers stand for.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::cursor::Key;

/// A number that lies further beyond all others goes to the hash table, so that one number cannot take much memory.
const WIDEST_GAP: usize = 16;

pub struct Symbols<'t, T> {
    dense: Vec<Option<T>>,
    sparse: FxHashMap<u32, T>,
    named: FxHashMap<Cow<'t, [u8]>, T>,
}

impl<T> Default for Symbols<'_, T> {
    fn default() -> Self {
        Self { dense: Vec::new(), sparse: FxHashMap::default(), named: FxHashMap::default() }
    }
}

impl<'t, T: Copy> Symbols<'t, T> {
    #[inline(always)]
    pub fn get(&self, key: &Key) -> Option<T> {
        match key {
            Key::Number(number) => match self.dense.get(*number as usize) {
                Some(&Some(known)) => Some(known),
                _ => self.sparse.get(number).copied(),
            },
            Key::Name(name) => self.named.get(&name[..]).copied(),
        }
    }

    /// Gives what the key stood for before.
    #[inline(always)]
    pub fn insert(&mut self, key: Key<'t>, value: T) -> Option<T> {
        match key {
            Key::Number(number) if number as usize > self.dense.len() + WIDEST_GAP => self.sparse.insert(number, value),
            Key::Number(number) => {
                while self.dense.len() <= number as usize {
                    self.dense.push(None);
                }
                let old = self.dense[number as usize].replace(value);
                if self.sparse.is_empty() { old } else { old.or(self.sparse.remove(&number)) }
            }
            Key::Name(name) => self.named.insert(name, value),
        }
    }

    /// Empties the table in time that depends only on what it held.
    pub fn clear(&mut self) {
        self.dense.clear();
        self.sparse = FxHashMap::default();
        self.named = FxHashMap::with_capacity_and_hasher(self.named.len(), Default::default());
    }
}
