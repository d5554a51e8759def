"""A sample of what `benchmarks.formats` tries: each kind of damage, once for each format."""

from classifier.readers import FORMATS
from tests.support import seeded_damage as damage


def test_each_damaged_file_is_read_right_or_named_and_costs_no_other(tmp_path):
    samples = damage.samples().values()
    assert all(any(data.startswith(f.SIGNATURES) for data in samples) for f in FORMATS)
    outcomes, harmed = damage.run(tmp_path, len(samples) * len(damage.DAMAGES))
    assert harmed == []
    assert [name for name, outcome in outcomes.items() if outcome == damage.WRONG] == []
    assert list(outcomes.values()).count(damage.NAMED) > len(outcomes) / 2
