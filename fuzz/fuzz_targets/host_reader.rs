//! Makes a host that parses, so that the search goes into the reader's interpreter and the rules.
#![no_main]

use std::sync::{Arc, LazyLock};

use cllint_analyzer::SourceFile;
use cllint_analyzer::project::Project;
use cllint_fuzz::{Choices, Grammar, Header, model};
use cllint_host_facts::facts::Fact;

macro_rules! grammar {
    ($($name:literal),*) => {
        Grammar::new(&[$(include_str!(concat!("../grammars/", $name, ".txt"))),*])
    };
}

static HOSTS: LazyLock<[(&str, Grammar); 5]> = LazyLock::new(|| {
    [
        ("host.c", grammar!("host", "c-like", "c")),
        ("host.cpp", grammar!("host", "c-like", "c", "cpp")),
        ("Host.java", grammar!("host", "c-like", "java")),
        ("host.py", grammar!("host", "python")),
        ("host.rs", grammar!("host", "rust")),
    ]
});

static PROJECT: LazyLock<Project> = LazyLock::new(Project::default);

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let choices = &mut Choices(bytes);
    match HOSTS.get(choices.below(HOSTS.len() + 1)) {
        Some((name, grammar)) => {
            let text = grammar.write(choices);
            cllint_fuzz::show(&text);
            let file = Arc::new(SourceFile::new(cllint_fuzz::project_path(name), text));
            cllint_fuzz::check_in_project(&file, &PROJECT);
        }
        None => compare_with_a_run(choices),
    }
});

/// Each size that a run passes must be among those that the reader gives, unless it gives none.
fn compare_with_a_run(choices: &mut Choices) {
    let (n, m) = (choices.below(9) as i32, choices.below(9) as i32);
    let body = model::generate(choices, 1);
    let text = format!(
        "int y = 2;
static void set(cl_kernel kernel, int l, int i, int n, int m) {{
{}}}
void run(cl_program program, int n, int m) {{
set(clCreateKernel(program, \"scale\", NULL), 3, 8, n, m);
}}\n",
        model::print(&body, &["clSetKernelArg(kernel, #, @, NULL);"])
    );
    cllint_fuzz::show(&text);
    let file = Arc::new(SourceFile::new("host.c", text.as_str()));
    let facts = cllint_host_facts::read(&[file], &Header::empty());
    for event in model::run(&body, [3, 8, 2, n, m]).unwrap_or_default() {
        let Ok(size) = u64::try_from(event.operand) else { continue };
        let own = facts.arguments.iter().filter(|it| it.index == Fact::Known(event.id as u32));
        let sizes = Vec::from_iter(own.map(|it| &it.size));
        let fits = sizes.iter().any(|it| **it == Fact::Unknown || it.candidates().contains(&size));
        assert!(fits, "{event:?} with n = {n}, m = {m} is not among {sizes:?}\n{text}");
    }
}
