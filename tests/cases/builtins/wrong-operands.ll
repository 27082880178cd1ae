; Operands that fit no overload get the signature that would.
; ERROR: no overload of `cross` takes (float2, float2) and returns float2
; ERROR: in function `normal`
; ERROR: T cross(T, T); T: float x 3/4
target triple = "spir64-unknown-unknown"

declare <2 x float> @_Z5crossDv2_fS_(<2 x float>, <2 x float>)

define spir_func <2 x float> @normal(<2 x float> %a) {
  %n = call <2 x float> @_Z5crossDv2_fS_(<2 x float> %a, <2 x float> %a)
  ret <2 x float> %n
}
