import json
import signal
import time

from benchmarks import kill_and_resume

# Those of the `demo_run` fixture, whose compiled programs are in the cache.
FLAGS = ["--config=demo:smoke", "--config.checkpoint.every=3"]
# Every process runs this first. It hides TensorFlow, and collects garbage as seldom as pytest does.
SITE = "import gc, sys; sys.modules['tensorflow'] = None; gc.set_threshold(50_000)"


def stop_once_it_has(workdir, pattern, number):
    process = kill_and_resume.start(workdir, FLAGS)
    while not any(workdir.glob(pattern)) and process.poll() is None:
        time.sleep(0.002)
    process.send_signal(number)
    return process.wait()


def test_a_run_without_tensorflow_is_killed_and_terminated_and_ends_as_if_unbroken(
    demo_run, tmp_path, monkeypatch
):
    (tmp_path / "sitecustomize.py").write_text(SITE)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    workdir = tmp_path / "run"
    # Hard EM begins after update 10, and the pattern also matches a save that is under way.
    assert stop_once_it_has(workdir, "checkpoints/tagger/15*", signal.SIGKILL) == -signal.SIGKILL
    assert stop_once_it_has(workdir, "checkpoints/parser/3*", signal.SIGTERM) == 143
    log = workdir.with_suffix(".log").read_text()
    assert "Resuming the tagger" in log
    assert "Saved the parser" in log
    assert "Traceback" not in log
    time.strptime(log[:19], "%Y-%m-%d %H:%M:%S")

    kill_and_resume.finish(workdir, FLAGS)
    assert kill_and_resume.results(workdir) == kill_and_resume.results(demo_run) != {}
    assert not json.loads((workdir / "record.json").read_text())["from_scratch"]
