//! Keeps the manual true. `UPDATE_EXPECT=1` rewrites a stale page.

use std::fs;
use std::path::Path;

use cllint_analyzer::Rule;

use crate::support::Folder;

fn path(page: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("docs").join(page)
}

fn read(page: &str) -> String {
    fs::read_to_string(path(page)).unwrap_or_default().replace("\r\n", "\n")
}

fn assert_fresh(page: &str, text: &str) {
    expect_test::expect_file![path(page)].assert_eq(text);
}

#[test]
fn the_rules_page_is_fresh() {
    let mut page = "# Rules\n\n<!-- `UPDATE_EXPECT=1 cargo test --test cli docs` writes this page from the rules' doc comments. -->\n\n\
                    `cllint explain RULE` prints a section of this page. The severity is the usual one: a single\n\
                    finding may have another, and [`[rules]`](settings.md#rule-levels) overrides both.\n\n\
                    | Rule | Severity | Summary |\n|---|---|---|\n".to_owned();
    for rule in Rule::all() {
        let (name, summary) = (rule.name, rule.summary().replace('|', "\\|"));
        page += &format!("| [`{name}`](#{name}) | {} | {summary} |\n", rule.severity);
    }
    for rule in Rule::all() {
        let explanation = Folder::with(&[]).run(&format!("explain {}", rule.name)).stdout;
        page += &format!("\n## {}\n{}", rule.name, explanation.split_once('\n').unwrap().1);
    }
    assert_fresh("rules.md", &page);
}

/// Writes each block with a `title="PATH"` to a scratch folder, and replays each `console` block there.
fn assert_examples_hold(page: &str) {
    let (folder, text) = (Folder::with(&[]), read(page));
    let mut parts = Vec::from_iter(text.split("```").map(str::to_owned));
    for block in parts.iter_mut().skip(1).step_by(2) {
        let (info, body) = block.split_once('\n').unwrap();
        if let Some((_, title)) = info.split_once("title=") {
            folder.write(title.trim_matches('"'), body);
        } else if info == "console" {
            let commands = body.lines().filter_map(|line| line.strip_prefix("$ "));
            *block =
                format!("console\n{}", String::from_iter(commands.map(|it| replay(&folder, it))));
        }
    }
    assert!(text.contains("```console"), "docs/{page} has no example");
    assert_fresh(page, &parts.join("```"));
}

fn replay(folder: &Folder, command: &str) -> String {
    let output = match command.split_once(' ').unwrap_or((command, "")) {
        ("cat", file) => folder.read(file),
        ("cllint", arguments) => {
            let run = folder.run(arguments);
            assert!(run.status < 2, "{command}: {}", run.stderr);
            run.stdout + &run.stderr
        }
        _ => panic!("cannot replay `{command}`"),
    };
    format!(
        "$ {command}\n{}",
        String::from_iter(output.lines().map(|line| format!("{}\n", line.trim_end())))
    )
}

#[test]
fn the_cli_examples_hold() {
    assert_examples_hold("cli.md");
}

#[test]
fn the_settings_examples_hold() {
    assert_examples_hold("settings.md");
}

#[test]
fn the_flow_examples_hold() {
    assert_examples_hold("flow-analysis.md");
}

#[test]
fn the_fix_examples_hold() {
    assert_examples_hold("fixes.md");
}

#[test]
fn the_ci_examples_hold() {
    assert_examples_hold("ci.md");
}

#[test]
fn the_host_string_examples_hold() {
    assert_examples_hold("host-strings.md");
    assert_examples_hold("hosts.md");
}

#[test]
fn the_example_profile_is_valid() {
    let page = read("targets.md");
    let profile = page.split("```toml\n").nth(1).unwrap().split("```").next().unwrap();
    let kernel = "kernel void k(void) { local char tile[__GPU__ << 16]; tile[0] = 0; }";
    let folder = Folder::with(&[("gpu.toml", profile), ("k.cl", kernel)]);
    assert_eq!(folder.faults("--target gpu.toml --select device-limit"), ["k.cl:1 device-limit"]);
}

fn has_heading(page: &str, anchor: &str) -> bool {
    let slug = |title: &str| {
        let kept = title.replace(|it: char| !it.is_alphanumeric() && !" -_".contains(it), "");
        kept.trim().to_lowercase().replace(' ', "-")
    };
    read(page).lines().any(|line| line.starts_with('#') && slug(line) == anchor)
}

#[test]
fn every_link_leads_somewhere() {
    let names = fs::read_dir(path("")).unwrap().map(|it| it.unwrap().file_name().into_string());
    let pages = names.flatten().filter(|name| name.ends_with(".md")).map(|name| ("", name));
    for (folder, page) in pages.chain([("../", "../README.md".to_owned())]) {
        let text = read(&page);
        let prose = text.split('`').step_by(2);
        let links = prose.flat_map(|it| it.split("](").skip(1)).flat_map(|it| it.split(')').next());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let file = if file.is_empty() { page.clone() } else { format!("{folder}{file}") };
            let exists = path(&file).exists() && (anchor.is_empty() || has_heading(&file, anchor));
            assert!(exists, "{page} links to {link}");
        }
    }
}

#[test]
fn every_option_is_documented() {
    let (help, page) = (Folder::with(&[]).run("--help").stdout, read("cli.md"));
    let options =
        help.split([' ', '\n', ',']).filter(|word| word.starts_with("--") && *word != "--help");
    assert_eq!(Vec::from_iter(options.filter(|option| !page.contains(option))), [""; 0]);
}

#[test]
fn the_readme_shows_what_the_example_gives() {
    let folder = Folder::with(&[("examples/fill.cl", &read("../examples/fill.cl"))]);
    assert!(read("../README.md").contains(folder.run("examples/fill.cl").stdout.trim_end()));
}
