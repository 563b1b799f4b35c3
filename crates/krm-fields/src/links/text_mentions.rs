//! Recognising a resource or a namespace inside an argument, a variable or any other text.
//!
//! A warning that is often false teaches people to ignore them all, so each pattern is narrow.

use krm_core::Scope;
use krm_core::yaml::NodeRef;

use super::gone::{Change, Gone};
use super::reference::ends_with;

fn is_service(change: &Change<'_>) -> bool {
    change.old.kind == "Service" && change.old.is_built_in
}

fn is_renamed_service(change: &Change<'_>) -> bool {
    is_service(change) && change.is_rename()
}

/// Whether a program or an image is one whose `-n` is a namespace.
fn is_client(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    matches!(first_word(name), "kubectl" | "helm" | "oc")
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'-' | b'_')
}

fn first_word(text: &str) -> &str {
    let end = text.bytes().position(|byte| !is_word_byte(byte));
    text[..end.unwrap_or(text.len())].trim_end_matches('.')
}

/// Whether a word of a flag or variable is part of a kind, as `webhook` of `--webhook-name` is.
fn suggests_kind(label: &str, kind: &str) -> bool {
    let kind = kind.to_ascii_lowercase();
    label
        .split(['-', '_', '.'])
        .any(|word| word.len() > 4 && kind.contains(&word.to_ascii_lowercase()))
}

