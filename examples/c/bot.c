// A bot for 99. The arena sends it lines on standard input, and it answers each line like
//
//     moves KH 99 4S 88 9D 88
//
// with one of those pairs: a card, and the count after it. This one takes the highest count.
// Other lines tell it the rules, its hand and what was played. The manual's page
// "The line protocol" lists them. To see a value, print it with fprintf(stderr, ...).
#include <stdio.h>
#include <string.h>

int main(void) {
    static char line[8192];
    while (fgets(line, sizeof line, stdin)) {
        const char *kind = strtok(line, " \n");
        if (!kind || strcmp(kind, "moves") != 0) continue;

        const char *best_card = NULL, *card;
        int best_count = 0, count;
        while ((card = strtok(NULL, " \n"))) {
            sscanf(strtok(NULL, " \n"), "%d", &count);
            if (!best_card || count > best_count) {
                best_card = card;
                best_count = count;
            }
        }
        printf("%s %d\n", best_card, best_count);
        fflush(stdout);  // Without this, the answer would wait in a buffer.
    }
    return 0;
}
