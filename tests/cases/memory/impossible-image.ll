; ERROR: a `spirv.Image` has impossible parameters
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(target("spirv.Image", void, 1, 0, 11, 0, 0, 0, 0) %arrayed) {
  ret void
}
