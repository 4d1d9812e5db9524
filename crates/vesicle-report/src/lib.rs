//! Text and JSON for the runs of a P system.
