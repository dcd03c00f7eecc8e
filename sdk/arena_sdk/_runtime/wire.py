"""The parts of the protocol that both sides need."""

from arena_sdk._engine.cards import RANKS
from arena_sdk._engine.rules import Effect, Rules
from arena_sdk._proto import bot_pb2 as pb

GRPC_SERVICE, GRPC_METHOD = "arena.v1.Bot", "Play"
# Longer than any limit on a bot. The referee alone judges whether one is late.
NEVER_MS = 2**30
GRPC_OPTIONS = [
    # A fixed window that holds a whole batch needs no pings to measure the link.
    ("grpc.http2.bdp_probe", 0),
    ("grpc.http2.lookahead_bytes", 2**20),
    ("grpc.http2.settings_timeout", NEVER_MS),
    ("grpc.server_handshake_timeout_ms", NEVER_MS),
    ("grpc.enable_channelz", 0),
]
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
