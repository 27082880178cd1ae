//! The module's debug section: orders entries, merges equal ones, and encodes them.

use rustc_hash::FxHashMap;
use spivot_common::debug::layout::{Field, Op, Set};
use spivot_common::spirv;
use spivot_llvm::metadata::Order;

use super::Ids;
use super::cycles::Cycles;
use super::entry::{Entry, EntryId, Item};

pub struct Section {
    pub set: Set,
    pub entries: Vec<Entry>,
    /// The parent of whatever has no other.
    pub default_unit: Item,
    pub words: Vec<u32>,
    void: u32,
    import: u32,
    /// The id of each entry, or 0 while it has none.
    ids: Vec<u32>,
    merged: FxHashMap<Box<[u32]>, u32>,
    order: Order,
    cycles: Cycles,
}

impl Section {
    pub fn new(set: Set, import: u32, void: u32) -> Self {
        Self {
            set,
            entries: Vec::new(),
            default_unit: Item::Nothing,
            words: Vec::new(),
            void,
            import,
            ids: Vec::new(),
            merged: FxHashMap::default(),
            order: Order::default(),
            cycles: Cycles::default(),
        }
    }

    pub fn void(&self) -> Item {
        Item::Id(self.void)
    }

    pub fn push(&mut self, entry: Entry) -> Item {
        self.entries.push(entry);
        Item::Entry(self.entries.len() as EntryId - 1)
    }

    /// The id of an operand, after a flush.
    pub fn id(&self, operand: Item) -> Option<u32> {
        self.ids.get(operand.entry()? as usize).copied().filter(|&id| id != 0)
    }

    /// Encodes the entries that were pushed since the last call.
    pub fn flush(&mut self, out: &mut dyn Ids) {
        let (first, set) = (self.ids.len(), self.set);
        self.cycles.cut(&mut self.entries, first, set, self.default_unit);
        self.ids.resize(self.entries.len(), 0);
        let mut listed = Vec::new();
        for root in first..self.entries.len() {
            let entries = &self.entries;
            self.order.list(root as EntryId, &mut listed, |index, out| {
                out.extend(entries[index as usize].dependencies(set));
            });
        }
        for index in listed {
            self.encode(index as usize, out);
        }
    }

    fn encode(&mut self, index: usize, out: &mut dyn Ids) {
        let op = self.entries[index].op;
        let mut instruction = vec![op as u32];
        for field in op.fields(self.set) {
            let mut operand = self.entries[index][field];
            if operand.entry().is_some() && self.id(operand).is_none() {
                // Only malformed input, such as a type that contains itself, has a cycle left.
                operand = match field {
                    Field::Parent => self.default_unit,
                    Field::Type => Item::Nothing,
                    _ if op == Op::TypePtrToMember => Item::Nothing,
                    _ => Item::Absent,
                };
            }
            let Some(word) = self.word(operand, out) else { break };
            instruction.push(word);
        }
        let list = std::mem::take(&mut self.entries[index].list);
        for &operand in &list {
            if let Some(later) = operand.entry().filter(|_| self.entries[index].list_may_follow) {
                self.reserve(later as usize, out);
            }
            let unknown_parameter = (op == Op::TypeFunction).then_some(Item::Nothing);
            instruction.extend(self.word(operand, out).or_else(|| self.word(unknown_parameter?, out)));
        }
        self.entries[index].list = list;

        // What a class has named ahead of time has its id already.
        if self.entries[index].is_distinct() || self.ids[index] != 0 {
            let id = self.reserve(index, out);
            self.append(id, &instruction, out);
        } else {
            self.ids[index] = self.intern(&instruction, out);
        }
    }

    fn reserve(&mut self, index: usize, out: &mut dyn Ids) -> u32 {
        if self.ids[index] == 0 {
            self.ids[index] = out.fresh();
        }
        self.ids[index]
    }

    fn word(&mut self, operand: Item, out: &mut dyn Ids) -> Option<u32> {
        match operand {
            Item::Absent => None,
            Item::Nothing => Some(self.intern(&[Op::InfoNone as u32], out)),
            Item::Number(number) => Some(self.number(number, out)),
            Item::Id(id) => Some(id),
            Item::Entry(_) => self.id(operand),
        }
    }

    pub fn number(&self, number: u32, out: &mut dyn Ids) -> u32 {
        if self.set.is_non_semantic() { out.constant32(number) } else { number }
    }

    /// The id of the instruction with this number and these operands, which is added if it is new.
    pub fn intern(&mut self, instruction: &[u32], out: &mut dyn Ids) -> u32 {
        if let Some(&id) = self.merged.get(instruction) {
            return id;
        }
        let id = out.fresh();
        self.merged.insert(instruction.into(), id);
        self.append(id, instruction, out);
        id
    }

    fn append(&mut self, id: u32, instruction: &[u32], out: &mut dyn Ids) {
        let mut header = self.header(id, instruction);
        // Drivers expect other operands of these two in the 200 set than the validator accepts, so they come from
        // the 100 set, which that one includes.
        if self.set == Set::Shader200 && [Op::InlinedAt as u32, Op::TypeArray as u32].contains(&instruction[0]) {
            header[3] = out.import(Set::Shader100);
        }
        self.words.extend(header.iter().chain(instruction));
    }

    /// The words that precede an instruction's number.
    pub fn header(&self, id: u32, instruction: &[u32]) -> [u32; 4] {
        [(4 + instruction.len() as u32) << 16 | u32::from(spirv::Op::ExtInst.0), self.void, id, self.import]
    }
}
