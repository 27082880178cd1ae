//! Names that must differ.

use rustc_hash::FxHashMap;

use crate::ir::Name;

/// Each name, and what has it.
#[derive(Clone)]
pub struct UniqueNames<Owner> {
    pub owners: FxHashMap<Name, Owner>,
    last_suffix: u32,
}

impl<Owner> Default for UniqueNames<Owner> {
    fn default() -> Self {
        Self { owners: FxHashMap::default(), last_suffix: 0 }
    }
}

impl<Owner> UniqueNames<Owner> {
    /// The name, with the separator and a number after it if it is taken. Any number of owners may have no name.
    pub fn claim(&mut self, wanted: &[u8], separator: &str, owner: Owner) -> Name {
        let mut name = Name::from(wanted);
        while self.owners.contains_key(&name) {
            self.last_suffix += 1;
            name = [wanted, format!("{separator}{}", self.last_suffix).as_bytes()].concat().into();
        }
        if !name.is_empty() {
            self.owners.insert(name.clone(), owner);
        }
        name
    }
}
