//! Compares the solver with trying every value.

use fastrand::Rng;

use super::{Answer, Goal, solve};
use crate::algebra::{Formula, Interval, Polynomial, Role, Variables};
use crate::budgets::Budget;

const VALUES: std::ops::RangeInclusive<i128> = -4..=7;

/// A polynomial, and its value for each triple of values of the three variables.
type Sample = (Polynomial, Vec<i128>);

fn expression(
    variables: &mut Variables,
    leaves: &[Sample],
    depth: u32,
    random: &mut Rng,
) -> Sample {
    let constant = |value: i128| (value.into(), vec![value; leaves[0].1.len()]);
    if depth == 0 {
        return leaves.get(random.usize(..4)).cloned().unwrap_or(constant(random.i128(-3..9)));
    }
    let [(a, left), (b, right)] =
        [(); 2].map(|()| expression(variables, leaves, random.u32(..depth), random));
    let (result, exact): (_, fn(i128, i128) -> i128) = match random.u8(..9) {
        0 => (&a + &b, |a, b| a + b),
        1 => (a.scaled(3).plus_times(-5, &b), |a, b| 3 * a - 5 * b),
        2 | 3 => (&a * &b, |a, b| a * b),
        4 => (variables.quotient(&a, &b), |a, b| a.checked_div(b).unwrap_or(0)),
        5 => (variables.bit_and(&a, &b), |a, b| a & b),
        6 => (variables.minimum(a, b), i128::min),
        7 => (
            variables.choice(Formula::less(&a, &b), a + 1, b),
            |a, b| if a < b { a + 1 } else { b },
        ),
        _ => {
            let exponent = variables.modulo(&a, 4);
            (variables.power_of_two(&exponent), |a, _| 1 << a.rem_euclid(4))
        }
    };
    (result, left.iter().zip(&right).map(|(&a, &b)| exact(a, b)).collect())
}

#[test]
fn agrees_with_brute_force() {
    let triples = VALUES.flat_map(|a| VALUES.flat_map(move |b| VALUES.map(move |c| [a, b, c])));
    let (triples, mut undecided) = (Vec::from_iter(triples), 0);
    for seed in 0..1_500 {
        let (random, variables) = (&mut Rng::with_seed(seed), &mut Variables::default());
        let range = Interval::new(*VALUES.start(), *VALUES.end());
        let unknowns = [(); 3].map(|()| variables.add(Role::Id, range, range));
        let leaves =
            [0, 1, 2].map(|at| (unknowns[at].into(), triples.iter().map(|it| it[at]).collect()));
        let mut holds = vec![true; triples.len()];
        let conditions = [(); 3].map(|()| {
            let [(a, left), (b, right)] =
                [2, 1].map(|it| expression(variables, &leaves, it, random));
            let (formula, exact): (_, fn(&i128, &i128) -> bool) = match random.u8(..3) {
                0 => (Formula::equal(&a, &b), i128::eq),
                1 => (Formula::less(&a, &b), i128::lt),
                _ => (Formula::unequal(&a, &b), i128::ne),
            };
            for (index, holds) in holds.iter_mut().enumerate() {
                *holds &= exact(&left[index], &right[index]);
            }
            formula
        });
        match solve(variables, &conditions, Goal::Satisfy, &mut Budget::new(1 << 20)) {
            Answer::Impossible => assert!(!holds.contains(&true), "seed {seed}"),
            Answer::Possible(model) => {
                let triple = unknowns.map(|it| model.get(&it).copied().unwrap_or(0));
                assert!(holds[triples.iter().position(|&it| it == triple).unwrap()], "seed {seed}");
            }
            Answer::Undecided => undecided += 1,
        }
    }
    assert!(undecided < 45, "{undecided} are undecided");
}

#[test]
fn keeps_rows_of_any_width_apart() {
    let variables = &mut Variables::default();
    let [width, x, y, other_x, other_y] = [(); 5]
        .map(|()| Polynomial::from(variables.add(Role::Id, Interval::from(0), Interval::from(0))));
    let conditions = [
        Formula::equal(&(&(&y * &width) + &x), &(&(&other_y * &width) + &other_x)),
        Formula::unequal(&y, &other_y),
        Formula::less(&x, &width),
        Formula::less(&other_x, &width),
    ];
    let mut ask =
        |count, goal| solve(variables, &conditions[..count], goal, &mut Budget::new(1 << 20));
    assert!(ask(4, Goal::Refute).is_impossible());
    assert!(matches!(ask(3, Goal::Satisfy), Answer::Possible(_)));
}

/// Such a bound is too large for a polynomial's constant, yet it is no infinity.
#[test]
fn takes_a_range_that_ends_just_below_infinity() {
    let (variables, range) = (&mut Variables::default(), Interval::new(-(1 << 99), 1 << 99));
    let [x, y] = [(); 2].map(|()| variables.add(Role::Id, range, range));
    let conditions = [Formula::less(&x.into(), &y.into())];
    let answer = solve(variables, &conditions, Goal::Satisfy, &mut Budget::new(1 << 20));
    assert!(matches!(answer, Answer::Possible(model) if model[&x] < model[&y]));
}
