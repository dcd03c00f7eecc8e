from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class FaultReason(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    FAULT_REASON_UNSPECIFIED: _ClassVar[FaultReason]
    FAULT_REASON_ERROR: _ClassVar[FaultReason]
    FAULT_REASON_ILLEGAL: _ClassVar[FaultReason]
    FAULT_REASON_TIMEOUT: _ClassVar[FaultReason]
    FAULT_REASON_MEMORY: _ClassVar[FaultReason]
    FAULT_REASON_CRASH: _ClassVar[FaultReason]
    FAULT_REASON_PROTOCOL: _ClassVar[FaultReason]

class EventKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    EVENT_KIND_UNSPECIFIED: _ClassVar[EventKind]
    EVENT_KIND_ROUND: _ClassVar[EventKind]
    EVENT_KIND_DEAL: _ClassVar[EventKind]
    EVENT_KIND_PLAY: _ClassVar[EventKind]
    EVENT_KIND_SHUFFLE: _ClassVar[EventKind]
    EVENT_KIND_DRAW: _ClassVar[EventKind]
    EVENT_KIND_FORGET: _ClassVar[EventKind]
    EVENT_KIND_BUST: _ClassVar[EventKind]
    EVENT_KIND_FORFEIT: _ClassVar[EventKind]
FAULT_REASON_UNSPECIFIED: FaultReason
FAULT_REASON_ERROR: FaultReason
FAULT_REASON_ILLEGAL: FaultReason
FAULT_REASON_TIMEOUT: FaultReason
FAULT_REASON_MEMORY: FaultReason
FAULT_REASON_CRASH: FaultReason
FAULT_REASON_PROTOCOL: FaultReason
EVENT_KIND_UNSPECIFIED: EventKind
EVENT_KIND_ROUND: EventKind
EVENT_KIND_DEAL: EventKind
EVENT_KIND_PLAY: EventKind
EVENT_KIND_SHUFFLE: EventKind
EVENT_KIND_DRAW: EventKind
EVENT_KIND_FORGET: EventKind
EVENT_KIND_BUST: EventKind
EVENT_KIND_FORFEIT: EventKind

class Request(_message.Message):
    __slots__ = ("sequence", "start", "batch")
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    BATCH_FIELD_NUMBER: _ClassVar[int]
    sequence: int
    start: Start
    batch: Batch
    def __init__(self, sequence: _Optional[int] = ..., start: _Optional[_Union[Start, _Mapping]] = ..., batch: _Optional[_Union[Batch, _Mapping]] = ...) -> None: ...

class Response(_message.Message):
    __slots__ = ("sequence", "ready", "answers", "unable")
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    READY_FIELD_NUMBER: _ClassVar[int]
    ANSWERS_FIELD_NUMBER: _ClassVar[int]
    UNABLE_FIELD_NUMBER: _ClassVar[int]
    sequence: int
    ready: Ready
    answers: Answers
    unable: Fault
    def __init__(self, sequence: _Optional[int] = ..., ready: _Optional[_Union[Ready, _Mapping]] = ..., answers: _Optional[_Union[Answers, _Mapping]] = ..., unable: _Optional[_Union[Fault, _Mapping]] = ...) -> None: ...

class Start(_message.Message):
    __slots__ = ("rules", "seats", "limits", "wants_timing")
    RULES_FIELD_NUMBER: _ClassVar[int]
    SEATS_FIELD_NUMBER: _ClassVar[int]
    LIMITS_FIELD_NUMBER: _ClassVar[int]
    WANTS_TIMING_FIELD_NUMBER: _ClassVar[int]
    rules: Rules
    seats: int
    limits: Limits
    wants_timing: bool
    def __init__(self, rules: _Optional[_Union[Rules, _Mapping]] = ..., seats: _Optional[int] = ..., limits: _Optional[_Union[Limits, _Mapping]] = ..., wants_timing: _Optional[bool] = ...) -> None: ...

class Ready(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class Batch(_message.Message):
    __slots__ = ("time_left", "new_games", "new_seats", "new_rng_seeds", "games", "counts", "directions", "stock_sizes", "lives", "hand_sizes", "hands", "move_totals", "moves", "event_totals", "events")
    TIME_LEFT_FIELD_NUMBER: _ClassVar[int]
    NEW_GAMES_FIELD_NUMBER: _ClassVar[int]
    NEW_SEATS_FIELD_NUMBER: _ClassVar[int]
    NEW_RNG_SEEDS_FIELD_NUMBER: _ClassVar[int]
    GAMES_FIELD_NUMBER: _ClassVar[int]
    COUNTS_FIELD_NUMBER: _ClassVar[int]
    DIRECTIONS_FIELD_NUMBER: _ClassVar[int]
    STOCK_SIZES_FIELD_NUMBER: _ClassVar[int]
    LIVES_FIELD_NUMBER: _ClassVar[int]
    HAND_SIZES_FIELD_NUMBER: _ClassVar[int]
    HANDS_FIELD_NUMBER: _ClassVar[int]
    MOVE_TOTALS_FIELD_NUMBER: _ClassVar[int]
    MOVES_FIELD_NUMBER: _ClassVar[int]
    EVENT_TOTALS_FIELD_NUMBER: _ClassVar[int]
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    time_left: float
    new_games: _containers.RepeatedScalarFieldContainer[int]
    new_seats: _containers.RepeatedScalarFieldContainer[int]
    new_rng_seeds: _containers.RepeatedScalarFieldContainer[int]
    games: _containers.RepeatedScalarFieldContainer[int]
    counts: _containers.RepeatedScalarFieldContainer[int]
    directions: _containers.RepeatedScalarFieldContainer[int]
    stock_sizes: _containers.RepeatedScalarFieldContainer[int]
    lives: bytes
    hand_sizes: bytes
    hands: bytes
    move_totals: _containers.RepeatedScalarFieldContainer[int]
    moves: _containers.RepeatedScalarFieldContainer[int]
    event_totals: _containers.RepeatedScalarFieldContainer[int]
    events: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, time_left: _Optional[float] = ..., new_games: _Optional[_Iterable[int]] = ..., new_seats: _Optional[_Iterable[int]] = ..., new_rng_seeds: _Optional[_Iterable[int]] = ..., games: _Optional[_Iterable[int]] = ..., counts: _Optional[_Iterable[int]] = ..., directions: _Optional[_Iterable[int]] = ..., stock_sizes: _Optional[_Iterable[int]] = ..., lives: _Optional[bytes] = ..., hand_sizes: _Optional[bytes] = ..., hands: _Optional[bytes] = ..., move_totals: _Optional[_Iterable[int]] = ..., moves: _Optional[_Iterable[int]] = ..., event_totals: _Optional[_Iterable[int]] = ..., events: _Optional[_Iterable[int]] = ...) -> None: ...

class Answers(_message.Message):
    __slots__ = ("choices", "forgets", "faults", "deferred", "notes", "timing", "printed")
    CHOICES_FIELD_NUMBER: _ClassVar[int]
    FORGETS_FIELD_NUMBER: _ClassVar[int]
    FAULTS_FIELD_NUMBER: _ClassVar[int]
    DEFERRED_FIELD_NUMBER: _ClassVar[int]
    NOTES_FIELD_NUMBER: _ClassVar[int]
    TIMING_FIELD_NUMBER: _ClassVar[int]
    PRINTED_FIELD_NUMBER: _ClassVar[int]
    choices: _containers.RepeatedScalarFieldContainer[int]
    forgets: _containers.RepeatedScalarFieldContainer[int]
    faults: _containers.RepeatedCompositeFieldContainer[Fault]
    deferred: int
    notes: _containers.RepeatedCompositeFieldContainer[Note]
    timing: Timing
    printed: _containers.RepeatedCompositeFieldContainer[Note]
    def __init__(self, choices: _Optional[_Iterable[int]] = ..., forgets: _Optional[_Iterable[int]] = ..., faults: _Optional[_Iterable[_Union[Fault, _Mapping]]] = ..., deferred: _Optional[int] = ..., notes: _Optional[_Iterable[_Union[Note, _Mapping]]] = ..., timing: _Optional[_Union[Timing, _Mapping]] = ..., printed: _Optional[_Iterable[_Union[Note, _Mapping]]] = ...) -> None: ...

class Note(_message.Message):
    __slots__ = ("turn", "text")
    TURN_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    turn: int
    text: str
    def __init__(self, turn: _Optional[int] = ..., text: _Optional[str] = ...) -> None: ...

class Timing(_message.Message):
    __slots__ = ("total_time", "slowest_time", "slowest_turn")
    TOTAL_TIME_FIELD_NUMBER: _ClassVar[int]
    SLOWEST_TIME_FIELD_NUMBER: _ClassVar[int]
    SLOWEST_TURN_FIELD_NUMBER: _ClassVar[int]
    total_time: float
    slowest_time: float
    slowest_turn: int
    def __init__(self, total_time: _Optional[float] = ..., slowest_time: _Optional[float] = ..., slowest_turn: _Optional[int] = ...) -> None: ...

class Fault(_message.Message):
    __slots__ = ("turn", "reason", "message")
    TURN_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    turn: int
    reason: FaultReason
    message: str
    def __init__(self, turn: _Optional[int] = ..., reason: _Optional[_Union[FaultReason, str]] = ..., message: _Optional[str] = ...) -> None: ...

class Rules(_message.Message):
    __slots__ = ("name", "limit", "lives", "hand_size", "redeal", "floor_at_zero", "manual_draw", "dealer_slip", "betting", "max_plays", "cards")
    NAME_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    LIVES_FIELD_NUMBER: _ClassVar[int]
    HAND_SIZE_FIELD_NUMBER: _ClassVar[int]
    REDEAL_FIELD_NUMBER: _ClassVar[int]
    FLOOR_AT_ZERO_FIELD_NUMBER: _ClassVar[int]
    MANUAL_DRAW_FIELD_NUMBER: _ClassVar[int]
    DEALER_SLIP_FIELD_NUMBER: _ClassVar[int]
    BETTING_FIELD_NUMBER: _ClassVar[int]
    MAX_PLAYS_FIELD_NUMBER: _ClassVar[int]
    CARDS_FIELD_NUMBER: _ClassVar[int]
    name: str
    limit: int
    lives: int
    hand_size: int
    redeal: bool
    floor_at_zero: bool
    manual_draw: bool
    dealer_slip: float
    betting: bool
    max_plays: int
    cards: _containers.RepeatedCompositeFieldContainer[Effect]
    def __init__(self, name: _Optional[str] = ..., limit: _Optional[int] = ..., lives: _Optional[int] = ..., hand_size: _Optional[int] = ..., redeal: _Optional[bool] = ..., floor_at_zero: _Optional[bool] = ..., manual_draw: _Optional[bool] = ..., dealer_slip: _Optional[float] = ..., betting: _Optional[bool] = ..., max_plays: _Optional[int] = ..., cards: _Optional[_Iterable[_Union[Effect, _Mapping]]] = ...) -> None: ...

class Effect(_message.Message):
    __slots__ = ("rank", "add", "jump", "reverse", "skip", "passes")
    RANK_FIELD_NUMBER: _ClassVar[int]
    ADD_FIELD_NUMBER: _ClassVar[int]
    JUMP_FIELD_NUMBER: _ClassVar[int]
    REVERSE_FIELD_NUMBER: _ClassVar[int]
    SKIP_FIELD_NUMBER: _ClassVar[int]
    PASSES_FIELD_NUMBER: _ClassVar[int]
    rank: int
    add: _containers.RepeatedScalarFieldContainer[int]
    jump: bool
    reverse: bool
    skip: bool
    passes: bool
    def __init__(self, rank: _Optional[int] = ..., add: _Optional[_Iterable[int]] = ..., jump: _Optional[bool] = ..., reverse: _Optional[bool] = ..., skip: _Optional[bool] = ..., passes: _Optional[bool] = ...) -> None: ...

class Limits(_message.Message):
    __slots__ = ("startup_time", "decision_time", "clock_time", "clock_increment", "waiting_factor", "memory_size", "cpus", "processes", "scratch_size", "crashes", "log_size", "clock_games")
    STARTUP_TIME_FIELD_NUMBER: _ClassVar[int]
    DECISION_TIME_FIELD_NUMBER: _ClassVar[int]
    CLOCK_TIME_FIELD_NUMBER: _ClassVar[int]
    CLOCK_INCREMENT_FIELD_NUMBER: _ClassVar[int]
    WAITING_FACTOR_FIELD_NUMBER: _ClassVar[int]
    MEMORY_SIZE_FIELD_NUMBER: _ClassVar[int]
    CPUS_FIELD_NUMBER: _ClassVar[int]
    PROCESSES_FIELD_NUMBER: _ClassVar[int]
    SCRATCH_SIZE_FIELD_NUMBER: _ClassVar[int]
    CRASHES_FIELD_NUMBER: _ClassVar[int]
    LOG_SIZE_FIELD_NUMBER: _ClassVar[int]
    CLOCK_GAMES_FIELD_NUMBER: _ClassVar[int]
    startup_time: float
    decision_time: float
    clock_time: float
    clock_increment: float
    waiting_factor: float
    memory_size: int
    cpus: float
    processes: int
    scratch_size: int
    crashes: int
    log_size: int
    clock_games: int
    def __init__(self, startup_time: _Optional[float] = ..., decision_time: _Optional[float] = ..., clock_time: _Optional[float] = ..., clock_increment: _Optional[float] = ..., waiting_factor: _Optional[float] = ..., memory_size: _Optional[int] = ..., cpus: _Optional[float] = ..., processes: _Optional[int] = ..., scratch_size: _Optional[int] = ..., crashes: _Optional[int] = ..., log_size: _Optional[int] = ..., clock_games: _Optional[int] = ...) -> None: ...
