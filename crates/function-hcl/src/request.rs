//! Reading Crossplane's request.

use hcl_compose::{Observed, Request};

use crate::asked;
use crate::proto::{self, RunFunctionRequest, credentials};
use crate::wire::{self, Decoded};

/// Takes what a program sees out of the call.
pub(crate) fn read(call: &mut RunFunctionRequest) -> Decoded<Request> {
    let observed = |own: proto::Resource| -> Decoded<Observed> {
        Ok(Observed {
            resource: wire::decode(own.resource())?,
            connection: own.connection_details,
        })
    };
    let (state, mut request) = (call.observed.take().unwrap_or_default(), Request::default());
    request.composite = observed(state.composite.unwrap_or_default())?;
    request.resources = state
        .resources
        .into_iter()
        .map(|(name, own)| Ok((name, observed(own)?)))
        .collect::<Decoded<_>>()?;
    if let Some(desired) = &call.desired {
        request.desired_earlier = desired.resources.keys().cloned().collect();
    }
    for entry in wire::entries(call.context.as_deref().unwrap_or_default()) {
        let (key, value) = entry?;
        request
            .context
            .insert(key.to_owned(), wire::decode_value(value, 0)?);
    }
    // Crossplane answers in the field that it was asked in. What a step supplies unasked is always
    // in `required_resources`.
    let answers = std::mem::take(&mut call.extra_resources)
        .into_iter()
        .chain(std::mem::take(&mut call.required_resources));
    for (name, found) in answers {
        let items = request.extra_resources.entry(name).or_default();
        if !found.items.is_empty() {
            let decoded = found.items.iter().map(|item| wire::decode(item.resource()));
            *items = decoded.collect::<Decoded<_>>()?;
        }
    }
    for (name, given) in std::mem::take(&mut call.credentials) {
        if let Some(credentials::Source::CredentialData(secret)) = given.source {
            request.credentials.insert(name, secret.data);
        }
    }
    asked::read(&mut request);
    Ok(request)
}