impl Gone<'_> {
    /// A resource that a pod in the namespace `home` knew by this name alone.
    pub(super) fn renamed(
        &self,
        name: &str,
        home: &str,
        fits: impl Fn(&Change<'_>) -> bool,
    ) -> Option<String> {
        if !self.has_renames {
            return None;
        }
        self.find(name, home, true, |change| {
            change.is_rename() && change.old.kind != "Namespace" && fits(change)
        })
    }

    /// Reads `--flag=VALUE`, or a value whose flag is the `previous` argument.
    pub(super) fn in_argument(
        &self,
        argument: &str,
        previous: Option<&str>,
        home: &str,
    ) -> Option<String> {
        let (flag, value) = match argument.split_once('=') {
            Some(pair) if argument.starts_with('-') => pair,
            _ => {
                let is_flag = |text: &&str| text.starts_with("--") && !text.contains('=');
                (previous.filter(is_flag)?, argument)
            }
        };
        value.split(',').find_map(|value| {
            if ends_with(flag.trim_end_matches('s'), "namespace") {
                return self.stale_namespace(value, true);
            }
            let name = match value.split_once(")/") {
                Some((variable, name)) if variable.starts_with("$(") => name,
                _ => value,
            };
            let is_suggested = |change: &Change<'_>| suggests_kind(flag, change.old.kind);
            let holds_data = |Change { old, .. }: &Change<'_>| {
                old.is_built_in
                    && matches!(old.kind, "ConfigMap" | "Secret")
                    && self.is_distinctive(name)
            };
            self.renamed(name, home, is_suggested)
                .or_else(|| self.renamed(name, home, is_service))
                .or_else(|| self.renamed(name, home, holds_data))
        })
    }

    /// Reads an environment variable whose name says what its value is.
    pub(super) fn in_variable(&self, variable: &str, value: &str, home: &str) -> Option<String> {
        self.renamed(value, home, |change| match change.old.kind {
            // `SERVICE_NAME` is usually a name for traces, and no address.
            "Service" => ends_with(variable, "host") || variable.contains("WEBHOOK"),
            "ServiceAccount" => variable.contains("ACCOUNT"),
            kind => suggests_kind(variable, kind),
        })
    }

    /// Finds the first mention in a line of text of a resource in the namespace `home`.
    pub(super) fn in_text(&self, text: &str, home: &str) -> Option<String> {
        let mut end = 0;
        while let Some(skipped) = text[end..].bytes().position(is_word_byte) {
            let start = end + skipped;
            let length = text[start..].bytes().position(|byte| !is_word_byte(byte));
            end = length.map_or(text.len(), |length| start + length);
            // Most words of a text are prose, and every pattern needs one of these marks.
            let is_marked = |byte: &u8| matches!(byte, b'.' | b'/' | b':' | b'=' | b'@' | b'$');
            let around = &text.as_bytes()[start.saturating_sub(1)..text.len().min(end + 1)];
            if !around.iter().any(is_marked) && &text[start..end] != "namespace" {
                continue;
            }
            let word = Word {
                before: &text[..start],
                text: &text[start..end],
                after: &text[end..],
            };
            let found = self
                .as_host(&word, home)
                .or_else(|| self.as_qualified_name(&word))
                .or_else(|| self.as_account(&word))
                .or_else(|| self.as_principal(&word))
                .or_else(|| self.as_traefik_name(&word))
                .or_else(|| self.as_namespace_setting(&word));
            if found.is_some() {
                return found;
            }
        }
        None
    }

    /// The DNS name of a Service.
    fn as_host(&self, word: &Word<'_>, home: &str) -> Option<String> {
        let is_in_url = word.before.ends_with("://");
        if word.before.ends_with('/') && !is_in_url {
            return None;
        }
        if word.after.starts_with("$(") {
            // `name.$(POD_NAMESPACE).svc`
            return self.renamed(word.text.strip_suffix('.')?, home, is_service);
        }
        let host = word.text.trim_end_matches('.');
        let Some((first, rest)) = host.split_once('.') else {
            // A bare name is an address only in a URL, or as a whole value with a port.
            let port = word.after.strip_prefix(':').map(first_word);
            let has_port =
                port.is_some_and(|port| port.parse::<u16>().is_ok_and(|port| port >= 80));
            let is_user = word.after.starts_with('@') || port.is_some() && !has_port;
            let starts_value = word.before.is_empty() || word.before.ends_with(['=', '@']);
            let is_address =
                self.has_renames && !is_user && (is_in_url || starts_value && has_port);
            return self.find(is_address.then_some(host)?, home, true, is_renamed_service);
        };
        let inner_svc = || {
            host.as_bytes()
                .windows(".svc.".len())
                .position(|part| part == b".svc.")
        };
        let before_svc = host
            .strip_suffix(".svc")
            .or_else(|| Some(&host[..inner_svc()?]));
        match before_svc {
            // The name of a StatefulSet's pod may come first.
            Some(labels) => {
                let mut labels = labels.rsplit('.');
                let (namespace, name) = (labels.next()?, labels.next()?);
                self.find(name, namespace, true, is_service)
            }
            None => self.find(first, rest, false, is_service),
        }
    }

    /// `namespace/name`, unless it is part of a longer path or of an image's name.
    fn as_qualified_name(&self, word: &Word<'_>) -> Option<String> {
        let rest = word.after.strip_prefix('/')?;
        let name = first_word(rest);
        if word.before.ends_with('/') || rest[name.len()..].starts_with(['/', ':', '@']) {
            return None;
        }
        self.find(name, word.text, false, |change| {
            change.old.scope != Some(Scope::Cluster)
        })
    }

    /// `system:serviceaccount:namespace:name`, or the group `system:serviceaccounts:namespace`.
    fn as_account(&self, word: &Word<'_>) -> Option<String> {
        if word.before.ends_with("system:serviceaccounts:") {
            return self.stale_namespace(word.text, false);
        } else if !word.before.ends_with("system:serviceaccount:") {
            return None;
        }
        let name = first_word(word.after.strip_prefix(':')?);
        self.find(name, word.text, true, |change| {
            change.old.kind == "ServiceAccount"
        })
    }

    /// `cluster.local/ns/namespace/sa/name`, as Istio and SPIFFE name a ServiceAccount.
    fn as_principal(&self, word: &Word<'_>) -> Option<String> {
        if !word.before.ends_with("/ns/") {
            return None;
        } else if word.after.starts_with("/*") || word.after.starts_with("/sa/*") {
            return self.stale_namespace(word.text, false);
        }
        let name = first_word(word.after.strip_prefix("/sa/")?);
        self.find(name, word.text, true, |change| {
            change.old.kind == "ServiceAccount"
        })
    }

    /// `namespace-name@kubernetescrd`. Both parts may have dashes of their own.
    fn as_traefik_name(&self, word: &Word<'_>) -> Option<String> {
        if !word.after.starts_with("@kubernetescrd") {
            return None;
        }
        word.text.match_indices('-').find_map(|(dash, _)| {
            let (namespace, name) = (&word.text[..dash], &word.text[dash + 1..]);
            self.find(name, namespace, false, |change| {
                change.old.group.starts_with("traefik.")
            })
        })
    }

    /// Reads the namespace that kubectl or helm is given, in an argument of `container` or in a script there.
    pub(super) fn in_client_call(
        &self,
        argument: &str,
        previous: Option<&str>,
        container: NodeRef<'_>,
    ) -> Option<String> {
        if previous == Some("-n") {
            let program = match container.get("command") {
                Some(command) => command.items().next(),
                None => container.get("image"),
            };
            return self
                .stale_namespace(argument, false)
                .filter(|_| program.and_then(NodeRef::text).is_some_and(is_client));
        }
        let lines = argument
            .lines()
            .filter(|line| !line.trim_start().starts_with('#'));
        lines
            .flat_map(|line| line.split(['|', ';', '&']))
            .find_map(|command| {
                let words = command
                    .split([' ', '=', '(', ')', '"', '\''])
                    .filter(|word| !word.is_empty());
                let mut rest = words.skip_while(|word| !is_client(word));
                rest.find(|word| matches!(*word, "-n" | "--namespace"))?;
                self.stale_namespace(rest.next()?, false)
            })
    }

    /// `namespace="shop"` in a query, or `namespace: shop` in an embedded file.
    fn as_namespace_setting(&self, word: &Word<'_>) -> Option<String> {
        if word.text != "namespace" {
            return None;
        }
        let quoting = ['"', '\'', '\\', ' '];
        let rest = word.after.trim_start_matches(quoting);
        let value = rest.strip_prefix([':', '='])?.trim_start_matches(quoting);
        self.stale_namespace(first_word(value), false)
    }
}

/// A run of the characters that names and hosts are made of, with the text around it.
struct Word<'a> {
    before: &'a str,
    text: &'a str,
    after: &'a str,
}
