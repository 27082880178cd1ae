//! A small Vulkan host. All that it knows of a kernel comes from the module's reflection, through [`spivot::info`].
//!
//! It takes buffers, values and local memory, and no images. Like any host, it trusts the module and its kernels.

mod device;

use std::collections::HashMap;
use std::error::Error;
use std::ffi::CString;
use std::io::Cursor;

use ash::vk;
use spivot::{Info, Placement};

use self::device::Buffer;
pub use self::device::Device;

pub type Result<T> = std::result::Result<T, Box<dyn Error>>;

const COMPUTE: vk::ShaderStageFlags = vk::ShaderStageFlags::COMPUTE;

pub enum Argument<'a> {
    /// It is copied to the device, and back after the launch.
    Buffer(&'a mut [u8]),
    Value(&'a [u8]),
    /// It has so many bytes.
    Local(u32),
}

pub struct Program<'d> {
    device: &'d Device,
    module: vk::ShaderModule,
    info: Info,
    /// The buffers of tables and variables, by the offset of their address. They last as long as the program.
    data: HashMap<u32, Buffer<'d>>,
    /// The pipeline of the last launch, with its kernel and its specialization constants.
    last: Option<(String, Vec<[u32; 2]>, vk::Pipeline)>,
}

/// What one launch tells the kernel.
#[derive(Default)]
struct Launch {
    pushed: Vec<u8>,
    uniform: Vec<u8>,
    /// Each SpecId with its value.
    specialized: Vec<[u32; 2]>,
}

impl Launch {
    fn put(&mut self, place: &Placement, bytes: &[u8]) -> Result<()> {
        let (Some(offset), true) = (place.offset, place.size == Some(bytes.len() as u32)) else {
            return Err(format!("{} bytes do not fit the {place}", bytes.len()).into());
        };
        let (block, end) =
            (if place.binding.is_some() { &mut self.uniform } else { &mut self.pushed }, offset as usize + bytes.len());
        block.resize(block.len().max(end.next_multiple_of(4)), 0);
        block[offset as usize..end].copy_from_slice(bytes);
        Ok(())
    }
}

impl Device {
    pub fn load(&self, module: &[u8]) -> Result<Program<'_>> {
        let (info, words, mut data) =
            (spivot::info(module)?, ash::util::read_spv(&mut Cursor::new(module))?, HashMap::new());
        for place in &info.resources {
            let content = match place.kind.as_str() {
                "constants" | "variables" => place.data.clone(),
                "printf_buffer" => vec![0; place.value.unwrap_or(0) as usize],
                _ => continue,
            };
            data.insert(place.offset.unwrap_or(0), self.buffer(&content)?);
        }
        // SAFETY: the words are a whole module.
        let module =
            unsafe { self.raw.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&words), None)? };
        Ok(Program { device: self, module, info, data, last: None })
    }
}

