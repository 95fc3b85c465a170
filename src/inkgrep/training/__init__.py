"""All that needs torch: making the shipped model, and fine-tuning one on a user's pages."""
