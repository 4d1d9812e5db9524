//! Conditions on configurations, and the claims that a system's file makes with them.

mod condition;

pub use condition::{Condition, Vocabulary};
