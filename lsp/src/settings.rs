//! What the user sets in the editor, as opposed to the project's own settings.

use cllint_device::Control;
use serde::Deserialize;
use serde_json::{Map, Value};

pub(crate) const SECTION: &str = "cllint";

#[derive(Clone, Debug, Deserialize, PartialEq)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Settings {
    pub options: String,
    pub check_workspace: bool,
    pub clang_format: String,
    pub device: String,
    pub build_on_save: bool,
    pub build_timeout: f64,
    pub trusted: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            options: String::new(),
            check_workspace: true,
            clang_format: String::new(),
            device: String::new(),
            build_on_save: false,
            build_timeout: Control::DEFAULT_TIMEOUT.as_secs_f64(),
            trusted: true,
        }
    }
}

/// The settings given at the start, and those from the editor's configuration, which override them.
#[derive(Default)]
pub(crate) struct Layers {
    pub initial: Value,
    pub configured: Value,
}

impl Layers {
    /// The settings in force, and a complaint for each value that had to be left out.
    pub fn merge(&self) -> (Settings, Vec<String>) {
        let initial = self.initial.as_object().into_iter().flatten();
        // An untrusted workspace can write the configuration, so that cannot grant trust.
        let configured = self.configured.as_object().into_iter().flatten();
        let configured = configured.filter(|(key, _)| *key != "trusted");
        let (mut merged, mut complaints) = (Map::new(), Vec::new());
        for (key, value) in initial.chain(configured).filter(|(_, value)| !value.is_null()) {
            let alone = Map::from_iter([(key.clone(), value.clone())]);
            match Settings::deserialize(&alone) {
                Ok(_) => merged.extend(alone),
                Err(error) => complaints.push(format!("the setting `{SECTION}.{key}`: {error}")),
            }
        }
        (Settings::deserialize(merged).unwrap_or_default(), complaints)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_configuration_overrides_all_but_trust_and_a_bad_value_costs_only_itself() {
        let (settings, complaints) = Layers {
            initial: json!({"trusted": false, "device": "cpu", "options": "-DA"}),
            configured: json!({"trusted": true, "device": "gpu", "options": 3, "path": "x"}),
        }
        .merge();
        assert_eq!(
            (settings.trusted, &*settings.device, &*settings.options),
            (false, "gpu", "-DA")
        );
        assert!(matches!(&complaints[..], [one] if one.contains("cllint.options")));
    }
}
