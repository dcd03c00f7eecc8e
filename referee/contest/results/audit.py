"""The checks behind `arena verify`. They recompute whatever can be recomputed."""

from collections import Counter
from collections.abc import Iterator

from arena_sdk._engine import codes
from referee.common.errors import InputError
from referee.common.limits import MAX_GAMES
from referee.contest.results import coverage
from referee.contest.results.export import ExportedMatch, Header
from referee.contest.results.luck_audit import LuckAudit
from referee.contest.results.reports import Problem, Verification
from referee.contest.results.standings_audit import differences
from referee.contest.results.tally import Entrant, Tally
from referee.contest.store.bots import ERASED_PREFIX
from referee.contest.store.results import PlayedMatch, Scores
from referee.contest.tournaments.planning import MAX_ENTRIES
from referee.play.match.deals import SHUFFLE, Deals, deal_key, rng_seed, seed_hash
from referee.play.match.seating import dealer, seating
from referee.play.replay.reenact import BrokenReplay, check_rules
from referee.play.replay.replay import Replay, parse_rules

MAX_PROBLEMS = 100


class Audit:
    """A check of games against the rules alone, as for a file from `arena play`."""

    def __init__(self) -> None:
        self.games = 0
        self.problems: list[Problem] = []
        self.problem_count = 0

    def note(self, game: str | None, message: str, count: int = 1) -> None:
        self.problem_count += count
        if len(self.problems) < MAX_PROBLEMS:
            self.problems.append(Problem(game=game, message=message))

    def check(self, replay: Replay) -> bool:
        self.games += 1
        try:
            self._check(replay)
        except BrokenReplay as error:
            self.note(replay.id, str(error))
            return False
        return True

    def note_unreadable(self, game: str | None, message: str) -> None:
        self.note(game, message)

    def finish(self) -> Verification:
        return Verification(
            ok=not self.problem_count,
            tournament=None,
            games=self.games,
            seed_hash=None,
            shuffles_checked=False,
            problem_count=self.problem_count,
            problems=self.problems,
        )

    def _check(self, replay: Replay) -> None:
        check_rules(replay)


