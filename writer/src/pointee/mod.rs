//! Gives opaque pointers their pointees.
//!
//! Inference only proposes a type for each pointer. The second step casts wherever an instruction demands another,
//! so any proposal gives a valid module, and a good one few casts. With untyped pointers there is no proposal, and a
//! pointer to bytes stands for an untyped one.

mod casts;
mod demands;
mod infer;

use spivot_llvm::parallel;

use crate::code::{Code, TYPED_BYTES, Ty};

fn typed(pointee: Ty) -> Ty {
    if pointee == Ty::U8 { TYPED_BYTES } else { pointee }
}

pub fn assign(code: &mut Code, untyped: bool, threads: usize) {
    let threads = parallel::threads_for_a_glance(code.len(), threads);
    infer::infer(code, untyped, threads);
    casts::insert(code, untyped, threads);
}
