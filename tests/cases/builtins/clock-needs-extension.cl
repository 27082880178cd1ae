// What nothing can stand in for names its flag.
// OFF-ERROR: `clock_read_device` needs the extension SPV_KHR_shader_clock
// OFF-ERROR: --ext=+SPV_KHR_shader_clock
// ON-WRITE: --ext=+SPV_KHR_shader_clock
// ON-SPV: OpExtension "SPV_KHR_shader_clock"
// ON-SPV: OpReadClockKHR %ulong %uint_1
kernel void now(global ulong *out) { *out = clock_read_device(); }