impl Program<'_> {
    /// Runs a kernel in so many work-groups of one dimension, and waits for it.
    pub fn run(&mut self, name: &str, arguments: &mut [Argument], group_size: u32, groups: u32) -> Result<()> {
        let kernel =
            self.info.kernels.iter().find(|kernel| kernel.name == name).ok_or("the module has no such kernel")?;
        if kernel.execution_modes.iter().any(|mode| mode.starts_with("SubgroupSize")) {
            return Err("this host cannot choose the size of sub-groups".into());
        }
        let (mut launch, mut buffers, mut uniform_binding) = (Launch::default(), Vec::new(), None);
        for place in &self.info.resources {
            let id = place.spec_id.unwrap_or(0);
            match place.kind.as_str() {
                "work_group_size" => launch.specialized.extend([[id, group_size], [id + 1, 1], [id + 2, 1]]),
                "work_dimensions" => launch.specialized.push([id, 1]),
                "global_offset" => launch.put(place, &[0; 12])?,
                "literal_sampler" => return Err("this host has no samplers".into()),
                _ => launch.put(place, &self.data[&place.offset.unwrap_or(0)].address.to_le_bytes())?,
            }
        }
        for (index, place) in kernel.arguments.iter().filter_map(|it| it.placement.as_ref()).enumerate() {
            uniform_binding = uniform_binding.or(place.binding);
            match (place.kind.as_str(), arguments.get(index)) {
                ("value", Some(Argument::Value(bytes))) => launch.put(place, bytes)?,
                ("local", Some(&Argument::Local(bytes))) => {
                    launch.specialized.push([place.spec_id.unwrap_or(0), bytes])
                }
                ("buffer", Some(Argument::Buffer(bytes))) => {
                    let buffer = self.device.buffer(bytes)?;
                    launch.put(place, &buffer.address.to_le_bytes())?;
                    buffers.push((index, buffer));
                }
                _ => return Err(format!("argument {index} must be a {}", place.kind).into()),
            }
        }
        let uniform =
            uniform_binding.map(|binding| self.device.buffer(&launch.uniform).map(|it| (binding, it))).transpose()?;
        // SAFETY: the launch has all that the reflection asks for, and its buffers last until the device is done.
        unsafe { self.dispatch(name, &launch, uniform.as_ref(), groups)? };
        for (index, buffer) in buffers {
            if let Argument::Buffer(bytes) = &mut arguments[index] {
                buffer.read(bytes);
            }
        }
        Ok(())
    }

    unsafe fn dispatch(
        &mut self,
        name: &str,
        launch: &Launch,
        uniform: Option<&(u32, Buffer)>,
        groups: u32,
    ) -> Result<()> {
        let (device, raw, kind) = (self.device, &self.device.raw, vk::DescriptorType::UNIFORM_BUFFER);
        let binding =
            vk::DescriptorSetLayoutBinding::default().descriptor_type(kind).descriptor_count(1).stage_flags(COMPUTE);
        let bindings = Vec::from_iter(uniform.map(|uniform| binding.binding(uniform.0)));
        let ranges = [vk::PushConstantRange::default().stage_flags(COMPUTE).size(launch.pushed.len().max(4) as u32)];
        let sizes = [vk::DescriptorPoolSize::default().ty(kind).descriptor_count(1)];
        // SAFETY: each object is made of valid parts, and is destroyed only after the device is done with it.
        unsafe {
            let shapes = [raw.create_descriptor_set_layout(
                &vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings),
                None,
            )?];
            let layout = vk::PipelineLayoutCreateInfo::default().set_layouts(&shapes).push_constant_ranges(&ranges);
            let layout = raw.create_pipeline_layout(&layout, None)?;
            let pipeline = self.pipeline(name, &launch.specialized, layout)?;
            let pool = raw.create_descriptor_pool(
                &vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes),
                None,
            )?;
            let sets = raw.allocate_descriptor_sets(
                &vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&shapes),
            )?;
            if let Some((binding, buffer)) = uniform {
                let whole = [vk::DescriptorBufferInfo::default().buffer(buffer.raw).range(vk::WHOLE_SIZE)];
                let write =
                    vk::WriteDescriptorSet::default().dst_set(sets[0]).dst_binding(*binding).descriptor_type(kind);
                raw.update_descriptor_sets(&[write.buffer_info(&whole)], &[]);
            }
            device.submit(|commands| {
                raw.cmd_bind_pipeline(commands, vk::PipelineBindPoint::COMPUTE, pipeline);
                raw.cmd_bind_descriptor_sets(commands, vk::PipelineBindPoint::COMPUTE, layout, 0, &sets, &[]);
                if !launch.pushed.is_empty() {
                    raw.cmd_push_constants(commands, layout, COMPUTE, 0, &launch.pushed);
                }
                raw.cmd_dispatch(commands, groups, 1, 1);
            })?;
            raw.destroy_descriptor_pool(pool, None);
            raw.destroy_pipeline_layout(layout, None);
            raw.destroy_descriptor_set_layout(shapes[0], None);
        }
        Ok(())
    }

    /// Compiles the kernel, unless the last launch has done that. No launch may be running.
    unsafe fn pipeline(
        &mut self,
        name: &str,
        specialized: &[[u32; 2]],
        layout: vk::PipelineLayout,
    ) -> Result<vk::Pipeline> {
        if let Some(last) = self.last.as_ref().filter(|last| last.0 == name && last.1 == specialized) {
            return Ok(last.2);
        }
        let entry = |(index, &[constant_id, _]): (u32, &[u32; 2])| vk::SpecializationMapEntry {
            constant_id,
            offset: 4 * index,
            size: 4,
        };
        let entries: Vec<_> = (0..).zip(specialized).map(entry).collect();
        let values: Vec<_> = specialized.iter().flat_map(|[_, value]| value.to_le_bytes()).collect();
        let (constants, entry_point) =
            (vk::SpecializationInfo::default().map_entries(&entries).data(&values), CString::new(name)?);
        let stage = vk::PipelineShaderStageCreateInfo::default().stage(COMPUTE).module(self.module).name(&entry_point);
        let request =
            vk::ComputePipelineCreateInfo::default().stage(stage.specialization_info(&constants)).layout(layout);
        // SAFETY: the request names a kernel of the module, and the device is done with the earlier pipeline.
        unsafe {
            let made = self
                .device
                .raw
                .create_compute_pipelines(vk::PipelineCache::null(), &[request], None)
                .map_err(|it| it.1)?[0];
            if let Some((.., earlier)) = self.last.replace((name.to_owned(), specialized.to_vec(), made)) {
                self.device.raw.destroy_pipeline(earlier, None);
            }
            Ok(made)
        }
    }
}

impl Drop for Program<'_> {
    fn drop(&mut self) {
        // SAFETY: every launch has been waited for.
        unsafe {
            self.device.raw.destroy_pipeline(self.last.as_ref().map_or(vk::Pipeline::null(), |last| last.2), None);
            self.device.raw.destroy_shader_module(self.module, None);
        }
    }
}
