//! Gives the functions of a module their new names.

use std::collections::HashMap;

use spivot_common::{Error, Result};
use spivot_libllvm::Symbols;

use super::{Language, RemangleOptions, remangle_symbol};

pub fn rename_builtins(module: &Symbols, options: &RemangleOptions) -> Result<()> {
    let mut changes = Vec::new();
    for function in module.external_functions() {
        // A function that user code defines is its own, whatever its name.
        if options.to == Language::OpenCl && !function.is_imported() {
            continue;
        }
        let old = function.name();
        let mut names = remangle_symbol(&old, options)?;
        if function.is_imported() {
            names.truncate(1);
        }
        if names != [old.as_str()] {
            changes.push((function, old, names));
        }
    }
    // One function may take the name that another gives up, so all give theirs up first.
    for (function, ..) in changes.iter() {
        function.rename("");
    }
    // Definitions go first, so that a declaration of one of their names merges into them.
    changes.sort_by_key(|(function, ..)| function.is_imported());

    let mut origins = HashMap::new();
    for (function, old, names) in &changes {
        let mut named = false;
        for name in names {
            let holder = module.named(name);
            if holder.is_some_and(|holder| !holder.has_type_of(*function)) {
                let other = origins.get(name).copied().unwrap_or(name);
                return Err(Error::invalid(format!(
                    "`{other}` and `{old}` both become `{name}`, but their types differ"
                ))
                .with_help("check that --long, --char and --default-space describe the compiler of the C++ side"));
            }
            origins.entry(name).or_insert(old);
            // Of two symbols with one name the first stays, unless only the second is a definition.
            if holder.is_none_or(|holder| holder.is_imported() && !function.is_imported()) {
                let symbol = if named { module.alias_of(*function) } else { *function };
                if let Some(declaration) = holder {
                    declaration.merge_into(symbol);
                }
                symbol.rename(name);
                named = true;
            }
        }
        if !named {
            function.merge_into(module.named(&names[0]).expect("another symbol holds the name"));
        }
    }
    Ok(())
}
