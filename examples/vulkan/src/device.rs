//! A Vulkan 1.3 device with one queue, and buffers that have addresses.

use ash::vk;

use crate::Result;

pub struct Device {
    /// It keeps the loader in memory.
    _entry: ash::Entry,
    instance: ash::Instance,
    pub(crate) raw: ash::Device,
    memory: vk::PhysicalDeviceMemoryProperties,
    family: u32,
}

/// Memory that both the host and the device reach.
pub struct Buffer<'d> {
    device: &'d ash::Device,
    pub raw: vk::Buffer,
    memory: vk::DeviceMemory,
    bytes: *mut u8,
    length: usize,
    pub address: u64,
}

impl Device {
    /// Opens the first device, with every feature that it has and that a kernel may need.
    pub fn open() -> Result<Self> {
        // SAFETY: each request is made of valid parts, and enables only what the device has offered.
        unsafe {
            let entry = ash::Entry::load()?;
            let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
            let instance =
                entry.create_instance(&vk::InstanceCreateInfo::default().application_info(&application), None)?;
            let &gpu = instance.enumerate_physical_devices()?.first().ok_or("there is no Vulkan device")?;
            let offered = instance.enumerate_device_extension_properties(gpu)?;
            let mut extensions = Vec::new();
            let mut has = |name: &'static std::ffi::CStr| {
                let is_offered = offered.iter().any(|it| it.extension_name_as_c_str() == Ok(name));
                extensions.extend(is_offered.then_some(name.as_ptr()));
                is_offered
            };
            let (mut first, mut second) =
                (vk::PhysicalDeviceVulkan11Features::default(), vk::PhysicalDeviceVulkan12Features::default());
            let mut third = vk::PhysicalDeviceVulkan13Features::default();
            let mut floats = vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT::default();
            let mut layout = vk::PhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR::default();
            let mut convergence = vk::PhysicalDeviceShaderMaximalReconvergenceFeaturesKHR::default();
            let mut clock = vk::PhysicalDeviceShaderClockFeaturesKHR::default();
            let mut features = vk::PhysicalDeviceFeatures2::default()
                .push_next(&mut first)
                .push_next(&mut second)
                .push_next(&mut third);
            if has(ash::ext::shader_atomic_float::NAME) {
                features = features.push_next(&mut floats);
            }
            if has(ash::khr::workgroup_memory_explicit_layout::NAME) {
                features = features.push_next(&mut layout);
            }
            if has(ash::khr::shader_maximal_reconvergence::NAME) {
                features = features.push_next(&mut convergence);
            }
            if has(ash::khr::shader_clock::NAME) {
                features = features.push_next(&mut clock);
            }
            instance.get_physical_device_features2(gpu, &mut features);

            let families = instance.get_physical_device_queue_family_properties(gpu);
            let family = families.iter().position(|it| it.queue_flags.contains(vk::QueueFlags::COMPUTE));
            let family = family.ok_or("the device cannot compute")? as u32;
            let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
            let request =
                vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&extensions);
            let raw = instance.create_device(gpu, &request.push_next(&mut features), None)?;
            Ok(Self {
                memory: instance.get_physical_device_memory_properties(gpu),
                _entry: entry,
                instance,
                raw,
                family,
            })
        }
    }

    pub(crate) fn buffer(&self, content: &[u8]) -> Result<Buffer<'_>> {
        let usage = vk::BufferUsageFlags::SHADER_DEVICE_ADDRESS
            | vk::BufferUsageFlags::UNIFORM_BUFFER
            | vk::BufferUsageFlags::STORAGE_BUFFER;
        let shared = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        let (device, size) = (&self.raw, content.len().max(1).next_multiple_of(16) as u64);
        // SAFETY: the memory has the size and a type that the buffer asks for, and the content fits in it.
        unsafe {
            let raw = device.create_buffer(&vk::BufferCreateInfo::default().size(size).usage(usage), None)?;
            let needs = device.get_buffer_memory_requirements(raw);
            let fits = |&index: &u32| {
                needs.memory_type_bits >> index & 1 != 0
                    && self.memory.memory_types[index as usize].property_flags.contains(shared)
            };
            let kind =
                (0..self.memory.memory_type_count).find(fits).ok_or("the device shares no memory with the host")?;
            let mut addressed = vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
            let request = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(kind);
            let memory = device.allocate_memory(&request.push_next(&mut addressed), None)?;
            device.bind_buffer_memory(raw, memory, 0)?;
            let bytes = device.map_memory(memory, 0, vk::WHOLE_SIZE, vk::MemoryMapFlags::empty())?.cast::<u8>();
            bytes.copy_from_nonoverlapping(content.as_ptr(), content.len());
            let address = device.get_buffer_device_address(&vk::BufferDeviceAddressInfo::default().buffer(raw));
            Ok(Buffer { device, raw, memory, bytes, length: content.len(), address })
        }
    }

    /// Runs the commands that `record` writes, and waits until the host and later commands see their results.
    pub(crate) fn submit(&self, record: impl FnOnce(vk::CommandBuffer)) -> Result<()> {
        let (device, all) = (&self.raw, vk::PipelineStageFlags::ALL_COMMANDS);
        let readers = vk::AccessFlags::HOST_READ | vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE;
        let written =
            [vk::MemoryBarrier::default().src_access_mask(vk::AccessFlags::MEMORY_WRITE).dst_access_mask(readers)];
        // SAFETY: the commands are recorded once, and their pool lasts until the queue is idle.
        unsafe {
            let pool = device
                .create_command_pool(&vk::CommandPoolCreateInfo::default().queue_family_index(self.family), None)?;
            let commands = device.allocate_command_buffers(
                &vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1),
            )?;
            device.begin_command_buffer(commands[0], &vk::CommandBufferBeginInfo::default())?;
            record(commands[0]);
            device.cmd_pipeline_barrier(
                commands[0],
                all,
                all | vk::PipelineStageFlags::HOST,
                vk::DependencyFlags::empty(),
                &written,
                &[],
                &[],
            );
            device.end_command_buffer(commands[0])?;
            let queue = device.get_device_queue(self.family, 0);
            device.queue_submit(queue, &[vk::SubmitInfo::default().command_buffers(&commands)], vk::Fence::null())?;
            device.queue_wait_idle(queue)?;
            device.destroy_command_pool(pool, None);
        }
        Ok(())
    }
}

impl Buffer<'_> {
    /// `bytes` must be as long as the content was.
    pub fn read(&self, bytes: &mut [u8]) {
        // SAFETY: the memory is mapped, and no launch is running.
        bytes.copy_from_slice(unsafe { std::slice::from_raw_parts(self.bytes, self.length) });
    }
}

impl Drop for Buffer<'_> {
    fn drop(&mut self) {
        // SAFETY: every launch has been waited for.
        unsafe {
            self.device.destroy_buffer(self.raw, None);
            self.device.free_memory(self.memory, None);
        }
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        // SAFETY: programs and buffers borrow the device, so they are gone.
        unsafe {
            self.raw.destroy_device(None);
            self.instance.destroy_instance(None);
        }
    }
}
