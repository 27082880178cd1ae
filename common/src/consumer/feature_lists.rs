//! Lists of features, as a user types them and as a device prints them.

use super::Feature;
use crate::{Error, ErrorKind, Result};

/// Khronos's extensions that add nothing to what a module may use, without their prefix `cl_khr_`.
const OTHER_EXTENSIONS: &str = "async_work_group_copy_fence byte_addressable_store command_buffer
    command_buffer_multi_device command_buffer_mutable_dispatch command_buffer_mutable_memory_commands context_abort
    create_command_queue d3d10_sharing d3d11_sharing device_enqueue_local_arg_types device_uuid dx9_media_sharing
    egl_event egl_image extended_async_copies extended_versioning external_memory external_memory_android_hardware_buffer
    external_memory_dma_buf external_memory_dx external_memory_opaque_fd external_memory_win32 external_semaphore
    external_semaphore_dx_fence external_semaphore_opaque_fd external_semaphore_sync_fd external_semaphore_win32
    gl_depth_images gl_event gl_sharing global_int32_base_atomics global_int32_extended_atomics icd icd_unloadable
    il_program image2d_from_buffer initialize_memory int64 local_int32_base_atomics local_int32_extended_atomics
    pci_bus_info priority_hints select_fprounding_mode semaphore spir spirv_queries srgb_image_writes
    suggested_local_work_size terminate_context throttle_hints unified_svm";

/// The features of OpenCL C that only refine an extension start so.
const REFINEMENTS: [&str; 3] =
    ["__opencl_c_ext_", "__opencl_c_kernel_clock_scope_", "__opencl_c_named_address_space_builtins"];

/// A vendor's name that is at most so many edits from a known one is taken for a misspelling of it.
const MOST_EDITS: usize = 2;

/// Gives the features of a list such as `+cl_khr_fp16,-cl_khr_fp64` or `cl_khr_icd cl_khr_fp16`, each with whether it
/// is added.
pub fn parse_features(list: &str) -> Result<Vec<(Feature, bool)>> {
    let mut features = Vec::new();
    for item in list.split(|letter: char| letter == ',' || letter.is_whitespace()).filter(|item| !item.is_empty()) {
        if let Some(feature) = named(item.strip_prefix(['+', '-']).unwrap_or(item))? {
            features.push((feature, !item.starts_with('-')));
        }
    }
    Ok(features)
}

/// Gives `None` for a name that does not bear on SPIR-V.
fn named(name: &str) -> Result<Option<Feature>> {
    if let Some(&feature) = Feature::ALL.iter().find(|feature| feature.info().names.contains(&name)) {
        return Ok(Some(feature));
    }
    let others = OTHER_EXTENSIONS.split_whitespace().map(|rest| format!("cl_khr_{rest}"));
    let known = Feature::ALL.iter().flat_map(|feature| feature.info().names).map(|&name| name.to_owned()).chain(others);
    let (edits, nearest) = known.map(|it| (strsim::levenshtein(&it, name), it)).min().expect("there are features");
    let is_vendors = name.starts_with("cl_") && !name.starts_with("cl_khr") && name[3..].contains('_');
    if edits == 0 || is_vendors && edits > MOST_EDITS || REFINEMENTS.iter().any(|start| name.starts_with(start)) {
        return Ok(None);
    }
    Err(Error::new(ErrorKind::InvalidOption, format!("unknown feature `{name}`"))
        .with_help(format!("the nearest name is `{nearest}`")))
}
