import logging

from semtag_jax.heartbeat import Heartbeat


def test_a_quiet_stage_is_named_and_nothing_else_is(caplog):
    caplog.set_level(logging.INFO, "semtag_jax")
    now = [0]
    heartbeat = Heartbeat(lambda: now[0])

    def wait(seconds):
        for _ in range(seconds):
            now[0] += 1
            heartbeat.check()

    wait(60)
    with heartbeat.stage("training"):
        wait(3)
        heartbeat.note_output()
        with heartbeat.stage("compiling"):
            wait(9)
        wait(3)
    wait(60)
    assert caplog.messages == [
        "Still compiling (4 s)",
        "Still compiling (8 s)",
        "Still training (15 s)",
    ]
