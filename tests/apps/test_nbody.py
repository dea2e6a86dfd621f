"""The N-body program, against what is known of orbits."""

import math

import numpy as np
import pytest

HEADER = "x,y,z,vx,vy,vz,mass\n"
PAIR = HEADER + "-1,0,0,0,-0.5,0,1\n1,0,0,0,0.5,0,1\n"  # A circle, with a period of 4 pi.


@pytest.fixture
def nbody(app, tmp_path):
    def run(text, *options):
        (tmp_path / "in.csv").write_text(text)
        return app("nbody", "in.csv", "--out", "out.csv", *options)

    return run


def numbers(path):
    return np.loadtxt(path, skiprows=1, delimiter=",", ndmin=2)


def test_a_pair_changes_places_in_half_a_period(nbody, tmp_path):
    result = nbody(PAIR, "--steps", 50, "--dt", 2 * math.pi / 50, "--energy", "energy.csv")
    assert (result.returncode, result.stderr) == (0, "")
    np.testing.assert_allclose(
        numbers(tmp_path / "out.csv"), numbers(tmp_path / "in.csv")[::-1], atol=0.01
    )
    energy = numbers(tmp_path / "energy.csv")
    np.testing.assert_allclose(energy[[0, -1], 0], [0, 2 * math.pi])
    np.testing.assert_allclose(energy[:, 1:], [[0.25, -0.5, -0.25]] * len(energy), atol=0.003)


def test_the_earth_goes_round_a_moving_sun_in_metres_and_seconds(nbody, tmp_path):
    quarter_year, far, drift = 365.25 * 86400 / 4, 1e20, 2e5
    bodies = f"{far},0,0,0,0,{drift},1.989e30\n{far + 1.496e11},0,0,0,29785,{drift},5.97e24\n"
    nbody(bodies, "--gravity", 6.674e-11, "--steps", 40, "--dt", quarter_year / 40)
    earth = numbers(tmp_path / "out.csv")[1]
    np.testing.assert_allclose(earth[:3], [far, 1.496e11, drift * quarter_year], atol=3e8)


def test_columns_may_come_in_any_order(nbody, tmp_path):
    nbody(PAIR, "--steps", 2)
    clean = (tmp_path / "out.csv").read_text()
    shuffled = "name,M,VZ,VY,VX,Z,Y,X\nA,1,0,-0.5,0,0,0,-1\nB,1,0,0.5,0,0,0,1\n"
    assert nbody(shuffled, "--steps", 2, "--ignore", "name").returncode == 0
    assert (tmp_path / "out.csv").read_text() == clean


def test_a_galaxy_is_seeded_and_keeps_its_energy(app, tmp_path):
    def run(seed):
        files = ("--out", "out.csv", "--energy", "energy.csv")
        app("nbody", "--galaxy", 40, "--steps", 20, "--seed", seed, *files)
        return numbers(tmp_path / "out.csv").tolist()

    assert run(1) == run(1) != run(2)
    total = numbers(tmp_path / "energy.csv")[:, 3]
    assert total[0] < 0
    np.testing.assert_allclose(total, total[0], rtol=1e-4)


def test_too_long_a_step_gets_a_warning(nbody):
    assert "the energy is not kept" in nbody(PAIR, "--steps", 3, "--dt", 5).stderr


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (PAIR + "1,2,3\n", [], "in.csv:4: this row has 3 values"),
        (PAIR + "\n0,0,0,0,0,0,-2\n", [], "in.csv:5: the mass -2 is negative"),
        (PAIR + "0,0,nan,0,0,0,1\n", [], "in.csv:4: 'nan' in column 3"),
        (PAIR.replace("vy", "speed"), [], "no column named vy"),
        ("1,2,3\n", [], "has 3 columns, but needs 7"),
        (HEADER + "1,2,3,0,0,0,0\n", [], "no body in in.csv has any mass"),
        (PAIR, ["--galaxy", 5], "name one CSV file, or give --galaxy"),
        (PAIR, ["--dt", "-1"], "--dt takes a number above 0"),
        (PAIR, ["--softening", "1e-20"], "--softening is too small"),
        (PAIR, ["--dt", "1e60", "--steps", 1], "no longer fit a float"),
        (PAIR, ["--steps", 100000], "the simulator takes up to"),
        (PAIR, ["--steps", 1, "--energy", "in.csv"], "would overwrite in.csv"),
    ],
    ids=lambda value: value[-30:] if isinstance(value, str) else "",
)
def test_a_failed_run_names_the_cause_and_changes_no_file(nbody, tmp_path, text, options, message):
    assert nbody(PAIR, "--steps", 1).returncode == 0
    earlier = (tmp_path / "out.csv").read_text()
    result = nbody(text, *options)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr
    files = {path.name: path.read_text() for path in tmp_path.iterdir()}
    assert files == {"in.csv": text, "out.csv": earlier}
