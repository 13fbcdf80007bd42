//! Examines the installation: the loader, then each driver and each of its devices.

use std::collections::BTreeMap;

use crate::build::build_trivial;
use crate::drivers::Driver;
use crate::fault::{BAD_LOADER_PATH, Fault, NO_DEVICE, OLD_LOADER};
use crate::inventory::{Device, Inventory, Listing, list_drivers};
use crate::protocol::{LoaderInfo, Refusal, Request, Step};
use crate::supervisor::{Control, Failure, ask};

/// What was found about the loader, one driver, or the whole.
#[derive(Debug)]
pub struct Section {
    pub title: String,
    pub checks: Vec<Check>,
}

#[derive(Debug)]
pub enum Check {
    Passed(String),
    /// Worth knowing, but not broken.
    Note(String),
    Failed(Fault),
}

pub fn examine(control: &Control) -> Vec<Section> {
    let mut sections = vec![examine_loader(control)];
    let mut inventory = Inventory::default();
    for listing in list_drivers(control) {
        sections.push(examine_driver(listing, &mut inventory, control));
    }
    if inventory.devices().next().is_none() {
        let checks = vec![Check::Failed(Fault::new("no device was found", NO_DEVICE))];
        sections.push(Section { title: "Devices".to_owned(), checks });
    }
    sections
}

fn examine_loader(control: &Control) -> Section {
    let loader: LoaderInfo = match ask(&Driver::LoadersChoice, Request::Loader, control) {
        Ok(loader) => loader,
        Err(failure) => {
            return Section { title: "Loader".to_owned(), checks: vec![failed(failure)] };
        }
    };
    let passed_over =
        |why| Fault::new(format!("OPENCL_DYLIB_PATH was passed over: {why}"), BAD_LOADER_PATH);
    let mut checks: Vec<_> = loader.passed_over.iter().map(passed_over).map(failed).collect();
    checks.push(if loader.missing.is_empty() {
        Check::Passed("it has every entry point".to_owned())
    } else {
        failed(missing_entry_points(&loader.missing))
    });
    Section { title: format!("Loader {}", loader.path), checks }
}

fn missing_entry_points(missing: &[(String, String)]) -> Fault {
    let mut by_version = BTreeMap::<_, Vec<_>>::new();
    for (version, name) in missing {
        by_version.entry(version).or_default().push(name.as_str());
    }
    let lines =
        by_version.iter().map(|(version, names)| format!("OpenCL {version}: {}", names.join(", ")));
    let output = lines.collect::<Vec<_>>().join("\n");
    Fault { output, ..Fault::new("it lacks these entry points", OLD_LOADER) }
}

/// Adds the driver's devices to `inventory`, which numbers them as `--device` does.
fn examine_driver(listing: Listing, inventory: &mut Inventory, control: &Control) -> Section {
    let (driver, platforms) = match listing {
        Ok(listing) => listing,
        Err(fault) => return Section { title: "Driver".to_owned(), checks: vec![failed(fault)] },
    };
    let mut checks = Vec::new();
    let known = inventory.platforms.len();
    match platforms {
        Ok(platforms) => inventory.add(&driver, platforms),
        Err(Failure::Refused(Refusal::NoLoader(_))) => {
            checks.push(Check::Note("not tried, since there is no loader".to_owned()));
        }
        Err(Failure::Refused(refusal @ Refusal::NoPlatform)) if driver.library().is_none() => {
            checks.push(Check::Note(Fault::from(refusal).what));
        }
        Err(failure) => checks.push(failed(failure)),
    }
    checks.extend(inventory.problems.drain(..).map(failed));
    for platform in &inventory.platforms[known..] {
        let name = format!("platform {} ({})", platform.name, platform.version);
        checks.push(if platform.devices.is_empty() {
            Check::Note(format!("{name} has no devices{}", hint_on_empty(&platform.name)))
        } else {
            Check::Passed(name)
        });
        checks.extend(platform.devices.iter().flat_map(|device| examine_device(device, control)));
    }
    Section { title: format!("Driver {driver}"), checks }
}

fn hint_on_empty(platform: &str) -> &'static str {
    match platform {
        "rusticl" => "; it lists only those that RUSTICL_ENABLE names, such as `llvmpipe`",
        _ => "; that is normal without its hardware",
    }
}

fn examine_device(device: &Device, control: &Control) -> Vec<Check> {
    let name = format!("device {} ({})", device.index, device.name);
    let check = |passed: &str, result: Result<(), Fault>| match result {
        Ok(()) => Check::Passed(format!("{name}: {passed}")),
        Err(fault) => failed(fault.of(&name)),
    };
    let queue = ask(&device.driver, Request::Queue(device.address), control);
    let has_context = match &queue {
        Ok(()) => true,
        Err(Failure::Died(death)) => death.step == Step::Queue,
        Err(Failure::Refused(Refusal::Call { function, .. })) => function == "clCreateCommandQueue",
        Err(_) => false,
    };
    let mut checks = vec![check("a context and a queue", queue.map_err(Fault::from))];
    if has_context {
        checks.push(check("a trivial build", build_trivial(device, control)));
    }
    checks
}

fn failed(fault: impl Into<Fault>) -> Check {
    Check::Failed(fault.into())
}
