//! Tells whether a kernel still takes the calls that were recorded.

use std::sync::Arc;

use cllint_front::interface::{Data, KernelInterface, Parameter, ParameterKind};
use cllint_host_facts::record::Kernel;
use cllint_rules::session::Report;

/// All that the host's calls depend on. Names count, since `int w, int h` may become `int h, int w`.
pub(super) fn signature(kernel: &KernelInterface) -> String {
    let parameter = |it: &Parameter| {
        let size = match (&it.data, it.kind) {
            (Some(data @ Data::Record(_)), _) | (Some(data), ParameterKind::Value) => {
                format!(" [{}]", data.size())
            }
            _ => String::new(),
        };
        format!("{} {}{size}", it.type_name, it.name.as_deref().unwrap_or_default())
    };
    let parameters = Vec::from_iter(kernel.parameters.iter().map(parameter)).join(", ");
    match &kernel.required_size {
        Some(required) => format!("({parameters}) in groups of {:?}", required.size),
        None => format!("({parameters})"),
    }
}

/// The kernel as the program now has it, if its recorded calls still hold.
pub fn interface_of<'a>(kernel: &Kernel, report: &'a Report) -> Option<&'a Arc<KernelInterface>> {
    let interface = report.interfaces.iter().find(|it| it.name == kernel.name)?;
    (kernel.signature.as_deref() == Some(&signature(interface))).then_some(interface)
}
