"""Shuffle by giving each of the 52 cards a random 64-bit key, and sorting by those."""


class Keys:
    def __init__(self) -> None:
        self.of_card = [0] * 52

    def sort(self, cards: list[int], size: int) -> None:
        """Sort the first `size` cards, so that the smallest key is last, on top of the stock.

        A counting sort by the keys' top seven bits leaves little for an insertion sort to do.
        """
        unsorted, ends = [0] * 52, [0] * 128
        for place in range(size):
            unsorted[place] = cards[place]
            ends[self.of_card[cards[place]] >> 57] += 1
        total = 0
        for group in range(127, -1, -1):
            total += ends[group]
            ends[group] = total
        for place in range(size):
            group = self.of_card[unsorted[place]] >> 57
            ends[group] -= 1
            cards[ends[group]] = unsorted[place]
        for place in range(1, size):
            card, gap = cards[place], place
            while gap and self.of_card[cards[gap - 1]] < self.of_card[card]:
                cards[gap] = cards[gap - 1]
                gap -= 1
            cards[gap] = card


def shuffle_by(stream: bytes, cards: bytes) -> bytes:
    """Shuffle cards by 52 keys, which `stream` has as big-endian numbers of 8 bytes."""
    if len(stream) != 8 * 52 or len(cards) > 52:
        raise ValueError("A shuffle takes 52 keys, and up to 52 cards.")
    keys, stock, octets = Keys(), [0] * 52, stream
    for card in range(52):
        key = 0
        for place in range(8 * card, 8 * card + 8):
            key = key << 8 | octets[place]
        keys.of_card[card] = key
    for place in range(len(cards)):
        stock[place] = cards[place]
        if stock[place] >= 52:
            raise ValueError(f"{cards[place]} is not the number of a card.")
    keys.sort(stock, len(cards))
    return bytes(stock[: len(cards)])
