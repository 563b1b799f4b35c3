{apiVersion: v1, kind: Service, metadata: {name: gains}}
---
{apiVersion: v1, kind: Service, metadata: {name: alias}, spec: {type: ExternalName}}
---
{apiVersion: v1, kind: Service, metadata: {name: manual}, spec: {selector: {}}}
---
{apiVersion: v1, kind: Endpoints, metadata: {name: manual}}
---
{apiVersion: v1, kind: Service, metadata: {name: sliced}}
---
{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {name: s, labels: {kubernetes.io/service-name: sliced}}}
---
{apiVersion: serving.knative.dev/v1, kind: Service, metadata: {name: custom}}
---
{apiVersion: v1, kind: Service, metadata: {name: local, annotations: {config.kubernetes.io/local-config: "true"}}}
