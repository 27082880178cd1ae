// Pipes, and casts from the generic address space.
// SPIRV-READ: --builtins=spirv
// CL20-READ: --builtins=cl2.0
// CL12-READ: --builtins=cl1.2 --mangling=named
// CL12-WARNING: OpenCL C 1.2 has no function for this
// PLAIN-READ: --builtins=cl2.0 --mangling=none
// SPV: OpReadPipe
// SPV: OpGroupReserveWritePipePackets
// SPV: OpGenericCastToPtrExplicit {{.*}} CrossWorkgroup
// SPIRV-IR: __spirv_GenericCastToPtrExplicit_ToGlobal
// CL20-IR: @__read_pipe_2(
// CL20-IR: @__work_group_reserve_write_pipe(
// CL20-IR: @__get_pipe_num_packets_ro(
// CL20-IR: @__to_global(
typedef struct { int key; float value; } Packet;

kernel void pipes(read_only pipe Packet source, write_only pipe int sink, global Packet *packet, global int *number) {
  read_pipe(source, packet);
  reserve_id_t reservation = work_group_reserve_write_pipe(sink, 1);
  if (is_valid_reserve_id(reservation)) write_pipe(sink, reservation, 0, number);
  work_group_commit_write_pipe(sink, reservation);
  *number = get_pipe_num_packets(source) + get_pipe_max_packets(sink);
  int *anywhere = number;
  to_global(anywhere)[1] = get_fence(anywhere);
}
