"""Invented results with round figures, in the shape that the grader and the benchmarks write."""

import re

from tools.base.files import write_json
from tools.measure.data.description import TopicDescription, describe
from tools.measure.data.formats import StageListing
from tools.measure.data.store import data_file, read_stored, stage_file

MATMUL, REDUCTION = "stage2_memory/matmul", "stage3_optimization/reduction"
DEVICE = {
    "driver": "1.0",
    "toolkit": "13.0",
    "cpu": "Test CPU",
    "peak_bytes_per_second": 2e12,
    "peak_fp32_flops": 4e13,
}


def counters_for(topic_id):
    """Whichever counters the topic's report.json names."""
    return dict.fromkeys(
        re.findall(r"\w+", " ".join(describe(topic_id, TopicDescription).counters)), 64
    )


def kernel(**figures):
    return {
        "name": "sum",
        "ns": 2e6,
        "dram_percent": 25,
        "memory_percent": 60,
        "compute_percent": 80,
        "occupancy_percent": 90,
        "bank_conflicts": 30,
        "shared_wavefronts": 120,
        **dict.fromkeys(("dram_bytes", "active_lanes", "registers")),
        "stalls": {"selected": 9, "barrier": 3, "wait": 1},
        **figures,
    }


def write_check(root, topic_id, statuses, solutions=False, source="same"):
    run = {"label": "n = 64", "counters": counters_for(topic_id)}
    steps = [
        {
            "id": f"{topic_id}/{name}",
            "title": f"The idea of {name[2:]}",
            "status": status,
            "source": source,
            "run": run if status == "passed" else None,
        }
        for name, status in statuses.items()
    ]
    title = topic_id.split("/")[1].capitalize()
    check = {"version": 1, "topic": topic_id, "title": title, "solutions": solutions}
    write_json(data_file(root, topic_id, "check"), {**check, "steps": steps})
    listing = stage_file(root, topic_id.split("/")[0])
    before = read_stored(StageListing, listing) or StageListing("", [])
    topics = list(dict.fromkeys([*before.topics, topic_id]))
    write_json(listing, {"version": 1, "title": "A stage", "topics": topics})


def timings(topic_id, cases, gpu):
    """`cases` maps a name to (bytes, flops, {step: ms}, {peer: ms})."""
    results = [
        {
            "id": f"{topic_id}/{name}",
            "name": name,
            "case": case,
            "bytes": moved,
            "flops": flops,
            "ms": ms,
            "peers": [{"name": peer, "ms": time} for peer, time in peers.items()],
        }
        for case, (moved, flops, steps, peers) in cases.items()
        for name, ms in steps.items()
    ]
    return {
        "version": 1,
        "topic": topic_id,
        "solutions": False,
        "date": "2000-01-01T00:00:00Z",
        "device": {"name": gpu, **DEVICE},
        "sources": {result["id"]: "same" for result in results},
        "results": results,
        "failures": [],
    }


def write_measured(root, topic_id, cases, gpu="Test GPU"):
    stored = timings(topic_id, cases, gpu)
    results = stored["results"]
    write_json(data_file(root, topic_id, "bench"), stored)
    del stored["failures"]
    last = {r["id"]: {"id": r["id"], "case": r["case"], "kernels": [kernel()]} for r in results}
    write_json(data_file(root, topic_id, "nsight"), {**stored, "results": list(last.values())})


def estimate(ms, **figures):
    counts = ("theoretical_occupancy", "busy_sms", "waves", "registers", "bank_conflicts")
    return {
        "gpu": "model",
        "ms": ms,
        "bound": "memory",
        "memory": 85,
        "compute": 10,
        "unit": "L2",
        "units": {"DRAM": 40, "L2": 85},
        "occupancy": 50,
        "stall": "lg_throttle",
        "stall_share": 70,
        "dram_bytes": 4e9,
        **dict.fromkeys(counts, 0),
        **figures,
    }


def write_estimated(root, topic_id, cases, **more):
    """As write_measured(), for the Model GPU. `more` goes into the last result."""
    stored = timings(topic_id, cases, "Model GPU")
    for result in stored["results"]:
        kernels = [{"name": "sum", "launches": 1, "estimate": estimate(result["ms"])}]
        result |= {"estimated": "model", "kernels": kernels}
        for peer in result["peers"]:
            peer |= {} if peer["name"].startswith("cpu") else {"recorded": "2000-01-01"}
    stored["results"][-1] |= more
    write_json(data_file(root, topic_id, "estimate"), stored)
