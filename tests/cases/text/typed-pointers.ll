; A struct may hold a later one, and the name of a struct may make a pointer to it a handle.
; RELEASE: 14
; SPV: OpTypeEvent
; IN: 5 7
; OUT: 11
target triple = "spir64-unknown-unknown"

%node = type { %list addrspace(1)*, [2 x %list]*, void (%list)*, i32 }
%list = type { %node, i32 }
%opencl.event_t = type opaque

define internal spir_func %opencl.event_t* @same(%opencl.event_t* %event) {
  %slot = alloca %opencl.event_t*
  store %opencl.event_t* %event, %opencl.event_t** %slot
  %again = load %opencl.event_t*, %opencl.event_t** %slot
  ret %opencl.event_t* %again
}

define spir_kernel void @test(i32 addrspace(1)* %out, i32 addrspace(1)* %in) {
  %list = alloca %list
  %value = getelementptr %list, %list* %list, i32 0, i32 0, i32 3
  store i32 4, i32* %value
  call spir_func %opencl.event_t* @same(%opencl.event_t* null)
  %second = getelementptr i32, i32 addrspace(1)* %in, i32 1
  %a = load i32, i32 addrspace(1)* %second
  %b = load i32, i32* %value
  %sum = add i32 %a, %b
  store i32 %sum, i32 addrspace(1)* %out
  ret void
}
