//! Reads and writes Vesicle's .psys and .ron files.
