"""The routes in docs/neural-networks.md, each ending in a container."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper

from arena_sdk import load_rules
from arena_sdk.learning import actions, observation_size
from tests.support.bots import write_files
from tests.support.command import ROOT
from tests.support.pages import blocks

FILES = {file: text for _, file, text in blocks(ROOT / "docs/neural-networks.md") if file}
SIZE, ACTIONS = observation_size(load_rules(), 2), len(actions(load_rules()))
each_route = pytest.mark.parametrize("route", ["numpy", "onnx"])


def files_of(route):
    return {
        file.removeprefix(f"{route}/"): text
        for file, text in FILES.items()
        if file.startswith(f"{route}/") or "/" not in file
    }


def random_weights(*shape):
    return np.random.default_rng(1).normal(size=shape).astype(np.float32)


def save_without_pytorch(folder):
    layers = {
        "0.weight": (64, SIZE),
        "0.bias": (64,),
        "2.weight": (ACTIONS, 64),
        "2.bias": (ACTIONS,),
    }
    np.savez(folder / "weights.npz", **{k: random_weights(*shape) for k, shape in layers.items()})
    graph = helper.make_graph(
        [helper.make_node("MatMul", ["view", "w"], ["scores"])],
        "linear",
        [helper.make_tensor_value_info("view", TensorProto.FLOAT, [SIZE])],
        [helper.make_tensor_value_info("scores", TensorProto.FLOAT, [ACTIONS])],
        [numpy_helper.from_array(random_weights(SIZE, ACTIONS), "w")],
    )
    model = helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 18)])
    (folder / "model.onnx").write_bytes(model.SerializeToString())


@each_route
def test_the_bot_is_entered(submit, tmp_path, route):
    save_without_pytorch(write_files(tmp_path / "otter", files_of(route)))
    report = submit({})
    assert report.state == "accepted", report.reason


@pytest.fixture(scope="module")
def python_with_pytorch(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pytorch")
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    wanted = ["torch", "onnx", "onnxscript", "numpy", "charset-normalizer"]
    subprocess.run([folder / "bin/pip", "install", "-q", "--no-compile", *wanted], check=True)
    yield folder / "bin/python"
    shutil.rmtree(folder)


@pytest.mark.soak
@each_route
def test_what_pytorch_exports_is_entered(submit, tmp_path, python_with_pytorch, route):
    folder = write_files(tmp_path / "otter", files_of(route))
    env = os.environ | {"PYTHONPATH": str(ROOT / "sdk")}
    subprocess.run([python_with_pytorch, "export.py"], cwd=folder, env=env, check=True)
    report = submit({})
    assert report.state == "accepted", report.reason
