//! Gives opaque pointers their pointees.
//!
//! Inference only proposes a type for each pointer. The second step casts wherever an instruction demands another,
//! so any proposal gives a valid module, and a good one few casts. With untyped pointers there is no proposal, and a
//! pointer to bytes stands for an untyped one.

mod casts;
mod demands;
mod infer;

use crate::code::{Code, TYPED_BYTES, Ty};

fn typed(pointee: Ty) -> Ty {
    if pointee == Ty::U8 { TYPED_BYTES } else { pointee }
}

pub fn assign(code: &mut Code, untyped: bool, threads: usize) {
    let signatures = demands::Signatures::of(code);
    infer::infer(code, &signatures, untyped, threads);
    casts::insert(code, &signatures, untyped, threads);
}
