//! Stateful stand-ins for Rustpad and Linkwarden on loopback, with faults to switch on.
