"""Light the lamp by touching it with the phantom hand."""


def exercise(session):
    session.phantom.mirror()
    with session.trial("lamp"):
        lamp = session.show_prop("lamp", near="phantom_shoulder", up=-0.1, forward=0.45)
        session.show_target(for_="phantom_hand", right_degrees=0, up_degrees=-12, radius=0.03)
        if session.wait_for(lamp.touched, seconds=15):
            session.set_parameter("brightness", 1)
            session.vibrate("phantom_hand")
            session.rest(2)
