//! Asks each registered driver for its platforms, and the loader for all that it finds.
//!
//! A driver is asked alone, so that another's crash cannot hide it. The loader is also asked
//! unrestricted, since it may look where we do not: conda's reads a folder of its own.

use std::thread;

use crate::drivers::Driver;
use crate::fault::Fault;
use crate::protocol::{PlatformInfo, Refusal, Request};
use crate::supervisor::{Control, Failure, ask};

/// Platforms, each with its index among all that its worker saw.
pub(crate) type Platforms = Vec<(usize, PlatformInfo)>;

/// What a driver offers that no earlier one does.
pub(crate) struct Listing {
    pub driver: Driver,
    pub platforms: Result<Platforms, Failure>,
}

pub(crate) struct Survey {
    /// Each driver once, or the fault in its registration.
    pub registered: Vec<Result<Listing, Fault>>,
    /// What only the unrestricted loader offers.
    pub unrestricted: Result<Platforms, Failure>,
}

impl Survey {
    pub fn take(control: &Control) -> Self {
        let list = |driver: Driver| {
            let request = Request::Platforms { library: driver.library().map(str::to_owned) };
            let platforms = ask::<Vec<PlatformInfo>>(&driver, request, control);
            Listing {
                driver,
                platforms: platforms.map(|all| all.into_iter().enumerate().collect()),
            }
        };
        let mut survey = thread::scope(|scope| {
            let start = |driver: Result<_, _>| scope.spawn(move || driver.map(list));
            let threads: Vec<_> = Driver::registered().into_iter().map(start).collect();
            let unrestricted = list(Driver::LoadersChoice).platforms;
            let answers = threads.into_iter().map(|thread| thread.join());
            let registered = answers.map(|answer| answer.expect("listing does not panic"));
            Self { registered: registered.collect(), unrestricted }
        });
        survey.remove_repeats();
        survey
    }

    /// `libpocl.so.2` and `libpocl.so.2.10.0` are one driver: they offer the same, from one file.
    fn remove_repeats(&mut self) {
        let mut known: Vec<PlatformInfo> = Vec::new();
        let mut keep_new = |platforms: &mut Platforms| {
            platforms.retain(|(_, platform)| !known.contains(platform));
            known.extend(platforms.iter().map(|(_, platform)| platform.clone()));
        };
        self.registered.retain_mut(|entry| match entry {
            Ok(Listing { platforms: Ok(platforms), .. }) => {
                keep_new(platforms);
                !platforms.is_empty()
            }
            _ => true,
        });
        if let Ok(platforms) = &mut self.unrestricted {
            keep_new(platforms);
        }
    }

    /// The answers of the registered drivers.
    pub fn answers(&self) -> impl Iterator<Item = &Result<Platforms, Failure>> {
        self.registered.iter().flatten().map(|listing| &listing.platforms)
    }

    /// Whether a driver that offers nothing alone may only be hidden by our restriction.
    pub fn loader_finds_more(&self) -> bool {
        self.unrestricted.as_ref().is_ok_and(|platforms| !platforms.is_empty())
    }
}

pub(crate) fn is_no_platform(failure: &Failure) -> bool {
    matches!(failure, Failure::Refused(Refusal::NoPlatform))
}
