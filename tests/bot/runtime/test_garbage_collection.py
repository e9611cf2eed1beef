import gc

import pytest

from bot.runtime.garbage_collection import defer_garbage_collection, tune_garbage_collector


def test_collection_resumes_when_start_up_ends(monkeypatch):
    monkeypatch.setattr(gc, "freeze", lambda: None)
    monkeypatch.setattr(gc, "set_threshold", lambda _: None)
    with defer_garbage_collection():
        assert not gc.isenabled()
        tune_garbage_collector()
        assert gc.isenabled()


def test_collection_resumes_when_start_up_fails():
    with pytest.raises(ZeroDivisionError), defer_garbage_collection():
        raise ZeroDivisionError
    assert gc.isenabled()
