#!/usr/bin/env python3
"""Prints crates/krm-admission/data/go-types.txt, which says how the API server writes each field.

OpenAPI does not tell whether a `false` or an empty value survives. Only the Go types do, so this reads their source,
which `go` fetches. crates/krm-admission/src/go_types.rs describes the format.
"""

import json
import re
import subprocess
from pathlib import Path

# Kubernetes 1.34, which is also the API server of the tests.
VERSION = "v0.34.1"
META = "k8s.io/apimachinery/pkg/apis/meta/v1"
SCALARS = {"string": "string", "bool": "bool", "int": "int", "int32": "int", "int64": "int", "[]byte": "bytes"}
# Types that write their own JSON, or that are defined outside the packages which are read.
SPECIAL = {
    "Quantity": "quantity",
    "ResourceList": "resources",
    "IntOrString": "int|string",
    "UID": "string",
    **dict.fromkeys(["Time", "MicroTime", "Duration", "RawExtension", "FieldsV1"], "any"),
}
FIELD = re.compile(r'^\t(?:\w+\s+)?(\S+)\s+`.*?json:"([^"]*)"')


def download(module):
    command = ["go", "mod", "download", "-json", f"{module}@{VERSION}"]
    return Path(json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)["Dir"])


def short_name(import_path):
    return ".".join(import_path.split("/")[-2:])


class Package:
    def __init__(self, import_path, folder):
        self.name = short_name(import_path)
        source = "\n".join(file.read_text() for file in sorted(folder.glob("*types*.go")) if "_" not in file.name)
        self.imports = {
            alias or path.split("/")[-1]: short_name(path)
            for alias, path in re.findall(r'^\t(?:(\w+) )?"(k8s\.io/\S+)"$', source, re.M)
        }
        self.structs = dict(re.findall(r"^type (\w+) struct \{\n(.*?)^\}", source, re.M | re.S))
        self.aliases = dict(re.findall(r"^type (\w+) (?:= )?(\S+)$", source, re.M))
        group = re.search(r'GroupName = "(.*)"', (folder / "register.go").read_text())[1]
        self.api_version = f"{group}/{folder.name}".removeprefix("/")


class Table:
    def __init__(self, packages):
        self.packages = {package.name: package for package in packages}
        self.rows = {}

    def find(self, package, go_type):
        alias, _, name = go_type.rpartition(".")
        return (self.packages[package.imports[alias]] if alias else package), name

    def type_of(self, package, go_type):
        go_type = go_type.removeprefix("*")
        if known := SCALARS.get(go_type) or SPECIAL.get(go_type.split(".")[-1] if "]" not in go_type else ""):
            return known
        if collection := re.fullmatch(r"(\[\]|map\[.*?\])(.*)", go_type):
            return ("[]" if collection[1] == "[]" else "{}") + self.type_of(package, collection[2])
        package, name = self.find(package, go_type)
        if name in package.aliases:
            return "any" if package.aliases[name] == "struct{}" else self.type_of(package, package.aliases[name])
        row = f"{package.name}.{name}"
        if row not in self.rows:
            self.rows[row] = []
            self.rows[row] = sorted(self.fields(package, name), key=lambda field: re.split(r"[*?!]", field)[0])
        return row

    def fields(self, package, name):
        for go_type, tag in (found.groups() for found in map(FIELD.match, package.structs[name].split("\n")) if found):
            key, *options = tag.split(",")
            if not key:
                yield from self.fields(*self.find(package, go_type))
            elif key != "-":
                mark = "*" if go_type.startswith("*") else "?" if "omitempty" in options else "!"
                yield f"{key}{mark}{self.type_of(package, go_type)}"


def main():
    api, machinery = download("k8s.io/api"), download("k8s.io/apimachinery")
    stable = [folder for folder in sorted(api.glob("*/v[0-9]")) if folder.parent.name != "admission"]
    groups = [Package(f"{folder.parent.name}/{folder.name}", folder) for folder in stable]
    table = Table([*groups, Package(META, machinery / "pkg/apis/meta/v1")])
    for package in groups:
        for name, body in package.structs.items():
            if "metav1.TypeMeta" in body and "metav1.ObjectMeta" in body:
                table.rows[f"{package.api_version}/{name}"] = [table.type_of(package, name)]
    print(f"# Made by tools/go-types from k8s.io/api and k8s.io/apimachinery {VERSION}.")
    print("# Those are Copyright The Kubernetes Authors, under Apache-2.0.")
    for name, fields in sorted(table.rows.items()):
        print(name, *fields)


if __name__ == "__main__":
    main()
