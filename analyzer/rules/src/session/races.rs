//! Puts the flow analysis's verdict on a kernel into words, for the coverage.

use cllint_base::token::TokenRange;
use cllint_flow::budgets::LAUNCHES;
use cllint_flow::inquiry::Condition;
use cllint_flow::trace::Unfollowed;
use cllint_front::unit::Context;

use crate::coverage::{Races, place};
use crate::work_items::launch_wording::condition;
use crate::work_items::obstacle::{Lack, Obstacle};
use crate::work_items::verdict::{Premises, Verdict};

/// The answer, and why it is unknown or what it assumes.
pub(super) fn describe(cx: &Context<'_>, verdict: Option<&Verdict>) -> (Races, Option<String>) {
    match verdict {
        Some(Verdict::Found) => (Races::Found, None),
        Some(Verdict::Free(premises)) => (Races::Free, Some(assumptions(premises))),
        Some(Verdict::Unknown(obstacle)) => (Races::Unknown, Some(hindrance(cx, obstacle))),
        None if cx.model.has_errors => (Races::Unknown, None),
        None => (Races::Unknown, Some("no rule that looks for races is on".to_owned())),
    }
}

fn assumptions(premises: &Premises) -> String {
    let mut clauses =
        vec!["buffers do not overlap", "indices do not overflow or leave their arrays"];
    clauses.extend(match premises.dimensions {
        Some(1) => Some("a launch has one dimension"),
        Some(_) => Some("a launch has two dimensions at most"),
        None => None,
    });
    if premises.has_sub_groups {
        clauses.push("sub-groups are runs of consecutive work-items");
    }
    let last = if premises.has_launch {
        "it has only the known launches"
    } else {
        "there is no global offset"
    };
    format!("it is free of races if {}, and {last}", clauses.join(", "))
}

fn hindrance(cx: &Context<'_>, obstacle: &Obstacle) -> String {
    let at = |range: TokenRange| place(&cx.preprocessed.location(cx.preprocessed.span(range)));
    let remedy = |lack| match lack {
        Lack::Data => "that depends on the data, or on values that are not followed",
        Lack::Launch => "stating the launch's sizes and arguments may settle it",
        Lack::Nothing => "the arithmetic is beyond the solver",
    };
    match *obstacle {
        Obstacle::Budget | Obstacle::Unfollowed(Unfollowed::Budget, _) => {
            "it is too large for the search for races to finish; a stated launch raises the budget"
                .to_owned()
        }
        Obstacle::ProgramBudget => {
            "the kernels before it used up the budget of the search for races; check it in a smaller program"
                .to_owned()
        }
        Obstacle::Launches => format!("only the first {LAUNCHES} of its launches were checked"),
        Obstacle::Unfollowed(what, site) => {
            let what = match what {
                Unfollowed::Pointer => "pointer",
                Unfollowed::Jump => "jump",
                Unfollowed::Assembly => "assembly",
                Unfollowed::Block => "block",
                Unfollowed::Call | Unfollowed::Budget => "call",
            };
            format!("the search for races does not follow the {what} at {}", at(site.range))
        }
        Obstacle::Condition(unmet @ Condition::DistinctIndices) => {
            format!("it is safe only if {}, which depends on the data", condition(cx, unmet))
        }
        Obstacle::Condition(unmet) => {
            format!(
                "it is safe only if {}; stating the launch would settle it",
                condition(cx, unmet)
            )
        }
        Obstacle::Accesses(object, sites, lack) => {
            let [first, second] = sites.map(|it| at(it.range));
            let places = if first == second { first } else { format!("{first} and {second}") };
            format!(
                "work-items may meet in `{}` at {places}; {}",
                cx.token_text(object),
                remedy(lack)
            )
        }
        Obstacle::Collective(site, lack) => {
            format!("work-items may part before the call at {}; {}", at(site.range), remedy(lack))
        }
    }
}
