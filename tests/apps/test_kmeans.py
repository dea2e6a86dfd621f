"""The k-means program, on users' files."""

import csv

import numpy as np
import pytest

from tests.grading.course import ROOT

IRIS = ROOT / "stage4_projects/kmeans/app/data/iris.csv"
CLEAN = "x,y\n0.5,1\n10,11\n1.5,1\n11,12\n"
OUTPUTS = ("--labels", "labels.csv", "--centres", "centres.csv")


@pytest.fixture
def kmeans(app, tmp_path):
    def run(text, *options):
        (tmp_path / "in.csv").write_bytes(text.encode())
        return app("kmeans", "in.csv", *OUTPUTS, *options)

    return run


def outputs(folder):
    labels = np.loadtxt(folder / "labels.csv", skiprows=1, dtype=int)
    return labels, np.loadtxt(folder / "centres.csv", skiprows=1, delimiter=",", ndmin=2)


def as_text(rows):
    header = ",".join(f"c{column}" for column in range(len(rows[0])))
    return "\n".join([header, *(",".join(map(repr, map(float, row))) for row in rows)])


def test_iris_ends_where_scikit_learn_does(kmeans, tmp_path):
    """The figures are those of scikit-learn 1.9.1's KMeans(3, init=start, n_init=1, tol=0)."""
    start = [[5.03, 3.51, 1.47, 0.23], [4.61, 3.07, 1.39, 0.19], [4.87, 3.29, 1.93, 0.41]]
    (tmp_path / "start.csv").write_text(as_text(start))
    result = kmeans(IRIS.read_text(), "--ignore", "species", "--start", "start.csv")
    assert "after 8 iterations, when no label changed" in result.stdout, result.stderr
    assert "inertia   142.754" in result.stdout
    labels, centres = outputs(tmp_path)
    assert "".join(map(str, labels)) == (
        "01110010110011000000000011000110001000100110010100"
        "22222221221222222222222222222222222222222221222212" + "2" * 50
    )
    expected = [
        [5.19375, 3.63125, 1.475, 0.271875],
        [4.731818, 2.927273, 1.772727, 0.35],
        [6.314583, 2.895833, 4.973958, 1.703125],
    ]
    np.testing.assert_allclose(centres, expected, atol=1e-5)


@pytest.mark.parametrize(("name", "k"), [("wine", 3), ("breast_cancer", 8), ("digits", 10)])
def test_it_agrees_with_scikit_learn_where_that_is_installed(kmeans, tmp_path, name, k):
    points = getattr(pytest.importorskip("sklearn.datasets"), f"load_{name}")().data
    # Not data points, whose distances from other points can tie exactly.
    start = 0.937 * points[:k] + 0.063 * points.mean(axis=0)
    peer = pytest.importorskip("sklearn.cluster").KMeans(k, init=start, n_init=1, tol=0).fit(points)
    (tmp_path / "start.csv").write_text(as_text(start))
    result = kmeans(as_text(points), "--start", "start.csv")
    assert f"after {peer.n_iter_} iterations, when" in result.stdout, result.stderr
    labels, centres = outputs(tmp_path)
    np.testing.assert_array_equal(labels, peer.labels_)
    np.testing.assert_allclose(centres, peer.cluster_centers_, atol=1e-6 * points.max())


def test_the_seed_decides_the_start(kmeans, tmp_path):
    def labels(seed):
        kmeans(IRIS.read_text(), "--ignore", 5, "-k", 6, "--iterations", 1, "--seed", seed)
        return outputs(tmp_path)[0].tolist()

    assert labels(7) == labels(7) != labels(8)


def test_the_limit_is_not_called_convergence(kmeans):
    assert "1 iteration, at the limit" in kmeans(CLEAN, "-k", 2, "--iterations", 1).stdout


def test_an_empty_cluster_gets_a_new_centre(kmeans, tmp_path):
    (tmp_path / "start.csv").write_text("5,5\n1000,1000\n")
    assert "restarts  1" in kmeans(CLEAN, "--start", "start.csv").stdout
    labels, centres = outputs(tmp_path)
    assert centres[labels].tolist() == [[1, 1], [10.5, 11.5]] * 2


@pytest.mark.parametrize(("shift", "scale"), [(1e12, 1), (0, 1e60), (0, 1e-60)])
def test_place_and_scale_do_not_matter(kmeans, tmp_path, shift, scale):
    result = kmeans(as_text(shift + scale * np.array([[0.0], [10], [1], [11]])), "-k", 2)
    assert not result.stderr
    labels, centres = outputs(tmp_path)
    np.testing.assert_allclose((centres[labels, 0] - shift) / scale, [0.5, 10.5] * 2, atol=1e-5)


