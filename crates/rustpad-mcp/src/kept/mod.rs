//! The latest texts of pads, stored under `RUSTPAD_DATA_DIR`.

mod store;

#[cfg(test)]
mod tests;

pub(crate) use self::store::{DATA_DIR, KeptPads, KeptText, StoreError, is_off};
