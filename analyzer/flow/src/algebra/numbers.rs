//! Arithmetic on 128 bits. Most numbers fit in 64, where the processor has an instruction for it.

/// Saturates.
#[inline]
pub(crate) fn product(a: i128, b: i128) -> i128 {
    match (i64::try_from(a), i64::try_from(b)) {
        (Ok(a), Ok(b)) => i128::from(a) * i128::from(b),
        _ => a.saturating_mul(b),
    }
}

/// Divides by a positive number, rounding down.
#[inline]
pub(crate) fn floor(value: i128, divisor: i128) -> i128 {
    match (i64::try_from(value), i64::try_from(divisor)) {
        (_, Ok(1)) => value,
        (Ok(value), Ok(divisor)) => value.div_euclid(divisor).into(),
        _ => value.div_euclid(divisor),
    }
}

/// The greatest one. Zero if there are no numbers.
pub(crate) fn common_divisor(numbers: impl Iterator<Item = i128> + Clone) -> i128 {
    if numbers.clone().any(|it| it == 1 || it == -1) {
        return 1;
    }
    numbers.fold(0, |a, b| match (u64::try_from(a), u64::try_from(b.unsigned_abs())) {
        (Ok(a), Ok(b)) => num_integer::gcd(a, b).into(),
        _ => num_integer::gcd(a, b),
    })
}
