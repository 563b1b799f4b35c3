//! The SDK as a function's author uses it.

mod config;
mod kptfile;
mod lists;
mod members;
mod objects;
mod queries;

fn object(text: &str) -> krm_sdk::KubeObject {
    krm_sdk::KubeObject::parse(text).unwrap()
}
