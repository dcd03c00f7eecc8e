"""Generated from protos/arena/v1/bot.proto by `make generate`."""
