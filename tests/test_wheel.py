import site
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

from tests.support.files import embrace_night, write_folder
from tests.support.processes import Nightglow, fetch

CHECKOUT = Path(__file__).parent.parent


def test_the_wheel_runs_outside_the_checkout(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=CHECKOUT,
        check=True,
    )
    environment = tmp_path / "venv"
    venv.create(environment)
    python = environment / "bin/python"
    install = ["--python", python, "install", "--no-deps", "--no-index", *tmp_path.glob("*.whl")]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    # Borrows the dependencies, which run to gigabytes. The checkout's own .pth file is not read.
    packages = Path(sysconfig.get_path("purelib", vars={"base": environment}))
    (packages / "dependencies.pth").write_text("\n".join(site.getsitepackages()))
    where = subprocess.check_output(
        [python, "-c", "import webapp; print(webapp.__file__)"], cwd=tmp_path, text=True
    )
    assert Path(where).is_relative_to(packages)

    nightglow = Nightglow(tmp_path, program=environment / "bin/nightglow")
    write_folder(tmp_path / "night", embrace_night(["event"]))
    assert nightglow.table("classify", "--task", "bubbles", "night")[0]["label"] == "event"
    assert "p_arc" in nightglow.table("classify", "--task", "aurora", "night")[0]
    with nightglow.up("--workers", "1") as running:
        assert b"No published nights yet" in fetch(running.url)
        assert (
            fetch(f"{running.url}/static/css/site.css")
            == (CHECKOUT / "static/css/site.css").read_bytes()
        )
