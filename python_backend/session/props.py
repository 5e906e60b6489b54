"""Props: where they stand, what touches them and who carries them."""

from math import hypot, radians
from typing import Any

from msgspec.structs import replace

from python_backend.body.humanoid import BONE, BONE_JOINT, BONE_NAMES, BONE_PARENT
from python_backend.body.limbs import ARMS, CHAINS
from python_backend.body.quaternions import IDENTITY, inverse, multiply, rotate, unrotate
from python_backend.body.vectors import ZERO, Vec, add, angle, scale, sub
from python_backend.core.commands import Contact, Grab
from python_backend.core.errors import ScriptError
from python_backend.core.events import Contacted, Grabbed
from python_backend.core.patient import FILLED, GENERATED
from python_backend.core.scene import PREFABS, Prop
from python_backend.session.framer import Framer
from python_backend.session.stage import Stage

MAX_PROPS = 128
_MAX_CONTACTS = 1024
_TOUCH_M, _PART_M = 0.03, 0.045  # From a joint to a surface. The gap stops contact chattering.
_CLOSED, _OPEN = radians(50), radians(35)  # Between the palm and the fingers.
_LETTING_GO_S = 0.15  # A camera's fingertips flicker, and that must not drop a cup.
_IN_THE_PALM: dict[str, Vec] = {"LeftHand": (-0.08, -0.05, 0.0), "RightHand": (0.08, -0.05, 0.0)}
_ENDS = {
    chain.side.title() + ("Hand" if chain.kind == "arm" else "Foot"): chain.joints[1:4]
    for chain in CHAINS.values()
}


