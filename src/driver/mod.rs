//! The commands and options that use an OpenCL driver.

pub mod build;
pub mod devices;
pub mod doctor;

use std::time::Duration;

use clap::Args;
use cllint_device::Control;

#[derive(Args)]
pub struct Timeout {
    /// How long a driver gets for one build [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    build_timeout: Option<Duration>,
}

impl Timeout {
    fn control(&self) -> Control {
        self.build_timeout.map(Control::new).unwrap_or_default()
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|it| Duration::try_from_secs_f64(it).ok());
    duration.filter(|it| !it.is_zero()).ok_or("expected a number of seconds above 0")
}
