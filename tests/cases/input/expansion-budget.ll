; One instruction that would become millions is refused before the work is done.
; ERROR: the code expands to more than the budget of {{[0-9]+}} instructions
target triple = "spir64-unknown-unknown"

define spir_func <4096 x i32> @pack(<4096 x i32> %lanes, <4096 x i1> %mask) {
  %packed = call <4096 x i32> @llvm.experimental.vector.compress(<4096 x i32> %lanes, <4096 x i1> %mask, <4096 x i32> %lanes)
  ret <4096 x i32> %packed
}
