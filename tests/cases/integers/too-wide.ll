; ERROR: `i8200` is wider than the limit of 8192 bits
; ERROR: in function `wide`
target triple = "spir64-unknown-unknown"

define spir_func i8200 @wide(i8200 %a) {
  %square = mul i8200 %a, %a
  ret i8200 %square
}
