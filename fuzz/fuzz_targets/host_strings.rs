#![no_main]

use std::sync::{Arc, LazyLock};

use cllint_analyzer::project::Project;
use cllint_analyzer::{Session, SourceFile};
use cllint_hosts::Host;

static PROJECT: LazyLock<Project> = LazyLock::new(Project::default);

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let header = cllint_fuzz::Header(Arc::new(SourceFile::new("h", "")));
    for name in ["/host.py", "/host.c", "/host.cpp", "/host.rs", "/Host.java"] {
        let Some(host) = Host::read(&Arc::new(SourceFile::decode(name, bytes))) else { continue };
        let mut session = Session::default();
        if let Ok(checked) = host.check(&PROJECT, &mut |program| session.check(program, &header)) {
            cllint_fuzz::assert_placed(&checked.combined().findings());
        }
    }
});
