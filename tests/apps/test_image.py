"""Stage 1's image steps on users' pictures, against what Pillow reads from the same files."""

import io
import random
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageOps

NOISE = Image.fromarray(np.random.default_rng(1).integers(0, 256, (13, 22, 3), dtype=np.uint8))


def encoded(picture, kind, **options):
    file = io.BytesIO()
    picture.save(file, kind, **options)
    return file.getvalue()


def grey_of(app, tmp_path, content):
    (tmp_path / "my picture").write_bytes(content)
    ran = app("greyscale", "my picture", "out.png")
    assert ran.returncode == 0, ran.stderr
    return np.array(Image.open(tmp_path / "out.png"), dtype=int)


@pytest.mark.parametrize(
    ("kind", "mode"), [("PNG", "RGB"), ("PNG", "P"), ("PNG", "1"), ("BMP", "RGB"), ("JPEG", "L")]
)
def test_greyscale_agrees_with_pillow(app, tmp_path, kind, mode):
    content = encoded(NOISE.convert(mode), kind)
    want = np.array(Image.open(io.BytesIO(content)).convert("L"))
    assert np.abs(grey_of(app, tmp_path, content) - want).max() <= 2


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_photo_is_turned_as_its_camera_says(app, tmp_path, orientation):
    exif = Image.Exif()
    exif.endian = "<>"[orientation % 2]
    exif[0x10F], exif[0x112] = "Maker", orientation
    content = encoded(NOISE.convert("L"), "JPEG", exif=exif)
    want = np.array(ImageOps.exif_transpose(Image.open(io.BytesIO(content))))
    assert np.abs(grey_of(app, tmp_path, content) - want).max() <= 2


def test_a_photo_may_have_a_thumbnail_before_it_and_a_film_after_it(app, tmp_path):
    thumbnail = b"Exif\0\0" + encoded(NOISE.resize((4, 4)), "JPEG")
    photo = encoded(NOISE, "JPEG", quality=95, exif=thumbnail)
    want = grey_of(app, tmp_path, encoded(NOISE, "JPEG", quality=95))
    assert (grey_of(app, tmp_path, photo + b"film\xff\xda") == want).all()
    (tmp_path / "short").write_bytes(photo[:-100])
    assert "is truncated" in app("greyscale", "short", "out.png").stderr


def test_only_what_an_earlier_run_left_is_replaced(app, tmp_path):
    first = grey_of(app, tmp_path, encoded(NOISE, "PNG"))
    assert grey_of(app, tmp_path, encoded(NOISE.resize((4, 4)), "PNG")).shape != first.shape
    (tmp_path / "out.png").write_bytes(mine := encoded(NOISE, "PNG"))
    ran = app("greyscale", "my picture", "out.png")
    assert (ran.returncode, "not as an earlier run left it" in ran.stderr) == (2, True)
    assert (tmp_path / "out.png").read_bytes() == mine


def test_blur_takes_the_mean_of_each_channel(app, tmp_path):
    NOISE.save(tmp_path / "in.png")
    assert app("blur", "in.png", "out.png").returncode == 0
    want = np.array(NOISE)[2:9, 7:14].mean(axis=(0, 1))
    assert np.abs(np.array(Image.open(tmp_path / "out.png"))[5, 10] - want).max() <= 1


def claiming(width, height):
    png = encoded(NOISE, "PNG")
    header = b"IHDR" + struct.pack(">II", width, height) + png[24:29]
    return png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]


REFUSED = {
    "is not a PNG, JPEG or BMP": b"GIF89a",
    "claims 15000 x 15000 pixels": claiming(15000, 15000),
    "is truncated or damaged": encoded(NOISE, "PNG")[:-200],
    "is truncated": encoded(NOISE, "JPEG", quality=95)[:-100],
    "in is truncated": encoded(NOISE, "BMP")[:-100],
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_bad_picture_is_refused_and_the_old_output_stays(app, tmp_path, message):
    (tmp_path / "in").write_bytes(REFUSED[message])
    (tmp_path / "out.png").write_text("old")
    ran = app("greyscale", "in", "out.png")
    assert (ran.returncode, message in ran.stderr) == (2, True), ran.stderr
    assert (tmp_path / "out.png").read_text() == "old"


def test_the_input_is_never_the_output(app, tmp_path):
    NOISE.save(tmp_path / "in.png")
    (tmp_path / "link.png").symlink_to("in.png")
    assert "would overwrite in.png" in app("greyscale", "in.png", "link.png").stderr
    assert (tmp_path / "in.png").read_bytes() == encoded(NOISE, "PNG")


def test_a_damaged_picture_is_read_or_refused_by_name(app, tmp_path):
    chance = random.Random(1)
    exif = Image.Exif()
    exif[0x112] = 6
    for kind in ("PNG", "JPEG", "BMP") * 10:
        content = bytearray(encoded(NOISE, kind, exif=exif))
        content[chance.randrange(60)] = chance.randrange(256)
        (tmp_path / "in").write_bytes(content)
        ran = app("greyscale", "in", "out.png")
        assert ran.returncode == 0 or (ran.returncode, ran.stderr[:10]) == (2, "error: in ")
