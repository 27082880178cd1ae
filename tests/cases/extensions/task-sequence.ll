; ON-WRITE: --ext=+SPV_INTEL_task_sequence
; ON-SPV: OpExtension "SPV_INTEL_task_sequence"
; ON-SPV: OpTaskSequenceCreateALTERA
; ON-SPV: OpTaskSequenceAsyncALTERA
; ON-SPV: OpTaskSequenceGetALTERA
; ON-SPV: OpTaskSequenceReleaseALTERA
; ON-VALIDATOR: [%task]' has not been defined
; OFF-ERROR: needs the extension SPV_INTEL_task_sequence
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out) {
  %sequence = call spir_func target("spirv.TaskSequenceINTEL") @__spirv_TaskSequenceCreateINTEL(ptr @task, i32 10, i32 1, i32 4, i32 4)
  call spir_func void @__spirv_TaskSequenceAsyncINTEL(target("spirv.TaskSequenceINTEL") %sequence, i32 5)
  %result = call spir_func i32 @__spirv_TaskSequenceGetINTEL(target("spirv.TaskSequenceINTEL") %sequence)
  call spir_func void @__spirv_TaskSequenceReleaseINTEL(target("spirv.TaskSequenceINTEL") %sequence)
  store i32 %result, ptr addrspace(1) %out
  ret void
}

define internal spir_func i32 @task(i32 %number) {
  ret i32 %number
}

declare spir_func target("spirv.TaskSequenceINTEL") @__spirv_TaskSequenceCreateINTEL(ptr, i32, i32, i32, i32)
declare spir_func void @__spirv_TaskSequenceAsyncINTEL(target("spirv.TaskSequenceINTEL"), i32)
declare spir_func i32 @__spirv_TaskSequenceGetINTEL(target("spirv.TaskSequenceINTEL"))
declare spir_func void @__spirv_TaskSequenceReleaseINTEL(target("spirv.TaskSequenceINTEL"))
