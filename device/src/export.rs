//! Describes a device as a profile, so that a machine without it can check against it.
//!
//! No query lists a compiler's macros. So a kernel is built that holds the text of each known one
//! that is defined, and run to hand that text over.

use std::collections::BTreeMap;

use cllint_analyzer::{Profile, Target, Version};

use crate::fault::Fault;
use crate::inventory::Device;
use crate::protocol::{Capabilities, PROBE_BYTES, Request};
use crate::supervisor::{Control, ask};

/// The macros to ask about, grouped by compiler and vendor.
const MACROS: &str = include_str!("macros.txt");
const LANGUAGE_VERSION: &str = "__OPENCL_C_VERSION__";

/// Builds only where `asm` is a keyword. The statement is dead, so no assembler sees it.
const ASM_PROBE: &str =
    r#"__kernel void probe(__global char *out) { if (0) asm volatile(""); out[0] = 0; }"#;

#[derive(Debug)]
pub struct Export {
    /// The profile, as TOML.
    pub text: String,
    /// Why the profile lacks the vendor's macros, if it does.
    pub problem: Option<Fault>,
}

pub fn export(device: &Device, control: &Control) -> Result<Export, Fault> {
    let (profile, problem) = describe(device, control)?;
    Ok(Export { text: Target::for_device(&device.name, profile).to_profile(), problem })
}

/// Also gives the reason why the profile lacks the vendor's macros, if it does.
pub(crate) fn describe(
    device: &Device,
    control: &Control,
) -> Result<(Profile, Option<Fault>), Fault> {
    let capabilities = ask(&device.driver, Request::Capabilities(device.address), control)?;
    let probe = Request::Probe(device.address, probe_source());
    let (macros, problem) = match ask::<String>(&device.driver, probe, control) {
        Ok(text) => (read_macros(&text), None),
        Err(failure) => (implied_macros(&capabilities), Some(failure.into())),
    };
    let mut profile = profile(device, capabilities, macros);
    let asm_probe = Request::Probe(device.address, ASM_PROBE.to_owned());
    profile.asm = problem.is_none() && ask::<String>(&device.driver, asm_probe, control).is_ok();
    Ok((profile, problem))
}

fn probe_source() -> String {
    let line = |name| format!("#ifdef {name}\n\"{name}=\" EXPANDED({name}) \"\\n\"\n#endif\n");
    let lines: String = MACROS.split_whitespace().chain([LANGUAGE_VERSION]).map(line).collect();
    format!(
        "#define QUOTED(text) #text
        #define EXPANDED(name) QUOTED(name)
        __constant char text[] = \"\"\n{lines};
        __kernel void probe(__global char *out) {{
            for (uint i = 0; i < sizeof text && i < {PROBE_BYTES}; i++) out[i] = text[i];
        }}"
    )
}

fn read_macros(text: &str) -> BTreeMap<String, String> {
    let pairs = text.lines().filter_map(|line| line.split_once('='));
    pairs.map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
}

/// The macros that the specification ties to a query.
fn implied_macros(capabilities: &Capabilities) -> BTreeMap<String, String> {
    let macros = [
        ("__EMBEDDED_PROFILE__", capabilities.embedded),
        ("__ENDIAN_LITTLE__", capabilities.little_endian),
        ("__IMAGE_SUPPORT__", capabilities.images),
    ];
    let defined = macros.into_iter().filter(|&(_, is_defined)| is_defined);
    defined.map(|(name, _)| (name.to_owned(), "1".to_owned())).collect()
}

fn profile(device: &Device, found: Capabilities, mut macros: BTreeMap<String, String>) -> Profile {
    // The text is `OpenCL C 1.2`, then anything.
    let reported = device.language_version.split(' ').nth(2).and_then(|it| it.parse().ok());
    let reported = reported.unwrap_or(Version::V1_2);
    let probed = macros.remove(LANGUAGE_VERSION);
    let probed = Version::ALL.into_iter().find(|it| Some(it.number().to_string()) == probed);
    let mut profile = Profile::new(probed.unwrap_or(reported.min(Version::V1_2)));

    let listed: Vec<Version> = found.language_versions.iter().flat_map(|it| it.parse()).collect();
    let is_taken = |it: &Version| *it <= reported || *it == profile.version || listed.contains(it);
    profile.versions = Version::ALL.into_iter().filter(is_taken).collect();
    profile.description =
        format!("{} ({}, driver {})", device.name, device.platform, device.driver_version);
    profile.embedded = found.embedded;
    profile.features =
        found.features.into_iter().filter(|it| it.starts_with("__opencl_c_")).collect();
    profile.features.extend(found.images.then(|| "__opencl_c_images".to_owned()));
    profile.extensions = found.extensions.into_iter().collect();
    profile.macros = macros;
    profile.limits = found.limits;
    profile.hardware = found.hardware;
    profile
}
