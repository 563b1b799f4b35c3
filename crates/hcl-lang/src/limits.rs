//! What is refused, so that no program can exhaust the stack, the memory or the time.

/// The most levels of nesting in source text, and in a value.
pub const MAX_DEPTH: usize = 256;

/// The greatest [weight](crate::Value::weight) of a value, which is about its size in bytes.
pub const MAX_WEIGHT: usize = 64 << 20;

/// A number lies between 10 to the minus this power and 10 to this power, or is zero or infinite.
pub const MAX_EXPONENT: i64 = 10_000;

/// The most steps in one evaluation. A step is an expression, or 16 to 64 bytes of the values that one handles.
pub(crate) const MAX_STEPS: usize = 10_000_000;

pub(crate) const BYTES_PER_STEP: usize = 64;

/// The most expressions that may be under evaluation at once, through all calls.
pub(crate) const MAX_EVALUATION_DEPTH: usize = 4_000;

/// The stack that a thread needs to reach these limits, even in a debug build. Only what is touched costs memory.
pub const STACK_BYTES: usize = 64 << 20;
