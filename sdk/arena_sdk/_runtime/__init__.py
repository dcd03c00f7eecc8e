"""What runs a bot in its sandbox: the loader, the gRPC server and the wire format."""

# Holds the path of the bot's folder, for its child processes too.
FOLDER_VARIABLE = "ARENA_BOT_FOLDER"
# The name that the folder has as a package.
FOLDER_PACKAGE = f"{__name__}.bot_folder"
# Holds the number of the pipe on which the relay reads a stalled bot's stack.
STACK_VARIABLE = "ARENA_STACK_PIPE"
ATTRIBUTES_FLAG = "--attributes"
