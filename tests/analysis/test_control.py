import pytest

from python_backend.analysis.control import motion_test, target_achievement, throughput
from python_backend.core.hand import RELAXED, making


def windows(*stretches):
    """Each stretch is a hand and how many windows of 50 ms it lasts."""
    hands = [hand for hand, count in stretches for _ in range(count)]
    return [(0.05 * (i + 1), hand) for i, hand in enumerate(hands)]


def index_at(degrees):
    return making("index", degrees / 70)


def test_completion_time_runs_from_the_first_movement_and_leaves_out_the_dwell():
    trial = windows((RELAXED, 30), (index_at(20), 10), (index_at(40), 41))
    score = target_achievement(trial, "index")
    assert (score.completion_s, score.overshoots) == (pytest.approx(0.5), 0)
    assert score.path_efficiency == pytest.approx(1.0)
    assert target_achievement(trial[:-1], "index").completion_s is None


def test_passing_through_the_target_is_an_overshoot_and_lengthens_the_path():
    trial = windows((RELAXED, 1), (index_at(40), 39), (index_at(60), 1), (index_at(40), 41))
    score = target_achievement(trial, "index")
    assert (score.completion_s, score.overshoots) == (pytest.approx(2.0), 1)
    assert score.path_efficiency == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("hand", "reached"),
    [(index_at(45), True), (index_at(35), True), (index_at(45.1), False), (index_at(34.9), False),
     ((0.1, 40 / 70, 0, 0, 0, 0), False)],
)  # fmt: skip
def test_every_joint_must_be_within_five_degrees(hand, reached):
    assert (target_achievement(windows((hand, 50)), "index").completion_s is not None) == reached


def test_the_motion_test_needs_twenty_correct_windows_in_any_order():
    right, wrong = making("wrist_down"), making("wrist_up")
    trial = windows((RELAXED, 9), (wrong, 2), (right, 10), (RELAXED, 3), (right, 10))
    score = motion_test(trial, "wrist_down")
    assert (score.selection_s, score.completion_s) == pytest.approx((0.1, 1.2))
    assert score.accuracy == 0.8
    assert motion_test(trial[:-1], "wrist_down").completion_s is None


def test_throughput_is_the_mean_of_each_trials_own():
    assert throughput([(7, 1, 2)]) == 1.5
    assert throughput([(7, 1, 2), (3, 1, 4)]) == 1.0
