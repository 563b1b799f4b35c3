"""Generated resources, laid out as kpt sends them."""

import itertools
import textwrap

APPLICATION = """\
# Application {n}.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: app-{n}
  namespace: example
  labels:
    app: app-{n}
spec:
  replicas: 2 # kpt-set: ${{replicas}}
  selector:
    matchLabels:
      app: app-{n}
  template:
    metadata:
      labels:
        app: app-{n}
    spec:
      serviceAccountName: app-{n}
      containers:
      - name: main
        image: registry.example/app:1.{n} # kpt-set: registry.example/app:${{tag}}
        args: ["--port", "8080"]
        ports:
        - containerPort: 8080
        env:
        - name: ZONE
          value: none
        envFrom:
        - configMapRef:
            name: app-{n}
        resources:
          limits:
            cpu: 500m
            memory: 128Mi
---
apiVersion: v1
kind: Service
metadata:
  name: app-{n}
  namespace: example
spec:
  selector:
    app: app-{n}
  ports:
  - name: http
    port: 80
    targetPort: 8080
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: app-{n}
  namespace: example
data:
  zone: zone-{n}
  settings.ini: |
    [server]
    workers = 4
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: app-{n}
  namespace: example
"""

PLACEMENT = """
metadata:
  annotations:
    config.kubernetes.io/index: '{index}'
    config.kubernetes.io/path: 'app-{n}.yaml'
    internal.config.kubernetes.io/index: '{index}'
    internal.config.kubernetes.io/path: 'app-{n}.yaml'
"""

KINDS = APPLICATION.split("---\n")


def resources(count: int, kinds: list[str] = KINDS) -> list[str]:
    """Resources as they are in files: the kinds in turn, a set of them for each application."""
    endless = (kind.format(n=n) for n in itertools.count() for kind in kinds)
    return list(itertools.islice(endless, count))


def resource_list(count: int, kinds: list[str] = KINDS) -> str:
    """A list with no config."""
    placed = [kind.replace("\nmetadata:\n", PLACEMENT.replace("{index}", str(i))) for i, kind in enumerate(kinds)]
    items = "".join("-" + textwrap.indent(resource, "  ")[1:] for resource in resources(count, placed))
    # The Go functions refuse a null.
    return "apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems:\n" + (items or "  []\n")
