"""What the workspace ships, as each package's [package.metadata.krm] says. docs/releasing.md has the keys."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

ROOT = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Product:
    name: str
    binary: str
    package: str
    version: str
    folder: Path
    ships: str
    is_linux_only: bool
    max_bytes: int
    features: list[str]
    user: int
    image_files: list[str]
    programs: list[str]
    metadata: dict[str, Any]

    @property
    def tags(self) -> list[str]:
        """Every catalog tag that it stands in for."""
        lines = [newest.rpartition(".") for newest in self.metadata.get("newestReleases", [])]
        releases = [f"{line}.{patch}" for line, _, newest in lines for patch in range(int(newest) + 1)]
        return sorted([*self.metadata.get("standsInFor", []), *releases])

    def has_older_rules(self, tag: str) -> bool:
        return any(f"{tag}.".startswith(f"{older}.") for older in self.metadata.get("olderRules", []))


def output(*command: str | Path) -> str:
    return subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def workspace() -> Any:
    return json.loads(output("cargo", "metadata", "--no-deps", "--format-version=1"))


def product_of(package: dict[str, Any]) -> Product:
    settings, folder = package["metadata"]["krm"], Path(package["manifest_path"]).parent
    described = {"description": package["description"], "license": package["license"]}
    listed = yaml.safe_load((folder / "metadata.yaml").read_bytes()) if settings["ships"] == "function" else {}
    binary = next(target["name"] for target in package["targets"] if "bin" in target["kind"])
    return Product(
        name=settings.get("image-name", binary),
        binary=binary,
        package=package["name"],
        version=package["version"],
        folder=folder,
        ships=settings["ships"],
        is_linux_only=settings.get("linux-only", False),
        max_bytes=int(settings.get("max-megabytes", 5) * 1_000_000),
        features=settings.get("features", []),
        user=settings.get("user", 65534),
        image_files=settings.get("image-files", []),
        programs=settings.get("programs", []),
        metadata=described | listed,
    )


def products(names: list[str] | None = None) -> list[Product]:
    """Those with the given names, or all."""
    found = [product_of(package) for package in workspace()["packages"] if "krm" in (package["metadata"] or {})]
    if unknown := set(names or []) - {product.name for product in found}:
        sys.exit(f"nothing is shipped as {', '.join(sorted(unknown))}")
    return sorted((product for product in found if not names or product.name in names), key=lambda each: each.name)
