//! Holds the stand-ins to the real services' recorded behaviour, and the helpers and faults to their word.

#![allow(
    clippy::indexing_slicing,
    reason = "reading from a JSON value by index gives null, and never panics"
)]

mod accounts;
mod faults;
mod people;
mod replay;
mod sample;
mod socket_faults;
mod switches;
