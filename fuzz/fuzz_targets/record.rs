#![no_main]

use std::sync::Arc;

use cllint_analyzer::project::Project;
use cllint_analyzer::project::recorded::{RecordChoice, Recording};
use cllint_analyzer::{Session, SourceFile};
use cllint_host_facts::record::Record;
use cllint_hosts::{Language, Subject};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(mut record) = Record::parse(text) else { return };
    assert_eq!(Record::parse(&record.to_json()).unwrap(), record);

    let recording = Arc::new(Recording::new(record.clone(), "/project".into()));
    let project = Project::default().with_record(RecordChoice::Made(recording.clone()));
    let header = cllint_fuzz::Header(Arc::new(SourceFile::new("h", "")));
    for file in recording.stored_files() {
        let mut session = Session::default();
        let mut check = |program: &_| session.check(program, &header);
        if let Ok(subject) = Subject::check(&file, Language::OpenCl, &project, &header, &mut check)
        {
            cllint_fuzz::assert_placed(&subject.findings());
        }
    }

    record.tidy();
    Record::parse(&record.to_json()).unwrap();
});
