"""docs/settings.md lists exactly the settings that the overlay registers, with their defaults."""

import re

from support.builds import KEY
from support.checkouts import ROOT
from support.lines import since

DECLARATION = re.compile(r"\b(buildConf|buildStaticConf|ConfigBuilder)\(")


@since("4.1", "some of the features")
def test_the_manual_has_every_setting(spark):
    jvm, registered = spark._jvm, {}
    registry = jvm.org.apache.spark.internal.config.ConfigEntry
    for file in ROOT.glob("overlay-modules/*/src/main/**/*.*a"):
        text = file.read_text()
        if not DECLARATION.search(text):
            continue
        assert file.name.endswith("Conf.scala"), f"{file} declares a setting"
        name = re.match(r"package (\S+)", text)[1] + f".{file.stem}$"
        holder = getattr(getattr(jvm, name), "MODULE$")
        entries = re.findall(r"val (\w+): \w*ConfigEntry", text)
        assert len(entries) == len(DECLARATION.findall(text))
        for key in (getattr(holder, entry)().key() for entry in entries):
            registered[key] = registry.findEntry(key).defaultValueString()

    registered[KEY] = registered[KEY].replace(spark.version, "X.Y.Z")
    page = (ROOT / "docs/settings.md").read_text()
    assert dict(re.findall(r"^\| `(spark\.\S+)` \| `(\S+)` \|", page, re.MULTILINE)) == registered
