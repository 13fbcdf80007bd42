//! What to say about a host's call of a kernel.

use std::sync::Arc;

use cllint_front::interface::{KernelInterface, Parameter, ParameterKind};

use crate::markdown::Markdown;

/// A wrapper's call may serve any number of kernels.
const MOST_DESCRIBED: usize = 4;

/// Markdown for the kernels that a call may mean or, with an `argument`, for that parameter.
pub fn describe_call(kernels: &[Arc<KernelInterface>], argument: Option<u32>) -> Option<String> {
    let mut parts = Vec::new();
    for kernel in kernels {
        let part = match argument {
            Some(index) => describe_parameter(kernel, index as usize),
            None => Some(describe_kernel(kernel)),
        };
        parts.extend(part.map(Markdown::finish).filter(|part| !parts.contains(part)));
        if parts.len() == MOST_DESCRIBED {
            break;
        }
    }
    (!parts.is_empty()).then(|| parts.join("\n\n"))
}

fn describe_kernel(kernel: &KernelInterface) -> Markdown {
    let parameters = Vec::from_iter(kernel.parameters.iter().map(declaration)).join(", ");
    let markdown = Markdown::default().code(&format!("kernel void {}({parameters})", kernel.name));
    match &kernel.required_size {
        Some(required) => markdown.text(&format!("It needs the local size {:?}.", required.size)),
        None => markdown,
    }
}

fn describe_parameter(kernel: &KernelInterface, index: usize) -> Option<Markdown> {
    let parameter = kernel.parameters.get(index)?;
    let size = parameter.data.as_ref().map(|data| data.size());
    let bytes = size.map(|size| format!("{size} byte{}", if size == 1 { "" } else { "s" }));
    let wanted = match (parameter.kind, bytes) {
        (ParameterKind::Value, Some(bytes)) => format!(" It takes a value of {bytes}."),
        (ParameterKind::Buffer(_), Some(bytes)) => {
            format!(" It takes a buffer, of {bytes} an element.")
        }
        (ParameterKind::Buffer(_), None) => " It takes a buffer.".to_owned(),
        (ParameterKind::Local, _) => " It takes a size in bytes, and no value.".to_owned(),
        _ => String::new(),
    };
    let role = format!("Argument {index} of the kernel `{}`.{wanted}", kernel.name);
    Some(Markdown::default().code(&declaration(parameter)).paragraph(&role))
}

fn declaration(Parameter { name, type_name, .. }: &Parameter) -> String {
    match name {
        Some(name) if type_name.ends_with('*') => format!("{type_name}{name}"),
        Some(name) => format!("{type_name} {name}"),
        None => type_name.clone(),
    }
}
