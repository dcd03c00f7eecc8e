"""Play matches among live bots: deals, blocks, batches, the clock and faults."""
