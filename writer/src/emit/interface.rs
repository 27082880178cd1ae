//! Entry points, each with the variables that it reaches: the inputs, and from SPIR-V 1.4 on all of them.

use rustc_hash::FxHashMap;
use spivot_common::Result;
use spivot_common::spirv::{ExecutionModel, Op, StorageClass, Version};

use super::{Emitter, Section, with_text};
use crate::code::{Id, pseudo};
use crate::handle::Table;

impl Emitter<'_> {
    pub(super) fn emit_entry_points(&mut self) -> Result<()> {
        let code = &*self.code;
        let lists_all = self.needs.version() >= Version::V1_4;
        let leads_somewhere = |&id: &Id| code[id].is_global && !code.is_plain_constant(id);
        let mut referenced: FxHashMap<Id, Vec<Id>> = FxHashMap::default();
        for function in &code.functions {
            let may_refer = |&&id: &&Id| match code[id].op {
                pseudo::DEBUG_RECORD => false,
                op => lists_all || op == Op::Load || op == Op::FunctionCall || op >= Op::EnqueueKernel,
            };
            let mut globals: Vec<Id> =
                function.body.iter().filter(may_refer).flat_map(|&id| code.uses(id)).filter(leads_somewhere).collect();
            globals.sort_unstable();
            globals.dedup();
            referenced.insert(function.id, globals);
        }

        let mut last_visitor: Table<Id, usize> = Table::filled(usize::MAX, code.len());
        let mut entry_points = Vec::new();
        for (visitor, (entry_point, name)) in code.entry_points.iter().enumerate() {
            let (mut pending, mut interface) = (vec![*entry_point], Vec::new());
            while let Some(id) = pending.pop() {
                if std::mem::replace(&mut last_visitor[id], visitor) == visitor {
                    continue;
                }
                if code[id].op == Op::Variable
                    && (lists_all || code.types.storage(code.ty(id)) == Some(StorageClass::Input))
                {
                    interface.extend(self.number(id));
                }
                pending.extend(code.uses(id).filter(leads_somewhere));
                pending.extend(referenced.get(&id).into_iter().flatten());
            }
            interface.sort_unstable();
            let mut words = with_text(&[ExecutionModel::Kernel.0, self.numbers[*entry_point]], name);
            words.extend(interface);
            entry_points.push(words);
        }
        entry_points.iter().try_for_each(|words| self.write(Section::EntryPoints, Op::EntryPoint, words))
    }
}
