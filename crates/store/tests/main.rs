//! The store, on scratch folders. All in one binary, as each one more is linked anew.
#![cfg(test)]

mod audit;
mod copies;
mod faults;
mod masking;
mod shrink;
mod store;
