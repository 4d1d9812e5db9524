//! Choosing how often each of some competing instances is used. Nothing here knows of rules or
//! regions: an instance is a bid, with claims on resources.

mod claim;
mod contest;
mod dcba;
mod dealing;
mod enumerate;
mod modes;
mod pairing;
mod queueing;
mod raffle;
mod ranking;
mod sampled;
mod search;
mod weak;

pub(crate) use claim::{Claim, Claims, Resource, Stance};
pub(crate) use contest::{Contest, Demand};
pub(crate) use enumerate::{Allowance, Pick, Symmetry, Tally, combine};
pub(crate) use pairing::{Pairing, Seeker};
pub(crate) use raffle::{Entrants, Prizes, Queue, Want};
pub(crate) use ranking::Ranking;
