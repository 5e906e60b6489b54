"""Pick apples with the phantom hand."""

from math import cos, radians, sin


def exercise(session, apples=8, distance=0.45, rest_seconds=2.0):
    session.set_scenery("orchard")
    session.phantom.mirror()
    score = 0
    for number in range(apples):
        degrees = (-10, 5, 20)[number % 3]
        up, forward = distance * sin(radians(degrees)), distance * cos(radians(degrees))
        with session.trial("pick"):
            session.say("Move both arms together, and pick the apple.")
            apple = session.show_prop("apple", 0, up, forward, "phantom_shoulder", grabbable=True)
            # The ball inside the apple is what the simulated patient reaches for.
            session.show_target("phantom_hand", radius=0.02, right_degrees=0, up_degrees=degrees)
            if session.wait_for(apple.held, seconds=15):
                session.vibrate("phantom_hand")
                session.rest(1)
                score += 1
                session.set_parameter("score", score)
        session.say(f"Apples picked: {score}.")
        session.rest(rest_seconds)
