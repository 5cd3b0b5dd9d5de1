"""What the learner and the corrector share: threads, copies and keys."""

import copy
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import joblib
import pytest

import frontier as fr


class WithLearner:
    def __init__(self):
        self.live = fr.Learner(groups=["a", "b"], actions=5, delta=0.1, epsilon=0.5)

    @staticmethod
    def predict(live, t, key=None):
        return live.predict(f"context {key or t % 3}", key=key)


class WithCorrector:
    def __init__(self):
        self.live = fr.Corrector(["a", "b"], delta=0.1)

    @staticmethod
    def predict(live, t, key=None):
        return live.predict(0.2 + t % 2 / 2, group="ab"[t % 2], key=key)


@pytest.fixture(params=[WithLearner, WithCorrector])
def case(request):
    return request.param()


def drive(case, live, rounds, thread=None):
    forecasts = []
    for t in range(rounds):
        key = None if thread is None else (thread, t)
        forecasts.append(case.predict(live, t, key))
        live.update(outcome=t % 2, group="ab"[t % 2], key=key)
    return forecasts


def test_threads_lose_no_round_and_every_save_and_copy_is_whole(case, tmp_path):
    live, path, interval = case.live, tmp_path / "live.json", sys.getswitchinterval()
    drive(case, live, 2)

    def watch():
        for _ in range(8):
            live.save(path)
            assert type(live).load(path).pending <= 4
            pickle.loads(pickle.dumps(live)).save(path.with_name("copy.json"))
            assert type(live).load(path.with_name("copy.json")).pending <= 4

    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(5) as pool:
            jobs = [pool.submit(drive, case, live, 500, thread) for thread in range(4)]
            for job in [pool.submit(watch), *jobs]:
                job.result()
    finally:
        sys.setswitchinterval(interval)
    live.save(path)
    assert (type(live).load(path).rounds, live.pending) == (2002, 0)


@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda live: pickle.loads(pickle.dumps(live))]
)
def test_a_copy_continues_exactly_and_by_itself(case, duplicate):
    drive(case, case.live, 50)
    case.predict(case.live, 0)
    twin = duplicate(case.live)
    for live in (twin, case.live):
        live.update(outcome=1, group="a")
    assert drive(case, twin, 100) == drive(case, case.live, 100)
    assert twin.rounds == case.live.rounds == 151


@pytest.mark.parametrize("mode", ["r", "r+", "c"])
def test_one_that_joblib_maps_from_a_file_continues_and_leaves_the_file(case, tmp_path, mode):
    drive(case, case.live, 50)
    case.predict(case.live, 0)
    joblib.dump(case.live, tmp_path / "live")
    before, twin = (tmp_path / "live").read_bytes(), joblib.load(tmp_path / "live", mmap_mode=mode)
    assert drive(case, twin, 100, "t") == drive(case, case.live, 100, "t")
    assert (tmp_path / "live").read_bytes() == before


@pytest.mark.slow
def test_workers_that_get_read_only_arrays_continue(case):
    drive(case, case.live, 50)
    jobs = [joblib.delayed(drive)(case, case.live, 100)] * 2
    assert joblib.Parallel(2, max_nbytes=0)(jobs) == [drive(case, case.live, 100)] * 2


def test_a_forgotten_forecast_frees_its_key_and_its_place(case):
    live = case.live
    for key in ("k", None, None):
        case.predict(live, 0, key)
    live.forget("k")
    live.forget()
    assert live.pending == 1
    with pytest.raises(fr.InputError, match="No forecast with key 'k'"):
        live.update(outcome=1, group="a", key="k")
    case.predict(live, 0, "k")
