"""From bytes to upright pages, and from PAGE and ALTO to lines."""
