"""The errors of the estimates, and their plot, as docs/estimates.md gives them.

    python -m tests.speed.estimates [GPU ...]

It needs no GPU: the measured times are the recorded ones.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from simulator.tests.timing import accuracy
from simulator.tests.timing.accuracy import Point
from tools.base.paths import BUILD, REFERENCE, ROOT
from tools.measure.plots import style
from tools.run import gpus

LADDERS = ("stage2_memory/matmul/", "/transpose/", "/reduction/", "/histogram/")
LATER = ("batched.cu", "graphs.cu", "layouts.cu", "physics.cu", "scans.cu", "strings.cu")
PLOT = ROOT / "docs" / "estimates.png"


def kernels(gpu: str) -> list[Point]:
    with tempfile.NamedTemporaryFile() as output:
        options = ["--gpu", gpu, "--simulator", str(BUILD / "simulator"), "--json", output.name]
        subprocess.run([sys.executable, accuracy.__file__, *options], check=True)
        return [Point(**each) for each in json.load(output)]


def steps(gpu: str) -> list[Point]:
    recordings = [*REFERENCE.glob("*/data/*.bench.json"), *REFERENCE.glob("*.json")]
    measured = {
        (result["id"], result["case"]): result["ms"]
        for recording in (json.loads(path.read_text()) for path in recordings)
        if recording["device"]["name"] == gpus.named(gpu).name
        for result in recording["results"]
    }
    topics = sorted({step.rpartition("/")[0] for step, _ in measured})
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "bench.json")
        command = [
            ROOT / "course",
            "bench",
            *topics,
            "--solutions",
            "--estimate",
            gpu,
            "--json",
            output,
        ]
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        results = json.loads(output.read_text())["results"]
    return [
        Point(f"{step.rpartition('/')[0]}/{case}", step, measured[step, case], result["ms"])
        for result in results
        for step, case in [(result["id"], result["case"])]
        if (step, case) in measured
    ]


def groups(gpu: str) -> dict[str, list[Point]]:
    of_steps, of_kernels = steps(gpu), kernels(gpu)
    ladders = [point for point in of_steps if any(name in point.label for name in LADDERS)]
    return {
        "later test kernels": [point for point in of_kernels if point.group in LATER],
        "first test kernels": [point for point in of_kernels if point.group not in LATER],
        "the four ladders": ladders,
        "other steps": [point for point in of_steps if point not in ladders],
    }


def draw(by_gpu: dict[str, dict[str, list[Point]]]) -> None:
    subtitle = (
        f"Each point is a kernel, or a step at one size. The band is {accuracy.NEAR}× either way."
    )
    figure = style.titled_figure("Estimated against measured time", subtitle, 5.2)
    ends = [0.002, 300]
    for axes, (gpu, points) in zip(
        figure.subplots(1, len(by_gpu), squeeze=False)[0], by_gpu.items(), strict=True
    ):
        low, high = (
            [end * factor for end in ends] for factor in (1 / accuracy.NEAR, accuracy.NEAR)
        )
        axes.fill_between(ends, low, high, color=style.FAINT)
        axes.plot(ends, ends, color=style.GREY, linewidth=0.8)
        handles = [
            axes.scatter(
                [p.measured for p in each], [p.estimated for p in each], 14, colour, label=name
            )
            for (name, each), colour in zip(points.items(), style.SERIES, strict=False)
        ]
        axes.set(xscale="log", yscale="log", xlim=ends, ylim=ends, title=gpus.named(gpu).name)
        axes.set(xlabel="measured, ms", ylabel="estimated, ms")
        style.plain_numbers(axes.xaxis)
        style.plain_numbers(axes.yaxis)
    style.add_legend(figure, handles)
    style.save(figure, PLOT)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "gpus", nargs="*", default=sorted(path.stem for path in accuracy.HERE.glob("*.csv"))
    )
    by_gpu = {gpu: groups(gpu) for gpu in parser.parse_args().gpus}
    for gpu, each in by_gpu.items():
        for name, points in each.items():
            if points:
                print(f"{gpu}, {name}: {accuracy.errors_of(points)}")
            for point in points:
                if accuracy.errors_of([point]).near == 0:
                    print(
                        f"    {point.estimated / point.measured:.2f}×  {point.group}  {point.label}"
                    )
    draw(by_gpu)


if __name__ == "__main__":
    main()
