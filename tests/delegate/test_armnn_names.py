"""The delegate as the component `armnn` installs it, for scripts and programs made for Arm NN."""

import ctypes
import json
import os
from pathlib import Path
from types import SimpleNamespace

import pytest
from ai_edge_litert.interpreter import Interpreter, load_delegate
from support.command import ROOT, output_of

from .host import invoke
from .support import SAMPLE, negated_sum

pytestmark = pytest.mark.unsanitized


def assert_works(delegate):
    net = negated_sum()
    interpreter = Interpreter(model_content=net.serialize(), experimental_delegates=[delegate])
    assert invoke(interpreter, net.feeds)[0].tolist() == [-11, -22]


def build_client(prefix, libraries):
    source, client = Path(__file__).with_name("armnn_client.cpp"), prefix / "client.so"
    flags = [
        "-std=c++14",
        "-Wall",
        "-Wextra",
        "-Werror",
        "-shared",
        "-fPIC",
        "-I",
        prefix / "include",
    ]
    links = ["-L", libraries, f"-Wl,-rpath,{libraries}", "-larmnnDelegate", "-larmnn"]
    output_of(*flags, source, *links, "-o", client, program=[os.environ.get("CXX", "c++")])
    return ctypes.CDLL(client)


def test_the_installed_library_and_header(tmp_path, capfd):
    for component in "runtime", "armnn":
        words = [
            "--install",
            ROOT / "build/release",
            "--prefix",
            tmp_path,
            "--component",
            component,
        ]
        output_of(*words, program=["cmake"])
    (library,) = tmp_path.rglob("libarmnnDelegate.so")
    assert_works(load_delegate(str(library), {"backends": "CpuAcc", "logging-severity": "info"}))
    assert "runs on cpu\n" in capfd.readouterr().err

    client = build_client(tmp_path, library.parent)

    def report_of(function, *arguments):
        function.restype = ctypes.c_void_p
        if pointer := function(*arguments):
            assert_works(SimpleNamespace(_get_native_delegate_pointer=lambda: pointer))
            client.dispose(ctypes.c_void_p(pointer))
        return capfd.readouterr().err

    assert "runs on cpu\n" in report_of(client.with_defaults)
    assert "runs on reference\n" in report_of(client.with_keys)
    assert "'save-cached-network' has no effect" in report_of(client.with_optimizer_options)
    capture = tmp_path / "capture.json"
    assert report_of(client.with_capture_file, bytes(capture)) == ""
    assert {"run", "counter"} < {event.get("cat") for event in json.loads(capture.read_text())}
    folder = bytes(SAMPLE["plugin-dir"])
    assert "runs on sample\n" in report_of(client.with_plugin, folder, b"no")
    assert "'fuse' is 'yes' or 'no'" in report_of(client.with_plugin, folder, b"perhaps")
