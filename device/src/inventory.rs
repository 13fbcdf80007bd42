//! The platforms and devices of every driver that answers, and the choice of one device.

use std::fmt;

use serde::Serialize;

use crate::drivers::Driver;
use crate::fault::Fault;
use crate::protocol::{Address, DeviceKind, PlatformInfo, Refusal};
use crate::supervisor::{Control, Failure};
use crate::survey::{Listing, Platforms, Survey, is_no_platform};

#[derive(Debug, Default, Serialize)]
pub struct Inventory {
    pub platforms: Vec<Platform>,
    /// Why some drivers, or all, are not listed.
    pub problems: Vec<Fault>,
}

#[derive(Debug, Serialize)]
pub struct Platform {
    pub name: String,
    pub version: String,
    pub devices: Vec<Device>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Device {
    /// Its place among the devices of all platforms, from 0.
    pub index: usize,
    pub name: String,
    pub platform: String,
    #[serde(rename = "type")]
    pub kind: DeviceKind,
    /// Such as `OpenCL 3.0 CUDA`.
    pub version: String,
    /// Such as `OpenCL C 1.2`.
    pub language_version: String,
    pub driver_version: String,
    #[serde(skip)]
    pub(crate) driver: Driver,
    #[serde(skip)]
    pub(crate) address: Address,
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {} ({}, {})", self.index, self.name, self.kind, self.platform)
    }
}

#[derive(Debug, thiserror::Error)]
pub enum SelectError {
    #[error("no OpenCL device was found; run `cllint doctor` for advice{}", lines(.0))]
    NoDevices(Vec<Fault>),
    #[error("no device matches `{selector}`; the devices are:{}", lines(.devices))]
    NoMatch { selector: String, devices: Vec<Device> },
}

fn lines(items: &[impl fmt::Display]) -> String {
    items.iter().map(|item| format!("\n  {item}")).collect()
}

impl Inventory {
    /// Asks every registered driver at once, each in a worker of its own.
    pub fn take(control: &Control) -> Self {
        let mut inventory = Self::default();
        let survey = Survey::take(control);
        let (finds_more, is_only_answer) =
            (survey.loader_finds_more(), survey.answers().next().is_none());
        if let Err(failure @ Failure::Refused(Refusal::NoLoader(_))) = survey.unrestricted {
            // The fault is the loader's, so asking each driver would only repeat it.
            return Self { platforms: Vec::new(), problems: vec![failure.into()] };
        }
        for entry in survey.registered {
            match entry {
                Ok(Listing { driver, platforms }) => match platforms {
                    Ok(platforms) => inventory.add(&driver, platforms),
                    Err(failure) if finds_more && is_no_platform(&failure) => {}
                    Err(failure) => inventory.problems.push(Fault::from(failure).of(driver)),
                },
                Err(fault) => inventory.problems.push(fault),
            }
        }
        match survey.unrestricted {
            Ok(platforms) => inventory.add(&Driver::LoadersChoice, platforms),
            Err(failure) if is_only_answer && !is_no_platform(&failure) => {
                inventory.problems.push(failure.into());
            }
            Err(_) => {}
        }
        inventory
    }

    pub(crate) fn add(&mut self, driver: &Driver, platforms: Platforms) {
        for (platform, PlatformInfo { name, version, devices, .. }) in platforms {
            let devices = devices.unwrap_or_else(|refusal| {
                self.problems.push(Fault::from(refusal).of(&name));
                Vec::new()
            });
            let first = self.devices().count();
            let devices = devices.into_iter().enumerate().map(|(device, info)| Device {
                index: first + device,
                name: info.name,
                platform: name.clone(),
                kind: info.kind,
                version: info.version,
                language_version: info.language_version,
                driver_version: info.driver_version,
                driver: driver.clone(),
                address: Address { platform, device },
            });
            self.platforms.push(Platform { devices: devices.collect(), name, version });
        }
    }

