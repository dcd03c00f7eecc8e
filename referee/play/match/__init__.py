"""Play games among seated bots: deals, batches, the clock and faults."""
