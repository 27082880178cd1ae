; ODR-SPV: OpExtension "SPV_KHR_linkonce_odr"
; SPV-DAG: LinkageAttributes "shared" Export
; SPV-DAG: LinkageAttributes "elsewhere" Import
; SPV-DAG: LinkageAttributes "helper" Import
; SPV-DAG: LinkageAttributes "second_name" Export
; PLAIN-IR: define internal spir_func i32 @inline
; ODR-WRITE: --ext=+SPV_KHR_linkonce_odr
; ODR-SPV-DAG: LinkageAttributes "inline" LinkOnceODR
; ODR-IR: define linkonce_odr spir_func i32 @inline
; SPV-NOT: LinkageAttributes
target triple = "spir64-unknown-unknown"

@shared = addrspace(1) global i32 1
@hidden = internal addrspace(1) global i32 2
@elsewhere = external addrspace(1) global i32
@second_name = alias i32 (), ptr @inline

declare spir_func i32 @helper(i32, i32)
declare spir_func i32 @never_called()

define linkonce_odr spir_func i32 @inline() {
  %a = load i32, ptr addrspace(1) @hidden
  %b = load i32, ptr addrspace(1) @elsewhere
  %c = call spir_func i32 @helper(i32 %a, i32 %b)
  ret i32 %c
}
