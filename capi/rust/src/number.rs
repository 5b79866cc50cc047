//! Numbers on their way to and from the library.

/// The bit if the condition holds, and else 0.
pub(crate) fn flag(condition: bool, bit: u32) -> u32 {
    u32::from(condition) * bit
}

/// One figure over another, such as a scaled count over its scale. It is 0 if there is nothing to divide by.
pub(crate) fn ratio(figure: i64, whole: impl Into<i64>) -> f64 {
    match whole.into() {
        0 => 0.0,
        whole => figure as f64 / whole as f64,
    }
}
