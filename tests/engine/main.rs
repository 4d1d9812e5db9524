//! The engine, held against a naive interpreter, the conformance cases, papers and closed forms.
//!
//! `VESICLE_CASES=20 cargo test --test engine` tries twenty times as many random cases.

mod agenda_cases;
mod agendas;
mod audit;
mod classics;
mod conformance;
mod drawing_throngs;
mod driver;
mod exploration;
mod generate;
mod large_counts;
mod many_values;
mod mknng;
mod naive;
mod probabilities;
mod properties;
mod running;
mod scale;
mod search;
mod valued_throngs;
mod waking;
mod warnings;
