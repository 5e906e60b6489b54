"""Gives each Unity asset that lacks one its .meta file: python -m unity_project.tools.metas"""

from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

PROJECT = Path(__file__).parents[1]
PACKAGE = PROJECT / "Packages" / "org.limbwise.client"
_IMPORTERS = {
    ".asmdef": "AssemblyDefinitionImporter",
    ".bytes": "TextScriptImporter",
    ".cs": "MonoImporter",
    ".json": "TextScriptImporter",
    ".shader": "ShaderImporter",
}


def assets() -> Iterator[Path]:
    for folder in (PROJECT / "Assets", PACKAGE):
        for path in sorted(folder.rglob("*")):
            # Unity does not import Samples~, but copies a sample's contents with their .meta files.
            hidden = "Samples~" in (path.name, path.parent.name) or "__pycache__" in path.parts
            if path.suffix != ".meta" and not hidden:
                yield path


def meta_of(asset: Path) -> Path:
    return asset.with_name(asset.name + ".meta")


def _text(asset: Path) -> str:
    guid = sha256(asset.relative_to(PROJECT).as_posix().encode()).hexdigest()[:32]
    importer = _IMPORTERS.get(asset.suffix, "DefaultImporter")
    if asset == PACKAGE / "package.json":
        importer = "PackageManifestImporter"
    lines = ["fileFormatVersion: 2", f"guid: {guid}", *["folderAsset: yes"] * asset.is_dir()]
    if importer != "MonoImporter":  # Unity 6 itself writes no more than this for a script.
        lines += [f"{importer}:", "  externalObjects: {}"]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    for asset in assets():
        if not meta_of(asset).exists():
            meta_of(asset).write_text(_text(asset), "utf-8", newline="\n")
