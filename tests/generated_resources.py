"""Seeded workloads, Services and Secrets that a cluster accepts, with many fields left out, empty or false."""

import base64

QUANTITIES = [0.5, 1, 2.0, "0.1", "100m", "1500m", "1000m", "1e3", "12e6", "1024Mi", "1.5Gi", "1000M", "0.0001", "+1"]
IMAGES = ["app", "app:1", "app:latest", "host:5000/app", "app@sha256:" + "a" * 64, "app:latest@sha256:" + "b" * 64]


class Generator:
    def __init__(self, rng, labels):
        """Every resource gets `labels`."""
        self.rng, self.labels = rng, labels

    def one(self, *choices):
        return self.rng.choice(choices)

    def some(self, chance=0.3, /, **choices):
        """A map with some of the keys. Each has one of its listed values, or now and then null."""
        chosen = {key: self.one(*values) for key, values in choices.items() if self.rng.random() < chance}
        return {key: None if self.rng.random() < 0.05 else value for key, value in chosen.items()}

    def resource(self, name):
        api_version, kind, make = self.one(
            ("v1", "Pod", self.pod),
            ("v1", "Pod", self.pod),
            ("apps/v1", "Deployment", self.deployment),
            ("apps/v1", "StatefulSet", self.stateful_set),
            ("apps/v1", "DaemonSet", self.daemon_set),
            ("apps/v1", "ReplicaSet", self.replica_set),
            ("v1", "ReplicationController", self.replication_controller),
            ("batch/v1", "Job", self.job),
            ("batch/v1", "CronJob", self.cron_job),
            ("v1", "Service", self.service),
            ("v1", "Service", self.service),
            ("v1", "Secret", self.secret),
        )
        metadata = {"name": name, "labels": self.labels}
        metadata |= self.some(namespace=["default", ""], annotations=[{}, {"a": ""}], finalizers=[[]])
        metadata |= self.some(0.1, creationTimestamp=[None], generation=[7], generateName=["", "x-"])
        metadata |= self.some(0.1, deletionTimestamp=["2030-01-01T00:00:00Z"])
        if kind == "Pod":
            profile = self.one("runtime/default", "unconfined", "localhost/a")
            metadata |= self.some(annotations=[{"container.apparmor.security.beta.kubernetes.io/main": profile}])
        return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **make()}

    def handler(self):
        return self.one(
            {"httpGet": {"port": self.one(80, "web")} | self.some(path=["", "/up"], scheme=["HTTPS"], host=[""])},
            {"tcpSocket": {"port": 80}},
            {"exec": {"command": ["true"]}},
        )

    def probe(self):
        handler = self.one(self.handler(), self.handler(), {"grpc": {"port": 90}})
        return handler | self.some(timeoutSeconds=[0, 5], periodSeconds=[0, 3], initialDelaySeconds=[0, 2])

    def resources(self):
        amounts = self.some(0.6, cpu=QUANTITIES, memory=QUANTITIES)
        return self.one({}, {"limits": amounts}, {"requests": amounts}, {"limits": amounts, "requests": amounts})

    def container(self, name, port):
        variables = [
            {"name": "A", "value": ""},
            {"name": "B", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}},
            {"name": "C", "valueFrom": {"resourceFieldRef": {"resource": "limits.cpu"}}},
            {"name": "D", "valueFrom": {"secretKeyRef": {"name": "s", "key": "k", "optional": False}}},
        ]
        security = self.some(privileged=[False], runAsUser=[0, 1000], capabilities=[{}, {"add": [], "drop": ["ALL"]}])
        return (
            {"name": name, "image": self.one(*IMAGES)}
            | self.some(0.7, resources=[self.resources()])
            | self.some(
                0.2,
                imagePullPolicy=["", "Never"],
                args=[[], [""]],
                stdin=[False, True],
                workingDir=[""],
                env=[[], self.rng.sample(variables, 2)],
                ports=[[], [{"containerPort": port} | self.some(protocol=["", "UDP"], hostPort=[0, port], name=[""])]],
                securityContext=[security],
                terminationMessagePolicy=["FallbackToLogsOnError"],
            )
        )

    def volume(self, name):
        fields = [{"path": "p", "fieldRef": {"fieldPath": "metadata.name"}}]
        claim = {"spec": self.claim_spec()}
        source = self.one(
            {},
            {"emptyDir": self.some(medium=["", "Memory"], sizeLimit=["1024Mi", "0.0001"])},
            {"hostPath": {"path": "/a"} | self.some(type=["Directory"])},
            {"secret": {"secretName": "s"} | self.some(defaultMode=[0, 256], optional=[False])},
            {"configMap": {"name": "c"} | self.some(items=[[]])},
            {"downwardAPI": {"items": fields}},
            {"projected": {"sources": [{"serviceAccountToken": {"path": "t"}}, {"downwardAPI": {"items": fields}}]}},
            {"projected": {}},
            {"persistentVolumeClaim": {"claimName": "c", "readOnly": self.one(False, True)}},
            {"ephemeral": {"volumeClaimTemplate": claim}},
            {"csi": {"driver": "a.example", "readOnly": False}},
            {"nfs": {"server": "files.example", "path": "/", "readOnly": False}},
            {"iscsi": {"targetPortal": "files.example", "iqn": "iqn.2001-04.example.a:b"}},
            {"rbd": {"monitors": ["files.example"], "image": "i"}},
            {"azureDisk": {"diskName": "d", "diskURI": "https://files.example/d"}},
        )
        return {"name": name} | source

    def claim_spec(self):
        spec = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": self.one("1024Mi", 1000)}}}
        return spec | self.some(storageClassName=["", "fast"], volumeMode=["Block"])

    def pod_spec(self):
        main = self.container("main", 80)
        main |= self.some(0.2, livenessProbe=[self.probe()], lifecycle=[{}, {"preStop": self.handler()}])
        first = self.container("first", 82) | self.some(restartPolicy=["Always"])
        tolerations = [
            {"operator": "Exists"},
            {"key": "node.kubernetes.io/not-ready", "operator": "Exists"},
            {"key": "node.kubernetes.io/unreachable", "effect": "NoSchedule"},
            {"key": "a", "value": "", "effect": "NoExecute", "tolerationSeconds": 0},
        ]
        term = {"topologyKey": "zone", "labelSelector": {"matchLabels": {}}, "namespaces": []}
        spread = {"maxSkew": 1, "topologyKey": "zone", "whenUnsatisfiable": "DoNotSchedule", "labelSelector": {}}
        keys = self.some(0.8, matchLabelKeys=[["app"], ["absent", "app"]])
        apart = {
            "requiredDuringSchedulingIgnoredDuringExecution": [term | keys | self.some(mismatchLabelKeys=[["role"]])]
        }
        near = {"preferredDuringSchedulingIgnoredDuringExecution": [{"weight": 1, "podAffinityTerm": term | keys}]}
        return (
            {"containers": [main, *self.one([], [], [self.container("second", 81)])]}
            | self.some(0.4, volumes=[[self.volume("a")], [self.volume("a"), self.volume("b")]])
            | self.some(
                0.15,
                initContainers=[[], [first], [first]],
                hostNetwork=[False, True, True],
                hostPID=[False, True],
                automountServiceAccountToken=[False, True],
                enableServiceLinks=[False],
                dnsPolicy=["", "Default"],
                serviceAccountName=["", "new"],
                serviceAccount=["", "old"],
                nodeSelector=[{}, {"disk": "ssd"}],
                securityContext=[{}, {"runAsNonRoot": False, "fsGroup": 0, "sysctls": []}],
                terminationGracePeriodSeconds=[0, 5, -1],
                tolerations=[[], self.rng.sample(tolerations, 2)],
                affinity=[{}, {"podAntiAffinity": apart}, {"podAffinity": near}],
                topologySpreadConstraints=[[spread | keys]],
                imagePullSecrets=[[], [{"name": "pull"}]],
                schedulingGates=[[{"name": "wait"}]],
            )
        )

    def pod(self):
        spec = self.pod_spec() | self.some(restartPolicy=["", "Never"])
        whole = {"cpu": "100M", "memory": "100Gi"}
        spec |= self.some(0.2, resources=[{}, {"limits": whole}, {"requests": whole}, {"limits": {"memory": "100Gi"}}])
        spec |= self.some(0.2, securityContext=[{"appArmorProfile": {"type": "RuntimeDefault"}}])
        return {"spec": spec} | self.some(0.1, status=[{"phase": "Running"}])

    def template(self, **spec):
        profile = {"container.apparmor.security.beta.kubernetes.io/main": "runtime/default"}
        metadata = {"labels": {"app": "a"}} | self.some(annotations=[{}, profile], creationTimestamp=[None])
        return {"metadata": metadata, "spec": self.pod_spec() | spec}

    def replicated(self, **spec):
        spec |= {"selector": {"matchLabels": {"app": "a"}}, "template": self.template()}
        return {"spec": spec | self.some(minReadySeconds=[0, 5])} | self.some(
            0.1, status=[{}, {"observedGeneration": 1}]
        )

    def deployment(self):
        strategies = [{}, {"type": "Recreate"}, {"type": "RollingUpdate"}, {"rollingUpdate": {"maxSurge": 0}}]
        spec = self.some(0.5, replicas=[0, 3], strategy=strategies, paused=[False], revisionHistoryLimit=[0])
        return self.replicated(**spec)

    def stateful_set(self):
        strategies = [{}, {"type": "OnDelete"}, {"type": "RollingUpdate"}, {"rollingUpdate": {"partition": 1}}]
        claim = {"metadata": {"name": "data"}, "spec": self.claim_spec()}
        spec = self.some(
            0.5,
            replicas=[0, 3],
            serviceName=["", "web"],
            updateStrategy=strategies,
            volumeClaimTemplates=[[], [claim], [claim | {"apiVersion": "v1", "kind": "PersistentVolumeClaim"}]],
            persistentVolumeClaimRetentionPolicy=[{}, {"whenScaled": "Delete"}],
            ordinals=[{"start": 0}],
        )
        return self.replicated(**spec)

    def daemon_set(self):
        strategies = [{}, {"type": "OnDelete"}, {"rollingUpdate": {"maxUnavailable": "10%"}}]
        return self.replicated(**self.some(0.6, updateStrategy=strategies))

    def replica_set(self):
        return self.replicated(**self.some(replicas=[0, 3]))

    def replication_controller(self):
        return {"spec": {"template": self.template()} | self.some(replicas=[0, 3], selector=[{}, {"app": "a"}])}

    def job_spec(self):
        rule = {"action": "Ignore", "onPodConditions": [{"type": "DisruptionTarget"}]}
        spec = {"template": self.template(restartPolicy="Never")}
        if self.one(False, True):
            del spec["template"]["metadata"]
        spec |= self.some(parallelism=[0, 2], completions=[3], backoffLimit=[0], podFailurePolicy=[{"rules": [rule]}])
        spec |= self.some(suspend=[False, True], ttlSecondsAfterFinished=[0])
        return spec | self.one({}, {}, {"completionMode": "Indexed", "completions": 2, "backoffLimitPerIndex": 1})

    def job(self):
        manual = {"manualSelector": True, "selector": {"matchLabels": {"app": "a"}}}
        manual["template"] = self.template(restartPolicy="Never")
        return {"spec": self.job_spec() | self.one({}, {}, manual)}

    def cron_job(self):
        spec = {"schedule": "@daily", "jobTemplate": {"spec": self.job_spec()}}
        return {"spec": spec | self.some(concurrencyPolicy=["", "Forbid"], suspend=[True], failedJobsHistoryLimit=[0])}

    def service(self):
        port = {"port": 80} | self.some(0.5, targetPort=[0, "", 8080, "web"], protocol=["", "UDP"], name=["", "web"])
        spec = {"ports": [port]} | self.some(0.6, selector=[{}, {"app": "a"}, {"app": "a"}])
        spec |= self.some(0.2, publishNotReadyAddresses=[False, True], internalTrafficPolicy=["Local"])
        spec |= self.one(
            {},
            {"sessionAffinity": "ClientIP"}
            | self.some(sessionAffinityConfig=[{}, {"clientIP": {"timeoutSeconds": 9}}]),
            {"sessionAffinity": "None", "sessionAffinityConfig": {"clientIP": {"timeoutSeconds": 9}}},
        )
        spec |= self.one(
            self.some(type=["", "ClusterIP"], externalIPs=[[], ["192.0.2.1"]], ipFamilyPolicy=["PreferDualStack"]),
            {"clusterIP": "None"},
            {"type": "NodePort"} | self.some(externalTrafficPolicy=["Local"]),
            {"type": "LoadBalancer"}
            | self.some(allocateLoadBalancerNodePorts=[False], externalTrafficPolicy=["Local"]),
            {"type": "ExternalName", "externalName": "db.example"},
        )
        return {"spec": spec}

    def secret(self):
        encoded = base64.b64encode(b"ab").decode()
        return self.some(
            0.6,
            type=["", "Opaque", "a.example/b"],
            immutable=[False, True],
            data=[{}, {"a": encoded}, {"a": encoded + "\n", "b": ""}, {"a": None}],
            stringData=[{}, {"a": "x"}, {"c": "é", "d": ""}, {"c": None}],
        )
