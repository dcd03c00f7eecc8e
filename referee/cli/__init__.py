"""The `arena` command. Heavy modules are imported inside commands, to keep --help quick."""
