"""What runs a bot in its sandbox: the loader, the gRPC server and the wire format."""
