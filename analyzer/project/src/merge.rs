//! Makes one list of the findings of a file's builds, each of which says where it holds.

use cllint_base::finding::Finding;
use rustc_hash::FxHashMap;

use crate::Build;

/// One fault, as each build that has it words it. Builds are in order.
type Sightings<'a> = Vec<(usize, &'a Finding)>;

pub(crate) fn merge(builds: &[Build]) -> Vec<Finding> {
    if let [only] = builds {
        return only.report.findings.clone();
    }
    let mut faults: Vec<Sightings<'_>> = Vec::new();
    let mut by_place = FxHashMap::<_, Vec<usize>>::default();
    for (index, build) in builds.iter().enumerate() {
        for finding in &build.report.findings {
            let place = (finding.rule.name, finding.location.file.path(), &finding.location.range);
            let here = by_place.entry(place).or_default();
            // The wording may name the target or a variant's type. One macro use may hold several faults.
            let open =
                here.iter().copied().filter(|&it| faults[it].iter().all(|seen| seen.0 != index));
            let same = open.min_by_key(|&it| faults[it][0].1.message != finding.message);
            let fault = same.unwrap_or_else(|| {
                here.push(faults.len());
                faults.push(Vec::new());
                faults.len() - 1
            });
            faults[fault].push((index, finding));
        }
    }
    faults.iter().map(|sightings| combine(sightings, builds)).collect()
}

fn combine(sightings: &Sightings<'_>, builds: &[Build]) -> Finding {
    let worst =
        sightings.iter().map(|it| it.1).reduce(|a, b| if b.severity > a.severity { b } else { a });
    let mut finding = worst.unwrap_or(sightings[0].1).clone();
    let holds = || sightings.iter().map(|&(index, _)| &builds[index]);
    let target = |build: &Build| Some(build.program.target.name.clone());
    if distinct(builds.iter().filter_map(target)).len() > 1 {
        finding.targets = distinct(holds().filter_map(target));
    }
    // The user named no variant of a record, so a list of them all would say nothing.
    let is_recorded = |build: &Build| {
        build.program.provenance.is_learnt && !build.program.provenance.recorded.is_empty()
    };
    if sightings.len() < builds.len() || !builds.iter().all(is_recorded) {
        finding.variants = distinct(holds().filter_map(|build| build.variant.clone()));
    }
    finding.notes.extend(finding.scope().map(|scope| format!("holds for {scope}")));
    let milder = sightings.iter().filter(|(_, other)| other.severity < finding.severity);
    let milder = distinct(milder.map(|&(index, other)| {
        let build = &builds[index];
        let variant = build.variant.as_ref().map(|it| format!(" with `{it}`")).unwrap_or_default();
        format!(
            "on {}{variant}, its severity is only {}",
            build.program.target.name, other.severity
        )
    }));
    finding.notes.extend(milder);
    finding
}

fn distinct(texts: impl Iterator<Item = String>) -> Vec<String> {
    let mut kept = Vec::new();
    for text in texts {
        if !kept.contains(&text) {
            kept.push(text);
        }
    }
    kept
}
