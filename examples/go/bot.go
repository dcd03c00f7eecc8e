// A bot for 99. The arena sends it lines on standard input, and it answers each line like
//
//	moves KH 99 4S 88 9D 88
//
// with one of those pairs: a card, and the count after it. This one takes the highest count.
// Other lines tell it the rules, its hand and what was played. The manual's page
// "The line protocol" lists them. To see a value, print it with fmt.Fprintln(os.Stderr, ...).
package main

import (
	"bufio"
	"fmt"
	"os"
	"strconv"
	"strings"
)

type Move struct {
	card  string
	count int
}

func choose(moves []Move) Move {
	best := moves[0]
	for _, move := range moves {
		if move.count > best.count {
			best = move
		}
	}
	return best
}

func main() {
	input := bufio.NewScanner(os.Stdin)
	for input.Scan() {
		words := strings.Fields(input.Text())
		if words[0] != "moves" {
			continue
		}
		var moves []Move
		for i := 1; i < len(words); i += 2 {
			count, _ := strconv.Atoi(words[i+1])
			moves = append(moves, Move{words[i], count})
		}
		move := choose(moves)
		fmt.Println(move.card, move.count)
	}
}