    pub fn devices(&self) -> impl Iterator<Item = &Device> {
        self.platforms.iter().flat_map(|platform| &platform.devices)
    }

    /// The device that `selector` names by its index, its type, or part of its own name or its
    /// platform's. An empty selector means the first GPU, else the first device.
    pub fn select(&self, selector: &str) -> Result<&Device, SelectError> {
        let Some(first) = self.devices().next() else {
            return Err(SelectError::NoDevices(self.problems.clone()));
        };
        let wanted = selector.trim().to_lowercase();
        let of_kind = |kind| self.devices().find(|device| device.kind == kind);
        let found = if wanted.is_empty() {
            of_kind(DeviceKind::Gpu).or(Some(first))
        } else if let Some(kind) = DeviceKind::ALL.into_iter().find(|it| it.to_string() == wanted) {
            of_kind(kind)
        } else if let Ok(index @ 0..100) = wanted.parse() {
            // A larger number is part of a name, such as 4090.
            self.devices().nth(index)
        } else {
            self.named(&wanted)
        };
        found.ok_or_else(|| SelectError::NoMatch {
            selector: selector.to_owned(),
            devices: self.devices().cloned().collect(),
        })
    }

    /// A selector to store in settings: the device's name, which outlasts changes to the list,
    /// unless that would select another device.
    pub fn selector(&self, device: &Device) -> String {
        match self.select(&device.name) {
            Ok(found) if found.index == device.index => device.name.clone(),
            _ => device.index.to_string(),
        }
    }

    fn named(&self, part: &str) -> Option<&Device> {
        let holds = |text: &str| text.to_lowercase().contains(part);
        (self.devices().find(|device| device.name.to_lowercase() == part))
            .or_else(|| self.devices().find(|device| holds(&device.name)))
            .or_else(|| self.devices().find(|it| holds(&it.platform) || holds(&it.version)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::DeviceInfo;

    fn inventory(platforms: &[(&str, &[(&str, DeviceKind)])]) -> Inventory {
        let device = |&(name, kind): &(&str, _)| DeviceInfo {
            name: name.to_owned(),
            kind,
            version: "OpenCL 3.0".to_owned(),
            language_version: String::new(),
            driver_version: String::new(),
        };
        let platforms = platforms.iter().map(|(name, devices)| PlatformInfo {
            name: name.to_string(),
            version: String::new(),
            library: None,
            devices: Ok(devices.iter().map(device).collect()),
        });
        let mut inventory = Inventory::default();
        inventory.add(&Driver::LoadersChoice, platforms.enumerate().collect());
        inventory
    }

    fn workstation() -> Inventory {
        use DeviceKind::{Cpu, Gpu};
        let cards = [("RTX 4090 Ti", Gpu), ("RTX 4090", Gpu), ("RTX 4090", Gpu)];
        inventory(&[("Portable", &[("Xeon", Cpu)]), ("Clover", &[]), ("CUDA", &cards)])
    }

    #[test]
    fn selects_by_index_type_or_name() {
        let inventory = workstation();
        for (selector, index) in
            [("", 1), ("3", 3), ("CPU", 0), ("xeo", 0), ("4090", 1), ("rtx 4090", 2), ("cuda", 1)]
        {
            assert_eq!(inventory.select(selector).unwrap().index, index, "{selector}");
        }
    }

    #[test]
    fn no_match_lists_the_devices() {
        for selector in ["4", "accelerator", "radeon"] {
            let message = workstation().select(selector).unwrap_err().to_string();
            assert!(message.contains("\n  0: Xeon (cpu, Portable)"), "{message}");
        }
    }

    #[test]
    fn a_stored_selector_finds_its_device_again() {
        let inventory = workstation();
        let selectors: Vec<_> = inventory.devices().map(|it| inventory.selector(it)).collect();
        assert_eq!(selectors, ["Xeon", "RTX 4090 Ti", "RTX 4090", "3"]);
    }
}
