//! The language, through its public interface.

mod expressions;
mod limits;
mod numbers;
mod properties;
mod refinements;
mod support;
mod syntax;
