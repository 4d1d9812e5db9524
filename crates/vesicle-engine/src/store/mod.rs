//! What regions hold, and how membranes nest.

mod contents;
mod kernels;
mod lane;
mod list;
mod multiset;
mod pile;
mod row;
mod seats;
mod sweep;
mod tree;
mod values;

pub(crate) use contents::{Contents, Holdings, read_number, write_number};
pub(crate) use kernels::{
    add_multiples, for_each_below, keep_where, lower_to_quotient, nonzero, survey,
};
pub(crate) use lane::Lane;
pub(crate) use list::List;
pub(crate) use multiset::{ENTRY_BYTES, Entry, Multiset, Overflow, sort_by_first};
pub use pile::Pile;
pub(crate) use row::Entries;
pub(crate) use sweep::{Amounts, Batch, Sweep};
pub(crate) use tree::{ENVIRONMENT, Move, Partners, Tree};
pub use values::Valued;
