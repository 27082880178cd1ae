; ERROR: its scope must be the sub-group
target triple = "spir64-unknown-unknown"

declare i32 @__spirv_GroupNonUniformShuffle(i32, i32, i32)

define i32 @far(i32 %value) {
  %other = call i32 @__spirv_GroupNonUniformShuffle(i32 1, i32 %value, i32 0)
  ret i32 %other
}
