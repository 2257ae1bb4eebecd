"""Starts a local Ray instance, scores a folder of pictures on two workers, and prints the rows."""

import json
import os
import sys
import time
from pathlib import Path

import numpy as np
import pinnace
import ray
from pinnace.ray import Predictor


def preprocess(batch):
    return (batch["image"].astype(np.int16) - 128).astype(np.int8)


class Watched(Predictor):
    """Adds to each row its worker, and the thread count of each compilation in that worker."""

    def __init__(self, *args, meeting, **options):
        self.meeting = meeting
        self.compilations = compilations = []
        real = pinnace._core.compile
        pinnace._core.compile = lambda *given: compilations.append(given[2]) or real(*given)
        super().__init__(*args, **options)

    def __call__(self, batch):
        # Whichever starts first would otherwise finish so little work alone.
        (self.meeting / str(os.getpid())).touch()
        while len(list(self.meeting.iterdir())) < 2:
            time.sleep(0.05)
        result = super().__call__(batch)
        rows = len(batch["path"])
        return result | {
            "worker": np.full(rows, os.getpid()),
            "compilations": np.tile(self.compilations, (rows, 1)),
        }


def main(model, pictures, meeting, result):
    # With no TPU declared, Ray might ask a cloud's metadata service about the ones that it finds.
    ray.init(
        "local",
        num_cpus=7,
        resources={"TPU": 0},
        include_dashboard=False,
        object_store_memory=100 << 20,
        _system_config={"enable_worker_prestart": False, "prestart_worker_first_driver": False},
    )
    assert ray.util.get_node_ip_address() == "127.0.0.1"
    dataset = ray.data.read_images(
        str(pictures), include_paths=True, override_num_blocks=12, concurrency=1
    )
    scored = dataset.map_batches(
        Watched,
        fn_constructor_args=[pinnace.compile(model)],
        fn_constructor_kwargs={"preprocess": preprocess, "keep": ["path"], "meeting": meeting},
        compute=ray.data.ActorPoolStrategy(size=2),
        num_cpus=3,
        batch_size=4,
    )
    result.write_text(json.dumps(scored.take_all(), default=np.ndarray.tolist))
    ray.shutdown()


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
