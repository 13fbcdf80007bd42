//! Examines the installation: the loader, then each driver and each of its devices.

use std::collections::BTreeMap;

use crate::build::build_trivial;
use crate::drivers::Driver;
use crate::fault::{BAD_LOADER_PATH, CONFLICT, Fault, NO_DEVICE, OLD_LOADER};
use crate::inventory::{Device, Inventory};
use crate::protocol::{LoaderInfo, Refusal, Request, Step};
use crate::supervisor::{Control, Failure, ask};
use crate::survey::{Listing, Survey, is_no_platform};

/// Few loaders have this version's entry points, and they are needed only once a driver has it.
const NEWEST_VERSION: &str = "3.1";

const FINDS_NONE: &str = "by itself it finds none of the drivers below, so other programs will not: \
    some loaders ignore OCL_ICD_FILENAMES, and some need a `/` at the end of OCL_ICD_VENDORS";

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
    let survey = Survey::take(control);
    let finds_more = survey.loader_finds_more();
    let has_answers = survey.answers().next().is_some();
    let one_works = survey.answers().any(Result::is_ok);
    let all_work = survey.answers().all(Result::is_ok);
    let mut inventory = Inventory::default();
    let mut sections = Vec::new();
    for entry in survey.registered {
        sections.push(match entry {
            Ok(listing) => examine_driver(listing, finds_more, &mut inventory, control),
            Err(fault) => Section { title: "Driver".to_owned(), checks: vec![failed(fault)] },
        });
    }
    let mut together = None;
    match survey.unrestricted {
        platforms if finds_more || !has_answers => {
            let listing = Listing { driver: Driver::LoadersChoice, platforms };
            sections.push(examine_driver(listing, false, &mut inventory, control));
        }
        Err(failure) if one_works && is_no_platform(&failure) => {
            together = Some(Check::Note(FINDS_NONE.to_owned()));
        }
        Err(failure @ Failure::Died(_)) if all_work => {
            let Fault { what, output, .. } = Fault::from(failure).of("with all drivers at once");
            together = Some(failed(Fault { output, ..Fault::new(what, CONFLICT) }));
        }
        _ => {}
    }
    sections.insert(0, examine_loader(&inventory, control));
    sections[0].checks.extend(together);
    if inventory.devices().next().is_none() {
        let checks = vec![Check::Failed(Fault::new("no device was found", NO_DEVICE))];
        sections.push(Section { title: "Devices".to_owned(), checks });
    }
    sections
}

fn examine_loader(inventory: &Inventory, control: &Control) -> Section {
    let loader: LoaderInfo = match ask(&Driver::LoadersChoice, Request::Loader, control) {
        Ok(loader) => loader,
        Err(failure) => {
            return Section { title: "Loader".to_owned(), checks: vec![failed(failure)] };
        }
    };
    let passed_over =
        |why| Fault::new(format!("OPENCL_DYLIB_PATH was passed over: {why}"), BAD_LOADER_PATH);
    let mut checks: Vec<_> = loader.passed_over.iter().map(passed_over).map(failed).collect();
    let newest = format!("OpenCL {NEWEST_VERSION}");
    let needs_newest =
        inventory.platforms.iter().any(|platform| platform.version.starts_with(&newest));
    let is_needed = |(version, _): &(String, String)| needs_newest || version != NEWEST_VERSION;
    checks.push(if loader.missing.is_empty() {
        Check::Passed("it has every entry point".to_owned())
    } else if loader.missing.iter().any(is_needed) {
        failed(missing_entry_points(&loader.missing))
    } else {
        Check::Passed(format!(
            "it has every entry point but those of {newest}, which no driver has"
        ))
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
fn examine_driver(
    Listing { driver, platforms }: Listing,
    loader_finds_more: bool,
    inventory: &mut Inventory,
    control: &Control,
) -> Section {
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
        Err(failure) if loader_finds_more && is_no_platform(&failure) => {
            let note = "alone it offers no platform; it may be one that the loader finds, below";
            checks.push(Check::Note(note.to_owned()));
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
