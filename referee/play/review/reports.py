"""Reviews, as public JSON: add fields, and never change one. A cost of 0.16 is 16 points."""

from pydantic import BaseModel, Field


class CostlyMove(BaseModel):
    game: int | str = Field(description="A stored game's id, or else its number.")
    turn: int
    seat: int
    hand: list[str]
    count: int
    played: str = Field(description="A card, or `forfeit`.")
    played_count: int | None
    best: str
    best_count: int
    cost: float
    situation: str
    command: str = Field(description="A shell command that shows it.")


class Situation(BaseModel):
    name: str
    decisions: int
    cost: float = Field(description="For each game. Those of all situations add up to the whole.")
    worst: CostlyMove


class Review(BaseModel):
    name: str
    rules: str
    seats: int
    games: int
    wins: int
    cost: float = Field(description="The chance to win that it gives away in a game.")
    cost_error: float | None = Field(description="The standard error. Null for one game.")
    choices: int = Field(description="The decisions in which the moves differed in worth.")
    agreement: float = Field(description="The share of those in which it made the best move.")
    forgotten_draws: int = Field(description="These are not judged.")
    situations: list[Situation] = Field(description="From the costliest down.")
    worst: list[CostlyMove]


class StoredReview(Review):
    tournament: str
    version: int


class RatedMove(BaseModel):
    card: str
    count: int
    chance: float


class ReviewedTurn(BaseModel):
    turn: int
    seat: int
    chances: list[float | None] = Field(description="Each seat's chance to win, after the turn.")
    cost: float
    hand: list[str]
    count: int
    played: RatedMove | None = Field(description="Null for a forfeit.")
    moves: list[RatedMove] = Field(description="The legal moves, from the best down.")
    situation: str | None = Field(description="Null if it cost nothing.")


class GameReview(BaseModel):
    """A review of one game. One seat's view has only that seat's turns, cost and chance."""

    costs: list[float | None] = Field(description="By seat, over the whole game.")
    turns: list[ReviewedTurn]
