"""Reach with both hands while watching yourself in a mirror."""


def exercise(session, repetitions=8, rest_seconds=2.0):
    session.phantom.mirror()
    session.show_mirror()
    session.ask_pain()
    for _ in range(repetitions):
        with session.trial("reach"):
            session.say("Watch the hand with the band, and touch the ball.")
            target = session.show_target(for_="phantom_hand")
            if session.wait_for(target.touched, seconds=10):
                session.signal("well_done")
        session.say("Rest.")
        session.rest(rest_seconds)
    session.ask_pain()
