"""From line strips to sparse CTC posteriors and frame embeddings."""
