//! The SDK as a function's author uses it.

mod config;
mod errors;
mod hosts;
mod kptfile;
mod lists;
mod members;
mod objects;
mod queries;
#[cfg(feature = "k8s")]
mod typed;

fn object(text: &str) -> krm_sdk::KubeObject {
    krm_sdk::KubeObject::parse(text).unwrap()
}
