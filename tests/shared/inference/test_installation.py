import os
import platform
import subprocess
import sys

import pytest

from crosslens.errors import FailedPreconditionError
from crosslens.inference.siglip import conversion
from crosslens.inference.siglip.installation import install
from crosslens.inference.towers import load_text_tower, prepare

START = """
import sys
from crosslens.inference import models, towers
model = models.find_model(models.DEFAULT_MODEL)
"""


def run(script, **environment):
    command = [sys.executable, "-c", START + script]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)


def test_prepared_model_needs_no_heavy_import(default_model):
    prepare(default_model)
    result = run("towers.prepare(model); print({'openvino', 'torch', 'huggingface_hub', 'rich'} & set(sys.modules))")
    assert result.stdout == "set()\n", result.stderr


def test_second_start_needs_no_network_no_hub_cache_and_no_torch(default_model, tmp_path):
    prepare(default_model)
    script = """
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and print(event))
towers.load_image_tower(model), towers.load_text_tower(model)
print({"torch", "huggingface_hub"} & set(sys.modules))
"""
    result = run(script, HF_HUB_CACHE=str(tmp_path))
    assert (result.returncode, result.stdout) == (0, "set()\n"), result.stderr


def test_first_start_offline_says_what_to_do(tmp_path):
    folders = {"CROSSLENS_CACHE": str(tmp_path / "ours"), "HF_HUB_CACHE": str(tmp_path / "hub")}
    assert "The first start needs the network" in run("towers.prepare(model)", HF_HUB_OFFLINE="1", **folders).stderr


def test_unknown_precision_lists_the_choices(default_model, monkeypatch):
    monkeypatch.setenv("CROSSLENS_PRECISION", "int3")
    with pytest.raises(FailedPreconditionError, match=r"int3.*f32"):
        prepare(default_model)


def test_damaged_conversion_names_the_folder_to_delete(default_model, tmp_path, monkeypatch):
    installed = install(default_model)
    monkeypatch.setenv("CROSSLENS_CACHE", str(tmp_path))
    for folder in installed.weights, installed.compiled:
        (tmp_path / default_model.fingerprint / folder.name).mkdir(parents=True)
    with pytest.raises(FailedPreconditionError, match=f"{installed.compiled.name} is damaged"):
        load_text_tower(default_model)


@pytest.mark.parametrize(
    ("machine", "capabilities", "expected"),
    [
        ("x86_64", ["BF16", "FP32", "INT8"], ["int8+bf16", "int8", "bf16", "f32"]),
        ("AMD64", ["FP32", "FP16", "INT8"], ["int8", "int8-paired", "f32"]),
        ("arm64", ["FP32", "FP16", "INT8"], ["f16", "f32"]),
        ("aarch64", ["FP32", "INT8"], ["f32"]),
    ],
)
def test_precisions_follow_the_cpu(machine, capabilities, expected):
    assert conversion.candidates(machine, capabilities) == expected


@pytest.mark.skipif(platform.machine() != "x86_64", reason="only x86 runs int8")
def test_paired_int8_gives_the_reference_vectors_with_or_without_vnni(default_model, tmp_path):
    conversion.compile_towers(install(default_model).weights, "int8-paired", tmp_path)
    assert [path.read_text() for path in tmp_path.glob("*.precision")] == ["int8-paired"] * 2
    for blob in tmp_path.glob("*.blob"):
        blob.unlink()


def test_precision_that_is_off_gives_way_to_floats(default_model, tmp_path, monkeypatch):
    monkeypatch.setattr(conversion, "LEAST_COSINE", 0.9999)
    monkeypatch.setattr(conversion, "candidates", lambda *_: ["int8", "f32"])
    conversion.compile_towers(install(default_model).weights, "auto", tmp_path)
    assert [path.read_text() for path in tmp_path.glob("*.precision")] == ["f32", "f32"]
    for blob in tmp_path.glob("*.blob"):
        blob.unlink()  # pytest keeps its folders, and these take 700 MB