class Props:
    def __init__(self, stage: Stage, framer: Framer) -> None:
        self.touched: set[int] = set()
        self._stage, self._framer = stage, framer
        self._seen: set[Contact] = set()  # Found here.
        self._reported: set[Contact] = set()  # Found by the patient's client.
        self._gripped: set[int] = set()  # Picked up by a closing hand, so dropped by an open one.
        self._closed: dict[str, float] = {}  # When each closed hand was last seen not open.

    def find(self, number: int) -> Prop | None:
        return next((prop for prop in self._stage.scene.props if prop.id == number), None)

    def touching(self, number: int) -> bool:
        return any(contact.prop == number for contact in self._seen | self._reported)

    def show(self, **fields: Any) -> int:
        stage = self._stage
        if len(stage.scene.props) >= MAX_PROPS:
            raise ScriptError(f"{MAX_PROPS} props are showing. Hide some, or show each in a trial.")
        prop = Prop(stage.new_id(), **fields)
        stage.change(props=(*stage.scene.props, prop))
        return prop.id

    def hide(self, number: int) -> None:
        self._stage.change(props=tuple(p for p in self._stage.scene.props if p.id != number))

    def alter(self, number: int, **fields: Any) -> None:
        prop = self._showing(number)
        new, props = replace(prop, **fields), self._stage.scene.props
        self._stage.change(props=tuple(new if other is prop else other for other in props))
        if "bone" in fields:
            self._gripped.discard(number)
        if new.bone != prop.bone:
            self._stage.events.append(Grabbed(self._stage.now_s, number, new.bone))

    def attach(self, number: int, bone: str) -> None:
        self.alter(number, bone=bone, position=_IN_THE_PALM.get(bone, ZERO), rotation=IDENTITY)

    def carry(self, number: int, bone: str) -> None:
        """Hand the prop to a bone, or with none to the room, without moving it."""
        prop, offsets = self._showing(number), self._stage.scene.offsets
        position, rotation = prop.position, prop.rotation
        if prop.bone:
            start, turn = self._framer.placement(BONE[prop.bone], offsets)
            position, rotation = add(start, rotate(turn, position)), multiply(turn, rotation)
        if bone:
            start, turn = self._framer.placement(BONE[bone], offsets)
            position = unrotate(turn, sub(position, start))
            rotation = multiply(inverse(turn), rotation)
        self.alter(number, bone=bone, position=position, rotation=rotation)

    def hear(self, command: Contact | Grab) -> None:
        """Take the client's word. It may be about a prop that has just gone."""
        prop, running = self.find(command.prop), self._stage.scene.status == "running"
        if isinstance(command, Grab):
            if running and prop and prop.grabbable:
                self.carry(prop.id, command.bone)
            return
        contact = Contact(command.bone, command.prop, "" if command.prop else command.name)
        if not command.touching:
            self._settle(self._seen, self._reported - {contact})
        elif running and (prop or contact.name) and len(self._reported) < _MAX_CONTACTS:
            self._settle(self._seen, self._reported | {contact})

    def forget_reports(self) -> None:
        """End the contacts of a client that may never say that they are over."""
        self._settle(self._seen, set())

    def watch(self, rehearsing: bool) -> None:
        """Find contacts and grabs in the newest pose.

        When `rehearsing` no client knows the shape of a designer's prefab, so it is a ball.
        """
        props = self._stage.scene.props
        if not (props or self._seen or self._reported):
            return
        pose, origins = self._framer.pose, self._framer.provenance
        ends = [
            (bone, [pose[joint] for joint in joints[1:]])
            for bone, joints in _ENDS.items()
            if origins[joints[0]] != FILLED or origins[joints[1]] != FILLED
        ]
        before, seen = {(c.prop, c.bone) for c in self._seen}, set()
        for prop in props:
            size = PREFABS.get(prop.prefab, PREFABS["ball"] if rehearsing else None)
            if size and not prop.bone:
                half = scale(size, 0.5 * prop.scale)
                for bone, points in ends:
                    limit_m = _PART_M if (prop.id, bone) in before else _TOUCH_M
                    if any(_is_within(limit_m, point, prop, half) for point in points):
                        seen.add(Contact(bone, prop.id))
        showing = {0, *(prop.id for prop in props)}
        self._settle(seen, {contact for contact in self._reported if contact.prop in showing})
        for arm in ARMS:
            wrist, palm, tip = (pose[joint] for joint in arm.joints[1:4])
            self._grip(f"{arm.side.title()}Hand", angle(sub(palm, wrist), sub(tip, palm)))

    def _grip(self, hand: str, curl: float) -> None:
        now_s = self._stage.now_s
        if curl > _CLOSED and hand not in self._closed:
            self._closed[hand] = now_s
            near = {c.prop for c in self._seen | self._reported if _is_part(c.bone, hand)}
            for prop in self._stage.scene.props:
                if prop.grabbable and not prop.bone and prop.id in near:
                    self.carry(prop.id, hand)
                    self._gripped.add(prop.id)
                    break
        elif curl > _OPEN and hand in self._closed:
            self._closed[hand] = now_s
        elif now_s - self._closed.get(hand, now_s) > _LETTING_GO_S:
            del self._closed[hand]
            for prop in self._stage.scene.props:
                if prop.bone == hand and prop.id in self._gripped:
                    self.carry(prop.id, "")

    def _settle(self, seen: set[Contact], reported: set[Contact]) -> None:
        stage, before, now = self._stage, self._seen | self._reported, seen | reported
        self._seen, self._reported = seen, reported
        for contact in sorted(before ^ now, key=lambda c: (c.prop, c.name, c.bone)):
            prop, began = self.find(contact.prop), contact in now
            if prop or not contact.prop:
                generated = self._framer.provenance[BONE_JOINT[BONE[contact.bone]]] == GENERATED
                name = prop.prefab if prop else contact.name
                stage.events.append(
                    Contacted(stage.now_s, contact.prop, name, contact.bone, began, generated)
                )
            if began and not prop:
                stage.hear("contact", contact.name)
            elif began and contact.prop not in self.touched:
                self.touched.add(contact.prop)
                # Resting a hand on the table is no achievement.
                if stage.is_of_this_trial(contact.prop):
                    stage.count_touch()

    def _showing(self, number: int) -> Prop:
        if prop := self.find(number):
            return prop
        raise ScriptError("That prop has gone: it was hidden, or its trial has ended.")


def _is_within(limit_m: float, point: Vec, prop: Prop, half: Vec) -> bool:
    offset = sub(point, prop.position)
    if prop.prefab == "ball":
        return hypot(*offset) < half[0] + limit_m
    if hypot(*offset) > hypot(*half) + limit_m:
        return False
    local = unrotate(prop.rotation, offset)
    return hypot(*(max(abs(along) - edge, 0.0) for along, edge in zip(local, half))) < limit_m


def _is_part(bone: str, hand: str) -> bool:
    parent = BONE_PARENT[BONE[bone]]
    return bone == hand or (parent >= 0 and _is_part(BONE_NAMES[parent], hand))
