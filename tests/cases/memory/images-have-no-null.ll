; A struct that holds an image is zeroed member by member.
; SPV: [[IMAGE:%[0-9]+]] = OpUndef
; SPV: OpConstantComposite %accessor %uint_0 [[IMAGE]]
target triple = "spir64-unknown-unknown"

%accessor = type { i32, target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0) }

define void @clear(ptr %accessor) {
  store %accessor zeroinitializer, ptr %accessor
  ret void
}
