"""Jobs go to lanes in the order of the suite, and never to more lanes than allowed."""

import threading

import pytest

from refute.engine.pool import Pool
from refute.worker.messages import START, Point, Stage

PATIENCE = 60


class IdleLane:
    position = START

    def close(self):
        self.closed = True


def at(index):
    return Point(Stage.TEST, index)


def test_a_lane_goes_on_forward_before_it_goes_back():
    pool, order = Pool(IdleLane, 1, 1), []

    def visit(index):
        def work(lane):
            lane.position = at(index)
            order.append(index)
            if index == 5:
                pool.add(at(1), visit(1))

        return work

    with pool.held():
        for index in (9, 2, 5):
            pool.add(at(index), visit(index))
    assert pool.drain(PATIENCE)
    pool.close()
    assert order == [2, 5, 9, 1]


def test_a_sleeping_lane_gives_its_turn_to_another():
    pool, woken, lanes = Pool(IdleLane, 1, 2), threading.Event(), []

    def sleep(lane):
        lane.on_asleep()
        lanes.append(woken.wait(PATIENCE) and lane)

    with pool.held():
        pool.add(START, sleep)
        pool.add(at(0), lambda lane: (lanes.append(lane), woken.set()))
    assert pool.drain(2 * PATIENCE)
    pool.close()
    assert [lane.closed for lane in set(lanes)] == [True, True]


def test_what_a_job_raises_reaches_whoever_waits():
    pool = Pool(IdleLane, 2, 2)
    pool.add(START, lambda lane: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        pool.drain(PATIENCE)
    pool.close()
