//! `--coverage`: a row for each kernel.

use std::io::{self, Write};

use cllint_analyzer::coverage::{KernelCoverage, Races};
use serde_json::json;
use unicode_width::UnicodeWidthStr;

use super::{PathStyle, write_json};
use crate::terminal::printable;

pub fn json(out: &mut impl Write, kernels: &[KernelCoverage], paths: &PathStyle) -> io::Result<()> {
    let rows = kernels.iter().map(|kernel| {
        json!({
            "name": kernel.name,
            "file": paths.show(kernel.location.file.path()),
            "line": kernel.location.start().line,
            "status": kernel.status(),
            "races": kernel.races(),
            "reasons": reasons(kernel),
        })
    });
    write_json(out, &rows.collect())
}

pub fn table(
    out: &mut impl Write,
    kernels: &[KernelCoverage],
    paths: &PathStyle,
) -> io::Result<()> {
    let row = |kernel: &KernelCoverage| {
        let (file, line) = (kernel.location.file.path(), kernel.location.start().line);
        let mut gaps = Vec::from_iter(kernel.gaps.iter().map(ToString::to_string));
        if gaps.is_empty() && kernel.races() == Races::Unknown {
            gaps.extend(kernel.race_reason().map(str::to_owned));
        }
        let cells = [
            kernel.name.as_deref().unwrap_or("?"),
            &format!("{}:{line}", paths.show(file)),
            &kernel.status().to_string(),
            &kernel.races().to_string(),
            &gaps.join("; "),
        ];
        cells.map(|cell| printable(cell).into_owned())
    };
    let heading = ["kernel", "place", "status", "races", "why"].map(str::to_owned);
    let rows = Vec::from_iter([heading].into_iter().chain(kernels.iter().map(row)));
    let widths = [0, 1, 2, 3].map(|column| rows.iter().map(|row| row[column].width()).max());
    for row in &rows {
        let mut line = String::new();
        for (cell, width) in row.iter().zip(widths) {
            line += cell;
            line += &" ".repeat(width.unwrap_or_default() - cell.width() + 2);
        }
        writeln!(out, "{}", (line + &row[4]).trim_end())?;
    }
    Ok(())
}

fn reasons(kernel: &KernelCoverage) -> Vec<String> {
    let gaps = kernel.gaps.iter().map(|gap| sentence(&gap.to_string()));
    gaps.chain(kernel.race_reason().map(sentence)).collect()
}

fn sentence(clause: &str) -> String {
    let mut characters = clause.chars();
    let first = characters.next().unwrap_or_default().to_ascii_uppercase();
    format!("{first}{}.", characters.as_str())
}
