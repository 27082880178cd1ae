// Device-side enqueue needs no function pointers.
// SPIRV-READ: --builtins=spirv
// CL20-READ: --builtins=cl2.0
// CL12-READ: --builtins=cl1.2 --mangling=named
// CL12-WARNING: OpenCL C 1.2 has no function for this
// PLAIN-READ: --builtins=cl2.0 --mangling=none
// SPV-NOT: FunctionPointer
// SPV: OpBuildNDRange
// SPV-COUNT-3: OpEnqueueKernel
// SPV: OpGetKernelWorkGroupSize
// SPIRV-IR: __spirv_BuildNDRange_2D
// CL20-IR: @_Z10ndrange_2DPKmS0_(
// CL20-IR: @__enqueue_kernel_basic(
// CL20-IR: @__enqueue_kernel_events_varargs(
// CL20-IR: @__get_kernel_work_group_size_impl(
kernel void parent(global int *out, int bytes) {
  size_t sizes[2] = {4, bytes};
  clk_event_t first = create_user_event(), second;
  queue_t queue = get_default_queue();
  ndrange_t range = ndrange_2D(sizes, sizes);
  out[0] = enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(4), ^{ out[1] = bytes; });
  enqueue_kernel(queue, 0, range, 1, &first, &second, ^(local void *a, local void *b) { out[2] = 2; }, 4u, bytes);
  enqueue_kernel(queue, 0, range, ^(local void *a) {}, 8u);
  out[3] = get_kernel_work_group_size(^{});
  set_user_event_status(first, CL_COMPLETE);
  release_event(second);
}
