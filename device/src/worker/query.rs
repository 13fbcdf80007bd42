//! Asks about platforms and devices. A query that an old device refuses just has no answer.

use std::path::Path;

use cllint_analyzer::DeviceLimits;
use cllint_analyzer::project::identity;
use cllint_base::target::Hardware;
use opencl3::device::{
    CL_DEVICE_TYPE_ACCELERATOR, CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_GPU, Device,
};
use opencl3::error_codes::{CL_DEVICE_NOT_FOUND, CL_PLATFORM_NOT_FOUND_KHR, ClError};
use opencl3::platform::{Platform, get_platforms};

use super::{failed, loader};
use crate::protocol::{Address, Capabilities, DeviceInfo, DeviceKind, PlatformInfo, Refusal};

pub(super) fn platforms(library: Option<&str>) -> Result<Vec<PlatformInfo>, Refusal> {
    let platforms = all_platforms()?;
    if platforms.is_empty() {
        // A loader passes over a library that does not load, and tells nobody.
        let unloadable = library.and_then(|library| loader::open(library).err());
        return Err(unloadable.map_or(Refusal::NoPlatform, Refusal::NoLibrary));
    }
    let describe = |platform: &Platform| PlatformInfo {
        // Many drivers hand out the address of a static object.
        library: loader::file_at(platform.id() as *const ())
            .map(|file| identity(Path::new(&file)).display().to_string()),
        name: text(platform.name()),
        version: text(platform.version()),
        devices: devices_of(platform).map(|devices| devices.iter().map(identify).collect()),
    };
    Ok(platforms.iter().map(describe).collect())
}

pub(super) fn device(at: Address) -> Result<Device, Refusal> {
    let devices = devices_of(all_platforms()?.get(at.platform).ok_or(Refusal::DeviceGone)?)?;
    devices.get(at.device).copied().ok_or(Refusal::DeviceGone)
}

fn all_platforms() -> Result<Vec<Platform>, Refusal> {
    match get_platforms() {
        Err(ClError(CL_PLATFORM_NOT_FOUND_KHR)) => Ok(Vec::new()),
        platforms => platforms.map_err(failed("clGetPlatformIDs")),
    }
}

fn devices_of(platform: &Platform) -> Result<Vec<Device>, Refusal> {
    match platform.get_devices(CL_DEVICE_TYPE_ALL) {
        Err(ClError(CL_DEVICE_NOT_FOUND)) => Ok(Vec::new()),
        ids => Ok(ids.map_err(failed("clGetDeviceIDs"))?.into_iter().map(Device::new).collect()),
    }
}

fn identify(device: &Device) -> DeviceInfo {
    let bits = device.dev_type().unwrap_or_default();
    let kinds = [
        (CL_DEVICE_TYPE_GPU, DeviceKind::Gpu),
        (CL_DEVICE_TYPE_CPU, DeviceKind::Cpu),
        (CL_DEVICE_TYPE_ACCELERATOR, DeviceKind::Accelerator),
    ];
    let kind = kinds.into_iter().find(|(bit, _)| bits & bit != 0);
    DeviceInfo {
        name: text(device.name()),
        kind: kind.map_or(DeviceKind::Custom, |(_, kind)| kind),
        version: text(device.version()),
        // The query came with OpenCL 1.1.
        language_version: text(device.opencl_c_version().or(Ok("OpenCL C 1.0".to_owned()))),
        driver_version: text(device.driver_version()),
    }
}

pub(super) fn capabilities(device: &Device) -> Capabilities {
    let versions = device.opencl_c_all_versions().unwrap_or_default();
    let features = device.opencl_c_features().unwrap_or_default();
    // A version packs its major, minor and patch numbers into 10, 10 and 12 bits.
    let unpack = |version: u32| format!("{}.{}", version >> 22, (version >> 12) & 0x3ff);
    Capabilities {
        language_versions: versions.iter().map(|it| unpack(it.version)).collect(),
        features: features.iter().map(|it| until_nul(&it.name)).collect(),
        extensions: text(device.extensions()).split_whitespace().map(str::to_owned).collect(),
        embedded: text(device.profile()) == "EMBEDDED_PROFILE",
        images: device.image_support().unwrap_or(false),
        little_endian: device.endian_little().unwrap_or(true),
        limits: limits(device),
        hardware: hardware(device),
    }
}

/// Only vendors' extensions tell the sizes.
fn hardware(device: &Device) -> Hardware {
    let size = |answer: opencl3::Result<u32>| answer.ok()?.try_into().ok();
    if device.dev_type().is_ok_and(|bits| bits & CL_DEVICE_TYPE_CPU != 0) {
        return Hardware { cpu: Some(true), ..Hardware::default() };
    }
    Hardware {
        sub_group: size(device.wrap_size_nv()).or_else(|| size(device.wavefront_width_amd())),
        banks: size(device.local_mem_banks_amd()),
        ..Hardware::default()
    }
}

fn limits(device: &Device) -> DeviceLimits {
    /// Zero means that the device lacks the feature, which other rules report.
    fn limit(answer: opencl3::Result<impl TryInto<u64>>) -> Option<u64> {
        answer.ok()?.try_into().ok().filter(|&limit| limit > 0)
    }
    let sizes = device.max_work_item_sizes().unwrap_or_default();
    DeviceLimits {
        local_memory: limit(device.local_mem_size()),
        constant_memory: limit(device.max_constant_buffer_size()),
        constant_arguments: limit(device.max_constant_args()),
        work_group_size: limit(device.max_work_group_size()),
        work_item_sizes: sizes.first_chunk().map(|sizes| sizes.map(|size| size as u64)),
        parameter_size: limit(device.max_parameter_size()),
        read_images: limit(device.max_read_image_args()),
        write_images: limit(device.max_write_image_args()),
        read_write_images: limit(device.max_read_write_image_args()),
        samplers: limit(device.max_device_samples()),
        address_bits: limit(device.address_bits()),
    }
}

/// A name or version as one line of plain text.
fn text(answer: opencl3::Result<String>) -> String {
    until_nul(answer.unwrap_or_default().as_bytes())
        .replace(char::is_control, " ")
        .trim()
        .to_owned()
}

pub(super) fn until_nul(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).into_owned()
}
