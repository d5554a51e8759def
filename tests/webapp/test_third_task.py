"""The site does not assume that there are two tasks, or two starters."""

from tests.support.third_task import register_waves
from webapp.maintenance import doctor, dump
from webapp.training import registry


def test_a_third_starter_is_registered_offered_and_not_taken_for_work(
    admin_client, monkeypatch, tmp_path
):
    register_waves(monkeypatch, tmp_path)
    assert ("waves", "it has no active model") in list(doctor.models())
    registry.register_starters()
    assert registry.active("waves").starter
    assert not list(doctor.models())
    assert not dump.holds_work()  # so a backup may still be restored here
    assert "Gravity waves" in admin_client.get("/models/").text
    assert "Gravity waves" in admin_client.get("/models/train/?task=waves").text
