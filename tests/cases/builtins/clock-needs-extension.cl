// What nothing can stand in for names its flag.
// ERROR: `clock_read_device` needs the extension SPV_KHR_shader_clock
// ERROR: --ext=+SPV_KHR_shader_clock
kernel void now(global ulong *out) { *out = clock_read_device(); }
