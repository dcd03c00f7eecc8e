"""The parts of the protocol that both sides need."""

import struct

from arena_sdk._engine.cards import RANKS
from arena_sdk._engine.rules import Effect, Rules
from arena_sdk._proto import bot_pb2 as pb

GRPC_PATH = "/arena.v1.Bot/Play"
# Before each gRPC message: whether it is compressed, and its length.
MESSAGE_PREFIX = struct.Struct(">?I")
_SAME = (
    "name", "limit", "lives", "hand_size", "floor_at_zero", "manual_draw", "dealer_slip",
    "betting", "max_plays",
)  # fmt: skip


def rules_to_wire(rules: Rules) -> pb.Rules:
    cards = [
        pb.Effect(
            rank=RANKS.index(rank),
            add=effect.add,
            jump=effect.jump,
            reverse=effect.reverse,
            skip=effect.skip,
            passes=effect.passes,
        )
        for rank, effect in rules.cards.items()
    ]
    same = {name: getattr(rules, name) for name in _SAME}
    return pb.Rules(redeal=rules.after_bust == "redeal", cards=cards, **same)


def rules_from_wire(message: pb.Rules) -> Rules:
    cards = {
        RANKS[card.rank]: Effect(tuple(card.add), card.jump, card.reverse, card.skip, card.passes)
        for card in message.cards
    }
    same = {name: getattr(message, name) for name in _SAME}
    return Rules(after_bust="redeal" if message.redeal else "continue", cards=cards, **same)
