//! Holds the stand-ins to the real services' recorded behaviour, and the helpers and faults to their word.

mod accounts;
mod people;
mod sample;
