"""How a program ends on the simulator: its status, its messages and its JSON file."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

SOURCE = Path(__file__).with_name("endings.cu").read_text().splitlines()


def line_of(marker):
    return next(n for n, text in enumerate(SOURCE, 1) if text.endswith(f"// {marker}"))


class Run:
    def __init__(self, folder, name, signals=(), prefix=(), **settings):
        report = folder / "report.json"
        env = {**os.environ, "WARPSIM_JSON": str(report)}
        env.update({f"WARPSIM_{key}": value for key, value in settings.items()})
        with subprocess.Popen(
            [*prefix, "./endings", name],
            env=env,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process:
            if signals:
                assert process.stdout.readline() == "ready\n"
                time.sleep(0.2)
                for number in signals:
                    process.send_signal(number)
                    time.sleep(0.002)
            try:
                self.out, self.err = process.communicate(timeout=120)
            finally:
                process.kill()
        self.status = process.returncode
        self.report = json.loads(report.read_text()) if report.exists() else {"faults": []}
        self.faults = [(fault["kind"], fault["line"]) for fault in self.report["faults"]]


@pytest.mark.parametrize(
    ("name", "output", "launches"),
    [
        ("greet", "hello\nhello\ndone\n", 1),
        ("global_owner", "", 0),
        ("reset", "6\n5\n", 1),
        ("children", "0\n", 1),
    ],
)
def test_right_programs(tmp_path, name, output, launches):
    run = Run(tmp_path, name)
    assert (run.status, run.out, run.err, run.faults) == (0, output, "", [])
    assert len(run.report["kernels"]) == launches


@pytest.mark.parametrize(
    ("name", "kind", "status"),
    [
        ("no_wait", "missing-sync", 0),
        ("two_threads", "missing-sync", 0),
        ("leak", "leak", 0),
        ("unsupported", "unsupported", 1),
    ],
)
def test_faults(tmp_path, name, kind, status):
    run = Run(tmp_path, name)
    assert (run.status, run.out, run.faults) == (status, "", [(kind, line_of(name))])
    assert f"endings.cu:{line_of(name)} " in run.err


@pytest.mark.parametrize(
    ("name", "setting", "value"),
    [
        ("greet", "MAX_OUTPUT", "8"),
        ("churn", "MAX_INSTRUCTIONS", "1e5"),
        ("global_owner", "MAX_MEMORY", "1K"),
    ],
)
def test_a_limit_says_how_to_raise_it(tmp_path, name, setting, value):
    run = Run(tmp_path, name, **{setting: value})
    assert (run.status, [kind for kind, _ in run.faults]) == (1, ["limit"])
    assert f"WARPSIM_{setting}" in run.err


def test_reports_past_the_limit_are_counted(tmp_path):
    run = Run(tmp_path, "many_faults", MAX_REPORTS="1")
    assert (len(run.faults), run.report["faults_omitted"]) == (1, 2)
    assert "WARPSIM_MAX_REPORTS" in run.err


@pytest.mark.parametrize("value", ["lots", "-1", "1.5", "4GB", "nan", "1e99"])
def test_a_bad_setting_is_refused(tmp_path, value):
    run = Run(tmp_path, "greet", MAX_MEMORY=value)
    assert (run.status, run.out) == (2, "")
    assert f"WARPSIM_MAX_MEMORY={value}" in run.err


PROFILE = {
    "version": 1,
    "id": "mine",
    "name": "My GPU",
    "attributes": {
        "ComputeCapabilityMajor": 8,
        "ComputeCapabilityMinor": 6,
        "MultiProcessorCount": 20,
        "MaxSharedMemoryPerMultiprocessor": 102400,
        "MaxSharedMemoryPerBlockOptin": 101376,
        "MaxThreadsPerMultiProcessor": 1536,
        "TotalGlobalMem": 6 << 30,
    },
}


@pytest.mark.parametrize(
    ("settings", "answers"),
    [
        ({}, "8.0|4096|163|1000000|8|8"),
        ({"ARCH": "90", "MAX_MEMORY": "1G"}, "9.0|1024|227|1000000|8|8"),
        ({"GPU": "small90"}, "9.0|4096|227|1000000|8|8"),
    ],
)
def test_built_in_devices(tmp_path, settings, answers):
    run = Run(tmp_path, "device", **settings)
    assert (run.out, run.err) == (f"warpsim (simulated GPU)|{answers}\n", "")


def test_the_device_follows_a_profile_as_an_editor_saves_it(tmp_path):
    path = tmp_path / "my gpu.json"
    path.write_text(json.dumps(PROFILE, indent=1), encoding="utf-8-sig", newline="\r\n")
    run = Run(tmp_path, "device", GPU=str(path))
    assert (run.out, run.err) == ("My GPU|8.6|6144|99|1000000|6|20\n", "")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("}}", "}", "not JSON"),
        ('"version": 1', '"version": 2', '"version" is 2'),
        ("MultiProcessorCount", "SMs", 'no "MultiProcessorCount"'),
        ("1536", "0", '"MaxThreadsPerMultiProcessor" must be a whole number'),
        ("1536", '"1536"', '"MaxThreadsPerMultiProcessor" must be a whole number'),
        ('"id"', '"timing": {"launch_us": 1.5}, "id"', '"launch_us"'),
    ],
)
def test_a_bad_profile_is_refused(tmp_path, old, new, cause):
    path = tmp_path / "gpu.json"
    path.write_text(json.dumps(PROFILE).replace(old, new))
    run = Run(tmp_path, "device", GPU=str(path))
    assert (run.status, run.out) == (2, "")
    assert f"WARPSIM_GPU={path}: " in run.err
    assert cause in run.err


def test_an_unknown_gpu_lists_the_known(tmp_path):
    run = Run(tmp_path, "device", GPU="h1000")
    assert run.status == 2
    assert "small80, small90" in run.err


def test_a_crash_says_where_and_still_writes_the_report(tmp_path):
    run = Run(tmp_path, "crash")
    assert (run.status, run.report["ended"]) == (-signal.SIGSEGV, "crash")
    assert f"endings.cu:{line_of('crash')}" in run.err


@pytest.mark.parametrize("name", ["churn", "host_loop"])
def test_ctrl_c_says_where(tmp_path, name):
    run = Run(tmp_path, name, signals=[signal.SIGINT] * 2)  # As `timeout` does.
    assert (run.status, run.report["ended"]) == (130, "interrupt")
    assert f"endings.cu:{line_of(name)}" in run.err


@pytest.mark.parametrize(
    ("name", "signals"), [("vanish", []), ("fault_and_wait", [signal.SIGKILL])]
)
def test_faults_survive_an_abrupt_end(tmp_path, name, signals):
    run = Run(tmp_path, name, signals=signals)
    assert (run.report["ended"], run.faults) == ("abrupt", [("api-error", line_of("fault"))])


def test_a_leak_is_a_warning(tmp_path):
    assert Run(tmp_path, "leak").err.startswith("warning: leak: ")


def test_freed_memory_does_not_use_up_a_limited_address_space(tmp_path):
    run = Run(tmp_path, "allocations", prefix=["sh", "-c", 'ulimit -v 8000000; exec "$@"', "sh"])
    assert (run.status, run.report["faults"]) == (0, [])