def test_clusters_that_floats_cannot_separate_get_a_warning(kmeans):
    assert "too close for floats" in kmeans("0\n0\n0\n0\n1000000\n1000001\n", "-k", 3).stderr


def test_a_spreadsheets_file_gives_the_clean_files_result(kmeans, tmp_path):
    kmeans(CLEAN, "-k", 2)
    clean = [(tmp_path / name).read_text() for name in OUTPUTS[1::2]]
    european = str.maketrans(",.", ";,")
    saved = "\ufeff" + CLEAN.translate(european).replace("\n", "\r\n;\r\n")
    assert "give --separator ';'" in kmeans(saved, "-k", 2).stderr
    assert "give --decimal-comma" in kmeans(saved, "-k", 2, "--separator", ";").stderr
    assert kmeans(saved, "-k", 2, "--separator", ";", "--decimal-comma").returncode == 0
    written = [(tmp_path / name).read_text() for name in OUTPUTS[1::2]]
    assert written == [text.translate(european) for text in clean]


def test_column_names_stay_text(kmeans, tmp_path):
    kmeans('=1+1,"a,""b"""\n1,2\n', "-k", 1)
    rows = list(csv.reader((tmp_path / "centres.csv").read_text().splitlines()))
    assert rows == [["'=1+1", 'a,"b"'], ["1", "2"]]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (CLEAN + "3\n", ["-k", 2], "in.csv:6: this row has 1 value, but line 1 has 2"),
        (CLEAN + "3,four\n", ["-k", 2], "in.csv:6: 'four' in column 2 is not a number"),
        (CLEAN + "NaN,4\n", ["-k", 2], "in.csv:6: 'NaN' in column 1 is not a number"),
        (CLEAN, ["-k", 5], "k is 5, but in.csv has only 4 points"),
        ("1\n1\n2\n", ["-k", 3], "only 2 of the points"),
        (CLEAN, [], "give the number of clusters"),
        (CLEAN, ["-k", 0], "-k takes a whole number from 1"),
        (CLEAN, ["-k", "2.5"], "not '2.5'"),
        (CLEAN, ["-k"], "-k needs a value"),
        (CLEAN, ["-k", 2, "--colour"], "there is no option --colour"),
        (CLEAN, ["-k", 3, "--start", "in.csv"], "-k is 3, but in.csv has 4 centres"),
        (CLEAN, ["--ignore", "x", "--start", "in.csv"], "has 2 columns, but the points have 1"),
        ("1\n" * 5000, ["-k", 4000], "the simulator takes up to"),
        (CLEAN, ["-k", 2, "--centres", "./in.csv"], "would overwrite in.csv"),
        (CLEAN, ["-k", 2, "--centres", "labels.csv"], "would overwrite labels.csv"),
        (CLEAN, ["-k", 2, "--start", "centres.csv"], "would overwrite centres.csv"),
        (CLEAN, ["-k", 2, "--centres", "step.cu"], "would overwrite step.cu"),
        (CLEAN, ["-k", 2, "--centres", "notes.md"], "would overwrite notes.md"),
        (CLEAN, ["-k", 2, "--centres", "absent/centres.csv"], "cannot write absent/centres.csv"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_failed_run_names_the_cause_and_changes_no_file(kmeans, tmp_path, text, options, message):
    assert kmeans("x,y\n0.5,1\n10,11\n", "-k", "2").returncode == 0
    before = {"centres.csv": "1,2\n3,4\n", "step.cu": "a", "notes.md": "b"}
    before["labels.csv"] = (tmp_path / "labels.csv").read_text()
    for name, content in before.items():
        (tmp_path / name).write_text(content)
    result = kmeans(text, *options)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == before | {"in.csv": text}


def test_centres_on_standard_output_are_added_to_a_log(app, tmp_path):
    (tmp_path / "in.csv").write_text("1\n1\n9\n9\n")
    (tmp_path / "log").write_text("earlier\n")
    with (tmp_path / "log").open("a") as log:
        ran = app("kmeans", "in.csv", "-k", 2, "--centres", "/dev/stdout", stdout=log)
    assert ran.returncode == 0, ran.stderr
    first, *rest = (tmp_path / "log").read_text().splitlines()
    assert (first, {"1", "9"} <= set(rest)) == ("earlier", True)
