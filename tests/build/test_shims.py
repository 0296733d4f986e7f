"""The lines share one copy of the overlay."""

import re
from collections import defaultdict


def test_shims_are_distinct_and_under_a_tenth_of_the_overlay(checkout):
    def texts(folder):
        files = checkout.root.glob(f"overlay-modules/*/src/{folder}/**/*")
        return [file.read_text() for file in files if file.suffix in (".java", ".scala", ".py")]

    shims, shared = texts("spark-*"), texts("main")
    assert len(set(shims)) == len(shims) > 0
    assert "".join(shims).count("\n") * 10 < "".join(shims + shared).count("\n")


def test_a_patch_has_the_same_name_on_every_line(checkout):
    names = defaultdict(set)
    for patch in checkout.root.glob("patches/*/*.patch"):
        names[re.search("^Subject: .*", patch.read_text(), re.MULTILINE)[0]].add(patch.name)
    assert {len(each) for each in names.values()} == {1}
