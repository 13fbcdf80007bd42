//! `$0` marks the cursor. A fixture may begin with a `// options: ...` line.

mod completion;
mod generated;
mod hover;
mod names;
mod structure;

use std::ops::Range;
use std::sync::Arc;

use cllint_base::options::BuildOptions;
use cllint_base::program::Program;
use cllint_base::source::{DiskLoader, SourceFile};
use cllint_base::target::{Target, Version};

use crate::{Session, View};

fn with_view<T>(fixture: &str, ask: impl FnOnce(&View<'_>, u32) -> T) -> T {
    let options = fixture.lines().next().and_then(|line| line.strip_prefix("// options:"));
    let options = BuildOptions::parse(options.unwrap_or_default()).unwrap();
    let target = Arc::new(Target::for_version(options.version.unwrap_or(Version::V1_2)));
    let main = Arc::new(SourceFile::new("k.cl", fixture.replace("$0", "")));
    let mut session = Session::default();
    session.check(&Program::new(main, options, target), &DiskLoader::default());
    ask(&session.views().next().unwrap(), fixture.find("$0").unwrap_or(0) as u32)
}

/// The text with each range, in order, replaced.
fn replaced(text: &str, edits: impl DoubleEndedIterator<Item = (Range<u32>, String)>) -> String {
    let mut text = text.to_owned();
    for (range, new) in edits.rev() {
        text.replace_range(range.start as usize..range.end as usize, &new);
    }
    text
}

#[test]
fn no_query_panics_anywhere_in_any_prefix() {
    let whole = "#include <é.h>\n#define M(a, ...) a##_t /* c */\n#if 0\nx\n#else\n\
        typedef struct s { float4 v; union { int é; }; } t; // d\n#endif\n\
        kernel void k(global t *p) { l: p[0].v.x = fmax(((t *)p)->v.y, M(1)); \"s\"; goto l; }";
    for (end, _) in whole.char_indices().step_by(3) {
        with_view(&whole[..end], |view, _| {
            let ranges = view.highlights().into_iter().map(|highlight| highlight.range);
            assert!(ranges.flat_map(|range| [range.start, range.end]).is_sorted());
            drop((view.outline(), view.folds(), view.links(), view.hints(0..end as u32)));
            for (offset, _) in whole[..end].char_indices().chain([(end, ' ')]).rev().take(12) {
                let offset = offset as u32;
                drop((view.hover(offset), view.signature_help(offset), view.declarations(offset)));
                drop((
                    view.completions(offset, true),
                    view.search(offset, Some("n")).map(|it| it.rename()),
                ));
            }
        });
    }
}
