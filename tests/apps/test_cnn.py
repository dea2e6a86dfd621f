"""The digit reader, on MNIST's files and on pictures."""

import gzip
import json
import struct
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

from tests.grading.course import ROOT

DATA = ROOT / "stage4_projects/cnn/app/data"
PACKED = (DATA / "t10k-images-idx3-ubyte.gz").read_bytes()
IMAGES = np.frombuffer(gzip.decompress(PACKED)[16:], np.uint8).reshape(-1, 28, 28)
LABELS = gzip.decompress((DATA / "t10k-labels-idx1-ubyte.gz").read_bytes())[8:]
WEIGHTS = (DATA / "weights.safetensors").read_bytes()
PYTORCH = np.loadtxt(Path(__file__).with_name("cnn_logits.csv"), delimiter=",")


def idx(shape, values):
    return struct.pack(f">HBB{len(shape)}I", 0, 8, len(shape), *shape) + bytes(values)


THREE = idx((3, 28, 28), IMAGES[:3])


def digits_printed(ran):
    assert ran.returncode == 0, ran.stderr
    return [int(line.split(": ")[1][0]) for line in ran.stdout.splitlines()]


def test_the_logits_agree_with_pytorchs(app, tmp_path):
    ran = app("cnn", "--first", len(PYTORCH), "--out", "out.csv")
    ours = np.loadtxt(tmp_path / "out.csv", delimiter=",", skiprows=1)
    assert np.abs(ours[:, 2:] - PYTORCH).max() < 1e-4
    assert list(ours[:, 1]) == list(PYTORCH.argmax(axis=1))
    right = sum(digit == label for digit, label in zip(ours[:, 1], LABELS, strict=False))
    assert f"{right} of {len(PYTORCH)} are right" in ran.stdout


def test_gzip_or_not_is_told_from_the_content(app, tmp_path):
    (tmp_path / "plain.gz").write_bytes(THREE)
    (tmp_path / "packed.idx").write_bytes(gzip.compress(THREE))
    assert digits_printed(app("cnn", "plain.gz", "packed.idx")) == [7, 2, 1] * 2


def on_paper(digit):
    """Large, off centre, in blue on a grainy cream, with a speck."""
    ink = Image.new("L", (500, 320))
    ink.paste(digit.resize((200, 200), Image.Resampling.BICUBIC), (260, 30))
    ImageDraw.Draw(ink).ellipse((20, 290, 23, 293), fill=255)
    grain = np.random.default_rng(1).integers(-12, 12, (320, 500, 1))
    page = np.array(ImageOps.colorize(ink, (225, 215, 190), (30, 40, 120))) + grain
    return Image.fromarray(page.astype(np.uint8))


def transparent(digit, colour):
    picture = Image.new("RGBA", digit.size, colour)
    picture.putalpha(digit)
    return picture


FORMS = {
    "as it is.png": lambda digit: digit,
    "dark on light.bmp": ImageOps.invert,
    "cropped.png": lambda digit: digit.crop(digit.getbbox()),
    "photo.jpg": on_paper,
    "black on nothing.png": lambda digit: transparent(digit, "black"),
    "white on nothing.png": lambda digit: transparent(digit, "white"),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_picture_of_each_digit_is_read(app, tmp_path, form):
    for digit in range(10):
        FORMS[form](Image.fromarray(IMAGES[LABELS.index(digit)])).save(tmp_path / f"{digit} {form}")
    ran = app("cnn", *(f"{digit} {form}" for digit in range(10)))
    assert digits_printed(ran) == list(range(10))


def test_a_hairline_on_a_large_page_is_read(app, tmp_path):
    page = Image.new("L", (1200, 900), 255)
    ImageDraw.Draw(page).line([(400, 200), (800, 190), (560, 780)], fill=0, width=2)
    page.save(tmp_path / "7.png")
    assert digits_printed(app("cnn", "7.png")) == [7]


def reshaped(name, shape):
    (length,) = struct.unpack_from("<Q", WEIGHTS)
    header = json.loads(WEIGHTS[8 : 8 + length])
    header[name]["shape"] = shape
    text = json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text + WEIGHTS[8 + length :]


# By message: the content of the file `bad`, and the arguments.
REFUSED = {
    "bad is truncated: its header promises 3 x 28 x 28": (THREE[:-1], ["bad"]),
    "bad is truncated: its gzip data ends early": (PACKED[:5000], ["bad"]),
    "bad is damaged": (gzip.compress(THREE)[:-8] + bytes(8), ["bad"]),
    "claims to hold 4,000,000,000 x 28 x 28": (idx((4 * 10**9, 28, 28), b""), ["bad"]),
    "bad holds no images": (idx((0, 28, 28), b""), ["bad"]),
    "not hold images of 28 x 28": (idx((1, 32, 32), bytes(1024)), ["bad"]),
    "put --labels before it": (idx((3,), [7, 2, 1]), ["bad"]),
    "bad is empty": (b"", ["bad"]),
    "cannot read absent: No such file": (b"", ["absent"]),
    "cannot read .: Is a directory": (b"", ["."]),
    "blank.png is blank": (b"", ["blank.png"]),
    "bad has 2 labels, for 3 images": (idx((2,), [7, 2]), ["three", "--labels", "bad"]),
    "label 1 is 10": (idx((3,), [7, 10, 1]), ["three", "--labels", "bad"]),
    "dense.weight has the shape [256,10], and must be [10,256]": (
        reshaped("dense.weight", [256, 10]),
        ["three", "--weights", "bad"],
    ),
    "bad is not a safetensors file": (b"PK\3\4" * 9, ["three", "--weights", "bad"]),
    "--first takes a whole number": (b"", ["three", "--first", "-1"]),
    "a long wait on the simulator": (PACKED, ["bad", "three"]),
    "would overwrite three": (b"", ["three", "--out", "./three"]),
    "cannot write no/out.csv": (b"", ["three", "--out", "no/out.csv"]),
}


@pytest.mark.parametrize("message", REFUSED)
def test_bad_input_is_refused_by_its_cause_and_nothing_is_written(app, tmp_path, message):
    content, arguments = REFUSED[message]
    for name, data in {"bad": content, "three": THREE, "out.csv": b"old"}.items():
        (tmp_path / name).write_bytes(data)
    Image.new("L", (40, 30), 200).save(tmp_path / "blank.png")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    ran = app("cnn", "--out", "out.csv", *arguments)
    assert (ran.returncode, message in ran.stderr) == (2, True), ran.stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
