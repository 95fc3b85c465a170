"""What readers add to an index: verdicts on hits, and saved hits."""
