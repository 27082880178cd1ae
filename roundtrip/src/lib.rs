//! Canonical listings of SPIR-V modules, and their diff.