class TournamentAudit(Audit):
    """An audit that also checks the games against the tournament's schedule, seed and standings."""

    def __init__(self, header: Header) -> None:
        super().__init__()
        _validate_header(header)
        self._header = header
        self._rules = parse_rules(header.rules)
        self._matches = {str(match.id): match for match in header.matches}
        # For each match, a bit for each game that was seen.
        self._seen = dict.fromkeys(self._matches, 0)
        self._wins = {id: [0] * header.seats for id in self._matches}
        self._faults: dict[str, dict[int, Counter[str]]] = {}
        self._seed = self._revealed_seed()
        # Deals and the order of a lineup follow from the bots' names, which these have lost.
        erased = set(header.erased)
        self._with_erased = {m.id for m in header.matches if erased & dict(m.lineup).keys()}
        self._luck = LuckAudit(header, self._rules) if header.scoring == "luck" else None

    def note_unreadable(self, game: str | None, message: str) -> None:
        """Note an unreadable game, and mark it as seen so that it is not reported missing too."""
        super().note_unreadable(game, message)
        match_id, _, number = (game or "").partition("-")
        match = self._matches.get(match_id)
        if match and number.isdecimal() and 0 <= int(number[:12]) - match.first < match.games:
            self._seen[match_id] |= 1 << int(number[:12]) - match.first

    def finish(self) -> Verification:
        for id, match in self._matches.items():
            if lacking := match.games - self._seen[id].bit_count():
                first = match.first + (~self._seen[id] & self._seen[id] + 1).bit_length() - 1
                more = f" So are {lacking - 1:,} more of its match." * (lacking > 1)
                self.note(f"{id}-{first}", f"It is missing.{more}", lacking)
        for message in self._unscheduled_matches():
            self.note(None, message)
        games_to_play, to_play = self._check_coverage()
        # Once a game is broken or missing, totals that disagree say nothing new.
        if not self.problem_count:
            for message in (*self._wrong_matches(), *self._wrong_standings()):
                self.note(None, message)
        header = self._header
        entered = {entry.name for entry in header.entries}
        have_played = {name for match in header.matches for name, _ in match.lineup}
        facts = {
            "tournament": header.name,
            "seed_hash": header.seed_hash,
            "shuffles_checked": bool(self._seed),
            "entries": len(entered),
            "games_per_lineup": header.games_per_lineup,
            "sampled": coverage.is_sampled(header),
            "games_to_play": games_to_play,
            "to_play": to_play,
            "luck_checked": bool(self._luck),
            "extra_games": coverage.extra_games(header),
            "withdrawn": sorted({*header.withdrawn, *have_played} - entered),
            "rematches": header.rematches,
            "erased_games": sum(m.games for m in header.matches if m.id in self._with_erased),
        }
        return super().finish().model_copy(update=facts)

    def _unscheduled_matches(self) -> Iterator[str]:
        """Whoever could choose a match's numbers or order could choose its deals or seats."""
        reached: dict[coverage.Lineup, int] = {}
        due = self._header.games_per_lineup
        for match in sorted(self._header.matches, key=lambda match: match.first):
            lineup, last = tuple(sorted(match.lineup)), match.first + match.games - 1
            if last > due and not self._header.uneven:
                yield (
                    f"Match {match.id} has games {match.first:,} to {last:,}, but a lineup plays "
                    f"games 1 to {due:,}."
                )
            names = [
                name for name, _ in (lineup if match.id in self._with_erased else match.lineup)
            ]
            if names != sorted(set(names)):
                yield f"Match {match.id} does not list different bots in the order of their names."
            if match.first <= reached.get(lineup, 0):
                yield f"Match {match.id} repeats deals that its lineup had already played."
            reached[lineup] = max(last, reached.get(lineup, 0))

    def _check_coverage(self) -> tuple[int, list[str]]:
        """How many games it lacks, and the first gaps. Once the seed is known, those fail it."""
        header, games, messages = self._header, 0, list[str]()
        is_closed = header.closed or header.seed is not None
        for gap in coverage.gaps(header):
            games += gap.games
            if len(messages) < MAX_PROBLEMS:
                messages.append(gap.message)
            if is_closed:
                self.note(None, gap.message, gap.games)
        if coverage.is_sampled(header) and not is_closed:
            # Only the schedule knows of the sampled lineups that have not begun.
            games = max(games, header.progress.games - header.progress.games_done)
        return games, messages

    def _revealed_seed(self) -> bytes | None:
        if self._header.seed is None:
            if self._header.closed:
                self.note(None, "The tournament is closed, yet its seed is left out.")
            return None
        try:
            seed = bytes.fromhex(self._header.seed)
        except ValueError:
            seed = b""
        if seed and seed_hash(seed) == self._header.seed_hash:
            return seed
        self.note(None, "The seed is not the one whose hash was published.")
        return None

    def _check(self, replay: Replay) -> None:
        match_id = replay.id.partition("-")[0]
        match = self._claim(match_id, replay)
        seats = self._header.seats
        positions = seating(seats, replay.number)
        if replay.rules != self._rules:
            raise BrokenReplay("Its rules are not the tournament's.")
        if list(zip(replay.seats, replay.versions, strict=True)) != [
            match.lineup[position] for position in positions
        ]:
            raise BrokenReplay("Its bots are not seated as the schedule has them.")
        if list(replay.events[:1]) != [codes.pack(codes.ROUND, dealer(seats, replay.number))]:
            raise BrokenReplay("Its first dealer is not the one that the schedule has.")
        check_rules(replay, self._deals(match, replay))

        if replay.winner is not None:
            self._wins[match_id][positions[replay.winner]] += 1
        if self._luck:
            self._luck.add(match.id, positions, replay)
        for forfeit in replay.forfeits:
            by_position = self._faults.setdefault(match_id, {})
            by_position.setdefault(positions[forfeit.seat], Counter())[forfeit.reason] += 1

    def _claim(self, match_id: str, replay: Replay) -> ExportedMatch:
        match = self._matches.get(match_id)
        in_match = match and 0 <= replay.number - match.first < match.games
        if not match or not in_match or replay.id != f"{match_id}-{replay.number}":
            raise BrokenReplay("It is in none of the tournament's matches.")
        if self._seen[match_id] & (bit := 1 << replay.number - match.first):
            raise BrokenReplay("It appears twice.")
        self._seen[match_id] |= bit
        return match

    def _deals(self, match: ExportedMatch, replay: Replay) -> Deals | None:
        if not self._seed or match.id in self._with_erased:
            return None
        key = deal_key(self._seed, match.lineup)
        if any(x != rng_seed(key, replay.number, seat) for seat, x in enumerate(replay.rng_seeds)):
            raise BrokenReplay("Its rng seeds do not come from the tournament's seed.")
        return Deals(key, replay.number)

    def _wrong_matches(self) -> Iterator[str]:
        for match in self._header.matches:
            if match.wins != (wins := self._wins[str(match.id)]):
                yield f"Match {match.id} records the wins {match.wins}, but its games give {wins}."
        if self._luck:
            yield from self._luck.wrong_matches()

    def _wrong_standings(self) -> Iterator[str]:
        entries = sorted((entry.name, entry.version) for entry in self._header.entries)
        ids = {entry: id for id, entry in enumerate(entries)}
        played = [
            PlayedMatch(
                match.id,
                tuple(ids[bot] for bot in match.lineup),
                match.first,
                match.games,
                self._wins[id],
                dict(self._faults.get(id, {})),
                self._luck.packed_sums(match.id) if self._luck else None,
            )
            for id, match in self._matches.items()
            if all(bot in ids for bot in match.lineup)
        ]
        entrants = {id: Entrant(*entry) for entry, id in ids.items()}
        scores = Scores.of(played, self._header.seats, with_luck=bool(self._luck))
        due = list(Tally(self._rules, entrants, scores).standings.values())
        yield from differences(self._header, due)


def _validate_header(header: Header) -> None:
    if header.shuffle != SHUFFLE:
        raise InputError(f"It uses the shuffle {header.shuffle!r:.40}. Try a newer release.")
    parse_rules(header.rules).check_seats(header.seats)
    if not 1 <= header.games_per_lineup <= MAX_GAMES or len(header.entries) > MAX_ENTRIES:
        raise InputError("It has an impossible number of entries, or of games a lineup.")
    if len({entry.name for entry in header.entries}) < len(header.entries):
        raise InputError("It lists an entry twice.")
    if len({match.id for match in header.matches}) < len(header.matches):
        raise InputError("It lists a match twice.")
    if not all(name.startswith(ERASED_PREFIX) for name in header.erased):
        raise InputError("It lists a bot as erased that still has its name.")
    for match in header.matches:
        if len(match.lineup) != header.seats or not 1 <= match.games <= 100_000 or match.first < 1:
            raise InputError(f"Match {match.id} has an impossible lineup or number of games.")
