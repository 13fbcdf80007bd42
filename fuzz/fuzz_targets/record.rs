//! Reads a record, and checks a small project under it.
#![no_main]

use std::sync::{Arc, LazyLock};

use cllint_analyzer::project::Project;
use cllint_analyzer::project::recorded::{RecordChoice, Recording};
use cllint_analyzer::{DiskLoader, Loader};
use cllint_fuzz::{Choices, Grammar, project_path};
use cllint_host_facts::record::Record;

static RECORD: LazyLock<Grammar> =
    LazyLock::new(|| Grammar::new(&[include_str!("../grammars/record.txt")]));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = match bytes {
        [b'{', ..] => String::from_utf8_lossy(bytes).into_owned(),
        _ => RECORD.write(&mut Choices(bytes)),
    };
    cllint_fuzz::show(&text);
    let Ok(mut record) = Record::parse(&text) else { return };
    assert_eq!(Record::parse(&record.to_json()).unwrap(), record);

    let recording = Arc::new(Recording::new(record.clone(), project_path("")));
    let project = Project::default().with_record(RecordChoice::Made(recording.clone()));
    let is_named = |name: &&str| record.programs.iter().any(|it| it.files().any(|it| it == *name));
    let names = ["scale.cl", "common.h", "strings.py"].into_iter().filter(is_named);
    let files = names.map(|name| DiskLoader::default().load(&project_path(name)).unwrap());
    for file in files.chain(recording.stored_files()) {
        cllint_fuzz::check_in_project(&file, &project);
    }

    record.tidy();
    Record::parse(&record.to_json()).unwrap();
});
