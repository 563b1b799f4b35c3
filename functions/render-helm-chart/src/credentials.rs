//! Reads a repository's credentials from a Secret among the items.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use krm_sdk::{Error, KubeObject, Result};

use crate::config::{self, Auth, non_empty};

pub(crate) struct Credentials {
    pub(crate) username: String,
    pub(crate) password: String,
}

impl Credentials {
    pub(crate) fn find(auth: &Auth, items: &[KubeObject]) -> Result<Self> {
        if auth.kind != "Secret" {
            return Err(Error::new("auth `kind` must be `Secret`"));
        }
        let namespace = non_empty(&auth.namespace).unwrap_or("default");
        let is_named = |item: &&KubeObject| {
            item.is_secret()
                && item.name() == auth.name
                && item.namespace().and_then(non_empty).unwrap_or("default") == namespace
        };
        let secret = items.iter().rfind(is_named).ok_or_else(|| {
            Error::new(format!(
                "could not find Secret {} in the namespace {namespace} among the resources",
                auth.name
            ))
        })?;
        let username = value_of(secret, "username")?;
        config::refuse_flag("username", &username).map_err(|error| error.about(secret))?;
        Ok(Self {
            username,
            password: value_of(secret, "password")?,
        })
    }
}

/// As in a cluster, `stringData` wins over `data`.
fn value_of(secret: &KubeObject, key: &str) -> Result<String> {
    let text = |field| {
        let value = secret.at([field, key]).filter(|value| !value.is_null())?;
        non_empty(value.text()?)
    };
    let name = secret.name();
    if let Some(plain) = text("stringData") {
        return Ok(plain.to_owned());
    }
    let Some(encoded) = text("data") else {
        return Err(Error::new(format!("could not find {key} in Secret {name}")).about(secret));
    };
    let bytes = BASE64_STANDARD.decode(encoded.replace(['\r', '\n'], ""));
    let decoded = bytes.ok().and_then(|bytes| String::from_utf8(bytes).ok());
    decoded.ok_or_else(|| {
        Error::new(format!("the {key} in Secret {name} is not text in base64")).about(secret)
    })
}
