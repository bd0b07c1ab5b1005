"""Generates the Python stubs and the OpenAPI document from `protos/`. With `--check`, only says if they are stale."""

import json
import shutil
import subprocess
import sys
import tempfile
from importlib import resources
from pathlib import Path

from google.api import annotations_pb2
from google.protobuf.descriptor_pb2 import FileDescriptorSet

ROOT = Path(__file__).resolve().parents[1]
GOOGLE_PROTOS = ROOT / ".tools/protos"


def copy_google_protos() -> None:
    """Put the protos that ours import where protoc and buf find them."""
    target = GOOGLE_PROTOS / "google/api"
    target.mkdir(parents=True, exist_ok=True)
    for name in ("annotations", "http", "httpbody"):
        shutil.copy(Path(annotations_pb2.__file__).with_name(f"{name}.proto"), target)


def generate_stubs(into: Path, descriptors: Path) -> None:
    includes = [ROOT / "protos", GOOGLE_PROTOS, resources.files("grpc_tools") / "_proto"]
    protoc = [sys.executable, "-m", "grpc_tools.protoc", *(f"-I{folder}" for folder in includes)]
    protos = sorted(ROOT.glob("protos/**/*.proto"))
    with_services = [proto for proto in protos if "\nservice " in proto.read_text()]
    described = [f"--descriptor_set_out={descriptors}", "--include_source_info"]
    subprocess.run([*protoc, f"--python_out={into}", f"--mypy_out=quiet:{into}", *described, *protos], check=True)
    stubs = [f"--grpc_python_out={into}", f"--mypy_grpc_out=quiet,only_sync:{into}"]
    subprocess.run([*protoc, *stubs, *with_services], check=True)


def put(target: Path, content: str, check: bool) -> bool:
    """Whether the target was current."""
    current = target.exists() and target.read_text(encoding="utf-8") == content
    if not current and check:
        print(f"{target.relative_to(ROOT)} is stale: run `make generate`")
    elif not current:
        target.write_text(content, encoding="utf-8")
    return current


def main() -> None:
    check = "--check" in sys.argv
    copy_google_protos()
    with tempfile.TemporaryDirectory() as scratch:
        stubs, descriptors = Path(scratch), Path(scratch, "descriptors")
        generate_stubs(stubs, descriptors)
        current = [
            put(ROOT / "shared" / stub.relative_to(stubs), stub.read_text(encoding="utf-8"), check)
            for stub in stubs.rglob("*.py*")
        ]
        from openapi import describe  # It imports the stubs that were just written.

        document = describe(FileDescriptorSet.FromString(descriptors.read_bytes()))
    current.append(put(ROOT / "services/crosslens_gateway/http/openapi.json", json.dumps(document, indent=1), check))
    sys.exit(check and not all(current))


if __name__ == "__main__":
    main()
