//! A function's or macro's signature, as an editor shows it.

use std::ops::Range;

#[derive(Clone, Debug)]
pub struct Signature {
    pub label: String,
    /// Within `label`.
    pub parameters: Vec<Range<usize>>,
    /// Markdown.
    pub documentation: String,
}

impl Signature {
    pub(crate) fn new(head: &str, parameters: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let (mut label, mut ranges) = (format!("{head}("), Vec::new());
        for parameter in parameters {
            label += if ranges.is_empty() { "" } else { ", " };
            ranges.push(label.len()..label.len() + parameter.as_ref().len());
            label += parameter.as_ref();
        }
        Self { label: label + ")", parameters: ranges, documentation: String::new() }
    }

    /// The parameter that takes an argument.
    pub fn parameter_for(&self, argument: usize) -> Option<usize> {
        let count = self.parameters.len();
        if argument < count {
            Some(argument)
        } else {
            self.label.ends_with("...)").then(|| count - 1)
        }
    }
}
