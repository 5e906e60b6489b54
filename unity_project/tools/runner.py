"""Builds the package's C# without Unity, for the tests and the benchmark."""

import os
import shutil
import subprocess
from hashlib import sha256
from pathlib import Path
from tempfile import mkdtemp

from unity_project.tools.metas import PACKAGE, PROJECT

_PROJECTS = PROJECT / "dotnet"
_ARTIFACTS = _PROJECTS / "artifacts"
_QUIET = {
    "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
    "DOTNET_NOLOGO": "1",
    "DOTNET_GENERATE_ASPNET_CERTIFICATE": "0",
    "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
}
NO_DOTNET = "needs the .NET 8 SDK: put dotnet on the PATH, or set DOTNET_ROOT (see .ci/dotnet)"


def find_dotnet() -> str | None:
    return shutil.which("dotnet", path=os.environ.get("DOTNET_ROOT")) or shutil.which("dotnet")


def build(dotnet: str) -> list[str]:
    """Return the command that starts the runner. Each state of the sources is built once."""
    folders = (PACKAGE, PROJECT / "Assets", _PROJECTS)
    sources = sorted(
        path
        for folder in folders
        for path in folder.rglob("*")
        if path.suffix in (".cs", ".csproj", ".props") and _ARTIFACTS not in path.parents
    )
    built = _ARTIFACTS / sha256(b"".join(map(Path.read_bytes, sources))).hexdigest()[:16]
    if not built.exists():
        # Test workers may build side by side, so each has a folder of its own until it is done.
        _ARTIFACTS.mkdir(exist_ok=True)
        scratch = Path(mkdtemp(dir=_ARTIFACTS))
        result = subprocess.run(
            [dotnet, "build", _PROJECTS / "Runner", "-c", "Release", "-v", "quiet", "-m:1",
             "--disable-build-servers", f"-p:ArtifactsPath={scratch}"],
            env=os.environ | _QUIET,
            capture_output=True, text=True,
        )  # fmt: skip
        try:
            if result.returncode:
                raise RuntimeError(f"The C# does not compile.\n{result.stdout}{result.stderr}")
            (scratch / "bin" / "Runner" / "release").rename(built)
        except OSError:
            if not built.exists():
                raise
        finally:
            shutil.rmtree(scratch)
    return [dotnet, str(built / "Limbwise.Runner.dll"), str(PACKAGE)]
