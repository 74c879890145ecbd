"""A whole job against a server that fails at random."""

from faulty_job import MARGIN, run_job
from loopback import FAULTS


def test_faults_give_no_wrong_answer_and_lose_no_reply(tmp_path, monkeypatch):
    monkeypatch.setenv("ORLOG_REQUEST_TIMEOUT", "3")
    ledger, questions = tmp_path / "job.ledger", 40
    first = run_job(ledger, questions, fault_rate=0.35, seed=1)
    assert set(first.served) == {"healthy", *FAULTS}
    assert first.answers["right"] + first.answers["unknown"] == questions
    assert first.calls == first.served.total()

    second = run_job(ledger, questions, fault_rate=0)
    assert second.answers == {"right": questions}
    # No good reply is asked for twice.
    assert first.good_replies + second.good_replies == MARGIN * questions
