//! Finds all that the roots reach, across the members. The bodies of one round are decoded side by side.

use spivot_common::Result;
use spivot_llvm::ir::Global;

use super::host::{is_for_host, only_ends};
use super::lists;
use super::member::Member;
use super::symbols::Symbols;

pub fn run(members: &mut [Member], symbols: &Symbols, threads: usize) -> Result<()> {
    let mut has_started = vec![false; members.len()];
    let mut pending: Vec<usize> = (0..members.len()).rev().filter(|&index| members[index].is_used).collect();
    // The remarks come when all else is known, since they keep nothing alive but their own strings.
    for adds_remarks in [false, true] {
        for (index, member) in members.iter_mut().enumerate().filter(|(_, member)| adds_remarks && member.is_used) {
            member.lists.extend(lists::remarks(member.input.source.module(), &mut member.reach));
            pending.push(index);
        }
        while let Some(index) = pending.pop() {
            let member = &mut members[index];
            if !std::mem::replace(&mut has_started[index], true) {
                let module = member.input.source.module();
                let is_own = |global| symbols.other_owner(index, module, global).is_none();
                member.lists = lists::entries_that_run(module, &mut member.reach, is_own);
            }
            let known = member.borrowed.len();
            explore(member, index, symbols, threads)?;
            let owners: Vec<_> = member.borrowed[known..].iter().map(|&(_, owner)| owner).collect();
            for owner in owners {
                members[owner.member].add(owner.definition);
                pending.push(owner.member);
            }
        }
    }
    Ok(())
}

/// Follows what has been added to one member's search, as far as that member's own definitions lead.
fn explore(member: &mut Member, index: usize, symbols: &Symbols, threads: usize) -> Result<()> {
    loop {
        let mut functions = Vec::new();
        while let Some(global) = member.reach.next_global() {
            let module = member.input.source.module();
            match (symbols.other_owner(index, module, global), global) {
                (Some(owner), _) => member.borrowed.push((global, owner)),
                (None, Global::Function(id)) if is_for_host(module) && only_ends(module, &module.functions[id]) => {}
                (None, Global::Function(id)) => functions.push(id),
                (None, Global::Variable(_)) => member.reach.follow(module, global),
            }
        }
        if functions.is_empty() {
            return Ok(());
        }
        member.input.load(&functions, threads)?;
        for id in functions {
            member.reach.follow(member.input.source.module(), Global::Function(id));
        }
    }
}
