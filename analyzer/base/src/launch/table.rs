//! A launch as users write it, in TOML: in the settings, or in a comment.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Launch, Number, Parameter};
use crate::spelling::reword_unknown_key;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Table {
    pub global: Option<Vec<toml::Value>>,
    pub local: Option<Vec<toml::Value>>,
    pub sub_group: Option<u32>,
    pub lock_step: Option<u32>,
    pub arguments: BTreeMap<String, toml::Value>,
    pub buffers: BTreeMap<String, u64>,
}

impl Table {
    /// Reads the inside of an inline table.
    pub fn parse(text: &str) -> Result<Self, String> {
        let table =
            toml::de::ValueDeserializer::parse(&format!("{{{text}}}")).and_then(Self::deserialize);
        table.map_err(|error| reword_unknown_key(error.message().trim_end()))
    }

    pub fn into_launch(self, kernels: Vec<String>) -> Result<Launch, String> {
        let (global, local) = (sizes("global", self.global)?, sizes("local", self.local)?);
        if global.as_ref().zip(local.as_ref()).is_some_and(|(a, b)| a.len() != b.len()) {
            return Err("`global` and `local` have different numbers of dimensions".to_owned());
        }
        for (key, width) in [("sub-group", self.sub_group), ("lock-step", self.lock_step)] {
            if width == Some(0) {
                return Err(format!("`{key}` must be at least 1"));
            }
        }
        let argument = |(name, value)| match value {
            toml::Value::Integer(value) => Ok((Parameter::Named(name), Number::Integer(value))),
            toml::Value::Float(value) => Ok((Parameter::Named(name), Number::Float(value))),
            _ => Err(format!("the argument `{name}` must be a number")),
        };
        Ok(Launch {
            kernels,
            global,
            local,
            sub_group: self.sub_group,
            lock_step: self.lock_step,
            arguments: self.arguments.into_iter().map(argument).collect::<Result<_, _>>()?,
            buffers: self
                .buffers
                .into_iter()
                .map(|(name, size)| (Parameter::Named(name), size))
                .collect(),
            ..Launch::default()
        })
    }
}

fn sizes(key: &str, values: Option<Vec<toml::Value>>) -> Result<Option<Vec<Option<u64>>>, String> {
    let Some(values) = values else { return Ok(None) };
    if !(1..=3).contains(&values.len()) {
        return Err(format!("`{key}` takes one to three sizes, not {}", values.len()));
    }
    let size = |value: &toml::Value| match value {
        toml::Value::Integer(size @ 1..) => Ok(Some(size.unsigned_abs())),
        toml::Value::String(text) if text == "any" => Ok(None),
        _ => Err(format!("a size in `{key}` is a positive whole number or \"any\", not {value}")),
    };
    values.iter().map(size).collect::<Result<_, _>>().map(Some)
}
