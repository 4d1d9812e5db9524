//! A simulator for P systems.
