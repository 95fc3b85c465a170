"""What each network has to learn: its batches, its loss and its validation."""
