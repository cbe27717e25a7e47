"""Speed beside peers, and validation studies. See docs/performance.md."""
