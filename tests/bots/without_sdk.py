#!/usr/bin/env python3
"""Always plays its first move. It knows the protocol from bot.proto alone, and has no SDK."""

import os
from concurrent.futures import ThreadPoolExecutor

import grpc


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def nested(field, data):
    return varint(field << 3 | 2) + varint(len(data)) + data


def read_varint(data, at):
    number = shift = 0
    while True:
        number |= (data[at] & 127) << shift
        at, shift = at + 1, shift + 7
        if data[at - 1] < 128:
            return number, at


def fields(data):
    found, at = {}, 0
    while at < len(data):
        tag, at = read_varint(data, at)
        size, at = (8, at) if tag & 7 == 1 else read_varint(data, at)
        found[tag >> 3], at = (size, at) if tag & 7 == 0 else (data[at : at + size], at + size)
    return found


def respond(request, choices=bytes, lag=0):
    request = fields(request)
    sequence = b"\x08" + varint(request[1] - lag)
    if 2 in request:
        return sequence + nested(2, b"")
    turns = sum(byte < 128 for byte in fields(request[3])[5])
    return sequence + nested(3, nested(1, choices(turns)))


def serve(play, options=()):
    handlers = {"Play": grpc.stream_stream_rpc_method_handler(lambda requests, _: play(requests))}
    server = grpc.server(
        ThreadPoolExecutor(1),
        [grpc.method_handlers_generic_handler("arena.v1.Bot", handlers)],
        options=options,
    )
    server.add_insecure_port(os.environ["ARENA_BOT_ADDRESS"])
    server.start()
    server.wait_for_termination()


if __name__ == "__main__":
    serve(lambda requests: map(respond, requests))
