//! Compiles a P system and steps it.
