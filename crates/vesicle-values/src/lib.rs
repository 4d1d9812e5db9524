//! Parameters, constants and functions of a P system.
