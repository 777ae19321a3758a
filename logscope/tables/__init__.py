"""Results that are rows, not findings: events, digests, and runs grouped by cause."""
